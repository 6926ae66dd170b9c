"""Laying out a map of a search: its circle, its hits, the towns around and a scale.

The projection is azimuthal equidistant, so every distance from the centre is true to scale, also
across the date line and at a pole.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from whodoes.geo.circle import MAX_KM, Circle, Point, km_between
from whodoes.geo.gazetteer import gazetteer
from whodoes.model.position import KM_PER, Position

SIZE, RADIUS = 400, 184
"""In the units of the drawing, which are about a pixel each on a phone."""
MAX_TOWNS = 14

_TOGETHER = 16
"""Hits that are closer than this share a marker."""
_MARKER, _LETTER, _LINE = 24, 6.6, 14


class Rectangle(NamedTuple):
    """By its middle."""

    x: float
    y: float
    width: float
    height: float

    def overlaps(self, other: "Rectangle") -> bool:
        across, down = 2 * abs(self.x - other.x), 2 * abs(self.y - other.y)
        return across < self.width + other.width and down < self.height + other.height

    @property
    def is_on_map(self) -> bool:
        return max(2 * abs(self.x) + self.width, 2 * abs(self.y) + self.height) <= SIZE


class Pin(NamedTuple):
    """A hit on this page of the results."""

    number: int
    id: int
    name: str
    position: Position


@dataclass
class Marker:
    x: float
    y: float
    pins: list[Pin]
    box: Rectangle = field(init=False)
    """Where its label is: on the spot, or beside it if another is there."""

    @property
    def is_exact(self) -> bool:
        return self.pins[0].position.is_exact

    @property
    def text(self) -> str:
        first, last, more = self.pins[0].number, self.pins[-1].number, len(self.pins) - 1
        if not more:
            return str(first)
        return f"{first}–{last}" if last - first == more else f"{first} +{more}"


class Label(NamedTuple):
    x: float
    y: float
    name: str
    box: Rectangle


@dataclass(frozen=True)
class Map:
    """The centre is at 0, 0, and north is up."""

    circle: Circle
    markers: list[Marker]
    dots: list[tuple[float, float, bool]]
    """All the hits, and whether each is exact."""
    towns: list[Label]
    scale: tuple[float, str]
    """The length of a bar, and what it stands for."""


def draw(circle: Circle, pins: Sequence[Pin], spots: Sequence[Position]) -> Map:
    scale = _scale(circle)
    taken = [Rectangle(scale[0] / 2 + 8 - SIZE / 2, SIZE / 2 - 16, scale[0] + 16, 32)]
    markers = _markers(circle, pins, taken)
    dots = dict.fromkeys((*project(circle, spot), spot.is_exact) for spot in spots)
    return Map(circle, markers, list(dots), list(_towns(circle, taken)), scale)


def project(circle: Circle, point: Point) -> tuple[float, float]:
    here, there = math.radians(circle.latitude), math.radians(point.latitude)
    east = math.radians(point.longitude - circle.longitude)
    bearing = math.atan2(
        math.sin(east) * math.cos(there),
        math.cos(here) * math.sin(there) - math.sin(here) * math.cos(there) * math.cos(east),
    )
    reach = RADIUS * km_between(circle, point) / circle.km
    return round(reach * math.sin(bearing), 1), round(-reach * math.cos(bearing), 1)


def _markers(circle: Circle, pins: Sequence[Pin], taken: list[Rectangle]) -> list[Marker]:
    markers: list[Marker] = []
    for pin in pins:
        x, y = project(circle, pin.position)
        alike = (each for each in markers if each.is_exact == pin.position.is_exact)
        if near := next((m for m in alike if math.dist((x, y), (m.x, m.y)) < _TOGETHER), None):
            near.pins.append(pin)
        else:
            markers.append(Marker(x, y, [pin]))
    turns = [n * math.pi / 4 for n in range(8)]
    steps = [(r * math.sin(turn), -r * math.cos(turn)) for r in (0, 27, 42, 60) for turn in turns]
    for marker in markers:
        width = max(_MARKER, 7 * len(marker.text) + 12)
        boxes = [Rectangle(marker.x + x, marker.y + y, width, _MARKER) for x, y in steps]
        marker.box = _first_free(boxes, taken) or boxes[0]
    return markers


def _towns(circle: Circle, taken: list[Rectangle]) -> Iterator[Label]:
    """Name the largest towns that there is room for."""
    sheet = replace(circle, km=min(MAX_KM, circle.km * SIZE / 2 / RADIUS))
    named: list[tuple[float, float]] = []
    for town in gazetteer().largest_in(sheet, 20 * MAX_TOWNS):
        x, y = project(circle, town)
        if len(named) == MAX_TOWNS or any(math.dist((x, y), other) < 42 for other in named):
            continue
        width = _LETTER * len(town.name)
        steps = [
            step
            for gap in (4, _MARKER / 2 + 2, _MARKER + 4)
            for side, up in [(gap + width / 2, gap + _LINE / 2)]
            for step in ((side, 0), (-side, 0), (0, -up), (0, up))
        ]
        boxes = [Rectangle(x + across, y + down, width, _LINE) for across, down in steps]
        if max(abs(x), abs(y)) < SIZE / 2 and (box := _first_free(boxes, taken)):
            named.append((x, y))
            yield Label(x, y, town.name, box)


def _first_free(boxes: Sequence[Rectangle], taken: list[Rectangle]) -> Rectangle | None:
    """Return the first that is clear of all others, and mark it as taken."""
    for box in boxes:
        if box.is_on_map and not any(map(box.overlaps, taken)):
            taken.append(box)
            return box
    return None


def _scale(circle: Circle) -> tuple[float, str]:
    radius = circle.km / KM_PER[circle.unit]
    power = 10 ** math.floor(math.log10(radius * 0.4))
    length = max(n * power for n in (1, 2, 5) if n * power <= radius * 0.4001)
    return round(RADIUS * length / radius, 1), f"{length:,g} {circle.unit}"
