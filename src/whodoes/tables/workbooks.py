"""xlsx, xls and ods."""

import io
from collections import Counter
from dataclasses import replace
from datetime import datetime, time
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from whodoes.errors import NOT_BAD_INPUT, FileError, WhodoesError, unknown_name
from whodoes.tables.ods import ods_styles
from whodoes.tables.sheets import Sheet, make_sheet
from whodoes.tables.styles import Styles
from whodoes.tables.xlsx import xlsx_styles

MAX_UNPACKED_BYTES = 500_000_000

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLE))


def parse_workbook(content: bytes, path: Path, sheet: str | None = None) -> list[Sheet]:
    """Read the visible sheets, or the one with the given name or number."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        styles = _styles(content, path) if content.startswith(_ZIP) else {}
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [
            about.name
            for about in book.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
        ]
        if sheet is not None:
            names = [_sheet_name(sheet, book.sheet_names)]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        grids = {each.name: each.to_python(skip_empty_area=False) for each in sheets}
    except WhodoesError:
        raise
    except NOT_BAD_INPUT:
        raise
    # Damage shows as the errors of zipfile, zlib, expat and calamine, or as a panic in Rust.
    except BaseException as error:
        cause = " ".join(str(error).split())[:200]
        raise FileError(
            f"{path} is not a readable workbook ({cause}). Save it as xlsx with no password."
        ) from error
    return [_sheet(path, name, grids.pop(name), styles.get(name, Styles())) for name in list(grids)]


def _sheet_name(wanted: str, names: list[str]) -> str:
    by_key = {str(number): name for number, name in enumerate(names, 1)}
    by_key |= {name.strip().casefold(): name for name in names}
    if (key := wanted.strip().casefold()) not in by_key:
        raise unknown_name("sheet", wanted, names)
    return by_key[key]


def _styles(content: bytes, path: Path) -> dict[str, Styles]:
    with ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise FileError(f"{path} unpacks to over {MAX_UNPACKED_BYTES:,} bytes. Save it as CSV.")
        if "content.xml" in archive.NameToInfo:
            return ods_styles(archive, path)
        if not any(name.lower().startswith(("xl/", "xl\\")) for name in archive.NameToInfo):
            raise FileError(
                f"{path} is a zip archive or a document, not a workbook. "
                "Unpack it, or save it as xlsx, CSV or plain text."
            )
        return xlsx_styles(archive, path)


def _sheet(path: Path, name: str, grid: list[list[Any]], styles: Styles) -> Sheet:
    def texts(number: int, row: list[Any]) -> list[str]:
        zeros = styles.zeros
        return [
            value if isinstance(value, str) else _text(value, zeros.get((number, column), ""))
            for column, value in enumerate(row)
        ]

    sheet = make_sheet(path, name, ((n, texts(n, row)) for n, row in enumerate(grid, 1)))
    indents = Counter(sheet.indents) + Counter(styles.indents)
    return replace(sheet, indents=indents, links=styles.links)


def _text(value: object, zeros: str) -> str:
    """Write a value as a spreadsheet shows it, but never rounded: 11, not 11.0."""
    if isinstance(value, float):
        shown = f"{value:0{len(zeros)}.{len(zeros.partition('.')[2])}f}" if zeros else ""
        return shown if shown and float(shown) == value else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)
