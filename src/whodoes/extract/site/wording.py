"""Ordering what a company's pages say, so that the most telling words come first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from urllib.parse import unquote, urlsplit

from whodoes.extract.lexicon import OWN_PAGES, PAGE, Topics
from whodoes.model import Record

MAX_SECTIONS = 20
NOT_ITS_OFFER = frozenset(
    {"other", "legal", "team", "showcase", "projects", "third party", "publishing", "contact"}
)
"""The topics of pages that say little of what a company does."""

_FROM_THE_HOME_PAGE = 8
_MAX_TITLE = 80


def with_site_wording(whole: Record, pages: Sequence[Record]) -> Record:
    """Reword a company that was merged from these pages.

    Its descriptions become the home page's, then one from each other page in turn. Those from
    pages on projects, clients and news come last.
    """
    home, *others = sorted(pages, key=lambda page: len(page.url or ""))
    topics = {page.url: _topics(page) for page in others}
    others = [page for page in others if NOT_ITS_OFFER.isdisjoint(topics[page.url])]
    others.sort(key=lambda page: OWN_PAGES.isdisjoint(topics[page.url]))
    turns = chain.from_iterable(zip_longest(*(page.descriptions for page in others)))
    first = dict.fromkeys((*home.descriptions[:_FROM_THE_HOME_PAGE], *filter(None, turns)))
    ranks = {text: rank for rank, text in enumerate(first)}

    menu = Counter(text for page in pages for text in page.sections)
    titles = Counter(text for page in pages for text in _titles(page))
    usual = {text for text, count in titles.items() if count > max(1, len(pages) / 2)}
    subjects = (text for page in others for text in _titles(page) if text not in usual)
    sections = (
        [text for text, count in menu.items() if count > len(pages) / 2][:MAX_SECTIONS],
        list(dict.fromkeys(subjects))[:MAX_SECTIONS],
    )
    repeated = sorted(usual.difference(_titles(home)))[:2]
    introductions = (page.introduction for page in (home, *others, whole))
    return replace(
        whole,
        descriptions=tuple(sorted(whole.descriptions, key=lambda x: ranks.get(x, len(ranks)))),
        introduction=next(filter(None, introductions), None),
        headlines=(*home.headlines, *repeated),
        sections=tuple(dict.fromkeys(chain(*sections))),
    )


def _titles(page: Record) -> list[str]:
    parts = (part for text in page.headlines for part in text.split(" | "))
    return list(dict.fromkeys(part for part in parts if len(part) < _MAX_TITLE))


def _topics(page: Record) -> Topics:
    return PAGE(unquote(urlsplit(page.url or "").path))
