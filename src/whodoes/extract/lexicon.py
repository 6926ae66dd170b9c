"""Word lists in many languages, and the topics that they find in a text.

A list in `words/` holds entries apart by spaces: `word`, `two_words`, `prefix*` or `*suffix`.
Entries in scripts that put no space between words match anywhere.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping
from importlib.resources import files
from itertools import pairwise
from typing import Any

from whodoes.providers.legal_forms import LEGAL_FORMS
from whodoes.text.memo import Memo
from whodoes.text.tokens import ascii_words

Topics = frozenset[str]
NOTHING: Topics = frozenset()
MAX_READ = 500
"""How much of a line is read for its topics."""
_SHORT = 60

UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3200-\u9fff\uac00-\ud7af]")
# Indic scripts and Thai write vowels as marks, which are not letters to `re`.
_WORD = re.compile("[\\w\u0900-\u0963\u0966-\u0e7f]+")


def words(text: str) -> list[str]:
    if text.isascii():
        return ascii_words(text)
    return _WORD.findall(text.replace("İ", "i").lower().replace("_", " "))


def squeezed(text: str) -> str:
    """Return the letters and digits alone, in lower case: what is left of a name in a URL."""
    return "".join(words(text))


class Lexicon:
    """Finds topics at the cost of one look-up for each word, however long the lists are."""

    def __init__(self, lists: Mapping[str, str]) -> None:
        self._ranks = {topic: rank for rank, topic in enumerate(lists)}
        self._entries: dict[str, set[str]] = defaultdict(set)
        self._phrases: dict[tuple[str, str], list[tuple[list[str], str]]] = defaultdict(list)
        self._prefixes: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._suffixes: dict[str, list[tuple[str, str]]] = defaultdict(list)
        unspaced = []
        for topic, entries in lists.items():
            for entry in entries.split():
                if UNSPACED.match(entry):
                    unspaced.append(entry)
                elif len(parts := words(entry)) > 1:
                    self._phrases[parts[0], parts[1]].append((parts, topic))
                elif entry[-1] == "*":
                    self._prefixes[entry[:3]].append((entry.strip("*"), topic))
                elif entry[0] == "*":
                    self._suffixes[entry[-3:]].append((entry.strip("*"), topic))
                self._entries[entry].add(topic)
        self._unspaced = re.compile("|".join(sorted(unspaced, key=len, reverse=True)) or "$^")
        self._openers = {first for first, _ in self._phrases}
        self.of_word = Memo(self._of_word, 30_000, MAX_READ).__getitem__
        # A site's menus and footer come again on every page.
        self._of_short = Memo(lambda text: self.of_words(words(text)), 10_000)
        self._of_whole = Memo(self._exactly, 10_000)

    def _of_word(self, word: str) -> Topics:
        found = list(self._entries.get(word, ()))
        if prefixes := self._prefixes.get(word[:3]):
            found += [topic for prefix, topic in prefixes if word.startswith(prefix)]
        if suffixes := self._suffixes.get(word[-3:]):
            found += [topic for suffix, topic in suffixes if word.endswith(suffix)]
        if not word.isascii():
            found += [x for entry in self._unspaced.findall(word) for x in self._entries[entry]]
        return frozenset(found) if found else NOTHING

    def of_words(self, tokens: list[str]) -> Topics:
        found = NOTHING.union(*filter(None, map(self.of_word, tokens))) or NOTHING
        if self._openers.isdisjoint(tokens) or self._phrases.keys().isdisjoint(pairwise(tokens)):
            return found
        for start, pair in enumerate(pairwise(tokens)):
            for phrase, topic in self._phrases.get(pair, ()):
                if tokens[start : start + len(phrase)] == phrase:
                    found |= {topic}
        return found

    def __call__(self, text: str) -> Topics:
        return self._of_short[text] if len(text) < _SHORT else self.of_words(words(text))

    def words_of(self, topic: str) -> frozenset[str]:
        """Return a topic's entries, as they are written in its list."""
        return frozenset(entry for entry, topics in self._entries.items() if topic in topics)

    def first(self, topics: Topics) -> str | None:
        """Return the one of some topics that is listed first."""
        return min(topics, key=self._ranks.__getitem__) if topics else None

    def exactly(self, text: str) -> Topics:
        """Return the topics that list the whole of `text`."""
        return self._of_whole[text] if len(text) < _SHORT else self._exactly(text)

    def _exactly(self, text: str) -> Topics:
        tokens = words(text)
        if len(tokens) == 1:
            return self.of_word(tokens[0])
        return frozenset(self._entries.get("_".join(tokens), NOTHING))


def word_lists(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "words" / f"{name}.toml").read_text("utf-8"))


TEXT = Lexicon({"legal": LEGAL_FORMS, **word_lists("text")})
LABELS = Lexicon(word_lists("labels"))
PAGE = Lexicon(word_lists("page"))
GIVEN_NAMES = frozenset(word_lists("people")["given"].split())
LISTINGS = frozenset({"listing", "businesses"})
OWN_PAGES = frozenset({"contact", "about", "services"})
