"""Rows of text, and the header that names their columns."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from whodoes.errors import FileError

HEADER_SEARCH_ROWS = 30
MAX_CELLS = 30_000_000

Position = tuple[int, int]
"""A row's number, and a column counted from 0."""


class Row(NamedTuple):
    number: int
    """The row of the sheet, or the line of the text file, counted from 1."""
    cells: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Sheet:
    """The rows that hold something, all equally wide, with spaces around cells removed."""

    path: Path
    name: str | None
    """None for a text file."""
    rows: list[Row]
    indents: Mapping[Position, int] = field(default_factory=dict)
    """How many spaces stood before a cell's text. A spreadsheet's step of indentation is two."""
    links: Mapping[Position, str] = field(default_factory=dict)
    """The address that a click on a cell opens."""

    @property
    def width(self) -> int:
        return len(self.rows[0].cells) if self.rows else 0

    def place(self, row: Row) -> str:
        """Return a row's file and line, for messages."""
        if self.name is None:
            return f"{self.path}, line {row.number}"
        return f"{self.path}, sheet {self.name!r}, row {row.number}"


@dataclass(frozen=True, slots=True)
class Table:
    """The rows of a sheet below its header."""

    sheet: Sheet
    header: Row
    rows: list[Row]
    columns: dict[str, int]
    """The position of each field that the header names."""

    def cell(self, row: Row, field: str) -> str:
        """Return a row's value for a field, or "" if the table lacks that column."""
        return row.cells[self.columns[field]] if field in self.columns else ""


def make_sheet(path: Path, name: str | None, records: Iterable[tuple[int, list[str]]]) -> Sheet:
    """Make a sheet from numbered rows of cells as they were written."""
    rows, indents = [], {}
    for number, record in records:
        cells = [cell.strip() for cell in record]
        if cells != record:
            for column, (written, cell) in enumerate(zip(record, cells, strict=True)):
                if cell and (indent := written.index(cell[0])):
                    indents[number, column] = indent
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append((number, cells))
    width = max((len(cells) for _, cells in rows), default=0)
    if len(rows) * width > MAX_CELLS:
        raise FileError(
            f"{path} spans over {MAX_CELLS:,} cells. Delete stray cells far from the table, "
            "or split it."
        )
    filled = [Row(number, (*cells, *[""] * (width - len(cells)))) for number, cells in rows]
    return Sheet(path, name, filled, indents)


def find_table(sheets: Iterable[Sheet], fields: Mapping[str, Iterable[str]]) -> Table | None:
    """Find the header that names most fields, below any title rows and on any sheet.

    `fields` gives the names that each field's column may have, best first. Letter case, spaces
    and punctuation do not count. Return None if no row names any field.
    """
    names = {field: [name_key(name) for name in known] for field, known in fields.items()}
    best, best_rank = None, (0, False)
    for sheet in sheets:
        for index, row in enumerate(sheet.rows[:HEADER_SEARCH_ROWS]):
            keys = [name_key(cell) for cell in row.cells]
            columns = {
                field: keys.index(found)
                for field, known in names.items()
                if (found := next((name for name in known if name in keys), None))
            }
            rank = (len(columns), sum(map(bool, keys)) > 1)  # a title stands alone in its row
            if columns and rank > best_rank:
                below = [other for other in sheet.rows[index + 1 :] if other.cells != row.cells]
                best, best_rank = Table(sheet, row, below, columns), rank
    return best


def name_key(name: str) -> str:
    """Normalise a column's name: "E-mail " and "email" are the same."""
    return re.sub(r"[\W_]+", "", normalize("NFC", name).casefold())


def column_index(letters: str) -> int:
    """Return the position of a spreadsheet column: 0 for A, 26 for AA."""
    return sum((ord(c) - 64) * 26**power for power, c in enumerate(letters.upper()[::-1])) - 1
