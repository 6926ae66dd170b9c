"""Giving an address the position of its town, or none if the town is in doubt.

Each town that the address may name is weighed by its size and by the clues. They compete with
each other, and with the chance that some place is meant that the gazetteer lacks. An address that
this leaves open is weighed again, by where the other addresses of its list are.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from whodoes.geo.circle import Circle, chord, km_between, unit_vector
from whodoes.geo.clues import Clues, towns_spelt
from whodoes.geo.gazetteer import Town, gazetteer
from whodoes.geo.names import name_key
from whodoes.geo.postcodes import plain_postcode
from whodoes.model import Record
from whodoes.model.position import Position, given_position

LIKELY, SURE = 0.8, 0.98
"""From the first probability on a town is taken, and from the second nothing more is asked."""

# The weight of "none of these", for a name that the address gives as its town, for another part of
# it, and for some words of its town. A town of 500 people weighs 150, and one of a million 32,000.
_UNLISTED, _NO_TOWN, _PART_OF_NAME = 10, 150, 3000
_SAME_PLACE_KM = 20
_CITY, _SUBURB_KM = 500_000, 40
_SMALL_COUNTRY_KM2 = 800
_AFTER_NUMBER = re.compile(r"[^\W\d] #?\d+ ([^\d,]{4,30}),")
_LIST_KM = (40, 250)


class Placed(NamedTuple):
    """An address of the same list whose position is known."""

    clues: Clues
    position: Position


class Guess(NamedTuple):
    town: Town
    probability: float


class Neighbours:
    """Where the other addresses of a list are."""

    def __init__(self, placed: Sequence[Placed]) -> None:
        spots: Counter[tuple[str, Position]] = Counter()
        self._by_postcode = defaultdict(list)
        for clues, position in placed:
            # A town's own centre must not vouch for its name, but coordinates may.
            name = "" if position.is_exact else name_key(clues.address.locality or "")
            spots[name, Position(round(position.latitude, 1), round(position.longitude, 1))] += 1
            if postcode := plain_postcode(clues.address.postcode):
                self._by_postcode[clues.country, postcode].append(position)
        self._names = np.array([name for name, _ in spots], object)
        self._points = np.array([unit_vector(position) for _, position in spots]).reshape(-1, 3)
        self._counts = np.sqrt(list(spots.values()))
        middle = self._counts @ self._points
        gaps = np.linalg.norm(self._points - middle / (np.linalg.norm(middle) or 1), axis=1)
        outside = self._counts[gaps > chord(_LIST_KM[1])].sum()
        self._spread = max(0.02, outside / max(1, self._counts.sum()))
        self._weights: dict[tuple[Town, str], float] = {}

    def weight(self, town: Town, clues: Clues, name: str) -> float:
        if (town, name) not in self._weights:
            self._weights[town, name] = self._by_density(town, name)
        same = self._with_postcode(clues)[:20]
        is_there = any(km_between(town, position) < 2 * _SAME_PLACE_KM for position in same)
        return self._weights[town, name] * (1 if not same else 20 if is_there else 0.1)

    def at_postcode(self, clues: Clues) -> Position | None:
        """Return where the others with an address's postcode are, if they agree."""
        same = self._with_postcode(clues)[:20]
        if not same or any(km_between(same[0], other) > _SAME_PLACE_KM for other in same):
            return None
        first = next((position for position in same if position.place), same[0])
        digits = 5 if first.place else 2  # not the very door of another business
        north, east = round(first.latitude, digits), round(first.longitude, digits)
        return Position(north, east, "area", first.place)

    def _with_postcode(self, clues: Clues) -> list[Position]:
        postcode = plain_postcode(clues.address.postcode)
        is_real = len(postcode) > 3 and len(set(postcode)) > 1
        return self._by_postcode.get((clues.country, postcode), []) if is_real else []

    def _by_density(self, town: Town, name: str) -> float:
        """A list of one county speaks strongly for a town in it, and a worldwide one hardly."""
        counts = self._counts * (self._names != name_key(name))
        if not (total := counts.sum()):
            return 1
        gaps = np.linalg.norm(self._points - unit_vector(town), axis=1)
        near, wide = (counts[gaps < chord(km)].sum() / (total + 1) for km in _LIST_KM)
        return float(self._spread + 1 / (total + 1) + 100 * near + 3 * wide)


@lru_cache(maxsize=2500)
def sure_position(clues: Clues) -> Position | None:
    """Return an address's position, if the address alone settles it."""
    guess = _guess(clues, None)
    return _position(clues, guess.town) if guess and guess.probability >= SURE else None


def needs_neighbours(clues: Clues) -> bool:
    """Whether the other addresses of its list might change where an address is put."""
    if sure_position(clues):
        return False
    return bool(clues.address.postcode) or any(towns_spelt(name) for name, _ in _names(clues))


def geocode(addresses: Sequence[Clues], placed: Sequence[Placed] = ()) -> list[Position | None]:
    """Return a position for each address of one list. `placed` are more of that list's."""
    found = list(map(sure_position, addresses))
    if all(found):
        return found
    sure = [Placed(clues, at) for clues, at in zip(addresses, found, strict=True) if at]
    neighbours = Neighbours([*placed, *sure])
    return [own or _second_try(c, neighbours) for c, own in zip(addresses, found, strict=True)]


def record_positions(records: Sequence[Record]) -> list[Position | None]:
    """Return each record's own coordinates, or else those of its town."""
    found = list(map(given_position, records))
    asked = {
        number: Clues.of(record, record.address, record.phones, "")
        for number, record in enumerate(records)
        if record.address and not found[number]
    }
    for number, position in zip(asked, geocode(list(asked.values())), strict=True):
        found[number] = position
    return found


def _second_try(clues: Clues, neighbours: Neighbours) -> Position | None:
    if guess := _guess(clues, neighbours):
        return _position(clues, guess.town)
    return neighbours.at_postcode(clues) or _small_area(clues) or _dialling_area(clues)


def _guess(clues: Clues, neighbours: Neighbours | None) -> Guess | None:
    for name, doubt in _names(clues):
        if not (weights := clues.towns_called(name)):
            continue
        if (best := _best(weights, doubt)).probability < 0.997:
            weights = {
                town: weight
                * clues.further_weight(town, name)
                * (neighbours.weight(town, clues, name) if neighbours else 1)
                for town, weight in weights.items()
                if weight > doubt / 10_000
            }
            best = _best(weights, doubt) if weights else best
        if best.probability >= LIKELY:
            return best
    return None


def _names(clues: Clues) -> Iterator[tuple[str, float]]:
    """Yield what may be the town's name, each with the weight against its being a known town."""
    address = clues.address
    if address.locality:
        # A name that many towns have is also that of many places too small to be listed.
        yield address.locality, _UNLISTED * max(1, len(towns_spelt(address.locality))) ** 0.7
    yield from ((part, _NO_TOWN) for part in clues.other_parts)
    areas = gazetteer().regions(address.region) if address.region else []
    if address.region and not any(area.country == clues.country for area in areas):
        yield address.region, _NO_TOWN  # lists often give a suburb as the town, and its city here
    if address.region and not address.locality:  # "45 Main Street Suite 2 Fraser, CO"
        yield from ((name, _NO_TOWN) for name in _AFTER_NUMBER.findall(address.text[-300:])[-1:])
    words = [] if clues.named_areas else re.split("[ -]+", address.locality or "")[:8]
    for length in range(len(words) - 1, 0, -1):  # "Berlin-Mitte", "North Leeds"
        for part in dict.fromkeys((" ".join(words[:length]), " ".join(words[-length:]))):
            if len(name_key(part)) > 3:  # not "Saint" or "North" alone
                yield part, _PART_OF_NAME


def _best(weights: Mapping[Town, float], doubt: float) -> Guess:
    best = max(weights, key=weights.__getitem__)
    least = weights[best] / 10_000
    others = ((t, w) for t, w in weights.items() if w >= least and t is not best)
    close = weights[best] + sum(w for t, w in others if km_between(t, best) < _SAME_PLACE_KM)
    return Guess(best, close / (sum(weights.values()) + doubt))


def _position(clues: Clues, town: Town) -> Position:
    """A suburb or a village that the address also names is nearer the truth than its town."""
    region = clues.address.region or ""
    is_state = any(area.country == town.country for area in gazetteer().regions(region))
    reach = _SUBURB_KM if town.population >= _CITY else _SAME_PLACE_KM
    for part in [*clues.other_parts, *([] if is_state or not region else [region])]:
        inside = [
            other
            for other, spelt in towns_spelt(part).items()
            if spelt > 0.1 and other.country == town.country
            if km_between(other, town) < reach or any(a.holds(other) for a in clues.named_areas)
        ]
        if len(inside) == 1 and inside[0].population < town.population:
            town = inside[0]
            break
    return Position(town.latitude, town.longitude, "town", gazetteer().label(town))


def _dialling_area(clues: Clues) -> Position | None:
    """For a town that the gazetteer lacks, return that of its phone, if the address allows it."""
    if not (clues.address.locality and clues.country and len(clues.dialling_areas) == 1):
        return None
    [area] = clues.dialling_areas
    towns = (
        gazetteer().largest_in(Circle(area.latitude, area.longitude, 0.01), 1) if area.km else []
    )
    # A city's code is also that of head offices and mobiles, far beyond it.
    if towns and towns[0].population < _CITY and clues.weight(towns[0]) >= 1:
        return Position(area.latitude, area.longitude, "area", gazetteer().label(towns[0]))
    return None


def _small_area(clues: Clues) -> Position | None:
    """Return the middle of a municipality or a country that is no larger than a city."""
    known = gazetteer()
    if not (country := known.countries.get(clues.country or "")):
        return None
    if country.km2 <= _SMALL_COUNTRY_KM2:
        for town in known.towns(country.capital):
            if town.country == country.code:
                return Position(town.latitude, town.longitude, "area", country.name)
    name = clues.address.locality or ""
    middles = [
        Town(name, area.latitude, area.longitude, 0, area.country, area.state, None, 0)
        for area in clues.named_areas
        if 0 < area.km <= _SAME_PLACE_KM
    ]
    fitting = [middle for middle in middles if clues.weight(middle) >= 1]
    rivals = [town for town in known.towns(name) if clues.weight(town) >= 1]
    if len(fitting) != 1 or len(middles) < len(clues.named_areas) or rivals:
        return None
    return Position(fitting[0].latitude, fitting[0].longitude, "area", known.label(fitting[0]))
