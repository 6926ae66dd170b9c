"""A card as a row of lines, each known by the markup before it and by the kind of its text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from zlib import crc32

from selectolax.lexbor import LexborNode

from whodoes.extract.html.layout import UNSEEN, Box, Line, spaced, symbol
from whodoes.extract.html.listing.columns import stable
from whodoes.extract.html.template import Wrapper
from whodoes.extract.values.labels import NAMING_ATTRIBUTES, marked
from whodoes.extract.values.wording import QUOTING

_MAX_DEPTH = 30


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
    box: Box
    """The quotation that it stands in, or else its card."""


@dataclass(slots=True)
class Parts:
    """What is in a card. Its boxes have no place in a layout."""

    root: Box
    nodes: Sequence[LexborNode]
    """Its element, and the siblings that it is spread over."""
    runs: list[Run] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    """The elements that have attributes beside their class."""

    @classmethod
    def of(cls, nodes: Sequence[LexborNode]) -> "Parts":
        parts = cls(Box(nodes[0], "", {}, "", None, "", 0, 0), nodes)
        parts._walk(nodes, "", None, parts.root, 0)
        return parts

    def _walk(
        self, nodes: Iterable[LexborNode], markup: str, link: Box | None, box: Box, depth: int
    ) -> str:
        """Take in some siblings that follow `markup`, and return the markup after the last text."""
        if depth > _MAX_DEPTH:
            raise UnseenError("deep nesting")
        for node in nodes:
            tag = node.tag
            if tag == "-text":
                if (text := node.text_content) and not text.isspace():
                    self.runs.append(Run(markup, text, link, box))
                    markup = ""
                elif self.runs:
                    self.runs[-1].text += " "
            elif tag == "svg":
                markup += _opening(tag, "", symbol(node, node.attributes))
            elif tag and tag != "-comment":
                attrs, its_link, its_box = node.attributes, link, box
                classes = names = attrs.get("class") or ""
                if len(attrs) > bool(classes):
                    self.boxes.append(own := Box(node, tag, attrs, classes, None, "", 0, 0))
                    its_link, names = own if tag == "a" else link, _names(own)
                if tag in QUOTING:
                    its_box = Box(node, tag, attrs, classes, None, f">{tag}", 0, 0)
                markup += _opening(tag, classes, names)
                if tag not in UNSEEN:
                    inside = node.iter(include_text=True)
                    markup = self._walk(inside, markup, its_link, its_box, depth + 1)
                markup = f"{markup}</{tag}>"
        return markup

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
                line = Line(len(lines), run.text, run.box, self.root, run.link)
                lines.append((run.markup, line))
        for _, line in lines:
            line.text = spaced(line.text)
        return lines


def find_cards(root: LexborNode, wrapper: Wrapper) -> list[Parts]:
    """Return each element that is set like a card, with the siblings that belong to it."""
    firsts = root.css(", ".join(wrapper.cards))
    numbers = {node.mem_id for node in firsts}
    cards = []
    for first in firsts:
        nodes, node = [first], first.next
        while node is not None and node.mem_id not in numbers:
            if not node.is_empty_text_node:
                if sibling_key(node) not in wrapper.steps:
                    break
                nodes.append(node)
            node = node.next
        cards.append(Parts.of(nodes))
    return cards


def sibling_key(node: LexborNode) -> str:
    classes = node.attributes.get("class") if node.is_element_node else None
    return key("sibling", node.tag, stable(classes or ""))


@lru_cache(maxsize=2_000)
def _opening(tag: str, classes: str, names: str) -> str:
    """Describe a tag by what is the same on every card, and by the fields that it may name."""
    return f"<{tag} {stable(classes)} {' '.join(sorted(marked(names)))}>"


def _names(box: Box) -> str:
    """Return all that may label an element's text, or the text after an icon."""
    attrs, names = box.attrs, box.classes
    if "src" in attrs:
        names += " " + box.get("src")[-80:].rpartition("/")[2]
    if not attrs.keys().isdisjoint(NAMING_ATTRIBUTES):
        names = " ".join([names, *map(box.get, NAMING_ATTRIBUTES)])
    return names
