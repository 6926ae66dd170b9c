"""The built-in encoders' vectors of the common trades, which every first run would need.

`python -m training.vectors` writes them. A text that they lack is embedded like any other.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from whodoes.text.array_cache import read_arrays, write_arrays
from whodoes.text.model_hub import HubModel
from whodoes.text.vectors import Matrix, unit

_KEY = np.dtype("S16")


class Precomputed:
    """A model's vectors at a byte a number, by the hashes of their texts."""

    def __init__(self, model: HubModel) -> None:
        arrays = read_arrays(_path(model))
        self._keys, self._vectors = arrays["keys"], arrays["vectors"]

    def find(self, keys: Sequence[bytes]) -> tuple[NDArray[np.bool_], Matrix]:
        """Return which of the keys have a vector, and those vectors."""
        wanted = np.array(keys, _KEY)
        rows = self._keys.searchsorted(wanted).clip(max=len(self._keys) - 1)
        is_found = self._keys[rows] == wanted
        return is_found, unit(self._vectors[rows[is_found]].astype(np.float32))


def write_precomputed(model: HubModel, keys: Sequence[bytes], vectors: Matrix) -> None:
    rounded = np.rint(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
    order = (packed := np.array(keys, _KEY)).argsort()
    write_arrays(_path(model), {"keys": packed[order], "vectors": rounded[order]})


def _path(model: HubModel) -> Path:
    return Path(__file__).with_name("weights") / f"{model.name.partition('/')[2]}.npy"
