"""Writing an enriched list: the user's own cells, and ours beside them."""

import codecs
import csv
import io
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, count, groupby
from typing import Any, BinaryIO

from openpyxl import Workbook
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.worksheet.worksheet import Worksheet
from sqlalchemy import Connection

from whodoes.catalog import Entry
from whodoes.export import report_checks as checks
from whodoes.export.columns import Column, Listed
from whodoes.export.report import Report
from whodoes.export.sheets import as_cell
from whodoes.model import Record
from whodoes.model.own_columns import HIDDEN, without_suffix
from whodoes.pipeline.enrich.headings import REMARKS, STATUS, TITLE, sheet_check
from whodoes.pipeline.enrich.lists import ListSheet, VendorList
from whodoes.pipeline.enrich.results import EnrichedRow, Enrichment
from whodoes.tables import is_workbook, name_key
from whodoes.tables.delimited import uses_semicolons
from whodoes.tables.grafting import Graft, used_width
from whodoes.tables.packages import Package
from whodoes.tables.styled import Heading, Value, add_columns, bare, put_values
from whodoes.tables.workbooks import typed_cells
from whodoes.tables.writing import escape_cell, escape_commas, escape_formula
from whodoes.text.escaping import json_line

log = logging.getLogger(__name__)

_AddSheets = Callable[[Workbook], None]
_OF_MATCHES = (
    *("main_activity", "main_activity_id", "score", "evidence", "other_services"),
    *("surely_within", "concepts"),
)


@dataclass(frozen=True, slots=True)
class _Added:
    headings: Sequence[Heading]
    rows: Mapping[str | None, Mapping[int, Sequence[Value]]]
    """By sheet and by the row's number."""


def write_list(
    connection: Connection,
    vendors: VendorList,
    result: Enrichment,
    columns: Sequence[Column],
    form: str,
    file: BinaryIO,
) -> None:
    if form == "jsonl":
        for row in result.rows:
            file.write(json_line(row.to_json()).encode() + b"\n")
        return
    # An earlier run's columns are all written again, so that none is left with old values.
    earlier = (checks.column_of(title) for sheet in vendors.sheets for title in sheet.earlier)
    kept = {column.key: column for column in earlier if column and column.key != "id"}
    columns = list(({column.key: column for column in columns} | kept).values())
    taken = {name_key(heading) for row in result.rows for heading in row.cells}
    own = [replace(x, text=checks.own_heading(x.text, taken)) for x in (STATUS, *REMARKS)]
    beside = [*taken, *(heading.text for heading in own)]
    with Report(
        connection, (row.provider for row in result.rows), columns, beside=beside
    ) as report:
        added = _added(result.rows, report, own)
        if form == "csv":
            _write_csv(vendors, result.rows, added, file)
            return
        add_sheets = partial(_add_sheets, report, _facts(vendors, result))
        if vendors.package:
            _write_in_place(vendors, vendors.package, added, add_sheets, file)
        else:
            _write_values(vendors, added, add_sheets, file)


def _added(rows: Sequence[EnrichedRow], report: Report, own: Sequence[Heading]) -> _Added:
    """Put the status first, and the remarks before the report's id and hidden columns."""
    columns = [checks.column_of(heading.text) for heading in report.headings]
    shown = len(columns) - len(HIDDEN)
    shown -= bool((last := columns[shown - 1]) and last.key == "id")
    values: dict[str | None, dict[int, Sequence[Value]]] = {}
    for row, cells in zip(rows, report.rows(), strict=True):
        if row.source == "own words":
            listed = Listed(Entry(0, "", Record(""), tuple(row.matches)))
            for at, column in enumerate(columns):
                if column and column.key in _OF_MATCHES:
                    cells[at] = column.cell(listed)
            cells[:] = report.unstored_row(cells)
        status, remarks = (row.status.value, _remarks(row)) if row.business else ("", [""] * 5)
        titles, texts = (x.text for x in own), map(bare, (status, *remarks))
        cells[-1] = checks.with_columns(str(cells[-1]), titles, texts)
        line = [status, *cells[:shown], *remarks, *cells[shown:]]
        values.setdefault(row.sheet, {})[row.number] = line
    return _Added([own[0], *report.headings[:shown], *own[1:], *report.headings[shown:]], values)


def _remarks(row: EnrichedRow) -> list[Value]:
    first, place = row.duplicate_of, ""
    if first:
        place = f"row {first.number}" + f" of {first.sheet}" * (first.sheet != row.sheet)
    differences = [f"{name}: {found}, not {own}" for name, (own, found) in row.differences.items()]
    remark = row.remark[:1].upper() + row.remark[1:]
    return [row.checked, *map(as_cell, (differences, place, described_changes(row), remark))]


def described_changes(row: EnrichedRow) -> list[str]:
    pairs = row.changes.items()
    return [f"{name}: was {old or 'none'}, now {new or 'none'}" for name, (old, new) in pairs]


def _facts(vendors: VendorList, result: Enrichment) -> list[tuple[str, Value]]:
    facts: list[tuple[str, Value]] = [("List", vendors.path.name), ("Rows", len(result.rows))]
    facts += [(name.capitalize(), number) for name, number in result.counts.items()]
    return facts + [("Compared with the run of", result.previous)] * bool(result.previous)


def _add_sheets(report: Report, facts: Sequence[tuple[str, Value]], book: Workbook) -> None:
    """Add the branches and the summary, with a check by which a later run sees changes in them."""
    first = len(book.worksheets)
    report.add_sheets(book, TITLE, facts)
    for sheet in book.worksheets[first:]:
        check = sheet_check(chain.from_iterable(sheet.values))
        cell = sheet.cell(1, sheet.max_column + 1, check)
        sheet.column_dimensions[get_column_letter(cell.column)].hidden = True


def _positions(sheet: ListSheet, headings: Sequence[Heading], width: int = 0) -> list[int]:
    """Return the column of each heading: where an earlier run put it, or else after all others."""
    filled = (at + 1 for cells in sheet.texts.values() for at, cell in enumerate(cells) if cell)
    free = count(max(width, *filled, *(at + 1 for at in sheet.earlier.values())))
    titles = (without_suffix(heading.text) for heading in headings)
    return [sheet.earlier[title] if title in sheet.earlier else next(free) for title in titles]


def _write_csv(
    vendors: VendorList, rows: Sequence[EnrichedRow], added: _Added, file: BinaryIO
) -> None:
    """Cells that came as CSV stay exactly as they were. A workbook's text must not turn formula."""
    was_csv = not is_workbook(vendors.content)
    guard = str if was_csv else escape_formula
    separator = ";" if was_csv and uses_semicolons(vendors.content) else ","
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file, "replace"), delimiter=separator)
    sheets = [sheet for sheet in vendors.sheets if sheet.headers]
    lines = _united(rows, added) if sheets[1:] else _lines(sheets[0], added)
    for own, ours in lines:
        cells: dict[int, Any] = dict(enumerate(map(guard, own)))
        for at, value in ours.items():
            is_text = isinstance(value, str) or isinstance(getattr(value, "value", None), str)
            cells[at] = escape_cell(str(bare(value))) if is_text else bare(value)
            if is_text and separator == ";":
                cells[at] = escape_commas(cells[at])
        writer.writerow(cells.get(at, "") for at in range(max(cells, default=-1) + 1))


_Line = tuple[Sequence[str], Mapping[int, Value]]


def _lines(sheet: ListSheet, added: _Added) -> Iterator[_Line]:
    positions, rows = _positions(sheet, added.headings), added.rows.get(sheet.name, {})
    titles = [heading.text for heading in added.headings]
    for number in range(0 if 0 in sheet.headers else 1, max(sheet.texts) + 1):
        own = sheet.texts.get(number, [])
        ours = (
            titles if number in sheet.headers else rows.get(number, [""] * len(titles) * any(own))
        )
        yield own, dict(zip(positions, ours, strict=False))


def _united(rows: Sequence[EnrichedRow], added: _Added) -> Iterator[_Line]:
    """CSV holds one table, so that of several sheets has all their columns."""
    titles = list(dict.fromkeys(title for row in rows for title in row.cells))
    first = checks.own_heading("Sheet", set(map(name_key, titles)))
    yield [first, *titles], dict(enumerate((x.text for x in added.headings), len(titles) + 1))
    for row in rows:
        own = [row.sheet or "", *(row.cells.get(title, "") for title in titles)]
        yield own, dict(enumerate(added.rows[row.sheet][row.number], len(own)))


def _write_values(
    vendors: VendorList, added: _Added, add_sheets: _AddSheets, file: BinaryIO
) -> None:
    """Write a new workbook, for a list that is in another format."""
    book = _empty_book()
    typed = typed_cells(vendors.content) if is_workbook(vendors.content) else {}
    for sheet in vendors.sheets:
        _copy(
            book.create_sheet(sheet.name or "List"), sheet, added, typed.get(sheet.name or "", {})
        )
    add_sheets(book)
    book.save(content := io.BytesIO())
    file.write(content.getbuffer())
    if typed:
        text = "Of %s, only the values of visible sheets are kept. To keep all, save it as xlsx."
        log.warning(text, vendors.path)


def _write_in_place(
    vendors: VendorList, package: Package, added: _Added, add_sheets: _AddSheets, file: BinaryIO
) -> None:
    book, theirs = _empty_book(), [x for x in package.sheets if x not in vendors.added_sheets]
    for name in theirs:  # so that no sheet of ours takes the name
        book.create_sheet(name)
    if package.read(package.workbook).xpath("*[@date1904 = '1' or @date1904 = 'true']"):
        book.epoch = CALENDAR_MAC_1904
    in_place: dict[str, tuple[list[int], list[int]]] = {}
    for sheet in vendors.sheets:
        name = sheet.name or ""
        if 0 in sheet.headers:  # moving its rows down would break what refers to them
            typed = typed_cells(vendors.content)[name]
            _copy(book.create_sheet(f"{name[:20]} enriched"), sheet, added, typed)
        elif sheet.headers:
            width = used_width(package, name, min(sheet.headers))
            in_place[name] = _put(book[name], sheet, added, width), sheet.headers
    add_sheets(book)
    for name in set(vendors.added_sheets).difference(book.sheetnames):
        book.create_sheet(name)  # what it listed is gone
    book.save(content := io.BytesIO())
    graft = Graft(package, Package(content.getvalue()))
    for name in book.sheetnames:
        if name in in_place:
            graft.put_columns(name, *in_place[name])
        elif name not in theirs:
            graft.put_sheet(name)
    if package.drop("vbaProject"):
        log.warning("The macros of %s are left out, since xlsx holds none.", vendors.path)
    package.save(file)


def _empty_book() -> Workbook:
    book = Workbook()
    book.remove(book.worksheets[0])
    book.properties.creator = "whodoes"
    return book


def _copy(
    target: Worksheet, sheet: ListSheet, added: _Added, typed: Mapping[tuple[int, int], object]
) -> None:
    """Write a sheet's own values and ours. One with no headings moves down a row."""
    shift = int(0 in sheet.headers)
    cells = {
        (number + shift, at): _typed(text, typed.get((number, at)))
        for number, texts in sheet.texts.items()
        for at, text in enumerate(texts)
        if text
    }
    put_values(target, cells, [number + shift for number in sheet.headers])
    if sheet.headers:
        last = max(_put(target, sheet, added, 0, shift)) + 1
        top = target.cell(sheet.headers[0] + shift, 1)
        if not sheet.headers[1:]:
            target.auto_filter.ref = (
                f"{top.coordinate}:{target.cell(target.max_row, last).coordinate}"
            )
            target.freeze_panes = f"B{sheet.headers[0] + shift + 1}"


def _typed(text: str, value: object) -> object:
    """A number that its format shows with leading zeros is a code, and stays as it was shown."""
    is_code = isinstance(value, int | float) and text[:1] == "0" and text[1:2].isdigit()
    return text if value is None or is_code else value


def _put(
    target: Worksheet, sheet: ListSheet, added: _Added, width: int, shift: int = 0
) -> list[int]:
    """Write our columns, in runs of neighbours. Return their positions."""
    positions, rows = _positions(sheet, added.headings, width), added.rows.get(sheet.name, {})
    for _, run in groupby(enumerate(positions), lambda pair: pair[1] - pair[0]):
        indexes, columns = zip(*run, strict=True)
        part = slice(indexes[0], indexes[-1] + 1)
        cells = [(number + shift, row[part]) for number, row in rows.items()]
        for header in sheet.headers:
            add_columns(target, columns[0] + 1, header + shift, added.headings[part], cells)
            cells = []
    return positions
