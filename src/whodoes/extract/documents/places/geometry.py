"""One point for a geometry in GeoJSON, Esri JSON, WKB or WKT."""

import math
import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from whodoes.extract.values.coordinates import NOWHERE, Point, point

WEB_MERCATOR = re.compile(
    r'EPSG:+(?:3857|900913)"|"(?:latestW|w)kid"\s*:\s*(?:102100|3857)\b|"code"\s*:\s*3857\b'
)
"""How GeoJSON, Esri JSON and GeoParquet name the one projection that is converted."""

_RADIUS = 6_378_137
_MAX_VERTICES = 10_000
_MAX_DEPTH = 6
_WKT_PAIR = re.compile(r"[(,]\s*(-?[\d.]+)\s+(-?[\d.]+)")
_HEX = re.compile(r"0[01](?:[0-9a-fA-F]{2}){20,}")


def point_of(geometry: Any, *, is_mercator: bool = False) -> Point:
    """Return a point as it is, and the middle of any other shape's bounds."""
    with suppress(ValueError, TypeError, LookupError, OverflowError, struct.error):
        pairs = [(float(x), float(y)) for x, y in islice(_vertices(geometry, 0), _MAX_VERTICES)]
        return middle([_degrees(*pair) for pair in pairs] if is_mercator else pairs)
    return NOWHERE


def middle(pairs: Sequence[tuple[float, float]]) -> Point:
    """Return the middle of some pairs of longitude and latitude."""
    if not pairs:
        return NOWHERE
    xs, ys = zip(*pairs, strict=True)
    x = xs[0] if 180 < max(xs) - min(xs) <= 360 else (min(xs) + max(xs)) / 2  # across the date line
    return point(round((min(ys) + max(ys)) / 2, 7), round(x, 7))


def _degrees(x: float, y: float) -> tuple[float, float]:
    return math.degrees(x / _RADIUS), math.degrees(math.atan(math.sinh(y / _RADIUS)))


def _vertices(value: Any, depth: int) -> Iterator[Sequence[Any]]:
    if depth > _MAX_DEPTH:
        return
    if isinstance(value, Mapping):
        if "x" in value:
            yield value["x"], value["y"]
        elif "xmin" in value:
            yield from ((value["xmin"], value["ymin"]), (value["xmax"], value["ymax"]))
        for key in ("coordinates", "geometries", "rings", "paths", "points"):
            yield from _vertices(value.get(key), depth + 1) if key in value else ()
    elif isinstance(value, list) and value:
        if isinstance(value[0], list | Mapping):
            for inner in value:
                yield from _vertices(inner, depth + 1)
        else:
            yield value[:2]
    elif isinstance(value, bytes):
        yield from _wkb(value)
    elif isinstance(value, str):
        yield from _wkb(bytes.fromhex(value)) if _HEX.fullmatch(value) else _WKT_PAIR.findall(value)


def _wkb(data: bytes) -> Iterator[tuple[float, ...]]:
    """Yield the vertices of a geometry's first part and outer ring, in ISO or PostGIS form."""
    at = 0
    for _ in range(_MAX_DEPTH):
        order = "<" if data[at] else ">"
        [code] = struct.unpack_from(f"{order}I", data, at + 1)
        at += 9 if code & 0x2000_0000 else 5  # an SRID follows
        iso, kind = divmod(code & 0xFFFF, 1000)
        width = 8 * (2 + (iso + 1) // 2 + (code >> 30).bit_count())
        if kind > 3:  # a collection
            at += 4
            continue
        at += 4 * (kind - 1)
        [count] = struct.unpack_from(f"{order}I", data, at - 4) if kind > 1 else [1]
        yield from (struct.unpack_from(f"{order}2d", data, at + n * width) for n in range(count))
        return
