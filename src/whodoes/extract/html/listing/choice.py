"""Choosing among a page's columns those that hold the names of its listings."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from whodoes.extract.html.document import Document
from whodoes.extract.html.listing.cards import Card, cut
from whodoes.extract.html.listing.column_features import REACH, ColumnCandidate
from whodoes.extract.models import POSSIBLE, Models, probability


def choose(
    page: Document, candidates: Iterable[ColumnCandidate], models: Models
) -> Iterator[ColumnCandidate]:
    """Yield the best column for each part of the page, with the score of its free cards."""
    best: ColumnCandidate | None = None
    taken: set[int] = set()
    tried: set[int] = set()
    for candidate in sorted(candidates, key=lambda each: -models.column.score(each.features)):
        cards = candidate.cards
        is_apart = 2 * sum(taken.isdisjoint(card.span) for card in cards) > len(cards)
        is_possible = probability(models.listing.score(candidate.features)) > POSSIBLE
        if candidate.column.is_long and is_apart and (is_possible or _has_contacts(candidate)):
            cards = cut(page, candidate.column.all_names())
        free = [card for card in cards if taken.isdisjoint(card.span)]
        alike = [card for card in free if best and _belongs(card, best)]
        if not (free := free if is_apart else alike):
            continue
        features = dict(candidate.features)
        if best and not is_apart:
            features = {**best.features, "left over": not all(_is_item_of(x, best) for x in free)}
        elif best:  # a page has one subject, so more cards are less likely
            features["a second listing"] = 1
            features["a second listing of bare links"] = candidate.share("bare links", "menus")
            features["barer than the first"] = max(best.share(*REACH) - candidate.share(*REACH), 0)
        features["tried before"] = sum(card.name.line.index in tried for card in free) / len(free)
        tried.update(card.name.line.index for card in free)
        chosen = replace(
            candidate, cards=free, features=features, score=models.listing.score(features)
        )
        yield chosen
        # Cards that fail under their best column, such as branches, get no try under a worse one.
        if probability(chosen.score) > POSSIBLE or _has_contacts(chosen):
            taken.update(*(card.span for card in free))
        if not best and chosen.score > 0:
            best = chosen


def _has_contacts(candidate: ColumnCandidate) -> bool:
    return candidate.share("phones", "addresses") >= 0.7


def _belongs(card: Card, listing: ColumnCandidate) -> bool:
    """Whether a card is set like those of a listing, or is an item of the same list."""
    return card.name.look == listing.cards[0].name.look or _is_item_of(card, listing)


def _is_item_of(card: Card, listing: ColumnCandidate) -> bool:
    own, theirs = card.root, listing.cards[0].root
    is_item = own is not None and own.tag == "li" and card.start == card.name.line.index
    return bool(is_item and own and theirs and own.parent is theirs.parent)
