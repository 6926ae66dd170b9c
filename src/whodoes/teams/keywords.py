"""Which keywords are on a page, and which terms tell most about a set of pages."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from whodoes.text.chinese import CHINESE, segmenter
from whodoes.text.keywords import stem
from whodoes.text.terms import terms

log = logging.getLogger(__name__)

MAX_CHARACTERS = 20_000
"""How much of a page is read."""

_COMMON = """
    after again between called could during first had he her him his how however if known many may
    most much new no one only out over same she should since some them then there through two under
    up use used using very were what when where while would com http https www
"""
_COMMONPLACE = frozenset(map(stem, _COMMON.split()))


class Wording:
    """The words of one page. All forms of a word count as one."""

    def __init__(self, text: str) -> None:
        words = _words(text[:MAX_CHARACTERS])
        stems = [stem(word) for word in words]
        self._line = f" {' '.join(stems)} "
        self.counts = Counter(stems)
        self.forms = Counter(words)

    def has(self, keyword: str) -> bool:
        """Whether the keyword's words stand together on the page, in their order."""
        stems = [stem(word) for word in _words(keyword)]
        return bool(stems) and f" {' '.join(stems)} " in self._line


def telling_terms(own: Sequence[Wording], count: int) -> list[str]:
    """Return the terms that most pages dwell on, best first, each in its commonest form.

    A page's subject recurs in it, while the words of a menu or a footer come once on every page.
    """
    weights: defaultdict[str, float] = defaultdict(float)
    spread = Counter(term for page in own for term in page.counts)
    for page in own:
        for term, times in page.counts.items():
            if len(term) > (2 if term.isascii() else 1) and term not in _COMMONPLACE:
                rarity = math.log(1 + len(own) / spread[term])
                weights[term] += (math.log(times) + 0.01) * rarity
    best = sorted(weights, key=lambda term: (spread[term] == 1, -weights[term], term))[:count]
    forms: Counter[str] = Counter()
    for page in own:
        forms.update(page.forms)
    labels = {stem(word): word for word, _ in reversed(forms.most_common())}
    return [labels[term] for term in best]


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
