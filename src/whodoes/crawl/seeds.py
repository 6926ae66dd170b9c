"""Reading seeds: URLs as users type them, and files that list them."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from whodoes.crawl.scope import MAX_URL_LENGTH
from whodoes.errors import FileError, UsageError
from whodoes.files import decode, read_bytes
from whodoes.tables import HEADER_SEARCH_ROWS, Row, Sheet, name_key, parse_sheets
from whodoes.urls import resolve

_FILE_NAME = re.compile(
    r"(?:[^./]*/.*|[^/]*)\.(?:csv|tsv|txt|xls[xm]?|ods)|(?:\.{0,2}|~)/.*", re.IGNORECASE
)

_IPV4 = r"(?:(?:0|[1-9]\d{0,2})\.){3}(?:0|[1-9]\d{0,2})"
_LOCAL = re.compile(rf"(?:localhost|{_IPV4}|\[[\da-f.]*:[\da-f:.]+\])(?::\d+)?(?:[/?].*)?", re.I)
_DOMAIN = re.compile(r"(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+)\.?(?::\d+)?(?:[/?#].*)?")
_WITH_SCHEME = re.compile(r"https?://(?:[^/\s]*@)?(?:[\w.-]+|\[\S+\])(?::\d*)?(?:[/?#].*)?", re.I)
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
# A comma may be part of a path, so it separates only where a new URL clearly follows.
_SEPARATOR = re.compile(r'[\s<>"“”]+|\]\(|[,;|](?=https?://|www\.)', re.IGNORECASE)
_URL_START = re.compile(r"\w+(?::/|//)|www\.", re.IGNORECASE)
_PAGE_NAME = re.compile(r"[^/]*\.(?:html?|php|aspx?|jsp|pdf)", re.IGNORECASE)
_MAX_NAMED = 100
"""The most cells of a sheet that are named as left out."""

log = logging.getLogger(__name__)

# Headings of a seed column, normalised by `name_key`, in order of preference.
_HEADINGS = """
    seed seeds seedurl website websites websiteurl companywebsite webaddress homepage url urls
    domain domains webpage webseite siteweb sitioweb web www link links site sites
"""
_COMMENT = re.compile(r"#(?!\d)")


class SchemeGuessed(str):
    """A URL that was typed with no scheme. It says "https", but its site may only speak HTTP."""

    __slots__ = ()


def read_seeds(sources: Iterable[str | Path]) -> list[str]:
    """Turn addresses, and files of them, into distinct URLs. These may still hold credentials."""
    seeds: list[str] = []
    for source in sources:
        if isinstance(source, Path) or _is_file(source):
            seeds += _read_seed_file(source if isinstance(source, Path) else Path(source))
            continue
        for text in split_addresses(source):
            if not (url := parse_address(text)):
                raise UsageError(
                    f"{_shown(text)} is not a web address. Give one like "
                    f"https://example.com/members, of at most {MAX_URL_LENGTH:,} characters, "
                    "or a file of them."
                )
            seeds.append(url)
    if not seeds:
        raise UsageError("There is nowhere to start. Give a web address, or a file of them.")
    return list(dict.fromkeys(seeds))


def split_addresses(text: str) -> list[str]:
    """Split a typed line if it holds several addresses. Otherwise a space is part of the path."""
    if len(_find_urls(text)) + len(_mistyped_urls(text)) < 2:
        return [text]
    return [word for word in _words(text) if word not in ("", "and", "&")]


def _shown(text: str) -> str:
    return repr(re.sub(r"//.*@", "//", text)[:100])


def _is_file(source: str) -> bool:
    try:
        return "://" not in source and (
            Path(source).is_file() or bool(_FILE_NAME.fullmatch(source))
        )
    except OSError:  # too long to be a name
        return False


def parse_address(text: str) -> str | None:
    """Parse a typed address into a URL, adding the scheme if it is missing."""
    text = _INVISIBLE.sub("", text).strip().strip("<>")[: MAX_URL_LENGTH + 1]
    if _LOCAL.fullmatch(text):
        text = f"http://{text}"
    elif _DOMAIN.fullmatch(text):
        url = parse_address(f"https://{text}")
        return SchemeGuessed(url) if url else None
    if len(text) > MAX_URL_LENGTH or not _WITH_SCHEME.fullmatch(text):
        return None
    return resolve("http://unused/", text)


def _find_urls(text: str) -> list[str]:
    """Find the URLs in text such as "Ace (ace.example), see www.ace.example/movers"."""
    return [
        url
        for word in _words(text)
        if not _PAGE_NAME.fullmatch(word) and (url := parse_address(word))
    ]


def _mistyped_urls(text: str) -> list[str]:
    return [word for word in _words(text) if _URL_START.match(word) and not parse_address(word)]


def _words(text: str) -> Iterator[str]:
    for word in _SEPARATOR.split(text):
        for part in [word] if "/" in word else re.split("[,;|]", word):
            bare = part.lstrip("(*'").rstrip(",;:*'")
            if "/" not in bare.rpartition("//")[2] or bare.endswith(")."):
                bare = bare.rstrip(".")  # but a path may end in "Inc."
            if bare.count(")") > bare.count("("):
                bare = bare.removesuffix(")")
            yield bare


def _read_seed_file(path: Path) -> list[str]:
    content = read_bytes(path)  # only once, since it may be a pipe
    tables = [_SeedTable(sheet) for sheet in parse_sheets(content, path)]
    if tables and tables[0].sheet.name is None and not tables[0].has_columns():
        tables = [_SeedTable(_as_list(decode(content), path))]
    seeds: list[str] = []
    # If any sheet has a website column, ignore the others: their URLs are sources or remarks.
    chosen = [table for table in tables if table.header] or tables
    for table in tables:
        if table not in chosen:
            if table.columns:
                log.warning(
                    "%s: the addresses on the sheet %r are left out. To use them, head them Seeds.",
                    *(path, table.sheet.name),
                )
            continue
        if (found := table.seeds()) and len(tables) > 1:
            log.info("%s: reading the addresses on the sheet %r.", path, table.sheet.name)
        seeds += found
    if not seeds:
        raise FileError(f"{path} holds no web address. Put one on each line, or in one column.")
    return seeds


def _as_list(text: str, path: Path) -> Sheet:
    """Turn a text file into a one-column sheet, dropping comments and remarks."""
    rows = []
    for number, line in enumerate(text.splitlines(), 1):
        if bare := re.split(r'^"#|(?:^|\s)#', line, maxsplit=1)[0].strip(' \t,;"'):
            rows.append(Row(number, (" ".join(_find_urls(bare) + _mistyped_urls(bare)) or bare,)))
    return Sheet(path, None, rows)


class _SeedTable:
    """A sheet and its seed columns: those with a known heading, or else the one with most URLs."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self._rows = [row for row in sheet.rows if not _COMMENT.match(row.cells[0])]
        self._found: dict[int, dict[int, list[str]]] = {}
        """The addresses in each cell that has some, by column and by row."""
        for row in self._rows:
            for column, cell in enumerate(row.cells):
                if cell and (urls := urls_in_cell(cell, sheet.links.get((row.number, column), ""))):
                    self._found.setdefault(column, {})[row.number] = urls
        self.header, self.columns = self._find_header()
        if not self.header and self._found:
            self.columns = [max(sorted(self._found), key=lambda n: len(self._found[n]))]
            filled = sum(bool(cell) for row in self._rows for cell in row.cells)
            if sum(map(len, self._found.values())) > 0.9 * filled:  # nothing but addresses
                self.columns = sorted(self._found)

    def _find_header(self) -> tuple[Row | None, list[int]]:
        """Return the header row and the columns with the best heading. "Website 2" also counts."""
        found: dict[str, tuple[Row, list[int]]] = {}
        for row in self.sheet.rows[:HEADER_SEARCH_ROWS]:
            for column in sorted(self._found):
                if row.number in self._found[column]:
                    continue  # a linked cell that says "Website" is data
                key = name_key(row.cells[column]).rstrip("0123456789")
                header, columns = found.setdefault(key, (row, []))
                if header is row:
                    columns.append(column)
        is_told = any(key.startswith("seed") for key in found)
        if not is_told and (websites := self._websites_of_businesses()):
            return websites
        return next((found[key] for key in _HEADINGS.split() if key in found), (None, []))

    def _websites_of_businesses(self) -> tuple[Row, list[int]] | None:
        """In a table of businesses, take the columns that an import reads as their websites."""
        if self.sheet.width < 2 or not self._found:
            return None
        from whodoes.extract.columns import sheet_tables  # slow to import, and seldom needed

        for table in islice(sheet_tables(self.sheet, self.sheet.rows), 1):
            columns = [n for n in table.plan.positions.get("website", ()) if n in self._found]
            if table.header and columns and "name" in table.plan.fields:
                return table.header, sorted(columns)
        return None

    def has_columns(self) -> bool:
        """Whether a text file really has columns, rather than commas inside or between URLs."""
        if self.sheet.width < 2 or not self.columns:
            return False
        if self.columns[0] > 0 or (self.header and any(self.header.cells[1:])):
            return True
        beside = [r.cells[1] for r in self._rows if r.number in self._found[0] and r.cells[1]]
        is_usual = len(beside) > max(1, len(self._found[0]) / 2)
        return is_usual and not any("/" in cell for cell in beside)

    def seeds(self) -> list[str]:
        seeds: list[str] = []
        invalid: list[tuple[Row, str]] = []
        rows = [row for row in self._rows if not self.header or row.number > self.header.number]
        for row in rows:
            for column in self.columns:
                cell = row.cells[column]
                is_heading = self.header and cell == self.header.cells[column]
                is_title = not self.header and row is self._rows[0] and "/" not in cell
                if urls := self._found[column].get(row.number):
                    seeds += urls
                    if (row.number, column) not in self.sheet.links:
                        invalid += [(row, text) for text in _mistyped_urls(cell)]
                elif cell and not (is_heading or is_title):
                    invalid.append((row, cell))
        self._warn_of_cells(invalid, [row for row in rows if any(row.cells)])
        self._warn_of_columns(len(seeds))
        return seeds

    def _warn_of_cells(self, invalid: list[tuple[Row, str]], rows: list[Row]) -> None:
        for row, text in invalid[:_MAX_NAMED]:
            place = self.sheet.place(row)
            log.warning("%s: %s is not a web address, so it is left out.", place, _shown(text))
        if more := len(invalid[_MAX_NAMED:]):
            log.warning("%s: %s more cells are no web addresses.", self.sheet.path, f"{more:,}")
        blank = [row for row in rows if not any(row.cells[n] for n in self.columns)]
        if blank and self.header:
            others = f" The same goes for {len(blank) - 1:,} more." if blank[1:] else ""
            log.warning("%s has no web address.%s", self.sheet.place(blank[0]), others)

    def _warn_of_columns(self, used: int) -> None:
        for column in sorted(self._found.keys() - set(self.columns)):
            if len(self._found[column]) > max(1, used / 10):
                name = repr(self.header.cells[column]) if self.header else column + 1
                log.warning(
                    "%s: the addresses in column %s are left out. To use them, head it Seeds.",
                    *(self.sheet.path, name),
                )


def urls_in_cell(cell: str, link: str) -> list[str]:
    """Return a cell's URLs. Its text wins over its hyperlink, which editing may leave outdated."""
    is_truncated = cell.endswith(("...", "…"))
    # A space between letters may be part of a path. Any other space starts a remark.
    whole = None if is_truncated or re.search(r"\W\s|\s\W", cell) else parse_address(cell)
    if not whole and (linked := parse_address(link)):
        return [linked]
    among = _find_urls(cell) if not is_truncated and re.search("[.:]", cell) else []
    return [whole] if whole and " " in cell and len(among) < 2 else among
