"""Spelling correction of query words."""

from collections.abc import Callable, Collection, Iterable
from functools import cache
from importlib.resources import files

from whodoes.search.words import split_words

_SHORTEST, _LONG, _LONGEST = 4, 9, 40
_CANDIDATES = 8


def _correct(word: str, known: Callable[[], Collection[str]], uses: Callable[[str], int]) -> str:
    """Return the known word that was probably meant, or the word itself.

    The smallest edit distance wins, and then the highest frequency.
    """
    if not word.isalpha() or not _SHORTEST <= len(word) <= _LONGEST or word in _trade_words():
        return word
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    edits = 2 if len(word) >= _LONG else 1
    near = process.extract(word, known(), scorer=OSA.distance, score_cutoff=edits, limit=None)
    likely = sorted((distance, other) for other, distance, _ in near if _may_mean(word, other))
    used = [(distance, -n, other) for distance, other in likely[:_CANDIDATES] if (n := uses(other))]
    return min(used)[2] if used else word


def corrections(
    words: Iterable[str], known: Callable[[], Collection[str]], uses: Callable[[str], int]
) -> dict[str, str]:
    """Map each misspelt word to its correction. `uses` gives a word's frequency in the index."""
    meant = {word: _correct(word, known, uses) for word in words if not uses(word)}
    return {word: other for word, other in meant.items() if other != word}


def _may_mean(typed: str, other: str) -> bool:
    """Whether `typed` may be a typo for `other`.

    Swapped letters always may. A changed first letter may only in a long word, and a four-letter
    word may only be missing a letter.
    """
    if sorted(typed) == sorted(other):
        return True
    if len(typed) == _SHORTEST and len(other) <= _SHORTEST:
        return False
    return typed[0] == other[0] or len(typed) >= _LONG


@cache
def _trade_words() -> frozenset[str]:
    """Words never to correct: "roofing" is meant, even if the catalog has only "rooming"."""
    return frozenset(split_words((files("whodoes.classify") / "background.txt").read_text("utf-8")))
