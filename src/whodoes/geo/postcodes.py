"""The part of a country that a postcode is in."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

from whodoes.geo.gazetteer import Area, gazetteer

_NUMBERED_BY_REGION = ("FR", "TH", "TR")
"""Here a postcode starts with its region's ISO code."""
_TOWN_AREA_KM = 60


def plain_postcode(postcode: str | None) -> str:
    """Return a postcode without spaces, or a country's letters as in "D-40212"."""
    return re.sub(r"^[A-Z]{1,2}-(?=\d{4})|[ -]", "", (postcode or "").upper())


@lru_cache(maxsize=5000)
def fits_country(postcode: str, country: str) -> bool:
    pattern = known.postcode.strip() if (known := gazetteer().countries.get(country)) else ""
    forms = postcode.upper(), plain_postcode(postcode)
    return not pattern or any(re.match(pattern, form) for form in forms)


@lru_cache(maxsize=5000)
def postcode_areas(postcode: str, country: str) -> list[Area]:
    """Return the areas, one of which holds a postcode. None are known for most countries."""
    known, plain = gazetteer(), plain_postcode(postcode)
    if not fits_country(postcode, country):
        return []
    if country in _NUMBERED_BY_REGION:
        return known.regions(f"{country}-{plain[:2]}")
    prefixes = re.findall("^[A-Z]+", plain) if country == "GB" else [plain[:n] for n in (3, 2, 1)]
    kind, place = next(filter(None, (_table().get((country, p)) for p in prefixes)), ("", ""))
    if kind == "regions":
        return [area for code in place.split(",") for area in known.regions(f"{country}-{code}")]
    towns = [town for town in known.towns(place) if town.country == country]
    return [Area.around(town, _TOWN_AREA_KM) for town in towns[:1]]


@cache
def _table() -> dict[tuple[str, str], tuple[str, str]]:
    tables = tomllib.loads((files("whodoes.geo") / "postcodes.toml").read_text("utf-8"))
    found = {}
    for kind, countries in tables.items():
        for country, entries in countries.items():
            for entry in entries.split():
                prefix, place = entry.split(":")
                first, _, last = prefix.partition("-")
                numbers = range(int(first), int(last) + 1) if last else ()
                for each in [f"{n:0{len(first)}}" for n in numbers] or [prefix]:
                    found[country, each] = kind, place.replace("_", " ")
    return found
