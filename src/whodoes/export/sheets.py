"""CSV and xlsx: the columns, and the check by which a person's edits are later told apart."""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from hashlib import blake2b
from typing import Any, BinaryIO
from unicodedata import normalize

from whodoes.catalog import Entry
from whodoes.catalog.providers import Provider
from whodoes.errors import UsageError
from whodoes.export.selection import By, Selection, catalog_mark
from whodoes.review.provider_fields import ADDRESS_PARTS
from whodoes.tables import writing as spreadsheets
from whodoes.tables.writing import MAX_CELL, MAX_ROWS, Cell
from whodoes.text.escaping import printable

SEPARATOR = " | "

_COMMON = (
    *("id", "name", "concepts", "concept_ids", "score", "description"),
    *("phones", "faxes", "emails", "website", "address", *ADDRESS_PARTS),
    *("area_served", "introduction"),
)
COLUMNS: dict[By, tuple[str, ...]] = {
    "record": (*_COMMON, "context", "site", "url", "profile_url", "provider_id", "check"),
    "provider": (
        *_COMMON,
        "branches",
        "note",
        "shortlisted",
        "sites",
        "urls",
        "record_ids",
        "check",
    ),
}
CHECKED = (
    *("id", "name", "concepts", "description", "phones", "faxes", "emails", "website"),
    *("address", *ADDRESS_PARTS, "area_served", "introduction", "note", "shortlisted"),
)
"""The columns that `check` holds a digest of, in this order."""
DIGEST_LENGTH = 4

_FORMATTED_NUMBER = re.compile(r"([1-9]\d{0,2}(?:[,.' ]\d{3})+|\d+)(?:[.,]00?)?")
_WIDTHS = {"id": 8, "name": 32, "concepts": 32, "score": 8, "description": 60, "address": 40}
_WIDTHS |= dict.fromkeys(("emails", "website", "branches", "note", "url", "urls"), 30)


def write_csv(selection: Selection, file: BinaryIO) -> int:
    spreadsheets.write_csv(_rows(selection), file)
    return selection.size


def write_xlsx(selection: Selection, file: BinaryIO) -> int:
    if selection.size >= MAX_ROWS:
        raise UsageError(
            f"{selection.size:,} rows are more than a sheet holds. Add a filter, or write CSV."
        )
    widths = {n: _WIDTHS.get(name, 16) for n, name in enumerate(COLUMNS[selection.by])}
    title = f"{selection.by.title()}s"
    spreadsheets.write_xlsx(_rows(selection), file, widths, [len(widths) - 1], title)
    return selection.size


def cells_of(item: Entry | Provider) -> dict[str, Cell]:
    values = item.to_json() | {
        "concepts": [match.label for match in item.matches],
        "concept_ids": [match.concept_id for match in item.matches],
    }
    if isinstance(item, Provider):
        values |= {
            "branches": [branch.address.text for branch in item.branches if item.branches[1:]],
            "shortlisted": "yes" if item.shortlisted else "",
            "sites": item.sites,
            "urls": list(dict.fromkeys(e.record.url for e in item.entries if e.record.url)),
            "record_ids": [str(entry.id) for entry in item.entries],
        }
    columns = COLUMNS["provider" if isinstance(item, Provider) else "record"]
    cells = {name: _cell(values.get(name)) for name in columns}
    return cells | {"score": round(item.matches[0].score, 2) if item.matches else None}


def digest(cell: Cell) -> str:
    """Return a few characters that stay the same however a spreadsheet saves the cell."""
    if not cell:
        return "A" * DIGEST_LENGTH
    return b64encode(blake2b(plain(str(cell)).encode(), digest_size=3).digest(), b"._").decode()


def plain(cell: str) -> str:
    """Return a cell without the differences that guards, spacing and number formats make."""
    text = " ".join(normalize("NFC", cell).replace(";", "; ").lstrip("' ").split())
    number = _FORMATTED_NUMBER.fullmatch(text)
    return re.sub(r"\D", "", number[1]) if number else text


def check_of(cells: Mapping[str, Cell], by: By, mark: str) -> str:
    """The digest of the id also binds the row to its catalog."""
    bound = {**cells, "id": f"{mark} {cells['id']}"}
    return by[0] + "".join([digest(bound.get(name)) for name in CHECKED])


def _rows(selection: Selection) -> Iterator[list[Cell]]:
    mark = catalog_mark(selection.connection)
    yield list(COLUMNS[selection.by])
    for cells in map(cells_of, selection):
        cells["check"] = check_of(cells, selection.by, mark)
        yield list(cells.values())


def _cell(value: Any) -> Cell:
    if isinstance(value, int):
        return value
    if not value:
        return ""
    text = printable(SEPARATOR.join(value) if isinstance(value, list) else value).strip()
    return text if len(text) < MAX_CELL // 2 else _shortened(text)


def _shortened(text: str) -> str:
    """Excel counts an emoji as two characters. Some room is left for the guards."""
    units, room = text.encode("utf-16-le"), 2 * (MAX_CELL - 767)
    return text if len(units) <= room else units[:room].decode("utf-16-le", "ignore") + "…"
