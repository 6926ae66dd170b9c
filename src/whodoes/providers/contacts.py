"""Comparing phone numbers, email addresses and websites."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from whodoes.providers.names import Name
from whodoes.urls import is_builder

MIN_DIGITS = 6
"""A shorter run of digits is no evidence that two numbers are one."""
_NATIONAL_DIGITS = 10  # what stands before these is a country's code or a dialling prefix

_NOT_DIGITS = re.compile(r"\(0\)|\D")
_WEBSITE = re.compile(
    r"""(?:https?://)?(?:www\d?\.)?(?P<host>[^/?#]*)/?
    (?: (?: (?:index|home|default|contact|about)(?:[_-]?(?:us|page|me|[a-z]{2}|s))?(?:\.\w+)?
          | [a-z]{2} )?/?(?:\?utm_.*)?$  # a front page, but not a tenant such as /home-movers
      | (?P<path>[^#]*) )""",
    re.VERBOSE,
)
_PUBLIC_HOST = re.compile(
    r"""(?:.+\.)? (?P<domain>
      (?: gmail | googlemail | hotmail | outlook | yahoo | ymail | rocketmail | protonmail | icloud
        | fastmail | aol | msn | gmx | sbcglobal | bellsouth | earthlink | centurylink | comcast
        | windstream | btinternet | btconnect | virginmedia | talktalk | blueyonder | bigpond
        | optusnet | westnet | t-online | freenet | bluewin
        | facebook | instagram | linkedin | twitter | youtube | google | tripadvisor | yellowpages
      ) (?:\.com?|\.net)? \.[a-z]{2,3}
      | (?:mail|live|frontier|rogers|sky)\.com | (?:att|charter|cox)\.net | (?:orange|free)\.fr
      | web\.de | mail\.ru | shaw\.ca | live\.co\.uk | linktr\.ee )""",
    re.VERBOSE,
)
"""Mail providers and networks that a name may spell by chance, as "Bell" does bellsouth.net."""


def phone_digits(phone: str) -> str:
    """Return a number's digits, without the optional zero of "+44 (0)20"."""
    return digits if (digits := phone.lstrip("+")).isdigit() else _NOT_DIGITS.sub("", phone)


def phone_tail(phone: str) -> str:
    """Return a key for looking a number up, which is the same with or without a country code."""
    return phone_digits(phone)[-8:]


def same_phone(one: str, other: str) -> bool:
    """Whether two spellings are one number. Either may lack its country code or its area code."""
    ours, theirs = phone_digits(one).lstrip("0"), phone_digits(other).lstrip("0")
    length = min(len(ours), len(theirs), _NATIONAL_DIGITS)
    return ours[-length:] == theirs[-length:] if length >= MIN_DIGITS else one == other


def share_a_phone(ours: Sequence[str], theirs: Sequence[str]) -> bool | None:
    """Return None if either side has no phone."""
    if not (ours and theirs):
        return None
    return any(same_phone(one, other) for one in ours for other in theirs)


def distinct_phones(phones: Iterable[str]) -> tuple[str, ...]:
    """Return each number once, in its international spelling or else its longest."""
    kept: list[str] = []
    by_ending: dict[str, list[int]] = defaultdict(list)
    for phone in phones:
        positions = by_ending[phone_digits(phone)[-MIN_DIGITS:]]
        known = next((at for at in positions if same_phone(kept[at], phone)), None)
        if known is None:
            positions.append(len(kept))
            kept.append(phone)
        elif _completeness(phone) > _completeness(kept[known]):
            kept[known] = phone
    return tuple(kept)


def _completeness(phone: str) -> tuple[bool, int]:
    return phone.startswith("+"), len(phone_digits(phone))


def email_key(email: str) -> str:
    """Return what two spellings of one email address share."""
    return email.lower()


def distinct_emails(emails: Iterable[str]) -> tuple[str, ...]:
    """Return each address once, in its first spelling."""
    kept: dict[str, str] = {}
    for email in emails:
        kept.setdefault(email_key(email), email)
    return tuple(kept.values())


class WebsiteKey(NamedTuple):
    """What two URLs of one website share."""

    host: str
    """Without "www"."""
    path: str
    """Empty for a site's front, contact or about page."""


def website_key(url: str) -> WebsiteKey:
    parts = _WEBSITE.match(url.lower())
    assert parts  # every part of the pattern is optional
    return WebsiteKey(parts["host"], (parts["path"] or "").rstrip("/"))


def domain_named_after(name: Name, host: str) -> str | None:
    """Return the host from the label that spells the name onward, if one does.

    This tells a business's own domain from a mail provider's without a full list of those.
    """
    public = _PUBLIC_HOST.fullmatch(host)
    if not name or (public and not public["domain"].startswith(f"{''.join(name)}.")):
        return None
    start = "".join(name)[:6]
    if host.startswith(start):
        return host
    labels, initials = host.split("."), "".join([word[0] for word in name])
    for position, label in enumerate(labels[:-1]):
        if position and is_builder(".".join(labels[position:])):
            break
        letters = label.replace("-", "")
        if (
            letters.startswith(start)
            or (len(name[0]) > 3 and name[0] in letters)
            or (len(name) > 1 and letters.rstrip("0123456789") == initials)
        ):
            return ".".join(labels[position:])
    return None
