"""What marks a record out, in the form in which records are blocked and compared."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from whodoes.providers.names import Name, name_words
from whodoes.providers.places import Place, place_of

MAX_CONTACTS = 8
"""How many of a record's phones, and of its emails, are compared."""

_NOT_DIGITS = re.compile(r"\D+")
_WEBSITE = re.compile(
    r"""(?:https?://)?(?:www\d?\.)?(?P<host>[^/?#]*)/?
    (?: (?:(?:index|home|default|contact|about)[\w.-]*|[a-z]{2})?/?(?:\?utm_.*)?$  # a front page
      | (?P<path>[^#]*) )""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    r"(?:(?:.*\.)?(?:localhost|example\.(?:com|net|org)|tempuri\.org)|127\.[\d.]+|0\.0\.0\.0)(?::\d+)?"
)
"""Hosts that a web service names until it is deployed."""
_API_LABEL = re.compile(r"^(?:apis?|ws|soap|rest|(?:web)?services?|developers?|docs)\d?\.")


class Traits(NamedTuple):
    name: Name
    """Without its territory."""
    territory: str
    """Its own town, if the name ends with that, as those of branches and franchisees do."""
    place: Place | None
    phones: tuple[str, ...]
    domains: tuple[str, ...]
    """Those that it has to itself: not a mail host's, nor that of a site that hosts its page."""
    handles: tuple[str, ...]
    """Mailboxes, and pages within a site."""
    hosts: tuple[str, ...]
    """The other domains of its handles. One counts only if it is another record's own."""

    @property
    def keys(self) -> set[str]:
        """Its blocking keys: only records that share one are compared."""
        name, _, place, phones, domains, handles, hosts = self
        keys = {*phones, *domains, *handles, *hosts}
        if name and place:
            # Neighbours and namesakes are never merged as such, so neither needs a block.
            if place.number:
                keys.add(f"{name[0][0]} {place.number} {place.street[:4]}")
            if town := place.town or place.postcode:
                keys.add(f"{''.join(name)} {town}")
        return keys


def traits_of(fields: Mapping[str, Any]) -> Traits:
    """Read a record in its stored form."""
    name, territory, place = name_words(fields.get("name", "")), "", None
    if address := fields.get("address"):
        place = place_of(address["text"], address.get("locality"), address.get("postcode"))
        name, territory = _without_town(name, place)
    phones = [
        tail for p in fields.get("phones", ())[:MAX_CONTACTS] if len(tail := phone_tail(p)) > 5
    ]
    domains, handles, hosts = [], [], []
    for email in fields.get("emails", ())[:MAX_CONTACTS]:
        handles.append(email.lower())
        host = handles[-1].rpartition("@")[2]
        if domain := _named_after(name, host):
            domains.append(domain)
        else:
            hosts.append(host)
    if (website := fields.get("website")) and (parts := _WEBSITE.match(website.lower())):
        host, path = parts.groups()
        domain, is_service = _named_after(name, host), fields.get("kind") == "service"
        placeholder = is_service and _PLACEHOLDER.fullmatch(host)
        if path and not placeholder:
            handles.append(f"{host}/{path.rstrip('/')}")
        if is_service and (placeholder or domain != _API_LABEL.sub("", host)):
            # One host may serve many makers' APIs, and an API may be named for its host.
            hosts.append(domain or host)
        elif domain:
            domains.append(domain)
        elif path:
            hosts.append(host)
        else:
            domains.append(host)
    return Traits(name, territory, place, (*phones,), (*domains,), (*handles,), (*hosts,))


def phone_tail(phone: str) -> str:
    """The end of a number is the same with or without its country's code."""
    return tail if (tail := phone[-8:]).isdigit() else _NOT_DIGITS.sub("", phone)[-8:]


def _without_town(name: Name, place: Place) -> tuple[Name, str]:
    if len(name) < 2 or name[-1] not in place.words:
        return name, ""
    town = tuple(place.town.split())
    if not town and name[-1] != place.street and not name[-1].isdigit():
        town = name[-1:]
    if town and len(name) > len(town) and name[-len(town) :] == town:
        return name[: -len(town)], " ".join(town)
    return name, ""


def _named_after(name: Name, host: str) -> str | None:
    """Return the host from the label on that spells the name. No list of mail hosts is needed."""
    if not name:
        return None
    start = "".join(name)[:6]
    if host.startswith(start):
        return host
    labels, initials = host.split("."), "".join([word[0] for word in name])
    for position, label in enumerate(labels[:-1]):
        letters = label.replace("-", "")
        if (
            letters.startswith(start)
            or (len(name[0]) > 3 and name[0] in letters)
            or (len(name) > 1 and letters.rstrip("0123456789") == initials)
        ):
            return ".".join(labels[position:])
    return None
