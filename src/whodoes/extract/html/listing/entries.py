"""A listing's entries: its cards and the businesses in its data, with the features of each."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean as mean
from statistics import median

from whodoes.extract.html.context import PageContext
from whodoes.extract.html.document import Document
from whodoes.extract.html.listing.cards import Card
from whodoes.extract.html.listing.column_features import ColumnCandidate
from whodoes.extract.html.listing.consensus import cut_after_capitals
from whodoes.extract.html.listing.fields import read_cards
from whodoes.extract.html.notices import context_of
from whodoes.extract.html.records import PageRecords
from whodoes.extract.lexicon import LABELS, LISTINGS, OWN_PAGES, PAGE, TEXT
from whodoes.extract.models import Features, log_odds, probability
from whodoes.extract.values.cues import LOCATED, cues_of
from whodoes.extract.values.gazetteer import is_a_place
from whodoes.extract.values.names import core, is_a_kind
from whodoes.model import Record

_NOT_NAMES = LOCATED | {"hours", "price", "date", "prose", "property", "job"}
_SURE = 3
"""However sure a listing is, a heading or a button may stand among its entries."""


def read_entries(
    context: PageContext,
    chosen: Sequence[ColumnCandidate],
    adverts: Sequence[Card],
    declared: Sequence[Record],
    embedded: Sequence[Record],
) -> list[tuple[Record, Features]]:
    """Return the cards' records, completed by those that the page declares or embeds."""
    page = context.page
    scores = {id(card): each.score for each in chosen for card in each.cards}
    cards = [card for each in chosen for card in each.cards]
    best = max(scores.values(), default=-math.inf)
    expects_cards = bool(page.topics & LISTINGS) and not any(
        is_in_title(page, r.name) for r in declared
    )
    cut_after_capitals(cards)
    cards += adverts if best > 0 or expects_cards else ()
    cards = [card for card in cards if not page.is_own_name(card.name.text)]
    cards.sort(key=lambda card: card.start)
    groups: dict[object, list[str]] = defaultdict(list)
    for card in cards:
        groups[card.root and card.root.parent].append(card.name.text)
    odd = _odd_names(cards)
    likeness: dict[str, float] = {}  # a list of links may follow the businesses, in the same markup
    for names in (names for names in groups.values() if len(names) > 2):
        likeness |= dict.fromkeys(names, mean(map(context.models.name.probability, names)))
    read = read_cards(context, cards)
    by_name: dict[str, float] = {}  # a name may stand in a table of contents too
    for card, record in zip(cards, read, strict=True):
        score = scores.get(id(card), max(best, 1))
        by_name[record.name] = max(score, by_name.get(record.name, score))
    records = PageRecords(replace(r, probability=probability(by_name[r.name])) for r in read)
    from_cards = len(records.records)
    records.extend(declared, least=1 if expects_cards else 2)
    # Scripts often hold the records of other pages too, so they add none to a listing.
    if best < 0 and len(records.records) == from_cards:
        records.extend(embedded, least=2)
    else:
        for record in embedded:
            records.complete(record, loosely=True)
    found, heading = records.records, context_of(page)
    owners = Counter([page.address, *(record.profile_url for record in found)])
    found = [
        replace(
            r, context=heading, profile_url=r.profile_url if owners[r.profile_url] == 1 else None
        )
        for r in found
    ]
    return list(zip(found, _features(context, found, from_cards, likeness, odd), strict=True))


def _odd_names(cards: Sequence[Card]) -> dict[str, Features]:
    """Return how each name differs from most of the others, as a heading among them does."""
    ranked = [
        card.name.line.text[0].isdigit() and not card.name.text[0].isdigit() for card in cards
    ]
    linked = [card.name.line.link is not None for card in cards]
    filled = [len(card.span) > 1 or bool(card.name.rest) for card in cards]
    traits = {
        "lacks the others' rank": ranked,
        "lacks the others' link": linked,
        "lacks the others' body": filled,
    }
    is_usual = {name: mean(values or [0]) > 2 / 3 for name, values in traits.items()}
    return {
        card.name.text: {name: is_usual[name] and not values[at] for name, values in traits.items()}
        for at, card in reversed(list(enumerate(cards)))
    }


def is_in_title(page: Document, name: str) -> bool:
    """Whether a business is named in the page's title or headline."""
    headline = page.headline.text if page.headline else ""
    return core(name) in core(f"{page.title} {headline} .")


def _features(
    context: PageContext,
    records: Sequence[Record],
    from_cards: int,
    likeness: Mapping[str, float],
    odd: Mapping[str, Features],
) -> Iterator[Features]:
    topics, name_model = context.page.topics, context.models.name
    reached = sum(map(_can_be_reached, records)) / max(len(records), 1)
    usual = mean(likeness.values() or [0])
    chances = [name_model.probability(record.name) for record in records]
    typical = median(chances or [0])
    of_data = {
        "in the page's data": 1,
        "data with contacts": reached,
        "data of many": min(math.log(max(len(records) - from_cards, 1), 9), 1),
        "data on a page of businesses": bool(topics & LISTINGS) or context.in_directory,
        "data on another kind of page": bool(topics & (OWN_PAGES | {"other", "offices"})),
    }
    for at, record in enumerate(records):
        name, cues = record.name, cues_of(record.name)
        yield {
            **(
                {"its listing": min(log_odds(record.probability), _SURE)}
                if at < from_cards
                else of_data
            ),
            **odd.get(name, {}),
            "less like a name than the others": max(log_odds(typical) - log_odds(chances[at]), 0)
            / 3
            * (not record.phones),
            "a question or a button": name[-1] in "?？" or "verb" in TEXT(name.partition(" ")[0]),
            "a heading of businesses": "businesses" in PAGE(name)
            and not record.phones
            and "legal" not in cues,
            "the page's title": len(name) > 12 and is_in_title(context.page, name),
            "in a group of unlikely names": 3 * max(usual - likeness.get(name, usual), 0),
            "phone": bool(record.phones),
            "address": bool(record.address),
            "lacks the others' contacts": reached * (not _can_be_reached(record)),
            "the owner's name": context.names_the_owner(name),
            "a kind or a town": is_a_kind(name) or is_a_place(name),
            "a page's subject": bool(PAGE.exactly(name)),
            "another field": bool(cues & _NOT_NAMES)
            or (name[-1].isdigit() and "number" in LABELS(name)),
        }


def _can_be_reached(record: Record) -> bool:
    return bool(record.phones or record.address or record.website or record.emails)
