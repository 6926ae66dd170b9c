"""Rocchio relevance feedback (1971): the centroid of a site's relevant pages, less the others'."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whodoes.crawl.topic import DIMENSIONS, ENCODED, WORDS, Topic
from whodoes.text.vectors import Matrix

CENTROIDS = np.dtype(("<f4", (2, DIMENSIONS)))
"""The sum of the relevant pages' vectors, and that of the others."""

_RELEVANCE_POWER, _NEGATIVE_WEIGHT, _SMOOTHING = 2.4, 0.9, 0.4
"""The exponent on a page's relevance, the weight of the other pages, and the norms' smoothing."""
_MIN_NORM = 0.05
"""The norm of the relevant centroid below which the encoder is not worth running."""


class Centroids:
    """Works in place on an array of the type `CENTROIDS`."""

    def __init__(self, sums: NDArray[Any], topic: Topic) -> None:
        self._sums, self._topic = sums, topic

    def add(self, vector: Matrix, relevance: float) -> None:
        self._sums += np.outer([relevance**_RELEVANCE_POWER, 1 - relevance], vector)

    def word_similarity(self, texts: Sequence[str]) -> Matrix:
        """Return each text's similarity to the relevant pages, by word vectors."""
        vectors = np.array([vector for vector, _ in self._topic.phrases(texts)])
        products: Matrix = vectors @ self._query(WORDS)
        return products

    @property
    def uses_encoder(self) -> bool:
        return self._topic.encodes and bool(np.linalg.norm(self._sums[0, ENCODED]) > _MIN_NORM)

    def encoder_similarity(self, texts: Sequence[str]) -> Matrix:
        """The same by the sentence encoder, which knows many more names but is much slower."""
        products: Matrix = self._topic.encode(texts) @ self._query(ENCODED)
        return products

    def _query(self, part: slice) -> Matrix:
        """Return the Rocchio query vector. Smoothing weakens a centroid that has few pages."""
        sums = self._sums[:, part]
        relevant, others = sums / (np.linalg.norm(sums, axis=1, keepdims=True) + _SMOOTHING)
        query: Matrix = relevant - _NEGATIVE_WEIGHT * np.linalg.norm(relevant) * others
        return query
