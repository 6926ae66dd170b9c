"""What sets a site's relevant pages apart from its others, in its own words (Rocchio, 1971)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whodoes.crawl.topic import DIMENSIONS, ENCODED, WORDS, Topic
from whodoes.text.vectors import Matrix

THEME = np.dtype(("<f4", (2, DIMENSIONS)))
"""The sum of the relevant pages' vectors, and that of the others."""

_SHARPNESS, _CONTRAST, _CAUTION = 2.4, 0.9, 0.4
_FAINT = 0.05
"""The strength below which a theme is not worth running the encoder for."""


class Theme:
    """Works in place on an array of the type `THEME`."""

    def __init__(self, known: NDArray[Any], topic: Topic) -> None:
        self._sums, self._topic = known, topic

    def add(self, vector: Matrix, relevance: float) -> None:
        self._sums += np.outer([relevance**_SHARPNESS, 1 - relevance], vector)

    def resemblance(self, texts: Sequence[str]) -> Matrix:
        """Compare texts with the theme by their word vectors."""
        vectors = np.array([vector for vector, _ in self._topic.phrases(texts)])
        products: Matrix = vectors @ self._apart(WORDS)
        return products

    @property
    def is_encoded(self) -> bool:
        return self._topic.encodes and bool(np.linalg.norm(self._sums[0, ENCODED]) > _FAINT)

    def sense(self, texts: Sequence[str]) -> Matrix:
        """The same by the sentence encoder, which knows far more names and takes far longer."""
        products: Matrix = self._topic.encode(texts) @ self._apart(ENCODED)
        return products

    def _apart(self, part: slice) -> Matrix:
        """Each sum counts in full only once a few pages have gone into it."""
        sums = self._sums[:, part]
        theme, usual = sums / (np.linalg.norm(sums, axis=1, keepdims=True) + _CAUTION)
        apart: Matrix = theme - _CONTRAST * np.linalg.norm(theme) * usual
        return apart
