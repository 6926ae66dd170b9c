"""SeSM: the best one-to-one pairing of two descriptions' words, by WordNet similarity."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from scipy.optimize import linear_sum_assignment

from whodoes.research.matchers.method import Scores
from whodoes.research.matchers.terms import Phrase
from whodoes.research.wordnet import WordNet

MAX_WORDS = 2000
"""The words of a service description that may be paired. One so long scores next to nothing."""

_CACHED_CELLS = 10_000_000  # 80 MB of word similarities
_DIGITS = 12  # equal sums stay equal, in whatever order they were added


class Sesm:
    """Scores service descriptions against a fixed list of concept descriptions."""

    def __init__(
        self,
        descriptions: Sequence[Phrase],
        wordnet: WordNet,
        term: Callable[[str], str],
        divisor: str,
    ) -> None:
        """Words are equal when `term` makes them so, but are looked up in WordNet unstemmed."""
        self._wordnet = wordnet
        self._term = term
        # An empty description gets a word that is like no other, to keep its place in the arrays.
        descriptions = [words or ("",) for words in descriptions]
        vocabulary = sorted({word for words in descriptions for word in words})
        column = {word: number for number, word in enumerate(vocabulary)}
        self._width = len(vocabulary)
        self._columns = [np.array([column[word] for word in words]) for words in descriptions]
        self._all_columns = np.concatenate(self._columns)
        lengths = np.array([len(words) for words in descriptions])
        self._starts = np.cumsum(lengths) - lengths
        self._longest = int(lengths.max())
        self._least_divisors = lengths if divisor == "longer" else np.ones_like(lengths)

        self._synonyms: dict[int | str, list[int]] = {}
        below: dict[int, list[int]] = {}
        for number, word in enumerate(vocabulary):
            synsets = wordnet.synsets(word)
            for key in synsets | {term(word)} if word else ():
                self._synonyms.setdefault(key, []).append(number)
            for ancestor in wordnet.ancestors(synsets):
                below.setdefault(ancestor, []).append(number)
        self._below = {synset: np.array(numbers) for synset, numbers in below.items()}
        self._content = {synset: wordnet.information_content(synset) for synset in below}
        self._row = lru_cache(_CACHED_CELLS // self._width)(self._similarities)

    def compare(self, words: Phrase) -> tuple[Scores, Callable[[int], float]]:
        """Return an upper bound on every description's score, and a function for exact scores.

        No pairing can do better than to give each word its best match, so a caller need solve
        the assignment only where the bound is high enough to matter.
        """
        # A word cannot be paired more often than a concept description has words.
        usable = [w for w, n in Counter(words).items() for _ in range(min(n, self._longest))]
        matrix = np.array([self._row(word) for word in usable[:MAX_WORDS]])
        divisors = np.maximum(self._least_divisors, len(words))
        bounds = np.add.reduceat(matrix.max(axis=0)[self._all_columns], self._starts)
        if len(words) < self._longest:
            best_matches = np.maximum.reduceat(matrix[:, self._all_columns], self._starts, axis=1)
            bounds = np.minimum(bounds, best_matches.sum(axis=0))

        def score(description: int) -> float:
            pairs = matrix[:, self._columns[description]]
            total = pairs[linear_sum_assignment(pairs, maximize=True)].sum()
            return round(float(total / divisors[description]), _DIGITS)

        return np.round(bounds / divisors, _DIGITS), score

    def _similarities(self, word: str) -> Scores:
        """Return `WordNet.similarity` between one word and the whole vocabulary."""
        row = np.zeros(self._width)
        synsets = self._wordnet.synsets(word)
        shared = self._wordnet.ancestors(synsets) & self._below.keys()
        for ancestor in sorted(shared, key=self._content.__getitem__):  # the most informative last
            row[self._below[ancestor]] = self._content[ancestor]
        row[[n for key in synsets | {self._term(word)} for n in self._synonyms.get(key, ())]] = 1
        return row
