"""Garbage collector and BLAS settings for long jobs, restored when the job ends."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

from whodoes.text.memo import clear_memos

_OBJECTS_BETWEEN_COLLECTIONS = 20_000
_OBJECTS_OF_START_UP = 500_000


def collect_rarely() -> None:
    # Imports and pages make thousands of objects. At Python's usual threshold they are searched
    # for cycles while still in use, which takes a fourteenth of a crawl's time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def skip_first_collection() -> None:
    """For the start of a process, whose first objects are nearly all modules and models.

    They live as long as it does, so they are never searched for cycles.
    """

    def freeze(*_: object) -> None:
        gc.callbacks.remove(freeze)
        gc.freeze()
        collect_rarely()

    gc.set_threshold(_OBJECTS_OF_START_UP)
    gc.callbacks.append(freeze)


def release_memory() -> None:
    """Empty the caches of words, collect cycles, and have glibc return what it would keep."""
    clear_memos()
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


@contextmanager
def tuned() -> Iterator[None]:
    thresholds = gc.get_threshold()
    collect_rarely()
    try:
        # A job's matrices are small, and more BLAS threads would spin between them.
        with threadpool_limits(1):
            yield
    finally:
        gc.set_threshold(*thresholds)
