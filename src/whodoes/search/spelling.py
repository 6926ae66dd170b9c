"""Spelling correction of query words."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import cache
from importlib.resources import files
from itertools import groupby, pairwise

from whodoes.search.words import MAX_WORDS, split_words
from whodoes.text.terms import STOP_WORDS

_SHORTEST, _LONG, _LONGEST = 4, 9, 40
_CANDIDATES = 8
_MAX_INITIALS, _MAX_COMPOUND = 4, 20
_TRADE_ENDING = re.compile(r"(\w{3,})(ing|ers?)")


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


def respaced(word: str, query: str) -> list[str]:
    """Return a query's word with other spaces, as in O'Brien and OBrien, or A.B.C. and ABC."""
    if not word.isascii():
        return []
    typed = split_words(query)[:MAX_WORDS]
    initials = [list(run) for is_one, run in groupby(typed, lambda x: len(x) == 1) if is_one]
    pairs = [pair for pair in pairwise(typed) if STOP_WORDS.isdisjoint(pair)]
    forms = ["".join(run) for run in (*initials, *pairs) if word in run and len(run) > 1]
    if len(word) <= _MAX_COMPOUND and not (word.isdigit() or word in _trade_words()):
        halves = ((word[:at], word[at:]) for at in range(1, len(word)))
        forms += [" ".join(pair) for pair in halves if STOP_WORDS.isdisjoint(pair)]
    # A "spa" is no "S.p.A.".
    is_short = word.isalpha() and 1 < len(word) <= _MAX_INITIALS
    if is_short and (word.upper() in query or word not in _trade_words()):
        forms.append(" ".join(word))
    return list(dict.fromkeys(form for form in forms if form not in STOP_WORDS))


def other_form(word: str) -> str | None:
    """Return "plumber" for "plumbing" and the reverse, since their stems differ."""
    if not (found := _TRADE_ENDING.fullmatch(word)):
        return None
    other = found[1] + ("er" if found[2] == "ing" else "ing")
    return other if other in _trade_words() or f"{other}s" in _trade_words() else None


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
