"""The stored digests by which records, and forgotten businesses and sites, are recognised.

They are part of the catalog's format and must never change: a forgotten business is known only by
its digests, so no migration could compute them again. That is why this module normalises text
itself, and uses nothing from `providers` or `text`.
"""

import re
from hashlib import blake2b

from whodoes.model import Record

_WORD = re.compile(r"[^\W_]+")
_ARTICLES = frozenset({"the", "la", "le", "el", "die", "der", "das", "de"})


def name_key(site_id: int, record: Record) -> int:
    """Return the digest under which a site's records of this name are filed."""
    if record.kind == "company":  # it writes its name in several ways, so only one word counts
        first = next((word for word in _words(record.name) if word not in _ARTICLES), "")
        return key_of(f"{site_id} company {first}")
    if record.kind == "service":  # two documents may give different services one name
        return key_of(f"{site_id} service {record.url} {record.name}")
    return key_of(f"{site_id} name {key_text(record.name)}")


def profile_key(site_id: int, url_key: int) -> int:
    """Return the digest under which the record with this profile page is filed."""
    return key_of(f"{site_id} profile {url_key}")


def business_keys(record: Record) -> list[int]:
    """Return digests of the name with each contact, which recognise a business on any site."""
    contacts = [*(re.sub(r"\D", "", phone)[-8:] for phone in record.phones), *record.emails]
    if record.address:
        contacts.append(key_text(record.address.text))
    if record.profile_url:
        contacts.append(record.profile_url)
    if record.kind == "service" and record.url:
        contacts.append(record.url)
    name = key_text(record.name)
    return [key_of(f"business {name} {contact}") for contact in contacts or [""]]


def site_key(name: str) -> int:
    """Return the digest of a forgotten site."""
    return key_of(f"site {name}")


def key_text(text: str) -> str:
    """Return a name or an address as it goes into a digest: its case-folded letters and digits."""
    return "".join(_words(text))


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def key_of(value: str | bytes) -> int:
    """Return a signed 64-bit digest. Among five million values, two agree once in a million."""
    data = value.encode(errors="replace") if isinstance(value, str) else value
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)
