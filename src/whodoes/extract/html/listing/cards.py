"""Cutting a page into one card for each name of a column."""

from dataclasses import dataclass, replace

from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import HEADINGS, Box, Line
from whodoes.extract.html.listing.columns import Name

MAX_CARD_LINES = 300


@dataclass(slots=True)
class Card:
    """The lines from `start` up to `end`, which are about one name."""

    name: Name
    root: Box | None
    """The largest element that holds this name and no other."""
    start: int
    end: int

    @property
    def span(self) -> range:
        return range(self.start, self.end)

    def lines(self, page: Document) -> list[Line]:
        """Return its lines but for the name."""
        own = self.name.line
        lines = page.lines[max(self.start, own.index - MAX_CARD_LINES) : own.index]
        if self.name.rest:
            lines.append(replace(own, text=self.name.rest, box=own.block, link=None, icon=""))
        return lines + page.lines[own.index + 1 : min(self.end, own.index + MAX_CARD_LINES)]

    def anchors(self, page: Document) -> list[Box]:
        found = page.anchors_in(self.start, min(self.end, self.start + MAX_CARD_LINES))
        if root := self.root:
            # A link without text holds no line, so at the edges its ancestors decide.
            edges = (root.start, root.end)
            found += page.anchors_in(self.end, self.end + 1) if self.end == root.end else []
            found = [
                link
                for link in found
                if link.start not in edges
                or (link.start < link.end and link.start < self.end)
                or root in link.lineage(8)
            ]
        return found


def cut(page: Document, names: list[Name]) -> list[Card]:
    """Give each name the largest element that holds no other, and its siblings up to the next."""
    places = [-1, *(name.line.index for name in names), len(page.lines)]
    if page.headline and page.headline.index < places[1]:
        places[0] = page.headline.index  # or a lone card would take in the whole page
    cards = [_enclose(name, places[at], places[at + 2]) for at, name in enumerate(names)]
    limits = [*(card.start for card in cards[1:]), len(page.lines)]
    ends = [_siblings_end(page, card, limit) for card, limit in zip(cards, limits, strict=True)]
    # What lies between a few cards is an advertisement. What follows most of them is theirs.
    spread = [end - card.end for card, end in zip(cards[:-1], ends, strict=False)]
    is_bare = 2 * sum(card.end - card.start == 1 for card in cards) > len(cards)
    if is_bare or 2 * sum(map(bool, spread)) > len(spread):
        if spread:
            ends[-1] = min(ends[-1], cards[-1].end + max(spread) + (2 if any(spread) else 0))
        for card, end in zip(cards, ends, strict=True):
            card.end = end
    return cards


def _enclose(name: Name, before: int, after: int) -> Card:
    root = None
    box: Box | None = name.line.box
    while box and before < box.start and box.end <= after and box.tag not in ("body", "main"):
        root, box = box, box.parent
    index = name.line.index
    if root is None:
        return Card(name, None, index, index + 1)
    return Card(name, root, root.start, max(root.end, index + 1))


def _siblings_end(page: Document, card: Card, limit: int) -> int:
    """Return where a card's siblings end: at the next card, a higher heading or the frame."""
    own = card.name.line
    parent = card.root.parent if card.root else own.box
    limit = min(limit, parent.end if parent else limit, card.end + MAX_CARD_LINES)
    rank = own.block.tag if own.block.tag in HEADINGS else "h4"
    for line in page.lines[card.end : limit]:
        if line.zone != own.zone or (line.block.tag in HEADINGS and line.block.tag <= rank):
            return line.index
    return max(limit, card.end)
