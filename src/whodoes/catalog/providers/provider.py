"""A provider: one business, put together from its records."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, get_args

from whodoes.catalog import Entry
from whodoes.catalog.field_edits import PERSON, premises_of
from whodoes.catalog.merging import merge
from whodoes.model import FIELDS, Address, Match, Record, is_empty, main_first
from whodoes.model.position import Distance, Position, Precision, distance_json, position_json
from whodoes.providers.contacts import distinct_phones
from whodoes.providers.places import Nearness, Place, nearness, place_of


@dataclass(frozen=True, slots=True)
class Branch:
    """One place of business."""

    address: Address
    phones: tuple[str, ...]
    places: tuple[tuple[int, int], ...]
    """Each record that gives it, with the number of that record's office, counted from 0."""
    position: Position | None = None

    @property
    def record_ids(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(record_id for record_id, _ in self.places))

    def to_json(self) -> dict[str, Any]:
        return {
            "address": self.address.text,
            "phones": list(self.phones),
            "record_ids": list(self.record_ids),
            **position_json(self.position),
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
    """The best match of each concept, the main activity first."""
    note: str | None = None
    shortlisted: bool = False
    position: Position | None = None
    """That of the address in `record`: its own coordinates, or else its town's."""
    distance: Distance | None = None
    """Set by a search near a place."""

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
            **position_json(self.position),
            **distance_json(self.distance),
            "concepts": [match.to_json() | {"matcher": match.matcher} for match in self.matches],
            "branches": [branch.to_json() for branch in self.branches],
            "sources": [
                {"id": e.id, "name": e.record.name, "site": e.site, "url": e.record.shown_url}
                for e in self.entries
            ],
            "note": self.note,
            "shortlisted": self.shortlisted,
        }


def assemble(
    provider_id: int, entries: Sequence[Entry], note: str | None, shortlisted: bool
) -> Provider:
    # One closed branch neither closes a business nor lends it an address or a phone.
    trading = [entry for entry in entries if not entry.record.closed] or entries
    records = [entry.record for entry in trading]
    branches = branches_of(trading)
    record = records[0]
    if len(records) > 1:
        pooled = merge(records)
        values: dict[str, Any] = {"address": branches[0].address if branches else None}
        for name, spec in FIELDS.items():
            if spec.merge == "majority":
                values[name] = _majority(records, name)
            elif not spec.many and spec.kind != "address" and (given := _corrected(records, name)):
                values[name] = _majority(given, name)
            elif spec.kind == "phone" and spec.many:
                values[name] = distinct_phones(getattr(pooled, name))
        record = replace(pooled, **values)
    matches = _matches(entries)
    position = branches[0].position if branches else None
    if len(branches) < 2:  # then a record with no address is of the same place
        position = _most_exact([position, *(entry.position for entry in trading)])
    return Provider(
        provider_id, record, tuple(entries), branches, matches, note, shortlisted, position
    )


def _most_exact(positions: Iterable[Position | None]) -> Position | None:
    known = filter(None, positions)
    return min(known, key=lambda each: get_args(Precision).index(each.precision), default=None)


def _matches(entries: Sequence[Entry]) -> tuple[Match, ...]:
    """Return each concept's best match. Unless a person has said, the records elect the first.

    A business's own site has the most say, and an entry with no description the least.
    """
    best: dict[str, Match] = {}
    for match in main_first(match for entry in entries for match in entry.matches):
        best.setdefault(match.concept_id, match)
    votes: dict[str, float] = defaultdict(float)
    for entry in entries:
        say = 3 if entry.record.kind == "company" else 1 if entry.record.descriptions else 0.5
        for place, match in enumerate(entry.matches):
            votes[match.concept_id] += say * match.score / (2 if place else 1)
    main = max(best.values(), key=lambda match: (match.rank, votes[match.concept_id]), default=None)
    return tuple(sorted(best.values(), key=lambda match: match is not main))


def _corrected(records: Sequence[Record], name: str) -> list[Record]:
    return [record for record in records if record.found_by.get(name) == PERSON]


def _majority(records: Sequence[Record], name: str) -> Any:
    """Return a person's correction of a field, or else the value that most records have."""
    voters = _corrected(records, name) or records
    votes = Counter(value for record in voters if not is_empty(value := getattr(record, name)))
    return max(votes, key=votes.__getitem__, default=getattr(voters[0], name))


class _Location(NamedTuple):
    """One address that a record gives."""

    entry: Entry
    office: int
    address: Address
    phones: tuple[str, ...]
    place: Place

    @property
    def precedence(self) -> tuple[bool, bool, bool]:
        """A branch shows the address that a person gave, or else the fullest."""
        is_crawled = self.entry.record.found_by.get("address") != PERSON
        return not self.place.number, is_crawled, not self.address.postcode


def branches_of(entries: Sequence[Entry]) -> tuple[Branch, ...]:
    """Group the records by building. One that gives only a town joins a branch in that town."""
    given = [
        _Location(entry, office, at, own.phones, place_of(at.text, at.locality, at.postcode))
        for entry in entries
        for office, own in enumerate(premises_of(entry.record))
        if (at := own.address)
    ]
    found: list[list[_Location]] = []
    by_number: dict[str, list[list[_Location]]] = defaultdict(list)
    for one in sorted(given, key=lambda location: location.precedence):
        known = by_number[one.place.number] if one.place.number else found
        if together := next((there for there in known if _belongs(one, there)), None):
            together.append(one)
        else:
            found.append([one])
            by_number[one.place.number].append(found[-1])
    branches = (
        Branch(
            there[0].address,
            distinct_phones(phone for one in there for phone in one.phones),
            tuple(sorted((one.entry.id, one.office) for one in there)),
            _most_exact(one.entry.position_of(one.office) for one in there),
        )
        for there in found
    )
    head = next(((entry.id, 0) for entry in entries if entry.record.offices), None)
    return tuple(sorted(branches, key=lambda branch: (head not in branch.places, branch.places[0])))


def _belongs(one: _Location, branch: Sequence[_Location]) -> bool:
    if one.address == branch[0].address:
        return True
    if any(other.entry is one.entry for other in branch):  # its offices are known to be apart
        return False
    return nearness(one.place, branch[0].place) in (Nearness.SAME, Nearness.TOWN)
