"""From a place and a distance as a person types them to a circle."""

import logging
import re
from collections.abc import Sequence

from rapidfuzz import fuzz, process

from whodoes.errors import AmbiguousPlaceError, NotFoundError, Setting, UsageError
from whodoes.geo.circle import Circle, km_between, parse_distance
from whodoes.geo.gazetteer import Town, gazetteer
from whodoes.geo.names import name_key, spellings

log = logging.getLogger(__name__)

DEFAULT_RADIUS = "50km"
MAX_PLACE = 200
MAX_CANDIDATES = 10

_DEGREES = r"([-+−]?\d{1,3}(?:\.\d+)?)°? ?"
_POINT = re.compile(rf"(?:[^()]*\()?{_DEGREES}([NS])?(?: ?[,;] ?| ){_DEGREES}([EW])?\)?", re.I)
_SAME_PLACE_KM = 15
_NOTABLE = 10_000
_DOMINANT = 20
"""A town is taken to be meant if it has this many times the people of any namesake."""


def circle_around(place: str, within: str | None = None) -> Circle:
    """Return the circle for a town such as "Leeds, GB", or for "LATITUDE,LONGITUDE".

    `within` is a distance with its unit. An ambiguous town raises `AmbiguousPlaceError`, whose
    candidates can each be given as `place`.
    """
    km, unit = parse_distance(within or DEFAULT_RADIUS)
    if len(place := " ".join(place.split())) > MAX_PLACE:
        raise UsageError("%s takes up to %s characters.", Setting("near"), MAX_PLACE)
    if found := _POINT.fullmatch(place):
        north, east = (
            float(found[n].replace("−", "-")) * (-1 if found[n + 1] in tuple("SsWw") else 1)
            for n in (1, 3)
        )
        return Circle(north, east, km, place if "(" in place else "", unit)
    if not (towns := _towns_called(place)) or _is_a_region(place, towns):
        raise _unknown(place)
    if not (town := _meant(towns)):
        largest = [town for town in towns if not _is_part_of_larger(town, towns)]
        raise AmbiguousPlaceError(place, list(map(_typed, largest[:MAX_CANDIDATES])), len(largest))
    label = _typed(town)
    if rivals := [t for t in towns if t.population >= _NOTABLE and km_between(t, town) > 100]:
        log.info('Taking "%s" to mean "%s", and not "%s".', place, label, _typed(rivals[0]))
    return Circle(town.latitude, town.longitude, km, label, unit)


def _towns_called(place: str) -> dict[Town, bool]:
    """Read a name and then any of its county, state and country, with commas or without."""
    name, *wider = [part.strip() for part in place.split(",") if part.strip()] or [""]
    words = name.split()
    readings = [(place, []), (name, wider)]
    for cut in range(len(words) - 1, max(0, len(words) - 5), -1):
        readings += [(" ".join(words[:cut]), [" ".join(words[cut:]), *wider])]
        readings += [(" ".join(words[:cut]), [*words[cut:], *wider])]
    # Other spellings come last, since they drop a final "GB" or "WA".
    readings += [(form, wider) for form in spellings(name) if not re.search(r" [A-Z]{2}$", name)]
    for form, parts in readings:
        towns = gazetteer().towns(form)
        if found := {t: main for t, main in towns.items() if all(_is_in(t, p) for p in parts)}:
            # Many a town was once called what others are called today.
            least = max((town.population for town, main in found.items() if main), default=-1)
            return {t: main for t, main in found.items() if main or t.population > least}
    return {}


def _is_a_region(place: str, towns: dict[Town, bool]) -> bool:
    """Whether a name is that of a state or a country, which only some small towns share."""
    if any(town.population > (_NOTABLE if main else 100_000) for town, main in towns.items()):
        return False
    states = [area for area in gazetteer().regions(place) if not area.km]
    is_capital = any(area.holds(town) and towns[town] for area in states for town in towns)
    return (
        len(name_key(place)) > 1 and not is_capital and bool(states or gazetteer().country(place))
    )


def _is_in(town: Town, wider: str) -> bool:
    known = gazetteer()
    own = [area for area in known.regions(wider) if area.country == town.country]
    names = map(name_key, (town.county or "", known.state_name(town.country, town.state)))
    if name_key(wider) in names or any(area.holds(town) for area in own):
        return True
    # "Wales" stands for GB in an address, but here it names a part of it.
    return known.country(wider) == town.country and (not own or len(wider) <= 3)


def _meant(towns: dict[Town, bool]) -> Town | None:
    def weight(town: Town) -> float:
        return (town.population + 500) * (1 if towns[town] else 0.2)

    best = max(towns, key=weight)
    rivals = (town for town in towns if km_between(town, best) > _SAME_PLACE_KM)
    return best if weight(best) >= _DOMINANT * max(map(weight, rivals), default=0) else None


def _is_part_of_larger(town: Town, towns: dict[Town, bool]) -> bool:
    larger: Sequence[Town] = list(towns)[: list(towns).index(town)]
    return any(km_between(town, other) <= _SAME_PLACE_KM for other in larger)


def _typed(town: Town) -> str:
    """Return the shortest text that finds this town again."""
    label = gazetteer().label(town)
    in_county = label.replace(town.name, f"{town.name}, {town.county}", 1) if town.county else label
    for text in (label, in_county):
        if (towns := _towns_called(text)) and _meant(towns) == town:
            return text
    return f"{re.sub('[()]', '', label)} ({town.latitude:.7g},{town.longitude:.7g})"


def _unknown(place: str) -> NotFoundError:
    known = gazetteer()
    name, _, wider = place.partition(",")
    others = list(_towns_called(name))[:3]
    if _is_a_region(place, {}):
        return NotFoundError(
            "%r is a region or a country, and a distance needs a centre. Name a town in it, or "
            "filter with %s.",
            place,
            Setting("place"),
        )
    if not others and name.strip():
        country = known.country(wider.rpartition(",")[2].strip())
        towns = known.larger_than(1000 if country else 20_000, country)
        names = [name_key(town.name) for town in towns]
        alike = process.extract(name_key(name), names, scorer=fuzz.ratio, score_cutoff=80, limit=3)
        others = [towns[at] for *_, at in alike]
    hint = f" Did you mean {' or '.join(repr(_typed(town)) for town in others)}?" if others else ""
    return NotFoundError(
        f"No town is known as {place!r}.{hint} Give a town of 500 people or more, as in "
        "'Leeds, GB', or a latitude and a longitude, as in 53.8,-1.55."
    )
