"""Coordinates from the markers that a page's scripts put on a map, and from its meta tags."""

import html
import json
import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace

from whodoes.extract.html.document import Document
from whodoes.extract.values.coordinates import NOWHERE, Point, point, point_in_text
from whodoes.model import Record

MAX_NAMES = 500
_REACH = 400
"""The most characters between a name and its marker's position."""

_PAIR = re.compile(
    r"""(?<![\w.-])(-?\d{1,3}\.\d{3,})["']?\s*,\s*"""
    r"""(?:["']?(lat|lo?ng|lon)\w*["']?\s*:\s*)?["']?(-?\d{1,3}\.\d{3,})(?![\w.])""",
    re.IGNORECASE,
)
_MENTION = re.compile(r"[mM]arker|[lL]at[LiI\"':]|[lL]ocations|Placemark")
_LONGITUDE_FIRST = re.compile(r"(?i)(?:lnglat|lonlat|coordinates)\W*$")
_VIEW = re.compile(r"(?i)(?:setview|cent(?:er|re)|bounds|panto|flyto)[\w\W]{0,45}$")
_ANOTHER_MARKER = re.compile(r"[\]}]\s*,\s*(?:[\"'\w]+\s*:\s*)?[\[{]|\)\s*;|[mM]arker\s*\(")


def with_markers(page: Document, records: Sequence[Record]) -> list[Record]:
    """Give each record with no coordinates those of the one marker that bears its name."""
    if all(record.latitude is not None for record in records):
        return list(records)
    scripts = [(text, pairs) for text in _scripts(page) if (pairs := list(_PAIR.finditer(text)))]
    names = [record.name for record in records]
    placed = list(records)
    for at, record in enumerate(records[:MAX_NAMES] if scripts else ()):
        if record.latitude is None and names.count(record.name) == 1:
            found = {x for text, pairs in scripts for x in _named(record.name, text, pairs)}
            if len(found) == 1:
                latitude, longitude = found.pop()
                placed[at] = replace(record, latitude=latitude, longitude=longitude)
    if len(records) == 1 and records[0].kind == "profile" and placed[0].latitude is None:
        latitude, longitude = _only_marker(page)  # a directory's meta tags are about itself
        return [replace(records[0], latitude=latitude, longitude=longitude)]
    return placed


def own_point(page: Document) -> Point:
    """Return the place of a company's own page: its only marker, or else its meta tags."""
    if (found := _only_marker(page)) != NOWHERE:
        return found
    if text := page.first_meta("geo.position", "icbm"):
        return point_in_text(text)
    return point(
        *(page.first_meta(f"place:location:{x}", f"og:{x}") for x in ("latitude", "longitude"))
    )


def _only_marker(page: Document) -> Point:
    pairs = (pair for text in _scripts(page) if "arker" in text for pair in _PAIR.finditer(text))
    found = {_point(pair): _is_view(pair) for pair in pairs}
    markers = [each for each, is_view in found.items() if not is_view or len(found) == 1]
    return markers[0] if len(markers) == 1 else NOWHERE


def _scripts(page: Document) -> Iterator[str]:
    texts = (script.node.text() for script in page.layout.tagged("script"))
    return (text for text in texts if len(text) < 2**20 and _MENTION.search(text))


def _named(name: str, text: str, pairs: Sequence[re.Match[str]]) -> Iterator[Point]:
    """Yield the positions that stand in one item or statement with a name."""
    for spelling in {name, json.dumps(name)[1:-1], html.escape(name), name.replace("'", "\\'")}:
        at = text.find(spelling)
        for _ in range(5):
            if at < 0:
                break
            end, next_pair = at + len(spelling), bisect(pairs, at, key=re.Match.start)
            is_whole = text[at - 1] in "\"'`>" and text[end : end + 1] in "\"'`<\\"
            near = [
                pair
                for pair in pairs[max(next_pair - 1, 0) : next_pair + 1]
                if (span := (pair.end(), at) if pair.end() <= at else (end, pair.start()))
                and span[1] - span[0] < _REACH
                and not (_ANOTHER_MARKER.search(text, *span) or _is_view(pair))
            ]
            if is_whole and len(near) == 1 and (found := _point(near[0])) != NOWHERE:
                yield found
            at = text.find(spelling, end)


def _before(pair: re.Match[str]) -> str:
    return pair.string[max(pair.start() - 60, 0) : pair.start()]


def _is_view(pair: re.Match[str]) -> bool:
    return bool(_VIEW.search(re.split(r"[;)]", _before(pair))[-1]))


def _point(pair: re.Match[str]) -> Point:
    is_reversed = pair[2].lower() == "lat" if pair[2] else _LONGITUDE_FIRST.search(_before(pair))
    return point(pair[3], pair[1]) if is_reversed else point(pair[1], pair[3])
