"""Following a wrapper's steps through cards. Values are read by detection's own functions."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace

from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import Line
from whodoes.extract.html.listing.cards import Card
from whodoes.extract.html.listing.columns import Name
from whodoes.extract.html.listing.fields import full_name, profile_of, website_of
from whodoes.extract.html.notices import context_of
from whodoes.extract.html.records import Roll
from whodoes.extract.html.wrapper import steps as roles
from whodoes.extract.html.wrapper.glance import name_in, plain_address
from whodoes.extract.html.wrapper.parts import Parts, UnseenError
from whodoes.extract.html.wrapper.pieces import Piece, pieces
from whodoes.extract.html.wrapper.steps import Step, boilerplate_key, entry_key, name_key, read_step
from whodoes.extract.values.addresses import address_in_prose, joined, town_in_prose
from whodoes.extract.values.contacts import MAX_CONTACTS, emails_in, numbers_in, regions_near
from whodoes.extract.values.cues import LOCATED
from whodoes.extract.values.entries import FieldLine
from whodoes.extract.values.names import core
from whodoes.extract.values.places import COUNTRIES, parse_address
from whodoes.extract.values.wording import read_wording
from whodoes.model import Address, Record

_START, _NAME = Step(roles.START), Step(roles.NAME)


@dataclass(slots=True)
class Followed:
    """A card whose lines all have their roles."""

    parts: Parts
    card: Card
    lines: list[Line]
    entries: list[FieldLine]
    address: list[FieldLine]
    words: list[FieldLine]


def follow(
    parts: Parts, lines: Sequence[tuple[str, Line]], steps: Mapping[str, str], repeated: Set[str]
) -> Followed | None:
    """Give each line its role, or return None for an element that is no card."""
    name, step = None, _START
    entries, address, words = [], [], []
    for markup, line in lines:
        if name is None and steps.get(name_key(step, markup)) == roles.NAME:
            if not (text := name_in(line.text)):
                raise UnseenError(f"the name {line.text!r}")
            name, step = Name(text, line), _NAME
            continue
        for piece in pieces(line.text, line.lead):
            step = _next(step, markup, piece, steps, is_repeated=line.text in repeated)
            if step.role == roles.NO_CARD:
                return None
            if step.role == roles.LABEL:
                continue
            own = line if piece.text == line.text else replace(line, text=piece.text)
            own.breaks = step.breaks
            entries.append(entry := FieldLine(own, piece.value, step.label, piece.cues, piece.nth))
            if step.role == roles.ADDRESS:
                address.append(entry)
            elif step.role == roles.WORDS:
                words.append(entry)
    if lines and name is None:
        raise UnseenError("a card without a name")
    if name is None:
        return None
    return Followed(parts, Card(name, None, 0, 0), [x for _, x in lines], entries, address, words)


def _next(
    before: Step, markup: str, piece: Piece, steps: Mapping[str, str], *, is_repeated: bool
) -> Step:
    known = steps.get(boilerplate_key(before, markup, piece)) if is_repeated else None
    known = known or steps.get(entry_key(before, markup, piece, is_repeated=is_repeated))
    if step := read_step(known or ""):
        return step
    raise UnseenError(f"the line {piece.text!r}")


def to_records(page: Document, cards: Sequence[Followed], regions: Sequence[str]) -> list[Record]:
    links = [
        [(box, url) for box in one.parts.boxes if box.tag == "a" and (url := page.target(box))]
        for one in cards
    ]
    named = zip(cards, links, strict=True)
    pairs = {(url, one.card.name.text) for one, found in named for _, url in found}
    owners = Counter([url for url, _ in pairs])
    shared_by, context = max(3, len(cards) // 2), context_of(page)
    records = []
    for one, found in zip(cards, links, strict=True):
        boxes, own = one.parts.boxes, one.card.name.line.link
        if own and found:
            found.sort(key=lambda link: link[0] is not own)
        name = full_name(one.card, boxes)
        if page.is_own_name(name):
            raise UnseenError("the site's own card")
        address = _address(one)
        phones, faxes = numbers_in(one.entries, boxes, regions_near(address, regions))
        wording = read_wording(one.words, name)
        unshared = [box for box, url in found if owners[url] < shared_by]
        values = {
            "name": name,
            "descriptions": wording.descriptions,
            "tags": wording.tags,
            "address": address,
            "area_served": wording.area_served,
            "phones": phones[:MAX_CONTACTS],
            "faxes": faxes[:MAX_CONTACTS],
            "emails": tuple(dict.fromkeys(emails_in(one.entries, boxes)))[:MAX_CONTACTS],
            "website": website_of(page, name, one.entries, unshared),
            "profile_url": profile_of(page, one.card, [x for x, u in found if owners[u] == 1]),
        }
        found_by = {field: "repeated block" for field, value in values.items() if value}
        records.append(Record(url=page.url, context=context, found_by=found_by, **values))  # type: ignore[arg-type]
    return _each_once(records)


def _address(one: Followed) -> Address | None:
    if address := _plain_address(one.address):
        return address
    is_sure = any(entry.cues & LOCATED for entry in one.address)
    if not is_sure and address_in_prose(one.entries):
        raise UnseenError("an address in a sentence")
    if text := joined(one.address):
        return parse_address(text)
    if town_in_prose(one.entries):
        raise UnseenError("a town in a sentence")
    if any(box.get("data-address") or COUNTRIES.exactly(box.get("alt")) for box in one.parts.boxes):
        raise UnseenError("an address in an attribute")
    return None


def _plain_address(parts: Sequence[FieldLine]) -> Address | None:
    """Read an address on one line, or a street with its town on the next."""
    match parts:
        case [whole]:
            return plain_address(whole.text)
        case [street, town] if town.line.breaks and "legal" not in street.cues | town.cues:
            return plain_address(f"{street.text}, {town.text}")
    return None


def _each_once(records: list[Record]) -> list[Record]:
    if len({core(record.name) for record in records}) == len(records):
        return records
    records = Roll(records).records
    owners = Counter(record.profile_url for record in records)
    return [r if owners[r.profile_url] == 1 else replace(r, profile_url=None) for r in records]
