"""Operations on matrices of embeddings, one text a row."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]

_SUMS = 24
"""The sums whose rows are fetched at once."""


def unit(rows: Matrix) -> Matrix:
    """Scale each row to length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.vecdot(rows, rows))
    scaled: Matrix = rows / np.maximum(lengths, np.float32(1e-9))[:, None]
    return scaled


def weighted_sums(
    rows: NDArray[Any], picks: NDArray[np.integer], weights: Matrix, starts: Sequence[int]
) -> Matrix:
    """Add up the picked rows by their weights, from each start to the next.

    This is a sparse product. SciPy's is no quicker at our sizes, and takes 18 MB to import.
    """
    sums = np.empty((len(starts) - 1, rows.shape[1]), np.float32)
    for first in range(0, len(sums), _SUMS):
        edges = starts[first : first + _SUMS + 1]
        base = edges[0]
        picked = rows.take(picks[base : edges[-1]], 0).astype(np.float32, copy=False)
        for total, (start, end) in zip(sums[first:], pairwise(edges), strict=False):
            weights[start:end].dot(picked[start - base : end - base], total)
    return sums


def softmax(rows: Matrix, sharpness: float) -> Matrix:
    """Return the softmax of each row."""
    shares: Matrix = np.exp(sharpness * (rows - rows.max(axis=1, keepdims=True)))
    shares /= shares.sum(axis=1, keepdims=True)
    return shares
