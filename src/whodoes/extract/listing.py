"""Weighing columns: are these cards businesses, and is this column their names?

Each signal is a share from 0 to 1, and no single one decides.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from whodoes.extract.cards import Card, cut
from whodoes.extract.columns import Column, stable
from whodoes.extract.cues import LOCATED, cues_of
from whodoes.extract.document import Document
from whodoes.extract.labels import Labels, class_words
from whodoes.extract.layout import HEADINGS, Line
from whodoes.extract.lexicon import LABELS, NOTHING, OWN_PAGES, PAGE, Topics
from whodoes.extract.names import core, echoes
from whodoes.extract.places import is_capitalised
from whodoes.extract.websites import outside_url
from whodoes.urls import site_of

BUSINESSES = {
    "doubt": -3.5,
    "many": 1.5,
    "known layout": 1.5,
    "phones": 3.0,
    "addresses": 3.0,
    "places": 1.2,
    "websites": 2.2,
    "emails": 0.7,
    "descriptions": 0.4,
    "legal forms": 4.0,
    "trade words": 2.0,
    "structured data": 4.0,
    "called businesses": 1.5,
    "page of businesses": 1.8,
    "prices": -2.0,
    "dates": -2.5,
    "goods": -4.0,
    "properties": -7.0,
    "jobs": -6.0,
    "job titles": -3.5,
    "posts": -2.5,
    "events": -3.0,
    "headlines": -3.5,
    "bare links": -1.5,
    "categories": -2.5,
    "page of other things": -2.5,
    "page of one business": -2.5,
    "in the frame": -4.0,
}
NAMES = {
    "headings": 1.5,
    "bold or linked": 0.8,
    "called names": 1.5,
    "first in card": 1.5,
    "echoed in links": 1.5,
    "distinct": 2.5,
    "pure": 1.5,
    "regular": 1.5,
    "other fields": -5.0,
    "pictures": -1.0,
    "run on": -2.0,
    "several in one": -2.0,
}
_NOT_NAMES = LOCATED | {"place", "price", "date", "hours", "rating", "phone"}
_OTHER_FIELDS = ("address", "place", "category", "description", "person", "review", "hours")
_SAMPLE = 40


@dataclass(frozen=True, slots=True)
class Candidate:
    """A column with its cards, and the signals for and against it."""

    column: Column
    cards: list[Card]
    signals: dict[str, float]

    def _sum(self, weights: dict[str, float]) -> float:
        return sum(weight * self.signals.get(name, 0) for name, weight in weights.items())

    @property
    def score(self) -> float:
        """Above zero, it is a listing. Cards without likely names are not one."""
        return self._sum(BUSINESSES) + min(0, self._sum(NAMES) - 5)

    @property
    def rank(self) -> float:
        """Decides between columns that cover the same lines."""
        size = len({name.text for name in self.column.names})
        return self._sum(BUSINESSES) + self._sum(NAMES) + 1.5 * math.log(size)


class Scales:
    """Weighs the columns of one page."""

    def __init__(self, page: Document, labels: Labels, declared: Collection[str]) -> None:
        self._page = page
        self._labels = labels
        self._declared = {core(name) for name in declared}
        self._headings = sorted(
            box.start for box in page.layout.tagged(*HEADINGS) if box.end > box.start
        )

    def weigh(self, column: Column, *, is_known: bool = False) -> Candidate:
        cards = cut(self._page, column.names)
        sample = cards[:: math.ceil(len(cards) / _SAMPLE)]
        seen: set[object] = set()
        counts = Counter(
            signal
            for card in sample
            for signal in (*self._of_name(card), *self._of_contents(card, seen))
        )
        signals = {signal: count / len(sample) for signal, count in counts.items()}
        # Few businesses spell out their legal form or their trade, so a few go a long way.
        for signal in ("legal forms", "trade words"):
            signals[signal] = min(1, 2 * max(0, counts[signal] - 0.5) / len(sample))
        distinct = len({card.name.text for card in cards})
        shapes = Counter(map(_shape, sample))
        signals |= {
            "doubt": 1,
            "many": min(1, math.log(max(distinct - 1, 1), 9)),
            "distinct": min(1, 1.5 * (distinct - 1) / max(len(cards) - 1, 1)) if cards[1:] else 1,
            "pure": column.purity,
            "regular": max(shapes.values()) / len(sample),
        }
        if is_known:
            has_contacts = any(counts[signal] for signal in ("phones", "addresses", "websites"))
            signals |= {"many": 1, "known layout": has_contacts}
        return Candidate(column, cards, signals | self._of_page(cards))

    def heading_over(self, card: Card) -> Line | None:
        at = bisect_left(self._headings, card.start)
        return self._page.lines[self._headings[at - 1]] if at else None

    def _of_page(self, cards: list[Card]) -> dict[str, float]:
        heading = self.heading_over(cards[0])
        is_near = heading is not None and cards[0].start - heading.index < 8
        near = PAGE(heading.text[:200]) if heading and is_near else NOTHING
        topics = self._page.topics | near
        listing = "listing" in topics
        return {
            "page of businesses": listing,
            "page of other things": ("other" in topics) * (0.4 if listing else 1),
            "page of one business": bool(topics & OWN_PAGES) and not listing,
        } | ({"categories": 1} if "categories" in near else {})

    def _of_name(self, card: Card) -> list[str]:
        page, name, line = self._page, card.name.text, card.name.line
        cues, label = cues_of(name), self._labels.of(line)
        boxes = line.box.lineage(4)
        tags = {box.tag for box in boxes if box.end - box.start < 4}
        url = page.target(line.link) or ""
        path = url.split("/", 3)[3].partition("?")[0].rstrip("/").rpartition("/")[0] if url else ""
        marks = f"{card.root.classes if card.root else ''} {path}"
        before = sum(not x.pictured for x in page.lines[card.start : line.index][-5:])
        is_headline = "prose" in cues or name[-1] in "?!" or not is_capitalised(name)
        return _present(
            {
                "legal forms": "legal" in cues and "prose" not in cues,
                "trade words": "trade" in cues and not is_headline and " " in name,
                "structured data": core(name) in self._declared,
                "called businesses": label == "business"
                or "business" in LABELS(class_words(marks)),
                "headlines": is_headline and "legal" not in cues,
                "categories": "categor" in path
                or "kategor" in path
                or (line.text[-2:-1].isdigit() and line.text[-1] == ")"),
                "in the frame": line.zone in ("header", "footer"),
                "headings": not tags.isdisjoint(HEADINGS),
                "bold or linked": not tags.isdisjoint(("a", "b", "strong", "dt", "th")),
                "called names": label in ("name", "business"),
                "first in card": not before,
                "other fields": label in _OTHER_FIELDS
                or (bool(cues & _NOT_NAMES) and "legal" not in cues),
                "pictures": line.pictured,
                "run on": _runs_on(card),
            }
        )

    def _of_contents(self, card: Card, seen: set[object]) -> list[str]:
        """Return what a card holds. Contacts count once: those of the site stand on every card."""
        page, name = self._page, card.name.text
        lines = [line for line in card.lines(page)[:80] if not line.pictured]
        found = [cues_of(line.text) for line in lines]
        cues = NOTHING.union(*found)
        subject = cues | cues_of(name)
        links = card.anchors(page)[:30]
        hrefs = [link.get("href") for link in links]
        sites = {site_of(url) for link in links if (url := outside_url(page, link))}
        sites |= _having("web", lines, found)
        phones = _having("phone", lines, found) | {h for h in hrefs if h.startswith("tel:")}
        streets = _having("street", lines, found)
        addresses = streets | _having("postcode", lines, found)
        labels = NOTHING if addresses else set(map(self._labels.of, lines[:12]))
        signals = {
            "phones": not phones <= seen,
            "addresses": not addresses <= seen,
            "places": not addresses and ("place" in cues or bool(labels & {"address", "place"})),
            "websites": not sites <= seen,
            "emails": "email" in cues or any(href.startswith("mailto:") for href in hrefs),
            "descriptions": "prose" in cues,
            "prices": "price" in subject,
            "dates": "date" in subject,
            "goods": "goods" in cues,
            "properties": "property" in subject and "price" in subject,
            "jobs": "job" in subject,
            "job titles": any("role" in c for c in (cues_of(name), *found[:2]))
            and not cues_of(name) & {"legal", "trade"},
            "posts": "post" in cues and "rating" not in cues,
            "events": "date" in subject and bool(cues & {"event", "hours"}),
            "bare links": not lines and not sites and card.name.line.link is not None,
            "echoed in links": any(echoes(name, href) for href in hrefs[:6]),
            "several in one": len(streets) > 2 or len(phones) > 6,
        }
        seen |= phones | addresses | sites
        return _present(signals)


def choose(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Return the best listing, and any others beside it, such as advertisements."""
    chosen: list[Candidate] = []
    taken: set[int] = set()
    for candidate in sorted(candidates, key=lambda candidate: -candidate.rank):
        spans = [range(card.start, card.end) for card in candidate.cards]
        if candidate.score <= (1.5 if chosen else 0):
            continue
        free = [c for c, span in zip(candidate.cards, spans, strict=True) if taken.isdisjoint(span)]
        if 2 * len(free) > len(spans):
            chosen.append(Candidate(candidate.column, free, candidate.signals))
            taken.update(*spans)
    return chosen


def _present(signals: dict[str, bool]) -> list[str]:
    return [signal for signal, is_present in signals.items() if is_present]


def _having(cue: str, lines: list[Line], found: list[Topics]) -> set[str]:
    return {line.text for line, cues in zip(lines, found, strict=True) if cue in cues}


def _shape(card: Card) -> tuple[object, ...]:
    line = card.name.line
    return card.root and card.root.tag, stable(line.block.classes), min(card.end - card.start, 2)


def _runs_on(card: Card) -> bool:
    """Whether a name was cut out of a heading for no reason, or holds more than its bold part."""
    name, line = card.name, card.name.line
    if not name.rest:
        return len(line.lead) > 3 and line.block.tag not in HEADINGS
    if line.lead:
        return name.rest[0].islower() and line.text[len(line.lead) :][:2].strip().isalpha()
    return (
        line.box is not line.block
        or line.block.tag in HEADINGS
        or "legal" in cues_of(name.rest[:30])
    )
