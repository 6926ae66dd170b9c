"""The businesses that a page declares in structured data, or hands to its scripts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from whodoes.extract.html.data import markup, scripts
from whodoes.extract.html.data.items import Fields, fields_of, to_record
from whodoes.extract.html.document import Document
from whodoes.extract.html.records import PageRecords, with_source
from whodoes.extract.values.cues import LOCATED, cues_of
from whodoes.extract.values.websites import SharedSites
from whodoes.model import Record

# schema.org has hundreds of types of business, and most say so at the end of their name.
BUSINESS_TYPE = re.compile(
    r"(?:Business|Organization|Corporation|Store|Shop|Service|Agency|Agent|Contractor|Company"
    r"|Dealer|Repair|Rental|Salon|Spa|Club|Center|Clinic|Office|Establishment|Restaurant|School"
    r"|Dentist|Physician|Hospital|Pharmacy|Optician|Care|Attorney|Notary|Electrician|Plumber|Painter"
    r"|Locksmith|Hotel|Motel|Hostel|Resort|Breakfast|Bakery|Pub|Brewery|Winery|Distillery|Florist"
    r"|Gym|Union|Wash|Storage|Laundry|Parlor|Station|University|NGO|Campground|Card"
    r"|GolfCourse|Theater|Library|Market|Cafe|Practice|Complex|Alley|Pool|Stadium(?:OrArena)?|Park"
    r"|Gallery|Shelter|Lab|Airline|Cooperative|Consortium|Preschool|Casino|Physiotherapy)$"
)
_OTHER_THING = re.compile(
    r"(?:JobPosting|Product|Event|Recipe|Question|Residence|Apartment|House|Listing|Vehicle|Car"
    r"|Book|Movie|(?<!Golf)Course|ForumPosting)$"
)
# An organisation in one of these parts is mentioned, not advertised.
_MENTIONS = frozenset({
    "author", "publisher", "creator", "brand", "manufacturer", "seller", "hiringOrganization",
    "organizer", "performer", "sponsor", "funder", "worksFor", "memberOf", "parentOrganization",
    "copyrightHolder", "isPartOf", "review", "alumniOf", "sourceOrganization", "affiliation",
    "department", "branchOf",
})  # fmt: skip
_CONTACT_FIELDS = ("phone", "address", "street", "locality")
_EXTRA_FIELDS = ("email", "latitude", "point")
_BY_REFERENCE = frozenset(
    {"address", "location", "geo", "contactPoint", "addressCountry", "department"}
)
_NOT_A_BUSINESS_KEY = re.compile(
    r"price|bed(?:s|room)|salary|sku|start_?(?:date|time)|date_?posted|job|first_?name|mls", re.I
)


@dataclass(frozen=True, slots=True)
class Declared:
    businesses: list[Record]
    other_things: int
    """How many products, jobs, events and the like the page declares."""


def read_declared(page: Document, regions: Sequence[str]) -> Declared:
    sources: dict[str, Iterable[Any]] = {
        "JSON-LD": scripts.json_ld(page),
        "microdata": markup.microdata(page),
        "RDFa": markup.rdfa(page),
        "microformat": markup.microformats(page),
    }
    found, other_things = [], 0
    for source, values in sources.items():
        for item in _objects(_with_references(list(values))):
            if _is_other_thing(item):
                other_things += 1
            elif (types := _types(item)) and _is_business(types, fields := fields_of(item)):
                record = to_record(page, fields, regions)
                found += [with_source(record, source)] if record else []
    return Declared(_distinct(found), other_things)


def read_embedded(page: Document, regions: Sequence[str]) -> list[Record]:
    """Return the largest set of like objects in the page's scripts with names and contacts."""
    found: list[tuple[str, Fields]] = []
    partial: list[tuple[str, Fields]] = []
    for item in _objects(list(scripts.embedded_json(page)), in_strings=True):
        fields = fields_of(item)
        if "name" in fields and not fields.keys().isdisjoint((*_CONTACT_FIELDS, *_EXTRA_FIELDS)):
            keys = [key for key in item if not key.lower().startswith("pricer")]
            if not any(map(_NOT_A_BUSINESS_KEY.match, keys)):
                has_contacts = not fields.keys().isdisjoint(_CONTACT_FIELDS)
                (found if has_contacts else partial).append((next(iter(item)), fields))
    shapes = Counter(shape for shape, _ in found or partial)
    commonest = max(shapes, key=shapes.__getitem__, default=None)
    like = (
        to_record(page, fields, regions) for shape, fields in found or partial if shape == commonest
    )
    records = [with_source(record, "embedded JSON") for record in like if record]
    return _distinct(
        [x for x in records if _is_reachable(x)]
        + [
            replace(x, address=None)
            for x in records
            if not _is_reachable(x) and _completes(page, x)
        ]
    )


def _is_reachable(record: Record) -> bool:
    address = record.address
    return bool(record.phones or (address and (record.website or cues_of(address.text) & LOCATED)))


def _completes(page: Document, record: Record) -> bool:
    """Whether an object gives the email or the coordinates of a name that the page shows."""
    return bool(record.emails or record.latitude is not None) and record.name in page.text


def _distinct(records: list[Record]) -> list[Record]:
    shared = SharedSites((record.name, record.website) for record in records)
    return PageRecords(
        replace(x, website=None) if shared.is_shared(x.name, x.website) else x for x in records
    ).records


def _with_references(values: list[Any]) -> list[Any]:
    """Put in the addresses and contacts that items name by "@id", and take out departments."""
    items = list(_objects(values))
    by_id = {str(item["@id"]): item for item in sorted(items, key=len) if "@id" in item}
    for item in items:
        for key in _BY_REFERENCE.intersection(item):
            ids = [(x, x.get("@id") if isinstance(x, dict) else x) for x in _as_list(item[key])]
            targets = [(value, by_id.get(str(name))) for value, name in ids]
            if key == "department":
                for _, target in targets:
                    (target or {}).pop("@type", None)
            else:
                item[key] = [target or value for value, target in targets]
    return values


def _types(item: dict[str, Any]) -> list[str]:
    return [name[-100:] for name in _as_list(item.get("@type")) if isinstance(name, str)]


def _is_other_thing(item: dict[str, Any]) -> bool:
    """Sites add "Product" to a business's types, to have its rating shown in search results."""
    types = _types(item)
    is_business = any(BUSINESS_TYPE.search(x) and not x.endswith("Service") for x in types)
    return any(map(_OTHER_THING.search, types)) and not is_business


def _is_business(types: list[str], fields: Fields) -> bool:
    has_contacts = not fields.keys().isdisjoint(_CONTACT_FIELDS)
    kinds = {re.split("[/:]", name)[-1] for name in types}
    if kinds & {"Card", "Service"}:  # a card may be a blog's author; a service may be only that
        return has_contacts
    is_person = "Person" in kinds or "ContactPoint" in kinds or "PostalAddress" in kinds
    return any(map(BUSINESS_TYPE.search, kinds)) or ("phone" in fields and not is_person)


def _objects(root: Any, *, in_strings: bool = False) -> Iterator[dict[str, Any]]:
    """Yield every object in a JSON value, in order, without recursion."""
    stack = [root]
    seen: dict[int, Any] = {}  # references can make a cycle
    while stack:
        value = stack.pop()
        if isinstance(value, list):
            stack += reversed(value)
        elif isinstance(value, dict) and id(value) not in seen:
            seen[id(value)] = value
            yield value
            if "@type" not in value or not _is_other_thing(value):
                stack += [inner for key, inner in reversed(value.items()) if key not in _MENTIONS]
        elif in_strings and isinstance(value, str) and len(value) > 100:
            stack += scripts.unpacked(value)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
