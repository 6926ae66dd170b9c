"""Reading xlsx, xls and ods workbooks as sheets of text."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from zipfile import ZipFile

from whodoes.errors import NOT_BAD_INPUT, FileError, WhodoesError, unknown_name
from whodoes.tables.sheets import Position, Sheet, make_sheet
from whodoes.tables.sizes import MemoryEstimate, add_xlsx_sheet, shared_text_sizes
from whodoes.tables.styles import Styles, may_have_styles, ods_styles, xlsx_styles

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MAX_UNPACKED_BYTES = 500_000_000

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class _Grid(NamedTuple):
    name: str
    rows: Iterable[Sequence[Any]]
    """The values, from cell A1 on."""
    styles: Styles


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLE))


def parse_workbook(content: bytes, path: Path, sheet: str | None = None) -> list[Sheet]:
    """Read the visible sheets, or the one with the given name or number."""
    try:
        return [_sheet(path, grid) for grid in _grids(content, path, sheet)]
    except WhodoesError:
        raise
    except NOT_BAD_INPUT:
        raise
    # Damage shows as the errors of zipfile, zlib, expat, xlrd and calamine, or as a panic in Rust.
    except BaseException as error:
        cause = " ".join(str(error).split())[:200]
        raise FileError(
            f"{path} is not a readable workbook ({cause}). Save it as xlsx with no password."
        ) from error


def typed_cells(content: bytes) -> dict[str, dict[Position, Any]]:
    """Return by sheet the numbers, dates and flags of a workbook that `parse_workbook` has read."""
    return {
        grid.name: {
            (number, column): value
            for number, row in enumerate(grid.rows, 1)
            for column, value in enumerate(row)
            if not isinstance(value, str)
        }
        for grid in _grids(content, Path(), None)
    }


def _grids(content: bytes, path: Path, sheet: str | None) -> Iterator[_Grid]:
    if not content.startswith(_ZIP):
        yield from _xls_grids(content, path, sheet)
        return
    sheets, styles = _read_zipped(content, path, sheet)
    while sheets:  # each copy of the cells is freed as soon as the next is made
        name = sheets[0].name
        rows = _emptying(sheets.pop(0).to_python(skip_empty_area=False))
        yield _Grid(name, rows, styles.get(name, Styles()))


def _emptying(rows: list[list[Any]]) -> Iterator[list[Any]]:
    rows.reverse()
    while rows:
        yield rows.pop()


def _xls_grids(content: bytes, path: Path, sheet: str | None) -> Iterator[_Grid]:
    from whodoes.tables.xls import open_xls, xls_rows, xls_styles

    book, estimate = open_xls(content), MemoryEstimate(path)
    for name in book.sheet_names() if sheet is None else [_sheet_name(sheet, book.sheet_names())]:
        found = book.sheet_by_name(name)
        if sheet is not None or not found.visibility:
            yield _Grid(name, xls_rows(book, found), xls_styles(book, found, estimate))
        book.unload_sheet(name)


def _read_zipped(
    content: bytes, path: Path, sheet: str | None
) -> tuple[list["CalamineSheet"], dict[str, Styles]]:
    """Check the size of an ods or xlsx file, then load its sheets and their styles."""
    with ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise FileError(f"{path} unpacks to over {MAX_UNPACKED_BYTES:,} bytes. Save it as CSV.")
        names = [name.lower().replace("\\", "/") for name in archive.namelist()]
        if "content.xml" in names:
            styles = ods_styles(archive, MemoryEstimate(path))
            return _load_sheets(content, sheet), styles
        if not any(name.startswith("xl/") for name in names):
            raise FileError(
                f"{path} is a zip archive or a document, not a workbook. "
                "Unpack it, or save it as xlsx, CSV or plain text."
            )
        if "xl/workbook.bin" in names:  # neither its size nor its leading zeros could be told
            raise FileError(f"{path} is a binary workbook (xlsb). Save it as xlsx.")
        is_styled = _check_xlsx(archive, path)
    sheets = _load_sheets(content, sheet, with_links=True)
    styles = _read_styles(content, path, sheets) if is_styled else {}
    for each in sheets:
        links = styles.setdefault(each.name, Styles()).links
        for link in each.hyperlinks:
            (row, column), _ = link.range
            if link.target:
                links[row + 1, column] = link.target
    return sheets, styles


def _check_xlsx(archive: ZipFile, path: Path) -> bool:
    """Refuse a file that is unsafe to load. Return whether it has styles that must be read."""
    estimate, is_styled = MemoryEstimate(path), False
    shared: Sequence[int] = ()
    for member in sorted(archive.infolist(), key=lambda x: not _holds_texts(x.filename)):
        part = archive.read(member)
        if member.filename.endswith((".xml", ".rels")) and b"<!DOCTYPE" in part:
            raise FileError(f"{path} declares XML entities. Save it again from a spreadsheet.")
        if _holds_texts(member.filename):
            shared = shared_text_sizes(part, path)
        elif b"sheetData" in part:
            add_xlsx_sheet(estimate, part, shared)
        is_styled = is_styled or may_have_styles(member.filename, part)
    return is_styled


def _holds_texts(name: str) -> bool:
    return name.lower().endswith("sharedstrings.xml")


def _load_sheets(
    content: bytes, sheet: str | None, with_links: bool = False
) -> list["CalamineSheet"]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = [
        about.name
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    if sheet is not None:
        names = [_sheet_name(sheet, book.sheet_names)]
    return [
        book.get_sheet_by_name(name, load_merged_cells=False, load_hyperlinks=with_links)
        for name in names
    ]


def _read_styles(content: bytes, path: Path, sheets: list["CalamineSheet"]) -> dict[str, Styles]:
    extents = {each.name: (each.end[0] + 1, each.end[1] + 1) for each in sheets if each.end}
    try:
        return xlsx_styles(content, extents)
    except NOT_BAD_INPUT:
        raise
    except Exception as error:  # openpyxl is stricter than calamine, and has no error of its own
        raise FileError(
            f"Cannot read the cell formats of {path}, which hold its indents and leading zeros. "
            "Open it in a spreadsheet, and save it as an ordinary xlsx workbook."
        ) from error


def _sheet_name(wanted: str, names: list[str]) -> str:
    by_key = {str(number): name for number, name in enumerate(names, 1)}
    by_key |= {name.strip().casefold(): name for name in names}
    if (key := wanted.strip().casefold()) not in by_key:
        raise unknown_name("sheet", wanted, names)
    return by_key[key]


def _sheet(path: Path, grid: _Grid) -> Sheet:
    zeros = grid.styles.zeros

    def texts(number: int, row: Sequence[Any]) -> list[str]:
        return [
            value if isinstance(value, str) else _text(value, zeros.get((number, column), ""))
            for column, value in enumerate(row)
        ]

    sheet = make_sheet(path, grid.name, ((n, texts(n, row)) for n, row in enumerate(grid.rows, 1)))
    indents = Counter(sheet.indents)
    indents.update(grid.styles.indents)
    return replace(sheet, indents=indents, links=grid.styles.links)


def _text(value: object, zeros: str) -> str:
    """Write a value as a spreadsheet shows it, but never rounded: 11, not 11.0."""
    if isinstance(value, float) or (zeros and type(value) is int):
        shown = f"{value:0{len(zeros)}.{len(zeros.partition('.')[2])}f}" if zeros else ""
        return shown if shown and float(shown) == value else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)
