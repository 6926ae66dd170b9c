"""A crawl's changes, counted and cut down to what a page can show."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from whodoes.catalog.changes import Change, list_changes

MAX_SHOWN = 100
"""Of each kind."""


@dataclass(frozen=True, slots=True)
class Digest:
    totals: Counter[str]
    """By kind."""
    first: Sequence[Change]


def digest_changes(connection: Connection, since: float, *, unmatched: bool) -> Digest:
    totals: Counter[str] = Counter()
    first = []
    for change in list_changes(connection, since):
        if unmatched or change.entry.matches:
            totals[change.kind] += 1
            if totals[change.kind] <= MAX_SHOWN:
                first.append(change)
    return Digest(totals, first)
