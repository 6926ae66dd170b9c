"""Merging a page's readings of one business: from its cards, its text and its structured data."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from whodoes.extract.lexicon import words
from whodoes.extract.values.cues import LOCATED, cues_of
from whodoes.extract.values.names import is_cut_short
from whodoes.extract.values.places import may_be_street
from whodoes.model import FIELDS, Address, FieldSpec, Record, fullest, is_empty
from whodoes.providers.contacts import (
    MIN_DIGITS,
    distinct_emails,
    distinct_phones,
    phone_digits,
    share_a_phone,
)
from whodoes.providers.names import name_words
from whodoes.providers.places import same_address
from whodoes.text.memo import memoised

_NOT_READ = ("url", "kind", "found_by", "probability")
_FIELDS = [spec for name, spec in FIELDS.items() if name not in _NOT_READ]
_DISTINCT: dict[str, Any] = {
    "phone": distinct_phones,
    "fax": distinct_phones,
    "email": distinct_emails,
}


def with_source(record: Record, source: str) -> Record:
    """Credit `source` with each field that has a value and no source yet."""
    found_by = {spec.name: source for spec in _FIELDS if not is_empty(getattr(record, spec.name))}
    return replace(record, found_by=found_by | dict(record.found_by))


def completed(record: Record, other: Record) -> Record:
    """Return `record` with the values that only `other` has."""
    changes, sources = {}, dict(record.found_by)
    for spec in _FIELDS:
        own, value = getattr(record, spec.name), getattr(other, spec.name)
        if not is_empty(value):
            changes[spec.name] = value if is_empty(own) else _merged(spec, own, value)
            if changes[spec.name] == value != own and spec.name in other.found_by:
                sources[spec.name] = other.found_by[spec.name]
    return replace(record, **changes, found_by=sources)


def _merged(spec: FieldSpec, own: Any, other: Any) -> Any:
    if spec.kind == "address":
        return _fuller(own, other)
    if spec.name == "name":
        return other if is_cut_short(own) else own
    if spec.many and (spec.kind == "prose" or spec.merge == "longest"):  # one text, read twice
        return max(own, other, key=lambda value: len("".join(spec.texts(value))))
    if spec.merge == "pooled" and spec.many:
        return tuple(_DISTINCT.get(spec.kind, dict.fromkeys)([*own, *other]))
    if spec.merge == "fullest":
        return fullest([*own, *other])
    if spec.merge == "pooled":
        return {**other, **own}
    return max(own, other) if spec.merge == "highest" else own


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
        if self.records or any(x.found_by.get("name") == "embedded JSON" for x in new):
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


@memoised(5_000)
def _name_key(name: str) -> str:
    return "".join(name_words(name))


def _conflict(one: Record, other: Record) -> bool:
    """Whether two records of one name are different branches."""
    if one.profile_url and one.profile_url == other.profile_url:
        return False
    if (same := same_address(one.address, other.address)) is None:
        same = share_a_phone(one.phones, other.phones)
    return same is False
