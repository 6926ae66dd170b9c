"""Reading the phones, faxes, emails and address among some lines and their links."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote, unquote_plus

from whodoes.extract.html.layout import Box
from whodoes.extract.values.addresses import (
    address_in_prose,
    best_address,
    find_addresses,
    town_in_prose,
)
from whodoes.extract.values.cues import DISGUISE, EMAIL, PLACED, cues_of
from whodoes.extract.values.entries import FieldLine
from whodoes.extract.values.gazetteer import names_a_place
from whodoes.extract.values.phones import PLAIN_NUMBER, digits_of, e164, find_numbers
from whodoes.extract.values.places import parse_address
from whodoes.model import Address
from whodoes.providers.contacts import distinct_phones

MAX_CONTACTS = 10
_PLACE_ATTRIBUTE = re.compile(r"data-(?:\w+-)?(?:addr|address|adresse|location|street|city|town)")
_MAY_HOLD_MAIL = re.compile(r"[@\[(](?:(?<=@)| ?[aA][tT])")
_MAP_QUERY = re.compile(
    r"(?:maps?|waze)\b.*?"
    r"(?:[?&](?:q|query|daddr|destination|address)=([^&]+)|/(?:place|search|dir/)/([^/?]+))"
)


@dataclass(frozen=True, slots=True)
class Contacts:
    address: Address | None
    phones: tuple[str, ...]
    faxes: tuple[str, ...]
    emails: tuple[str, ...]
    rest: list[FieldLine]
    """The lines that are not part of an address."""


def read_contacts(
    entries: list[FieldLine], boxes: Sequence[Box], regions: Sequence[str]
) -> Contacts:
    """Read `entries` and the attributes of `boxes`. `regions` are the page's likely countries."""
    addresses = list(find_addresses(entries))
    best = best_address(addresses)
    if best is None or best.strength < 1:
        best = address_in_prose(entries) or best
    text = best.text if best else _in_attributes(boxes)
    if not text and (town := town_in_prose(entries)):
        text = town.text
    address = parse_address(text) if text else None
    regions = regions_near(address, regions)
    phones, faxes = numbers_in(entries, boxes, regions)
    used = {id(entry) for found in addresses for entry in found.entries if entry.cues & PLACED}
    used.update(map(id, best.entries if best else ()))
    return Contacts(
        address,
        phones[:MAX_CONTACTS],
        faxes[:MAX_CONTACTS],
        tuple(dict.fromkeys(emails_in(entries, boxes)))[:MAX_CONTACTS],
        [entry for entry in entries if id(entry) not in used],
    )


def _in_attributes(boxes: Sequence[Box]) -> str:
    """Return the address that a card keeps for its scripts, or hands to a map."""
    for box in boxes:
        if text := " ".join(box.get("data-address").split()):
            return text
        values = [v for name, v in box.attrs.items() if v and _PLACE_ATTRIBUTE.fullmatch(name)]
        if query := _MAP_QUERY.search((box.get("href") or box.get("src"))[:600]):
            values = [unquote_plus(query[1] or query[2])]
        text = " ".join(", ".join(values).split())
        is_plain = 0 < len(text) < 250 and not re.search(r"[{<\[]|\d\.\d{4}", text)
        if is_plain and (cues_of(text) & PLACED or names_a_place(text)):
            return text
    return ""


def regions_near(address: Address | None, regions: Sequence[str]) -> Sequence[str]:
    """Put a business's own country before those of the page."""
    country = address.country if address else None
    return list(dict.fromkeys([country, *regions])) if country else regions


def numbers_in(
    entries: Sequence[FieldLine], boxes: Sequence[Box], regions: Sequence[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    phones: list[str] = []
    faxes: list[str] = []
    for entry in entries:
        is_labelled = entry.label in ("phone", "fax")
        if entry.label == "number" or not (
            is_labelled or "phone" in entry.cues or "generic" in entry.cues
        ):
            continue
        if PLAIN_NUMBER.fullmatch(entry.text) and (is_labelled or entry.text == entry.line.text):
            (faxes if entry.label == "fax" else phones).append(entry.text)
            continue
        for number in find_numbers(entry.line.text):
            is_alone = number.written == entry.text and len(digits_of(entry.text)) > 7
            if is_labelled or number.is_evident or (is_alone and e164(number.written, regions)):
                is_fax = (number.label or entry.label) == "fax"
                (faxes if is_fax else phones).append(number.written)
    for dialled in _dialled(boxes):
        if dialled not in phones and not any(
            digits_of(x)[-7:] == digits_of(dialled)[-7:] for x in faxes
        ):
            phones.append(dialled)
    return normalised(phones, regions), normalised(faxes, regions)


def normalised(numbers: Sequence[str], regions: Sequence[str]) -> tuple[str, ...]:
    """Return distinct numbers in E.164, or as written when they cannot be parsed."""
    if not numbers:
        return ()
    if len(numbers) == 1:
        return (e164(numbers[0], regions) or numbers[0],)
    unique = distinct_phones(numbers)[:MAX_CONTACTS]
    return distinct_phones([e164(number, regions) or number for number in unique])


def _dialled(boxes: Sequence[Box]) -> Iterator[str]:
    for box in boxes:
        for name, value in box.attrs.items():
            if not value:
                continue
            if name == "href" and value[:7].lower().startswith(("tel:", "callto:")):
                number = unquote(value).partition(":")[2].strip("/ ")
                if 6 <= len(digits_of(number)) <= 15:
                    yield number
            elif name.startswith("data-") and ("phone" in name or name[5:8] == "tel"):
                yield from (number.written for number in find_numbers(value[:100]))


def emails_in(entries: Sequence[FieldLine], boxes: Sequence[Box]) -> Iterator[str]:
    texts = [entry.text for entry in entries if _MAY_HOLD_MAIL.search(entry.text)]
    for box in boxes:
        href = box.get("href")
        if href[:7].lower() == "mailto:":
            texts.append(unquote(href[7:].partition("?")[0]))
    for text in texts:
        if "@" not in text:
            text = DISGUISE.sub(lambda found: "@" if found[1].lower() == "at" else ".", text)
        if "@" in text:
            yield from (email.lower() for email in EMAIL.findall(text))
