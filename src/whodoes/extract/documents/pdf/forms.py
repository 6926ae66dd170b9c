"""Entries in a PDF file that are set as forms: labels such as "Firm name:", beside their values."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from whodoes.extract.columns.header_rows import known_fields
from whodoes.extract.documents.pdf.text import Page, Piece
from whodoes.extract.values.cues import cues_of

MIN_ENTRIES = 3
MAX_PIECES = 2_000
"""On a page."""

_LABELLED = re.compile(r"((?:[^\W\d_]{1,15}+[ /-]?){1,3}:) (.+)")


def read_forms(pages: Sequence[Page]) -> list[dict[str, str]]:
    """Return each entry's values by their labels. An entry starts with the label of its name."""
    labels = [x for page in pages for line in page.lines for x in line if x.text.endswith(":")]
    naming = [label for label in labels if known_fields([label.text]) == {"name"}]
    counts = Counter(label.text for label in naming)
    first = next((label for label in naming if counts[label.text] >= MIN_ENTRIES), None)
    # Forms that stand side by side are read as columns of cards.
    if not first or any(abs(x.left - first.left) > 50 for x in naming if x.text == first.text):
        return []
    # A table's cell may have a label too, such as "Trade name:", but its contacts have none.
    every = Counter(label.text for label in labels)
    common = [text for text, count in every.items() if 2 * count >= counts[first.text]]
    if known_fields(common).isdisjoint(("phone", "address")):
        return []
    lines = [line for page in pages for line in page.lines]
    is_centred = any(line[0].text == first.text and _has_no_value(line) for line in lines)
    by_text = {label.text: label for label in labels}
    usual = [by_text[text] for text, _ in every.most_common(20)]
    entries: list[dict[str, str]] = []
    for page in pages:
        for label, values in _labelled(page, usual, is_centred=is_centred):
            if label.text == first.text:
                entries.append({})
            if entries:
                entries[-1].setdefault(label.text.rstrip(": "), _joined(values))
    return entries


def _has_no_value(line: Sequence[Piece]) -> bool:
    return not line[1:] or line[1].text.endswith(":")


def _labelled(
    page: Page, usual: Sequence[Piece], *, is_centred: bool
) -> Iterator[tuple[Piece, list[Piece]]]:
    """Give each value to a label in the nearest column of labels on its left."""
    pieces = [part for piece in chain(*page.lines) for part in _parted(piece, usual)][:MAX_PIECES]
    labels = [(piece, list[Piece]()) for piece in pieces if piece.text.endswith(":")]
    for value in (piece for piece in pieces if not piece.text.endswith(":")):
        size = value.style.size
        reach = 1.6 * size if is_centred else 0.3 * size
        near = [x for x in labels if x[0].left < value.left and x[0].y <= value.y + reach][-30:]
        own_line = [each for each in near if abs(each[0].y - value.y) <= 0.3 * size]
        edge = max((label.left for label, _ in own_line or near), default=0)
        if column := [x for x in near if x[0].right > edge and x[0].left <= edge]:
            label, values = min(column, key=lambda each: abs(each[0].y - value.y))
            if value.y - (values[-1] if values else label).y < 3 * size:
                values.append(value)
    yield from labels


def _parted(piece: Piece, usual: Sequence[Piece]) -> list[Piece]:
    """Part a label from a value that follows it closely, or that runs up to it."""
    for label in usual:
        if piece.text.endswith(f" {label.text}") and piece.left < label.left - 20 < piece.right:
            value = replace(piece, text=piece.text.removesuffix(label.text).strip())
            return [value, replace(label, y=piece.y)]
    if not (found := _LABELLED.fullmatch(piece.text)):
        return [piece]
    label = replace(piece, text=found[1], right=piece.left + 1)
    return [label, replace(piece, text=found[2], left=piece.left + 2)]


def _joined(values: Sequence[Piece]) -> str:
    """A town or a further contact starts a new line of the cell. Other text is only wrapped."""
    text = ""
    for value in values:
        is_new = cues_of(value.text) & {
            "postcode",
            "place",
            "phone",
            "email",
        } and "legal" not in cues_of(value.text)
        text += ("\n" if is_new else " ") + value.text
    return text.strip()
