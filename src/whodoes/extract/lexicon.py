"""Word lists in many languages, and the topics that they find in a text.

A list in `words/` holds entries apart by spaces: `word`, `two_words`, `prefix*` or `*suffix`.
Entries in scripts that put no space between words match anywhere.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

Topics = frozenset[str]
NOTHING: Topics = frozenset()

UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3200-\u9fff\uac00-\ud7af]")
# Indic scripts and Thai write vowels as marks, which are not letters to `re`.
_WORD = re.compile("[\\w\u0900-\u0963\u0966-\u0e7f]+")


def words(text: str) -> list[str]:
    return _WORD.findall(text.replace("İ", "i").lower().replace("_", " "))


def squeezed(text: str) -> str:
    """Return the letters and digits alone, in lower case: what is left of a name in a URL."""
    return "".join(words(text))


class Lexicon:
    """Finds topics at the cost of one look-up for each word, however long the lists are."""

    def __init__(self, lists: Mapping[str, str]) -> None:
        self._order = tuple(lists)
        self._entries: dict[str, set[str]] = defaultdict(set)
        self._phrases: dict[tuple[str, str], list[tuple[list[str], str]]] = defaultdict(list)
        self._affixes: dict[str, list[tuple[str, str]]] = defaultdict(list)
        unspaced = []
        for topic, entries in lists.items():
            for entry in entries.split():
                if UNSPACED.match(entry):
                    unspaced.append(entry)
                elif len(parts := words(entry)) > 1:
                    self._phrases[parts[0], parts[1]].append((parts, topic))
                elif "*" in (entry[0], entry[-1]):
                    self._affixes[entry[:3] + "*" if entry[-1] == "*" else "*" + entry[-3:]].append(
                        (entry.strip("*"), topic)
                    )
                self._entries[entry].add(topic)
        self._unspaced = re.compile("|".join(sorted(unspaced, key=len, reverse=True)) or "$^")
        self.of_word = lru_cache(maxsize=50_000)(self._of_word)

    def _of_word(self, word: str) -> Topics:
        if word.isdigit() and word not in self._entries:
            return NOTHING
        found = set(self._entries.get(word, ()))
        for key, fits in ((word[:3] + "*", word.startswith), ("*" + word[-3:], word.endswith)):
            if key in self._affixes:
                found.update(topic for affix, topic in self._affixes[key] if fits(affix))
        if not word.isascii():
            found.update(*(self._entries[entry] for entry in self._unspaced.findall(word)))
        return frozenset(found) or NOTHING

    def of_words(self, tokens: list[str]) -> Topics:
        found = NOTHING.union(*map(self.of_word, tokens))
        if not self._phrases.keys().isdisjoint(pairwise(tokens)):
            for start, pair in enumerate(pairwise(tokens)):
                for phrase, topic in self._phrases.get(pair, ()):
                    if tokens[start : start + len(phrase)] == phrase:
                        found |= {topic}
        return found

    def __call__(self, text: str) -> Topics:
        return self.of_words(words(text))

    def first(self, topics: Topics) -> str | None:
        """Return the one of some topics that is listed first."""
        return min(topics, key=self._order.index) if topics else None

    def exactly(self, text: str) -> Topics:
        """Return the topics that list the whole of `text`."""
        tokens = words(text)
        if len(tokens) == 1:
            return self.of_word(tokens[0])
        return frozenset(self._entries.get("_".join(tokens), ()))


def word_lists(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "words" / f"{name}.toml").read_text("utf-8"))


TEXT = Lexicon(word_lists("text"))
LABELS = Lexicon(word_lists("labels"))
PAGE = Lexicon(word_lists("page"))
LISTINGS = frozenset({"listing", "businesses"})
OWN_PAGES = frozenset({"contact", "about", "services"})
