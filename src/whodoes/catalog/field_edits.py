"""Applying people's edits to what a site says of a record.

An edit holds the value that it replaces. One of an address or of phones also names its office, as
the site gave that, so it finds the office again wherever a later crawl lists it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import eq
from typing import Any

from whodoes.catalog.decisions import FieldEdit
from whodoes.catalog.serialization import dump, load_record
from whodoes.model import FIELDS, Address, Office, Record, is_empty
from whodoes.providers.contacts import same_phone, share_a_phone
from whodoes.providers.places import same_address

PERSON = "person"
"""How a value or a match was found, if a person gave it."""

PER_OFFICE = ("address", "phones")


@dataclass(frozen=True, slots=True)
class Premises:
    """One place of a record: its only one, or one of its offices."""

    address: Address | None
    phones: tuple[str, ...]
    origin: Mapping[str, Any] | None = None
    """How an edit names it: by what the site says of it, and of its other offices."""


def premises_of(record: Record) -> list[Premises]:
    """Return a record's places, the head office first. It has the phones that no other has."""
    others = [
        Premises(office.address, tuple(p for p in office.phones if p in record.phones))
        for office in record.offices[1:]
    ]
    theirs = {phone for other in others for phone in other.phones}
    theirs.difference_update(*(office.phones for office in record.offices[:1]))
    return [Premises(record.address, tuple(p for p in record.phones if p not in theirs)), *others]


def edited_premises(found: Record, edits: Iterable[FieldEdit]) -> list[Premises]:
    """Return the places of a record as its site gave it, after these edits, with their origins."""
    sighted = premises_of(found)
    addresses = [place.address and place.address.text for place in sighted]
    places = {
        at: replace(
            place,
            origin={
                "address": place.address and dump(place.address),
                "phones": list(place.phones),
                "is_head": at == 0,
                "others": [text for other, text in enumerate(addresses) if other != at and text],
            },
        )
        for at, place in enumerate(sighted)
    }
    for verdict, name, value in edits:
        if name not in PER_OFFICE:
            continue
        head = next(iter(places))
        if verdict == "correct" and name == "phones":  # format 1 gave a record's whole list
            for at, place in reversed(places.items()):
                taken = {p for other in places if other != head for p in places[other].phones}
                own = (
                    p for p in value or () if (p not in taken if at == head else p in place.phones)
                )
                places[at] = replace(place, phones=tuple(own))
        elif verdict == "correct":
            places[head] = replace(places[head], address=value and Address(**value))
        elif (named := _office_named(value["office"], sighted)) not in places:
            continue  # the site has dropped that office, or a person has
        elif name == "phones":
            phones = _edited_list(name, places[named].phones, value)
            places[named] = replace(places[named], phones=tuple(phones))
        elif value["address"] or len(places) == 1:
            address = value["address"] and Address(**value["address"])
            places[named] = replace(places[named], address=address)
        else:
            del places[named]
    return list(places.values())


def edited(found: Record, edits: Sequence[FieldEdit]) -> Record:
    """Return a record as its site gave it, with people's edits applied."""
    stored = dump(found)
    for verdict, name, value in edits:
        if name not in PER_OFFICE:
            is_whole = verdict == "correct"
            stored[name] = value if is_whole else _edited_list(name, stored.get(name, ()), value)
    stored["found_by"] = {**found.found_by, **{edit.field: PERSON for edit in edits}}
    record = load_record({name: value for name, value in stored.items() if not is_empty(value)})
    if not any(edit.field in PER_OFFICE for edit in edits):
        return record
    places = edited_premises(found, edits)
    offices = tuple(Office(place.address, place.phones) for place in places if place.address)
    return replace(
        record,
        address=places[0].address,
        phones=tuple(dict.fromkeys(phone for place in places for phone in place.phones)),
        offices=offices if places[1:] and places[0].address else (),
    )


def _edited_list(name: str, found: Sequence[str], edit: Mapping[str, Any]) -> list[str]:
    """Apply the change from the list `old` to the list `new` to what a site now shows.

    Values that the edit does not name come and go with the site. But a list that was emptied stays
    empty. If the site changes a value that a person replaced, or fills a list that a person filled,
    the person's still stands alone.
    """
    same = same_phone if FIELDS[name].kind in ("phone", "fax") else eq
    old, new = edit["old"], edit["new"]
    if old == new:  # a person has confirmed the list
        return list(new)

    def is_in(value: str, values: Sequence[str]) -> bool:
        return any(same(value, other) for other in values)

    removed = [value for value in old if value not in new]
    added = [value for value in new if value not in old]
    kept = [value for value in new if value in added or is_in(value, found)]
    is_superseded = (
        (removed or not old) and added and not any(is_in(v, found) for v in (*removed, *added))
    )
    if is_superseded or not new:
        return kept
    unseen = [value for value in found if not is_in(value, [*old, *new])]
    has_lost_first = new[0] not in kept
    return unseen + kept if has_lost_first else kept + unseen


def _office_named(origin: Mapping[str, Any], sighted: Sequence[Premises]) -> int:
    """Return which of the site's places an edit is about, or -1 if the site has dropped it."""
    address = origin["address"] and Address(**origin["address"])
    others = [Address(text) for text in origin["others"]]

    def fit(at: int) -> tuple[bool, ...]:
        place = sighted[at]
        is_exact = bool(address and place.address and place.address.text == address.text)
        is_there = bool(same_address(address, place.address))
        if place.address and place.address.text in origin["others"]:
            return (is_exact,)
        is_new = not any(same_address(other, place.address) for other in others)
        has_moved = is_new and bool(share_a_phone(origin["phones"], place.phones))
        return is_exact, is_there, has_moved, is_new and origin["is_head"] and at == 0

    best = max(range(len(sighted)), key=fit)
    return best if any(fit(best)) else -1
