"""Keeping arrays that are slow to make in the user's cache, from where they are memory-mapped."""

import hashlib
import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whodoes.errors import FileError
from whodoes.files import cache_folder, replacing

Arrays = Mapping[str, NDArray[Any]]

UNUSED_DAYS = 90
"""A model's cached files are deleted once they have not been used for this long."""

_PATTERNS = ("arrays-*.npy", ".arrays-*.part", "vectors-*")


def cached_arrays(name: str, key: object, make: Callable[[], Arrays]) -> Arrays:
    """Return what `make` does, from the cache if possible. `key` is all that this depends on."""
    digest = hashlib.sha256(ascii(key).encode()).hexdigest()[:16]
    path = cache_folder() / f"arrays-{name}-{digest}.npy"
    with suppress(OSError, ValueError, EOFError):  # it is missing or damaged
        arrays = read_arrays(path)
        mark_used(path)
        return arrays
    arrays = make()
    with suppress(OSError, FileError):  # without a cache, each process makes its own
        path.parent.mkdir(parents=True, exist_ok=True)
        write_arrays(path, arrays)
        return read_arrays(path)
    return arrays


def write_arrays(path: Path, arrays: Arrays) -> None:
    """Write them as the fields of one structured value, since a .npz file cannot be mapped."""
    fields = [(name, array.dtype, array.shape) for name, array in arrays.items()]
    packed = np.zeros((), np.dtype(fields, align=True))
    for name, array in arrays.items():
        packed[name] = array
    with replacing(path) as file:
        np.save(file, packed, allow_pickle=False)
        file.flush()
        os.fsync(file.fileno())


def read_arrays(path: Path) -> Arrays:
    packed = np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
    return {name: packed[name] for name in packed.dtype.names or ()}


def mark_used(path: Path) -> None:
    """Note that a file of the cache is still needed, and delete those that have not been lately."""
    with suppress(OSError):
        os.utime(path)
    for other in (found for pattern in _PATTERNS for found in path.parent.glob(pattern)):
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > UNUSED_DAYS * 86_400:
                other.unlink()
