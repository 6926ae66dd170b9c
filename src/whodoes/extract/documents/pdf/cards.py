"""Columns of cards in a PDF file: a name, with its address and contacts on the lines below."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from math import inf

from whodoes.extract.documents.pdf.text import Page, Piece, Style, lines_of, text_of
from whodoes.extract.documents.text_cards import card_record
from whodoes.extract.html.records import completed
from whodoes.extract.values.cues import LOCATED, PLACED, cues_of
from whodoes.extract.values.entries import pieces_of
from whodoes.extract.values.labels import split_label
from whodoes.extract.values.names import MAX_NAME, is_a_kind, is_personal, may_be_name, tidy
from whodoes.model import Office, Record

MAX_COLUMNS = 8
MAX_OFFICES = 50
_REACHABLE = LOCATED | {"phone", "email"}
_CONTACTS = _REACHABLE | {"web"}
_BEFORE_NUMBER = re.compile(r"(.{3,100}?), (?=\d+\w? [^\W\d]|P\.? ?O\.? Box)")
_OPEN_ENDED = (",", "&", "-", " and", " of", " for", " the")
_BRANCHES = re.compile(r"(?i) (?:locations|branches)$")


@dataclass(frozen=True, slots=True)
class _Line:
    text: str
    style: Style
    gap: float | None
    """Down from the line before, in times its size. None at the top of a column."""
    is_name: bool = False
    """Whether its place shows it to be a name, whatever its words."""

    @property
    def contacts(self) -> frozenset[str]:
        return frozenset() if self.is_name else cues_of(self.text) & _CONTACTS

    @property
    def may_name(self) -> bool:
        cues = cues_of(self.text)
        is_other = cues & {*_CONTACTS, "hours", "date", "prose"} and "legal" not in cues
        is_free = not is_other and self.text[0] not in "*("
        return self.is_name or (is_free and may_be_name(tidy(self.text)))


Block = list[_Line]


def read_cards(pages: Sequence[Page], regions: Sequence[str]) -> Iterator[Record]:
    columns = (each for page in pages for each in _columns(list(chain(*page.lines)), MAX_COLUMNS))
    lines = [line for column in columns for line in _lines(column)]
    styles = Counter(line.style for line in lines if line.contacts & _REACHABLE)
    if not styles:
        return
    gaps = sorted(line.gap for line in lines if line.gap and line.contacts)
    pitch = gaps[len(gaps) // 3] if gaps else 1.2
    for at, (line, below) in enumerate(pairwise(lines)):
        if _heads_a_card(line, below, pitch):
            lines[at] = replace(line, is_name=True)
    context = None
    sections = list(_sections(lines, styles.most_common(1)[0][0], pitch))
    found = [contacts for _, body in sections if (contacts := _contacts(body))]
    # Among cards with phones, a heading over a mere link is a notice.
    needed = _REACHABLE - {"postcode"}
    needed = needed if 2 * sum(bool(x & needed) for x in found) > len(found) else _CONTACTS
    for heading, body in sections:
        blocks = _blocks(body, pitch)
        named = [x for x in blocks if x[0].may_name and _contacts(x) & {"street", "phone"}]
        if not heading or len(named) > 1:
            for record in _by_first_line(blocks, regions):
                yield replace(record, context=heading[:MAX_NAME] or context)
        elif _contacts(body) & needed and may_be_name(name := tidy(_BRANCHES.sub("", heading))):
            yield replace(_record(name, blocks, regions), context=context)
        elif not _contacts(body):
            context = heading if not body and len(heading) < 80 else None


def _heads_a_card(line: _Line, below: _Line, pitch: float) -> bool:
    """Whether a line such as "3rd Street Auto" stands after a gap, and over its own street."""
    is_apart = line.gap is None or line.gap > 1.3 * pitch
    if not (is_apart and "street" in below.contacts and line.contacts <= {"street"}):
        return False
    stands_out = line.style.is_bold > below.style.is_bold
    return (stands_out or "trade" in cues_of(line.text.split()[-1])) and may_be_name(line.text)


def _columns(pieces: list[Piece], most: int) -> Iterator[list[Piece]]:
    """Cut a page at each gutter that has cards on both sides. Titles and footers may span it."""
    best, least = None, 0.2
    for x in sorted({round(piece.left) - 1 for piece in pieces})[:300] if most > 1 else ():
        left = [piece for piece in pieces if piece.right <= x + 3]
        right = [piece for piece in pieces if piece.left > x]
        if not (_has_cards(left) and _has_cards(right)):
            continue
        spans = [[p.y for p in side if cues_of(p.text) & _CONTACTS] for side in (left, right)]
        top, foot = max(map(min, spans)), min(map(max, spans))
        crossing = sum(top <= p.y <= foot and p.left <= x < p.right - 3 for p in pieces)
        # A cut through one centred column has its short lines on neither side.
        share = (crossing + 0.05 * (len(pieces) - len(left) - len(right))) / min(
            len(left), len(right)
        )
        if share < least and top <= foot:
            best, least = (x, top, max(map(max, spans))), share
    if best is None:
        yield pieces
        return
    x, top, foot = best
    spanning = [piece.y for piece in pieces if piece.left <= x < piece.right - 20]
    start = max((y for y in spanning if y < top), default=-inf)
    end = min((y for y in spanning if y > foot), default=inf)
    within = [piece for piece in pieces if start < piece.y < end]
    if above := [piece for piece in pieces if piece.y <= start]:
        yield from _columns(above, most // 2)
    yield from _columns([piece for piece in within if piece.left <= x], most - 1)
    yield from _columns([piece for piece in within if piece.left > x], most - 1)
    below = [piece for piece in pieces if piece.y >= end]
    if any(cues_of(piece.text) & {"street", "phone"} for piece in below):  # or else a footer
        yield from _columns(below, most // 2)


def _has_cards(pieces: Sequence[Piece]) -> bool:
    """Whether this is more than the labels, or the phones, of the cards beside it."""
    sample = [piece.text for piece in pieces[:100]]
    others = [text for text in sample if not cues_of(text) & _CONTACTS]
    labels = sum(text.endswith(":") for text in sample)
    phones = sum("phone" in cues_of(text) for text in sample)
    is_mixed = len(others) < len(sample) and any(map(may_be_name, others))
    return is_mixed and labels < 0.5 * len(sample) and phones <= 0.7 * len(sample)


def _lines(pieces: list[Piece]) -> Iterator[_Line]:
    above = None
    for line in lines_of(pieces):
        first = line[0]
        gap = (
            None if above is None else (first.y - above.y) / max(first.style.size, above.style.size)
        )
        # A wide gap parts fields, except after a label.
        text = "".join(text_of([x]) + (" " if x.text.endswith(":") else " | ") for x in line)
        for nth, part in enumerate(_parts(text.rstrip(" |"), first)):
            if part.strip():
                style = first.style if not nth else line[-1].style._replace(is_bold=False)
                yield _Line(part.strip(), style, 0 if nth else gap)
        above = first


def _parts(text: str, first: Piece) -> Sequence[str]:
    """Split a line into fields. A whole entry may stand on it, after a bold name or a comma."""
    if (
        first.lead
        and not text[: first.lead].endswith(":")
        and not text[first.lead :].startswith(":")
    ):
        return [text[: first.lead], *pieces_of(text[first.lead :].lstrip(" ,.–-"))]
    parts = pieces_of(text)
    found = _BEFORE_NUMBER.match(parts[0]) if parts and "phone" in cues_of(text) else None
    if found and may_be_name(found[1]) and not cues_of(found[1]) & {*_CONTACTS, "prose", "place"}:
        return [found[1], parts[0][found.end() :], *parts[1:]]
    return list(parts)


def _sections(lines: Sequence[_Line], body: Style, pitch: float) -> Iterator[tuple[str, Block]]:
    """Yield each text that is set larger or bolder than contacts are, with the lines below it."""
    heading: Block = []
    below: Block = []
    for line in lines:
        stands_out = line.style.size > 1.12 * body.size or line.style.is_bold > body.is_bold
        is_detail = line.contacts - {"postcode"} and "legal" not in cues_of(line.text)
        is_near = (line.gap or 9) < max(1.3, pitch)
        is_wrapped = heading and not below and heading[-1].style == line.style and is_near
        is_label = line.text.endswith(":") or (split_label(line.text)[0] and not is_wrapped)
        if not stands_out or is_detail or is_label:
            below.append(line)
            continue
        if not is_wrapped:
            yield " ".join(each.text for each in heading), below
            heading, below = [], []
        heading.append(line)
    yield " ".join(each.text for each in heading), below


def _contacts(block: Block) -> frozenset[str]:
    return frozenset().union(*(line.contacts for line in block))


def _blocks(lines: Block, pitch: float) -> list[Block]:
    """Part lines at gaps, and before a name that follows one card's contacts and has its own."""
    blocks: list[Block] = []
    for at, line in enumerate(lines):
        if not blocks or (line.gap or 0) > 1.3 * pitch:
            blocks.append([])
        elif line.may_name and (line.gap is None or lines[at - 1].contacts):
            has, coming = (
                _contacts(blocks[-1][-20:]),
                _contacts(_up_to_gap(lines[at : at + 6], pitch)),
            )
            is_town = "street" in lines[at - 1].contacts and cues_of(line.text) & PLACED
            if has & coming & {"street", "phone"} and not is_town and has - {"street"}:
                blocks.append([])
        blocks[-1].append(line)
    return blocks


def _up_to_gap(lines: Block, pitch: float) -> Block:
    return next((lines[:n] for n, x in enumerate(lines) if n and (x.gap or 0) > 1.3 * pitch), lines)


def _by_first_line(blocks: Sequence[Block], regions: Sequence[str]) -> Iterator[Record]:
    """Read cards whose names are set as their other lines are."""
    starts = [n for n, x in enumerate(blocks) if x[0].may_name and _contacts(x) & _REACHABLE]
    width = _wrapping_width([blocks[start] for start in starts])
    for start, end in pairwise([*starts, len(blocks)]):
        [last, *own], *later = blocks[start:end]
        name = last.text
        while own and (_continues(last, own[0]) or _is_wrapped(last, own[0], width)):
            last = own.pop(0)
            name = f"{name} {last.text}"
        record = _record(tidy(name), [own, *filter(_contacts, later)], regions)
        if record.phones or record.emails or record.address:
            yield record


def _wrapping_width(cards: Sequence[Block]) -> float:
    """Return the length of a full line, if a further line of text follows only names that fill it.

    If one follows short names too, it is a person or a slogan, and no length tells a wrapped name.
    """
    lengths = sorted(len(line.text) for card in cards for line in card)
    width = 0.85 * lengths[len(lengths) * 19 // 20] if lengths else inf  # letters vary in width
    longer = [card for card in cards if card[1:] and _may_continue(*card[:2])]
    wrapped = sum(_is_wrapped(card[0], card[1], width) for card in longer)
    return width if 0.9 * len(longer) <= wrapped < len(cards) else inf


def _is_wrapped(name: _Line, below: _Line, width: float) -> bool:
    """Whether the first word of a line had no room after the name above it."""
    if not _may_continue(name, below) or len(name.text) + 1 + len(below.text.split()[0]) <= width:
        return False
    is_other = cues_of(below.text) & {"place", "hours", "prose"} or is_personal(below.text)
    return "legal" in cues_of(below.text) or not (is_other or "legal" in cues_of(name.text))


def _may_continue(name: _Line, below: _Line) -> bool:
    is_alike = below.gap and below.style == name.style
    return bool(is_alike and not below.contacts and not split_label(below.text)[0])


def _continues(name: _Line, below: _Line) -> bool:
    """Whether its words show a line to be the rest of a name, and not a person or a category."""
    if not _may_continue(name, below):
        return False
    if name.text.lower().endswith(_OPEN_ENDED) or below.text.lower().startswith(("& ", "and ")):
        return True
    is_rest = "legal" in cues_of(below.text) or (len(name.text) > 30 and is_a_kind(below.text))
    return is_rest and "legal" not in cues_of(name.text) and not is_personal(name.text)


def _record(name: str, blocks: Sequence[Block], regions: Sequence[str]) -> Record:
    """Return one business. If several blocks have an address, they are its offices."""
    if sum("street" in _contacts(block) for block in blocks) < 2:
        return card_record(name, [line.text for line in chain(*blocks)], regions)
    parts = [card_record(name, [x.text for x in block], regions) for block in blocks[:MAX_OFFICES]]
    offices = tuple(Office(part.address, part.phones) for part in parts if part.address)
    record = next((part for part in parts if part.address), parts[0])
    for part in (part for part in parts if not part.address):
        record = completed(record, part)
    return replace(record, offices=offices if offices[1:] else ())
