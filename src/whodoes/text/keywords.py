"""Scoring texts against documents by the stems that they share."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np
import Stemmer
from numpy.typing import NDArray
from scipy.sparse import csr_array

from whodoes.text.vectors import Matrix

_SATURATION = 0.5  # BM25's k1
_LENGTH_EFFECT = 0.5  # BM25's b


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """Return the Snowball stem. Each call has its own stemmer, as threads cannot share one."""
    return str(Stemmer.Stemmer("english", 0).stemWord(word))


class KeywordIndex:
    """BM25, scaled to run from 0 to 1: the share of a text's weight that a document covers."""

    def __init__(self, documents: Sequence[Iterable[tuple[Sequence[str], float]]]) -> None:
        """Index documents, each of which is some lists of words with their weights."""
        self._columns: dict[str, int] = {}
        rows, columns, weights = [], [], []
        for row, document in enumerate(documents):
            counts: Counter[str] = Counter()
            for words, weight in document:
                counts.update(dict.fromkeys(map(stem, words), weight))
            for term, count in counts.items():
                rows.append(row)
                columns.append(self._columns.setdefault(term, len(self._columns)))
                weights.append(count)
        size = len(self._columns) + 1  # the last column stands for every unknown stem
        lengths = np.bincount(rows, weights, minlength=len(documents))
        relative = lengths[rows] / max(lengths.mean(), 1e-9)
        damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * relative)
        presence = (weights / (weights + damping)).astype(np.float32)
        self._postings = csr_array((presence, (columns, rows)), shape=(size, len(documents)))
        frequency = np.bincount(columns, minlength=size)
        self._rarity = np.sqrt(1 + np.log((1 + len(documents)) / (1 + frequency)), dtype=np.float32)

    def keep(self, documents: NDArray[np.intp]) -> None:
        """Score only these documents from now on."""
        self._postings = self._postings[:, documents]

    def scores(self, texts: Sequence[Sequence[str]]) -> Matrix:
        """Return a row for each list of words, with a column for each document."""
        unknown, column = len(self._columns), self._columns.get
        stems = [dict.fromkeys(map(stem, words)) for words in texts]
        used = np.array([column(term, unknown) for text in stems for term in text], np.intp)
        starts = list(accumulate(map(len, stems), initial=0))
        query = csr_array((self._rarity[used], used, starts), shape=(len(texts), unknown + 1))
        query.data /= np.repeat(query @ np.ones(unknown + 1, np.float32), np.diff(starts))
        shares: Matrix = (query @ self._postings).toarray()
        return shares
