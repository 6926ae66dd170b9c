"""A provider: one business, put together from its records."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from whodoes.catalog import Entry
from whodoes.catalog.matches import PERSON
from whodoes.catalog.merging import merge
from whodoes.model import Address, Match, Record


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
            "records": list(self.record_ids),
        }


@dataclass(frozen=True, slots=True)
class Provider:
    """One real business. Its id is that of its oldest record, so the two kinds never clash."""

    id: int
    record: Record
    """What all its records say, as one. The address is the first branch's."""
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
        record = replace(
            merge(records),
            name=_agreed(records, "name"),
            website=_agreed(records, "website"),
            address=branches[0].address if branches else None,
        )
    best: dict[str, Match] = {}
    for match in sorted((m for e in entries for m in e.matches), key=lambda m: -m.score):
        best.setdefault(match.concept_id, match)
    matches = tuple(best.values())
    return Provider(provider_id, record, tuple(entries), branches, matches, note, shortlisted)


def _agreed(records: Sequence[Record], field: str) -> Any:
    """Take a person's correction, or else what most records say."""
    corrected = [record for record in records if record.found_by.get(field) == PERSON]
    votes = Counter(value for record in corrected or records if (value := getattr(record, field)))
    return max(votes, key=votes.__getitem__, default=None)


def _branches(entries: Sequence[Entry]) -> tuple[Branch, ...]:
    return tuple(
        Branch(e.record.address, e.record.phones, (e.id,)) for e in entries if e.record.address
    )
