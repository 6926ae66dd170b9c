"""Turning what single cards give away into the signals of their column."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress, pairwise

from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import HEADINGS, Line
from whodoes.extract.html.listing.card_signals import Contents, contents_of, of_contents
from whodoes.extract.html.listing.cards import Card, cut
from whodoes.extract.html.listing.columns import Column, stable
from whodoes.extract.html.listing.name_signals import of_name
from whodoes.extract.html.listing.weighing import ColumnCandidate
from whodoes.extract.html.setting import PageContext
from whodoes.extract.lexicon import LISTINGS, NOTHING, OWN_PAGES, PAGE, Topics
from whodoes.extract.values.gazetteer import names_a_place
from whodoes.extract.values.names import core
from whodoes.model import Record

_SAMPLE = 16
"""How many of a column's cards are looked at."""
_GLIMPSE = 5
_HOPELESS = -5.0
"""The score at a glimpse below which no more of a column's cards are looked at."""
_OF_BUSINESSES = ("phones", "addresses", "say what they do", "rated or open", "legal forms")
_OF_TRADERS = ("phones", "addresses", "websites", "descriptions", "rated or open")
_PAGED = re.compile(r"(?i)\b(?:page|seite|p[aá]gina|strona|sida|side|страница) \d|results?\b")
_SOMEWHERE = re.compile(r"(?:\S+ ){1,4}(in|near|à|en|em|a|i|w|в) ([^\W\da-zа-я][^:|]{2,40})")


@dataclass(slots=True)
class _Seen:
    """What a card has given away. Columns overlap, so most cards are met again."""

    contents: Contents
    signals: dict[tuple[bool, ...], list[str]] = field(default_factory=dict)
    """By which of its contacts were new."""


class Observer:
    """Looks at the columns of one page."""

    def __init__(self, setting: PageContext) -> None:
        self._setting = setting
        self._page = page = setting.page
        self._vouched: set[str] = set()
        self._seen: dict[tuple[object, ...], _Seen] = {}
        headings = page.layout.tagged(*HEADINGS)
        self._headings = sorted(box.start for box in headings if box.end > box.start)

    @cached_property
    def _is_of_results(self) -> bool:
        return _is_of_results(self._page)

    def vouch_for(self, records: Collection[Record]) -> None:
        """Note the businesses that the page's data lists. One alone is no list."""
        if len(records) > 1:
            self._vouched.update(core(record.name) for record in records)
            self._seen.clear()

    def observe(self, column: Column, *, is_known: bool = False) -> ColumnCandidate:
        """`is_known` says that this column held names on another page, so few are enough."""
        cards = cut(self._page, column.names)
        if column.is_long:
            cards.pop()  # with no name after it, it has taken in the rest
        sample = cards[:: math.ceil(len(cards) / (_SAMPLE // 3 if is_known else _SAMPLE))]
        if len(sample) > _GLIMPSE:
            glimpse = self._weigh(
                column, cards, sample[:: math.ceil(len(sample) / _GLIMPSE)], is_known
            )
            if glimpse.score < _HOPELESS and not glimpse.share("phones", "addresses"):
                return glimpse
        return self._weigh(column, cards, sample, is_known)

    def _look_at(self, card: Card, contacts: set[str]) -> tuple[list[Line], list[str]]:
        """Return a card's lines and signals. The site's own `contacts` stand on every card."""
        setting, name = self._setting, card.name
        key = name.line, name.text, name.rest, card.root, card.start, card.end
        if (seen := self._seen.get(key)) is None:
            seen = self._seen[key] = _Seen(contents_of(self._page, card))
        contents = seen.contents
        kinds = contents.phones, contents.addresses, contents.sites
        new = tuple([not kind <= contacts for kind in kinds])
        contacts.update(*kinds)
        if new not in seen.signals:
            observed = of_name(setting, card, self._vouched)
            observed |= of_contents(setting, card, contents, new, self._vouched)
            seen.signals[new] = list(compress(observed, observed.values()))
        return contents.lines, seen.signals[new]

    def _weigh(
        self, column: Column, cards: list[Card], sample: list[Card], is_known: bool
    ) -> ColumnCandidate:
        contacts: set[str] = set()
        contents, observed = zip(*[self._look_at(card, contacts) for card in sample], strict=True)
        counts = Counter(chain(*observed))
        signals = {signal: count / len(sample) for signal, count in counts.items()}
        # Few names have one of the words that give these away, so a few go a long way.
        for signal in ("legal forms", "trade words", "news or advice"):
            signals[signal] = min(1, 2 * max(0, counts[signal] - 0.6) / len(sample))
        distinct = len({card.name.text for card in cards})
        signals |= {
            "doubt": 1,
            "many": 1 if is_known else min(1, math.log(max(distinct - 1, 1), 9)),
            "known layout": is_known and bool(counts.keys() & {"phones", "addresses", "websites"}),
            "distinct": min(1, 1.5 * (distinct - 1) / (len(cards) - 1)) if cards[1:] else 1,
            "pure": column.purity,
            "regular": max(Counter(map(_shape, sample)).values()) / len(sample),
            "ragged": _raggedness(contents),
            "interleaved": _interleaving(cards[:_SAMPLE]),
        }
        return ColumnCandidate(
            column, cards, self._in_context(signals | self._surroundings(cards[0]))
        )

    def _in_context(self, signals: dict[str, float]) -> dict[str, float]:
        """Weaken the signals that the page, or another signal, explains."""
        page, known = self._page, self._setting.known

        def share(*names: str) -> float:
            return max(signals.get(name, 0) for name in names)

        def weaken(name: str, by: float) -> None:
            if name in signals:
                signals[name] *= 1 - by

        if signals["headed as businesses"] and "other" not in page.topics:
            # Hotels have beds, markets have dates, and estate agents have houses for sale.
            for name in ("prices", "properties", "dates", "events"):
                weaken(name, 0.6 * share("phones", "their own websites", "ratings"))
        weaken("headlines", 0.7 * share("phones"))
        weaken("categories", share("phones"))
        weaken("news or advice", 0.7 * share("phones", "addresses"))
        if "members" in page.topics and share("personal names") > 0.35:
            # People who trade under their own names say where to find them, or what they do.
            signals["people as members"] = 1 - share(*_OF_TRADERS)
        weaken("trade words", 0.7 * share("dates", "posts"))  # headlines speak of trades too
        if known.company or page.topics & OWN_PAGES or not (page.path or page.topics & LISTINGS):
            weaken("say what they do", 1)  # so do a company's own services
        # Anything may come in pages, or be in a town.
        weaken("page of results", 1 - share(*_OF_BUSINESSES))
        signals.pop("ratings", None)  # alone, it speaks for neither side
        return signals

    def topics_over(self, card: Card) -> Topics:
        """Return the topics of the heading, or the short line, that stands over a card."""
        lines = self._page.lines
        at = bisect_left(self._headings, card.start)
        if at and card.start - self._headings[at - 1] < 8:
            return PAGE(lines[self._headings[at - 1]].text[:200])
        before = lines[max(card.start - 1, 0)]
        return PAGE(before.text) if len(before.text) < 60 and not before.link else NOTHING

    def _surroundings(self, first: Card) -> dict[str, float]:
        near = self.topics_over(first)
        topics = self._page.topics | near
        is_listing = bool(topics & LISTINGS)
        headline = self._page.headline
        heading = self._page.topics_of(headline.text if headline else self._page.title)
        return {
            "headed as businesses": "businesses" in near | heading and "contact" not in topics,
            "page of businesses": is_listing,
            "page of results": not is_listing and self._is_of_results,
            "page of other things": ("other" in topics) * (0.4 if is_listing else 1),
            "page of one business": bool(topics & OWN_PAGES - {"services"}) and not is_listing,
        } | ({"categories": 1} if "categories" in near and first.end - first.start < 4 else {})


def _shape(card: Card) -> tuple[object, ...]:
    line = card.name.line
    return card.root and card.root.path, stable(line.block.classes), min(card.end - card.start, 2)


def _is_of_results(page: Document) -> bool:
    """Whether a page is one of several, or is headed as in "Roofers in Leeds"."""
    for title in (page.title[:200], page.headline.text[:200] if page.headline else ""):
        town = _SOMEWHERE.match(title)
        if _PAGED.search(title) or (town and (town[1] == "в" or names_a_place(town[2]))):
            return "other" not in page.topics
    return False


def _interleaving(cards: list[Card]) -> float:
    """Return how often a bare name is set unlike the one before, as the fields of a card are."""
    clashes = sum(
        len(one.span) == len(other.span) == 1 and one.name.look != other.name.look
        for one, other in pairwise(cards)
    )
    return max(0, 1.5 * clashes / max(len(cards) - 1, 1) - 0.5)


def _raggedness(contents: Iterable[list[Line]]) -> float:
    """Return the share of cards that have no part in common with the next, beyond a few."""
    parts = [{line.block.path for line in lines} for lines in contents if lines]
    clashes = sum(4 * len(one & other) < len(one | other) for one, other in pairwise(parts))
    return max(0, 1.5 * clashes / max(len(parts) - 1, 1) - 0.5)
