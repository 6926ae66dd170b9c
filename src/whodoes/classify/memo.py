"""Remembering how texts compared: headings, tags and names of services come again and again."""

from collections.abc import Sequence

import numpy as np

from whodoes.classify.index import ConceptIndex
from whodoes.text.vectors import Matrix

_BYTES = 32_000_000


class Memo:
    """Answers as `ConceptIndex.compare` does. When it is full it starts afresh."""

    def __init__(self, index: ConceptIndex) -> None:
        self._index = index
        self._rows: dict[str, tuple[Matrix, Matrix]] = {}

    def compare(
        self, texts: Sequence[str], words: Sequence[Sequence[str]]
    ) -> tuple[Matrix, Matrix]:
        rows = self._rows  # another thread may replace it, but never empties it
        if new := {text: its for text, its in zip(texts, words, strict=True) if text not in rows}:
            vectors, similarities = self._index.compare(list(new), list(new.values()))
            rows.update(zip(new, zip(vectors, similarities, strict=True), strict=True))
            if len(rows) * (vectors[0].nbytes + similarities[0].nbytes) > _BYTES:
                self._rows = {}
        kept = [rows[text] for text in texts]
        return np.array([row for row, _ in kept]), np.array([row for _, row in kept])
