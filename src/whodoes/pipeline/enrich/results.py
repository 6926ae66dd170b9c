"""What enriching a list gives for each of its rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from whodoes.catalog.providers import Provider
from whodoes.model import Match, Record
from whodoes.pipeline.visit_results import SiteStatus

FORMATS = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
    "jsonl": "application/jsonl",
}
"""Those in which a list is written, with their media types."""

Source = Literal["site", "catalog", "own words"]
Pairs = Mapping[str, tuple[str, str]]


@dataclass(frozen=True, slots=True)
class EnrichedRow:
    sheet: str | None
    """None in a text file."""
    number: int
    """As a spreadsheet counts its rows."""
    cells: Mapping[str, str]
    """The user's own, as text, by heading."""
    business: Record | None
    """What the row itself says. None for a total, a remark or the like."""
    status: SiteStatus
    provider: Provider | None = None
    """The catalog's, if the business's site was read or the catalog knew it."""
    matches: Sequence[Match] = ()
    """The main activity first: the provider's, or else by the row's own words."""
    source: Source | None = None
    remark: str = ""
    checked: date | None = None
    duplicate_of: "EnrichedRow | None" = field(default=None, repr=False)
    """The first row of the same business."""
    differences: Pairs = field(default_factory=dict)
    """By field, what the list says and what was found."""
    changes: Pairs = field(default_factory=dict)
    """By field, what the last run found and what this one did."""

    def to_json(self) -> dict[str, Any]:
        concepts = [match.to_json() | {"matcher": match.matcher} for match in self.matches]
        provider = self.provider and self.provider.to_json()
        if self.business and self.source == "own words" and self.status == SiteStatus.NO_WEBSITE:
            provider = Provider(0, self.business, (), (), tuple(self.matches)).to_json()
            provider["id"] = None  # it is in no catalog
        first = self.duplicate_of
        return {
            "row": dict(self.cells),
            "status": self.status.value,
            "provider": provider,
            "sheet": self.sheet,
            "number": self.number,
            "source": self.source,
            "concepts": concepts,
            "evidence": dict(self.matches[0].evidence) if self.matches else None,
            "checked": self.checked and self.checked.isoformat(),
            "remark": self.remark or None,
            "duplicate_of": first and {"sheet": first.sheet, "number": first.number},
            "differences": {k: {"list": a, "found": b} for k, (a, b) in self.differences.items()},
            "changes": {k: {"old": a, "new": b} for k, (a, b) in self.changes.items()},
        }


@dataclass(frozen=True, slots=True)
class Enrichment:
    rows: Sequence[EnrichedRow]
    """One for each row of the list, in order."""
    previous: date | None = None
    """When the list was last enriched."""

    @property
    def counts(self) -> dict[str, int]:
        """The number of businesses with each status that occurs, and with each kind of remark."""
        rows = [row for row in self.rows if row.business]
        statuses = Counter(row.status for row in rows)
        counts = {status.value: statuses[status] for status in SiteStatus} | {
            "found in the catalog": sum(row.source == "catalog" for row in rows),
            "classified by their own words": sum(row.source == "own words" for row in rows),
            "listed again": sum(row.duplicate_of is not None for row in rows),
            "with contacts that differ": sum(bool(row.differences) for row in rows),
            "changed": sum(bool(row.changes) for row in rows),
        }
        return {name: number for name, number in counts.items() if number}
