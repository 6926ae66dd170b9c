"""A crawl's changes, as a file, or counted and cut down to what a page can show."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import BinaryIO, Literal

from sqlalchemy import Connection

from whodoes.catalog.changes import Change, list_changes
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
    totals: Counter[str] = Counter()
    first = []
    for change in changes_since(connection, since, unmatched=unmatched):
        totals[change.kind] += 1
        if totals[change.kind] <= MAX_SHOWN:
            first.append(change)
    return Digest(totals, first)


def changes_since(connection: Connection, since: float, *, unmatched: bool) -> Iterator[Change]:
    return (c for c in list_changes(connection, since) if unmatched or c.entry.matches)


def write_changes(changes: Iterable[Change], form: Literal["jsonl", "csv"], file: BinaryIO) -> None:
    if form == "csv":
        write_csv(chain([_COLUMNS], chain.from_iterable(map(_rows, changes))), file)
    else:
        file.writelines(f"{json_line(change.to_json())}\n".encode() for change in changes)


def as_text(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value or "")


def _rows(change: Change) -> Iterator[tuple[str | int, ...]]:
    """A changed record has a row for each changed field."""
    entry = change.entry
    concepts = " | ".join(match.label for match in entry.matches)
    about = change.kind, entry.id, entry.record.name, concepts, entry.record.url or ""
    for name, (old, new) in (change.fields or {"": ("", "")}).items():
        yield (*about, name, as_text(old), as_text(new))
