"""Telling the language of a text."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np

from whodoes.text.array_cache import Arrays, cached_arrays
from whodoes.text.phrases import without_contacts
from whodoes.text.terms import STOP_WORDS, terms
from whodoes.text.tokens import words

ENGLISH = "en"

_SAMPLE = 1_000
_MARGIN = 12
"""The log odds by which another language must beat English. Few English phrases reach it."""
_HINT = 4
"""A smaller margin, for a word or two that something else already marks as foreign."""
_LEAST_LETTERS = 14
"""Fewer ASCII letters than this cannot reach that margin."""
_LIKE_ENGLISH = frozenset({"la", "pcm", "zxx"})
"""What placeholder text, medical terms and codes are taken for."""
_WIDESPREAD = frozenset(
    "ar cs de es fr hi id it ja ko nl pl pt ru sv tr uk vi zh".split()  # noqa: SIM905
)
"""These win against a rarer relative, unless that leads by the same margin."""


def language_of(text: str, is_english: Callable[[str], bool]) -> str:
    """Return the ISO 639 code of a text's language. In doubt, it is English.

    `is_english` knows some English words. Where it suffices, the identifier is not loaded.
    """
    text = without_contacts(text[:_SAMPLE])
    return ENGLISH if looks_english(text, is_english) else _identify(text.lower())


def looks_english(text: str, is_english: Callable[[str], bool]) -> bool:
    """Whether a text is too short to tell, or half its words are known to be English."""
    content = terms(text)
    unknown = [word for word in content if not is_english(word)]
    if text.isascii() and sum(map(len, unknown)) < _LEAST_LETTERS:
        return True
    known = len(content) - len(unknown)
    return known >= len(unknown) or known + _stop_words(text) > 1.5 * len(unknown)


def looks_foreign(text: str) -> bool:
    """Whether a word or two, too short to tell their language, are at least unlike English."""
    ranked = _ranked(text.lower())
    return max(ranked[language] for language in _WIDESPREAD) - ranked[ENGLISH] > _HINT


def _stop_words(text: str) -> int:
    return sum(len(word) > 1 and word in STOP_WORDS for word in words(text))


def _ranked(text: str) -> dict[str, float]:
    return dict(_identifier().rank(text.encode(errors="replace")))


@cache
def _identifier() -> Any:
    """Return py3langid's identifier. Its model is cached unpacked, which saves most of a second."""
    from py3langid import __version__
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    def unpacked() -> Arrays:
        model = LanguageIdentifier.from_model_file(MODEL_FILE)
        names = ("nb_ptc", "nb_pc", "nb_classes", "tk_nextmove", "tk_output", "tk_row")
        return {name: np.asarray(getattr(model, name)) for name in names}

    arrays = cached_arrays("languages", __version__, unpacked)
    # It reads these one number at a time, which is slow from an array.
    tables = {name: array.data for name, array in arrays.items() if name.startswith("tk_")}
    return LanguageIdentifier(**{**arrays, **tables, "nb_classes": arrays["nb_classes"].tolist()})


@lru_cache(maxsize=200)
def _identify(text: str) -> str:
    ranked = _ranked(text)
    best = next(iter(ranked))
    if best in _LIKE_ENGLISH or ranked[best] - ranked[ENGLISH] <= _MARGIN:
        return ENGLISH
    return max(ranked, key=lambda language: ranked[language] + _MARGIN * (language in _WIDESPREAD))
