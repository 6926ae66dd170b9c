"""The tables of businesses in a file: a CSV file's one, or those on a workbook's sheets."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import BinaryIO

from whodoes.errors import FileError
from whodoes.extract.columns.choices import Choices, choices_in, find_column
from whodoes.extract.columns.header_rows import sections
from whodoes.extract.columns.headings import read_heading
from whodoes.extract.columns.plan import ColumnPlan
from whodoes.extract.columns.planning import SAMPLE_ROWS, plan_columns, unique_titles
from whodoes.extract.columns.reading import MAX_COLUMNS, RowReader, no_names, starts_footer
from whodoes.extract.reader import RawDocument
from whodoes.model import Record
from whodoes.tables import Row, Sheet, is_workbook, parse_workbook, stream_delimited

log = logging.getLogger(__name__)

Links = Mapping[tuple[int, int], str]


@dataclass(frozen=True)
class BusinessTable:
    """A table with a plan for its columns. Its rows can be read once."""

    sheet: Sheet
    """Its name, path and hyperlinks. A text file's rows are not in it."""
    header: Row | None
    plan: ColumnPlan
    sample: list[Row]
    rest: Iterator[Row]

    @property
    def source(self) -> str:
        name = self.sheet.name
        return str(self.sheet.path) if name is None else f"{self.sheet.path}, sheet {name!r}"

    def rows(self) -> Iterator[Row]:
        """Yield the rows below the header, as they are written."""
        return chain(self.sample, self.rest)

    def cells(self, row: Row) -> Sequence[str]:
        """Return a row's cells, with a link in the place of a word such as "Visit" over it."""
        return _with_links(row, self.sheet.links, self.header)

    def reader(self) -> RowReader:
        """Say how the columns are read, and return what reads the rows."""
        unit = "line" if self.sheet.name is None and self.sheet.path.suffix != ".pdf" else "row"
        reader = RowReader(self.plan, self.source, unit)
        reader.announce(
            f", from {unit} {self.header.number}" if self.header else ", with no header"
        )
        return reader

    def read(self) -> Iterator[tuple[Row, Record | None]]:
        """Yield every row, in order and untouched, with its record if it is a business."""
        reader, width = self.reader(), len(self.header.cells) if self.header else MAX_COLUMNS
        is_footer = False
        for row, following in pairwise(chain(self.rows(), [Row(0, ())])):
            is_footer = is_footer or starts_footer(following.cells)
            if is_footer and not any(row.cells[1:]):
                reader.note("is a remark, and is left out", row.number)
                yield row, None
                continue
            record = reader.record(self.cells(row), row.number)
            if record and any(row.cells[min(width, len(self.plan.columns)) :]):
                reader.note("has more cells than the header; check for shifted cells", row.number)
            yield row, record
        reader.warn()


def find_tables(
    file: BinaryIO,
    path: Path,
    regions: Sequence[str] = (),
    choices: Choices = (),
    content_type: str | None = None,
) -> Iterator[BusinessTable]:
    """Yield a file's tables, whether or not they have names. Text is read only as it is needed."""
    start = file.read(8)
    file.seek(0)
    if not is_workbook(start):
        rows = stream_delimited(file, path, content_type)
        yield from sheet_tables(Sheet(path, None, []), rows, regions, choices)
        return
    yield from workbook_tables(parse_workbook(file.read(), path), regions, choices)


def workbook_tables(
    sheets: Sequence[Sheet], regions: Sequence[str] = (), choices: Choices = ()
) -> Iterator[BusinessTable]:
    """Yield the tables of sheets that have been read whole."""
    # A choice is about the sheets that have its column.
    titles = (
        [[_titles(x.header, list(x.rows)) for x in sections(s.rows)] for s in sheets]
        if choices
        else []
    )
    found = {column for _, column in choices for own in titles if own and _has(own[0], column)}
    for at, sheet in enumerate(sheets):
        own = [
            (field, column)
            for field, column in choices
            if column not in found or (titles[at] and _has(titles[at][0], column))
        ]
        yield from sheet_tables(sheet, sheet.rows, regions, own, is_whole=True)


def sheet_tables(
    sheet: Sheet,
    rows: Iterable[Row],
    regions: Sequence[str] = (),
    choices: Choices = (),
    *,
    is_whole: bool = False,
) -> Iterator[BusinessTable]:
    """Yield the tables in a sheet's rows. Unless it `is_whole`, read each before the next."""
    for number, (header, below) in enumerate(sections(rows)):
        every = list(below) if is_whole else []
        rest = iter(every) if is_whole else below
        sample = list(islice(rest, SAMPLE_ROWS))
        headings = _headings(header, every or sample)
        if len(headings) > MAX_COLUMNS:
            raise FileError(f"{sheet.path} has over {MAX_COLUMNS:,} columns. Delete some.")
        judged = every[:: len(every) // SAMPLE_ROWS + 1] or sample  # the top may be untypical
        own = [x for x in choices if not number or _has(unique_titles(headings), x[1])]
        cells = [_with_links(row, sheet.links, header) for row in judged]
        yield BusinessTable(
            sheet, header, plan_columns(headings, cells, regions, own), sample, rest
        )
        for _ in () if is_whole else rest:
            pass


def business_tables(tables: Iterable[BusinessTable], path: Path) -> Iterator[BusinessTable]:
    """Yield the tables that list businesses, and name the others. Raise `FileError` for none."""
    tables = iter(tables)
    if (first := next(tables, None)) is None:
        raise no_names(path, None)
    least, found = 1, False
    if first.sheet.name is not None:
        # Beside a sheet with details, one with names alone is a list of something else.
        others = list(tables)
        least += any(_is_named(x, 2) for x in (first, *others))
        tables = iter(others)
    skipped = []
    for table in chain([first], tables):
        if _is_named(table, least):
            found = True
            yield table
        elif table.sample:
            skipped.append(table)
    if not found:
        raise no_names(path, first.plan)
    for table in skipped:
        place = table.sheet.place(table.header or table.sample[0])
        log.warning("%s starts a table that lists no businesses, which is left out.", place)


def read_rows(
    rows: Iterable[Sequence[str]], document: RawDocument, headings: Sequence[str] | None = None
) -> Iterator[tuple[Sequence[str], Record | None]]:
    """Yield each row with its record, if any. With no `headings`, the header is looked for."""
    every = chain([headings] if headings else [], rows)
    numbered = (Row(n, tuple(cells)) for n, cells in enumerate(every, 1) if any(cells))
    sheet, choices = Sheet(document.name, None, []), choices_in(document.content_type)
    tables = sheet_tables(sheet, numbered, document.regions, choices)
    for table in business_tables(tables, document.name):
        yield from ((row.cells, record) for row, record in table.read())


def _is_named(table: BusinessTable, least_fields: int) -> bool:
    return "name" in table.plan.fields and len(table.plan.fields) >= least_fields


def _headings(header: Row | None, rows: Sequence[Row]) -> list[str]:
    """Return a heading for each column, up to the last that holds something."""
    cells = list(header.cells) if header else []
    filled = (at for row in (*rows, Row(0, tuple(cells))) for at, x in enumerate(row.cells, 1) if x)
    width = max(filled, default=0)
    return [*cells, *[""] * width][:width]


def _titles(header: Row | None, rows: Sequence[Row]) -> list[str]:
    return unique_titles(_headings(header, rows))


def _has(titles: Sequence[str], column: str) -> bool:
    return not column or find_column(column, titles) is not None


def _with_links(row: Row, links: Links, header: Row | None) -> Sequence[str]:
    if not links or not header:
        return row.cells
    cells = list(row.cells)
    for at, (heading, cell) in enumerate(zip(header.cells, row.cells, strict=False)):
        link = links.get((row.number, at), "")
        fields = read_heading(heading).fields if link else ()
        if "email" in fields and "@" not in cell:
            cells[at] = link.removeprefix("mailto:")
        elif {"website", "profile_url"} & set(fields) and ("." not in cell or cell.endswith("...")):
            cells[at] = link
    return cells
