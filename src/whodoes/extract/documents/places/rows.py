"""One place of Overture, Foursquare or OpenStreetMap as a record. Nothing here reads a file."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any
from unicodedata import normalize

from whodoes.extract.columns.addresses import NUMBER_FIRST, country_code
from whodoes.extract.documents.places import osm_tags
from whodoes.extract.documents.places.geometry import point_of
from whodoes.extract.documents.places.nested_text import parsed
from whodoes.extract.qualifying.labelled import read_labelled, read_map_tags
from whodoes.extract.qualifying.ratings import read_count, scaled
from whodoes.extract.qualifying.social import profile_at
from whodoes.extract.values.contacts import MAX_CONTACTS, read_phones, regions_near
from whodoes.extract.values.coordinates import NOWHERE, Point, point
from whodoes.extract.values.emails import find_emails
from whodoes.extract.values.names import MAX_NAME
from whodoes.extract.values.places import parse_address
from whodoes.extract.values.websites import is_platform, written_url
from whodoes.extract.values.wording import MAX_DESCRIPTION, MAX_TAGS
from whodoes.model import Address, Record

Place = Mapping[str, Any]
"""A row of a data set, or a GeoJSON feature."""
PlaceReader = Callable[[Place, Sequence[str]], Record | None]

OVERTURE = "Overture Maps Foundation"
FOURSQUARE = "© Foursquare Labs, Inc. (Apache-2.0)"
OPENSTREETMAP = "© OpenStreetMap contributors (ODbL-1.0)"

_OVERTURE_LICENCE = "CDLA-Permissive-2.0"
_OSM_TYPES = ("node", "way", "relation")
_OSM_ID = re.compile(r"(?:node|way|relation)/\d+")
_OSM_ID_KEYS = frozenset({"osm_id", "osm_way_id", "osmid", "osm_type", "@osmId", "other_tags"})
_OSM_KEYS = osm_tags.KEYS | {
    *("highway", "building", "landuse", "other_tags", "nodes", "extratags", "fclass")
}
_OSM_PREFIX = re.compile(r"^(addr|contact)_")
_OVERTURE_KEYS = frozenset({"socials", "freeform", "basic_category", "gers_id", "primary_name"})
_SHAPES = ("geometry", "geom", "wkt", "WKT", "bbox")
_HSTORE = re.compile(r'"([^"]+)"=>"((?:[^"\\]|\\.)*)"')
_LISTED_LABEL = re.compile(
    r"""(["'])(.+?)\1(?=\s*(?:,|\]|\n|$)|\s+["'])|([^\s,][^\n]*?)(?:, (?=[^,>]* > )|$)"""
)
_NUMBER_FIRST_STREET = re.compile(
    r"(?i)^(?:rue|avenue|boulevard|chemin|quai|place|allée|impasse|route)\b"
    r"|\b(?:street|road|avenue|lane|drive|boulevard|way|place|highway|parkway|broadway|court"
    r"|square|turnpike|terrace|close|crescent)(?: (?:north|south|east|west)\w*)?$"
)
_E164 = re.compile(r"\+(?:1[2-9][0-9]{9}|[2-9][0-9][1-9][1-9][0-9]{5,10})")
_CONTROLS = re.compile("[\x00-\x1f\ud800-\udfff]")


def place_reader(sample: Iterable[Place]) -> PlaceReader | None:
    """Return what reads all the rows of a file, if some of its first are of a known data set."""
    schema = next(filter(None, map(_schema, map(flat_place, sample))), None)
    return schema and (lambda place, regions: schema(flat_place(place), regions))


def osm_record(tags: Mapping[str, str], at: Point, regions: Sequence[str]) -> Record | None:
    """Return the record of a map's element, if it is a named business."""
    name = osm_tags.name_of(tags)
    if not (name and (kinds := osm_tags.kinds_of(tags))):
        return None

    def values(*keys: str) -> list[str]:
        texts = (tags.get(prefix + key, "") for key in keys for prefix in ("", "contact:"))
        return [part for text in texts if text for part in text.split(";")]

    def part(*keys: str) -> str:
        given = (tags.get(f"{prefix}:{key}") for key in keys for prefix in ("addr", "contact"))
        return next(filter(None, given), "")

    number, street, country = part("housenumber"), part("street", "place"), part("country")
    town, region = part("city", "town", "village", "suburb"), part("state", "province")

    def address_with(line: str) -> Address | None:
        return _address(part("full") or (street and line), town, region, part("postcode"), country)

    leads = not country and _NUMBER_FIRST_STREET.search(street)
    address = None if leads else address_with(f"{street} {number}")
    if leads or (address and address.country in NUMBER_FIRST):  # a postcode may tell the country
        address = address_with(f"{number} {street}")
    return _record(
        name,
        regions,
        tags=kinds,
        address=address,
        phones=values("phone", "mobile"),
        faxes=values("fax"),
        emails=values("email"),
        websites=values("website", "url"),
        description=tags.get("description"),
        at=at,
        closed=osm_tags.is_closed(tags),
        licences=[OPENSTREETMAP],
        qualifications=read_map_tags(tags),
    )


def flat_place(place: Place) -> Place:
    """Return a feature as a row, with the lists and objects that were written as text."""
    if isinstance(properties := place.get("properties"), Mapping):
        place = {"id": place.get("id"), **properties, "geometry": place.get("geometry")}
    if not (isinstance(place.get("names"), str) or "names.primary" in place):
        return place
    row: dict[str, Any] = {}
    for key, value in place.items():
        outer, dot, inner = key.partition(".")  # as GDAL flattens them
        row[outer] = {**_mapping(row.get(outer)), inner: parsed(value)} if dot else parsed(value)
    return row


def credits_of(row: Place) -> tuple[str, ...]:
    """Return the credit for a row that has lost its data set's schema, but shows its origin."""
    if any(key.startswith("fsq_") for key in row):
        return (FOURSQUARE,)
    if not _OSM_ID_KEYS.isdisjoint(row) or (_is_osm(row) and "@id" in row):
        return (OPENSTREETMAP,)
    if "confidence" not in row:
        return ()
    sources = [x for x in _list(parsed(row.get("sources"))) if "dataset" in _mapping(x)]
    is_known = sources or not _OVERTURE_KEYS.isdisjoint(row)
    return tuple(dict.fromkeys(map(_overture_credit, sources or [{}]))) if is_known else ()


def _schema(row: Place) -> PlaceReader | None:
    if ("fsq_place_id" in row or "fsq_id" in row or "fsq_category_labels" in row) and "name" in row:
        return _foursquare
    names = _mapping(row.get("names"))
    if "primary" in names or {"names", "sources", "confidence"} <= row.keys():
        return _overture
    return _osm if _is_osm(row) else None


def _is_osm(row: Place) -> bool:
    """An id is not enough, since a geocoder adds one to any list."""
    if not (isinstance(row.get("tags"), dict) or not _OSM_KEYS.isdisjoint(row)):
        return False
    if "@spider" in row:  # All the Places only borrows the tags
        return False
    ids = (row.get(key) for key in ("id", "@id", "feature_id"))
    return (
        any(isinstance(each, str) and _OSM_ID.fullmatch(each) for each in ids)
        or any(row.get(key) in _OSM_TYPES for key in ("type", "@type", "element"))
        or any(key in _OSM_ID_KEYS or key.startswith("addr:") for key in row)
    )


def _overture(row: Place, regions: Sequence[str]) -> Record | None:
    if row.get("theme") not in (None, "places"):  # buildings and roads have names too
        return None
    names, old, new = (_mapping(row.get(key)) for key in ("names", "categories", "taxonomy"))
    kinds = [new.get("primary"), old.get("primary"), old.get("main")]
    paths = [[*_texts(new.get("hierarchy"))[:-1], x] for x in _texts(kinds[0])]
    paths += [[x] for x in _texts(kinds[1:]) if x != kinds[0]]
    kinds += [*_texts(new.get("alternates")), *_texts(old.get("alternate"))]
    address = _mapping(next(iter(_list(row.get("addresses"))), None))
    sources = [_mapping(source) for source in _list(row.get("sources"))] or [{}]
    parts = (address.get(key) for key in ("freeform", "locality", "region", "postcode", "country"))
    # The first releases have only a list of common names.
    common = (_mapping(name).get("value") for name in _list(names.get("common")))
    return _record(
        names.get("primary") or next(common, None),
        regions,
        tags=[x.replace("_", " ") for x in _texts(kinds) or _texts(row.get("basic_category"))],
        tag_paths=[" > ".join(path).replace("_", " ") for path in paths],
        address=_address(*parts),
        phones=_texts(row.get("phones")),
        emails=_texts(row.get("emails")),
        websites=_texts(row.get("websites")),
        at=_point(row),
        closed=row.get("operating_status") in ("permanently_closed", "closed"),
        licences=map(_overture_credit, sources),
        qualifications=read_labelled(
            ("social_profiles", x, "") for x in _texts(row.get("socials"))
        ),
    )


def _overture_credit(source: Place) -> str:
    """Older releases name a source and not its licence."""
    dataset, licence = _text(source.get("dataset")).lower(), _text(source.get("license"))
    if known := {"foursquare": FOURSQUARE, "openstreetmap": OPENSTREETMAP}.get(dataset):
        return known
    return f"{OVERTURE} ({licence[:50] or _OVERTURE_LICENCE})"


def _foursquare(row: Place, regions: Sequence[str]) -> Record | None:
    place = _mapping(row.get("location")) or row  # as its API has it
    labels = row.get("fsq_category_labels")
    if isinstance(labels, str):  # a list, as one of several programs writes it into CSV
        found = _LISTED_LABEL.findall(labels[:5000].strip("[]"))
        labels = [quoted or bare for _, quoted, bare in found]
    labels = labels or [_mapping(each).get("name") for each in _list(row.get("categories"))]
    town = place.get("locality") or place.get("post_town")
    parts = (place.get(key) for key in ("region", "postcode", "country"))
    return _record(
        row.get("name"),
        regions,
        tags=[label.rpartition(" > ")[2] for label in _texts(labels)],
        tag_paths=_texts(labels),
        address=_address(place.get("address"), town, *parts),
        phones=_texts(row.get("tel")),
        emails=_texts(row.get("email")),
        websites=_texts(row.get("website")),
        description=row.get("description"),
        at=_point({"geometry": _mapping(row.get("geocodes")).get("main"), **row}),
        closed=any(map(str.isdigit, str(row.get("date_closed")))),
        # Only the open data set is under that licence, and not what the API answers.
        licences=[FOURSQUARE if place is row else "© Foursquare Labs, Inc."],
        qualifications=_foursquare_qualifications(row),
    )


def _foursquare_qualifications(row: Place) -> dict[str, Any]:
    """Its API has the handles in an object of their own, and rates out of ten."""
    handles = _mapping(row.get("social_media")) or row
    found = read_labelled(
        ("social_profiles", text, key)
        for key in ("facebook_id", "instagram", "twitter")
        if (text := _text(handles.get(key)))
    )
    if row.get("rating") and (rating := scaled(row["rating"], 10)):
        reviews = read_count(_mapping(row.get("stats")).get("total_ratings"))
        found |= {"rating": rating, "review_count": reviews}
    return found


def _osm(row: Place, regions: Sequence[str]) -> Record | None:
    given = {**row, **_mapping(row.get("extratags")), **_mapping(row.get("tags"))}
    tags = {_OSM_PREFIX.sub(r"\1:", k): v for k, v in given.items() if v and isinstance(v, str)}
    if kind := tags.get("fclass"):  # Geofabrik's layers, in which shops have codes from 2500
        keys = ["shop"] if str(row.get("code"))[:2] == "25" else ["amenity", "tourism", "leisure"]
        tags |= dict.fromkeys(keys, kind.removesuffix("_shop"))
    tags.update(_HSTORE.findall(tags.get("other_tags", "")))  # as GDAL writes them
    if kind := tags.get("class") or tags.get("category"):  # as Nominatim does
        tags.setdefault(kind, tags.get("type", "yes"))
    return osm_record(tags, _point(row), regions)


def _point(row: Place) -> Point:
    for place in (row, _mapping(row.get("center")), _mapping(row.get("geometry"))):
        for y, x in (("latitude", "longitude"), ("lat", "lon"), ("lat", "lng"), ("y", "x")):
            if y in place and (found := point(place[y], place.get(x))) != NOWHERE:
                return found
    if bounds := _mapping(row.get("bounds")):
        return point_of(
            [[bounds.get(f"{end}{x}") for x in ("lon", "lat")] for end in ("min", "max")]
        )
    shapes = (point_of(row[key]) for key in _SHAPES if row.get(key))
    return next((found for found in shapes if found != NOWHERE), NOWHERE)


def _address(*given: Any) -> Address | None:
    line, locality, region, postcode, country = map(_text, given)
    if not (line or locality):
        return None
    if not (locality or country):
        return parse_address(", ".join(filter(None, (line, region, postcode))))
    parts = (locality, region, postcode, country)
    missing = [part for part in parts if part and part not in line.partition(",")[2]]
    text = ", ".join(filter(None, (line, *missing)))
    code = (country and country_code(country)) or parse_address(text).country
    return Address(text, locality or None, region or None, postcode or None, code)


def _record(
    name: Any,
    regions: Sequence[str],
    *,
    tags: Iterable[str],
    address: Address | None,
    phones: Sequence[str],
    emails: Sequence[str],
    websites: Iterable[str],
    at: Point,
    closed: bool,
    licences: Iterable[str],
    qualifications: Mapping[str, Any],
    faxes: Sequence[str] = (),
    tag_paths: Sequence[str] = (),
    description: Any = None,
) -> Record | None:
    if not (name := _text(name)[:MAX_NAME]):
        return None
    regions = regions_near(address, regions) if phones or faxes else ()
    urls = [url for text in websites if "." in text and (url := written_url(text.strip()))]
    if profiles := [found.url for url in urls if (found := profile_at(url))]:
        known = qualifications.get("social_profiles", ())
        qualifications = {
            **qualifications,
            "social_profiles": tuple(dict.fromkeys((*known, *profiles))),
        }
    return Record(
        name,
        descriptions=tuple(filter(None, [_text(description)])),
        tags=tuple(dict.fromkeys(filter(None, map(_text, tags))))[:MAX_TAGS],
        tag_paths=tuple(tag_paths),
        address=address,
        phones=_phones(phones, regions),
        faxes=_phones(faxes, regions),
        emails=tuple(dict.fromkeys(find_emails(" ".join(emails)))) if emails else (),
        website=next((url for url in urls if not is_platform(url)), None),
        latitude=at[0],
        longitude=at[1],
        closed=closed,
        licences=tuple(dict.fromkeys(licences)),
        **qualifications,
    )


def _phones(texts: Sequence[str], regions: Sequence[str]) -> tuple[str, ...]:
    """Most are in E.164 already, and parsing them would take half the time of a whole file."""
    if all(map(_E164.fullmatch, texts)):
        return tuple(dict.fromkeys(texts))[:MAX_CONTACTS]
    return read_phones(texts, regions)


def _text(value: Any) -> str:
    if not value or not isinstance(value, str | int):
        return ""
    return normalize("NFC", " ".join(_CONTROLS.sub(" ", str(value)[:MAX_DESCRIPTION]).split()))


def _texts(value: Any) -> list[str]:
    return [text for each in _list(value)[:MAX_TAGS] if (text := _text(each))] if value else []


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _mapping(value: Any) -> Place:
    return value if isinstance(value, dict) else {}
