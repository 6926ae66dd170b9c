"""Noticing endless calendars and facet explosions by what they have in common: they go stale.

A page is stale when it has no new record and hardly a word that its site has not used before.
A URL's staleness counts the stale pages in a row that lead to it. A calendar shows as a long
chain of them, and facets as a wide family. Numbered index pages are stale too, so the first
level is never given up, and plain paths get more rope than queries and dates.
"""

import re
from collections import Counter
from typing import NamedTuple


class _Patience(NamedTuple):
    chain: int
    family: int


_GENERATED = _Patience(chain=25, family=150)
_PLAIN = _Patience(chain=100, family=1000)
_SUSPECT = 2
_NEW_WORDS = 3
_MAX_REMEMBERED = 500_000
_WORD = re.compile(r"\b[^\W\d_]{2,}\b")
_DIGITS = re.compile(r"\d+")
_QUERY_OR_DATE = re.compile(r"\?|/(?:19|2\d)\d\d[/-][01]?\d\b")


class Traps:
    """One worker's memory. Losing it only gives a trap a little more rope."""

    def __init__(self) -> None:
        self._words: set[int] = set()
        self._stale: Counter[str] = Counter()

    def is_stale(self, site_id: int, text: str) -> bool:
        """Judge the text of a page that had no new record, and remember its words."""
        if len(self._words) > _MAX_REMEMBERED:
            self._words.clear()
        known = len(self._words)
        self._words.update(hash((site_id, word)) for word in set(_WORD.findall(text.lower())))
        return len(self._words) - known < _NEW_WORDS

    def observe(self, url: str, staleness: int, *, stale: bool) -> None:
        if staleness >= _SUSPECT:
            family, _ = _family(url)
            self._stale[family] = self._stale[family] + 1 if stale else 0

    def is_trap(self, url: str, staleness: int) -> bool:
        if staleness < _SUSPECT:
            return False
        family, patience = _family(url)
        return staleness > patience.chain or self._stale[family] >= patience.family


def staleness_after(stale_url: str, staleness: int, link: str) -> int:
    """The ordinary pages that lead into a set of queries or dates do not count against it."""
    enters = _QUERY_OR_DATE.search(link) and not _QUERY_OR_DATE.search(stale_url)
    # Only once, or a trap that alternates between the two kinds would never be counted.
    return 1 if enters and staleness < _SUSPECT else staleness + 1


def _family(url: str) -> tuple[str, _Patience]:
    """Queries and dates are grouped by the shape of their path, and all other URLs by host."""
    _, _, host, path = url.split("/", 3)
    if _QUERY_OR_DATE.search(f"/{path}"):
        return f"{host}/{_DIGITS.sub('0', path.partition('?')[0])}", _GENERATED
    return host, _PLAIN
