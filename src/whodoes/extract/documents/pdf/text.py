"""The text of a PDF file as positioned pieces and lines, without running headers and footers."""

import cmath
import ctypes
import logging
import math
import re
import threading
import zlib
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from unicodedata import normalize

from whodoes.errors import FileError

log = logging.getLogger(__name__)

MAX_PAGES = 2_000
MAX_CHARACTERS = 5_000_000
MAX_PAGE_CHARACTERS = 100_000
MAX_STREAM = 32 * 2**20
"""The unpacked size of one page's drawing commands, or of a font."""
MAX_UNPACKED = 2**30
_MAX_SHAPES = 5_000
_MAX_WRAPPED = 1_000
_MAX_WATERMARKS = 20

_LOCK = threading.Lock()  # PDFium is not thread-safe
_STREAM = re.compile(rb">>\s*stream\r?\n")
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi")
_LEADER = re.compile(r"\s*(?:[.·…_] ?){4,}\s*")
_PHONE_START = re.compile(r"(?:\(\d{2,4}\) ?)?(?:\d{3}-){1,2}|\(\d{3}\)")
_PHONE_REST = re.compile(r"(?:\d{3}-)?\d{4}|\d{3}-")
_PAGE_NUMBER = re.compile(r"(?<![\d(-])\d{1,3}(?![\d)-])")


class Style(NamedTuple):
    size: float
    is_bold: bool
    is_italic: bool


@dataclass(slots=True)
class Piece:
    """Words with no wide gap between them. `y` is their baseline, and grows down the page."""

    text: str
    left: float
    right: float
    y: float
    style: Style
    joints: list[tuple[int, float]] = field(default_factory=list)
    """Where in it, by character and by position, the file starts to write anew."""
    column: int = -1
    lead: int = 0
    """How many of its characters are bold, if the others are not."""


Line = list[Piece]


@dataclass(slots=True)
class Page:
    lines: list[Line]
    rules: list[float]
    """Where a horizontal line is drawn, or a shaded band begins or ends."""


def read_pages(data: bytes, name: Path) -> list[Page]:
    import pypdfium2

    _check_streams(data, name)
    pages, scans, room = [], 0, MAX_CHARACTERS
    try:
        with _LOCK, closing(pypdfium2.PdfDocument(data)) as pdf:
            if len(pdf) > MAX_PAGES:
                raise FileError(f"{name} has over {MAX_PAGES:,} pages. Split it.")
            for number in range(len(pdf)):
                with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
                    room -= (count := text.count_chars())
                    if room < 0 or count > MAX_PAGE_CHARACTERS:
                        raise FileError(f"{name} has more text than can be read. Split it.")
                    scans += count < 40 and _has_picture(page)
                    pages.append(_page(page, text.raw, count))
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise FileError(f"{name} needs a password. Save a copy without one.") from error
        raise FileError(f"{name} is not a whole PDF file. Download it again.") from error
    if scans == len(pages) or (scans and MAX_CHARACTERS - room < 40 * len(pages)):
        raise FileError(f"{name} is a scan, with no text to read. Run OCR on it first.")
    if scans:
        log.warning("%s: no text on %s of its pages, which may be scans.", name, scans)
    # Every line of a page that is there twice would pass for a running header.
    texts = (tuple(_PAGE_NUMBER.sub("#", text_of(x)) for x in page.lines) for page in pages)
    return list(dict(zip(texts, pages, strict=True)).values())


def _check_streams(data: bytes, name: Path) -> None:
    """PDFium unpacks a page whole, however large, so the sizes are tried first."""
    room, view = MAX_UNPACKED, memoryview(data)
    for found in _STREAM.finditer(data):
        about = data[max(found.start() - 400, 0) : found.start()].rpartition(b"obj")[2]
        if re.search(rb"/Subtype\s*/Image", about):
            continue
        end = data.find(b"endstream", found.end(), found.end() + MAX_STREAM)
        stream: bytes | memoryview = view[
            found.end() : end if end > 0 else found.end() + MAX_STREAM
        ]
        room -= len(stream)
        with suppress(zlib.error):
            for _ in range(3):  # it may be packed more than once
                room -= len(stream := zlib.decompressobj().decompress(stream, MAX_STREAM))
                if len(stream) >= MAX_STREAM:
                    room = -1
        if room < 0:
            raise FileError(f"{name} unpacks to more than can be read. Print it to a new PDF.")


def _has_picture(page: Any) -> bool:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    return next(page.get_objects([FPDF_PAGEOBJ_IMAGE], max_depth=3), None) is not None


def _page(page: Any, text: Any, count: int) -> Page:
    across = _direction(text, count)
    shown = _without_watermarks(_within(page.get_bbox(), _pieces(text, count, across), across))
    pieces = [part for piece in shown for part in _without_leader(piece)]
    return Page(lines_of(_with_whole_phones(pieces)), sorted(_rules(page, across)))


def _direction(text: Any, count: int) -> complex:
    """Return the way in which most text runs. A page may lie on its side, and a scan askew."""
    from pypdfium2 import raw

    matrix, quarters = raw.FS_MATRIX(), defaultdict(list)
    for at in range(0, count, count // 30 + 1):
        if not raw.FPDFText_IsGenerated(text, at) and raw.FPDFText_GetMatrix(text, at, matrix):
            way = complex(matrix.a, matrix.b)
            if way and cmath.isfinite(way):
                quarters[round(cmath.phase(way) / (math.pi / 2)) % 4].append(way / abs(way))
    turns = max(quarters, key=lambda each: len(quarters[each]), default=0)
    ways = sorted(quarters[turns] or [1 + 0j], key=lambda way: cmath.phase(way / 1j**turns))
    return ways[len(ways) // 2]


def _upright(x: float, y: float, across: complex) -> tuple[float, float]:
    """Return a position as it is once the page is turned so that its text reads across."""
    turned = complex(x, y) * across.conjugate()
    return turned.real, -turned.imag


def _within(box: Sequence[float], pieces: Iterable[Piece], across: complex) -> list[Piece]:
    """Drop what cropping has hidden. A piece that runs over the edge is kept whole."""
    xs, ys = zip(*(_upright(x, y, across) for x in box[::2] for y in box[1::2]), strict=True)
    left, right, top, foot = min(xs), max(xs), min(ys), max(ys)
    return [
        p
        for p in pieces
        if p.right > left and p.left < right and top < p.y < foot + p.style.size / 2
    ]


def _without_watermarks(pieces: list[Piece]) -> list[Piece]:
    """Drop a word such as "DRAFT" that is set large over other text."""
    usual = median([piece.style.size for piece in pieces] or [0])

    def is_over(mark: Piece, piece: Piece) -> bool:
        is_level = mark.y - 0.7 * mark.style.size < piece.y < mark.y
        # A large initial reaches over no more than the first letter of the lines beside it.
        return is_level and min(mark.right, piece.right) - max(mark.left, piece.left) > 2 * usual

    large = [piece for piece in pieces if piece.style.size > 4 * usual][:_MAX_WATERMARKS]
    marks = {id(mark) for mark in large if any(is_over(mark, piece) for piece in pieces)}
    return [piece for piece in pieces if id(piece) not in marks]


def _pieces(text: Any, count: int, across: complex) -> Iterator[Piece]:
    from pypdfium2 import raw

    box, x, y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    piece: Piece | None = None
    owner, style, baseline, spaces, typed = None, None, 0.0, 0, False
    for at in range(count):
        code = raw.FPDFText_GetUnicode(text, at)
        character = "-" if code in (2, 0xFFFE) else chr(min(code, 0x10FFFF))  # at a line's end
        if character.isspace() or not character.isprintable():
            spaces += character.isspace()
            typed = typed or not raw.FPDFText_IsGenerated(text, at)
            continue
        found = ctypes.cast(raw.FPDFText_GetTextObject(text, at), ctypes.c_void_p).value
        if is_new := found != owner:
            owner, style = found, _style(text, at, across)
        if style is None:
            continue
        raw.FPDFText_GetLooseCharBox(text, at, box)
        ends = _upright(box.left, box.top, across)[0], _upright(box.right, box.bottom, across)[0]
        left, right = min(ends), max(ends)
        if is_new:
            raw.FPDFText_GetCharOrigin(text, at, x, y)
            baseline = _upright(x.value, y.value, across)[1]
        gap = (left - piece.right) / style.size if piece else 0
        is_rtl = (
            "\u0590" <= character <= "\u08ff" and piece and abs(piece.left - right) < style.size
        )
        widest = 0.65 if is_new and not typed else 0.95  # narrow padding may part two cells
        if piece and abs(baseline - piece.y) < 0.5 * style.size and (-0.7 < gap < widest or is_rtl):
            if piece.style.is_bold > style.is_bold:
                piece.lead = piece.lead or len(piece.text)
            piece.text += " " * bool(spaces or gap > 0.3)
            if is_new:
                piece.joints.append((len(piece.text), left))
            piece.text += character
            piece.left, piece.right = min(piece.left, left), max(piece.right, right)
        else:
            yield from [piece] if piece else ()
            piece = Piece(character, left, right, baseline, style)
        spaces, typed = 0, False
    yield from [piece] if piece else ()


def _style(text: Any, at: int, across: complex) -> Style | None:
    """Return None for text at another angle, such as a watermark."""
    from pypdfium2 import raw

    matrix, name, flags = raw.FS_MATRIX(), ctypes.create_string_buffer(200), ctypes.c_int()
    raw.FPDFText_GetMatrix(text, at, matrix)
    along, down = _upright(matrix.a, matrix.b, across)
    size = abs(raw.FPDFText_GetFontSize(text, at)) * math.hypot(matrix.c, matrix.d)
    if abs(down) > 0.2 * abs(along) or not 0.5 < size < 10_000:
        return None
    raw.FPDFText_GetFontInfo(text, at, name, len(name), flags)
    is_bold = bool(_BOLD.search(name.value)) or bool(flags.value & 1 << 18)
    return Style(round(size * 2) / 2, is_bold, bool(flags.value & 1 << 6))


def _without_leader(piece: Piece) -> Iterator[Piece]:
    """Part a name from the phone that a row of dots leads to."""
    first, *others = _LEADER.split(piece.text, maxsplit=1)
    if not others:
        yield piece
        return
    width = min(0.5 * piece.style.size, (piece.right - piece.left) / len(piece.text) * 1.5)
    if first:
        yield Piece(first, piece.left, piece.left + width * len(first), piece.y, piece.style)
    if last := others[0]:
        yield Piece(last, piece.right - width * len(last), piece.right, piece.y, piece.style)


def _with_whole_phones(pieces: list[Piece]) -> list[Piece]:
    """Join a phone that a narrow column has wrapped, and put it on the fullest of its lines."""
    starts = [piece for piece in pieces if _PHONE_START.fullmatch(piece.text)][:_MAX_WRAPPED]
    ends = sorted((x for x in pieces if _PHONE_REST.fullmatch(x.text)), key=lambda x: x.y)
    heights, joined = Counter(round(piece.y) for piece in pieces), set[int]()
    for piece in sorted(starts, key=lambda each: each.y):
        top = foot = piece.y
        at = bisect_right(ends, top + 1, key=lambda each: each.y)
        for rest in ends[at : at + 50] if id(piece) not in joined else ():
            is_below = rest.left < piece.right and piece.left < rest.right
            if is_below and rest.y - foot < 1.6 * piece.style.size and piece.text[-1] in ")-":
                piece.text += " " * piece.text.endswith(")") + rest.text
                foot = rest.y
                joined.add(id(rest))
        piece.y = max((top, (top + foot) / 2, foot), key=lambda y: heights[round(y)])
    return [piece for piece in pieces if id(piece) not in joined]


def _rules(page: Any, across: complex) -> Iterator[float]:
    from pypdfium2.raw import FPDF_PAGEOBJ_PATH

    least = 0.5 * min(page.get_size())
    widths: Counter[int] = Counter()  # each cell may have its own border
    bands, cell = set(), (0.0, 0.0, 0.0, 0.0)
    for shape in islice(page.get_objects([FPDF_PAGEOBJ_PATH], max_depth=1), _MAX_SHAPES):
        x0, y0, x1, y1 = shape.get_bounds()
        (left, top), (right, bottom) = _upright(x0, y0, across), _upright(x1, y1, across)
        if not math.isfinite(x0 + y0 + x1 + y1):
            continue
        if abs(top - bottom) < 3:
            widths[round(top)] += round(abs(right - left))
        elif abs(right - left) >= least:
            bands |= {top, bottom}
        # Word shades a cell, and then each of its lines again.
        elif not (
            cell[0] <= x0 + 1 and cell[1] <= y0 + 1 and x1 - 1 <= cell[2] and y1 - 1 <= cell[3]
        ):
            cell = x0, y0, x1, y1
            widths.update(dict.fromkeys((round(top), round(bottom)), round(abs(right - left))))
    return chain((y for y, width in widths.items() if width >= least), bands)


def lines_of(pieces: Iterable[Piece]) -> list[Line]:
    """Group pieces by their baseline. A shadow, which repeats its text, is dropped."""
    lines: list[Line] = []
    for piece in sorted(pieces, key=lambda each: each.y):
        if not lines or piece.y - lines[-1][0].y > 0.3 * piece.style.size:
            lines.append([piece])
        elif not any(
            x.text == piece.text and abs(x.left - piece.left) < 3 for x in lines[-1][-50:]
        ):
            lines[-1].append(piece)
    return [sorted(line, key=lambda each: each.left) for line in lines]


def text_of(line: Line) -> str:
    return normalize("NFC", " ".join(piece.text for piece in line))


def without_margins(pages: Sequence[Page]) -> list[Page]:
    """Drop the lines that stand at the top or the foot of most pages, but for a page number."""

    def key(line: Line) -> tuple[str, int]:
        return _PAGE_NUMBER.sub("#", text_of(line)), round(line[0].y / 12)

    seen: dict[tuple[str, int], set[int]] = defaultdict(set)
    for number, page in enumerate(pages):
        for line in (*page.lines[:6], *page.lines[-4:]):
            seen[key(line)].add(number)
    least = max(2, 0.4 * len(pages))

    def kept(lines: list[Line]) -> list[Line]:
        is_own = [len(seen.get(key(line), ())) < least for line in lines]
        if not any(is_own):
            return []
        end = len(lines) - is_own[::-1].index(True)
        # The last cards of several pages may end alike, with a town or a phone in pairs of digits.
        while end < len(lines) and _goes_on(lines[end - 1][0], lines[end][0]):
            end += 1
        return lines[is_own.index(True) : end]

    return [Page(kept(page.lines), page.rules) for page in pages]


def _goes_on(above: Piece, below: Piece) -> bool:
    is_close = below.y - above.y < 1.5 * below.style.size
    return is_close and below.style == above.style and abs(below.left - above.left) < 2
