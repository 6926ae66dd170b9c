"""Columns: the lines that share a place in the page's template, and so may all be names.

One idea covers cards, tables and bare paragraphs. Nothing here knows which column is right.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import HEADINGS, Line
from whodoes.extract.lexicon import TEXT
from whodoes.extract.values.cues import LOCATED, PLACED, cues_of
from whodoes.extract.values.labels import split_label
from whodoes.extract.values.names import DIVIDER, MAX_NAME, core, may_be_name, tidy, without_logo
from whodoes.extract.values.places import may_be_premises
from whodoes.text.memo import memoised

_HEAD = 400
_FEW = 16
_ENDS_A_CARD = re.compile(r"\d[\d ().-]{7}|@|www\.|://")
_TOWN_FIRST = re.compile(r"([^:|–—]{3,40}?)(?: [–—|-]|:) ([^:|–—]{3,60})")
_OF_TOWNS = frozenset({"place", "legal", "trade"})
_RUN_IN = re.compile(r"(?: ?[.…]{3,80} ?| (?:(?i:tel|phone|ph)[.:]* )?)(?=[+(]?\d)")
_MAY_DIVIDE = re.compile(r"[–—|·•»/:,(：\d]|- ")
_AFTER_A_BRACKET = re.compile(r" \([^()]{1,30}\) ((?:[A-Z]\w* ){0,2}\S+)")
_PARTNERS = re.compile(r"[^\W\d]+(?:, [A-Z][\w'’]+)+,? (?:&|and) [A-Z]\w*")
# Classes that tell one copy of a block from another, rather than its parts from each other.
_VARYING = re.compile(r"\d{3}|[-_]\d\d$|^(?:odd|even|first|last|active|featured)$")


@dataclass(slots=True)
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


@dataclass(frozen=True, slots=True, eq=False)
class Column:
    place: str
    """Names the place in a way that holds for the site's other pages."""
    lines: list[Line]
    read: Callable[[Line], Name | None]
    names: list[Name]
    """Those among its first lines, which are enough to judge it by."""

    @property
    def purity(self) -> float:
        """The share of its lines that could be names."""
        return len(self.names) / min(len(self.lines), _HEAD)

    @property
    def size(self) -> float:
        """About how many distinct names it has."""
        return len({name.text for name in self.names}) * max(1, len(self.lines) / _HEAD)

    @property
    def is_long(self) -> bool:
        return len(self.lines) > _HEAD

    def all_names(self) -> list[Name]:
        return [name for line in self.lines if (name := self.read(line))]


def find_columns(page: Document, only: Collection[str] = (), fewest: int = 2) -> list[Column]:
    """Return the distinct columns of `fewest` names or more; or those at the places in `only`."""
    groups = _groups(page, {place.split("|")[1] for place in only})
    if only:
        places = {place.partition("|")[2] for place in only}
        groups = {place: lines for place, lines in groups.items() if place in places}
    if not groups:
        return []
    columns: dict[tuple[object, ...], Column] = {}
    whole = cache(_whole)  # a line stands in several places
    readers = {"whole": whole, "lead": cache(lambda x: _lead(x) if _is_divided(x) else whole(x))}
    fewest = 1 if only else fewest
    for place, lines in groups.items():
        for part, read in readers.items() if len(lines) >= fewest else ():
            if (only and f"{part}|{place}" not in only) or (key := (part, *lines)) in columns:
                continue
            names = list(filter(None, map(read, lines[:_HEAD])))
            if part == "lead" and not only and not any(name.rest for name in names):
                names = []  # the same as the whole lines
            columns[key] = Column(f"{part}|{place}", lines, read, names)
    return [c for c in columns.values() if len(c.names) >= fewest and c.purity >= 0.3]


def sortedness(names: Iterable[str]) -> float:
    """Return how surely names are in alphabetical order. A list may start afresh in each part."""
    steps = [one < other for one, other in pairwise(dict.fromkeys(map(core, names)))]
    return max(0, (sum(steps) - 3 * steps.count(False)) / (len(steps) + 4))


def _groups(page: Document, paths: Collection[str]) -> dict[str, list[Line]]:
    """Group the lines by place. `paths`, if given, say which blocks are worth a look."""
    groups: dict[str, list[Line]] = defaultdict(list)
    is_any = not paths or "" in paths
    for line in page.lines:
        if (is_any or line.block.path in paths) and line.zone not in ("menu", "trail"):
            for place in _places(page, line):
                groups[place].append(line)
    return groups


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
        if block.nth < _FEW:
            yield f"{block.path}|child {block.nth}"
        if block.parent and block.parent.start == block.start and block.parent.nth < _FEW:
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
    return bool(_ENDS_A_CARD.search(previous.text)) and cues_of(line.text).isdisjoint(LOCATED)


@memoised(10_000)
def stable(classes: str) -> str:
    """Return the first class that is the same on every copy of a block."""
    return next((name for name in classes.split() if not _VARYING.search(name)), "")


def _whole(line: Line) -> Name | None:
    if len(line.text) >= 2 * MAX_NAME:
        return None
    text = tidy(without_logo(line.text, pictured=line.pictured))
    return Name(text, line) if may_be_name(text) else None


def _before_contacts(text: str) -> str:
    """Return what stands before the phone or the numbered street that a name runs into."""
    found = _RUN_IN.search(text, 3, MAX_NAME)
    if found is None or cues_of(text[found.end() :]).isdisjoint(("phone", "street")):
        return text
    head = text[: found.start()]
    return head if cues_of(head).isdisjoint(PLACED) and not may_be_premises(head) else text


def _goes_on(rest: str) -> bool:
    """Whether a bracket stands inside a name, as in "Acme (Leeds) Ltd"."""
    found = _AFTER_A_BRACKET.match(rest)
    return found is not None and "legal" in TEXT(found[1])


def _end_of_partners(text: str) -> int:
    """Return where an opening such as "Smith, Jones & Co" ends. Its commas divide nothing."""
    found = _PARTNERS.match(text, 0, MAX_NAME)
    return found.end() if found and cues_of(found[0]).isdisjoint(PLACED | {"trade"}) else 0


def _is_divided(line: Line) -> bool:
    return bool(line.lead or _MAY_DIVIDE.search(line.text, 0, MAX_NAME + 1))


def _lead(line: Line) -> Name | None:
    """Read a line such as "Acme: pumps and valves", "Leeds - Acme", or a name in bold with more."""
    text, lead = line.text, line.lead
    if (found := _TOWN_FIRST.fullmatch(text)) and cues_of(found[1]) & _OF_TOWNS == {"place"}:
        name = tidy(found[2])
        if may_be_name(name) and cues_of(name).isdisjoint(PLACED):
            return Name(name, line, found[1])
    if not lead or not tidy(lead[:MAX_NAME]) or text[len(lead) : len(lead) + 1].isalpha():
        cuts = (x.start() for x in DIVIDER.finditer(text, max(3, _end_of_partners(text)), MAX_NAME))
        end = next((at for at in cuts if not _goes_on(text[at:])), len(text))
        lead = _before_contacts(text[:end])
    name = tidy(without_logo(lead, pictured=line.pictured)) if len(lead) <= MAX_NAME else ""
    if not may_be_name(name):
        return None
    rest = text[len(lead) :].lstrip(" .…,:：–—|·•»/-")
    return Name(name, line, rest[1:-1] if re.fullmatch(r"\([^()]*\)", rest) else rest)
