"""A glossary of trades, goods and services, from 15 languages into English.

A multilingual encoder gets the drift of a text, but misses many words of a trade.
"""

import csv
import json
import re
import threading
import zlib
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import Stemmer

from whodoes.text.array_cache import Arrays, cached_arrays
from whodoes.text.encoder import Encoder
from whodoes.text.language import looks_foreign
from whodoes.text.memo import Memo
from whodoes.text.terms import UNSPACED, terms

_PATH = Path(__file__).with_name("glossary.tsv")
_RELATIVES = {"ca": "es", "gl": "pt", "sk": "cs", "no": "sv", "nn": "sv", "da": "sv", "af": "nl"}
_RELATIVES |= {"be": "uk", "bg": "ru", "az": "tr", "ms": "id", "wuu": "zh", "yue": "zh"}
"""A language that is not in the glossary borrows that of a close relative."""
_STEMMERS = {"uk": "russian", "ja": "english", "zh": "english"}
_UKRAINIAN = str.maketrans("іїєґ", "ииег")
_COMPOUNDING = ("de", "nl", "sv")
_LEAST_PART, _MAX_PART = 5, 50
"""The letters in a part of a compound. No term has a longer word."""
_MAX_SENSES = 2
_PROBES = 12
_LONG_VOWEL = re.compile(r"([aeou])\1")
"""Dutch writes it single before an ending: "advocaat", but "advocaten"."""
_WORD = re.compile(r"[^\W\d_]+")


class Glossary:
    """The terms of one language. They are found by their stems, the longest first."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._stemmer = Stemmer.Stemmer(_STEMMERS.get(language, language), 0)
        self._lock = threading.Lock()
        self._stems = Memo(self._stem)
        kept = cached_arrays(f"glossary-{language}", _version(), self._stemmed)["json"]
        self._senses: dict[tuple[str, ...], list[str]] = {
            tuple(stems): senses for stems, senses in json.loads(kept.tobytes())
        }
        self._starts = {key[:end] for key in self._senses for end in range(1, len(key) + 1)}

    def _stemmed(self) -> Arrays:
        found: dict[tuple[str, ...], list[str]] = {}
        for row in _rows():
            for term in row[self._language].split("|"):
                senses = found.setdefault(tuple(self._tokens(term)), [])
                if len(senses) < _MAX_SENSES and row["en"] not in senses:
                    senses.append(row["en"])
        return {"json": np.frombuffer(json.dumps(list(found.items())).encode(), np.uint8)}

    def translate(self, text: str) -> list[str]:
        """Return the English for each term that a text has, in their order."""
        tokens, found, start = self._tokens(text), [], 0
        while start < len(tokens):
            end = length = 0
            while (
                start + end < len(tokens) and tuple(tokens[start : start + end + 1]) in self._starts
            ):
                end += 1
                length = end if tuple(tokens[start : start + end]) in self._senses else length
            if length:
                found += self._senses[tuple(tokens[start : start + length])]
            elif self._language in _COMPOUNDING:
                found += self._parts(tokens[start])
            start += length or 1
        return found

    def translate_whole(self, text: str) -> str | None:
        return next(iter(self._senses.get(tuple(self._tokens(text)), ())), None)

    def has_spelling(self, word: str) -> bool:
        """Whether a word is in some term, but for an added ending or another last letter."""
        bases = (word, *(word[:end] for end in (-1, -2) if len(word) + end > 3))
        return not self._words.isdisjoint(bases) or word[:-1] in self._heads

    @cached_property
    def _words(self) -> frozenset[str]:
        text = " ".join(row[self._language] for row in _rows())
        return frozenset(terms(text) + terms(_LONG_VOWEL.sub(r"\1", text)))

    @cached_property
    def _heads(self) -> frozenset[str]:
        return frozenset(word[:-1] for word in self._words if len(word) > _LEAST_PART)

    def _parts(self, word: str) -> list[str]:
        """Translate the longest known start and end of a compound, such as "Dachsanierung"."""
        cuts = range(_LEAST_PART, min(len(word) - 2, _MAX_PART))
        starts = (self._stems[word[:cut]] for cut in reversed(cuts))
        ends = (word[-cut:] for cut in reversed(cuts))
        known = ((self._senses[(x,)] for x in xs if (x,) in self._senses) for xs in (starts, ends))
        return [sense for senses in known for sense in next(senses, ())]

    def _tokens(self, text: str) -> list[str]:
        """Return the stems, and each character of a script that is written without spaces."""
        pieces = UNSPACED.split(text.replace("İ", "i").lower())
        return [
            token
            for number, piece in enumerate(pieces)
            for token in (
                piece if number % 2 else map(self._stems.__getitem__, _WORD.findall(piece))
            )
        ]

    def _stem(self, word: str) -> str:
        with self._lock:  # threads cannot share a stemmer
            stem = str(self._stemmer.stemWord(word.translate(_UKRAINIAN)))
        return stem if len(stem) > 3 else word  # shorter stems join unrelated words


@cache
def glossary_languages() -> Sequence[str]:
    with _PATH.open(encoding="utf-8") as file:
        return tuple(file.readline().split()[1:])  # English comes first


def has_language(language: str) -> bool:
    return _RELATIVES.get(language, language) in glossary_languages()


def translate(text: str, language: str) -> list[str]:
    """Return the English for the terms of trade in a text, or nothing for an unlisted language."""
    language = _RELATIVES.get(language, language)
    found = _glossary(language).translate(text) if language in glossary_languages() else []
    # A short Japanese text may have no kana, and is then taken for Chinese.
    return translate(text, "ja") if language == "zh" and not found else found


def translate_term(text: str, language: str) -> str | None:
    """Return the English for a text that is one whole term of the glossary."""
    language = _RELATIVES.get(language, language)
    return _glossary(language).translate_whole(text) if language in glossary_languages() else None


def language_with_term(text: str) -> str | None:
    """Return the language in which a short text has the most terms of trade, if it is not English.

    A stem or a part alone proves little: "tech" has the stem of the Spanish for a roof.
    """
    words = terms(text)
    if text.isascii() and all(word.removesuffix("s") in _english_words() for word in words):
        return None
    counts = {language: len(translate(text, language)) for language in glossary_languages()}
    if not (found := [language for language, count in counts.items() if count]):
        return None
    is_spelt = any(_glossary(language).has_spelling(word) for language in found for word in words)
    is_foreign = is_spelt or not text.isascii() or looks_foreign(text)
    return max(found, key=counts.__getitem__) if is_foreign else None


def knows_languages(encoder: Encoder) -> bool:
    """Whether an encoder can pair most of a few Russian and Chinese terms with their English."""
    rows = _rows()[:_PROBES]
    english = encoder.embed([row["en"] for row in rows])
    others = encoder.embed([row[language] for language in ("ru", "zh") for row in rows])
    paired = (others @ english.T).argmax(axis=1).reshape(2, -1) == range(len(rows))
    return bool(paired.mean() > 0.4)


@cache
def _glossary(language: str) -> Glossary:
    return Glossary(language)


@cache
def _version() -> tuple[object, ...]:
    """Return what the stems depend on."""
    return Stemmer.version(), *(zlib.crc32(x.read_bytes()) for x in (_PATH, Path(__file__)))


@cache
def _english_words() -> frozenset[str]:
    return frozenset(x.removesuffix("s") for x in terms(" ".join(row["en"] for row in _rows())))


@cache
def _rows() -> Sequence[Mapping[str, str]]:
    with _PATH.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
