"""Reading the phones, faxes, emails and address among some lines and their links."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote, unquote_plus

from whodoes.extract.html.layout import Box
from whodoes.extract.lexicon import MAX_READ
from whodoes.extract.values.addresses import (
    address_in_prose,
    best_address,
    find_addresses,
    town_in_prose,
)
from whodoes.extract.values.coordinates import point_in
from whodoes.extract.values.cues import PLACED, cues_of
from whodoes.extract.values.emails import find_emails
from whodoes.extract.values.entries import FieldLine
from whodoes.extract.values.gazetteer import names_a_place
from whodoes.extract.values.phones import find_numbers, phones_of
from whodoes.extract.values.places import CITIES, parse_address
from whodoes.model import Address
from whodoes.providers.contacts import distinct_phones, share_a_phone

MAX_CONTACTS = 10
_PLACE_ATTRIBUTE = re.compile(r"data-(?:\w+-)?(?:addr|address|adresse|location|street|city|town)")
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
    latitude: float | None = None
    longitude: float | None = None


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
        *point_in(boxes),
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
    """Put a business's own country before those of the page. Failing both, go by a large city."""
    country = address.country if address else None
    if address and not (country or regions):
        return sorted(CITIES.exactly(address.locality or ""))
    return list(dict.fromkeys([country, *regions])) if country else regions


def numbers_in(
    entries: Sequence[FieldLine], boxes: Sequence[Box], regions: Sequence[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the phones and the faxes, in E.164 where their country can be told."""
    phones: list[str] = []
    faxes: list[str] = []
    for entry in entries:
        for number in find_numbers(entry.line.text):
            label = number.label or entry.label
            is_labelled = label in ("phone", "fax")
            is_alone = number.end - number.start == len(entry.text)
            is_alone = is_alone and (len(entry.text) > 7 or not entry.text.isdigit())
            if label != "number" and (is_labelled or number.is_evident or is_alone):
                found = phones_of(number.written, regions, is_labelled=is_labelled)
                (faxes if label == "fax" else phones).extend(found)
    dialled = read_phones(_dialled(boxes), regions)
    phones += [phone for phone in dialled if not share_a_phone([phone], faxes)]
    return distinct_phones(phones), distinct_phones(faxes)


def read_phones(texts: Iterable[str], regions: Sequence[str]) -> tuple[str, ...]:
    """Return the distinct numbers in texts that are known to hold phones."""
    numbers = [number for text in texts for number in find_numbers(f"Tel {text}")]
    return distinct_phones(
        phone
        for number in numbers[:MAX_CONTACTS]
        for phone in phones_of(number.written, regions, is_labelled=True)
    )


def _dialled(boxes: Sequence[Box]) -> Iterator[str]:
    for box in boxes:
        for name, value in box.attrs.items():
            if name == "href" and value and value[:7].lower().startswith(("tel:", "callto:")):
                yield unquote(value[:100]).partition(":")[2].strip("/ ")
            elif value and name.startswith("data-") and ("phone" in name or name[5:8] == "tel"):
                yield value[:100]


def emails_in(entries: Sequence[FieldLine], boxes: Sequence[Box]) -> Iterator[str]:
    texts = [x.text for x in entries if "email" in x.cues or len(x.text) > MAX_READ]
    for box in boxes:
        href = box.get("href").strip()
        if href[:7].lower() == "mailto:":
            texts.append(unquote(href[7:].partition("?")[0]))
        elif email := box.get("data-email"):
            texts.append(email)
    return (email for text in texts for email in find_emails(text))
