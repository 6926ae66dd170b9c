"""A crawl's changes, as a file, or counted and cut down to what a page can show."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import BinaryIO, Literal

from sqlalchemy import Connection

from whodoes.catalog.changes import Change, list_changes, split_changes
from whodoes.catalog.entries import count_where, entries_where, is_matched
from whodoes.spreadsheets import write_csv
from whodoes.text.escaping import json_line

MAX_SHOWN = 100
"""Of each kind."""

_COLUMNS = ("change", "id", "name", "concepts", "url", "field", "old", "new")


@dataclass(frozen=True, slots=True)
class Digest:
    totals: Counter[str]
    """By kind."""
    first: Sequence[Change]


def digest_changes(connection: Connection, since: float, *, unmatched: bool) -> Digest:
    is_new, others = split_changes(connection, since)
    is_new = is_new if unmatched else is_new & is_matched
    totals = Counter(new=count_where(connection, is_new))
    entries = islice(entries_where(connection, is_new), min(totals["new"], MAX_SHOWN))
    first = [Change("new", entry, {}) for entry in entries]
    for change in _wanted(others, unmatched):
        totals[change.kind] += 1
        if totals[change.kind] <= MAX_SHOWN:
            first.append(change)
    return Digest(totals, first)


def changes_since(connection: Connection, since: float, *, unmatched: bool) -> Iterator[Change]:
    return _wanted(list_changes(connection, since), unmatched)


def write_changes(changes: Iterable[Change], form: Literal["jsonl", "csv"], file: BinaryIO) -> None:
    if form == "csv":
        write_csv(chain([_COLUMNS], chain.from_iterable(map(_rows, changes))), file)
    else:
        file.writelines(f"{json_line(change.to_json())}\n".encode() for change in changes)


def as_text(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value or "")


def _wanted(changes: Iterable[Change], unmatched: bool) -> Iterator[Change]:
    return (change for change in changes if unmatched or change.entry.matches)


def _rows(change: Change) -> Iterator[tuple[str | int, ...]]:
    """A changed record has a row for each changed field."""
    entry = change.entry
    concepts = " | ".join(match.label for match in entry.matches)
    about = change.kind, entry.id, entry.record.name, concepts, entry.record.url or ""
    for name, (old, new) in (change.fields or {"": ("", "")}).items():
        yield (*about, name, as_text(old), as_text(new))
