"""The fields that a user gives to columns, as in `--field phone=Number`."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import parse_qsl, urlencode

from whodoes.errors import FileError, Setting, UsageError, unknown_name
from whodoes.extract.columns.plan import IGNORE, OTHER
from whodoes.model import FIELDS, QUALIFYING
from whodoes.tables import column_index, name_key

Choices = Sequence[tuple[str, str]]
"""Pairs of a field and a column. An empty column says that no column has the field."""

FIELD_LABELS = {
    "name": "Name",
    "description": "Description",
    "tags": "Categories",
    "ticked": "A category, where ticked",
    "group": "Category of the rows below too",
    "code": "Trade codes",
    "card": "Several contacts in one cell",
    "area_code": "Area code of the next column",
    "phone": "Phone",
    "fax": "Fax",
    "email": "Email",
    "website": "Website",
    "profile_url": "Page in a directory",
    "address": "Address or street",
    "house_number": "House number",
    "street_part": "Street's type or direction",
    "place": "Town with state or postcode",
    "locality": "Town",
    "region": "State or region",
    "postcode": "Postcode",
    "country": "Country",
    "latitude": "Latitude",
    "longitude": "Longitude",
    "point": "Both coordinates",
    "lon_lat": "Both, longitude first",
    "area": "Area served",
    "introduction": "Introduction",
    "context": "Listed under",
    "closed": "Closed for good",
    **{name: FIELDS[name].label for name in QUALIFYING},
    "given_name": "Given name",
    "family_name": "Family name",
    OTHER: "Keep as it is",
    IGNORE: "Leave out",
}
_ALIASES = {
    "phones": "phone",
    "faxes": "fax",
    "emails": "email",
    "url": "website",
    "codes": "code",
    "text": "description",
    "category": "tags",
    "areaserved": "area",
    "street": "address",
    "city": "locality",
    "town": "locality",
    "state": "region",
    "zip": "postcode",
    **{name_key(field): field for field in FIELD_LABELS},
}
_PARAMETER = re.compile(r'; whodoes-fields="([^"]*)"')


def parse_choices(texts: Iterable[str]) -> Choices:
    """Read texts such as "phone=Number", or raise `UsageError`."""
    choices = []
    for text in texts:
        field, equals, column = text.partition("=")
        if not equals:
            raise UsageError("%s is %r. Write it as FIELD=COLUMN.", Setting("fields"), text)
        if name_key(field) not in _ALIASES:
            raise unknown_name("field", field, FIELD_LABELS)
        choices.append((_ALIASES[name_key(field)], column.strip()))
    return choices


def chosen_fields(choices: Choices, headings: Sequence[str]) -> dict[int, str]:
    """Return the field of each chosen column, in the order given, or raise `FileError`."""
    chosen: dict[int, str] = {}
    for field, column in choices:
        if not column:
            continue
        if (at := find_column(column, headings)) is None:
            listed = ", ".join(map(repr, headings[:50]))
            raise FileError(
                "%s names the column %r, but the columns are %s.", Setting("fields"), column, listed
            )
        if chosen.setdefault(at, field) != field:
            raise FileError("%s gives the column %r two fields.", Setting("fields"), column)
    return chosen


def find_column(column: str, headings: Sequence[str]) -> int | None:
    """Find a column by its heading, or else by its number or letter."""
    if column in headings:
        return headings.index(column)
    keys = list(map(name_key, headings))
    if name_key(column) and name_key(column) in keys:
        return keys.index(name_key(column))
    if re.fullmatch(r"[0-9]{1,4}|[A-Z]{1,2}", column):
        at = int(column) - 1 if column.isdigit() else column_index(column)
        return at if 0 <= at < len(headings) else None
    return None


def with_choices(content_type: str, choices: Choices) -> str:
    """Add choices to a document's content type, as a parameter.

    The type is stored with the document, so they also hold whenever it is read again.
    """
    return f'{content_type}; whodoes-fields="{urlencode(choices)}"' if choices else content_type


def choices_in(content_type: str | None) -> Choices:
    found = _PARAMETER.search(content_type or "")
    pairs = parse_qsl(found[1], keep_blank_values=True) if found else []
    return [(field, column) for field, column in pairs if field in FIELD_LABELS]
