"""Reading one item of structured data into a record, whatever its keys are called."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from whodoes.extract.html.document import Document
from whodoes.extract.lexicon import LABELS, squeezed, words
from whodoes.extract.qualifying.hours import declared_hours
from whodoes.extract.qualifying.labelled import read_labelled
from whodoes.extract.qualifying.ratings import declared_rating
from whodoes.extract.values.contacts import MAX_CONTACTS, read_phones, regions_near
from whodoes.extract.values.coordinates import NOWHERE, Point, point, point_in_text
from whodoes.extract.values.emails import find_emails
from whodoes.extract.values.labels import class_words
from whodoes.extract.values.names import MAX_NAME
from whodoes.extract.values.places import COUNTRIES, parse_address
from whodoes.extract.values.websites import is_named_after, is_platform, unwrapped, written_url
from whodoes.extract.values.wording import MAX_DESCRIPTION, MAX_TAGS
from whodoes.model import Address, Record, is_empty
from whodoes.text.memo import memoised
from whodoes.urls import site_of

_SCHEMES = ("DUNS", "LEI", "ABN", "SIRET", "CNPJ")
_QUALIFYING = {
    **dict.fromkeys(("VAT", "Tax id", *_SCHEMES), "register_numbers"),
    **dict.fromkeys(("same", "social", "url"), "social_profiles"),
    "credentials": "certifications",
    "founded": "founded",
    "rating": "rating",
    "reviews": "review_count",
}
# Keys in lower case and without punctuation, the best of each field first.
_KEYS = {
    "name": "companyname businessname organizationname organisationname exhibitorname storename "
    "name company displayname legalname title store firma nom nombre nome naam",
    "phone": "telephone phone phonenumber phones phonenumbers tel mobile telefon telefono phone1 "
    "primaryphone mainphone contactphone displayphone",
    "fax": "faxnumber fax",
    "email": "email emailaddress mail",
    "url": "url website websiteurl web homepage link permalink profileurl",
    "same": "sameas",
    "description": "description shortdescription about summary excerpt slogan",
    "tags": "category categories tags servescuisine knowsabout servicetype services industry "
    "makesoffer hasoffercatalog",
    "area": "areaserved servicearea",
    "address": "address addr adres fulladdress formattedaddress postaladdress adresse location",
    "street": "streetaddress street address1 addressline1 addressline line1 street1 strasse",
    "locality": "addresslocality city locality town suburb ort ville",
    "region": "addressregion state region province",
    "postcode": "postalcode postcode zip zipcode postal plz",
    "country": "addresscountry country countrycode",
    "contact": "contactpoint contactpoints contact contacts contactinfo contactdetails",
    "latitude": "latitude lat geolat",
    "longitude": "longitude lng lon long geolng geolon",
    "point": "geo coordinates coords latlng position geolocation geoloc geometry hasmap",
    "hours": "openinghoursspecification openinghours",
    "rated": "aggregaterating",
    "rating": "rating averagerating",
    "reviews": "reviewcount reviewscount ratingcount",
    "founded": "foundingdate yearfounded",
    "credentials": "hascredential hascertification certifications",
    "social": "facebook instagram linkedin twitter youtube sociallinks",
    "VAT": "vatid vatnumber",
    "Tax id": "taxid",
    **{scheme: f"{scheme.lower()} {scheme.lower()}code" for scheme in _SCHEMES},
}
_FIELDS = {
    key: (field, rank) for field, keys in _KEYS.items() for rank, key in enumerate(keys.split())
}
_OWNERS = ("store", "shop", "location", "listing", "physical", "mailing", "main", "primary")
# Keys that say what they hold among other words, such as "callContactNumber".
_COMPOUND_KEY = re.compile(
    r"(?!.*(?:user|author|agent|has|show|hide))(?:(?P<email>.*email(?:address)?)"
    r"|(?P<phone>.*phone(?:number)?|(?:call)?contactnumber)|(?P<address>address(?:view|info|details)))"
)
_INNER_KEYS = ("name", "itemOffered", "itemListElement", "@value", "value", "number", "rendered")
_BARE_HOST = re.compile(r"(?i)(?:[\w-]+\.)+(?!s?html?|php|aspx?|jsp|cfm|cgi)[a-z]{2,}(?:/|$)")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_SURROGATE = re.compile("[\ud800-\udfff\x00]")

Fields = dict[str, list[Any]]


@memoised(5_000)
def field_of(key: str) -> tuple[str, int] | None:
    key = key.rpartition(":")[2].rpartition("/")[2]
    if known := _FIELDS.get(squeezed(key)):
        return known
    # A key such as "store_phone" says whose field it is.
    whose, *rest = words(class_words(key)) or [""]
    is_ours = "business" in LABELS.of_word(whose) or whose in _OWNERS
    if is_ours and (known := _FIELDS.get("".join(rest))):
        return known
    found = _COMPOUND_KEY.fullmatch(squeezed(key[:60]))
    return (found.lastgroup, len(_FIELDS)) if found and found.lastgroup else None


def fields_of(item: Mapping[str, Any]) -> Fields:
    """Return an item's values under our names for them."""
    found: Fields = {}
    known = [(at, x) for key, x in item.items() if not is_empty(x) and (at := field_of(key))]
    for (field, _), value in sorted(known, key=lambda pair: pair[0]):
        found.setdefault(field, []).extend(value if isinstance(value, list) else [value])
    return found


def to_record(page: Document, fields: Fields, regions: Sequence[str]) -> Record | None:
    name = _first(fields, "name")
    if not name or len(name) > MAX_NAME:
        return None
    fields = _with_contact_points(fields)
    address = _address(fields)
    regions = regions_near(address, regions)
    urls = _urls(page, fields.get("url"))
    # "sameAs" mostly names registers and encyclopedias.
    urls += [url for url in _urls(page, fields.get("same")) if is_named_after(name, site_of(url))]
    sites = {url: site_of(url) for url in urls if not is_platform(url)}
    latitude, longitude = _point(fields)
    description = _first(fields, "description")
    tags = [tag for tag in _texts(fields.get("tags")) if not tag.isdigit() and "://" not in tag]
    return Record(
        name=name,
        url=page.url,
        descriptions=(description[:MAX_DESCRIPTION],) if description else (),
        tags=tuple(dict.fromkeys(tags))[:MAX_TAGS],
        address=address,
        area_served=", ".join(_texts(fields.get("area"))) or None,
        phones=read_phones(_texts(fields.get("phone")), regions),
        faxes=read_phones(_texts(fields.get("fax")), regions),
        emails=tuple(dict.fromkeys(find_emails(" ".join(_texts(fields.get("email")))))),
        website=next((url for url, site in sites.items() if site != page.site), None),
        profile_url=next((url for url, site in sites.items() if site == page.site), None),
        latitude=latitude,
        longitude=longitude,
        **_qualifications(fields, regions),
    )


def _qualifications(fields: Fields, regions: Sequence[str]) -> dict[str, Any]:
    values = [
        (field, text, key)
        for key, field in _QUALIFYING.items()
        if key in fields
        for text in _texts([str(x) if isinstance(x, float) else x for x in fields[key]])
    ]
    found = read_labelled(values, regions)
    if "hours" in fields and (hours := declared_hours(fields["hours"][:50])):
        found["opening_hours"] = hours
    for item in fields.get("rated", [])[:1]:
        if isinstance(item, dict) and (rating := declared_rating(item)):
            found |= {"rating": rating.value, "review_count": rating.reviews}
    return found


def _with_contact_points(fields: Fields) -> Fields:
    fields = dict(fields)
    for contact in fields.get("contact", [])[:MAX_CONTACTS]:
        inner = fields_of(contact) if isinstance(contact, dict) else {}
        if "phone" in inner and "fax" in str(contact.get("contactType")).lower():
            inner["fax"] = inner.pop("phone")
        for field, values in inner.items():
            if field in ("phone", "fax", "email"):
                fields[field] = [*fields.get(field, ()), *values]
            elif field != "area":
                fields.setdefault(field, values)
    return fields


def _urls(page: Document, values: Any) -> list[str]:
    links = (text for text in _texts(values) if " " not in text)
    urls = (written_url(link) if _BARE_HOST.match(link) else page.resolve(link) for link in links)
    return [unwrapped(url, page.site) for url in urls if url]


def _point(fields: Fields, depth: int = 0) -> Point:
    """Return an item's coordinates, which may stand in its address or its location."""
    if "latitude" in fields and "longitude" in fields:
        return point(next(iter(fields["latitude"]), None), next(iter(fields["longitude"]), None))
    for value in (*fields.get("point", ()), *fields.get("address", ())) if depth < 3 else ():
        if not isinstance(value, dict):
            found = point_in_text(value) if isinstance(value, str) else NOWHERE
        elif value.get("type") == "Point" and isinstance(pair := value.get("coordinates"), list):
            found = point(pair[1], pair[0]) if pair[1:] else NOWHERE  # GeoJSON
        else:
            found = _point(fields_of(value), depth + 1)
        if found != NOWHERE:
            return found
    return NOWHERE


def _texts(value: Any, depth: int = 0) -> Iterator[str]:
    """Yield the plain texts in a value, which may be a list, or an object with a name."""
    if isinstance(value, str | int) and not isinstance(value, bool):
        text = _SURROGATE.sub("", _TAG.sub(" ", html.unescape(str(value)[:10_000])))
        if text := " ".join(text.split()):
            yield text
    elif isinstance(value, list) and depth < 6:
        for inner in value[:50]:
            yield from _texts(inner, depth + 1)
    elif isinstance(value, dict):
        yield from _texts([value[key] for key in _INNER_KEYS if key in value], depth + 1)


def _first(fields: Fields, field: str) -> str | None:
    return next(_texts(fields[field]), None) if field in fields else None


def _is_in(part: str, line: str) -> bool:
    """A street may be named after its town, so the start of the line does not count."""
    return part in line.partition(",")[2] or line.endswith(part)


def _address(fields: Fields) -> Address | None:
    for _ in range(2):  # a location may hold an address, which holds the parts
        inner = next(
            (value for value in fields.get("address", ()) if isinstance(value, dict)), None
        )
        if inner is not None:
            fields = {**fields, "address": [], **fields_of(inner)}
    streets = list(dict.fromkeys(_texts(fields.get("street"))))[:4]
    lines = [x for x in streets if not any(x in other and x != other for other in streets)]
    line = ", ".join(lines) or _first(fields, "address") or ""
    locality, region, postcode, country = (
        _first(fields, field) for field in ("locality", "region", "postcode", "country")
    )
    if not (line or locality):
        return None
    missing = [
        part for part in (locality, region, postcode, country) if part and not _is_in(part, line)
    ]
    read = parse_address(", ".join(part.strip(", ") for part in (line, *missing) if part))
    if country:
        country = min(COUNTRIES.exactly(country), default=country if len(country) == 2 else None)
    country = country.upper() if country else read.country
    return Address(
        read.text,
        (locality or "").strip(", ") or read.locality,
        region or (None if read.region == country else read.region),
        postcode or read.postcode,
        country,
    )
