"""A table with one business a row, as people save it or as `whodoes export` writes it."""

import logging
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from unicodedata import normalize

from whodoes.errors import FileError
from whodoes.extract.documents.columns import COLUMNS, column_key, field_of, has_header
from whodoes.extract.documents.signatures import JSON_OPENING
from whodoes.extract.html.data.items import Fields, to_record
from whodoes.extract.html.document import Document
from whodoes.extract.reader import DocumentHead, RawDocument, Reader
from whodoes.extract.values.websites import written_url
from whodoes.model import Record
from whodoes.tables import (
    HEADER_SEARCH_ROWS,
    Row,
    Sheet,
    Table,
    find_table,
    is_workbook,
    parse_sheets,
)
from whodoes.tables.writing import unguarded

log = logging.getLogger(__name__)

_POOLED = ("description", "tags", "phone", "fax", "email")
"""Fields that may have several columns. For the others, the best column counts."""
_LINKED = {"website": ".", "profile_url": ".", "email": "@"}
"""Fields whose cell may be a word over a link, with a character that a real value has."""
_BLANKS = frozenset({"n/a", "#n/a", "none", "null", "nan", "unknown"})
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+")
_SPACED_URL = re.compile(
    r"(?:https?://)?[^\s/]+/\S*\w(?: [\w%-]+)+(?:/\S*|\.(?:s?html?|php|aspx?|pdf))"
)
"""A space within a path. Any other ends the address, as before a remark or a second address."""


def _is_delimited(head: DocumentHead) -> bool:
    is_markup = head.text.startswith("<") or JSON_OPENING.match(head.text)
    return not is_markup and has_header(head.text)


def _read(document: RawDocument) -> list[Record]:
    """Read each sheet that has a column of names."""
    path, place, regions = document.name, Document("", document.url), document.regions
    sheets = parse_sheets(document.body, path, document.content_type)
    tables = [table for table in map(_table, sheets) if table]
    if not tables:
        raise FileError(f"{path} has no column of business names. Call one `Name` or `Company`.")
    # Beside a sheet with details, one with names alone is a list of something else.
    tables = [table for table in tables if len(table.columns) > 1] or tables
    return list(dict.fromkeys(r for table in tables for r in _records(table, place, regions)))


def _table(sheet: Sheet) -> Table | None:
    top = sheet.rows[:HEADER_SEARCH_ROWS]
    keyed = [Row(row.number, tuple(map(column_key, row.cells))) for row in top]
    found = find_table([replace(sheet, rows=keyed)], COLUMNS)
    if not found or "name" not in found.columns:
        return None
    at = keyed.index(found.header)
    rows = [row for row in sheet.rows[at + 1 :] if row.cells != top[at].cells]
    return Table(sheet, top[at], rows, found.columns)


def _records(table: Table, place: Document, regions: Sequence[str]) -> list[Record]:
    columns: dict[str, list[int]] = defaultdict(list)
    keys = list(map(column_key, table.header.cells))
    for position, title in enumerate(table.header.cells):
        field = field_of(title)
        # "Address 1" and "Address 2" have one key.
        if field in table.columns and (
            field in _POOLED or keys[position] == keys[table.columns[field]]
        ):
            columns[field].append(position)
    records, nameless, rounded = [], [], []
    for row in table.rows:
        cells = {field: _values(row, positions) for field, positions in columns.items()}
        for field, mark in _LINKED.items():
            links = (table.sheet.links.get((row.number, n), "") for n in columns.get(field, ()))
            if not any(mark in cell for cell in cells.get(field, ())):
                cells[field] = [link.removeprefix("mailto:") for link in links if link]
        if any(map(_ROUNDED.fullmatch, cells.get("phone", ()))):
            rounded.append(row)
            cells["phone"] = [phone for phone in cells["phone"] if not _ROUNDED.fullmatch(phone)]
        if record := _record(cells, place, regions):
            records.append(record)
        else:
            nameless.append(row)
    _warn(table, nameless, "has no usable name, and is left out")
    _warn(table, rounded, "has a phone that a spreadsheet rounded; format the column as text")
    return records


def _warn(table: Table, rows: Sequence[Row], fault: str) -> None:
    if rows:
        more = f" The same goes for {len(rows) - 1:,} more." if rows[1:] else ""
        log.warning("%s %s.%s", table.sheet.place(rows[0]), fault, more)


def _values(row: Row, positions: Sequence[int]) -> list[str]:
    cells = (unguarded(normalize("NFC", row.cells[position])) for position in positions)
    return [
        cell for cell in cells if any(map(str.isalnum, cell)) and cell.casefold() not in _BLANKS
    ]


def _record(
    cells: Mapping[str, list[str]], place: Document, regions: Sequence[str]
) -> Record | None:
    fields: Fields = {field: values for field, values in cells.items() if values}
    fields["tags"] = [tag for cell in cells.get("tags", ()) for tag in re.split("[|;\n]", cell)]
    lines = [line.strip(" ,") for cell in cells.get("street", ()) for line in cell.splitlines()]
    fields["street"] = [", ".join(filter(None, lines))]
    if not (record := to_record(place, fields, regions)):
        return None
    texts = (
        " ".join(t.split()) for cell in cells.get("description", ()) for t in cell.split(" | ")
    )
    first = {field: values[0] for field, values in cells.items() if values}
    address, line = record.address, fields["street"][0]
    if address and address.postcode and address.postcode in line:  # it was whole already
        address = replace(address, text=line)
    return replace(
        record,
        address=address,
        descriptions=tuple(dict.fromkeys(filter(None, texts))),
        introduction=first.get("introduction"),
        context=first.get("context"),
        website=_url(first.get("website", "")),
        profile_url=_url(first.get("profile_url", "")),
    )


def _url(cell: str) -> str | None:
    spaced = _SPACED_URL.fullmatch(cell)
    written = cell if spaced else re.split(r"[;,]?\s", cell, maxsplit=1)[0]
    return written_url(written) if "." in written and "@" not in written.split("/")[0] else None


CSV = Reader(
    label="table",
    media_types=("text/csv", "text/tab-separated-values"),
    suffixes=(".csv", ".tsv", ".tab"),
    recognise=_is_delimited,
    read=_read,
)
WORKBOOK = Reader(
    label="table",
    media_types=(
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        "application/vnd.oasis.opendocument.spreadsheet",
        "application/vnd.ms-excel",
    ),
    recognise=lambda head: is_workbook(head.data),
    read=_read,
    in_crawls=False,
)
