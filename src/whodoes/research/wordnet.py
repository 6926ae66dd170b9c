"""Princeton's WordNet: base forms, senses and the hierarchy above them."""

import math
from collections.abc import Iterable
from functools import cached_property, lru_cache

from whodoes.research.wordnet_index import (
    Database,
    Index,
    find_database,
    load_index,
    with_ancestors,
)

# WordNet's rules of detachment, as (ending, replacement), by part of speech.
_DETACHMENTS = {
    "noun": (
        ("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"),
        ("ches", "ch"), ("shes", "sh"), ("men", "man"), ("ies", "y"),
    ),
    "verb": (
        ("s", ""), ("ies", "y"), ("es", "e"), ("es", ""),
        ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""),
    ),
    "adj": (("er", ""), ("est", ""), ("er", "e"), ("est", "e")),
    "adv": (),
}  # fmt: skip
PARTS_OF_SPEECH = tuple(_DETACHMENTS)


class WordNet:
    """Look-ups for lower-case words. A synset is a number below `len(wordnet)`."""

    def __init__(self, index: Index) -> None:
        self._index = index

    def __len__(self) -> int:
        return len(self._index["hypernyms"])

    def base_forms(self, word: str, part: str) -> list[str]:
        """Return the entries of which `word` may be a form, in one part of speech."""
        if irregular := self._index["exceptions"][part].get(word):
            forms = irregular
        elif part == "noun" and (word.endswith("ss") or len(word) <= 2):
            forms = []  # "boss" is not the plural of the genus Bos
        else:
            rules = _DETACHMENTS[part]
            forms = [word.removesuffix(end) + new for end, new in rules if word.endswith(end)]
        entries = self._index["senses"][part]
        return [form for form in dict.fromkeys((word, *forms)) if form in entries]

    def base_form(self, word: str) -> str:
        """Return one form to stand for the word: its shortest as a noun, else as a verb, …"""
        for part in PARTS_OF_SPEECH:
            if forms := self.base_forms(word, part):
                return min(forms, key=len)
        return word

    def synsets(self, word: str, parts: Iterable[str] = PARTS_OF_SPEECH) -> set[int]:
        """Return every sense of every base form. Synonyms are words that share one."""
        return {
            synset
            for part in parts
            for form in self.base_forms(word, part)
            for synset in self._index["senses"][part][form]
        }

    def ancestors(self, synsets: Iterable[int]) -> set[int]:
        """Return the synsets themselves and all above them, by hypernym and instance links."""
        return with_ancestors(synsets, self._index["hypernyms"])

    def hypernyms(self, synsets: Iterable[int]) -> set[int]:
        """Return the synsets one step above, by hypernym and instance links."""
        return {above for synset in synsets for above in self._index["hypernyms"][synset]}

    def holonyms(self, synsets: Iterable[int]) -> set[int]:
        """Return the wholes of which these are directly a part, a member or a substance."""
        return {whole for synset in synsets for whole in self._wholes.get(synset, ())}

    @cached_property
    def _wholes(self) -> dict[int, list[int]]:
        wholes: dict[int, list[int]] = {}
        for part, whole in self._index["holonyms"]:
            wholes.setdefault(part, []).append(whole)
        return wholes

    def information_content(self, synset: int) -> float:
        """Return 1 for a synset with nothing below it, and less the more it covers."""
        return 1 - math.log(self._index["sizes"][synset]) / math.log(len(self))

    def similarity(self, first: str, second: str) -> float:
        """Return Resnik's similarity from 0 to 1, and 1 for synonyms."""
        ours, theirs = self.synsets(first), self.synsets(second)
        if first == second or ours & theirs:
            return 1.0
        shared = self.ancestors(ours) & self.ancestors(theirs)
        return max(map(self.information_content, shared), default=0.0)


def load_wordnet() -> WordNet:
    """Find the installed database. The first use indexes it, which takes a few seconds."""
    return _load(find_database())


@lru_cache(maxsize=1)
def _load(database: Database) -> WordNet:
    return WordNet(load_index(database))
