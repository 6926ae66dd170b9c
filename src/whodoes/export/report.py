"""A report: a spreadsheet for people, with plain headings, links, branches and a summary."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from itertools import chain, islice
from typing import TYPE_CHECKING, BinaryIO

from sqlalchemy import Connection, func, select

from whodoes.catalog import Entry
from whodoes.catalog.properties import get_property
from whodoes.catalog.providers import Provider
from whodoes.catalog.schema import pages, sightings
from whodoes.catalog.sql import among
from whodoes.catalog.storage import Closable
from whodoes.export import report_checks as checks
from whodoes.export.columns import IMPORTED, REPORT_COLUMNS, Column, Listed, source_name
from whodoes.export.exporter import By, Selection, catalog_mark
from whodoes.export.sheets import MAX_EXTRA_COLUMNS, as_cell, refuse_too_many
from whodoes.export.spool import Spool
from whodoes.model.own_columns import HIDDEN
from whodoes.search.branches import later_branch_shown
from whodoes.tables import name_key
from whodoes.tables.styled import Heading, Styled, Value, add_page, add_table, bare, new_workbook
from whodoes.tables.writing import write_csv
from whodoes.text.contact_links import phone_link, spaced_phone

if TYPE_CHECKING:
    from openpyxl import Workbook

MAX_LISTED = 25
"""Of the activities and of the sources in the summary. The rest share a line."""

_BATCH = 500
_BRANCH_HEADINGS = (
    *(Heading("Name", 30), Heading("Address", 50), Heading("Town"), Heading("Region", 12)),
    *(Heading("Postcode", 11), Heading("Country", 10), Heading("Phone", 19)),
    *(Heading("Other phones", 38), Heading("ID", 8)),
    Heading(checks.BRANCH_CHECK, hidden=True),
)


class Report(Closable):
    """The rows of some records or providers. Use it in a `with` block.

    They wait in a file, since the columns are known only after the last one. An item that is
    None gives an empty row. `beside` names the columns that the rows will stand beside.
    """

    def __init__(
        self,
        connection: Connection,
        items: Iterable[Entry | Provider | None],
        columns: Sequence[Column],
        by: By = "provider",
        beside: Iterable[str] = (),
    ) -> None:
        self._by, self._mark = by, catalog_mark(connection)
        self._ontology = (get_property(connection, "ontology") or {}).get("name")
        self._tally = _Tally()
        self._rows, self._branches = Spool(), Spool()
        keys = {column.key for column in columns}
        # The credit of open data goes wherever the data does, and the id ties a row to its check.
        added = [replace(REPORT_COLUMNS[k], optional=k != "id") for k in ("licences", "id")]
        wanted = [*columns, *(column for column in added if column.key not in keys)]
        try:
            filled = self._read(connection, iter(items), wanted)
        except BaseException:
            self.close()
            raise
        imported = [key for key in filled if isinstance(key, tuple)][:MAX_EXTRA_COLUMNS]
        self._keys: list[str | tuple[str]] = []
        self.headings: list[Heading] = []
        """Those of `rows`. The last three are hidden, and serve to read corrections back."""
        taken = set(map(name_key, beside))
        for column in wanted:
            if column.key == IMPORTED:
                for key in imported:
                    self._add(key, checks.imported_heading(key[0], taken), 20, taken)
            elif column.key in filled or not column.optional:
                self._add(
                    column.key, checks.own_heading(column.heading, taken), column.width, taken
                )
        for text in HIDDEN:
            self.headings.append(Heading(checks.own_heading(text, taken), hidden=True))

    def close(self) -> None:
        self._rows.close()
        self._branches.close()

    def rows(self) -> Iterator[list[Value]]:
        """Yield a row for each item, in order."""
        tags = [checks.tag(heading.text) for heading in self.headings]
        empty = self.unstored_row([""] * len(self.headings))
        for waiting in self._rows:
            if waiting is None:
                yield list(empty)
                continue
            cells, ids, branch = waiting
            row = [*(cells.get(key, "") for key in self._keys), *ids]
            owner = f"{self._mark} {bare(cells['id'])}"
            yield [*row, checks.check_of(self._by, owner, tags, map(bare, row), branch)]

    def unstored_row(self, row: Sequence[Value]) -> list[Value]:
        """Return a row that shows no business of the catalog, with the check of its cells."""
        titles = (heading.text for heading in self.headings)
        return [*row[:-1], checks.unstored_check(titles, map(bare, row[:-1]))]

    def add_sheets(
        self, book: "Workbook", title: str, facts: Iterable[tuple[str, Value]] = ()
    ) -> None:
        """Add the branches, if there are any, and the summary. `facts` are its first lines."""
        if self._tally.branches:
            add_table(book, "Branches", _BRANCH_HEADINGS, self._branches)
        today = ("Date", datetime.now(UTC).astimezone().date())
        known = [*facts, today, *[("Categories", self._ontology)] * bool(self._ontology)]
        top: list[Sequence[Value]] = [[Styled(as_cell(title), style="title")], []]
        top += ([name, as_cell(x) if isinstance(x, str) else x] for name, x in known)
        add_page(book, "Summary", (64, 34, 12), chain(top, self._tally.lines(self._by)))

    def _add(self, key: str | tuple[str], text: str, width: int, taken: set[str]) -> None:
        self._keys.append(key)
        self.headings.append(Heading(text, width))
        taken.add(name_key(text))

    def _read(
        self,
        connection: Connection,
        items: Iterator[Entry | Provider | None],
        columns: Sequence[Column],
    ) -> dict[str | tuple[str], None]:
        """Return the keys of the columns that have a value. An imported one's is a tuple."""
        filled: dict[str | tuple[str], None] = {}
        while batch := list(islice(items, _BATCH)):
            for row in _with_dates(connection, batch):
                if row is None:
                    self._rows.add(None)
                    continue
                cells: dict[str | tuple[str], Value] = {c.key: c.cell(row) for c in columns}
                cells |= {(name,): as_cell(x) for name, x in row.record.other_columns.items()}
                filled |= {key: None for key, cell in cells.items() if bare(cell) != ""}
                ids = [row.cells.get("record_ids", ""), row.cells["concept_ids"]]
                self._rows.add((cells, ids, later_branch_shown(row.item)))
                if self._tally.add(row):
                    for branch in _branch_rows(row):
                        self._branches.add(branch)
        return filled


def write_report_xlsx(selection: Selection, file: BinaryIO, columns: Sequence[Column]) -> int:
    refuse_too_many(selection)
    title = f"{selection.by.title()}s"
    with (
        Report(selection.connection, selection, columns, selection.by) as report,
        new_workbook(file) as book,
    ):
        add_table(book, title, report.headings, report.rows())
        report.add_sheets(book, title, selection.asked or [("Search", "The whole catalog")])
    return selection.size


def write_report_csv(selection: Selection, file: BinaryIO, columns: Sequence[Column]) -> int:
    with Report(selection.connection, selection, columns, selection.by) as report:
        rows = (list(map(bare, row)) for row in report.rows())
        write_csv(chain([[heading.text for heading in report.headings]], rows), file)
    return selection.size


def _with_dates(
    connection: Connection, items: Sequence[Entry | Provider | None]
) -> Iterator[Listed | None]:
    rows = [Listed(item) if item else None for item in items]
    ids = [entry.id for row in rows if row for entry in row.entries]
    query = select(sightings.c.record_id, func.max(pages.c.fetched_at)).join_from(sightings, pages)
    query = query.where(among(sightings.c.record_id, ids), ~sightings.c.gone)
    query = query.where(sightings.c.missed_since.is_(None)).group_by(sightings.c.record_id)
    times = dict(connection.execute(query).all())
    for row in rows:
        seen = [times[entry.id] for entry in row.entries if entry.id in times] if row else []
        day = datetime.fromtimestamp(max(seen), UTC).astimezone().date() if seen else None
        yield row and replace(row, checked=day)


def _branch_rows(row: Listed) -> Iterator[list[Value]]:
    for at, phones in row.branches:
        texts = (row.record.name, at.text, at.locality, at.region, at.postcode, at.country)
        link = phone_link(phones[0]) if phones else None
        spaced = list(map(spaced_phone, phones))
        numbers = Styled(as_cell(spaced[:1]), link), as_cell(spaced[1:])
        cells: list[Value] = [*map(as_cell, texts), *numbers, row.item.id]
        tags = [checks.tag(heading.text) for heading in _BRANCH_HEADINGS]
        yield [*cells, checks.check_of("provider", "", tags, map(bare, cells), None)]


class _Tally:
    """The counts of the summary."""

    def __init__(self) -> None:
        self.branches = 0
        self._ids: set[int] = set()
        self._having: Counter[str] = Counter()
        self._activities: Counter[str] = Counter()
        self._sources: Counter[str] = Counter()
        self._seen: dict[str, date] = {}
        self._licences: dict[str, None] = {}

    def add(self, row: Listed) -> bool:
        """Count a business, and return whether this is its first row."""
        if row.item.id in self._ids:
            return False
        self._ids.add(row.item.id)
        record, matches = row.record, row.item.matches
        self.branches += len(row.branches)
        self._having.update(
            {
                "With a phone": bool(record.phones),
                "With an email address": bool(record.emails),
                "With a website": bool(record.website),
                "With an address": bool(record.address),
                "With several branches": bool(row.branches),
            }
        )
        self._activities[matches[0].label if matches else "(none found)"] += 1
        for name in dict.fromkeys(map(source_name, row.entries)):
            self._sources[name] += 1
            if row.checked:
                self._seen[name] = max(row.checked, self._seen.get(name, row.checked))
        self._licences |= dict.fromkeys(x for e in row.entries for x in e.record.licences)
        return True

    def lines(self, by: By) -> Iterator[Sequence[Value]]:
        unit = f"{by.title()}s"
        yield from _section("Counts", unit)
        yield ["In all", len(self._ids)]
        for name, number in self._having.items():
            yield [name, int(number)]
        if self._licences:
            yield from _section("Credits and licences: pass them on with the data", "")
            yield from ([as_cell(credit)] for credit in self._licences)
        yield from _section("Main activity", unit)
        yield from _largest(self._activities)
        yield from _section("Source", unit, "Last seen")
        for line in _largest(self._sources):
            yield [*line, self._seen.get(str(line[0]))]


def _section(*headings: str) -> list[Sequence[Value]]:
    return [[], [Styled(text, style="heading") for text in headings]]


def _largest(counts: Counter[str]) -> Iterator[Sequence[Value]]:
    ranked = counts.most_common()
    yield from ([as_cell(name), number] for name, number in ranked[:MAX_LISTED])
    if rest := ranked[MAX_LISTED:]:
        yield [f"{len(rest):,} more", sum(number for _, number in rest)]
