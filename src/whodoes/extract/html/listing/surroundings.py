"""What a page's title and the heading over a column say of the things that it lists."""

import re
from bisect import bisect_left
from functools import cached_property

from whodoes.extract.html.context import PageContext
from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import HEADINGS, Line
from whodoes.extract.lexicon import LISTINGS, OWN_PAGES, PAGE, Topics
from whodoes.extract.models import Features
from whodoes.extract.values.cues import cues_of
from whodoes.extract.values.gazetteer import names_a_place

_BARE_PAGE = 70
_PAGED = re.compile(r"(?i)\b(?:page|seite|p[aá]gina|strona|sida|side|страница) \d|results?\b")
_PAGE_OF_A_SEARCH = re.compile(r"(?i)(?:search|such|recherche|busca|ricerca|zoek).*[?&]page=")
_SOMEWHERE = re.compile(r"(?:\S+ ){1,4}(in|near|à|en|em|a|i|w|в) ([^\W\da-zа-я][^:|]{2,40})")


class Surroundings:
    def __init__(self, context: PageContext) -> None:
        self._context, self._page = context, context.page
        headings = self._page.layout.tagged(*HEADINGS)
        self._headings = sorted(box.start for box in headings if box.end > box.start)
        self._by_topics: dict[Topics, Features] = {}

    def of(self, start: int, name: Line) -> Features:
        """Return the features of a column whose first card starts at a line, and has this name."""
        near = self._topics_over(start, name)
        if near not in self._by_topics:
            self._by_topics[near] = self._features(near)
        return self._by_topics[near]

    def _topics_over(self, start: int, name: Line) -> Topics:
        """Return the topics of the heading, and of the short lines, that stand over a card."""
        lines = self._page.lines
        above = [x for x in lines[max(start - 2, 0) : start] if len(x.text) < 60]
        above = [line for line in above if not line.link and line.zone == name.zone]
        at = bisect_left(self._headings, start)
        if at and start - self._headings[at - 1] < 8:
            heading = lines[self._headings[at - 1]]
            is_a_teaser = heading.link and heading.block.tag != "h1" and len(heading.text) > 30
            above = [x for x in above if x.index < heading.index] + [heading] * (not is_a_teaser)
        return PAGE(" | ".join(line.text[:200] for line in above))

    def _features(self, near: Topics) -> Features:
        page = self._page
        # The "Top 10" of a news site is no listing.
        topics = page.topics | (near - {"listing"} if "other" in page.topics else near)
        is_listing = bool(topics & LISTINGS)
        heading = near | page.topics_of(page.headline.text if page.headline else page.title)
        is_of_other_things = "other" in heading or "legal" in page.topics_of(page.title)
        is_shown = bool(heading & {"showcase", "projects"})
        return {
            "headed as businesses": "businesses" in heading
            and not (is_shown or "contact" in topics),
            "headed as clients or projects": is_shown,
            "headed as staff": "team" in heading,
            "headed as offices": bool(heading & {"offices", "contact"}),
            "headed as services": "services" in heading and not is_listing,
            "headed as categories": "categories" in near,
            "headed as related": "related" in near,
            "page of businesses": "businesses" in topics
            or "directory" in cues_of(page.title[:200]),
            "page of a list": is_listing,
            "page of results": not is_listing and self._is_of_results,
            "page of other things": is_of_other_things and not is_listing,
            "page of one business": bool(topics & OWN_PAGES - {"services"}) and not is_listing,
            "titled as other things": "other" in page.topics and not page.topics & LISTINGS,
            "filed with other things": "other" in topics and not is_of_other_things,
            # With no menus and next to no other text, little evidence is all that there is.
            "a bare page": max(1 - len(page.lines) / _BARE_PAGE, 0),
            "in a directory": self._context.in_directory,
        }

    @cached_property
    def _is_of_results(self) -> bool:
        return _is_of_results(self._page)


def _is_of_results(page: Document) -> bool:
    """Whether a page is one of several, or is headed as in "Roofers in Leeds"."""
    if _PAGE_OF_A_SEARCH.search(page.path):
        return "other" not in page.topics
    for title in (page.title[:200], page.headline.text[:200] if page.headline else ""):
        town = _SOMEWHERE.match(title)
        if _PAGED.search(title) or (town and (town[1] == "в" or names_a_place(town[2]))):
            return "other" not in page.topics
    return False
