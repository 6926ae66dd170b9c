"""CSV and xlsx: the columns, and the `check` column by which edited cells are found later."""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from hashlib import blake2b
from typing import Any, BinaryIO
from unicodedata import normalize

from whodoes.catalog import Entry
from whodoes.catalog.providers import Provider
from whodoes.errors import UsageError
from whodoes.export.exporter import By, Exporter, Selection, catalog_mark
from whodoes.export.spool import Spool
from whodoes.model import ADDRESS_PARTS, FIELDS, FieldSpec
from whodoes.model.position import position_json
from whodoes.search.branches import later_branch_shown
from whodoes.tables import name_key
from whodoes.tables import writing as spreadsheets
from whodoes.tables.writing import MAX_CELL, MAX_ROWS, Cell
from whodoes.text.escaping import printable, xml_safe

SEPARATOR = " | "

# Programs and exported sheets rely on these orders. Any other field follows them.
_COMMON = (
    *("id", "name", "concepts", "concept_ids", "score", "description"),
    *("phones", "faxes", "emails", "website", "address", *ADDRESS_PARTS),
    *("area_served", "introduction"),
)
_OF_RECORDS = (*_COMMON, "context", "site", "url", "profile_url", "provider_id")
_OF_PROVIDERS = (*_COMMON, "branches", "note", "shortlisted", "sites", "urls", "record_ids")
MAIN = "main_activity"
_MAIN = (MAIN, "main_activity_id", "surely_within")
ALWAYS_CHECKED = (
    *("id", "name", "concepts", "description", "phones", "faxes", "emails", "website"),
    *("address", *ADDRESS_PARTS, "area_served", "introduction", "note", "shortlisted"),
)

_OTHERS = {s.key: s for s in FIELDS.values() if s.in_sheets and s.key not in _OF_RECORDS}
_BEFORE_MAIN = ("latitude", "longitude", "probability", "closed", "licences")
_WHERE = ("position_precision", "position_place", "position_credit", "distance_km", "distance_mi")
_LAST = tuple(dict.fromkeys((*_BEFORE_MAIN, *_MAIN, *_OTHERS, *_WHERE)))
COLUMNS: dict[By, tuple[str, ...]] = {
    "record": (*_OF_RECORDS, "check", *_LAST),
    "provider": (*_OF_PROVIDERS, "check", *_LAST),
}
CHECKED = (*ALWAYS_CHECKED, MAIN, *(key for key, spec in _OTHERS.items() if spec.correctable))
"""The columns that `check` holds a digest of, in this order. An older sheet may have fewer."""
READ_ONLY = {
    by: tuple(name for name in columns if name not in (*CHECKED, "check"))
    for by, columns in COLUMNS.items()
}
"""The other columns. Their digests follow in `check` after a "~", to tell what was ignored."""
DIGEST_LENGTH = 4
MAX_EXTRA_COLUMNS = 500
"""Of the imported columns that no field holds. Any more share the last column."""
SHARED_COLUMN = "other imported columns"

_DECIMALS = 6
"""A spreadsheet drops further digits when it saves, which would look like an edit."""
_OWN_KEYS = {name_key(name) for columns in COLUMNS.values() for name in columns}
_FORMATTED_NUMBER = re.compile(r"([1-9]\d{0,2}(?:[,.' ]\d{3})+|\d+)(?:[.,]00?)?")
_PERCENT = re.compile(r"(\d{1,3})(?:[.,]0+)?\s?%")
_FRACTION = re.compile(r"[01][.,]\d+")
_WIDTHS = {"id": 8, "name": 32, "concepts": 32, "score": 8, "description": 60, "address": 40}
_WIDTHS |= dict.fromkeys(("emails", "website", "branches", "note", "url", "urls"), 30)
_WIDTHS |= dict.fromkeys(("main_activity", "surely_within"), 32)


def _write_csv(selection: Selection, file: BinaryIO) -> int:
    spreadsheets.write_csv(_rows(selection), file)
    return selection.size


def refuse_too_many(selection: Selection) -> None:
    if selection.size >= MAX_ROWS:
        raise UsageError(
            f"{selection.size:,} rows are more than a sheet holds. Add a filter, or write CSV."
        )


def _write_xlsx(selection: Selection, file: BinaryIO) -> int:
    refuse_too_many(selection)
    columns = COLUMNS[selection.by]
    widths = {n: _WIDTHS.get(name, 16) for n, name in enumerate(columns)}
    title = f"{selection.by.title()}s"
    spreadsheets.write_xlsx(_rows(selection), file, widths, [columns.index("check")], title)
    return selection.size


_XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
XLSX = Exporter("Excel, all columns", "xlsx", _XLSX_TYPE, _write_xlsx, is_binary=True)
CSV = Exporter("CSV", "csv", "text/csv", _write_csv)


def values_of(item: Entry | Provider) -> dict[str, Any]:
    """Return the value of each column: a text, a list of texts, a number or None."""
    values = item.to_json() | {
        "concepts": [match.label for match in item.matches],
        "concept_ids": [match.concept_id for match in item.matches],
        "score": round(item.matches[0].score, 4) if item.matches else None,
    }
    for main in item.matches[:1]:
        sure = main.sure and main.sure["label"]
        values |= zip(_MAIN, (main.label, main.concept_id, sure), strict=True)
    for key, spec in _OTHERS.items():
        values[key] = _cell_value(spec, getattr(item.record, spec.name))
    if item.position:
        values |= position_json(item.position)
    if isinstance(item, Provider):
        values |= {
            "branches": [branch.address.text for branch in item.branches if item.branches[1:]],
            "shortlisted": "yes" if item.shortlisted else "",
            "sites": item.sites,
            "urls": list(dict.fromkeys(filter(None, (e.record.shown_url for e in item.entries)))),
            "record_ids": [str(entry.id) for entry in item.entries],
        }
    return values


def cells_of(item: Entry | Provider) -> dict[str, Cell]:
    values = values_of(item)
    columns = COLUMNS["provider" if isinstance(item, Provider) else "record"]
    cells = {name: as_cell(values.get(name)) for name in columns}
    return cells | {"score": round(item.matches[0].score, 2) if item.matches else None}


def digest(cell: Cell) -> str:
    """Return a few characters that stay the same however a spreadsheet saves the cell."""
    if cell in (None, ""):
        return "A" * DIGEST_LENGTH
    return b64encode(blake2b(plain(str(cell)).encode(), digest_size=3).digest(), b"._").decode()


def rough_digest(cell: Cell) -> str:
    """Return a `digest` that is also the same for a fraction in any number format."""
    if cell is not None and _FRACTION.fullmatch(str(cell)):
        return digest(f"{float(str(cell).replace(',', '.')):.2f}")
    if percent := _PERCENT.fullmatch(str(cell).lstrip("'")):
        return digest(f"{int(percent[1]) / 100:.2f}")
    return digest(cell)


def plain(cell: str) -> str:
    """Return a cell without the differences that guards, spacing and number formats make."""
    text = " ".join(normalize("NFC", cell).replace(";", "; ").lstrip("' ").split())
    number = _FORMATTED_NUMBER.fullmatch(text)
    return re.sub(r"\D", "", number[1]) if number else text


def check_of(cells: Mapping[str, Cell], by: By, mark: str) -> str:
    """Return a row's `check`. The digest of the id includes the catalog's `mark`."""
    bound = {**cells, "id": f"{mark} {cells['id']}"}
    checked = "".join([digest(bound.get(name)) for name in CHECKED])
    return f"{by[0]}{checked}~{''.join([rough_digest(cells[name]) for name in READ_ONLY[by]])}"


def extra_heading(name: str) -> str:
    """Return the heading of an imported column, which must not pass for one of ours."""
    is_taken = name_key(name) in _OWN_KEYS
    return printable(f"{name} (imported)" if is_taken else name)


def extra_digest(heading: str, cell: Cell) -> str:
    """These end a row's `check`, one for each of its imported cells."""
    return digest(f"{name_key(heading)} {plain(str(cell))}")


def _rows(selection: Selection) -> Iterator[list[Cell]]:
    """The imported columns are known only after the last row, so the rows wait in a file."""
    mark = catalog_mark(selection.connection)
    names: dict[str, None] = {}
    with Spool() as waiting:
        for item in selection:
            cells, branch = cells_of(item), later_branch_shown(item)
            extra = {name: as_cell(text) for name, text in item.record.other_columns.items()}
            cells["check"] = check_of(cells, selection.by, mark) + "".join(
                extra_digest(extra_heading(name), cell) for name, cell in extra.items()
            )
            if branch:  # so that edits reach that branch
                cells["check"] = f"{cells['check']}~{branch[0]}-{branch[1]}"
            names |= dict.fromkeys(extra)
            waiting.add((list(cells.values()), extra))
        own = list(names)[:MAX_EXTRA_COLUMNS]
        shared = [SHARED_COLUMN] * (len(names) > len(own))
        yield [*COLUMNS[selection.by], *map(extra_heading, own), *shared]
        for row, extra in waiting:
            row += [extra.pop(name, "") for name in own]
            yield row + [as_cell([f"{name}: {text}" for name, text in extra.items()])] * len(shared)


def _cell_value(spec: FieldSpec, value: Any) -> Any:
    is_number = spec.kind in ("number", "integer") and not spec.many
    return value if is_number else spec.texts(value)


def as_cell(value: Any) -> Cell:
    if isinstance(value, int | float):
        number = round(value, _DECIMALS)
        return int(number) if number % 1 == 0 else number  # as a spreadsheet saves it
    if not value:
        return ""
    text = SEPARATOR.join(value) if isinstance(value, list) else value
    text = (text if text.isprintable() else xml_safe(printable(text))).strip()
    return text if len(text) < MAX_CELL // 2 else _shortened(text)


def _shortened(text: str) -> str:
    """Excel counts an emoji as two characters. Some room is left for the guards."""
    units, room = text.encode("utf-16-le"), 2 * (MAX_CELL - 767)
    return text if len(units) <= room else units[:room].decode("utf-16-le", "ignore") + "…"
