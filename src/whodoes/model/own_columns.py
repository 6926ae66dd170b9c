"""The columns of our exports and reports that describe a catalog, and not a business.

Exports write them, and the reader of lists must know them when such a file comes back.
"""

import re
from collections.abc import Sequence

HEADINGS = {
    "id": "ID",
    "concepts": "All services",
    "main_activity": "Main activity",
    "main_activity_id": "Activity code",
    "other_services": "Other services",
    "surely_within": "Surely within",
    "score": "Confidence",
    "evidence": "Evidence",
    "branch_count": "Branches",
    "source": "Source",
    "checked": "Last seen",
    "shortlisted": "Shortlisted",
    "distance_km": "Distance (km)",
    "distance_mi": "Distance (miles)",
    "distance_to": "Measured to",
    "position_precision": "Position",
    "position_place": "Centre of",
    "position_credit": "Position from",
}
"""A report's headings, by the names that these columns have in `--columns` and in an export."""
HIDDEN = "whodoes records", "whodoes concepts", "whodoes check"
"""The last columns of a report, by which corrections are read back."""
SITE_STATUS = "Site status"
"""The first of the columns that `enrich` adds to a user's own."""

_EXPORT_MARKS = frozenset({"concept_ids", "check"})
_OF_AN_EXPORT = frozenset(
    {*_EXPORT_MARKS, *HEADINGS, "site", "url", "provider_id", "sites", "urls", "record_ids"}
    | {"probability"}
)
_OF_A_REPORT = frozenset({*HEADINGS.values(), *HIDDEN, SITE_STATUS})
_SUFFIX = re.compile(r" \(found(?: \d+)?\)$")


def without_suffix(heading: str) -> str:
    """Where a user's list has one of our headings, ours ends in "(found)"."""
    return _SUFFIX.sub("", heading)


def headed(headings: Sequence[str], name: str) -> list[int]:
    """Return the columns that have this name, or its heading in a report."""
    return [at for at, own in enumerate(headings) if without_suffix(own) in (name, HEADINGS[name])]


def own_columns(headings: Sequence[str]) -> set[int]:
    """Return the columns of a table that describe the catalog that it came from."""
    # These may have been copied into another table. The town in them is no part of an address.
    found = {*headed(headings, "position_place"), *headed(headings, "position_credit")}
    bare = list(map(without_suffix, headings))
    if _EXPORT_MARKS.issubset(headings):
        found |= {at for at, heading in enumerate(headings) if heading in _OF_AN_EXPORT}
    if HIDDEN[-1] in bare:
        first = max((at for at, heading in enumerate(bare) if heading == SITE_STATUS), default=0)
        found |= {at for at in range(first, len(bare)) if bare[at] in _OF_A_REPORT}
    return found
