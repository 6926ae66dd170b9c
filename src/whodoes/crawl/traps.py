"""Detecting crawler traps, such as endless calendars and facet combinations, by their stale pages.

A page is stale when it has no new record and almost no word that is new to its site. A URL's
staleness is the number of consecutive stale pages that lead to it. A calendar shows as a long chain
of stale pages, and facets as many stale pages in one family of URLs. Numbered index pages are stale
too, so the first level is never refused, and plain paths have higher limits than URLs with queries
or dates.
"""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np


class _Limits(NamedTuple):
    """The longest chain of stale pages, and the most consecutive stale pages in a URL family."""

    chain: int
    family: int


_GENERATED_LIMITS = _Limits(chain=25, family=150)
_PLAIN_LIMITS = _Limits(chain=100, family=1000)
_MIN_STALENESS = 2
_NEW_WORDS = 3
_MAX_REMEMBERED = 500_000
_WORD_BITS = 2**25
"""A word is remembered as one bit, in a tenth of a set's memory. Up to 1 in 67 seems known."""
_WORD = re.compile(r"\b[^\W\d_]{2,}\b")
_DIGITS = re.compile(r"\d+")
_QUERY_OR_DATE = re.compile(r"\?|/(?:19|2\d)\d\d[/-][01]?\d\b")


class Traps:
    """One worker's trap statistics. They are not stored: losing them only delays detection."""

    def __init__(self) -> None:
        self._words = np.zeros(_WORD_BITS // 8, np.uint8)
        self._remembered = 0
        self._stale: Counter[str] = Counter()

    def is_stale(self, site_id: int, text: str) -> bool:
        """Whether a page with no new record has almost no new words. Its words are remembered."""
        if self._remembered > _MAX_REMEMBERED:
            self._words[:], self._remembered = 0, 0
        distinct = " ".join(set(text.lower().split()))  # the pattern is the slow part
        places = {(hash(word) ^ site_id) % _WORD_BITS for word in _WORD.findall(distinct)}
        byte, bit = np.divmod(np.fromiter(places, np.int64), 8)
        masks = (1 << bit).astype(np.uint8)
        new = int(np.count_nonzero(self._words[byte] & masks == 0))
        np.bitwise_or.at(self._words, byte, masks)
        self._remembered += new
        return new < _NEW_WORDS

    def observe(self, url: str, staleness: int, *, stale: bool) -> None:
        if staleness >= _MIN_STALENESS:
            family, _ = _family(url)
            self._stale[family] = self._stale[family] + 1 if stale else 0

    def is_trap(self, url: str, staleness: int) -> bool:
        if staleness < _MIN_STALENESS:
            return False
        family, limits = _family(url)
        return staleness > limits.chain or self._stale[family] >= limits.family


def staleness_after(stale_url: str, staleness: int, link: str) -> int:
    """Return the staleness of a link on a stale page.

    It restarts where plain pages lead into URLs with queries or dates.
    """
    enters = _QUERY_OR_DATE.search(link) and not _QUERY_OR_DATE.search(stale_url)
    # Only once, or a trap that alternates between the two kinds would never be counted.
    return 1 if enters and staleness < _MIN_STALENESS else staleness + 1


def _family(url: str) -> tuple[str, _Limits]:
    """Queries and dates are grouped by the shape of their path, and all other URLs by host."""
    _, _, host, path = url.split("/", 3)
    if _QUERY_OR_DATE.search(f"/{path}"):
        return f"{host}/{_DIGITS.sub('0', path.partition('?')[0])}", _GENERATED_LIMITS
    return host, _PLAIN_LIMITS
