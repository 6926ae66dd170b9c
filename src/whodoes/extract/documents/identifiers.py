"""The words in programmers' identifiers."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from whodoes.text.tokens import words

# "getZIPCodes" has two breaks, but the "s" of "userIDs" is no word.
_CASE_CHANGE = re.compile(r"(?<=[a-z\dß-ÿ])(?=[A-ZÀ-Þ])|(?<=[A-Z])(?=[A-Z](?!s\b|s[A-Z_])[a-z])")
_LONGEST_GLUED = 60


def split_identifier(identifier: str) -> list[str]:
    """Split at case changes and punctuation, in lower case."""
    return words(_CASE_CHANGE.sub(" ", identifier))


class IdentifierStyle:
    """Splits the identifiers of one service. "ZIPCODE" is two words if another is "ZipCode"."""

    def __init__(self, identifiers: Iterable[str]) -> None:
        known = {word for name in identifiers for word in split_identifier(name) if word[1:]}
        self._unglued = lru_cache(maxsize=None)(lambda word: _unglue(word, known))

    def __call__(self, identifier: str) -> list[str]:
        return [part for word in split_identifier(identifier) for part in self._unglued(word)]


def _unglue(word: str, known: Collection[str]) -> tuple[str, ...]:
    """Return the most known words that spell this one exactly."""
    spelt: dict[int, tuple[str, ...]] = {0: ()}
    for end in range(2, min(len(word), _LONGEST_GLUED) + 1):
        if ways := [(*spelt[at], word[at:end]) for at in spelt if word[at:end] in known]:
            spelt[end] = max(ways, key=len)
    return spelt.get(len(word)) or (word,)
