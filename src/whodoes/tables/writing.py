"""Writing CSV and xlsx in which text stays text: no cell runs as a formula or changes its form."""

import codecs
import csv
import re
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from whodoes.errors import FileError

MAX_CELL = 32_767
"""The most characters that Excel keeps in a cell."""
MAX_ROWS = 1_048_576

Cell = str | float | None

_FORMULA = re.compile(r"[=+\-@\t\r＝＋－＠]")
_SIGNED_NUMBER = re.compile(r"[+-][\d\s().,-]*")
# Where the list separator is ";", Excel cuts a line of CSV there, whatever the quotes say.
_FORMULA_AFTER_SEMICOLON = re.compile(r';(?="*[=+\-@])')
_FORMULA_AFTER_COMMA = re.compile(r',(?="*[=+\-@])')
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_CONVERTED = re.compile(
    rf"""(?![1-9]\d{{0,5}}$)  # a small whole number comes back as it was
    (?: true | false | \#[\w/]+[!?]?
      | (?=.*\d) (?:[\d\s.,:/()%$€£+-] | (?<=\d)e(?=[\d+-]) | {_MONTH} | [ap]m$)+ )""",
    re.VERBOSE | re.IGNORECASE,
)


def escape_formula(text: str) -> str:
    """Escape a CSV cell so that it runs no formula. A number with a sign is left as it is."""
    text = _FORMULA_AFTER_SEMICOLON.sub("; ", text)
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def escape_cell(text: str) -> str:
    """Escape a CSV cell so that it runs no formula, and is not read as a number or a date."""
    if _SIGNED_NUMBER.fullmatch(text) or (len(text) < 40 and _CONVERTED.fullmatch(text)):
        return f"'{text}"
    return escape_formula(text)


def escape_commas(text: str) -> str:
    """In a file with semicolons, keep a program that cuts at commas from finding a formula."""
    return _FORMULA_AFTER_COMMA.sub(", ", text)


def unescape_cell(cell: str) -> str:
    """Remove an escaping apostrophe, but not that of "'t Hoekje"."""
    is_guard = cell.startswith("'") and (not cell[1:2].isalpha() or escape_cell(cell[1:]) == cell)
    return cell[1:] if is_guard else cell


def write_csv(rows: Iterable[Sequence[Cell]], file: BinaryIO) -> None:
    # Without the byte order mark, Excel reads the file in the machine's legacy encoding.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file, "replace"))
    writer.writerows([escape_cell(c) if isinstance(c, str) else c for c in row] for row in rows)


def write_xlsx(
    rows: Iterable[Sequence[Cell]],
    file: BinaryIO,
    widths: Mapping[int, int] | None = None,
    hidden: Collection[int] = (),
    title: str | None = None,
) -> None:
    """Write a header and its rows in constant memory. Texts are typed as text, even when empty."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with TemporaryDirectory() as scratch:
        # Only closing a workbook frees its scratch files, and that also writes it. So it is
        # written aside, and `file` never gets a part of the rows.
        draft = Path(scratch, "draft.xlsx")
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        try:
            with Workbook(draft, options) as book:
                sheet = book.add_worksheet(title)
                for column, width in (widths or {}).items():
                    sheet.set_column(column, column, width, None, {"hidden": column in hidden})
                _write_rows(book, sheet, rows)
        except FileCreateError as error:
            raise error.args[0] from None
        with draft.open("rb") as complete:
            shutil.copyfileobj(complete, file)


def _write_rows(book: Any, sheet: Any, rows: Iterable[Sequence[Cell]]) -> None:
    bold, text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
    number = column = 0
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            if cell == "":
                failed = sheet.write_blank(number, column, None, text)
            elif isinstance(cell, str):
                # XlsxWriter copies "<r>…</r>" into the file as markup.
                plain = f"{cell} " if cell.endswith("</r>") else cell
                failed = sheet.write_string(number, column, plain, text if number else bold)
            else:
                failed = cell is not None and sheet.write_number(number, column, cell)
            if failed:
                raise FileError(f"Row {number + 1:,} is too large for xlsx. Write CSV instead.")
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, number, column)
