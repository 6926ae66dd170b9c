"""A context as a table: a row for each object, a column for each attribute, and crosses."""

import io
import logging
from collections.abc import Sequence
from itertools import dropwhile, pairwise
from pathlib import Path

from whodoes.errors import FileError
from whodoes.research.lattices.lattice import Context, check_size, mask_of
from whodoes.tables import HEADER_SEARCH_ROWS, Row, Sheet
from whodoes.tables.writing import Cell, unescape_cell, write_csv

log = logging.getLogger(__name__)

_YES = "x × ✓ ✔ * + 1 1.0 1,0 true t yes y wahr ja vrai oui verdadero sí"
_NO = ". - – 0 0.0 0,0 false f no n falsch nein faux non falso"
_MARKS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(["", *_NO.split()], False)


def read(sheets: Sequence[Sheet], path: Path) -> Context:
    """Read the sheet that holds most. Titles above the table and notes below it are left out."""
    sheet = max(sheets, key=lambda sheet: len(sheet.rows) * (sheet.width - 1), default=None)
    rows = _without_empty_columns(sheet.rows) if sheet else []
    if not sheet or not (header := _header(rows)):
        raise FileError(
            f"{path} has no row that names attributes. Put them in the first row, "
            "the objects in the first column, and an X where an object has an attribute."
        )
    body = [row for row in rows if row.number > header.number and row.cells != header.cells]
    body = _without_notes(body, header, sheet)
    names = header.cells[1:]
    if header.cells[0] and not names[-1] and all(header.cells[:-1]) and _is_full(body):
        names = header.cells[:-1]  # R writes no cell above the objects
    named = [column for column, name in enumerate(names) if name]
    check_size(len(body), len(named), path)
    masks = []
    for row in body:
        _check(row, names, sheet)
        masks.append(mask_of(n for n, at in enumerate(named) if _is_cross(row.cells[at + 1])))
    objects = tuple(unescape_cell(row.cells[0]) for row in body)
    return Context(objects, tuple(unescape_cell(names[column]) for column in named), tuple(masks))


def _is_cross(cell: str) -> bool:
    return _MARKS.get(cell.casefold(), False)


def _is_full(rows: Sequence[Row]) -> bool:
    return all(all(row.cells) for row in rows)


def _without_empty_columns(rows: Sequence[Row]) -> list[Row]:
    """A column that holds only a title counts as empty, if it lies left of the table."""
    table = list(dropwhile(lambda row: sum(map(bool, row.cells)) < 2, rows))
    first = min((next(n for n, cell in enumerate(row.cells) if cell) for row in table), default=0)
    return [Row(row.number, row.cells[first:]) for row in rows if any(row.cells[first:])]


def _without_notes(body: list[Row], header: Row, sheet: Sheet) -> list[Row]:
    """Last rows without marks are objects, unless they stand apart or the others have no blanks."""
    end = max((n for n, row in enumerate(body, 1) if any(row.cells[1:])), default=0)
    table = body[:end]
    spacing = max((row.number - last.number for last, row in pairwise([header, *table])), default=0)
    marks = [cell for row in table for cell in row.cells[1:]]
    writes_zeros = all(marks) and not all(map(_is_cross, marks))
    for at in range(end, len(body)) if table else ():
        if body[at].number - body[at - 1].number > spacing or writes_zeros:
            log.info("%s: from here on, rows are taken as notes.", sheet.place(body[at]))
            return body[:at]
    return body


def _header(rows: Sequence[Row]) -> Row | None:
    """Return the row with most names. Names that read as marks need an empty corner."""
    candidates = [
        row
        for row in rows[:HEADER_SEARCH_ROWS]
        if any(cell.casefold() not in _MARKS for cell in row.cells[1:]) or not row.cells[0]
    ]
    return max(candidates, key=lambda row: sum(map(bool, row.cells[1:])), default=None)


def _check(row: Row, names: Sequence[str], sheet: Sheet) -> None:
    if not row.cells[0]:
        raise FileError(f"{sheet.place(row)}: the object has no name. Put one in the first column.")
    for name, cell in zip(names, row.cells[1:], strict=True):
        if cell and not name:
            raise FileError(
                f"{sheet.place(row)}: {cell[:40]!r} has no attribute above it. Name it."
            )
        if cell.casefold() not in _MARKS:
            raise FileError(
                f"{sheet.place(row)}: {cell[:40]!r}, under {name[:40]!r}, is not a cross or a "
                "blank. Write X or 1 for yes, and nothing or 0 for no."
            )


def write(context: Context) -> str:
    columns = range(len(context.attributes))
    rows = zip(context.objects, context.rows, strict=True)
    body: list[list[Cell]] = [
        [name, *(row >> column & 1 for column in columns)] for name, row in rows
    ]
    file = io.BytesIO()
    write_csv([["", *context.attributes], *body], file)
    return file.getvalue().decode()
