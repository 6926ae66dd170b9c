"""Every contact on a page, with the clues that tell the owner's from other people's."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from whodoes.extract.html.context import MAX_LINES, PageContext
from whodoes.extract.html.layout import HEADINGS, Box, Line
from whodoes.extract.lexicon import LABELS, MAX_READ, PAGE
from whodoes.extract.site.evidence import ContactMention
from whodoes.extract.values.addresses import address_in_prose, find_addresses, without_name
from whodoes.extract.values.contacts import emails_in, numbers_in, regions_near
from whodoes.extract.values.cues import LOCATED, PLACED, cues_of
from whodoes.extract.values.entries import FieldLine
from whodoes.extract.values.gazetteer import names_a_place
from whodoes.extract.values.labels import split_label
from whodoes.extract.values.names import is_personal, may_be_name
from whodoes.extract.values.phones import find_numbers
from whodoes.extract.values.places import parse_address
from whodoes.model import Address, Record

MAX_MENTIONS = 60

_DIGIT = re.compile(r"\d")
_SAMPLE_ADDRESS = "500 Terry Franc"
"""Wix's templates come with it, and many sites leave it in."""
_SECTION = 12
"""A heading speaks for at most this many lines."""
_NEAR = 4
_SAME_OFFICE = 8
"""A phone may stand this many lines from its address."""
_SECTION_CLUES = {
    "third party": "under a third party",
    "team": "under staff",
    "showcase": "under clients",
    "head office": "head office",
}


def contact_mentions(
    context: PageContext, entries: Sequence[FieldLine], listed: Mapping[int, float]
) -> list[ContactMention]:
    """`listed` gives, for the lines of cards, the probability that they are another business's."""
    page = context.page
    offices = [(at, parse_address(without_name(x, context.owner))) for at, x in _addresses(entries)]
    usual = [*context.regions, *regions_near(offices[0][1], ())] if offices else context.regions
    links_at: dict[int, list[Box]] = defaultdict(list)
    for link in page.anchors[:MAX_LINES] if page.lines else ():
        if link.get("href")[:7].lower().startswith(("tel:", "callto:", "mailto:")):
            links_at[min(link.start, len(page.lines) - 1)].append(link)
    wanted = links_at.keys() | {entry.line.index for entry in entries if _may_be_contact(entry)}
    texts_at: dict[int, list[FieldLine]] = defaultdict(list)
    for entry in entries:
        if entry.line.index in wanted:
            texts_at[entry.line.index].append(entry)

    def mention(kind: str, value: str, line: Line, at: Address | None) -> ContactMention:
        clues, under = _clues(context, line)
        clues |= {"in a card"} if listed.get(line.index, 0) > 0.5 else set()
        clues |= {"linked"} if links_at[line.index] and kind != "address" else set()
        return ContactMention(kind, value, frozenset(clues), under, at)

    found = [mention("address", address.text, line, address) for line, address in offices]
    for index in sorted(wanted):
        line, texts, links = page.lines[index], texts_at[index], links_at[index]
        office = _office_of(line, offices)
        phones, faxes = numbers_in(texts, links, regions_near(office, usual))
        values = [("phone", x) for x in phones] + [("fax", x) for x in faxes]
        for kind, value in values + [("email", x) for x in emails_in(texts, links)]:
            found.append(mention(kind, value, line, office))
    for record in context.declared.businesses[:_SECTION]:
        found += _declared(record)
    return list(dict.fromkeys(found))[:MAX_MENTIONS]


def _may_be_contact(entry: FieldLine) -> bool:
    if "email" in entry.cues or len(entry.text) > MAX_READ:
        return True
    return bool(_DIGIT.search(entry.line.text) and find_numbers(entry.line.text))


def _addresses(entries: Sequence[FieldLine]) -> Iterator[tuple[Line, str]]:
    # On a whole page, the bare name of a place is more often a menu item than an address.
    found = [address for address in find_addresses(entries) if _is_more_than_a_place(address.text)]
    found = [address for address in found if _SAMPLE_ADDRESS not in address.text]
    for address in found[:MAX_MENTIONS]:
        yield address.entries[0].line, address.text
    if not any(address.strength >= 1 for address in found):
        for entry in entries:
            if "prose" in entry.cues and (inside := address_in_prose([entry])):
                yield entry.line, inside.text


def _is_more_than_a_place(text: str) -> bool:
    cues = cues_of(text)
    return bool(cues & LOCATED) or ("," in text and (bool(cues & PLACED) or names_a_place(text)))


def _declared(record: Record) -> Iterator[ContactMention]:
    address = record.address
    values = {"phone": record.phones, "fax": record.faxes, "email": record.emails}
    for kind, texts in (values | {"address": (address.text,) if address else ()}).items():
        for text in texts:
            yield ContactMention(kind, text, frozenset({"declared"}), record.name, address)


def _office_of(line: Line, offices: Sequence[tuple[Line, Address]]) -> Address | None:
    """Return the address that shares the smallest element with a line; of two, the one above."""

    def distance(other: Line) -> tuple[int, bool, int]:
        boxes = (box for box in line.box.lineage() if box.start <= other.index < box.end)
        size = next((box.end - box.start for box in boxes), 0)
        return size, other.index > line.index, abs(other.index - line.index)

    near = [office for office in offices if abs(office[0].index - line.index) <= _SAME_OFFICE]
    return min(near, key=lambda office: distance(office[0]))[1] if near else None


def _clues(context: PageContext, line: Line) -> tuple[set[str], str]:
    """Return what a line's place says of its contacts, and the business named above it."""
    above: list[Line] = []
    for other in context.page.lines[max(line.index - _SECTION, 0) : line.index + 1][::-1]:
        if other.zone != line.zone:
            break
        above.append(other)
        if _is_a_heading(other) and other is not line:
            break
    near = [other.text for other in above[: _NEAR + 1] if other is line or len(other.text) < 120]
    heading = above[-1].text[:120] if _is_a_heading(above[-1]) else ""
    said = PAGE(" | ".join([heading, *near])[:1_000])
    clues = {clue for topic, clue in _SECTION_CLUES.items() if topic in said}
    is_subheading = bool(heading) and above[-1] is not context.page.headline
    if (
        is_subheading
        and context.page.topics & {"imprint", "legal"}
        and not _is_own(context, heading)
    ):
        clues.add("under another heading")
    if line.zone in ("header", "footer", "menu"):
        clues.add("in the frame")
    if "prose" in cues_of(line.text):
        clues.add("in a sentence")
    if any("role" in cues_of(text) or is_personal(text) for text in near[1:3]):
        clues.add("under a person")
    names = (
        text
        for text in (line.text.partition(",")[0], *near[1:], heading)
        if "legal" in cues_of(text)
    )
    return clues, next((text for text in names if len(text) < 80 and may_be_name(text)), "")


def _is_own(context: PageContext, heading: str) -> bool:
    """Whether a heading of an imprint can stand over the owner's own contacts."""
    is_label = LABELS(heading) & {"phone", "email", "address", "person"} or "§" in heading
    is_plain = PAGE(heading) & {"contact", "imprint", "offices", "head office"}
    return bool(is_label or is_plain or context.names_the_owner(heading))


def _is_a_heading(line: Line) -> bool:
    if line.block.tag in HEADINGS or line.block.tag in ("dt", "summary", "legend"):
        return True
    is_bold = line.box.tag in ("b", "strong") and not line.lead
    return (
        is_bold
        and len(line.text) > 8
        and not (cues_of(line.text) & {"legal", "phone", "email"} or split_label(line.text)[0])
    )
