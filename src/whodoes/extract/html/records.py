"""Merging a page's readings of one business: from its cards, its text and its structured data."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import fields, replace
from functools import lru_cache
from typing import Any

from whodoes.extract.lexicon import words
from whodoes.extract.values.cues import LOCATED, cues_of
from whodoes.extract.values.names import is_cut_short
from whodoes.extract.values.places import may_be_street
from whodoes.model import Address, Record
from whodoes.providers.contacts import (
    MIN_DIGITS,
    distinct_emails,
    distinct_phones,
    phone_digits,
    share_a_phone,
)
from whodoes.providers.names import name_words
from whodoes.providers.places import same_address

_FIELDS = [field.name for field in fields(Record) if field.name not in ("url", "kind", "found_by")]


def with_source(record: Record, source: str) -> Record:
    """Credit `source` with each field that has a value and no source yet."""
    found_by = {name: source for name in _FIELDS if getattr(record, name)}
    return replace(record, found_by=found_by | dict(record.found_by))


def completed(record: Record, other: Record) -> Record:
    """Return `record` with the values that only `other` has."""
    changes: dict[str, Any] = {
        name: value
        for name in _FIELDS
        if (value := getattr(other, name)) and _adds(name, getattr(record, name), value)
    }
    sources = {name: other.found_by[name] for name in changes if name in other.found_by}
    if record.address and other.address:
        changes["address"] = _fuller(record.address, other.address)
    changes["faxes"] = distinct_phones([*record.faxes, *other.faxes])
    changes["phones"] = distinct_phones([*record.phones, *other.phones])
    changes["emails"] = distinct_emails([*record.emails, *other.emails])
    changes["tags"] = tuple(dict.fromkeys([*record.tags, *other.tags]))
    return replace(record, **changes, found_by={**record.found_by, **sources})


def _adds(field: str, own: Any, other: Any) -> bool:
    if not own:
        return True
    if field == "name":
        return is_cut_short(own)
    if field == "descriptions":
        return len("".join(other)) > len("".join(own))
    return False


def _fuller(own: Address, other: Address) -> Address:
    """Put the street before a bare town. A street in another town is another office."""
    if set(words(own.text)) < set(words(other.text)) and not (own.postcode and own.locality):
        return other
    town = own.locality or own.text
    street, found, _ = other.text.rpartition(f", {town}")
    cues = cues_of(own.text)
    if not found:
        return own if cues & (LOCATED | {"place"}) or "," in own.text else other
    if "street" not in cues and not may_be_street(own.text.partition(",")[0]):
        place = own.text[own.text.find(town) :]
        own = replace(own, text=f"{street.removesuffix(f', {town}')}, {place}")
    return Address(
        own.text,
        own.locality or other.locality,
        own.region or other.region,
        own.postcode or other.postcode,
        own.country or other.country,
    )


class PageRecords:
    """The records of a page, each business once."""

    def __init__(self, records: Iterable[Record] = ()) -> None:
        self.records: list[Record] = []
        self._positions: dict[str, list[int]] = defaultdict(list)
        for record in records:
            self.add(record)

    def add(self, record: Record) -> None:
        if not self.complete(record):
            for key in _keys(record) + _loose_keys(record)[: 2 if is_cut_short(record.name) else 1]:
                self._positions[key].append(len(self.records))
            self.records.append(record)

    def extend(self, records: Iterable[Record], *, least: int) -> None:
        """Complete the known businesses. Add the others if there are at least `least`."""
        new = [record for record in records if not self.complete(record, loosely=True)]
        if self.records:
            new = [record for record in new if record.address or record.phones]
        for record in new if len(new) >= least else ():
            self.add(record)

    def complete(self, record: Record, *, loosely: bool = False) -> bool:
        """Merge `record` into the same business, and return whether there was one.

        Branches share a name, so their contacts must agree too, unless asked for `loosely`.
        """
        for key in _keys(record) + (_loose_keys(record) if loosely else []):
            positions = self._positions.get(key, [])
            for position in positions[-20:]:
                known = self.records[position]
                is_only = loosely and len(positions) == 1
                if is_only or (not key.startswith("?") and not _conflict(known, record)):
                    self.records[position] = completed(known, record)
                    return True
        return False


def _keys(record: Record) -> list[str]:
    return list(filter(None, (_name_key(record.name), record.profile_url)))


def _loose_keys(record: Record) -> list[str]:
    """Structured data may spell a name differently, or in full where the page cuts it short."""
    name = _name_key(record.name)
    ending = phone_digits(record.phones[0])[-MIN_DIGITS:] if record.phones else name
    return [f"?{name[:4]}{ending}", f"?{name[:12]}"]


@lru_cache(maxsize=5_000)
def _name_key(name: str) -> str:
    return "".join(name_words(name))


def _conflict(one: Record, other: Record) -> bool:
    """Whether two records of one name are different branches."""
    if one.profile_url and one.profile_url == other.profile_url:
        return False
    if (same := same_address(one.address, other.address)) is None:
        same = share_a_phone(one.phones, other.phones)
    return same is False
