"""Remembering how texts compared: headings, tags and names of services come again and again."""

import threading
from collections.abc import Sequence

import numpy as np

from whodoes.classify.index import ConceptIndex
from whodoes.text.vectors import Matrix

_BYTES = 16_000_000


class Memo:
    """Answers as `ConceptIndex.compare` does. When it is full it starts afresh."""

    def __init__(self, index: ConceptIndex) -> None:
        self._index = index
        self._lock = threading.Lock()
        self._rows: dict[str, int] = {}
        widths = index.dimensions, len(index.leaves)
        size = _BYTES // (4 * sum(widths))
        self._vectors, self._likeness = (np.empty((size, width), np.float32) for width in widths)

    def compare(
        self, texts: Sequence[str], words: Sequence[Sequence[str]]
    ) -> tuple[Matrix, Matrix]:
        if len(texts) > len(self._vectors):
            return self._index.compare(texts, words)
        with self._lock:
            rows = self._rows
            if len(rows) + len(texts) > len(self._vectors):
                rows.clear()
            new = {text: its for text, its in zip(texts, words, strict=True) if text not in rows}
            if new:
                start, end = len(rows), len(rows) + len(new)
                found = self._index.compare(list(new), list(new.values()))
                self._vectors[start:end], self._likeness[start:end] = found
                rows.update(zip(new, range(start, end), strict=True))
            wanted = np.array([rows[text] for text in texts])
            return self._vectors[wanted], self._likeness[wanted]
