"""Finding keywords on a page, and the top TF-IDF terms of a set of pages."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from heapq import nsmallest
from itertools import chain

from whodoes.text.chinese import CHINESE, segmenter
from whodoes.text.keywords import stem
from whodoes.text.terms import terms

log = logging.getLogger(__name__)

MAX_CHARACTERS = 20_000
"""How much of a page is read."""

_ONCE = 0.2
_COMMON = """
    after again between called could during first had he her him his how however if known many may
    most much new no one only out over same she should since some them then there through two under
    up use used using very were what when where while would com http https www
"""
_COMMON_STEMS = frozenset(map(stem, _COMMON.split()))


class KeywordFinder:
    """The words of one page. All forms of a word count as one.

    Terms are weighted by the `descriptions` of its records, if it has any, because the addresses
    and labels of a listing would outnumber the words of its subject.
    """

    def __init__(self, text: str, descriptions: str = "") -> None:
        words = _words(text[:MAX_CHARACTERS])
        self._line = _line(words)
        self.stems = frozenset(self._line.split())
        self.forms = Counter(_words(descriptions[:MAX_CHARACTERS]) or words)
        counts = Counter(map(stem, self.forms.elements()))
        # A subject recurs, while the words of a menu or a footer come once.
        self.weights = {
            term: math.log(times) + _ONCE
            for term, times in counts.items()
            if len(term) > (2 if term.isascii() else 1)
            and term in self.stems
            and term not in _COMMON_STEMS
        }

    def has(self, keyword: str) -> bool:
        """Whether the keyword's words stand together on the page, in their order."""
        words = _words(keyword)
        return bool(words) and _line(words) in self._line


def top_terms(pages: Sequence[KeywordFinder], count: int) -> list[str]:
    """Return the best terms by TF-IDF, each in its commonest form. Those of one page come last."""
    page_counts = Counter(chain.from_iterable(page.stems for page in pages))
    weights: defaultdict[str, float] = defaultdict(float)
    for page in pages:
        for term, weight in page.weights.items():
            weights[term] += weight

    def rank(term: str) -> tuple[bool, float, str]:
        return (
            page_counts[term] == 1,
            -weights[term] * math.log((len(pages) + 1) / page_counts[term]),
            term,
        )

    forms: dict[str, Counter[str]] = {term: Counter() for term in nsmallest(count, weights, rank)}
    for page in pages:
        for word, times in page.forms.items():
            if (term := stem(word)) in forms:
                forms[term][word] += times
    return [its_own.most_common(1)[0][0] for its_own in forms.values()]


def _line(words: Sequence[str]) -> str:
    return f" {' '.join(map(stem, words))} "


def _words(text: str) -> list[str]:
    if text.isascii() or not CHINESE.search(text):
        return terms(text)
    if not (segment := segmenter()):
        _warn_once()
        return terms(text)
    pieces = enumerate(CHINESE.split(text))
    return [word for n, piece in pieces for word in (segment if n % 2 else terms)(piece)]


@cache
def _warn_once() -> None:
    log.warning(
        "Chinese is read as pairs of characters. To cut it into words, install the 'zh' extra."
    )
