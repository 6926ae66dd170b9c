"""Files of seeds: a list with remarks, or a table with a column of websites."""

import logging
import re
from pathlib import Path

from whodoes.crawl.seeds.addresses import addresses_among, parse_address
from whodoes.errors import FileError
from whodoes.files import decode, read_bytes
from whodoes.tables import HEADER_SEARCH_ROWS, Row, Sheet, name_key, parse_sheets

log = logging.getLogger(__name__)

# As `name_key` spells them, the best first.
_HEADINGS = """
    seed seeds seedurl website websites websiteurl companywebsite webaddress homepage url urls
    domain domains webpage webseite siteweb sitioweb web www link links site sites
"""
_COMMENT = re.compile(r"#(?!\d)")


def read_seed_file(path: Path) -> list[str]:
    content = read_bytes(path)  # only once, since it may be a pipe
    tables = [_SeedTable(sheet) for sheet in parse_sheets(content, path)]
    if tables and tables[0].sheet.name is None and not tables[0].has_columns():
        tables = [_SeedTable(_as_list(decode(content, path), path))]
    seeds: list[str] = []
    # Beside a sheet with a column of websites, an address on another is a source or a remark.
    for table in [table for table in tables if table.header] or tables:
        if (found := table.seeds()) and len(tables) > 1:
            log.info("%s: reading the addresses on the sheet %r.", path, table.sheet.name)
        seeds += found
    if not seeds:
        raise FileError(
            f"{path} holds no web address. Put one on each line, or in one column. "
            "A link behind a cell's text counts only in xlsx and ods."
        )
    return seeds


def _as_list(text: str, path: Path) -> Sheet:
    """Make each line one cell, without the remarks beside its addresses."""
    rows = []
    for number, line in enumerate(text.splitlines(), 1):
        if bare := re.split(r'^"#|(?:^|\s)#', line, maxsplit=1)[0].strip(' \t,;"'):
            rows.append(Row(number, (" ".join(addresses_among(bare)) or bare,)))
    return Sheet(path, None, rows)


class _SeedTable:
    """A sheet, and its columns of seeds: those headed so, or else the one with most."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self._rows = [row for row in sheet.rows if not _COMMENT.match(row.cells[0])]
        self._found: dict[int, dict[int, list[str]]] = {}
        """The addresses in each cell that has some, by column and by row."""
        for row in self._rows:
            for column, cell in enumerate(row.cells):
                if cell and (urls := _in_cell(cell, sheet.links.get((row.number, column), ""))):
                    self._found.setdefault(column, {})[row.number] = urls
        self.header, self.columns = self._headed()
        if not self.header and self._found:
            self.columns = [max(sorted(self._found), key=lambda n: len(self._found[n]))]
            filled = sum(bool(cell) for row in self._rows for cell in row.cells)
            if sum(map(len, self._found.values())) > 0.9 * filled:  # nothing but addresses
                self.columns = sorted(self._found)

    def _headed(self) -> tuple[Row | None, list[int]]:
        """Find the best heading. "Website 1" and "Website 2" both count."""
        found: dict[str, tuple[Row, list[int]]] = {}
        for row in self.sheet.rows[:HEADER_SEARCH_ROWS]:
            for column in sorted(self._found):
                if row.number in self._found[column]:
                    continue  # "Website" over a link is no heading
                key = name_key(row.cells[column]).rstrip("0123456789")
                header, columns = found.setdefault(key, (row, []))
                if header is row:
                    columns.append(column)
        return next((found[key] for key in _HEADINGS.split() if key in found), (None, []))

    def has_columns(self) -> bool:
        """Whether the separator of a text file makes columns, and is no comma within addresses."""
        if self.sheet.width < 2 or not self.columns:
            return False
        if self.columns[0] > 0 or (self.header and any(self.header.cells[1:])):
            return True
        beside = [r.cells[1] for r in self._rows if r.number in self._found[0] and r.cells[1]]
        is_usual = len(beside) > max(1, len(self._found[0]) / 2)
        return is_usual and not any("/" in cell for cell in beside)

    def seeds(self) -> list[str]:
        seeds: list[str] = []
        faulty = []
        for row in self._rows:
            if self.header and row.number <= self.header.number:
                continue
            for column in self.columns:
                cell = row.cells[column]
                is_heading = self.header and cell == self.header.cells[column]
                if urls := self._found[column].get(row.number):
                    seeds += urls
                elif cell and not is_heading and (self.header or seeds or "/" in cell):
                    faulty.append(row)  # otherwise it is a title
        if faulty:
            more = f" The same goes for {len(faulty) - 1:,} more." if faulty[1:] else ""
            log.warning("%s: not a web address, so left out.%s", self.sheet.place(faulty[0]), more)
        for column in sorted(self._found.keys() - set(self.columns)):
            if len(self._found[column]) > max(1, len(seeds) / 10):
                name = repr(self.header.cells[column]) if self.header else column + 1
                log.warning(
                    "%s: the addresses in column %s are left out. To use them, head it Seeds.",
                    *(self.sheet.path, name),
                )
        return seeds


def _in_cell(cell: str, link: str) -> list[str]:
    """An address that a cell shows comes first, because editing it leaves the old link behind."""
    is_cut = cell.endswith(("...", "…"))
    # A space between letters may be part of a path. Any other sets off a remark.
    whole = None if is_cut or re.search(r"\W\s|\s\W", cell) else parse_address(cell)
    if not whole and (behind := parse_address(link)):
        return [behind]
    among = addresses_among(cell) if not is_cut and re.search("[.:]", cell) else []
    return [whole] if whole and " " in cell and len(among) < 2 else among
