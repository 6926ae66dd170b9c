"""What the page calls a line: by a class name, an icon, a table header or the words before it."""

import re
from collections import defaultdict

from whodoes.extract.html.layout import HEADINGS, Box, Line
from whodoes.extract.lexicon import LABELS, NOTHING, UNSPACED, Topics, squeezed
from whodoes.text.memo import memoised

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# Words of labels that mean something else in a style sheet.
_STYLING = re.compile(
    r"(?<![a-z])(?:cell?|mob|ph|call|id|reg|dot|mc|land|based|web|about|place-\w+|state-\w+|has-\S+)"
    r"(?![a-z])"
)
_SYMBOLS = {
    **dict.fromkeys("📍📌🏠", "address"),
    **dict.fromkeys("☎☏📞📱", "phone"),
    **dict.fromkeys("✉📧📩", "email"),
    "📠": "fax",
    "🌐": "website",
}
_PREFIX = re.compile(
    r"((?:[^\d:： ]{1,20} ){0,2}[^\d:： (]{1,20}) ?[:：](?!//) ?|(["
    + "".join(_SYMBOLS)
    + "])\ufe0f? ?"
)
_TOWN_PATH = re.compile(
    r"[/_-](?:cit(?:y|ies)|towns?|suburbs?|locations?|regions?|ville|stadt|ort|ciudad|comune|plaats)"
    r"/([^/?]+)/?$"
)
_MAP = re.compile(r"[./]maps?[./?]")
NAMING_ATTRIBUTES = ("itemprop", "data-label", "data-title", "data-th", "data-testid", "headers")
_PICTURED = frozenset({"phone", "fax", "email", "address", "place", "hours", "person"})
_LABEL_TAGS = HEADINGS | {"th", "td", "dt"}
_MAX_LABELLED_LINES = 12


@memoised(5_000)
def class_words(names: str) -> str:
    """Return class names as words: "companyName" as "company name"."""
    return _HUMP.sub(" ", names[:300]).lower()


@memoised(5_000)
def marked(names: str) -> Topics:
    """Return the fields that some class names, or other names in markup, may stand for."""
    return LABELS(_STYLING.sub(" ", class_words(names)))


@memoised(10_000)
def split_label(text: str) -> tuple[str | None, str]:
    """Return the field that a line names at its start, if any, and the rest of the line."""
    if (":" in text or not text.isascii()) and (found := _PREFIX.match(text)):
        label = _SYMBOLS[found[2]] if found[2] else LABELS.first(LABELS(found[1]))
        return (label, text[found.end() :]) if label else (None, text)
    # Chinese entries match inside a word, so only the shortest words are labels.
    longest = 4 if UNSPACED.search(text) else 24
    if len(text) <= longest and text.replace(" ", "").replace("_", "").isalpha():
        label = LABELS.first(LABELS.exactly(text))
        return label, "" if label else text
    return None, text


def label_and_value(text: str, lead: str) -> tuple[str | None, str]:
    """Split a line at its label, which may be set apart as its `lead` or by a dash, not a colon."""
    label, value = split_label(text)
    lead = lead if text.startswith(lead) else ""
    if label is None and (lead := lead or text[:20].rpartition(" - ")[0]):
        label, rest = split_label(lead)
        if label and not rest:
            return label, text[len(lead) :].lstrip(" -–")
        return None, value
    return label, value


def _leads_to_its_town(line: Line) -> bool:
    """Whether a line is a link such as "Saco" to /city/saco."""
    found = _TOWN_PATH.search(line.link.get("href")[-100:]) if line.link else None
    return found is not None and squeezed(found[1]) == squeezed(line.text)


class Labels:
    """Looks up the labels of a page's lines. What a reader sees counts before the markup."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        self._of_boxes: dict[Box, Topics] = {}
        self._headers: dict[Box, dict[int, Topics]] = {}

    def of(self, line: Line, name: Line | None = None) -> str | None:
        """Return the nearest label. An element that also holds the card's `name` labels nothing."""
        if label := label_and_value(line.text, line.lead)[0] or self._before(line):
            return label
        topics = marked(line.icon) & _PICTURED if line.icon else NOTHING
        box: Box | None = line.box
        for _ in range(4):
            if topics or box is None or box.end - box.start > _MAX_LABELLED_LINES:
                break
            if name and box.start <= name.index < box.end:
                break
            topics, box = self._of_box(box), box.parent
        return LABELS.first(topics) or ("place" if _leads_to_its_town(line) else None)

    def of_name(self, line: Line) -> Topics:
        """Return all that a line is called by the elements that hold nothing else."""
        if label := split_label(line.text)[0] or self._before(line):
            return frozenset({label})
        own = (box for box in line.box.lineage(4) if box.end - box.start < 2 or box.tag == "td")
        return NOTHING.union(*map(self._of_box, own))

    def _before(self, line: Line) -> str | None:
        before = (line.block.tag == "td" and self._beside(line)) or self._lines[line.index - 1]
        label, rest = split_label(before.text)
        if label is None or rest or before.link or before.block.tag == "button" or not line.index:
            return None
        if before.block.tag == "th" and before.block.parent is not line.block.parent:
            return None  # the end of a row of headers
        # A word such as "Services" may as well be a tag, unless it is set like a label.
        is_set_so = not line.breaks or before.block.tag in _LABEL_TAGS or before.text[-1] in ":："
        return (
            label if is_set_so or label in ("phone", "fax", "address", "place", "hours") else None
        )

    def _beside(self, line: Line) -> Line | None:
        """Return a line's label where one cell stacks the labels, and the next their values."""
        cell = line.block
        other = self._lines[max(line.index - (cell.end - cell.start), 0)]
        is_as_long = (other.block.start, other.block.end) == (2 * cell.start - cell.end, cell.start)
        is_label = is_as_long and other.block.parent is cell.parent and other.text[-1:] == ":"
        return other if is_label else None

    def _of_box(self, box: Box) -> Topics:
        # A cache around the method would make a cycle, which keeps the page's whole tree alive.
        if (topics := self._of_boxes.get(box)) is None:
            topics = self._of_boxes[box] = self._read_box(box)
        return topics

    def _read_box(self, box: Box) -> Topics:
        if box.tag == "address" or (box.tag == "a" and self._is_mapped(box)):
            return frozenset({"address"})
        if box.tag == "button":
            return frozenset({"control"})
        if box.tag in ("td", "div") and (topics := self._header(box)):
            return topics
        if len(box.attrs) > bool(box.classes):
            for attribute in NAMING_ATTRIBUTES:
                if (names := box.attrs.get(attribute)) and (topics := marked(names)):
                    return topics
            if tip := box.attrs.get("title") or box.attrs.get("aria-label"):
                return LABELS.exactly(tip[:30]) & _PICTURED or marked(box.classes)
        return marked(box.classes)

    def _is_mapped(self, link: Box) -> bool:
        """Whether a link to a map reads as a place, and not as "Show on a map"."""
        return bool(_MAP.search(link.get("href")[:60]) and re.search(r"\d\d|,", link.text()))

    def _header(self, cell: Box) -> Topics:
        """Return the label at the top of a cell's column, in a table or in a grid of blocks."""
        ancestors = cell.lineage(4 if cell.tag == "td" else 3)
        table = next((box for box in ancestors if box.tag == "table"), ancestors[-1])
        if table not in self._headers:
            self._headers[table] = self._first_row(table)
        return self._headers[table].get(cell.nth, NOTHING)

    def _first_row(self, table: Box) -> dict[int, Topics]:
        lines = self._lines[table.start : min(table.end, table.start + 30)]
        read = LABELS if table.tag == "table" else LABELS.exactly
        if not any(read(line.text) for line in lines if len(line.text) < 40):
            return {}
        rows: dict[Box | None, list[tuple[Line, Box]]] = defaultdict(list)
        for line in lines:
            cells = (box for box in line.box.lineage(4) if box.tag in ("th", "td"))
            cell = next(cells, line.block)
            rows[cell.parent].append((line, cell))
        top = next((row for row in rows.values() if len(row) > 1), [])  # after any title
        labels = {cell.nth: read(line.text) for line, cell in top if len(line.text) < 40}
        known = sum(map(bool, labels.values()))
        is_plain = not any(":" in line.text or line.link for line, _ in top)
        is_header = all(cell.tag == "th" for _, cell in top) or (is_plain and 2 * known > len(top))
        return labels if is_header else {}
