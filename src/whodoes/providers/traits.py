"""A record's name, place and contacts, normalised for comparing it with those of other sites."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from whodoes.providers.contacts import (
    MIN_DIGITS,
    domain_named_after,
    email_key,
    phone_digits,
    phone_tail,
    website_key,
)
from whodoes.providers.names import Name, name_words
from whodoes.providers.numbers import Number, numbers_of
from whodoes.providers.places import Place, place_of
from whodoes.urls import HOSTED_SITE

KEYS_VERSION = 5
"""Raise this when a change to any comparator alters `Traits.keys`, so that catalogs reindex."""
MAX_CONTACTS = 8
"""How many of a record's phones, and of its emails, are compared."""
SITE_IS_ELSEWHERE = "not confirmed: its site is of another place"
"""The `site_check` of a place whose website may be a namesake's."""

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
    """Their digits."""
    domains: tuple[str, ...]
    """Those that it has to itself: not a mail host's, nor that of a site that hosts its page."""
    handles: tuple[str, ...]
    """Mailboxes, and pages within a site."""
    hosts: tuple[str, ...]
    """The other domains of its handles. One counts only if it is another record's own."""
    numbers: tuple[Number, ...] = ()
    is_own_site: bool = False
    """Whether it is what a company's site says of its owner."""
    disowned: tuple[str, ...] = ()
    """The keys of a website that it gives, but that is of another place."""

    @property
    def keys(self) -> set[str]:
        """Its blocking keys: only records that share one are compared."""
        name, _, place, phones, domains, handles, hosts, numbers, _, disowned = self
        keys = {*map(phone_tail, phones), *domains, *handles, *hosts, *(x.key for x in numbers)}
        keys.update(disowned)
        if name and place:
            # An address alone or a name alone never merges two records, so each key has both.
            if place.number:
                keys.add(f"{name[0][0]} {place.number} {place.street[:4]}")
            if town := place.town or place.postcode:
                keys.add(f"{''.join(name)} {town}")
        return keys


def traits_of(fields: Mapping[str, Any]) -> Traits:
    """Return the traits of a record, given in its stored form."""
    name, territory, place = name_words(fields.get("name", "")), "", None
    if address := fields.get("address"):
        place = place_of(address["text"], address.get("locality"), address.get("postcode"))
        name, territory = _without_town(name, place)
    phones = [
        digits
        for phone in fields.get("phones", ())[:MAX_CONTACTS]
        if len(digits := phone_digits(phone)) >= MIN_DIGITS
    ]
    domains, handles, hosts = [], [], []
    for email in fields.get("emails", ())[:MAX_CONTACTS]:
        handles.append(email_key(email))
        host = handles[-1].rpartition("@")[2]
        if domain := domain_named_after(name, host):
            domains.append(domain)
        else:
            hosts.append(host)
    disowned: tuple[str, ...] = ()
    if (website := fields.get("website")) and fields.get("site_check") == SITE_IS_ELSEWHERE:
        host, path = website_key(website)
        disowned = (host, domain_named_after(name, host) or host, *[f"{host}/{path}"] * bool(path))
        domains, hosts = ([x for x in keys if x not in disowned] for keys in (domains, hosts))
    elif website:
        host, path = website_key(website)
        domain, is_service = domain_named_after(name, host), fields.get("kind") == "service"
        if domain and not is_service and _is_tenant(name, domain, host, path):
            domain = None
        placeholder = is_service and _PLACEHOLDER.fullmatch(host)
        if path and not placeholder:
            handles.append(f"{host}/{path}")
        if is_service and (placeholder or domain != _API_LABEL.sub("", host)):
            # One host may serve many makers' APIs, and an API may be named for its host.
            hosts.append(domain or host)
        elif domain := domain or _hosted_site(host, path):
            domains.append(domain)
        elif path and fields.get("kind") == "company":  # a tenant's own site on a shared host
            domains.append(f"{host}/{path}")
        elif path:
            hosts.append(host)
        else:
            domains.append(host)
    numbers = numbers_of(fields["register_numbers"]) if "register_numbers" in fields else ()
    contacts = (*phones,), (*domains,), (*handles,), (*hosts,)
    is_own_site = fields.get("kind") == "company"
    return Traits(name, territory, place, *contacts, numbers, is_own_site, disowned)


def _hosted_site(host: str, path: str) -> str | None:
    """Return the part of an address that names one owner's site on a builder's own host."""
    return found[0] if (found := HOSTED_SITE.match(f"{host}/{path}")) else None


def _is_tenant(name: Name, domain: str, host: str, path: str) -> bool:
    """Whether a subdomain or a path spells the name better than the domain does.

    "City Movers" at citysites.example/city-movers does not own citysites.example.
    """
    whole = "".join(name)
    if "".join(name[:2]) in domain.replace("-", ""):
        return False
    label = domain.partition(".")[0].replace("-", "")
    return label not in whole and whole in re.sub(r"[\W_]", "", host.removesuffix(domain) + path)


def _without_town(name: Name, place: Place) -> tuple[Name, str]:
    if len(name) < 2 or name[-1] not in place.words:
        return name, ""
    town = tuple(place.town.split())
    if not town and name[-1] != place.street and not name[-1].isdigit():
        town = name[-1:]
    if town and len(name) > len(town) and name[-len(town) :] == town:
        return name[: -len(town)], " ".join(town)
    return name, ""
