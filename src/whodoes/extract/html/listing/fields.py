"""Reading a listing's cards into records."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter

from whodoes.extract.html.context import PageContext
from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import Box
from whodoes.extract.html.listing.cards import MAX_CARD_LINES, Card
from whodoes.extract.html.listing.consensus import boilerplate, share_labels
from whodoes.extract.html.listing.sections import in_section, section_places
from whodoes.extract.html.records import with_source
from whodoes.extract.lexicon import words
from whodoes.extract.values.contacts import read_contacts
from whodoes.extract.values.cues import LOCATED, WEB, cues_of
from whodoes.extract.values.entries import FieldLine, entries_of
from whodoes.extract.values.names import is_cut_short, is_spelled_in, tidy
from whodoes.extract.values.places import COUNTRIES, parse_address
from whodoes.extract.values.websites import SharedSites, is_platform, outside_url, written_url
from whodoes.extract.values.wording import read_wording
from whodoes.model import Address, Record
from whodoes.providers.contacts import domain_named_after
from whodoes.providers.names import name_words
from whodoes.urls import host_of, site_of

_START = attrgetter("start")
_WEBSITE_LABEL = re.compile(
    r"(?:visit |view |zur )?(?:web ?site|home ?page|webseite|sit(?:e|io|o) web)", re.IGNORECASE
)
_DIRECTIONS = re.compile(
    r"(?i)(?:(?:get|view|show|on|driving) )*(?:directions|map)|anfahrt|itinéraire"
)
_BOOKING = re.compile(r"(?i)(?:book|order|reserve) (?:now|online|(?:an? )?(?:table|appointment))")
_NOT_A_PROFILE = re.compile(
    r"(?i)/(?:claim|login|sign-?in|share|report|edit|map|directions|favou?rites?|compare"
    r"|(?:write|add)[-_a]*review)(?:[/?.]|$)|\.(?:jpe?g|png|gif|webp|vcf)$"
)
_ACTION = re.compile(r"(?i)claim (?:this|your|it|now|listing)|(?:write|leave|add) (?:a )?review")
_MORE = frozenset({
    "more", "details", "detail", "profile", "view", "info", "mehr", "profil", "plus", "fiche",
    "más", "ficha", "mais", "scheda", "dettagli", "meer", "więcej", "подробнее", "詳細", "详情",
})  # fmt: skip


def read_cards(context: PageContext, cards: Sequence[Card]) -> list[Record]:
    page, labels, regions = context.page, context.labels, context.regions
    contents = [entries_of(card.lines(page), labels, card.name.line) for card in cards]
    share_labels(page, contents, regions)
    repeated = boilerplate(page, contents)
    anchors = [card.anchors(page) for card in cards]
    owners = Counter(
        url
        for url, _ in {
            (page.target(link), card.name.text)
            for card, links in zip(cards, anchors, strict=True)
            for link in links
        }
    )
    shared = SharedSites(
        (card.name.text, outside_url(page, link) if link else None)
        for card, links in zip(cards, anchors, strict=True)
        for link in (card.name.line.link, *links)
    )
    records = []
    places = section_places(page, cards)
    qualified = context.qualifiers.of_cards(cards, anchors)
    each_card = zip(cards, contents, anchors, places, qualified, strict=True)
    for card, entries, links, place, qualifications in each_card:
        boxes = _boxes(page, card)
        name = full_name(card, boxes)
        contacts = read_contacts(entries, [*links, *boxes], regions)
        wording = read_wording((e for e in contacts.rest if e.text not in repeated), name)
        if own := card.name.line.link:
            links = [own, *links]
        own_links = [
            x
            for x in links
            if _says_website(page, x)
            or (x is own and domain_named_after(name_words(name), host_of(page.target(x) or "///")))
            or not shared.is_shared(name, outside_url(page, x))
        ]
        record = Record(
            name=name,
            url=page.url,
            descriptions=wording.descriptions,
            tags=wording.tags,
            area_served=wording.area_served,
            address=in_section(contacts.address, place) or _flag(page, card),
            phones=contacts.phones,
            faxes=contacts.faxes,
            emails=contacts.emails,
            website=website_of(page, name, entries, own_links),
            profile_url=profile_of(page, card, [x for x in links if owners[page.target(x)] <= 1]),
            latitude=contacts.latitude,
            longitude=contacts.longitude,
            **qualifications,
        )
        records.append(with_source(record, "repeated block"))
    return records


def _boxes(page: Document, card: Card) -> list[Box]:
    """Return the elements inside a card that have attributes beside their class."""
    root, boxes = card.root, page.layout.boxes
    if root is None:
        return []
    first = boxes.index(root, bisect_left(boxes, root.start - 1, key=_START))
    inside, found = {root}, [root]
    for box in boxes[first + 1 : first + MAX_CARD_LINES]:
        if box.parent not in inside:
            break
        inside.add(box)
        if len(box.attrs) > bool(box.classes):
            found.append(box)
    return found


def _flag(page: Document, card: Card) -> Address | None:
    """Return the country that a card shows as a picture."""
    texts = (line.text for line in page.lines[card.start : card.end][:20] if line.pictured)
    return next((parse_address(text) for text in texts if COUNTRIES.exactly(text)), None)


def full_name(card: Card, boxes: Sequence[Box]) -> str:
    """Return the name, from an attribute if the page cuts it short."""
    name = card.name.text
    if not is_cut_short(name):
        return name
    start = name.rstrip(".… ")
    values = (tidy(" ".join(v.split())) for box in boxes for v in box.attrs.values() if v)
    return next((v for v in values if v.startswith(start) and not is_cut_short(v)), name)


def website_of(
    page: Document, name: str, entries: Sequence[FieldLine], links: Sequence[Box]
) -> str | None:
    """Return the outside address that is most like the name, or else the first."""
    urls = [
        url
        for link in links
        # A link inside a sentence may lead anywhere.
        if (url := outside_url(page, link))
        and (
            is_spelled_in(name, site_of(url))
            or not (_is_in_prose(page, link) or _is_a_service(page, link))
        )
    ]
    for entry in entries:
        if "web" in entry.cues and (found := WEB.search(entry.text)):
            url = written_url(found[0])
            if url and site_of(url) != page.site and not is_platform(url):
                urls.append(url)
    if len(urls) > 1:
        urls.sort(key=lambda url: not is_spelled_in(name, site_of(url)))
    return urls[0] if urls else None


def _says_website(page: Document, link: Box) -> bool:
    """Whether a link calls itself the website. Many members may have theirs on one builder."""
    return link.end - link.start < 3 and bool(_WEBSITE_LABEL.fullmatch(page.text_of(link)))


def _is_a_service(page: Document, link: Box) -> bool:
    """Whether a link's text is an address, or asks for directions or a booking."""
    text = page.text_of(link) if link.end - link.start < 3 else ""
    asks = _DIRECTIONS.fullmatch(text) or _BOOKING.fullmatch(text)
    return len(text) < 100 and bool(asks or cues_of(text) >= LOCATED)


def _is_in_prose(page: Document, link: Box) -> bool:
    line = page.lines[min(link.start, len(page.lines) - 1)]
    return line.link is not link and link.start < link.end and "prose" in cues_of(line.text)


def profile_of(page: Document, card: Card, links: Sequence[Box]) -> str | None:
    """Return the page on this site that the name links to, or that a link spells the name in."""
    inside = [
        (link, url)
        for link in links
        if not outside_url(page, link) and (url := page.target(link)) and site_of(url) == page.site
        if not link.get("href").startswith("www.")  # a website without its scheme
    ]
    if not inside:
        return None
    for link, url in inside:
        if link is card.name.line.link:
            return url
    inside = [(link, url) for link, url in inside if not _is_an_action(link, url)]
    named = [url for _, url in inside if is_spelled_in(card.name.text, url.split("/", 3)[3])]
    buttons = [url for link, url in inside if _is_about_more(link)]
    return min(named, key=len) if named else next(iter(buttons), None)


def _is_an_action(link: Box, url: str) -> bool:
    """Whether a link claims, shares or shows something. Its URL may spell the name too."""
    return bool(_NOT_A_PROFILE.search(url, url.find("/", 8)) or _ACTION.match(link.text()))


def _is_about_more(link: Box) -> bool:
    tokens = words(link.text())
    return not tokens or not _MORE.isdisjoint(tokens)
