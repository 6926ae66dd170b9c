"""The businesses that a page declares in structured data, or hands to its scripts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from whodoes.extract.html.data import markup, scripts
from whodoes.extract.html.data.items import Fields, fields_of, to_record
from whodoes.extract.html.document import Document
from whodoes.extract.html.records import PageRecords, with_source
from whodoes.extract.values.cues import LOCATED, cues_of
from whodoes.model import Record

# schema.org has hundreds of types of business, and most say so at the end of their name.
BUSINESS_TYPE = re.compile(
    r"(?:Business|Organization|Corporation|Store|Shop|Service|Agency|Agent|Contractor|Company"
    r"|Dealer|Repair|Rental|Salon|Spa|Club|Center|Clinic|Office|Establishment|Restaurant|School"
    r"|Dentist|Physician|Hospital|Pharmacy|Optician|Care|Attorney|Notary|Electrician|Plumber|Painter"
    r"|Locksmith|Hotel|Motel|Hostel|Resort|Breakfast|Bakery|Pub|Brewery|Winery|Distillery|Florist"
    r"|Gym|Union|Wash|Storage|Laundry|Parlor|Station|University|NGO|Campground|Card)$"
)
_OTHER_THING = re.compile(
    r"(?:JobPosting|Product|Event|Recipe|Question|Residence|Apartment|House|Listing|Vehicle|Car"
    r"|Book|Movie|Course|ForumPosting)$"
)
# An organisation in one of these parts is mentioned, not advertised.
_MENTIONS = frozenset({
    "author", "publisher", "creator", "brand", "manufacturer", "seller", "hiringOrganization",
    "organizer", "performer", "sponsor", "funder", "worksFor", "memberOf", "parentOrganization",
    "copyrightHolder", "isPartOf", "review", "alumniOf", "sourceOrganization", "affiliation",
})  # fmt: skip
_CONTACT_FIELDS = ("phone", "address", "street", "locality")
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
    roll, other_things = PageRecords(), 0
    for source, values in sources.items():
        for item in _objects(list(values)):
            types = [name for name in _as_list(item.get("@type")) if isinstance(name, str)]
            if any(map(_OTHER_THING.search, types)):
                other_things += 1
            elif types and _is_business(types, fields := fields_of(item)):
                record = to_record(page, fields, regions)
                if record:
                    roll.add(with_source(record, source))
    return Declared(roll.records, other_things)


def read_embedded(page: Document, regions: Sequence[str]) -> list[Record]:
    """Return the largest set of like objects in the page's scripts with names and contacts."""
    found = []
    for item in _objects(list(scripts.embedded_json(page)), in_strings=True):
        fields = fields_of(item)
        if "name" in fields and not fields.keys().isdisjoint(_CONTACT_FIELDS):
            keys = [key for key in item if not key.lower().startswith("pricer")]
            if not any(map(_NOT_A_BUSINESS_KEY.match, keys)):
                found.append((next(iter(item)), fields))
    shapes = Counter(shape for shape, _ in found)
    commonest = max(shapes, key=shapes.__getitem__, default=None)
    records = (to_record(page, fields, regions) for shape, fields in found if shape == commonest)
    return PageRecords(
        with_source(record, "embedded JSON")
        for record in records
        if record
        and (
            record.phones
            or (record.address and (record.website or cues_of(record.address.text) & LOCATED))
        )
    ).records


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
    while stack:
        value = stack.pop()
        if isinstance(value, list):
            stack += reversed(value)
        elif isinstance(value, dict):
            yield value
            is_other = bool(_OTHER_THING.search(str(value.get("@type", ""))[:100]))
            if not is_other:
                stack += [inner for key, inner in reversed(value.items()) if key not in _MENTIONS]
        elif in_strings and isinstance(value, str) and len(value) > 100:
            stack += scripts.unpacked(value)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
