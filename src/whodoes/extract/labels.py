"""What the page calls a line: by a class name, an icon, a table header or the words before it."""

import re
from functools import lru_cache

from whodoes.extract.layout import Box, Line
from whodoes.extract.lexicon import LABELS, UNSPACED

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PREFIX = re.compile(r"((?:[^\d:： ]{1,20} ){0,2}[^\d:： (]{1,20}) ?[:：](?!//) ?")
_MAX_LABELLED_LINES = 12


@lru_cache(maxsize=20_000)
def class_words(names: str) -> str:
    """Return class names as words: "companyName" as "company name"."""
    return _HUMP.sub(" ", names[:300]).lower()


@lru_cache(maxsize=20_000)
def label_in(names: str) -> str | None:
    """Return the field that some class names, or the words of a label, stand for."""
    return LABELS.first(class_words(names))


@lru_cache(maxsize=20_000)
def split_label(text: str) -> tuple[str | None, str]:
    """Return the field that a line names at its start, if any, and the rest of the line."""
    if found := _PREFIX.match(text):
        label = label_in(found[1])
        return (label, text[found.end() :]) if label else (None, text)
    # Chinese entries match inside a word, so only the shortest words are labels.
    longest = 4 if UNSPACED.search(text) else 24
    if len(text) <= longest and text.replace(" ", "").isalpha() and LABELS.exactly(text):
        return label_in(text), ""
    return None, text


class Labels:
    """Looks up the labels of a page's lines."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        self._headers: dict[Box, dict[int, str | None]] = {}

    def of(self, line: Line) -> str | None:
        """Return the nearest label. What a reader sees counts before what the markup says."""
        return (
            split_label(line.text)[0]
            or self._before(line)
            or (label_in(line.icon) if line.icon else None)
            or self._around(line)
        )

    def _before(self, line: Line) -> str | None:
        if not line.index:
            return None
        before = self._lines[line.index - 1]
        label, rest = split_label(before.text)
        is_label = not rest and not before.link and before.block.tag != "button"
        if before.block.tag == "th" and before.block.parent is not line.block.parent:
            return None  # the end of a row of headers
        return label if is_label else None

    def _around(self, line: Line) -> str | None:
        box: Box | None = line.box
        for _ in range(4):
            if box is None or box.end - box.start > _MAX_LABELLED_LINES:
                break
            if box.tag == "address":
                return "address"
            if box.tag == "button":
                return "control"
            if box.tag == "td" and (label := self._header(box)):
                return label
            if box.attrs:
                names = box.get("itemprop") or box.get("data-label") or box.get("data-testid")
                if label := (names and label_in(names)) or label_in(box.classes):
                    # "company" names a whole card as often as its name.
                    return label if label != "business" or box.end - box.start < 3 else None
            box = box.parent
        return None

    def _header(self, cell: Box) -> str | None:
        """Return the label at the top of a cell's column."""
        table = next((box for box in cell.lineage(4) if box.tag == "table"), None)
        if table is None:
            return None
        if table not in self._headers:
            lines = self._lines[table.start : min(table.end, table.start + 30)]
            cells = [(x, b) for x in lines for b in x.box.lineage(4) if b.tag in ("th", "td")]
            top = [(line, box) for line, box in cells if box.parent is cells[0][1].parent]
            labels = {box.nth: label_in(line.text) for line, box in top if len(line.text) < 40}
            known = sum(label is not None for label in labels.values())
            is_header = all(box.tag == "th" for _, box in top) or 2 * known > len(top) > 2
            self._headers[table] = labels if is_header else {}
        return self._headers[table].get(cell.nth)
