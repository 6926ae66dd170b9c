"""Correcting the fields of a record or of a provider. A correction outlasts later crawls.

A provider's fields pool those of its records. So a changed value is corrected in the records that
gave it, and a new one goes to the oldest.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

import phonenumbers
from sqlalchemy import Connection

from whodoes.catalog.decisions import add_decision
from whodoes.catalog.entries import Entry, read_entry
from whodoes.catalog.providers.provider import Provider
from whodoes.catalog.records import rebuild_records
from whodoes.catalog.serialization import dump
from whodoes.errors import Command, UsageError, unknown_name
from whodoes.extract.values.phones import e164
from whodoes.model import ADDRESS_PARTS, FIELDS, Address, FieldSpec, Office, Record, is_empty
from whodoes.providers.places import Nearness, nearness, place_of
from whodoes.tables.writing import unguarded

CORRECTABLE = {spec.key: spec for spec in FIELDS.values() if spec.correctable}

_BARE_HOST = re.compile(r"[\w-]+\.\w")
_YES = frozenset(["yes", "y", "x", "1", "true", "✓", "ja", "oui", "si", "sí", "wahr", "vrai"])
_NO = frozenset(["no", "n", "0", "false", "-", "nein", "non", "falsch", "faux"])


def field_named(name: str) -> FieldSpec:
    """Return the correctable field with this name, in the singular or the plural."""
    key = name.casefold().replace("-", "_")
    for spelling in (key, f"{key}s", f"{key}es", key.removesuffix("s")):
        if spelling in CORRECTABLE:
            return CORRECTABLE[spelling]
    raise unknown_name("field", name, CORRECTABLE)


def correct(
    connection: Connection, record_id: int, field: FieldSpec, values: Sequence[str]
) -> None:
    """Set a record's field. With no values, empty it."""
    record = read_entry(connection, record_id).record
    values = _tidied(values)
    if field.name == "name" and not values:
        raise UsageError("A record needs a name. To remove the record, use %s.", Command("forget"))
    stored = [_parsed(field, v) for v in values] if field.many else _parsed(field, " ".join(values))
    add_decision(connection, record_id, "correct", field.name, stored)
    if field.name == "phones" and (offices := _with_phones(record, values)) != record.offices:
        _correct_offices(connection, record_id, offices)
    rebuild_records(connection, [record_id], None)


def correct_field(
    connection: Connection, provider: Provider, field: FieldSpec, values: Sequence[str]
) -> None:
    """Replace all the values of a provider's field."""
    values = list(dict.fromkeys(_tidied(values)))
    if field.kind == "address":
        correct_address(connection, provider, {"address": " ".join(values)})
    elif field.many:
        for entry, kept in _lists_by_record(provider, field, values):
            correct(connection, entry.id, field, kept)
    else:
        name = field.name
        shown = getattr(provider.record, name)
        giving = [e for e in provider.entries if getattr(e.record, name) == shown or not values]
        for entry in giving[:1] if is_empty(shown) else giving:
            correct(connection, entry.id, field, values)


def correct_address(
    connection: Connection, provider: Provider, changes: Mapping[str, str], branch: int = 0
) -> None:
    """Change a branch's "address", or its parts.

    A part that was in the old text is emptied if the new text lacks it.
    """
    if not 0 <= branch < max(1, len(provider.branches)):
        raise UsageError(f"{provider.name} has no branch {branch}. They count from 0.")
    old = provider.branches[branch].address if provider.branches else Address("")
    parts = {name: getattr(old, name) or "" for name in ADDRESS_PARTS}
    text = changes.get("address", old.text)
    for name, part in parts.items():
        if name in changes:
            parts[name] = changes[name]
            if part and "address" not in changes:
                text = changes[name].join(text.rsplit(part, 1))
        elif not text or (part in old.text and part not in text):
            parts[name] = ""
    if len(parts["country"]) == 2:
        parts["country"] = parts["country"].upper()
    text = " ".join((text or " ".join(parts.values())).split())
    new = Address(text, **{name: part or None for name, part in parts.items()}) if text else None
    ids = provider.branches[branch].record_ids if provider.branches else (provider.entries[0].id,)
    for entry in (entry for entry in provider.entries if entry.id in ids):
        if number := _office_at(entry.record, old):
            _move_office(connection, entry, number, new)
        else:
            add_decision(connection, entry.id, "correct", "address", new and dump(new))
    rebuild_records(connection, ids, None)


def normalised(record: Record, field: FieldSpec, values: Sequence[str]) -> Sequence[str]:
    """Write typed phones and URLs as a crawl would, so that they compare and can be linked."""
    if field.kind in ("phone", "fax"):
        return read_phones("|".join(values), record)
    if field.kind == "url":
        urls = _tidied(values if field.many else [" ".join(values)])
        return [f"https://{url}" if _BARE_HOST.match(url) else url for url in urls]
    return values


def read_phones(text: str, record: Record) -> list[str]:
    """Return numbers in E.164 where the record shows the country. That restores a lost + or 0."""
    known = (*record.phones, *record.faxes)
    country = record.address and record.address.country
    regions = [*filter(None, map(_region, known)), *([country] if country else [])]
    phones = []
    for typed in map(unguarded, _tidied(re.split("[|;,\n]", text))):
        if re.fullmatch(r"-\d+", typed):
            raise UsageError(
                f"The spreadsheet made {typed} of a phone. Type it after an apostrophe."
            )
        phones.append(typed if typed in known else e164(typed, regions) or typed)
    return list(dict.fromkeys(phones))


def read_yes_or_no(name: str, text: str) -> bool:
    if text and text.casefold() not in _YES | _NO:
        raise UsageError(f"{name} is {text!r}. Write yes or no, or leave it empty.")
    return text.casefold() in _YES


def _office_at(record: Record, address: Address) -> int:
    """Return which of a record's offices is at an address. The head office is 0."""
    wanted = place_of(address.text, address.locality, address.postcode)

    def closeness(own: Address | None) -> tuple[bool, ...]:
        near = own and nearness(wanted, place_of(own.text, own.locality, own.postcode))
        return own == address, near == Nearness.SAME, near == Nearness.TOWN

    ranks = list(map(closeness, (record.address, *(x.address for x in record.offices[1:]))))
    return ranks.index(max(ranks))


def _move_office(connection: Connection, entry: Entry, number: int, to: Address | None) -> None:
    """Give a further office another address. With none, it goes, and so do its own phones."""
    offices = list(entry.record.offices)
    if to:
        offices[number] = replace(offices[number], address=to)
    elif own := set(offices.pop(number).phones).difference(*(x.phones for x in offices)):
        kept = [phone for phone in entry.record.phones if phone not in own]
        add_decision(connection, entry.id, "correct", "phones", kept)
    _correct_offices(connection, entry.id, offices)


def _with_phones(record: Record, phones: Sequence[str]) -> tuple[Office, ...]:
    """Return a record's offices, where a number typed in place of another has taken its office.

    Any other new number is the head office's, which has all those that no other office has.
    """
    successors: dict[str, str] = {}
    for change, start, end, first, last in SequenceMatcher(a=record.phones, b=phones).get_opcodes():
        if change == "replace":
            gone = (phone for phone in record.phones[start:end] if phone not in phones)
            new = (phone for phone in phones[first:last] if phone not in record.phones)
            successors.update(zip(gone, new, strict=False))
    others = (
        replace(office, phones=tuple(successors.get(phone, phone) for phone in office.phones))
        for office in record.offices[1:]
    )
    return *record.offices[:1], *others


def _correct_offices(connection: Connection, record_id: int, offices: Sequence[Office]) -> None:
    add_decision(connection, record_id, "correct", "offices", list(map(dump, offices)))


def _tidied(values: Sequence[str]) -> list[str]:
    return [text for value in values if (text := " ".join(value.split()))]


def _parsed(field: FieldSpec, text: str) -> Any:
    """Return one typed value in its stored form."""
    if field.kind == "flag":
        return read_yes_or_no(field.key, text)
    if field.kind == "address":
        return {"text": text} if text else None
    if not text or field.kind not in ("number", "integer"):
        return text
    try:
        number = int(text) if field.kind == "integer" else float(text)
        if math.isfinite(number):
            return number
    except (ValueError, OverflowError):
        pass
    wanted = "a whole number" if field.kind == "integer" else "a number such as 1.5"
    raise UsageError(f"{field.key} is {text!r}. Write {wanted}, or leave it empty.")


def _region(phone: str) -> str | None:
    try:
        code = phonenumbers.parse(phone).country_code
    except phonenumbers.NumberParseException:
        return None
    return phonenumbers.region_code_for_country_code(code or 0)


def _lists_by_record(
    provider: Provider, field: FieldSpec, values: Sequence[str]
) -> Iterator[tuple[Entry, Sequence[str]]]:
    """Remove unlisted values from each record, and add the new values to the oldest one."""
    lists = [field.texts(getattr(entry.record, field.name)) for entry in provider.entries]
    held = {value for own in lists for value in own}
    for entry, own in zip(provider.entries, lists, strict=True):
        is_oldest = entry is provider.entries[0]
        kept = [value for value in values if value in own or (is_oldest and value not in held)]
        if kept != own or not values:  # an emptied list stays empty, whatever crawls find
            yield entry, kept
