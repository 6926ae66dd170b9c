"""A sheet as columns below their headings."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from whodoes.ontology.codes import is_code
from whodoes.ontology.tabular.headers import Heading, find_header, guess_header, read_heading
from whodoes.ontology.writing import CSV_HEADER
from whodoes.tables import Row, Sheet, name_key

log = logging.getLogger(__name__)

_PLACEHOLDERS = {"na", "n/a", "n.a.", "n.a", "#n/a", "null", "none", "nan", "\\n", "(blank)"}
_PLACEHOLDERS |= {"(none)", "-", "--", "–", "—", ".", "..", "...", "…"}
_PLACEHOLDERS |= {"#name?", "#ref!", "#value!", "#div/0!"}
_REMARK = re.compile(r"# |```|©|(?:sources?|notes?|footnotes?) ?:", re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r"""="([^"]*)"|'(\d[\d.]*)""")
_SCHEME = re.compile(r"(?:.*[:#/])?(?:concept ?)?scheme", re.IGNORECASE)


@dataclass(eq=False)
class SheetColumn:
    index: int
    name: str
    heading: Heading
    values: list[str]

    @cached_property
    def filled(self) -> int:
        return len(self.values) - self.values.count("")

    @cached_property
    def distinct(self) -> int:
        return len(set(self.values) - {""})

    @property
    def is_full(self) -> bool:
        return self.filled >= 0.9 * len(self.values)

    @property
    def is_distinct(self) -> bool:
        """Whether most rows have a value of their own."""
        return self.distinct > 0.6 * len(self.values)

    @property
    def is_serial(self) -> bool:
        return self.values[:9] == list("123456789")[: len(self.values)]

    def holds(self, pattern: str) -> bool:
        return all(re.fullmatch(pattern, value) for value in set(self.values) if value)

    def fill_from(self, others: Iterable["SheetColumn"]) -> None:
        for other in sorted(others, key=lambda column: column.heading.language != "en"):
            if "" in self.values:
                self.values = [a or b for a, b in zip(self.values, other.values, strict=True)]


class Grid:
    """The rows that may be concepts: no titles, comments, placeholders or repeated headers."""

    def __init__(self, sheet: Sheet, given: list[str], language: str | None) -> None:
        self.sheet = sheet
        start = find_header(sheet, given)
        self.has_header = start is not None
        """Whether it has headings that we recognise."""
        if start is None and (start := guess_header(sheet)) is not None:
            log.info("%s: taking this row for the header.", sheet.place(sheet.rows[start]))
        header = sheet.rows[start] if start is not None else None
        names = header.cells if header else ("",) * sheet.width
        self.place = sheet.place(header or sheet.rows[0])
        own = {name_key(name) for name in CSV_HEADER[:5]}
        self.is_own = own <= set(map(name_key, names))
        """Whether it has the columns that `convert` writes, whose text is taken as it stands."""

        rows = [
            row for row in sheet.rows[0 if start is None else start + 1 :] if row.cells != names
        ]
        self.scheme_names: set[str] = set()
        """The cells of rows about the scheme itself, which top concepts may name as parent."""
        if not self.is_own:
            rows = [self._without_placeholders(row) for row in rows]
            rows = [row for row in rows if not _is_remark(row)]
        if not header:
            rows = _below_titles(rows)
        if not given and (staggered := _unstaggered(rows)):
            rows = staggered
            depths = range(1, len(rows[0].cells) // 2 + 1)
            names = tuple(f"level {n} {part}" for n in depths for part in ("code", "label"))
        headings = [read_heading(name) for name in names]
        self.rows = self._current(rows, headings, language or "en")
        cells = zip(*(row.cells for row in self.rows), strict=True)
        self.columns = [
            SheetColumn(index, names[index], headings[index], list(values))
            for index, values in enumerate(cells)
        ]

    def _without_placeholders(self, row: Row) -> Row:
        cells, joined = row.cells, "".join(row.cells)
        if "cheme" in joined and (
            _SCHEME.fullmatch(cells[0]) or any(cell.endswith("ConceptScheme") for cell in cells)
        ):
            self.scheme_names.update(cells)
            return Row(row.number, ())
        if (
            _PLACEHOLDERS.isdisjoint(map(str.lower, cells))
            and "=" not in joined
            and "'" not in joined
        ):
            return row
        return Row(row.number, tuple(map(_value, cells)))

    @staticmethod
    def _current(rows: list[Row], headings: list[Heading], language: str) -> list[Row]:
        """Leave out retired concepts, and translations that have a row each."""
        for index, heading in enumerate(headings):
            if heading.role == "status":
                retired = {"deprecated", "obsolete", "retired", "deleted", "withdrawn"}
                if heading.words != "status":
                    retired |= {"true", "yes", "y", "1", "x"}
                rows = [row for row in rows if row.cells[index].lower() not in retired]
            elif heading.role == "language" and rows:
                tags = [row.cells[index].lower()[:2] for row in rows]
                wanted = next(tag for tag in (language.lower()[:2], "en", tags[0]) if tag in tags)
                rows = [row for row, tag in zip(rows, tags, strict=True) if tag in (wanted, "")]
        return rows


def _value(cell: str) -> str:
    """Read ="01" and '01, by which a publisher keeps a spreadsheet from dropping the zero."""
    if kept := _KEPT_AS_TEXT.fullmatch(cell):
        return kept[1] or kept[2] or ""
    return "" if cell.lower() in _PLACEHOLDERS else cell


def _is_remark(row: Row) -> bool:
    first = next(filter(None, row.cells), "")
    return not first or bool(_REMARK.match(first))


def _below_titles(rows: list[Row]) -> list[Row]:
    """In a table of codes with no known header, drop what comes before the first code."""
    coded = [is_code(next(filter(None, row.cells))) for row in rows[:200]]
    if sum(coded) <= len(coded) / 2:
        return rows
    filled = (n for n, row in enumerate(rows[:200]) if coded[n] and sum(map(bool, row.cells)) > 1)
    return rows[next(filled, 0) :]


def _unstaggered(rows: list[Row]) -> list[Row]:
    """If a code and its title move to the right with each level, give each level two columns."""
    if sum(sum(map(bool, row.cells)) == 2 for row in rows[:200]) < 0.8 * len(rows[:200]):
        return []
    pairs = [[(n, cell) for n, cell in enumerate(row.cells) if cell] for row in rows]
    coded = [pair for pair in pairs if len(pair) == 2 and is_code(pair[0][1])]
    depths = sorted({pair[0][0] for pair in coded})
    if len(coded) < 0.8 * len(rows) or len(depths) < 2:
        return []
    staggered = []
    for row, pair in zip(rows, pairs, strict=True):
        if len(pair) == 2 and pair[0][0] in depths:
            cells = [""] * (2 * len(depths))
            start = 2 * depths.index(pair[0][0])
            cells[start : start + 2] = pair[0][1], pair[1][1]
            staggered.append(Row(row.number, tuple(cells)))
    return staggered
