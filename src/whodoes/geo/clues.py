"""What a record says of where it is, besides its town's name, as weights for and against a town.

Each weight is a likelihood ratio: how much likelier the clue is if that town is meant.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

from phonenumbers import COUNTRY_CODE_TO_REGION_CODE

from whodoes.geo.circle import Circle
from whodoes.geo.gazetteer import Area, Town, gazetteer
from whodoes.geo.names import spellings, unspaced_parts
from whodoes.geo.postcodes import fits_country, postcode_areas
from whodoes.model import Address, Record

_NEAR_KM = 25
_MAX_PARTS = 8
_NOTABLE = 10_000
_SEPARATORS = re.compile(r"[,;،、|·•/()\n]| [–-] ")
_ENDING = re.compile(r"(?:https?://)?[^/?#]{1,250}\.([A-Za-z]{2})(?:[:/?#]|$)")
# Countries whose domains are sold to the whole world.
_VANITY = frozenset({"AI", "CC", "CO", "FM", "GG", "IO", "LY", "ME", "NU", "SH", "TK", "TO", "TV"})


@dataclass(frozen=True)
class Clues:
    """One office of a record."""

    address: Address
    phones: tuple[str, ...] = ()
    endings: tuple[str, ...] = ()
    """The two-letter domains of its website, its mailboxes and the site that lists it."""

    @classmethod
    def of(cls, record: Record, address: Address, phones: Sequence[str], site: str = "") -> Self:
        links = (record.website or "", *record.emails[:2], site)
        endings = (found[1] for link in links if (found := _ENDING.match(link)))
        return cls(address, tuple(phones), tuple(endings))

    @cached_property
    def country(self) -> str | None:
        return gazetteer().country(self.address.country) if self.address.country else None

    @cached_property
    def other_parts(self) -> list[str]:
        """The address's other parts that may name a town or a suburb, from its end."""
        address = self.address
        parts = [part.strip() for part in _SEPARATORS.split(address.text[-300:])]
        if address.postcode:
            parts = [part.replace(address.postcode, "").strip() for part in parts]
        within = [
            x for text in (address.locality, address.text) for x in unspaced_parts(text or "")
        ]
        return [
            part
            for part in dict.fromkeys([*reversed(within), *reversed(parts)])
            if part not in (address.locality, address.region, address.country)
            and len(part) > (3 if part.isascii() else 1)
            and not any(map(str.isdigit, part))
            # "Guatemala" or "México" after a village is its country, and not the capital.
            and not (
                address.locality and self.country and gazetteer().country(part) == self.country
            )
        ][:_MAX_PARTS]

    @cached_property
    def named_areas(self) -> list[Area]:
        """The states or counties that have the name which the address gives as its town."""
        areas = gazetteer().regions(name) if len(name := self.address.locality or "") > 2 else []
        return [area for area in areas if area.country == self.country]

    def weight(self, town: Town) -> float:
        """By the country, region and postcode."""
        return self._by_country(town) * self._by_region(town) * self._by_postcode(town)

    def towns_called(self, name: str) -> Mapping[Town, float]:
        """Return the towns that a name may be, weighed by size, country, region and postcode."""
        at, codes = self.address, tuple(phone[:4] for phone in self.phones[:3])
        return _weighed(name, at.region, at.postcode, at.country, codes, self.endings)

    def further_weight(self, town: Town, name: str) -> float:
        """By the phone's area, and by other towns in the address. They take longer to look up."""
        others = (towns_spelt(part) for part in self.other_parts if part != name)
        near = (Area.around(other, _NEAR_KM) for towns in others for other in towns)
        is_beside = any(area.holds(town) for area in near)
        areas = self.dialling_areas
        by_phone = _ratio(areas, town, 30 if areas and areas[0].km else 6, 0.4)
        return by_phone * (10 if is_beside else 1)

    @cached_property
    def dialling_areas(self) -> list[Area]:
        known = gazetteer()
        for phone in self.phones[:2]:
            if countries := _countries_of(phone):
                return _areas_called(known.dialling_area(phone) or "", countries)
        return []

    @cached_property
    def _hinted_countries(self) -> list[tuple[Sequence[str], float, float]]:
        phones = {code for phone in self.phones for code in _countries_of(phone)}
        endings = {ending.upper().replace("UK", "GB") for ending in self.endings}
        sites = endings.intersection(gazetteer().countries) - _VANITY
        hints = [(list(phones), 8.0, 0.01), (list(sites), 5.0, 0.1)]
        return [hint for hint in hints if hint[0]]

    def _by_country(self, town: Town) -> float:
        if self.country == town.country:
            return 1
        # A stated country may have been guessed from a state's letters, so the rest still counts.
        weight = 1e-6 if self.country else 0.2
        for countries, hit, miss in self._hinted_countries:
            weight *= hit if town.country in countries else miss
        if self.address.postcode and not fits_country(self.address.postcode, town.country):
            weight *= 0.02
        return weight

    def _by_region(self, town: Town) -> float:
        if not (region := self.address.region):
            return 1
        everywhere = gazetteer().regions(region)
        areas = [area for area in everywhere if area.country == town.country]
        if any(area.holds(town) for area in areas):
            return 20
        namesakes = towns_spelt(region)
        if town in namesakes:  # "Buenos Aires" is not in the province of that name
            return 3
        is_beside = any(Area.around(other, _NEAR_KM).holds(town) for other in namesakes)
        if any(not area.km for area in areas):
            return 0.02 if is_beside or _borders(town, areas) else 1e-4
        if is_beside:
            return 10
        return 0.02 if areas else 0.1 if everywhere and not self.country else 1

    def _by_postcode(self, town: Town) -> float:
        if not self.address.postcode:
            return 1
        areas = postcode_areas(self.address.postcode, town.country)
        # A state repeats what its postcodes say, and is less often wrong.
        is_repeated = self.address.region and areas and not areas[0].km
        return _ratio(areas, town, *((1.5, 0.5) if is_repeated else (15, 0.005)))


@lru_cache(maxsize=5000)
def _weighed(
    name: str,
    region: str | None,
    postcode: str | None,
    country: str | None,
    phones: tuple[str, ...],
    endings: tuple[str, ...],
) -> Mapping[Town, float]:
    if not (towns := towns_spelt(name)):
        return towns
    clues = Clues(Address("", None, region, postcode, country), phones, endings)
    likely = [town for town in towns if town.country == clues.country] or towns
    return {t: (t.population + 300) ** 0.75 * towns[t] * clues.weight(t) for t in likely}


def _borders(town: Town, areas: Sequence[Area]) -> bool:
    """Whether a city reaches to one of the areas, as Bogotá does to the department around it."""
    if town.population <= 100_000:
        return False
    around = gazetteer().largest_in(Circle(town.latitude, town.longitude, _NEAR_KM), 20)
    return any(area.holds(other) for other in around for area in areas)


def _ratio(areas: Sequence[Area], town: Town, hit: float, miss: float) -> float:
    return 1 if not areas else hit if any(area.holds(town) for area in areas) else miss


@lru_cache(maxsize=2000)
def towns_spelt(name: str) -> dict[Town, float]:
    """Return the towns that a name may be, each with how likely it is to be written so."""
    found: dict[Town, float] = {}
    for form in dict.fromkeys(spellings(name[:100])):
        towns = gazetteer().towns(form)
        taken = {town.country for town, is_main in towns.items() if is_main}
        notable = {(t.country, t.state) for t in towns if towns[t] and t.population > _NOTABLE}
        for town, is_main in towns.items():
            # A large town is often written in another language. A small one's other names are old.
            # A city is also listed under the names of the towns around it.
            is_large = town.population > 100_000 and (town.country, town.state) not in notable
            is_usual = is_main or not form.isascii() or is_large
            use = 1 if is_usual else 0.02 if town.country in taken else 0.3
            found.setdefault(town, use * (1 if form == name else 0.3))
    return found or dict.fromkeys(gazetteer().misspelt(name), 0.005)


def _countries_of(phone: str) -> tuple[str, ...]:
    if not (phone.startswith("+") and phone[1:].isascii() and phone[1:].isdigit()):
        return ()
    codes = (COUNTRY_CODE_TO_REGION_CODE.get(int(phone[1:end])) for end in (2, 3, 4))
    return tuple(next(filter(None, codes), ()))


@lru_cache(maxsize=2000)
def _areas_called(name: str, countries: tuple[str, ...]) -> list[Area]:
    """Read a dialling area such as "Ohio", "Leeds", "Akron, OH" or "Campinas - SP"."""
    known = gazetteer()
    first, *others = (part.strip() for part in _SEPARATORS.split(name))
    regions = [a for a in known.regions((others or [first])[-1]) if a.country in countries]
    towns = [
        town
        for town in known.towns(first)
        if town.country in countries and (not regions or any(a.holds(town) for a in regions))
    ]
    if regions and not (others and towns):
        return regions
    return [Area.around(town, _NEAR_KM) for town in towns[:3]]
