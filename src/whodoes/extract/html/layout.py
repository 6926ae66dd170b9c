"""A page flattened into the lines that a reader sees, each tied to its place in the markup."""

import re
from dataclasses import dataclass, field
from itertools import takewhile

from selectolax.lexbor import LexborNode

MAX_DEPTH = 200
"""Deeper elements give their text as one line."""

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_STYLES = frozenset(
    ["b", "strong", "i", "em", "u", "font", "mark", "sup", "sub", "abbr", "big", "wbr"]
)
INLINE = _STYLES | frozenset({
    "a", "span", "small", "label", "cite", "q", "code", "time", "img", "s", "del", "ins", "bdi",
    "nobr",
})  # fmt: skip
_FIRST_CELL = re.compile(r"\s*([^\t\n,]{2,80})\t+ ?\w")
_ICON = re.compile(r"icon|\.(?:svg|png|gif)$")
_NAMING = frozenset(f"data-{name}" for name in ("name", "company", "company-name", "store-name"))
_HIGHLIGHT = re.compile(r"high|match|search|keyword|\bhl\b", re.IGNORECASE)
_MAX_COPIES, _MAX_SPAN, _MAX_CELL = 5_000, 100, 500
_WORDS_ALONE = re.compile(r"(?=.*[^\W\d]{3})(?!.*(?:\d{3}|www\.))[^@:]{3,200}", re.DOTALL)
_INVISIBLE = dict.fromkeys(map(ord, "\xad\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u2060\ufeff"))
_INVISIBLE |= dict.fromkeys([*range(9), *range(14, 28), 127])  # pasted from layout programs
_BACKWARDS = re.compile("\u202e([^\u202c]*)")
UNSEEN = frozenset({
    "script", "style", "title", "svg", "select", "textarea", "template", "iframe", "canvas",
    "object",
})  # fmt: skip


@dataclass(slots=True, eq=False)
class Box:
    """An element, which holds the lines from `start` up to `end`."""

    node: LexborNode
    tag: str
    attrs: dict[str, str | None]
    classes: str
    parent: "Box | None"
    path: str
    """The tags from the root down."""
    nth: int
    """Its place among its parent's elements; for a cell, its column."""
    start: int
    end: int = 0

    def get(self, attribute: str) -> str:
        return self.attrs.get(attribute) or ""

    def lineage(self, limit: int = MAX_DEPTH) -> list["Box"]:
        """Return this box and its nearest ancestors."""
        boxes = [self]
        while len(boxes) < limit and (parent := boxes[-1].parent):
            boxes.append(parent)
        return boxes

    def text(self) -> str:
        return " ".join(self.node.text(separator=" ").split())


@dataclass(slots=True, eq=False)
class Line:
    """A run of text between two breaks, or an attribute that stands for an image or a block."""

    index: int
    text: str
    box: Box
    """The innermost element around its first word."""
    block: Box
    """The innermost block element around it."""
    link: Box | None = None
    """The link around its first word."""
    lead: str = ""
    """The text of an element that opens the line but does not fill it."""
    icon: str = ""
    """The classes of an empty element just before it."""
    breaks: int = 1
    """How it is set apart from the line before: 0 on the same row, 2 or more after a gap."""
    pictured: bool = False
    zone: str = "main"


@dataclass(slots=True)
class Layout:
    """Lines and boxes, both in the page's order."""

    lines: list[Line] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    by_tag: dict[str, list[Box]] = field(default_factory=dict)

    def tagged(self, *tags: str) -> list[Box]:
        return [box for tag in tags for box in self.by_tag.get(tag, ())]


def spread_cells(root: LexborNode) -> None:
    """Give each row of a table its own copy of the short cells that span it from above."""
    budget = _MAX_COPIES
    for cell in root.css("td[rowspan], th[rowspan]"):
        span, row = _span(cell, "rowspan"), cell.parent
        if budget <= 0:
            return
        if span == 1 or row is None or len(cell.html or "") > _MAX_CELL:
            continue
        cell.attrs["rowspan"] = "1"
        before = takewhile(lambda other: other.mem_id != cell.mem_id, row.iter())  # noqa: B023
        column = sum(_span(other, "colspan") for other in before)
        budget -= span + column // 10
        while span > 1 and (row := row.next) is not None:
            if cells := list(row.iter()):
                span -= 1
                # A row of nothing but contacts goes on with the business above.
                if any(_WORDS_ALONE.fullmatch(other.text(strip=True)) for other in cells):
                    _insert_cell(cell, cells, column)


def _insert_cell(cell: LexborNode, cells: list[LexborNode], column: int) -> None:
    for other in cells:
        if column <= 0:
            other.insert_before(cell)
            return
        column -= _span(other, "colspan")
    cells[-1].insert_after(cell)


def _span(cell: LexborNode, attribute: str) -> int:
    value = cell.attrs.sget(attribute).strip()
    return min(int(value), _MAX_SPAN) or _MAX_SPAN if value.isdecimal() and len(value) < 9 else 1


def lay_out(root: LexborNode) -> Layout:
    """Lay a page out."""
    flow = _Flow()
    box = Box(root, "html", root.attributes, "", None, "html", 0, 0)
    flow.layout.boxes.append(box)
    flow.fill(box, box, None, 0)
    flow.end_line()
    box.end = len(flow.layout.lines)
    return flow.layout


class _Flow:
    """Breaks text into lines, as a browser without style sheets would.

    One thing differs. Inline elements that touch are mostly styled apart, so they start new lines.
    """

    def __init__(self) -> None:
        self.layout = Layout()
        self.line: Line | None = None
        self.closed: Box | None = None  # the inline element that the open line ends with
        self.breaks = 1
        self.icon = ""

    def fill(self, parent: Box, block: Box, link: Box | None, depth: int) -> None:
        layout, lines = self.layout, self.layout.lines
        nth = 0
        for node in parent.node.iter(include_text=True):
            tag = node.tag
            if tag == "-text":
                text = node.text_content
                if text and block.tag == "pre":
                    self.write_rows(text, parent, block, link)
                elif text and not text.isspace():
                    self.write(text, parent, block, link)
                elif self.line:
                    self.line.text += "\n"
            elif tag == "br":
                self.end_line()
                self.breaks += 1
            elif tag and tag != "-comment":
                attrs = node.attributes
                classes, path = attrs.get("class") or "", f"{parent.path}>{tag}"
                box = Box(node, tag, attrs, classes, parent, path, nth, 0)
                nth += _span(node, "colspan") if "colspan" in attrs else 1
                layout.boxes.append(box)
                layout.by_tag.setdefault(tag, []).append(box)
                if tag in INLINE:
                    self.inline(box, block, box if tag == "a" else link, depth)
                elif tag in UNSEEN:
                    box.start = box.end = len(lines)
                    if tag == "svg":
                        self.icon = symbol(node, attrs)
                else:
                    self.block(box, link, depth)

    def block(self, box: Box, link: Box | None, depth: int) -> None:
        lines = self.layout.lines
        if self.line:
            self.end_line()
        self.breaks = self.breaks or 1
        box.start = len(lines)
        if box.attrs and not _NAMING.isdisjoint(box.attrs):
            self.picture(box, box, link, box.get(min(_NAMING.intersection(box.attrs))))
        if depth < MAX_DEPTH:
            self.fill(box, box, link, depth + 1)
        elif text := box.text():
            self.write(text, box, box, link)
        if self.line:
            self.end_line()
        box.end = len(lines)
        if box.start == box.end and not self.icon:
            self.icon = box.classes
        is_gap = box.start == box.end and box.tag in ("hr", "p")
        self.breaks = 2 if is_gap else self.breaks or 1

    def inline(self, box: Box, block: Box, link: Box | None, depth: int) -> None:
        lines = self.layout.lines
        if self.line and _ends(self.line.text, self.closed, box):
            self.end_line()
        box.start = len(lines) - (self.line is not None)
        if box.tag != "img" and depth < MAX_DEPTH:
            self.fill(box, block, link, depth + 1)
        elif text := box.text():
            self.write(text, box, block, link)
        box.end = len(lines)
        if box.start == box.end:
            self.textless(box, block, link)
        elif self.line:
            self.closed = box

    def textless(self, box: Box, block: Box, link: Box | None) -> None:
        """Take the text of an image or an empty link from an attribute. Others are icons."""
        if box.tag not in ("img", "a"):
            self.icon = self.icon or box.classes
        else:
            self.picture(
                box, block, link, box.get("alt") or box.get("title") or box.get("aria-label")
            )
        if box.tag == "img" and _ICON.search(source := box.get("src")[-80:]):
            self.icon = source.rpartition("/")[2]

    def picture(self, box: Box, block: Box, link: Box | None, attribute: str) -> None:
        lines = self.layout.lines
        if text := " ".join(attribute.split()):
            lines.append(Line(len(lines), text, box, block, link, pictured=True))
            box.end = len(lines)

    def write(self, text: str, box: Box, block: Box, link: Box | None) -> None:
        if self.closed and self.line and block.tag in HEADINGS and _is_a_number(self.line.text):
            self.end_line()  # a rank
        if line := self.line:
            if self.closed and not line.lead and line.box is not box and line.box is not block:
                line.lead = " ".join(line.text.split())
            # Taking the text out first lets Python extend it in place.
            whole, line.text = line.text, ""
            whole += text
            line.text = whole
        else:
            lines = self.layout.lines
            self.line = Line(len(lines), text, box, block, link, "", self.icon, self.breaks)
            lines.append(self.line)
            self.icon, self.breaks = "", 0
            if "\t" in text and (cell := _FIRST_CELL.match(text)):  # pasted from a spreadsheet
                self.line.lead = " ".join(cell[1].split())
        self.closed = None

    def write_rows(self, text: str, box: Box, block: Box, link: Box | None) -> None:
        for nth, row in enumerate(text.split("\n")):
            if nth:
                self.end_line()
                self.breaks += 1
            if self.line or row.strip():
                self.write(row, box, block, link)

    def end_line(self) -> None:
        if line := self.line:
            line.text = spaced(line.text)
        self.line = self.closed = None


def spaced(text: str) -> str:
    """Return a text on one line, with single spaces and no hidden breaks."""
    text = text.strip()
    if text.isprintable() and "  " not in text:
        return text
    if (plain := " ".join(text.split())).isprintable():
        return plain
    text = _BACKWARDS.sub(lambda found: found[1][::-1], text)
    return " ".join(text.translate(_INVISIBLE).split())


def symbol(svg: LexborNode, attrs: dict[str, str | None]) -> str:
    """Return the names that a drawing goes by."""
    first = svg.first_child
    if first is not None and not first.is_element_node:
        first = next(svg.iter(), None)
    used = " ".join(map(str, first.attributes.values())) if first and first.tag == "use" else ""
    get = attrs.get
    return f"{get('class') or ''} {get('data-icon') or ''} {get('aria-label') or ''} {used}"


def _is_a_number(text: str) -> bool:
    return len(text) < 30 and text.strip(" \n\t\xa0.#-–:").isdigit()


def _is_a_trailer(text: str, box: Box) -> bool:
    """Whether an element is a badge or a note that closes a short line."""
    if len(text) > 120 or not (box.tag == "small" or (box.tag == "span" and box.classes)):
        return False
    following = box.node.next
    is_last = following is None or following.tag == "br" or following.is_empty_text_node
    return is_last and not _HIGHLIGHT.search(box.classes)


def _is_inside_email(text: str, after: Box) -> bool:
    """Whether an element that touches a text goes on with an address that is cut into pieces."""
    first = after.node.first_child
    start = (first.text_content or "-")[0] if first else ""
    in_domain = "@" in text[-60:].rpartition(" ")[2]
    return (
        start == "@"
        or (not start and "style" in after.attrs)
        or (in_domain and (start == "." or text[-1] in "@."))
    )


def _ends(text: str, before: Box | None, after: Box) -> bool:
    """Whether a line ends at an inline element, after the element `before` or after bare text."""
    if not text[-1].isspace() and _is_inside_email(text, after):
        return False
    if before is None:
        return _is_a_number(text) if after.tag == "a" else _is_a_trailer(text, after)
    if before.tag in _STYLES and after.tag in _STYLES and after.tag != "i":
        return False
    # Editors cut a phrase into like spans, and leave its spaces inside them.
    one_space = text[-1] in " \xa0" and not text[-2:].isspace()
    return not (one_space and before.tag == after.tag != "a" and before.classes == after.classes)
