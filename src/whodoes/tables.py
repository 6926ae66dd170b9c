"""Tables as people save them: CSV, TSV, xlsx, xls and ods, told apart by their content."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from whodoes.errors import FileError, unknown_name
from whodoes.files import decode, read_bytes

HEADER_SEARCH_ROWS = 30
MAX_UNPACKED_BYTES = 500_000_000
MAX_CELLS = 30_000_000

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SEPARATORS = "\t;,|"
_SAMPLE_CHARACTERS = 200_000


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

    @property
    def width(self) -> int:
        return len(self.rows[0].cells) if self.rows else 0

    def place(self, row: Row) -> str:
        """Say where a row is, to open a message with."""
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


def read_sheets(path: Path, sheet: str | None = None) -> list[Sheet]:
    """Read the visible sheets of a file, or the one with the given name or number."""
    content = read_bytes(path)
    if is_workbook(content):
        return parse_workbook(content, path, sheet)
    return [parse_delimited(decode(content, path), path)]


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
    """Reduce a column's name to what matters: "E-mail " and "email" are the same."""
    return re.sub(r"[\W_]+", "", name.casefold())


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLE))


def parse_workbook(content: bytes, path: Path, sheet: str | None = None) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if content.startswith(_ZIP):
            _check_size(content, path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [
            about.name
            for about in book.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
        ]
        if sheet is not None:
            names = [_sheet_name(sheet, book.sheet_names)]
        grids = ((n, book.get_sheet_by_name(n).to_python(skip_empty_area=False)) for n in names)
        return [
            _sheet(path, name, ((number, map(_text, row)) for number, row in enumerate(grid, 1)))
            for name, grid in grids
        ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise FileError(
            f"{path} is not a readable workbook ({error}). Save it as xlsx with no password."
        ) from error


def _sheet_name(wanted: str, names: list[str]) -> str:
    by_key = {str(number): name for number, name in enumerate(names, 1)}
    by_key |= {name.strip().casefold(): name for name in names}
    if (key := wanted.strip().casefold()) not in by_key:
        raise unknown_name("sheet", wanted, names)
    return by_key[key]


def _check_size(content: bytes, path: Path) -> None:
    """Refuse what would fill memory: a sheet is read as one block, up to its furthest cell."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise FileError(f"{path} unpacks to over {MAX_UNPACKED_BYTES:,} bytes. Save it as CSV.")
        for name in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                continue
            filled = re.findall(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>', archive.read(name))
            width = max(map(column_index, {c.decode() for c, _ in filled}), default=0) + 1
            if filled and width * int(filled[-1][1]) > MAX_CELLS:
                raise FileError(
                    f"{path} has a sheet that spans over {MAX_CELLS:,} cells. "
                    "Delete stray cells far from the table."
                )


def column_index(letters: str) -> int:
    """Return the position of a spreadsheet column: 0 for A, 26 for AA."""
    return sum((ord(c) - 64) * 26**power for power, c in enumerate(letters.upper()[::-1])) - 1


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # as a spreadsheet shows it: 11, not 11.0
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


def parse_delimited(text: str, path: Path) -> Sheet:
    """Split text at the separator that it uses. Text with none is one column."""
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text, re.IGNORECASE):  # Excel's hint
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = _separator(text[:_SAMPLE_CHARACTERS])
    return _sheet(path, None, _records(text, separator, path))


def _records(text: str, separator: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    # An open quote swallows the rest of the file in silence, and this last line with it.
    lines = [*io.StringIO(text, newline=""), "\0"]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            if reader.line_num == len(lines):
                break
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise FileError(
            f"{path}, line {number}: {error}. Look for a quotation mark that is never closed."
        ) from error
    if number < len(lines):
        raise FileError(f"{path}, line {number}: a quotation mark is never closed. Close it.")


def _separator(sample: str) -> str:
    """Choose the separator that splits most rows, and most evenly."""

    def fit(separator: str) -> float:
        lines = io.StringIO(sample, newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            rows = [row for row in islice(reader, 200) if "".join(row).strip()]
        except csv.Error:
            return 0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0
        even = max(widths.values()) / len(rows)
        # "Mining, quarrying" is prose, unless all rows are typed that way.
        prose = sample.count(separator) == sample.count(separator + " ")
        if prose and separator in ",;" and even < 0.9:
            return 0
        return even + widths.total() / len(rows)

    fits = {separator: fit(separator) for separator in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] >= 0.6 else "\x1f"


def _sheet(path: Path, name: str | None, records: Iterable[tuple[int, Iterable[str]]]) -> Sheet:
    rows = []
    for number, record in records:
        cells = [cell.strip() for cell in record]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append((number, cells))
    width = max((len(cells) for _, cells in rows), default=0)
    if width * len(rows) > MAX_CELLS:
        raise FileError(f"{path} has over {MAX_CELLS:,} cells. Split it, or delete stray cells.")
    return Sheet(path, name, [Row(n, (*cells, *[""] * (width - len(cells)))) for n, cells in rows])
