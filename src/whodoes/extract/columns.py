"""Columns: the lines that share a place in the page's template, and so may all be names.

One idea covers cards, tables and bare paragraphs. Nothing here knows which column is right.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache

from whodoes.extract.cues import CONTACT, cues_of
from whodoes.extract.document import Document
from whodoes.extract.layout import HEADINGS, Line
from whodoes.extract.names import DIVIDER, MAX_NAME, may_be_name, tidy

# Classes that tell one copy of a block from another, rather than its parts from each other.
_VARYING = re.compile(r"\d{3}|[-_]\d+$|^(?:odd|even|first|last|active|featured)$")


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    line: Line
    rest: str = ""
    """What follows it on its line."""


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
    for place, lines in groups.items():
        if len(lines) < 2 and only is None:
            continue
        for part, read in (("whole", _whole), ("lead", _lead)):
            if only is not None and f"{part}|{place}" not in only:
                continue
            if (key := (part, *lines)) not in columns:
                names = [name for line in lines if (name := read(line))]
                columns[key] = Column(f"{part}|{place}", names, len(names) / len(lines))
    fewest = 2 if only is None else 1
    return [c for c in columns.values() if len(c.names) >= fewest and c.purity >= 0.3]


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
    yield f"{block.path}|{look}|{outer}|{opens}"
    yield f"{block.path}|{inline}"
    if opens:
        yield f"{block.path}|first"
        yield f"{block.path}|child {block.nth}"
        if block.parent and block.parent.start == block.start:
            yield f"{block.path}|in child {block.parent.nth}"
    if block.classes or box.classes or block.tag in HEADINGS:
        yield f"|{look}|{opens}"  # the same card at another depth
    if _starts_afresh(page, line, before):
        yield f"{block.path}|afresh"


def _starts_afresh(page: Document, line: Line, before: int) -> bool:
    """Where markup sets nothing apart, a name follows a gap or the contacts of the one before."""
    if line.breaks != 1 or before < 0:
        return line.breaks != 0
    previous = page.lines[before]
    if previous.block.path != line.block.path:
        return True
    return not cues_of(previous.text).isdisjoint(("phone", "email", "web"))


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
    if not may_be_name(name) or cues_of(name) >= CONTACT:
        return None
    return Name(name, line, text[len(lead) :].lstrip(" ,:：–—|·•»-"))
