"""Tokenising, stemming and phrase search for service and concept descriptions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import filterfalse
from pathlib import Path

import numpy as np
from Stemmer import Stemmer

from whodoes.files import read_text
from whodoes.model import Concept, Record
from whodoes.research.lovins import lovins_stem
from whodoes.research.matchers.settings import PublishedSettings
from whodoes.text.tokens import words

Phrase = tuple[str, ...]
"""A sequence of terms."""

Page = Sequence[str]
"""The texts of one page. No phrase runs from one of them into the next."""

# Function words only. "It", "us" and "can" are left out, since trades use them as nouns.
_ENGLISH = """
    a about above after again against all also am an and any are as at be because been before being
    below between both but by could did do does doing down during each either few for from further
    had has have having he her here hers him his how i if in into is its itself may me more most
    must my neither no nor not of off on once only or other our ours out over own s shall she should
    so some such t than that the their theirs them then there these they this those through to too
    under until up upon very was we were what when where whether which while who whom whose why will
    with within without would you your yours"""


class Analyzer:
    """Splits text into words, drops the stop words and reduces the rest to terms."""

    def __init__(
        self,
        settings: PublishedSettings,
        *,
        stop_words: str = "english",
        stemmer: str = "none",
        base_form: Callable[[str], str] = str,
    ) -> None:
        """The settings outrank `stop_words` and `stemmer`, which are the method's defaults."""
        self._stop_words = _stop_list(settings.stop_words or stop_words)
        stem = _stemmer(settings.stemmer or stemmer)
        self.term: Callable[[str], str] = lru_cache(100_000)(lambda word: stem(base_form(word)))

    def words(self, text: str) -> Phrase:
        return tuple(filterfalse(self._stop_words.__contains__, words(text)))

    def terms(self, text: str) -> Phrase:
        return tuple(map(self.term, self.words(text)))


def _stop_list(source: str) -> frozenset[str]:
    named = {"none": "", "english": _ENGLISH}
    return frozenset(words(named[source] if source in named else read_text(Path(source))))


def service_descriptions(record: Record) -> list[str]:
    """Return each description and each tag. They are scored apart, never pooled."""
    return list(dict.fromkeys((*record.descriptions, *record.tags)))


def page_of(record: Record, text: str | None) -> Page:
    """Return a record's own page or, if it has none, its block in a listing."""
    shown = [text] if text else [record.name, record.introduction or ""]
    # A description may have come from markup, or from another page.
    return [*shown, *(d for d in service_descriptions(record) if d not in (text or ""))]


class ConceptDescriptions:
    """The expert descriptions of some concepts in one list, concept after concept."""

    def __init__(self, concepts: Iterable[Concept]) -> None:
        groups = [dict.fromkeys((c.label, *c.alt_labels, *c.descriptions)) for c in concepts]
        self.texts = [text for group in groups for text in group]
        self.owners = [number for number, group in enumerate(groups) for _ in group]
        """For each description, the position of its concept."""
        self.bounds = np.cumsum([0, *map(len, groups)])
        """Concept n has the descriptions from `bounds[n]` up to `bounds[n + 1]`."""


class PhraseFinder:
    """Finds known phrases as contiguous runs of terms."""

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self._numbers: dict[Phrase, list[int]] = {}
        self._lengths: dict[str, set[int]] = {}
        for number, phrase in enumerate(phrases):
            if phrase:
                self._numbers.setdefault(phrase, []).append(number)
                self._lengths.setdefault(phrase[0], set()).add(len(phrase))

    def find(self, terms: Phrase) -> Iterator[tuple[int, int]]:
        """Yield each occurrence as its position in `terms` and the number of the phrase."""
        for start, term in enumerate(terms):
            for length in self._lengths.get(term, ()):
                if start + length <= len(terms):
                    for number in self._numbers.get(terms[start : start + length], ()):
                        yield start, number


def _stemmer(name: str) -> Callable[[str], str]:
    """Return a function from a lower-case English word to its stem."""
    if name == "snowball":
        stem: Callable[[str], str] = Stemmer("english").stemWord
        return stem
    return lovins_stem if name == "lovins" else str
