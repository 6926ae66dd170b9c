"""Rows of numbers that stand for texts."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]


def unit(rows: Matrix) -> Matrix:
    """Scale each row to length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    scaled: Matrix = rows / np.maximum(lengths, np.float32(1e-9))[:, None]
    return scaled


def softmax(rows: Matrix, sharpness: float) -> Matrix:
    """Turn each row into shares that add up to 1, most of it for the largest values."""
    shares: Matrix = np.exp(sharpness * (rows - rows.max(axis=1, keepdims=True)))
    shares /= shares.sum(axis=1, keepdims=True)
    return shares
