"""Columns: the lines that share a place in the page's template, and so may all be names.

One idea covers cards, tables and bare paragraphs. Nothing here knows which column is right.
"""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from whodoes.extract.cues import LOCATED, PLACED, cues_of
from whodoes.extract.document import Document
from whodoes.extract.labels import split_label
from whodoes.extract.layout import HEADINGS, Line
from whodoes.extract.names import DIVIDER, MAX_NAME, may_be_name, tidy

MAX_COLUMNS = 30
"""How many columns are weighed on one page."""

_TELLING = PLACED | {"phone", "email", "web", "price", "date"}
# Classes that tell one copy of a block from another, rather than its parts from each other.
_VARYING = re.compile(r"\d{3}|[-_]\d\d$|^(?:odd|even|first|last|active|featured)$")


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    line: Line
    rest: str = ""
    """What follows it on its line."""

    @property
    def look(self) -> tuple[object, ...]:
        """How it is set, wherever it stands."""
        block = self.line.block
        outer = block.parent.classes if block.parent else ""
        inline = self.line.box.path[len(block.path) :]
        return block.tag, stable(block.classes), stable(outer), inline, self.line.pictured


@dataclass(frozen=True, slots=True)
class Column:
    place: str
    """Names the place in a way that holds for the site's other pages."""
    names: list[Name]
    purity: float
    """The share of the lines in that place that could be names."""


def find_columns(page: Document, only: Collection[str] | None = None) -> list[Column]:
    """Return the distinct columns of two names or more; or those at the places in `only`."""
    groups: dict[str, list[Line]] = defaultdict(list)
    paths = only and {place.split("|")[1] for place in only}
    for line in page.lines:
        if paths and line.block.path not in paths and "" not in paths:
            continue
        if line.zone not in ("menu", "trail"):
            for place in _places(page, line):
                groups[place].append(line)
    columns: dict[tuple[object, ...], Column] = {}
    readers = {"whole": cache(_whole), "lead": cache(_lead)}  # a line stands in several places
    for place, lines in groups.items():
        if len(lines) < 2 and only is None:
            continue
        for part, read in readers.items():
            if only is not None and f"{part}|{place}" not in only:
                continue
            if (key := (part, *lines)) not in columns:
                names = [name for line in lines if (name := read(line))]
                if part == "lead" and not any(name.rest for name in names) and only is None:
                    names = []  # the same as the whole lines
                columns[key] = Column(f"{part}|{place}", names, len(names) / len(lines))
    fewest = 2 if only is None else 1
    return [c for c in columns.values() if len(c.names) >= fewest and c.purity >= 0.3]


def likeliest(page: Document, columns: list[Column]) -> list[Column]:
    """Return the columns worth weighing: long ones, and those close before telling lines."""
    cues = [cues_of(line.text) for line in page.lines]
    telling = [index for index, found in enumerate(cues) if not found.isdisjoint(_TELLING)]

    def promise(column: Column) -> float:
        lines = {name.text: name.line for name in column.names}.values()
        reached = {bisect_left(telling, x.index): x.index for x in lines}
        near = sum(at < len(telling) and telling[at] - index < 15 for at, index in reached.items())
        firms = sum(not cues[line.index].isdisjoint(("legal", "trade")) for line in lines)
        headings = sum(line.block.tag in HEADINGS for line in lines)
        return (
            column.purity
            * math.log(len(lines) + 1)
            * (0.4 + (near + firms + headings) / len(column.names))
        )

    return sorted(columns, key=promise, reverse=True)[:MAX_COLUMNS]


def _places(page: Document, line: Line) -> Iterator[str]:
    """Describe where a line stands, in several degrees of detail: no one way suits every site."""
    block, box = line.block, line.box
    inline = box.path[len(block.path) :]
    look = f"{block.tag}.{stable(block.classes)}{inline}.{stable(box.classes)}"
    if line.pictured:
        yield f"{block.path}|{look}|picture"
        return
    before = line.index - 1
    while before >= block.start and page.lines[before].pictured:
        before -= 1
    opens = before < block.start
    outer = stable(block.parent.classes) if block.parent else ""
    yield f"{block.path}|{inline}"
    is_first = opens or bool(inline and box.classes)
    yield f"{block.path}|{look}|{outer}|{is_first}"
    if _is_called_a_name(page, line):
        yield f"{block.path}|called a name"
    if inline and opens and "li" in block.path[-4:]:
        yield f"|{block.path.removesuffix('>p')}{inline}"  # editors wrap some items and not others
    if opens:
        yield f"{block.path}|first"
        yield f"{block.path}|child {block.nth}"
        if block.parent and block.parent.start == block.start:
            yield f"{block.path}|in child {block.parent.nth}"
    if block.classes or box.classes or block.tag in HEADINGS:
        yield f"|{look}|{is_first}"  # the same card at another depth
    if (inline and box.classes) or block.tag in HEADINGS:
        return
    if line.breaks > 1 or before < 0 or page.lines[before].block.path != block.path:
        yield f"{block.path}|after a gap"
    if _starts_afresh(page, line, before):
        yield f"{block.path}|afresh"


def _is_called_a_name(page: Document, line: Line) -> bool:
    label, rest = split_label(line.text)
    if label is None:
        label, rest = split_label(page.lines[line.index - 1].text)
        return label in ("name", "business") and not rest
    return label in ("name", "business")


def _starts_afresh(page: Document, line: Line, before: int) -> bool:
    """Where markup sets nothing apart, a name follows a gap or the contacts of the one before."""
    if line.breaks != 1 or before < 0:
        return line.breaks != 0
    previous = page.lines[before]
    if previous.block.path != line.block.path:
        return True
    is_located = not cues_of(line.text).isdisjoint(LOCATED)
    return not is_located and not cues_of(previous.text).isdisjoint(("phone", "email", "web"))


@lru_cache(maxsize=10_000)
def stable(classes: str) -> str:
    """Return the first class that is the same on every copy of a block."""
    return next((name for name in classes.split() if not _VARYING.search(name)), "")


def _whole(line: Line) -> Name | None:
    text = tidy(line.text) if len(line.text) < 2 * MAX_NAME else ""
    return Name(text, line) if may_be_name(text) else None


def _lead(line: Line) -> Name | None:
    """Read a line such as "Acme: pumps and valves", or one that opens with a name in bold."""
    text, lead = line.text, line.lead
    if not lead or not tidy(lead[:MAX_NAME]) or text[len(lead) : len(lead) + 1].isalpha():
        divider = DIVIDER.search(text, 3, MAX_NAME)
        lead = text[: divider.start()] if divider else text
    name = tidy(lead) if len(lead) <= MAX_NAME else ""
    if not may_be_name(name):
        return None
    return Name(name, line, text[len(lead) :].lstrip(" ,:：–—|·•»-"))
