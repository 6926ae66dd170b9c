"""Features of a column: the shares of its cards that have each feature, and what surrounds it."""

import math
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import pairwise

from whodoes.extract.html.context import PageContext
from whodoes.extract.html.listing.card_features import Contents, card_features, contents_of
from whodoes.extract.html.listing.cards import Card, cut
from whodoes.extract.html.listing.columns import Column, sortedness, stable
from whodoes.extract.html.listing.name_features import name_features
from whodoes.extract.html.listing.surroundings import Surroundings
from whodoes.extract.models import Features
from whodoes.extract.values.names import core
from whodoes.model import Record

_SAMPLE = 12
"""How many of a column's cards are looked at."""
REACH = ("phones", "addresses", "places", "websites")
_AGAINST_CONTACTS = (
    *("towns", "departments", "the owner's name", "the site's mail", "other fields", "dates"),
    *("headed as staff", "headed as offices", "headed as clients or projects", "in the frame"),
    *("page of one business", "page of other things", "speak of the owner", "the same phone"),
    "phrases",
)
"""With these, cards that have contacts of their own may still be staff, offices or projects."""


@dataclass(frozen=True, slots=True)
class ColumnCandidate:
    """A column, cut into cards."""

    column: Column
    cards: list[Card]
    features: Features
    score: float = 0
    """Once it is chosen, the log odds that its cards are businesses."""

    def share(self, *features: str) -> float:
        return max(self.features.get(name, 0) for name in features)


@dataclass(slots=True)
class _Seen:
    """A card's features. Columns overlap, so most cards are met again."""

    contents: Contents
    features: dict[tuple[bool, ...], Features] = field(default_factory=dict)
    """By which of its contacts were new."""


class ColumnDescriber:
    """Computes the features of one page's columns."""

    def __init__(
        self, context: PageContext, surroundings: Surroundings, declared: Collection[Record]
    ) -> None:
        """`declared` are the businesses that the page's data lists. One alone is no list."""
        self._context, self._surroundings = context, surroundings
        self._page = context.page
        self._declared = {core(record.name) for record in declared if len(declared) > 1}
        self._seen: dict[tuple[object, ...], _Seen] = {}
        self._described: dict[Column, ColumnCandidate] = {}

    def describe(self, column: Column) -> ColumnCandidate:
        if column not in self._described:
            self._described[column] = self._describe(column)
        return self._described[column]

    def _describe(self, column: Column) -> ColumnCandidate:
        cards = cut(self._page, column.names)
        if column.is_long:
            cards.pop()  # with no name after it, it has taken in the rest
        sample = cards[:: math.ceil(len(cards) / _SAMPLE)]
        contacts: set[str] = set()
        features: dict[str, float] = defaultdict(float)
        for card in sample:
            for name, value in self._of_card(card, contacts).items():
                features[name] += value / len(sample)
        # Few names have one of the words that tell these, so a few go a long way.
        for name in ("legal forms", "trade words", "news or advice", "research"):
            features[name] = min(1, 2 * max(0, features[name] - 0.6 / len(sample)))
        distinct = len({card.name.text for card in cards})
        shapes = [_shape(card) for card in sample]
        cells = {x.name.line.block.nth for x in cards if x.name.line.block.tag == "td"}
        divided = [card for card in cards if card.name.rest]
        reach = max(features[name] for name in REACH)
        features |= {
            "very many": min(1, max(math.log(distinct / 6, 5), 0)),
            "many": min(1, math.log(max(distinct - 1, 1), 9)),
            # Cutting cards in two doubles their number, but not the number of those with contacts.
            "size": math.log(column.size * (0.3 + reach)),
            "distinct": min(1, 1.5 * (distinct - 1) / (len(cards) - 1)) if cards[1:] else 1,
            "pure": column.purity,
            "fills the page": min(
                sum(len(card.span) for card in cards) / (len(self._page.main) + 1), 1
            ),
            "beside the content": sum(x.name.line.zone != "main" for x in sample) / len(sample),
            "regular": max(map(shapes.count, shapes)) / len(sample),
            "skips its like": _skipped(cards),
            "under several headers": len(cells) > 1 and bool(self._page.layout.tagged("th")),
            "alphabetical": sortedness([card.name.text for card in cards]),
            "cut now and then": 0 < 3 * len(divided) < len(cards)
            and not all(x.name.line.lead for x in divided),
        }
        features |= self._surroundings.of(cards[0].start, cards[0].name.line)
        return ColumnCandidate(column, cards, {**features, **_combinations(features)})

    def _of_card(self, card: Card, contacts: set[str]) -> Features:
        """Return a card's features. The site's own `contacts` stand on every card."""
        context, name = self._context, card.name
        key = name.line, name.text, name.rest, card.root, card.start, card.end
        if (seen := self._seen.get(key)) is None:
            seen = self._seen[key] = _Seen(contents_of(self._page, card))
        contents = seen.contents
        kinds = contents.phones, contents.addresses, contents.sites
        new = tuple([not kind <= contacts for kind in kinds])
        contacts.update(*kinds)
        if new not in seen.features:
            found = name_features(context, card, self._declared)
            found |= card_features(context, card, contents, new)
            seen.features[new] = {name: value for name, value in found.items() if value}
        return seen.features[new]


def _combinations(has: Features) -> Features:
    """Return the features that only count together. `has` gives 0 for a missing one."""

    def most(*names: str) -> float:
        return max(has[name] for name in names)

    reached = most("phones", "their own websites")
    contacts = max(reached, has["addresses"])
    evident = max(contacts, most("legal forms", "say what they do"))
    others = most("goods", "properties", "jobs", "job titles", "posts", "research")
    plain = contacts * (1 - max(others, most(*_AGAINST_CONTACTS)))
    results = has["page of results"] * max(evident, has["rated or open"])
    headed = has["headed as businesses"]
    # Columns of businesses average about 0.6, and others about 0.2.
    names = min(max(5 * (has["like names"] - 0.4), -1.5), 1.5) * (1 - has["a bare page"])
    return {
        "reached with nothing against": plain,
        "contacts in the frame": has["in the frame"] * (reached + has["addresses"]),
        "fills a page of businesses": has["fills the page"]
        * has["page of businesses"]
        * has["many"]
        * (1 - most("bare links", "towns", "categories")),
        "a page of contacts": has["fills the page"] * plain,
        "a bare page of contacts": has["a bare page"] * plain,
        "placed firms": most("addresses", "places") * most("legal forms", "trade words"),
        "many in the frame": has["in the frame"] * has["many"],
        "names of businesses": names * min(has["many"] + 0.2, 1),
        "very many such names": has["very many"] * max(names, 0),
        "such names under such a heading": max(names + 0.5, 0)
        * has["many"]
        * most("headed as businesses", "page of businesses"),
        "very many on a page of businesses": has["very many"]
        * has["page of businesses"]
        * (1 - most("bare links", "towns", "categories")),
        "ranked under such a heading": has["numbered"] * max(headed, has["page of a list"]),
        "a bare page under such a heading": has["a bare page"] * headed,
        "results of businesses": results,
        "a bare page of results": has["a bare page"] * results,
        "other things": max(others, has["news or advice"]) * (1 - reached),
        "places as names": most("towns", "categories") * (1 - reached),
        "people with no trade": has["personal names"] * (1 - max(contacts, has["descriptions"])),
        "people with no contacts": has["personal names"] * (1 - contacts),
        "beside other things": has["titled as other things"]
        * max(1 - 2 * has["fills the page"], 0),
        "fields of one card": min(4 * has["other fields"], 1) * (1 - has["many"]),
        "research groups": 2 * has["research"] * (1 - has["legal forms"]),
        "staff": has["the site's mail"] * most("headed as staff", "job titles", "personal names"),
        "offices with contacts": most("towns", "departments", "the owner's name") * contacts,
    }


def _shape(card: Card) -> tuple[object, ...]:
    line = card.name.line
    return card.root and card.root.path, stable(line.block.classes), min(card.end - card.start, 2)


def _skipped(cards: list[Card]) -> float:
    """Return the share of a list's items that a column leaves out, as one of linked names does."""
    places: dict[object, list[int]] = defaultdict(list)
    for root in (card.root for card in cards if card.root and card.root.tag in ("li", "tr")):
        places[root.parent].append(root.nth)
    gaps = [later - nth - 1 for nths in places.values() for nth, later in pairwise(nths)]
    is_regular = len(set(gaps)) < 2  # a card may take several rows
    return 0 if is_regular else min(3 * sum(gaps) / (len(cards) + sum(gaps)), 1)
