"""Finding the texts that repeat a description.

A leaf's vector is an average, and so is far from each of its more unusual descriptions.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from whodoes.text.vectors import Matrix, unit

_QUOTATION = 0.6
"""The cosine from which a text can be taken to repeat a description."""
_SUSPECT = 0.5
"""The cosine between their sketches that nearly all such pairs exceed."""
_CELLS, _PAIRS = 4_000_000, 250
"""The cosines of sketches, and the pairs of whole vectors, that are held at once."""


class Quotations:
    """Some rows of `wordings`, each of which counts for a leaf."""

    def __init__(self, wordings: Matrix, sketched: int) -> None:
        """The first `sketched` dimensions of a vector are enough to rule most pairs out."""
        self._wordings, self._sketched = wordings, sketched
        self._rows = self._leaves = np.empty(0, np.intp)
        self._discounts = np.empty(0, np.float32)
        self._sketches = wordings[:0, :sketched]

    def add(self, rows: Sequence[int], leaves: Sequence[int], discounts: Sequence[float]) -> None:
        self._rows = np.append(self._rows, rows)
        self._leaves = np.append(self._leaves, leaves)
        self._discounts = np.append(self._discounts, np.array(discounts, np.float32))
        self._sketches = unit(self._wordings[self._rows, : self._sketched])

    def credit(self, vectors: Matrix, likeness: Matrix) -> None:
        """Raise each text's likeness to the leaves that it quotes."""
        for quotes, texts in self._suspects(vectors):
            cosines = np.vecdot(self._wordings.take(self._rows[quotes], 0), vectors.take(texts, 0))
            found = np.flatnonzero(cosines > _QUOTATION)
            floors = cosines[found] - self._discounts[quotes[found]]
            np.maximum.at(likeness, (texts[found], self._leaves[quotes[found]]), floors)

    def _suspects(self, vectors: Matrix) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        """Yield the descriptions and the texts whose sketches are near, some pairs at a time."""
        sketches = unit(vectors[:, : self._sketched]).T
        step = _CELLS // max(len(vectors), 1)
        for first in range(0, len(self._sketches), step):
            cells = np.flatnonzero(self._sketches[first : first + step] @ sketches > _SUSPECT)
            for start in range(0, len(cells), _PAIRS):
                yield np.divmod(cells[start : start + _PAIRS] + first * len(vectors), len(vectors))
