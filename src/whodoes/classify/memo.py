"""Remembering how texts compared: headings, tags and names of services come again and again."""

import threading
from collections.abc import Sequence

import numpy as np

from whodoes.classify.index import ConceptIndex
from whodoes.text.vectors import Matrix

_BYTES = 8_000_000


class ComparisonCache:
    """Answers as `ConceptIndex.compare` does. When it is full it starts afresh.

    A text is kept from its second coming: most come once, and would crowd out the others.
    """

    def __init__(self, index: ConceptIndex) -> None:
        self._index = index
        self._lock = threading.Lock()
        self._rows: dict[str, int] = {}
        self._met: set[int] = set()
        widths = index.dimensions, len(index.leaves)
        self._size = _BYTES // (4 * sum(widths))
        self._vectors, self._likeness = (np.empty((self._size, n), np.float32) for n in widths)

    def compare(
        self, texts: Sequence[str], words: Sequence[Sequence[str]]
    ) -> tuple[Matrix, Matrix]:
        if len(texts) > self._size:
            return self._index.compare(texts, words)
        with self._lock:
            rows, met = self._rows, self._met
            if len(rows) + len(texts) > self._size:
                rows.clear()
            if len(met) > 4 * self._size:
                met.clear()
            new = {text: its for text, its in zip(texts, words, strict=True) if text not in rows}
            again = [text for text in new if hash(text) in met]
            once = [text for text in new if hash(text) not in met]
            if order := again + once:
                start, end = len(rows), len(rows) + len(order)
                found = self._index.compare(order, [new[text] for text in order])
                self._vectors[start:end], self._likeness[start:end] = found
                rows.update(zip(order, range(start, end), strict=True))
            wanted = [rows[text] for text in texts]
            for text in once:
                del rows[text]
                met.add(hash(text))
            return self._vectors.take(wanted, 0), self._likeness.take(wanted, 0)
