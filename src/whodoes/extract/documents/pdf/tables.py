"""Tables in a PDF file, with or without rules. A row may take several lines.

Columns are the edges or middles that many pieces share. A row is built around a line that fills
most of the columns, and ends at a rule or at the widest gap before the next such line.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from statistics import median

from whodoes.extract.columns.header_rows import known_fields
from whodoes.extract.documents.pdf.cells import HEADINGS, kind_of, parts_of
from whodoes.extract.documents.pdf.headers import joined_titles, split_at_headers
from whodoes.extract.documents.pdf.text import Line, Page, Piece, text_of
from whodoes.extract.values.cues import LOCATED, cues_of

MAX_COLUMNS = 40
_SECTION = "Listed under"
_AFTER_NUMBER = re.compile(r"(?:(?<=\d )|(?<=\d{4}))(?:[^\W\d]|\(|\d{3}[.-]\d{3})")

_Edge = tuple[int, int]
"""Left (0), middle (1) or right (2), and its position."""


@dataclass(slots=True)
class _Column:
    left: float
    right: float
    pieces: list[Piece]
    heading: str = ""


def read_tables(pages: Sequence[Page]) -> Iterator[list[list[str]]]:
    """Yield each table as a header and its rows."""
    for header, its_pages in split_at_headers(pages):
        if table := _table(header, its_pages):
            yield table


def _table(header: list[Piece], pages: list[Page]) -> list[list[str]] | None:
    lines = [line for page in pages for line in page.lines]
    _part_at_columns(lines, header)
    columns = _columns(lines, least=1 if header and len(lines) < 4 else 2)
    if not 2 <= len(columns) <= MAX_COLUMNS or not (header or _is_sorted_by_kind(columns)):
        return None
    _name_columns(columns, header)
    anchors = _Anchors(columns, lines, pages)
    rows, section, firsts = list[tuple[str, list[Line]]](), "", set[int]()
    for page in pages:
        firsts.add(len(rows))
        for row in anchors.rows(page):
            if len(row) == 1 and anchors.is_heading(row[0]):
                section = text_of(row[0])
            else:
                rows.append((section, row))
    anchors.join_across_pages([row for _, row in rows], firsts - {0, len(rows)})
    return _cells(columns, [each for each in rows if each[1]])


def _part_at_columns(lines: Sequence[Line], header: Line) -> None:
    """Part a piece where a cell that fills its column runs up to the next one."""
    starts = Counter(round(piece.left) for line in lines for piece in line[1:])
    starts.update(_starts_after_numbers(lines))
    least = max(3, 0.15 * len(lines))
    in_rows = {piece.style for line in lines if line[1:] for piece in line}
    for line in (header, *(x for x in lines if x[0].style in in_rows or not in_rows)):
        near = range(-4, 5) if line is header else (-1, 0, 1)
        for n, piece in enumerate(line):  # which also visits the parts that are inserted
            for at, x in piece.joints:
                if sum(starts[round(x) + off] for off in near) >= least:
                    joints = [(later - at, place) for later, place in piece.joints if later > at]
                    rest = Piece(piece.text[at:], x, piece.right, piece.y, piece.style, joints)
                    line.insert(n + 1, rest)
                    piece.text, piece.right = piece.text[:at].strip(), x - 1
                    break


def _starts_after_numbers(lines: Sequence[Line]) -> dict[int, int]:
    """A spreadsheet aligns numbers to the right, so they touch the next cell in every row."""
    pieces = (x for line in lines for x in line if x.joints and "street" not in cues_of(x.text))
    found = Counter(
        round(x)
        for piece in pieces
        for at, x in piece.joints
        if _AFTER_NUMBER.match(piece.text, at) and piece.text[:at].split()[-1][0].isdigit()
    )
    rows = max(Counter(round(x.left) for line in lines for x in line[:1]).values(), default=0)
    return {x: count for x, count in found.items() if count > 0.6 * rows}


def _edges(piece: Piece) -> list[_Edge]:
    return list(enumerate(map(round, (piece.left, (piece.left + piece.right) / 2, piece.right))))


def _columns(lines: Sequence[Line], least: int) -> list[_Column]:
    """Find the columns, from the left, and give each piece the number of its own."""
    pieces = [piece for line in lines for piece in line]
    at: dict[_Edge, list[Piece]] = defaultdict(list)
    for piece in pieces:
        piece.column = -1
        for edge in _edges(piece):
            at[edge].append(piece)

    def free(edge: _Edge) -> list[Piece]:
        near = (at.get((edge[0], edge[1] + off), ()) for off in (-1, 0, 1))
        return [piece for piece in chain(*near) if piece.column < 0]

    support = {edge: len(free(edge)) for edge in at}
    columns: list[_Column] = []
    for edge in sorted(at, key=lambda edge: (-support[edge], edge[0], -len(at[edge])))[:600]:
        own = free(edge)
        if len(own) < max(least, 0.5 * support[edge]) or len(columns) > 2 * MAX_COLUMNS:
            continue
        found = _Column(median(x.left for x in own), median(x.right for x in own), own)
        rivals = [column for column in columns if _overlap(column, found) > 0]
        # A field may lie partly under another, on the second line of each row.
        if len(own) >= 0.6 * max((len(column.pieces) for column in rivals), default=0):
            for piece in own:
                piece.column = len(columns)
            columns.append(found)
    columns.sort(key=lambda column: column.left)
    for piece in [piece for piece in pieces if piece.column < 0] if columns else ():
        max(columns, key=lambda column: _overlap(column, piece)).pieces.append(piece)
    for number, column in enumerate(columns):
        for piece in column.pieces:
            piece.column = number
    return columns


def _overlap(column: _Column, other: _Column | Piece) -> float:
    return min(column.right, other.right) - max(column.left, other.left)


def _name_columns(columns: Sequence[_Column], header: Sequence[Piece]) -> None:
    """A heading may be centred over cells that are not, so an unmatched one goes to its left."""
    rows: dict[int, list[Piece]] = defaultdict(list)
    for piece in header:
        rows[round(piece.y / 3)].append(piece)
    for row in rows.values():
        taken = set()
        for piece in sorted(row, key=lambda x: -max(_overlap(column, x) for column in columns)):
            if not (free := [n for n in range(len(columns)) if n not in taken]):
                break
            best = max(free, key=lambda n: _fit(columns[n], piece))
            if _fit(columns[best], piece) > -3 * piece.style.size:
                taken.add(best)
                columns[best].heading = joined_titles(columns[best].heading, piece.text)


def _fit(column: _Column, title: Piece) -> float:
    if (overlap := _overlap(column, title)) > 0:
        return overlap + 100 * (abs(column.left - title.left) < 5)
    widest = max(piece.right for piece in column.pieces[:500])
    return -1 if column.left < title.left < widest else overlap


def _is_sorted_by_kind(columns: Sequence[_Column]) -> bool:
    """Whether contacts have their own columns. In columns of cards, each column has all kinds."""
    most = max(len(column.pieces) for column in columns)
    mixed = pure = 0
    for column in (column for column in columns if len(column.pieces) > max(2, 0.15 * most)):
        sample = column.pieces[:200]
        contacts = sum(kind_of(piece.text) in HEADINGS for piece in sample)
        phones = sum(kind_of(piece.text) == "phone" for piece in sample)
        if sum(piece.text.endswith(":") for piece in sample) > 0.3 * len(sample):
            return False  # the labels of cards
        pure += contacts > 0.7 * len(sample) and (phones > 0.7 * len(sample) or not phones)
        mixed += 0.08 * len(sample) < phones <= 0.7 * len(sample) and contacts < 0.9 * len(sample)
    return pure > mixed


class _Anchors:
    """Tells the lines around which rows are built."""

    def __init__(
        self, columns: Sequence[_Column], lines: Sequence[Line], pages: Sequence[Page]
    ) -> None:
        filled = [{piece.column for piece in line} for line in lines]
        company = Counter[int]()
        for own in filled:
            company.update(dict.fromkeys(own, len(own) - 1))
        most = max(company.values())
        self._rigid = {n for n, x in enumerate(columns) if _is_rigid(x) and company[n] > 0.5 * most}
        self._key = max(
            self._rigid or range(len(columns)),
            key=lambda n: company[n] ** 2 / len(columns[n].pieces),
        )
        keyed = [own for own in filled if self._key in own]
        together = Counter(chain(*keyed))
        self._usual = {n for n, count in together.items() if count >= 0.6 * len(keyed)}
        self._styles = [
            Counter(x.style for x in own.pieces).most_common(1)[0][0] for own in columns
        ]
        self._body = Counter(x.style for line in lines if line[1:] for x in line)
        tops = sum(self._is_anchor(page.lines[0]) for page in pages if page.lines)
        feet = sum(self._is_anchor(page.lines[-1]) for page in pages if page.lines)
        self._is_at_foot = feet > tops and self._goes_on_downwards(lines) <= 0
        self._is_at_foot |= self._goes_on_downwards(lines) < -1

    def _goes_on_downwards(self, lines: Sequence[Line]) -> int:
        """Vote on whether a cell's other lines are below its row's anchor, or above it."""
        votes = 0
        for above, below in pairwise(lines):
            if self._is_anchor(above) == self._is_anchor(below):
                continue
            for piece in above:
                rest = next((x.text for x in below if x.column == piece.column), "")
                is_open = rest and piece.text.endswith(
                    (",", "&", "-", " and", " of", " AND", " OF")
                )
                if (
                    is_open
                    or re.match(r"(?i:llc|inc|ltd)\b|& ", rest)
                    or (rest[:1].islower() and " " in rest)
                ):
                    votes += 1 if self._is_anchor(above) else -1
        return votes

    def _is_anchor(self, line: Line) -> bool:
        own = {piece.column for piece in line} & self._usual
        if self._key in own:
            return 2 * len(own) >= len(self._usual) and (len(own) > 1 or len(self._usual) == 1)
        rigid = (self._rigid & self._usual) - {self._key}
        is_full = len(own) >= max(2, 0.7 * (len(self._usual) - 1))
        return is_full and (bool(own & rigid) if rigid else len(own) == len(self._usual) - 1)

    def is_heading(self, line: Line) -> bool:
        """Whether a line stands alone, and is set larger or bolder than any in a row."""
        if line[1:] or self._body[line[0].style] > 0.02 * self._body.total():
            return False
        style, usual = line[0].style, self._styles[line[0].column]
        return style.size > 1.1 * usual.size or style.is_bold > usual.is_bold

    def rows(self, page: Page) -> Iterator[list[Line]]:
        """Yield a page's rows, and each heading between them as a row of its own."""
        run: list[Line] = []
        for line in page.lines:
            if self.is_heading(line):
                yield from self._rows(run, page.rules)
                yield [line]
                run = []
            else:
                run.append(line)
        yield from self._rows(run, page.rules)

    def join_across_pages(self, rows: Sequence[list[Line]], firsts: Collection[int]) -> None:
        """Move the lines with which a page's first row goes on from the page before."""
        starts_at_top = sum(self._is_anchor(row[0]) for row in rows) > 0.85 * len(rows)
        starts_with_address = sum(map(_starts_with_address, rows[:100])) > 0.2 * len(rows[:100])
        for at in sorted(firsts, reverse=True):
            above, row = rows[at - 1], rows[at]
            end = next((n for n, line in enumerate(row) if self._is_anchor(line)), len(row))
            is_rest = _starts_with_address(row) and not (starts_with_address or end)
            if is_rest or not any(map(self._is_anchor, above)):
                end = len(row)
            if starts_at_top or end == len(row):
                above += row[:end]
                del row[:end]

    def _rows(self, lines: list[Line], rules: Sequence[float]) -> Iterator[list[Line]]:
        anchors = [n for n, line in enumerate(lines) if self._is_anchor(line)]
        bands = [bisect_left(rules, line[0].y - 0.3 * line[0].style.size) for line in lines]
        gaps = [0.0, *(below[0].y - above[0].y for above, below in pairwise(lines))]
        cuts = {n for n in range(1, len(lines)) if bands[n] != bands[n - 1]}
        is_ruled = cuts and len({bands[n] for n in anchors}) >= 0.6 * len(anchors)
        if not is_ruled and (stacked := _cuts_of_stacks(lines, cuts, gaps, len(anchors))):
            cuts = stacked
        elif not is_ruled:
            cuts |= {self._cut(gaps, *pair) for pair in pairwise(anchors)}
            # What stands far from any row, such as a note below the table, is not part of one.
            usual = median([gaps[n] for n in cuts] or [0])
            cuts |= (
                {n for n, gap in enumerate(gaps) if gap > 1.5 * max(usual, lines[n][0].style.size)}
                if lines
                else set()
            )
        for start, end in pairwise([0, *sorted(cuts), len(lines)]):
            if len({piece.column for line in lines[start:end] for piece in line}) > 1:
                yield lines[start:end]

    def _cut(self, gaps: Sequence[float], above: int, below: int) -> int:
        """Return the line with which the row of the lower anchor starts."""
        between = range(above + 1, below + 1)
        widest = max(gaps[n] for n in between)
        wide = [n for n in between if gaps[n] > widest - 0.25]
        return wide[0] if self._is_at_foot else wide[-1]


def _cuts_of_stacks(
    lines: Sequence[Line], ruled: set[int], gaps: Sequence[float], anchors: int
) -> set[int]:
    """Return where rows start if each fills its columns on several lines.

    Rules or wide gaps part such rows if they leave one phone, street or email in each.
    """
    kinds = [{(x.column, kind_of(x.text)) for x in line} for line in lines]
    kinds = [{each for each in own if each[1] in HEADINGS} for own in kinds]
    widths = sorted({round(gap) for gap in gaps[1:]}, reverse=True)[:8]
    by_gaps = ({n for n, gap in enumerate(gaps) if gap > width - 1} for width in widths)
    best, most = set[int](), 1
    for cuts in (ruled, *by_gaps):
        rows = [Counter(chain(*kinds[a:b])) for a, b in pairwise([0, *sorted(cuts), len(lines)])]
        once = Counter(kind for row in rows for kind, count in row.items() if count == 1)
        fitting = max(once.values(), default=0)
        if fitting >= 0.75 * len(rows) and len(rows) <= 0.6 * anchors + 1 and fitting > most:
            best, most = cuts, fitting
    return best


def _starts_with_address(row: Sequence[Line]) -> bool:
    cues = cues_of(row[0][0].text)
    return bool(cues & LOCATED) and cues.isdisjoint(("code", "legal", "trade"))


def _is_rigid(column: _Column) -> bool:
    """Whether its cells are numbers or codes, which are not wrapped."""
    sample = column.pieces[:200]
    return sum(kind_of(piece.text) in ("phone", "code") for piece in sample) > 0.7 * len(sample)


def _cells(columns: Sequence[_Column], rows: Sequence[tuple[str, list[Line]]]) -> list[list[str]]:
    """Return the header and the rows. What is stacked in a cell gets columns of its own."""
    read: list[dict[tuple[int, str], str]] = []
    for section, lines in rows:
        pieces = defaultdict(list)
        for piece in chain(*lines):
            pieces[piece.column].append(piece)
        cells = {
            (n, kind): text for n, own in pieces.items() for kind, text in parts_of(own).items()
        }
        read.append(cells | {(len(columns), _SECTION): section} if section else cells)
    keys = sorted({key for cells in read for key in cells})
    headings = [
        HEADINGS.get(kind, kind.removeprefix("text")) if kind else _own_heading(columns[n])
        for n, kind in keys
    ]
    return [headings, *([cells.get(key, "") for key in keys] for cells in read)]


def _own_heading(column: _Column) -> str:
    """A heading such as "Name/Address" is about a stack, whose first part is the name."""
    first, *others = re.split(r" ?/ ?| & | and |, ", column.heading)
    is_stack = others and known_fields([first]) == {"name"} and known_fields(others) - {"name"}
    return first if is_stack else column.heading
