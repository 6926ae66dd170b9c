"""BM25 scores of texts against documents, over word stems."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import chain
from zlib import crc32

import numpy as np
import Stemmer

from whodoes.text.memo import Memo, memoised
from whodoes.text.vectors import Matrix

_SATURATION = 0.5  # BM25's k1
_LENGTH_EFFECT = 0.5  # BM25's b


@memoised(20_000)
def stem(word: str) -> str:
    """Return the Snowball stem. Each call has its own stemmer, as threads cannot share one."""
    return str(Stemmer.Stemmer("english", 0).stemWord(word))


@memoised(20_000)
def root(word: str) -> str:
    """Return the stem without the ending that names a worker: "plumb" for "plumbers" too."""
    found = stem(word)
    return stem(f"{found[:-2]}ing") if len(found) > 4 and found.endswith("er") else found


def _column(columns: Mapping[str, int], word: str) -> int:
    """Return the column of a word's stem. An unknown stem gets its own number beyond them."""
    term = root(word)
    return columns[term] if term in columns else len(columns) + crc32(term.encode())


class KeywordIndex:
    """BM25, scaled to run from 0 to 1: the share of a text's weight that a document covers."""

    def __init__(self, documents: Sequence[Iterable[tuple[Sequence[str], float]]]) -> None:
        """Index documents, each of which is some lists of words with their weights."""
        self._columns: dict[str, int] = {}
        rows, columns, weights = [], [], []
        for row, document in enumerate(documents):
            counts: dict[str, float] = {}
            for words, weight in document:
                for term in dict.fromkeys(map(root, words)):
                    counts[term] = counts.get(term, 0) + weight
            for term, count in counts.items():
                rows.append(row)
                columns.append(self._columns.setdefault(term, len(self._columns)))
                weights.append(count)
        self._column_of = Memo(partial(_column, self._columns))
        size = len(self._columns) + 1  # the last column stands for every unknown stem
        lengths = np.bincount(rows, weights, minlength=len(documents))
        relative = lengths[rows] / max(lengths.mean(), 1e-9)
        damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * relative)
        frequency = np.bincount(columns, minlength=size)
        self._rarity = np.sqrt(1 + np.log((1 + len(documents)) / (1 + frequency)), dtype=np.float32)
        # The postings: each stem's documents stand together, from its start to the next one's.
        order = np.argsort(columns, kind="stable")
        self._documents = np.array(rows, np.intp)[order]
        self._presence = (weights / (weights + damping)).astype(np.float32)[order]
        self._starts = np.append(0, frequency.cumsum())

    def credit(self, texts: Sequence[Sequence[str]], scores: Matrix, share: float) -> None:
        """Add `share` of each score to a matrix of texts by documents."""
        stems = [set(map(self._column_of.__getitem__, words)) for words in texts]
        used = np.minimum(np.fromiter(chain.from_iterable(stems), np.int64), len(self._columns))
        rows = np.arange(len(texts)).repeat(list(map(len, stems)))
        weights = self._rarity[used]
        weights *= share / np.bincount(rows, weights)[rows]

        firsts = self._starts[used]
        counts = self._starts[used + 1] - firsts
        postings = np.arange(counts.sum()) + (firsts + counts - counts.cumsum()).repeat(counts)
        cells = (rows * scores.shape[1]).repeat(counts) + self._documents[postings]
        np.add.at(scores.reshape(-1), cells, weights.repeat(counts) * self._presence[postings])
