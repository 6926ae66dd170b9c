"""A crawl's changes as a file, or as a summary for the web app."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import BinaryIO, Literal

from sqlalchemy import Connection

from whodoes.catalog.changes import Change, changes_of_runs, new_records, split_changes
from whodoes.catalog.entries import count_where, is_matched
from whodoes.catalog.providers import is_shortlisted
from whodoes.export.sheets import as_cell
from whodoes.tables.writing import Cell, write_csv, write_xlsx
from whodoes.text.escaping import json_line

MAX_SHOWN = 100
"""Of each group."""

_COLUMNS = ("change", "id", "name", "concepts", "field", "old", "new", "url", "list", "shortlisted")
_WIDTHS = (10, 8, 32, 32, 12, 50, 50, 50, 10, 12)


@dataclass(frozen=True, slots=True)
class ChangeSummary:
    totals: Counter[str]
    """By `Change.group`."""
    first: Sequence[Change]


def summarise_changes(
    connection: Connection, run_ids: Sequence[int], *, unmatched: bool
) -> ChangeSummary:
    is_new, others = split_changes(connection, run_ids)
    is_new = is_new if unmatched else is_new & (is_matched | is_shortlisted)
    totals = Counter(new=count_where(connection, is_new))
    first = list(islice(new_records(connection, is_new), min(totals["new"], MAX_SHOWN)))
    for change in _filtered(others, unmatched):
        totals[change.group] += 1
        if totals[change.group] <= MAX_SHOWN or change.shortlisted:
            first.append(change)
    return ChangeSummary(totals, first)


def chosen_changes(
    connection: Connection, run_ids: Sequence[int], *, unmatched: bool
) -> Iterator[Change]:
    return _filtered(changes_of_runs(connection, run_ids), unmatched)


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
    """Keep the records that are on the list, were on it, or are on the shortlist."""
    return (c for c in changes if unmatched or c.is_listed or c.was_listed or c.shortlisted)


def _rows(change: Change) -> Iterator[Sequence[Cell]]:
    """A changed record has a row for each changed field."""
    entry = change.entry
    concepts = " | ".join(match.label for match in entry.matches)
    about = change.kind, entry.id, entry.record.name, concepts
    marks = change.move or "", "yes" * change.shortlisted
    for name, values in (change.fields or {"": ("", "")}).items():
        cells = (*about, name, *map(as_text, values), entry.record.shown_url, *marks)
        yield list(map(as_cell, cells))
