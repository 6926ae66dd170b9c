"""The header rows in a PDF file, and the lines that stand under each."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from whodoes.extract.columns.header_rows import known_fields
from whodoes.extract.columns.headings import read_heading
from whodoes.extract.columns.plan import CONTACT_FIELDS
from whodoes.extract.documents.pdf.cells import HEADINGS, kind_of
from whodoes.extract.documents.pdf.text import Line, Page, Piece, Style, without_margins

Part = tuple[list[Piece], list[Page]]
"""A table's column headings, and its share of each page."""

_NOT_IN_HEADERS = re.compile(r"\d{3}|@|: ?\S")


def split_at_headers(pages: Sequence[Page]) -> Iterator[Part]:
    """A header starts a new table, unless it has the same titles in the same places as the last."""
    styles = Counter(piece.style for page in pages for line in page.lines for piece in line)
    body = max(styles, key=styles.__getitem__, default=None)
    parts: list[Part] = []
    titles: set[str] = set()
    for page, inner in zip(pages, without_margins(pages), strict=True):
        own, at = {id(line) for line in inner.lines}, 0
        title: list[Line] = []
        for start, end in [*_header_spans(page.lines, body, titles), (len(page.lines), 0)]:
            lines = [line for line in page.lines[at:start] if id(line) in own]
            following = lines[-1:] if end and lines and _is_title(lines[-1], body) else []
            lines = lines[: len(lines) - len(following)]
            # Above a page's first header, only the end of an earlier table counts.
            if at or not end or (parts and _has_contacts(lines)):
                parts = parts or [([], [])]
                parts[-1][1].append(Page([*title, *lines], page.rules))
            header = list(chain(*page.lines[start:end]))
            if header and not (parts and _is_same(header, parts[-1][0])):
                parts.append((header, []))
            at, title = end, following
    for header, its_pages in parts:
        yield from _side_by_side(header, without_margins(its_pages))


def joined_titles(upper: str, lower: str) -> str:
    """Join a wrapped heading. "Name" over "Address" is none: it says how each cell is stacked."""
    above, below = known_fields([upper]), known_fields([lower])
    is_own = "name" in read_heading(upper).topics or above & (CONTACT_FIELDS | {"locality"})
    is_online = below == {"address"} and above & {"email", "website"}
    is_stack = is_own and below & CONTACT_FIELDS and above != below and not is_online
    return upper if is_stack else f"{upper} {lower}".strip()


def _is_header(line: Line, body: Style | None) -> bool:
    texts = [piece.text for piece in line]
    if len(texts) < 2 or any(len(x) > 60 or _NOT_IN_HEADERS.search(x) for x in texts):
        return False
    fields = known_fields([part for text in texts for part in text.split("/")])
    if len(fields) >= 2 and ("name" in fields or len(fields) > 2):
        return True
    # "Exhibitor, Booth" is known only by its type.
    stands_out = body and all(piece.style.is_bold > body.is_bold for piece in line)
    is_known = "name" in fields or (len(texts) > 2 and fields & {"phone", "address", "locality"})
    return bool(stands_out and is_known) and not any(text.endswith(":") for text in texts)


def _header_spans(
    lines: Sequence[Line], body: Style | None, titles: set[str]
) -> Iterator[tuple[int, int]]:
    """Yield where each header starts and ends, and add to the `titles` seen so far."""

    def continues(line: Line, beside: Line) -> bool:
        style = beside[0].style
        is_set_so = all(x.style == style and not re.search(r"\d{3}|@", x.text) for x in line)
        return is_set_so and style != body and abs(line[0].y - beside[0].y) < 1.45 * style.size

    end = 0
    for at, line in enumerate(lines):
        if at < end or not _is_header(line, body):
            continue
        # The ends of wrapped cells, such as "Co." and "Road", may read as headings too.
        texts = {piece.text for piece in line}
        if (
            titles
            and line[0].style == body
            and not texts <= titles
            and len(known_fields(texts)) < 3
        ):
            continue
        titles |= texts
        start, earlier, end = at, end, at + 1
        while start > max(earlier, at - 3) and continues(lines[start - 1], lines[start]):
            start -= 1
        while end < min(len(lines), at + 4) and continues(lines[end], lines[end - 1]):
            end += 1
        yield start, end


def _is_same(header: Sequence[Piece], other: Sequence[Piece]) -> bool:
    return len(header) == len(other) and all(
        a.text == b.text and abs(a.left - b.left) < 1.5 for a, b in zip(header, other, strict=True)
    )


def _is_title(line: Line, body: Style | None) -> bool:
    style = line[0].style
    return bool(body and not line[1:] and (style.size > body.size or style.is_bold > body.is_bold))


def _has_contacts(lines: Sequence[Line]) -> bool:
    return any(kind_of(piece.text) in HEADINGS for line in lines if line[1:] for piece in line)


def _side_by_side(header: list[Piece], pages: list[Page]) -> Iterator[Part]:
    """Part a table that is set twice across the page."""
    ordered = sorted(header, key=lambda piece: piece.left)
    half = len(ordered) // 2
    if half < 2 or [x.text for x in ordered[:half]] != [x.text for x in ordered[half:]]:
        yield header, pages
        return
    starts = [x.left for page in pages for line in page.lines for x in line]
    between = (x for x in starts if ordered[half - 1].right < x <= ordered[half].right)
    cut = min(between, default=ordered[half].left) - 1
    for titles, is_left in ((ordered[:half], True), (ordered[half:], False)):
        halves = (
            ([[x for x in line if (x.left < cut) == is_left] for line in page.lines], page.rules)
            for page in pages
        )
        yield titles, [Page(list(filter(None, lines)), rules) for lines, rules in halves]
