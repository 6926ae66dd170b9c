"""Observing the signals that `listing` weighs."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection
from itertools import pairwise

from whodoes.extract.cards import Card, cut
from whodoes.extract.columns import Column, stable
from whodoes.extract.cues import LOCATED, PLACED, cues_of
from whodoes.extract.document import Document
from whodoes.extract.labels import Labels, marked
from whodoes.extract.layout import HEADINGS, Line
from whodoes.extract.lexicon import LISTINGS, NOTHING, OWN_PAGES, PAGE, TEXT, Topics, words
from whodoes.extract.listing import Candidate
from whodoes.extract.names import alike, core, echoes, may_be_name
from whodoes.extract.places import is_capitalised
from whodoes.extract.websites import outside_url
from whodoes.model import Record
from whodoes.urls import site_of

_SAMPLE = 24
"""How many of a column's cards are looked at."""
_NOT_NAMES = LOCATED | {"code", "price", "date", "hours", "rating", "phone"}
_OTHER_FIELDS = {
    "address",
    "place",
    "category",
    "description",
    "person",
    "review",
    "hours",
    "number",
}
_COUNT = re.compile(r"\(\d+\)$")
_COMMON_NOUN = re.compile(
    r"[A-Z][a-z]+(?:[ ,&-]+[a-z]+)+|[A-Z][a-z]+(?:ers|ors|ists|ants|ians|ing)"
)
_CATEGORY_PATH = re.compile(r"(?:[ck]at[eé]gor|rubri|\btags?\b)[^/]*[/=][^/]*/?$", re.IGNORECASE)
_GOODS_PATH = re.compile(r"\b(?:produ[ck]t\w*|p|dp|item)\b", re.IGNORECASE)
_PROFILE_PATH = re.compile(r"\b(?:profiles?|listing|fiche|ficha|eintrag)\b", re.IGNORECASE)

Observed = dict[str, bool]


class Observer:
    """Looks at the columns of one page."""

    def __init__(self, page: Document, labels: Labels) -> None:
        self._page = page
        self._labels = labels
        self._declared: set[str] = set()
        headings = page.layout.tagged(*HEADINGS)
        self._headings = sorted(box.start for box in headings if box.end > box.start)

    def vouch_for(self, records: Collection[Record]) -> None:
        """Note the businesses that the page's data lists. One alone is no list."""
        if len(records) > 1:
            self._declared.update(core(record.name) for record in records)

    def observe(self, column: Column, *, is_known: bool = False) -> Candidate:
        """`is_known` says that this column held names on another page, so few are enough."""
        cards = cut(self._page, column.names)
        if column.is_long:
            cards.pop()  # with no name after it, it has taken in the rest
        sample = cards[:: math.ceil(len(cards) / (_SAMPLE // 4 if is_known else _SAMPLE))]
        contents = [[x for x in card.lines(self._page)[:80] if not x.pictured] for card in sample]
        seen: set[str] = set()
        counts = Counter(
            signal
            for card, lines in zip(sample, contents, strict=True)
            for observed in (self._name(card), self._contents(card, lines, seen))
            for signal, is_present in observed.items()
            if is_present
        )
        signals = {signal: count / len(sample) for signal, count in counts.items()}
        # Few businesses spell out their legal form or their trade, so a few go a long way.
        for signal in ("legal forms", "trade words"):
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
        }
        return Candidate(column, cards, signals | self._setting(cards[0]))

    def topics_over(self, card: Card) -> Topics:
        """Return the topics of the heading, or the short line, that stands over a card."""
        lines = self._page.lines
        at = bisect_left(self._headings, card.start)
        if at and card.start - self._headings[at - 1] < 8:
            return PAGE(lines[self._headings[at - 1]].text[:200])
        before = lines[max(card.start - 1, 0)]
        return PAGE(before.text) if len(before.text) < 60 and not before.link else NOTHING

    def _setting(self, first: Card) -> dict[str, float]:
        near = self.topics_over(first)
        topics = self._page.topics | near
        is_listing = bool(topics & LISTINGS)
        headline = self._page.headline
        heading = self._page.topics_of(headline.text if headline else self._page.title)
        return {
            "headed as businesses": "businesses" in near | heading and "contact" not in topics,
            "page of businesses": is_listing,
            "page of other things": ("other" in topics) * (0.4 if is_listing else 1),
            "page of one business": bool(topics & OWN_PAGES - {"services"}) and not is_listing,
        } | ({"categories": 1} if "categories" in near and first.end - first.start < 4 else {})

    def _name(self, card: Card) -> Observed:
        page, name, line = self._page, card.name.text, card.name.line
        cues, labels = cues_of(name), self._labels.of_name(line)
        is_firm = "legal" in cues and "prose" not in cues
        is_headline = (
            "prose" in cues or name.count(" ") > 8 or name[-1] == "!" or not is_capitalised(name)
        )
        tags = {box.tag for box in line.box.lineage(4) if box.end - box.start < 4}
        is_heading = not tags.isdisjoint(HEADINGS)
        is_named, is_other = bool(labels & {"name", "business"}), bool(labels & _OTHER_FIELDS)
        url = page.target(line.link) or "///"
        marks = [box.classes for box in card.root.lineage(2)] if card.root else []
        is_filed = _is_filed(url)
        is_called = is_filed or any("business" in marked(names) for names in marks)
        is_outside = line.link is not None and outside_url(page, line.link) is not None
        is_bare = card.end - card.start < 3 and line.link is not None and not is_outside
        return {
            "legal forms": is_firm,
            "trade words": "trade" in cues and not (is_headline or is_bare or _is_a_kind(name)),
            "leads to the business": is_filed or is_outside,
            "leads to goods": bool(_GOODS_PATH.search(_folder(url))),
            "questions": name[-1] in "?？",
            "structured data": core(name) in self._declared,
            "called businesses": "business" in labels or is_called,
            "headlines": is_headline and "legal" not in cues,
            "departments": "department" in cues and not cues & {"legal", "trade"},
            "the site itself": page.is_own_name(name),
            "in the frame": line.zone in ("header", "footer"),
            "headings": is_heading,
            "bold or linked": not tags.isdisjoint(("a", "b", "strong", "dt", "th")),
            "called names": is_named and not is_other,
            "first in card": all(x.pictured for x in page.lines[card.start : line.index][-5:]),
            "other fields": (is_other and not is_named and not is_heading)
            or _is_another_field(cues),
            "pictures": line.pictured,
            "run on": _runs_on(card),
        }

    def _contents(self, card: Card, lines: list[Line], seen: set[str]) -> Observed:
        """Contacts count only the first time: those of the site itself stand on every card."""
        page, name = self._page, card.name.text
        found = {line.text: cues_of(line.text) for line in lines}
        cues, own = NOTHING.union(*found.values()), cues_of(name)
        links = card.anchors(page)[:30]
        hrefs = [link.get("href") for link in links]
        sites = {site_of(url) for link in links if (url := outside_url(page, link))}
        sites |= _having("web", found)
        phones = _having("phone", found) or {href for href in hrefs if href.startswith("tel:")}
        emails = _having("email", found) or {href for href in hrefs if href.startswith("mailto:")}
        streets = _having("street", found)
        addresses = streets | _having("postcode", found)
        labels = NOTHING if addresses else {self._labels.of(x, card.name.line) for x in lines[:12]}
        has_phones, has_addresses, has_sites = (not x <= seen for x in (phones, addresses, sites))
        seen |= phones | addresses | sites
        has_place = bool(cues & {"place", "road"} or labels & {"address", "place"})
        is_linked = any(echoes(name, href) for href in (*hrefs[:6], *sites, *emails))
        is_surely_business = has_phones or "legal" in own or core(name) in self._declared
        leading = [own, *(found[x.text] for x in lines[:3] if x.link or x.block.tag in HEADINGS)]
        is_person = not own & {"legal", "trade"} and any("role" in found[x.text] for x in lines[:2])
        return {
            "phones": has_phones,
            "addresses": has_addresses,
            "places": has_place and not has_addresses,
            "websites": has_sites,
            "emails": bool(emails),
            "speaks of the site": not phones
            and page.is_mentioned_in(" ".join(_having("prose", found))),
            "the site's mail": any(f"@{page.site}" in email for email in emails),
            "descriptions": "prose" in cues,
            "prices": "price" in cues | own and not is_surely_business,
            "dates": "date" in cues | own and not is_surely_business,
            "goods": "goods" in cues,
            "properties": {"property", "price"} <= cues | own,
            "jobs": "job" in cues | own,
            "job titles": is_person or any("role" in c and "legal" not in c for c in leading),
            "posts": "post" in cues and "rating" not in cues and not has_phones,
            "events": "date" in cues | own and bool(cues & {"event", "hours"}) and not has_phones,
            "out of reach": not (
                card.name.line.link
                or phones
                or addresses
                or sites
                or emails
                or has_place
                or is_linked
            ),
            "categories": not (
                has_phones or has_addresses or has_sites or has_place or "legal" in own
            )
            and _is_a_category(card, lines),
            "bare links": not lines and not sites and card.name.line.link is not None,
            "echoed in links": is_linked,
            "several in one": len(streets) > 2,
            "names another": "legal" not in own
            and any(self._names_a_firm(x, card) for x in lines[:12]),
            "holds other names": _holds_another(card, lines),
        }

    def _names_a_firm(self, line: Line, card: Card) -> bool:
        """Whether a line of a card, rather than its heading, is the business."""
        if len(line.text) > 80 or not may_be_name(line.text) or alike(line.text, card.name.text):
            return False
        cues = cues_of(line.text)
        if cues & (PLACED | {"prose"}):
            return False
        if "legal" in cues:
            return True
        own, url = (self._page.target(x.link) or "///" for x in (card.name.line, line))
        return _is_filed(url) and not _is_filed(own) and bool(_GOODS_PATH.search(_folder(own)))


def _folder(url: str) -> str:
    return url.split("/", 3)[3].partition("?")[0].rstrip("/").rpartition("/")[0]


def _is_filed(url: str) -> bool:
    """Whether a URL is in a folder of businesses, such as /members/."""
    return "business" in marked(folder := _folder(url)) or bool(_PROFILE_PATH.search(folder))


def _is_another_field(cues: Topics) -> bool:
    is_place = "place" in cues and "trade" not in cues
    return "legal" not in cues and (is_place or bool(cues & _NOT_NAMES))


def _is_a_kind(name: str) -> bool:
    """Whether a name has no word of its own, as "Freight Services" has none."""
    return all(TEXT.of_word(word) & {"trade", "generic"} for word in words(name))


def _is_a_category(card: Card, lines: list[Line]) -> bool:
    """Whether a name is that of a trade, is filed as one, or comes with a count of entries."""
    name, link = card.name.text, card.name.line.link
    return bool(
        _is_a_kind(name)
        or _COMMON_NOUN.fullmatch(name)
        or (link and _CATEGORY_PATH.search(link.get("href")))
        or _COUNT.search(card.name.line.text[-9:])
        or any(
            x.text[:1].isdigit() and len(x.text) < 20 and "results" in PAGE(x.text)
            for x in lines[:3]
        )
    )


def _having(cue: str, found: dict[str, Topics]) -> set[str]:
    return {text for text, cues in found.items() if cue in cues}


def _shape(card: Card) -> tuple[object, ...]:
    line = card.name.line
    return card.root and card.root.path, stable(line.block.classes), min(card.end - card.start, 2)


def _raggedness(contents: list[list[Line]]) -> float:
    """Return the share of cards that have no part in common with the next, beyond a few."""
    parts = [{line.block.path for line in lines} for lines in contents if lines]
    clashes = sum(4 * len(one & other) < len(one | other) for one, other in pairwise(parts))
    return max(0, 1.5 * clashes / max(len(parts) - 1, 1) - 0.5)


def _holds_another(card: Card, lines: list[Line]) -> bool:
    """Whether a card has a second line that is set like its name, as a run of cards would."""
    own = card.name.line
    is_styled = bool(own.block.classes or own.box.classes) or own.block.tag in HEADINGS
    if own.block.tag in ("td", "th") or own.pictured or not (is_styled or own.box is not own.block):
        return False
    return any(
        line.box.path == own.box.path
        and (line.box.classes, line.block.classes) == (own.box.classes, own.block.classes)
        and line.block is not own.block
        and (is_styled or line.block.parent is own.block.parent)
        and (
            line.block.nth == own.block.nth
            or line.block.parent is own.block.parent
            or line.block.tag in HEADINGS
        )
        and may_be_name(line.text)
        and not cues_of(line.text) & (PLACED | {"prose"})
        for line in lines
    )


def _runs_on(card: Card) -> bool:
    """Whether a name holds more than its bold part, or was cut out of something for no reason."""
    name, line = card.name, card.name.line
    is_heading = line.block.tag in HEADINGS
    if not name.rest:
        return len(line.lead) > 3 and not is_heading
    if line.lead:
        return False
    rest = cues_of(name.rest)
    is_set_apart = line.box is not line.block or is_heading or bool(line.block.classes)
    is_explained = "prose" in rest or "phone" in rest or (bool(rest & PLACED) and not is_set_apart)
    return not is_explained or "legal" in cues_of(name.rest[:30])
