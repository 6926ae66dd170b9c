"""A page flattened into the lines that a reader sees, each tied to its place in the markup."""

from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

MAX_DEPTH = 200
"""Deeper elements give their text as one line."""

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_STYLES = frozenset(
    ["b", "strong", "i", "em", "u", "font", "mark", "sup", "sub", "abbr", "big", "wbr"]
)
_INLINE = _STYLES | frozenset(
    [
        "a",
        "span",
        "small",
        "label",
        "cite",
        "q",
        "code",
        "time",
        "img",
        "s",
        "del",
        "ins",
        "bdi",
        "nobr",
    ]
)
_UNSEEN = frozenset(
    [
        "script",
        "style",
        "title",
        "svg",
        "select",
        "textarea",
        "template",
        "iframe",
        "canvas",
        "object",
    ]
)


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
    """Its place among its parent's elements."""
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
    """A run of text between two breaks, or the text that stands for an image."""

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


def lay_out(root: LexborNode) -> Layout:
    flow = _Flow()
    box = Box(root, "html", root.attributes, "", None, "html", 0, 0)
    flow.layout.boxes.append(box)
    flow.fill(box, box, None, 0)
    flow.end_line()
    box.end = len(flow.layout.lines)
    return flow.layout


class _Flow:
    """Pours text into lines, as a browser without style sheets would.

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
                if text and not text.isspace():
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
                nth += 1
                layout.boxes.append(box)
                layout.by_tag.setdefault(tag, []).append(box)
                if tag in _INLINE:
                    self.inline(box, block, box if tag == "a" else link, depth)
                elif tag in _UNSEEN:
                    box.start = box.end = len(lines)
                else:
                    self.block(box, link, depth)

    def block(self, box: Box, link: Box | None, depth: int) -> None:
        lines = self.layout.lines
        if self.line:
            self.end_line()
        self.breaks = self.breaks or 1
        box.start = len(lines)
        if depth < MAX_DEPTH:
            self.fill(box, box, link, depth + 1)
        elif text := box.text():
            self.write(text, box, box, link)
        if self.line:
            self.end_line()
        box.end = len(lines)
        is_gap = box.start == box.end and box.tag in ("hr", "p")
        self.breaks = 2 if is_gap else self.breaks or 1

    def inline(self, box: Box, block: Box, link: Box | None, depth: int) -> None:
        lines = self.layout.lines
        if self.line and self.closed and not _flows(self.line.text, self.closed, box):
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
        """An image or an empty link speaks through an attribute; anything else is an icon."""
        lines = self.layout.lines
        if box.tag not in ("img", "a"):
            self.icon = box.classes
        elif text := " ".join(
            (box.get("alt") or box.get("title") or box.get("aria-label")).split()
        ):
            lines.append(Line(len(lines), text, box, block, link, pictured=True))
            box.end += 1

    def write(self, text: str, box: Box, block: Box, link: Box | None) -> None:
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
        self.closed = None

    def end_line(self) -> None:
        if line := self.line:
            line.text = " ".join(line.text.replace("\u200b", "").replace("\xad", "").split())
        self.line = self.closed = None


def _flows(text: str, before: Box, after: Box) -> bool:
    """Whether two inline elements that touch are one phrase, cut up by an editor."""
    if before.tag in _STYLES and after.tag in _STYLES and after.tag != "i":
        return True
    one_space = text[-1] in " \xa0" and not text[-2:].isspace()
    return one_space and before.tag == after.tag != "a" and before.classes == after.classes
