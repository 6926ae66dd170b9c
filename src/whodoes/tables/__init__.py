"""Tables as people save them: CSV, TSV, xlsx, xls and ods, told apart by their content."""

from pathlib import Path

from whodoes.files import decode, read_bytes
from whodoes.tables.delimited import parse_delimited, refuse_binary, stream_delimited
from whodoes.tables.sheets import (
    HEADER_SEARCH_ROWS,
    Row,
    Sheet,
    Table,
    column_index,
    find_table,
    name_key,
)
from whodoes.tables.workbooks import is_workbook, parse_workbook

__all__ = [
    "HEADER_SEARCH_ROWS",
    "Row",
    "Sheet",
    "Table",
    "column_index",
    "find_table",
    "is_workbook",
    "name_key",
    "parse_delimited",
    "parse_sheets",
    "parse_workbook",
    "read_sheets",
    "refuse_binary",
    "stream_delimited",
]


def read_sheets(path: Path) -> list[Sheet]:
    """Read the visible sheets of a workbook, or a delimited text file as one sheet."""
    return parse_sheets(read_bytes(path), path)


def parse_sheets(content: bytes, path: Path, content_type: str | None = None) -> list[Sheet]:
    if is_workbook(content):
        return parse_workbook(content, path)
    return [parse_delimited(decode(content, content_type), path)]
