"""Noticing endless calendars and facet explosions by what they have in common: they go stale.

A page is stale when it has no new record and hardly a word that its site has not used before.
A URL is suspect while only stale pages link to it. Suspects are given up, family by family,
once enough of them in a row have turned out stale as well.
"""

import re
from collections import Counter

PATIENCE = 50
"""Stale suspects in a row, before their family is given up."""

_NEW_WORDS = 3
_MAX_REMEMBERED = 500_000
_WORD = re.compile(r"\b[^\W\d_]{2,}\b")
_DIGITS = re.compile(r"\d+")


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

    def observe(self, suspect_url: str, *, stale: bool) -> None:
        if stale:
            self._stale[_family(suspect_url)] += 1
        else:
            self._stale.pop(_family(suspect_url), None)

    def is_trap(self, suspect_url: str) -> bool:
        return self._stale[_family(suspect_url)] >= PATIENCE


def _family(url: str) -> str:
    """The host and the first segment of the path, whatever its digits."""
    host, segment = url.partition("?")[0].split("/")[2:4]
    return f"{host}/{_DIGITS.sub('0', segment)}"
