"""The qualifying fields of labelled values: a table's cells, a map's tags, a rule's matches."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from whodoes.extract.lexicon import squeezed
from whodoes.extract.qualifying import hours, ratings
from whodoes.extract.qualifying.certifications import read_certifications
from whodoes.extract.qualifying.founding import read_year
from whodoes.extract.qualifying.language import read_language
from whodoes.extract.qualifying.numbers import names_a_scheme, read_numbers
from whodoes.extract.qualifying.social import read_profiles
from whodoes.model import FIELDS
from whodoes.text.memo import memoised

MAX_VALUES = 20
"""Of each list, from one page or row."""

_NETWORKS = ("facebook", "instagram", "linkedin", "twitter", "youtube", "tiktok", "pinterest", "vk")
_HEADINGS = {
    "register_numbers": "registernumbers registernumber registrationnumber taxid taxnumber vatid"
    " vatin leicode handelsregister handelsregisternummer",
    "certifications": "certifications certification certificates accreditations accreditation"
    " certificationsandlicences certificationtype credentials hascredential hascertification"
    " zertifikate zertifizierungen certificaciones certificações certificazioni",
    "social_profiles": "socialprofiles social socials socialmedia sociallinks sameas "
    + " ".join(x + y for x in _NETWORKS for y in ("", "url", "page", "link", "profile")),
    "opening_hours": "openinghours hours businesshours workinghours officehours hoursofoperation"
    " openingtimes openinghoursspecification öffnungszeiten horaires horario orari openingstijden",
    "founded": "founded yearfounded foundedyear foundingdate foundingyear established"
    " yearestablished dateestablished datebusinessestablished gründungsjahr gegründet",
    "rating": "rating averagerating avgrating aggregaterating googlerating ratingoutof5 bewertung",
    "review_count": "reviewcount reviewscount reviews numberofreviews numreviews ratingcount"
    " userratingstotal totalreviews",
    "language": "language lang sprache langue idioma",
}
_FIELDS = {key: field for field, keys in _HEADINGS.items() for key in keys.split()}
_LICENCE = re.compile(r"(?i)lic(?:en[cs]e)? ?(?:no\.?|number|#)")
_NOTHING = frozenset({
    "yes", "no", "none", "n/a", "na", "true", "false", "y", "n", "unknown", "null", "nan",
})  # fmt: skip
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])|_")
_OSM_KEYS = {
    **{key: "social_profiles" for x in _NETWORKS for key in (x, f"contact:{x}")},
    "opening_hours": "opening_hours",
    "start_date": "founded",
}
_OSM_NUMBERS = {
    "ref:vatin": "VAT", "ref:FR:SIRET": "SIRET", "ref:FR:SIREN": "SIREN", "ref:kvk": "KvK",
    "ref:NL:kvk": "KvK", "ref:GB:company": "Companies House", "ref:abn": "ABN", "ref:CNPJ": "CNPJ",
    "ref:BR:cnpj": "CNPJ", "ref:ico": "IČO", "ref:DK:cvr": "CVR", "ref:NO:orgnr": "Org.nr",
}  # fmt: skip


@memoised(5_000)
def field_headed(heading: str) -> str | None:
    """Return the qualifying field that a heading or a key names, if it names nothing more."""
    if field := _FIELDS.get(squeezed(heading)):
        return field
    label = _label(heading)
    if _LICENCE.fullmatch(label):
        return "certifications"
    return "register_numbers" if names_a_scheme(label) or names_a_scheme(label.upper()) else None


def _label(heading: str) -> str:
    return _CAMEL_CASE.sub(" ", heading[:60]).strip()


def read_value(field: str, text: str, heading: str = "", regions: Sequence[str] = ()) -> list[Any]:
    """Return the values of a field in a text, as a record holds them."""
    if not (text := text.strip()) or text.lower() in _NOTHING:
        return []
    if field == "register_numbers":
        return read_numbers(text.removesuffix(".0"), _label(heading).upper(), regions)
    if field == "certifications":
        if _LICENCE.fullmatch(_label(heading)):
            return [f"Licence {text.removesuffix('.0')[:40]}"] if re.search(r"\d", text) else []
        items = re.split(r"[|;\n]|,(?! ?\d)", text[:2_000].strip("[]"))
        return [name for item in items for name in read_certifications(item.strip("'\" "))]
    if field == "social_profiles":
        return read_profiles(text, next((x for x in _NETWORKS if x in heading.lower()), ""))
    return [] if (value := _single(field, text)) is None else [value]


def _single(field: str, text: str) -> Any:
    if field == "opening_hours":
        is_notation = re.match(r"(?!We [a-z])(?:Mo|Tu|We|Th|Fr|Sa|Su|PH)[-, ]|\d\d:\d\d-", text)
        if is_notation and len(text) <= hours.MAX_TEXT:  # it can say more than is read here
            return " ".join(text.split())
        return hours.declared_hours(re.split(r"[|\n]", text[:2_000]))
    if field == "rating":
        found = ratings.read_rating(text[:100])
        return found.value if found else ratings.scaled(text)
    if field == "review_count":
        return ratings.read_count(text)
    return read_year(text) if field == "founded" else read_language(text)


def read_labelled(
    values: Iterable[tuple[str, str, str]], regions: Sequence[str] = ()
) -> dict[str, Any]:
    """Return arguments for `Record`, from triples of a field, a text and its heading."""
    found: dict[str, list[Any]] = {}
    for field, text, heading in values:
        found.setdefault(field, []).extend(read_value(field, text, heading, regions))
    return as_fields(found)


def as_fields(found: Mapping[str, Sequence[Any]]) -> dict[str, Any]:
    """Return arguments for `Record`: each list without repeats, and the first of other values."""
    return {
        field: tuple(dict.fromkeys(values))[:MAX_VALUES] if FIELDS[field].many else values[0]
        for field, values in found.items()
        if values
    }


def read_map_tags(tags: Mapping[str, str]) -> dict[str, Any]:
    """Return arguments for `Record` from OpenStreetMap's tags."""
    values = [(_OSM_KEYS[key], tags[key], key) for key in sorted(tags.keys() & _OSM_KEYS)]
    if "building" in tags:  # then the date is the building's
        values = [each for each in values if each[0] != "founded"]
    for key in sorted(tags.keys() & _OSM_NUMBERS):
        values.append(("register_numbers", tags[key], _OSM_NUMBERS[key]))
    return read_labelled(values) if values else {}
