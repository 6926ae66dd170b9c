"""Where a business is, and how exactly that is known."""

from dataclasses import dataclass
from typing import Any, Literal

from whodoes.model.record import Record

Unit = Literal["km", "mi"]
KM_PER: dict[Unit, float] = {"km": 1.0, "mi": 1.609344}

Precision = Literal["exact", "town", "area"]
"""Coordinates from its source or a person; its town's centre; or a point in the same postcode,
municipality or very small country."""

GEONAMES = "GeoNames (geonames.org), CC BY 4.0"
"""The credit that positions from the gazetteer must carry."""


@dataclass(frozen=True, slots=True)
class Position:
    """Degrees north and east (WGS 84)."""

    latitude: float
    longitude: float
    precision: Precision = "exact"
    place: str | None = None
    """The town or area in the gazetteer whose centre it is."""

    @property
    def is_exact(self) -> bool:
        return self.precision == "exact"

    @property
    def credit(self) -> str | None:
        return GEONAMES if self.place else None


@dataclass(frozen=True, slots=True)
class Distance:
    """From the centre of a search, as the crow flies."""

    km: float
    unit: Unit = "km"
    """The one that the search was given."""

    @property
    def in_unit(self) -> float:
        return round(self.km / KM_PER[self.unit], 1)

    def worded(self, position: Position | None) -> str:
        """Return "3.2 km", or for the centre of a town, "about 3 km"."""
        if position is None or position.is_exact:
            return f"{self.in_unit:,.1f} {self.unit}"
        return f"about {self.in_unit:,.0f} {self.unit}" if self.in_unit >= 1 else "in town"


def given_position(record: Record) -> Position | None:
    """Return the coordinates that a record's source, or a person, gave it."""
    if record.latitude is None or record.longitude is None:
        return None
    return Position(record.latitude, record.longitude)


def distance_json(distance: Distance | None) -> dict[str, float | None]:
    return {
        "distance_km": round(distance.km, 1) if distance else None,
        "distance_mi": distance.in_unit if distance and distance.unit == "mi" else None,
    }


def position_json(position: Position | None) -> dict[str, Any]:
    """Return the keys that a position has in a record, a provider or a branch."""
    return {
        "latitude": position and position.latitude,
        "longitude": position and position.longitude,
        "position_precision": position and position.precision,
        "position_place": position and position.place,
        "position_credit": position and position.credit,
    }
