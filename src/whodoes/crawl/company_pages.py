"""Choosing the few pages of a company's site that say what it does and how to reach it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple
from urllib.parse import unquote

from whodoes.crawl.site_names import segments_of
from whodoes.extract.lexicon import PAGE
from whodoes.urls import is_language

_WORTH = {
    "contact": (10, 2),
    "services": (9, 4),
    "about": (8, 2),
    "imprint": (7, 0),
    "offices": (6, 1),
    "certificates": (5, 0),
}
"""The worth of the first page on each topic, and of further ones."""
_MENU_PAGE = 3
"""The worth of a page with no known topic that the home page links to. Most are services."""
_KNOWN = 20
"""A page that an earlier visit read goes first, so that two visits compare the same pages."""
_SAY_LITTLE = frozenset(
    {"other", "legal", "team", "showcase", "projects", "publishing", "businesses", "categories"}
)
_CERTIFICATES = re.compile(r"[cz]ert[iy]fi|accredit|\bqualit[yäéa]|\bcalidad", re.IGNORECASE)
_CONTACT_PAGE = re.compile(
    r"(?:[ck]onta[ck]?t(?:[eoiy]|os?|s|ti|ar|[ae]nos|ez)?|get.in.touch)"
    r"(?:.?(?:us|nous|details|info|form|formular))?(?:\.\w+)?"
)
_MAX_ANCHOR = 40
"""A longer anchor is a teaser, whose words are not the page's topic."""


class PageLink(NamedTuple):
    id: int
    url: str
    anchor: str
    from_home: bool = False
    is_known: bool = False


def choose_page(links: Iterable[PageLink], read: Collection[PageLink], home: str) -> int | None:
    """Return the id of the link that adds most to the pages `read`, unless none is telling."""
    covered = Counter(topic for page in read for topic in _topics(page))
    language = _language(home)

    def rank(link: PageLink) -> tuple[int, bool, int]:
        topics = _topics(link)
        worth = max((_WORTH[x][covered[x] > 0] for x in topics & _WORTH.keys()), default=None)
        if worth is None:
            worth = _MENU_PAGE if link.from_home and topics.isdisjoint(_SAY_LITTLE) else 0
        elif worth < _WORTH["certificates"][0] and not topics.isdisjoint(_SAY_LITTLE):
            worth = 0
        if _language(link.url) != language and language:
            worth = min(worth, 1)
        elif _language(link.url) != language:  # a translation, unless the site has nothing else
            worth = (worth + 3) // 4
        depth = len(segments_of(link.url)) + ("?" in link.url)
        return (
            worth and worth + _KNOWN * link.is_known,
            is_contact_page(link.url, link.anchor),
            -depth,
        )

    best = max(links, key=rank, default=None)
    return best.id if best and rank(best)[0] else None


def is_contact_page(url: str, anchor: str) -> bool:
    """Whether a link is named as the contact page, unlike "contact lenses" or an imprint."""
    return any(map(_CONTACT_PAGE.fullmatch, (anchor.lower(), *segments_of(url)[-1:])))


def _topics(link: PageLink) -> frozenset[str]:
    path = unquote(link.url.split("/", 3)[3])
    text = f"{path} {link.anchor}" if len(link.anchor) <= _MAX_ANCHOR else path
    return PAGE(text) | ({"certificates"} if _CERTIFICATES.search(text) else set())


def _language(url: str) -> str:
    return next(filter(is_language, segments_of(url)[:1]), "")
