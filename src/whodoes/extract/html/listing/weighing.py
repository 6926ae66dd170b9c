"""Weighing columns: are these cards businesses, and is this column their names?

Each signal is a share from 0 to 1, and no single one decides.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from whodoes.extract.html.document import Document
from whodoes.extract.html.listing.cards import Card, cut
from whodoes.extract.html.listing.columns import Column

BUSINESSES = {
    "doubt": -3.3,
    "many": 1.5,
    "known layout": 1.5,
    "phones": 3.0,
    "addresses": 3.4,
    "places": 1.5,
    "websites": 2.4,
    "their own websites": 0.8,
    "rated or open": 1.0,
    "say what they do": 1.0,
    "emails": 1.0,
    "descriptions": 0.4,
    "legal forms": 4.0,
    "trade words": 2.0,
    "structured data": 4.0,
    "called businesses": 1.7,
    "page of businesses": 1.8,
    "page of results": 1.4,
    "headed as businesses": 1.5,
    "prices": -1.2,
    "dates": -2.5,
    "goods": -4.0,
    "properties": -7.0,
    "jobs": -6.0,
    "job titles": -3.5,
    "posts": -2.5,
    "events": -3.5,
    "headlines": -3.5,
    "news or advice": -5.0,
    "people as members": -5.0,
    "questions": -3.0,
    "departments": -4.6,
    "the site itself": -6.0,
    "speaks of the site": -3.0,
    "the site's mail": -2.0,
    "out of reach": -1.0,
    "bare links": -2.5,
    "categories": -4.0,
    "ragged": -3.0,
    "holds other names": -3.0,
    "other fields": -3.0,
    "in the frame": -4.0,
    "page of other things": -2.5,
    "page of one business": -2.0,
}
NAMES = {
    "headings": 1.5,
    "bold or linked": 0.8,
    "called names": 1.5,
    "first in card": 1.5,
    "echoed in links": 1.5,
    "leads to the business": 1.5,
    "distinct": 2.5,
    "pure": 1.5,
    "regular": 1.5,
    "other fields": -6.0,
    "leads to goods": -3.0,
    "names another": -4.0,
    "interleaved": -3.0,
    "say what they do": 0.0,  # as true of a card whichever of its lines is taken for the name
    "kinds": -2.0,
    "personal names": -2.0,
    "towns": -3.0,
    "pictures": -1.5,
    "run on": -3.5,
    "several in one": -3.0,
}
PLAIN_LISTING = 5.0
"""Above this score, a listing is beyond doubt."""
_REACH = ("phones", "addresses", "places", "websites")
_LIKELY_NAMES = 5.0
_SECOND_LISTING = 2.5


def weighed(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0) * share for name, share in signals.items())


@dataclass(frozen=True, slots=True)
class ColumnCandidate:
    """A column with its cards, and the signals for and against it."""

    column: Column
    cards: list[Card]
    signals: Mapping[str, float]

    @property
    def score(self) -> float:
        """Above zero, it is a listing. Cards without likely names are not one."""
        shortfall = min(0, weighed(self.signals, NAMES) - _LIKELY_NAMES)
        return weighed(self.signals, BUSINESSES) + shortfall

    @property
    def rank(self) -> float:
        """Decides between columns that cover the same lines."""
        # Cutting cards in two doubles their number, but not the number of those with contacts.
        size = self.column.size * (0.3 + self.share(*_REACH))
        return weighed(self.signals, BUSINESSES | NAMES) + 2 * math.log(size)

    @property
    def has_contacts(self) -> bool:
        return self.share("phones", "addresses") >= 0.7

    def share(self, *signals: str) -> float:
        return max(self.signals.get(name, 0) for name in signals)


def choose(page: Document, candidates: Iterable[ColumnCandidate]) -> list[ColumnCandidate]:
    """Return the best listing, and any others beside it, such as advertisements."""
    chosen: list[ColumnCandidate] = []
    taken: set[int] = set()
    for candidate in sorted(candidates, key=lambda candidate: -candidate.rank):
        if candidate.score <= 0 and not candidate.has_contacts:
            continue
        if candidate.column.is_long:
            if 2 * sum(card.name.line.index in taken for card in candidate.cards) > len(
                candidate.cards
            ):
                continue
            candidate = replace(candidate, cards=cut(page, candidate.column.all_names()))
        free = [card for card in candidate.cards if taken.isdisjoint(card.span)]
        is_apart = 2 * len(free) > len(candidate.cards)
        if chosen:
            kept = _beside(candidate, free, chosen[0], is_apart=is_apart)
        else:
            kept = free if is_apart and candidate.score > 0 else []
        if kept:
            chosen.append(replace(candidate, cards=kept))
        # Cards that fail under their best column, such as branches, get no try under a worse one.
        taken.update(
            *(card.span for card in kept or (free if is_apart and candidate.has_contacts else ()))
        )
    return chosen


def _beside(
    other: ColumnCandidate, free: list[Card], best: ColumnCandidate, *, is_apart: bool
) -> list[Card]:
    """A page has one subject, so more cards must resemble the first or be plain to see."""
    reach = ("phones", "addresses", "places", "descriptions")
    is_as_full = other.share(*reach) >= 0.5 * best.share(*reach) and other.share("pure") > 0.7
    if is_apart and is_as_full and other.score > max(_SECOND_LISTING, 0.3 * best.score):
        return free
    if other.score > 0.5 * best.score and other.share("other fields") < 0.2:
        return [card for card in free if card.name.look == best.cards[0].name.look]
    return []
