"""Listings that group their cards under the names of towns, states or countries."""

from collections.abc import Sequence

from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import HEADINGS, Line
from whodoes.extract.html.listing.cards import Card
from whodoes.extract.values.cues import cues_of
from whodoes.extract.values.gazetteer import is_a_place
from whodoes.extract.values.names import tidy
from whodoes.extract.values.places import parse_address
from whodoes.model import Address

_NEAR = 3
"""How many of a card's first lines may come before a heading that stands inside it."""


def section_places(page: Document, cards: Sequence[Card]) -> list[str | None]:
    """Return the place that each card stands under, if most headings between cards are places."""
    headings: list[str | None] = []
    heading, end = None, 0
    for card in cards:
        for line in page.lines[end : min(card.name.line.index, card.start + _NEAR + 1)]:
            if _is_a_heading(line) and line is not page.headline:
                heading = tidy(line.text)
        headings.append(heading)
        end = card.end
    distinct = set(filter(None, headings))
    places = set(filter(_is_a_place, distinct))
    is_by_place = len(places) > max(1, len(distinct) / 2)
    return [heading if is_by_place and heading in places else None for heading in headings]


def in_section(address: Address | None, place: str | None) -> Address | None:
    """Put the section's place after an address that names none."""
    if not place:
        return address
    if address is None:
        return parse_address(place)
    text, town = address.text.lower(), place.lower()
    is_named = town in text.partition(",")[2] or text.endswith(town)  # not as in "3 York Road"
    is_placed = address.locality or address.postcode or is_named
    return address if is_placed else parse_address(f"{address.text}, {place}")


def _is_a_heading(line: Line) -> bool:
    return line.zone == "main" and (line.block.tag in HEADINGS or line.block.tag == "summary")


def _is_a_place(text: str) -> bool:
    return is_a_place(text) or "place" in cues_of(text)
