"""A crawl's changes as a file, or as a summary for the web app."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import BinaryIO, Literal

from sqlalchemy import Connection

from whodoes.catalog.changes import Change, list_changes, split_changes
from whodoes.catalog.entries import count_where, entries_where, is_matched
from whodoes.tables.writing import MAX_CELL, write_csv, write_xlsx
from whodoes.text.escaping import json_line

MAX_SHOWN = 100
"""Of each kind."""

_COLUMNS = ("change", "id", "name", "concepts", "field", "old", "new", "url")
_WIDTHS = (10, 8, 32, 32, 12, 50, 50, 50)


@dataclass(frozen=True, slots=True)
class ChangeSummary:
    totals: Counter[str]
    """By kind."""
    first: Sequence[Change]


def summarise_changes(connection: Connection, since: float, *, unmatched: bool) -> ChangeSummary:
    is_new, others = split_changes(connection, since)
    is_new = is_new if unmatched else is_new & is_matched
    totals = Counter(new=count_where(connection, is_new))
    entries = islice(entries_where(connection, is_new), min(totals["new"], MAX_SHOWN))
    first = [Change("new", entry, {}) for entry in entries]
    for change in _filtered(others, unmatched):
        totals[change.kind] += 1
        if totals[change.kind] <= MAX_SHOWN:
            first.append(change)
    return ChangeSummary(totals, first)


def changes_since(
    connection: Connection, since: float | None, *, unmatched: bool
) -> Iterator[Change]:
    return _filtered(list_changes(connection, since), unmatched)


def write_changes(
    changes: Iterable[Change], form: Literal["jsonl", "csv", "xlsx"], file: BinaryIO
) -> None:
    rows = chain([_COLUMNS], chain.from_iterable(map(_rows, changes)))
    if form == "csv":
        write_csv(rows, file)
    elif form == "xlsx":
        write_xlsx(rows, file, dict(enumerate(_WIDTHS)))
    else:
        file.writelines(f"{json_line(change.to_json())}\n".encode() for change in changes)


def as_text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "" if value is None else str(value)


def _filtered(changes: Iterable[Change], unmatched: bool) -> Iterator[Change]:
    return (change for change in changes if unmatched or change.entry.matches)


def _rows(change: Change) -> Iterator[tuple[str | int, ...]]:
    """A changed record has a row for each changed field."""
    entry = change.entry
    concepts = " | ".join(match.label for match in entry.matches)
    about = change.kind, entry.id, entry.record.name, concepts
    for name, values in (change.fields or {"": ("", "")}).items():
        old, new = (as_text(value)[: MAX_CELL // 2] for value in values)
        yield (*about, name, old, new, entry.record.url or "")
