"""A provider: one business, put together from its records."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from whodoes.catalog import Entry
from whodoes.catalog.matches import PERSON
from whodoes.catalog.merging import merge
from whodoes.model import FIELDS, Address, Match, Record, is_empty
from whodoes.providers.contacts import distinct_phones
from whodoes.providers.places import Nearness, Place, nearness, place_of


@dataclass(frozen=True, slots=True)
class Branch:
    """One place of business."""

    address: Address
    phones: tuple[str, ...]
    record_ids: tuple[int, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "address": self.address.text,
            "phones": list(self.phones),
            "record_ids": list(self.record_ids),
        }


@dataclass(frozen=True, slots=True)
class Provider:
    """One real business. Its id is that of its oldest record, so the two kinds never clash."""

    id: int
    record: Record
    """All its records merged. The address is the first branch's."""
    entries: tuple[Entry, ...]
    """The oldest first."""
    branches: tuple[Branch, ...]
    matches: tuple[Match, ...]
    """The best match of each concept, the best first."""
    note: str | None = None
    shortlisted: bool = False

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def sites(self) -> list[str]:
        return list(dict.fromkeys(entry.site for entry in self.entries))

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            **self.record.to_json(),
            "concepts": [match.to_json() | {"matcher": match.matcher} for match in self.matches],
            "branches": [branch.to_json() for branch in self.branches],
            "sources": [
                {"id": e.id, "name": e.record.name, "site": e.site, "url": e.record.url}
                for e in self.entries
            ],
            "note": self.note,
            "shortlisted": self.shortlisted,
        }


def assemble(
    provider_id: int, entries: Sequence[Entry], note: str | None, shortlisted: bool
) -> Provider:
    records = [entry.record for entry in entries]
    branches = _branches(entries)
    record = records[0]
    if len(records) > 1:
        pooled = merge(records)
        values: dict[str, Any] = {"address": branches[0].address if branches else None}
        for name, spec in FIELDS.items():
            if spec.merge == "majority":
                values[name] = _majority(records, name)
            elif spec.kind == "phone" and spec.many:
                values[name] = distinct_phones(getattr(pooled, name))
        record = replace(pooled, **values)
    best: dict[str, Match] = {}
    for match in sorted((m for e in entries for m in e.matches), key=lambda m: -m.score):
        best.setdefault(match.concept_id, match)
    matches = tuple(best.values())
    return Provider(provider_id, record, tuple(entries), branches, matches, note, shortlisted)


def _majority(records: Sequence[Record], name: str) -> Any:
    """Return a person's correction of a field, or else the value that most records have."""
    voters = [record for record in records if record.found_by.get(name) == PERSON] or records
    votes = Counter(value for record in voters if not is_empty(value := getattr(record, name)))
    return max(votes, key=votes.__getitem__, default=getattr(voters[0], name))


def _branches(entries: Sequence[Entry]) -> tuple[Branch, ...]:
    """Group the records by building. One that gives only a town joins a branch in that town."""
    placed = [
        (place_of(address.text, address.locality, address.postcode), address, entry)
        for entry in chain.from_iterable(map(_by_office, entries))
        if (address := entry.record.address)
    ]
    found: list[tuple[Place, Address, list[Entry]]] = []
    by_number: dict[str, list[tuple[Place, Address, list[Entry]]]] = defaultdict(list)
    for place, address, entry in sorted(placed, key=lambda item: _address_rank(*item)):
        known = by_number[place.number] if place.number else found
        here = (
            there for other, text, there in known if _is_same_place(place, other) or text == address
        )
        if (together := next(here, None)) is not None:
            together.append(entry)
        else:
            found.append((place, address, [entry]))
            by_number[place.number].append(found[-1])
    branches = (
        Branch(
            address,
            distinct_phones(phone for entry in there for phone in entry.record.phones),
            tuple(sorted({entry.id for entry in there})),
        )
        for _, address, there in found
    )
    order = {address: at for at, (_, address, _) in reversed(list(enumerate(placed)))}
    head = next((entry.record.address for entry in entries if entry.record.offices), None)
    is_head = {at: any(e.record.address == head for e in there) for _, at, there in found}
    return tuple(
        sorted(branches, key=lambda b: (not is_head[b.address], b.record_ids[0], order[b.address]))
    )


def _by_office(entry: Entry) -> list[Entry]:
    """Return a record once for each of its offices. A corrected value is the head office's."""
    record = entry.record
    others = [
        replace(record, address=x.address, phones=tuple(p for p in x.phones if p in record.phones))
        for x in record.offices[1:]
    ]
    theirs = {phone for other in others for phone in other.phones}
    theirs.difference_update(*(office.phones for office in record.offices[:1]))
    head = replace(record, phones=tuple(phone for phone in record.phones if phone not in theirs))
    return [replace(entry, record=each) for each in (head, *others)] if others else [entry]


def _address_rank(place: Place, address: Address, entry: Entry) -> tuple[bool, bool, bool]:
    """A branch shows the address that a person gave, or else the fullest."""
    return not place.number, entry.record.found_by.get("address") != PERSON, not address.postcode


def _is_same_place(place: Place, other: Place) -> bool:
    return nearness(place, other) in (Nearness.SAME, Nearness.TOWN)
