"""The cells of an xls workbook.

They are read with xlrd, since calamine gives no number formats or links, and ends the process if a
damaged file misstates a sheet's size.
"""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import xlrd

from whodoes.errors import NOT_BAD_INPUT
from whodoes.tables.sizes import MemoryEstimate
from whodoes.tables.styles import ZEROS, Styles


def open_xls(content: bytes) -> Any:
    """Some programs write formats that xlrd refuses. Their values are still read."""
    options: dict[str, Any] = {
        "file_contents": content,
        "logfile": io.StringIO(),
        **dict.fromkeys(("on_demand", "ragged_rows", "ignore_workbook_corruption"), True),
    }
    try:
        return xlrd.open_workbook(formatting_info=True, **options)
    except NOT_BAD_INPUT:
        raise
    except Exception:
        return xlrd.open_workbook(**options)


def xls_styles(book: Any, sheet: Any, estimate: MemoryEstimate) -> Styles:
    """Return a sheet's number formats and links, and add its cells to the `estimate`."""
    estimate.start_sheet()
    codes = {key: each.format_str or "" for key, each in book.format_map.items()}
    zeros = {
        x.xf_index: c for x in book.xf_list if ZEROS.fullmatch(c := codes.get(x.format_key, ""))
    }
    links = {(x.frowx + 1, x.fcolx): x.url_or_path or "" for x in sheet.hyperlink_list}
    styles = Styles(links=links)
    for number, row in enumerate(sheet.get_rows(), 1):
        for column, cell in enumerate(row):
            if cell.value != "":
                estimate.add(number, column + 1, len(str(cell.value)))
                if cell.xf_index in zeros:
                    styles.zeros[number, column] = zeros[cell.xf_index]
    return styles


def xls_rows(book: Any, sheet: Any) -> Iterator[list[Any]]:
    """Yield the values in the types that calamine gives for other workbooks."""

    def value_of(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            with suppress(OverflowError, ValueError):
                moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
                return moment.time() if 0 <= cell.value < 1 else moment
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        return "" if cell.ctype == xlrd.XL_CELL_ERROR else cell.value

    return ([value_of(cell) for cell in row] for row in sheet.get_rows())
