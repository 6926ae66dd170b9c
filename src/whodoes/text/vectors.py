"""Rows of numbers that stand for texts."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]


def unit(rows: Matrix) -> Matrix:
    """Scale each row to length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    scaled: Matrix = rows / np.maximum(lengths, np.float32(1e-9))[:, None]
    return scaled
