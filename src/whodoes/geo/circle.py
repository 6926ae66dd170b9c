"""Distances on the globe, and circles around a point."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from whodoes.errors import Setting, UsageError
from whodoes.model.position import KM_PER, Distance, Unit

EARTH_KM = 6371.0088
"""The mean radius. Treating the earth as a sphere is wrong by 0.6% at most."""
MAX_KM = 20_016
"""Half of the way round, which reaches everywhere."""

_DISTANCE = re.compile(
    r"(?P<number>\d{1,3}(?:,\d{3})+|\d{0,9}[.,]?\d{1,9}) ?"
    r"(?:(?P<km>kms?|kilomet(?:er|re)s?)|(?P<mi>mi|miles?)|(?P<m>m|met(?:er|re)s?))"
)
_MILES_UP_TO = 100
"""Some people write "30m" for miles, and nobody searches within so few metres."""


class Point(Protocol):
    @property
    def latitude(self) -> float: ...
    @property
    def longitude(self) -> float: ...


class Box(NamedTuple):
    """Degrees, in the order of GeoJSON and Overture. West is never greater than east."""

    west: float
    south: float
    east: float
    north: float


@dataclass(frozen=True, slots=True)
class Circle:
    """Everything within a distance of a point, as the crow flies."""

    latitude: float
    longitude: float
    km: float
    place: str = ""
    """The name of the centre, in a form that can be typed back."""
    unit: Unit = "km"
    """The unit that the radius was given in, and that distances are shown in."""

    def __post_init__(self) -> None:
        if not (abs(self.latitude) <= 90 and abs(self.longitude) <= 180):
            raise UsageError(
                f"{self.latitude:g},{self.longitude:g} is not on the globe. Give the latitude "
                "(-90 to 90) and then the longitude (-180 to 180)."
            )
        if not self.km > 0:
            raise UsageError("%s must be above 0, such as 5km.", Setting("within"))
        if self.km > MAX_KM:
            raise UsageError("%s is at most %s km.", Setting("within"), f"{MAX_KM:,}")
        if not self.place:
            object.__setattr__(self, "place", f"{self.latitude:.7g},{self.longitude:.7g}")

    def __str__(self) -> str:
        return f"within {self.radius} of {self.place}"

    def __contains__(self, point: Point) -> bool:
        return km_between(self, point) <= self.km

    @property
    def radius(self) -> str:
        """The radius as it can be typed back, such as "30 mi"."""
        return f"{self.km / KM_PER[self.unit]:g} {self.unit}"

    def distance_to(self, point: Point) -> Distance:
        return Distance(km_between(self, point), self.unit)

    @property
    def boxes(self) -> tuple[Box, ...]:
        """The bounding box, in two parts if the circle crosses the date line."""
        angle = self.km / EARTH_KM
        south, north = (self.latitude + sign * math.degrees(angle) for sign in (-1, 1))
        if south <= -90 or north >= 90:  # it holds a pole, and so every longitude
            return (Box(-180, max(south, -90), 180, min(north, 90)),)
        sine = math.sin(angle) / math.cos(math.radians(self.latitude))
        half = math.degrees(math.asin(min(1, sine)))
        west, east = self.longitude - half, self.longitude + half
        if west < -180 or east > 180:
            west, east = (west + 360, east) if west < -180 else (west, east - 360)
            return Box(west, south, 180, north), Box(-180, south, east, north)
        return (Box(west, south, east, north),)


def parse_distance(text: str) -> tuple[float, Unit]:
    """Return a distance such as "50km", "500m" or "30 miles" in km, and the unit to show."""
    if not (found := _DISTANCE.fullmatch(text.strip().lower())):
        raise UsageError(
            "%s takes a distance with its unit, such as 50km or 30mi, and not %r.",
            Setting("within"),
            text[:40],
        )
    number = float(re.sub(r"(?<=\d),(?=\d{3}(?:,|$))", "", found["number"]).replace(",", "."))
    if found["m"] == "m" and 0 < number <= _MILES_UP_TO:
        raise UsageError(
            "%s %s may mean miles or metres. Write %s or %s.",
            *(Setting("within"), found[0], f"{number:g}mi", f"{number / 1000:g}km"),
        )
    unit: Unit = "mi" if found["mi"] else "km"
    return number / 1000 if found["m"] else number * KM_PER[unit], unit


def unit_vector(point: Point) -> tuple[float, float, float]:
    """Return a point in three dimensions, where neither the date line nor a pole is special."""
    north, east = math.radians(point.latitude), math.radians(point.longitude)
    return math.cos(north) * math.cos(east), math.cos(north) * math.sin(east), math.sin(north)


def chord(km: float) -> float:
    """Return the straight distance between the unit vectors of two points that are `km` apart."""
    return 2 * math.sin(min(km / EARTH_KM, math.pi) / 2)


def km_between(one: Point, other: Point) -> float:
    straight = math.dist(unit_vector(one), unit_vector(other))
    return 2 * EARTH_KM * math.asin(min(1, straight / 2))
