"""A card as a row of lines, each known by the markup before it and by the kind of its text."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from zlib import crc32

from selectolax.lexbor import LexborNode

from whodoes.extract.layout import UNSEEN, Box, Line, symbol
from whodoes.extract.lexicon import NOTHING, Topics
from whodoes.extract.listing.columns import stable
from whodoes.extract.values.cues import PLACED, cues_of
from whodoes.extract.values.entries import Entry, pieces_of
from whodoes.extract.values.labels import NAMING_ATTRIBUTES, label_and_value, marked
from whodoes.extract.values.places import may_be_street
from whodoes.extract.values.wording import QUOTED
from whodoes.extract.wrapper.glance import plain_cues

_MAX_DEPTH = 30
_OF_ANY_LINE = PLACED | {"prose", "phone", "email", "web"}
_OF_SHORT_LINES = _OF_ANY_LINE | {"price", "date", "hours", "rating", "generic", "legal", "trade"}


class UnseenError(Exception):
    """The page has something that the wrapper has not met, so detection must read it."""


@lru_cache(maxsize=10_000)
def key(*facts: object) -> str:
    """Return a short name for a situation, which is the same in every process."""
    return f"{crc32(repr(facts).encode()):08x}"


@dataclass(slots=True)
class Run:
    """A text node."""

    markup: str
    """The tags since the text before."""
    text: str
    link: Box | None
    quote: Box | None


@dataclass(slots=True)
class Parts:
    """What is in a card. Its boxes have no place in a layout."""

    root: Box
    runs: list[Run] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    """The elements that have attributes beside their class."""
    _markup: str = ""
    _quote: Box | None = None

    @classmethod
    def of(cls, card: LexborNode) -> "Parts":
        parts = cls(Box(card, "", {}, "", None, "", 0, 0))
        parts._enter(card, card.tag or "", None, 0)
        return parts

    def _enter(self, node: LexborNode, tag: str, link: Box | None, depth: int) -> None:
        if depth > _MAX_DEPTH:
            raise UnseenError("deep nesting")
        attrs = node.attributes
        classes = names = attrs.get("class") or ""
        if tag == "svg":
            self._markup += _opening(tag, "", symbol(node, attrs))
            return
        if len(attrs) > bool(classes):
            box = Box(node, tag, attrs, classes, None, "", 0, 0)
            self.boxes.append(box)
            link, names = box if tag == "a" else link, _names(box)
        self._markup += _opening(tag, classes, names)
        outer = self._quote
        if _is_quoting(tag):
            self._quote = Box(node, tag, attrs, classes, None, f">{tag}", 0, 0)
        child = None if tag in UNSEEN else node.first_child
        while child is not None:
            if (inner := child.tag) == "-text":
                text = child.text_content or " "
                if not text.isspace():
                    self.runs.append(Run(self._markup, text, link, self._quote))
                    self._markup = ""
                elif self.runs:
                    self.runs[-1].text += " "
            elif inner and inner != "-comment":
                self._enter(child, inner, link, depth + 1)
            child = child.next
        self._markup += f"</{tag}>"
        self._quote = outer

    def lines(self, steps: Mapping[str, str]) -> list[tuple[str, Line]]:
        """Return each line with its markup. `steps` name the markup that does not end a line."""
        lines: list[tuple[str, Line]] = []
        for run in self.runs:
            if lines and key(run.markup) in steps:
                line = lines[-1][1]
                if run.markup.startswith("</") and not line.lead:
                    line.lead = spaced(line.text)
                line.text += run.text
            else:
                line = Line(len(lines), run.text, run.quote or self.root, self.root, run.link)
                lines.append((run.markup, line))
        for _, line in lines:
            line.text = spaced(line.text)
        return lines


@lru_cache(maxsize=10_000)
def _opening(tag: str, classes: str, names: str) -> str:
    """Describe a tag by what is the same on every card, and by the fields that it may name."""
    return f"<{tag} {stable(classes)} {' '.join(sorted(marked(names)))}>"


def _names(box: Box) -> str:
    """Return all that may label an element's text, or the text after an icon."""
    names = [box.classes, box.get("src")[-80:].rpartition("/")[2]]
    if not box.attrs.keys().isdisjoint(NAMING_ATTRIBUTES):
        names += map(box.get, NAMING_ATTRIBUTES)
    return " ".join(names)


@lru_cache(maxsize=200)
def _is_quoting(tag: str) -> bool:
    return bool(QUOTED.search(f">{tag}"))


def spaced(text: str) -> str:
    if not text.isascii():
        text = text.replace("\u200b", "").replace("\xad", "")
    return " ".join(text.split())


def pieces(line: Line) -> Iterator[Entry]:
    """Yield a line's pieces, each with the label that it spells out."""
    if not line.lead and (cues := plain_cues(line.text)):
        yield Entry(line, line.text, None, cues)
        return
    texts = pieces_of(line.text)
    for nth, text in enumerate(texts):
        piece = replace(line, text=text) if texts[1:] else line
        label, value = label_and_value(piece)
        yield Entry(piece, value, label, cues_of(value) if value else NOTHING, nth)


def kind_of(entry: Entry) -> str:
    """Describe a text by all that may decide which field it belongs to."""
    text = entry.text
    cues = _telling(entry.cues)
    if cues or not text:
        return f"{entry.label} {entry.nth} {cues}"
    return f"{entry.label} {entry.nth} {len(text) < 50} {text[0].islower()} {may_be_street(text)}"


@lru_cache(maxsize=2_000)
def _telling(cues: Topics) -> str:
    is_plain = "prose" in cues or "postcode" in cues
    return " ".join(sorted(cues & (_OF_ANY_LINE if is_plain else _OF_SHORT_LINES)))
