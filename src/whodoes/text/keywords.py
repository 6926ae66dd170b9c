"""Scoring texts against documents by the stems that they share."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, chain, repeat

import numpy as np
import Stemmer
from numpy.typing import NDArray
from scipy.sparse import csr_array

from whodoes.text.vectors import Matrix

_SATURATION = 0.5  # BM25's k1
_LENGTH_EFFECT = 0.5  # BM25's b


@lru_cache(maxsize=20_000)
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
            counts: dict[str, float] = {}
            for words, weight in document:
                for term in dict.fromkeys(map(stem, words)):
                    counts[term] = counts.get(term, 0) + weight
            for term, count in counts.items():
                rows.append(row)
                columns.append(self._columns.setdefault(term, len(self._columns)))
                weights.append(count)
        size = len(self._columns) + 1  # the last column stands for every unknown stem
        lengths = np.bincount(rows, weights, minlength=len(documents))
        relative = lengths[rows] / max(lengths.mean(), 1e-9)
        damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * relative)
        presence = (weights / (weights + damping)).astype(np.float32)
        cells = np.array([columns, rows], np.int32)
        self._postings = csr_array((presence, tuple(cells)), shape=(size, len(documents)))
        frequency = np.bincount(columns, minlength=size)
        self._rarity = np.sqrt(1 + np.log((1 + len(documents)) / (1 + frequency)), dtype=np.float32)

    def keep(self, documents: NDArray[np.intp]) -> None:
        """Score only these documents from now on."""
        self._postings = self._postings[:, documents]

    def scores(self, texts: Sequence[Sequence[str]]) -> Matrix:
        """Return a row for each list of words, with a column for each document."""
        unknown = len(self._columns)
        stems = [dict.fromkeys(map(stem, words)) for words in texts]
        starts = np.fromiter(accumulate(map(len, stems), initial=0), np.int32)
        columns = map(self._columns.get, chain.from_iterable(stems), repeat(unknown))
        used = np.fromiter(columns, np.int32, starts[-1])
        rows = np.repeat(np.arange(len(texts)), np.diff(starts))
        weights = self._rarity[used]
        weights /= np.bincount(rows, weights)[rows]
        query = csr_array((weights, used, starts), shape=(len(texts), unknown + 1))
        shares: Matrix = (query @ self._postings).toarray()
        return shares
