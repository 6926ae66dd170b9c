"""Reading a listing with its site's wrapper, or declining to."""

import logging
from collections.abc import Sequence, Set
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter

from selectolax.lexbor import LexborNode, SelectolaxError

from whodoes.extract.html.data.structured import read_declared, read_embedded
from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import Box, Line
from whodoes.extract.html.listing.cards import Card
from whodoes.extract.html.listing.columns import find_columns
from whodoes.extract.html.listing.signals import Observer
from whodoes.extract.html.setting import PageContext
from whodoes.extract.html.template import Knowledge
from whodoes.extract.html.wrapper.cards import follow, to_records
from whodoes.extract.html.wrapper.parts import UnseenError, find_cards, key
from whodoes.extract.html.wrapper.steps import FITS, repeated_texts
from whodoes.extract.values.cues import count_contacts
from whodoes.extract.values.labels import Labels
from whodoes.extract.values.regions import page_regions
from whodoes.model import Record

MIN_CARDS = 3
"""Fewer cards say too little about their page, so detection weighs them."""
_READ_ANYWHERE = "h1, script, meta, link, [itemscope], [typeof], .vcard, .h-card"

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Replayed:
    records: list[Record]
    rest: Document
    """The page without its cards and most of its frame."""
    main: list[Line]
    """The page's own lines, with those of the cards in their places."""


def replay(
    page: Document, region: str | None, known: Knowledge, controls: Sequence[LexborNode]
) -> Replayed | None:
    """Return the records of a page that is like those that the wrapper was induced from.

    `controls` are the elements that may belong to its pager.
    """
    if not known.wrapper.cards:
        return None
    try:
        return _replay(page, region, known, controls)
    except (UnseenError, SelectolaxError) as reason:
        log.debug("%s is left to detection: %s", page.url, reason)
        return None


def _replay(
    page: Document, region: str | None, known: Knowledge, controls: Sequence[LexborNode]
) -> Replayed:
    steps = known.wrapper.steps
    found = find_cards(page.root, known.wrapper)
    lines = [parts.lines(steps) for parts in found]
    repeated = repeated_texts(lines)
    followed = (follow(*card, steps, repeated) for card in zip(found, lines, strict=True))
    cards = [card for card in followed if card]
    if len(cards) < MIN_CARDS:
        raise UnseenError("few cards")
    roots = {card.parts.root.node.mem_id for card in cards}
    inside = {node.mem_id for card in cards for node in card.parts.nodes}
    rest = page.without(inside | _frame(page, known.wrapper.frame, inside, controls))
    regions = page_regions(rest, region)
    setting = PageContext(rest, Labels(rest.lines), regions, read_declared(rest, regions), known)
    holes = [box for box in rest.layout.boxes if box.node.mem_id in roots]
    if len(holes) < len(cards) or not rest.lines:
        raise UnseenError("cards out of place")
    _check_rest(setting, holes)
    if len(inside) > len(roots):
        _check_spread(rest, holes)
    first = Card(cards[0].card.name, None, holes[0].start, holes[0].end)
    if steps.get(page_key(setting, first)) != FITS:
        raise UnseenError("another kind of page")
    records = to_records(rest, cards, regions)
    _check_records(setting, records, [box for card in cards for box in card.parts.boxes])
    rows = [(hole.start, card.lines) for hole, card in zip(holes, cards, strict=True)]
    rows = sorted([*rows, *((line.index, [line]) for line in rest.main)], key=itemgetter(0))
    return Replayed(records, rest, [line for _, lines in rows for line in lines])


def page_key(setting: PageContext, first: Card) -> str:
    """Name a kind of page by its topics and those of the heading over its cards."""
    over = Observer(setting).topics_over(first)
    return key(" ".join(sorted(setting.page.topics)), " ".join(sorted(over)))


def _frame(
    page: Document, selectors: Sequence[str], cards: Set[int], controls: Sequence[LexborNode]
) -> set[int]:
    """Return the parts of the frame that have nothing to say, and so need no layout."""
    wanted = [*controls, *page.root.css(_READ_ANYWHERE)]
    whole = {node.mem_id for node in wanted}
    opened = _ancestors(wanted)
    if not cards.isdisjoint(_ancestors([n for n in wanted if n.tag != "a"]) | whole):
        raise UnseenError("structured data in a card")
    parts = [nodes[0] for one in selectors if len(nodes := page.root.css(one)) == 1]
    skipped = set()
    while parts:
        node = parts.pop()
        if node.mem_id not in whole:
            if node.mem_id in opened:
                parts += node.iter()
            else:
                skipped.add(node.mem_id)
    return skipped


def _ancestors(nodes: Sequence[LexborNode]) -> set[int]:
    found: set[int] = set()
    for node in nodes:
        parent = node.parent
        while parent is not None and parent.mem_id not in found:
            found.add(parent.mem_id)
            parent = parent.parent
    return found


def _check_rest(setting: PageContext, holes: Sequence[Box]) -> None:
    """Decline if what is around the cards could add to them, or outweigh them."""
    rest = setting.page
    if not all(rest.is_own_name(record.name) for record in setting.declared.businesses):
        raise UnseenError("structured data")
    cues = count_contacts([line.text for line in rest.main])
    if cues["phone"] or cues["street"] or cues["legal"] > 1:
        raise UnseenError("contacts outside the cards")
    if find_columns(rest, setting.known.layouts):
        raise UnseenError("names outside the cards")
    if 2 * sum(one.end < other.start for one, other in pairwise(holes)) >= len(holes):
        raise UnseenError("text between the cards")


def _check_spread(rest: Document, holes: Sequence[Box]) -> None:
    """No element closes a card of several siblings, so any text after one may belong to it."""
    last = holes[-1]
    after = rest.lines[last.end : last.parent.end if last.parent else None][:1]
    if holes[0].end < last.start or any(line.zone == "main" and not line.link for line in after):
        raise UnseenError("text after a card")


def _check_records(setting: PageContext, records: Sequence[Record], boxes: Sequence[Box]) -> None:
    reach = {(record.phones, record.address, record.website) for record in records}
    if 2 * len(reach - {((), None, None)}) <= len(records):
        raise UnseenError("few contacts")
    if not all(record.phones and record.address for record in records):
        rest = setting.page
        rest.layout.boxes += boxes  # their attributes may hold data too
        if read_embedded(rest, setting.regions):
            raise UnseenError("data in scripts")
