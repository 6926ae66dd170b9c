"""Checking and normalising what a person typed, with the code that reads crawled pages."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import phonenumbers

from whodoes.errors import UsageError
from whodoes.extract.html.document import Document
from whodoes.extract.qualifying.labelled import read_value
from whodoes.extract.values.contacts import read_phones, regions_near
from whodoes.extract.values.emails import find_emails
from whodoes.extract.values.phones import digits_of, find_numbers
from whodoes.extract.values.places import COUNTRIES, parse_address
from whodoes.extract.values.regions import page_regions
from whodoes.extract.values.websites import unwrapped, written_url
from whodoes.model import ADDRESS_PARTS, Address, FieldSpec, Record
from whodoes.providers.contacts import distinct_phones
from whodoes.tables.writing import unescape_cell
from whodoes.urls import host_of, without_credentials

_YES = frozenset(["yes", "y", "x", "1", "true", "✓", "ja", "oui", "si", "sí", "wahr", "vrai"])
_NO = frozenset(["no", "n", "0", "false", "-", "nein", "non", "falsch", "faux"])
_EXTENSION = re.compile(r"(?<=\d)[ ,;(]*(?:ext(?:ension|n)?|x|#)[.:= ]*\d{1,6}\)?", re.IGNORECASE)
_EXAMPLES = {
    "register_numbers": "a valid number after its scheme, such as ABN 51 824 753 556",
    "certifications": "a name such as ISO 9001",
    "opening_hours": "days and times such as Mo-Fr 08:00-17:00",
    "founded": "a past year such as 1987",
    "rating": "a number above 0 and up to 5",
    "review_count": "a whole number",
    "language": "a code such as de",
}
_DEGREES = {"latitude": 90, "longitude": 180}


def read_values(field: FieldSpec, typed: Iterable[str], record: Record) -> list[str]:
    """Return a field's values as a crawl would store them, or raise `UsageError`.

    `record` tells the country of a phone. A value that it already has is left as it is.
    """
    known = field.texts(getattr(record, field.name))
    if field.kind in ("phone", "fax"):
        regions = _regions(record)
        parts = _parts(typed, known, _EXTENSION)
        found = [x for part in parts for x in ([part] if part in known else _phones(part, regions))]
        return list(dict.fromkeys(found) if set(found) <= set(known) else distinct_phones(found))
    if field.kind == "email":
        parts = _parts(typed, known)
        found = [x for part in parts for x in ([part] if part in known else _emails(part))]
        return list(dict.fromkeys(found))
    if field.name in _EXAMPLES:
        return _qualifications(field, typed, known, record)
    by_text = {_tidy(value): value for value in known}
    texts = map(_tidy, typed if field.many else [" ".join(typed)])
    values = (by_text.get(text) or _value(field, text) for text in texts if text)
    return list(dict.fromkeys(filter(None, values)))


def _qualifications(
    field: FieldSpec, typed: Iterable[str], known: Collection[str], record: Record
) -> list[str]:
    found = []
    for text in filter(None, map(_tidy, typed if field.many else [" ".join(typed)])):
        values = [text] if text in known else read_value(field.name, text, "", _regions(record))
        if not values:
            raise UsageError(f"{field.key} is {text!r}. Write {_EXAMPLES[field.name]}.")
        found += field.texts(values if field.many else values[0])
    return list(dict.fromkeys(found))


def stored_form(field: FieldSpec, text: str) -> Any:
    """Return one value that is not an address, as a record holds it."""
    if field.kind == "flag":
        return read_yes_or_no(field.key, text)
    if not text or field.kind not in ("number", "integer"):
        return text
    try:
        number = int(text) if field.kind == "integer" else float(text)
        if math.isfinite(number) and abs(number) <= _DEGREES.get(field.name, math.inf):
            return number
    except (ValueError, OverflowError):
        pass
    wanted = "a whole number" if field.kind == "integer" else "a number such as 1.5"
    if limit := _DEGREES.get(field.name):
        wanted += f", from -{limit} to {limit}"
    raise UsageError(f"{field.key} is {text!r}. Write {wanted}, or leave it empty.")


def read_yes_or_no(name: str, text: str) -> bool:
    if text and text.casefold() not in _YES | _NO:
        raise UsageError(f"{name} is {text!r}. Write yes or no, or leave it empty.")
    return text.casefold() in _YES


def address_texts(address: Address | None) -> dict[str, str]:
    """Return an address as forms and sheets show it: its "address" and its parts."""
    parts = {name: (address and getattr(address, name)) or "" for name in ADDRESS_PARTS}
    return {"address": address.text if address else "", **parts}


def read_address(old: Address | None, typed: Mapping[str, str]) -> Address | None:
    """Return an address after its "address" text or some of its parts were typed anew.

    The parts are read from a new text, unless they were changed too. A part that is changed alone
    is also replaced in the text.
    """
    shown = address_texts(old)
    changes = {
        name: _tidy(text) for name, text in typed.items() if _tidy(text) != _tidy(shown[name])
    }
    parts = {name: text or None for name, text in changes.items() if name != "address"}
    if country := parts.get("country"):
        parts["country"] = _country(country)
    if "address" not in changes:
        text = shown["address"]
        for name in (name for name in parts if shown[name]):
            if found := list(re.finditer(rf"(?<!\w){re.escape(shown[name])}(?!\w)", text)):
                text = text[: found[-1].start()] + changes[name] + text[found[-1].end() :]
        text = _tidy(text if old else " ".join(changes.values())).replace(", ,", ",").strip(" ,")
        return replace(old or Address(""), text=text, **parts) if text else None
    new = parse_address(changes["address"])
    if not new.text:
        return None
    is_same_town = bool(shown["locality"]) and shown["locality"] in new.text
    for name in (name for name in ADDRESS_PARTS if shown[name] and not getattr(new, name)):
        # A page may have given a part apart from the text. That goes with the town.
        was_apart = shown[name] not in shown["address"] and (is_same_town or name == "country")
        if was_apart or re.search(rf"(?<!\w){re.escape(shown[name])}(?!\w)", new.text):
            parts.setdefault(name, shown[name])
    return replace(new, text=new.text, **parts)


def _tidy(text: str) -> str:
    return " ".join(text.replace("\0", " ").split())


def _parts(
    typed: Iterable[str], known: Collection[str], noise: re.Pattern[str] | None = None
) -> list[str]:
    """Split texts at what separates contacts in a list."""
    parts = []
    for line in (_tidy(line) for text in typed for line in re.split(r"[|\n]", text)):
        if (line := unescape_cell(line)) in known:
            parts.append(line)
        else:
            parts += map(str.strip, re.split("[;,]", noise.sub("", line) if noise else line))
    return [unescape_cell(part) for part in parts if part]


def _phones(text: str, regions: Sequence[str]) -> Sequence[str]:
    if re.fullmatch(r"-\d+", text):
        raise UsageError(f"The spreadsheet made {text} of a phone. Type it after an apostrophe.")
    read = "".join(number.written for number in find_numbers(f"Tel {text}"))
    if digits_of(read) == digits_of(text) and (phones := read_phones([text], regions)):
        return phones
    raise UsageError(f"{text!r} is not a phone number. Write it like +61 2 5550 1234.")


def _emails(text: str) -> Sequence[str]:
    emails = find_emails(text)
    if not emails or len(emails) < text.count("@"):
        raise UsageError(f"{text!r} is not an email address. Write it like info@firm.example.")
    return emails


def _value(field: FieldSpec, text: str) -> str:
    if field.kind != "url":
        value = stored_form(field, text)
        return "".join(field.texts([value] if field.many else value))
    url = None if " " in text else written_url(text)
    if not url or url != without_credentials(url) or not re.search(r"\w\.\w", host_of(url)):
        raise UsageError(f"{text!r} is not a web address. Write it like www.firm.example.")
    return unwrapped(url, "")


def _country(text: str) -> str:
    codes = {text.upper()} & phonenumbers.SUPPORTED_REGIONS or COUNTRIES.exactly(text)
    if not codes:
        raise UsageError(f"{text!r} is not a country. Write its name, or a code such as AU.")
    return min(codes)


def _regions(record: Record) -> Sequence[str]:
    """Return the countries that a record's numbers may be in, the likeliest first."""
    dialled = filter(None, map(_region, (*record.phones, *record.faxes)))
    of_site = page_regions(Document("", record.url), None) if record.url else ()
    return regions_near(record.address, list(dict.fromkeys([*dialled, *of_site])))


def _region(phone: str) -> str | None:
    try:
        code = phonenumbers.parse(phone).country_code
    except phonenumbers.NumberParseException:
        return None
    return phonenumbers.region_code_for_country_code(code or 0)
