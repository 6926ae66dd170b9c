"""Reading a user's list: its cells as they are, and the business that each row names."""

import io
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from whodoes.crawl.normalise import clean
from whodoes.crawl.seeds import parse_address, urls_in_cell
from whodoes.errors import FileError, Setting, unknown_name
from whodoes.extract.columns import BusinessTable, Choices, business_tables, workbook_tables
from whodoes.extract.columns.cells import clean as cell_text
from whodoes.extract.columns.headings import read_heading
from whodoes.extract.columns.reading import RowReader
from whodoes.extract.values.emails import find_emails
from whodoes.extract.values.websites import is_platform
from whodoes.files import read_bytes
from whodoes.model import Record
from whodoes.pipeline.enrich.headings import earlier_columns, is_added_sheet, is_as_written
from whodoes.providers.contacts import domain_named_after
from whodoes.providers.names import name_words
from whodoes.tables import Row, Sheet, is_workbook, parse_workbook
from whodoes.tables.delimited import written_rows
from whodoes.tables.packages import Package, merged_areas
from whodoes.tables.sheets import make_sheet

log = logging.getLogger(__name__)

MAX_ROWS = 100_000

_ABOUT_THE_TRADE = re.compile(
    r"""\b(?: what | buy(?:s|ing)? | bought | purchas(?:e[sd]?|ing) | supplie[sd] | goods | items?
        | used\ for | notes? | comments? | remarks? )
    (?![a-z] | [\ _-](?:by|date|contact|agent|manager|officer)\b)  # not "Buyer" or "Bought by"
    """,
    re.IGNORECASE | re.VERBOSE,
)
"""The headings of columns that may say what a vendor does, in a row with no description."""


@dataclass(frozen=True, slots=True)
class ListRow:
    sheet: str | None
    """None in a text file."""
    number: int
    cells: Mapping[str, str]
    """The user's own, by heading."""
    business: Record | None
    """None for a total, a remark or the like."""
    remark: str = ""
    """What is wrong with its website."""


@dataclass
class ListSheet:
    name: str | None
    texts: dict[int, list[str]]
    """Its cells by the row's number, without those that an earlier run added."""
    earlier: Mapping[str, int]
    """The columns that an earlier run added, by heading."""
    headers: list[int] = field(default_factory=list)
    """For each table that is enriched, the row for our headings. 0 if there is no room for them."""


@dataclass(frozen=True)
class VendorList:
    path: Path
    content: bytes
    package: Package | None
    """The workbook, if it is one to which columns can be added in place."""
    sheets: Sequence[ListSheet]
    added_sheets: Sequence[str]
    """The names of those that an earlier run added, and that nobody has changed."""
    rows: Sequence[ListRow]


def read_list(
    path: Path, choices: Choices = (), region: str | None = None, sheets: Sequence[str] = ()
) -> VendorList:
    """Read the tables of businesses in a file, or on the named sheets of a workbook."""
    content, package = read_bytes(path), None
    if is_workbook(content):
        parsed, package = parse_workbook(content, path), Package.open(content)
        texts = [{row.number: list(row.cells) for row in sheet.rows} for sheet in parsed]
    else:
        written = dict(enumerate(written_rows(io.BytesIO(content), path), 1))
        parsed, texts = [make_sheet(path, None, written.items())], [written]
    own: dict[str | None, ListSheet] = {}
    readable = []
    for sheet, cells in zip(parsed, texts, strict=True):
        if not is_added_sheet(sheet):
            top, earlier = earlier_columns(sheet)
            own[sheet.name] = ListSheet(sheet.name, _blanked(cells, top, earlier), earlier)
            readable.append(_readable(sheet, own[sheet.name], package))
        elif not is_as_written(sheet) or _is_annotated(sheet, package):
            own[sheet.name] = ListSheet(sheet.name, cells, {})
            text = "%s: the sheet %r has your changes, so it is kept, and a new one is added."
            log.warning(text, path, sheet.name)
    if sheets:
        readable = [_named(name, readable) for name in dict.fromkeys(sheets)]
    tables = list(workbook_tables(readable, [region] if region else [], choices))
    rows: list[ListRow] = []
    for table in _chosen(tables, path, every_sheet=bool(sheets)):
        sheet_cells = own[table.sheet.name]
        sheet_cells.headers.append(_heading_row(table, sheet_cells))
        rows += _rows(table, sheet_cells)
        if len(rows) > MAX_ROWS:
            raise FileError(f"{path} has over {MAX_ROWS:,} rows. Split it.")
    if not rows:
        raise FileError(f"{path} has no rows below its headings. Add some businesses.")
    added = [str(sheet.name) for sheet in parsed if sheet.name not in own]
    return VendorList(path, content, package, list(own.values()), added, rows)


def _is_annotated(sheet: Sheet, package: Package | None) -> bool:
    """Whether it has comments, charts or pictures, which its cells do not show."""
    if not package or not sheet.name:
        return False
    part = package.sheets[sheet.name]
    return any(any(package.related(part, kind)) for kind in ("comments", "drawing"))


def _blanked(
    texts: dict[int, list[str]], top: int, earlier: Mapping[str, int]
) -> dict[int, list[str]]:
    ours = set(earlier.values())
    return {
        number: ["" if at in ours and number >= top else cell for at, cell in enumerate(cells)]
        for number, cells in texts.items()
    }


def _readable(sheet: Sheet, own: ListSheet, package: Package | None) -> Sheet:
    """Return a sheet's own cells, with a cell that is merged over several rows in each of them."""
    rows = {number: list(cells) for number, cells in own.texts.items()}
    if package and sheet.name and rows:
        last = max(rows)
        for (top, at), (bottom, _) in merged_areas(package.read(package.sheets[sheet.name])):
            is_data = top > sheet.rows[0].number and at < len(rows.get(top, ()))
            for number in range(top + 1, min(bottom, last) + 1) if is_data else ():
                if number in rows:
                    rows[number][at] = rows[top][at]
    return replace(make_sheet(sheet.path, sheet.name, rows.items()), links=sheet.links)


def _named(name: str, sheets: Sequence[Sheet]) -> Sheet:
    for sheet in sheets:
        if (sheet.name or "").strip().casefold() == name.strip().casefold():
            return sheet
    raise unknown_name("sheet", name, [sheet.name for sheet in sheets if sheet.name])


def _chosen(tables: list[BusinessTable], path: Path, *, every_sheet: bool) -> list[BusinessTable]:
    """Beside a sheet with websites, one without is about something else, such as payments."""
    tables = [table for table in tables if table.sample or len(tables) == 1]
    with_sites = {table.sheet.name for table in tables if _website_columns(table)}
    if not with_sites and not every_sheet:
        return list(business_tables(tables, path))
    usable = [table for table in tables if "name" in table.plan.fields or _website_columns(table)]
    chosen = [table for table in usable if every_sheet or table.sheet.name in with_sites]
    for name in dict.fromkeys(x.sheet.name for x in usable if x.sheet.name not in with_sites):
        if not every_sheet:
            text = "%s: the sheet %r has no websites, and is left as it is. To enrich it, use %s."
            log.info(text, path, name, Setting("list_sheets"))
    return chosen or list(business_tables(tables, path))


def _website_columns(table: BusinessTable) -> list[int]:
    """Failing others, take one that is headed so, but has addresses such as "10.0.0.5:8080"."""
    positions = table.plan.positions
    return [*positions.get("website", ()), *positions.get("profile_url", ())] or [
        at
        for at, column in enumerate(table.plan.columns)
        if column.basis != "choice" and "website" in read_heading(column.heading).fields
        if any(parse_address(row.cells[at]) for row in table.sample)
    ]


def _heading_row(table: BusinessTable, sheet: ListSheet) -> int:
    if table.header:
        return table.header.number
    return table.sample[0].number - 1 if table.sample and not sheet.headers else 0


def _rows(table: BusinessTable, sheet: ListSheet) -> Iterator[ListRow]:
    ours = set(sheet.earlier.values())
    reader, websites = table.reader(), _website_columns(table)
    for row in table.rows():
        cells = sheet.texts[row.number]
        own = {
            column.heading: cells[at] if at < len(cells) else ""
            for at, column in enumerate(table.plan.columns)
            if at not in ours
        }
        yield ListRow(sheet.name, row.number, own, *_business(table, reader, row, websites))


def _business(
    table: BusinessTable, reader: RowReader, row: Row, websites: Sequence[int]
) -> tuple[Record | None, str]:
    cells = table.cells(row)
    record = table.plan.read(cells)
    written = [
        (cell_text(row.cells[at]), table.sheet.links.get((row.number, at), "")) for at in websites
    ]
    # A page on a social network serves only where the row has nothing better.
    urls = sorted((url for cell in written for url in urls_in_cell(*cell)), key=is_platform)
    emails = [email for text, _ in written if not urls for email in find_emails(text)]
    named = (domain_named_after(name_words(record.name), x.partition("@")[2]) for x in emails)
    remark = ""
    if domain := next(filter(None, named), None):
        urls, remark = [parse_address(domain) or ""], "the website is that of the email address"
    elif not urls and (text := next((text for text, _ in written if text), "")):
        remark = "an email address is no website" if emails else f"{text[:60]!r} is no web address"
    website = clean(urls[0]) if urls and urls[0] else None
    remarks = (text for heading, text in record.extra.items() if _ABOUT_THE_TRADE.search(heading))
    record = replace(
        record,
        descriptions=record.descriptions if record.description else tuple(remarks),
        website=website,
        profile_url=None,
        emails=(*record.emails, *emails),
        extra={},
    )
    is_told = record.name or website or record.phones or record.emails or record.description
    return (record, remark) if is_told and reader.may_be_business(record, cells) else (None, "")
