"""Splitting identifiers, such as "getZIPCodes", into words."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from whodoes.text.tokens import words

# "getZIPCodes" has two breaks, but the "s" of "userIDs" is no word.
_CASE_CHANGE = re.compile(r"(?<=[a-z\dß-ÿ])(?=[A-ZÀ-Þ])|(?<=[A-Z])(?=[A-Z](?!s\b|s[A-Z_])[a-z])")
_MAX_COMPOUND = 60


def split_identifier(identifier: str) -> list[str]:
    """Split at case changes and punctuation, in lower case."""
    return words(_CASE_CHANGE.sub(" ", identifier))


class IdentifierStyle:
    """Splits the identifiers of one service. "ZIPCODE" is two words if another is "ZipCode"."""

    def __init__(self, identifiers: Iterable[str]) -> None:
        known = {word for name in identifiers for word in split_identifier(name) if word[1:]}
        self._parts = lru_cache(maxsize=None)(lambda word: _split_compound(word, known))

    def __call__(self, identifier: str) -> list[str]:
        return [part for word in split_identifier(identifier) for part in self._parts(word)]


def _split_compound(word: str, known: Collection[str]) -> tuple[str, ...]:
    """Split a word into as many known words as possible, or leave it whole."""
    spelt: dict[int, tuple[str, ...]] = {0: ()}
    for end in range(2, min(len(word), _MAX_COMPOUND) + 1):
        if ways := [(*spelt[at], word[at:end]) for at in spelt if word[at:end] in known]:
            spelt[end] = max(ways, key=len)
    return spelt.get(len(word)) or (word,)
