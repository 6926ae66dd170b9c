"""The progress of a long embedding, which any step of a job may start, on any of its threads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

_watchers: list[Callable[[int, int], None]] = []


@contextmanager
def watching_embedding(watcher: Callable[[int, int], None]) -> Iterator[None]:
    """Within the block, tell `watcher` how many of many new texts are done, and of how many."""
    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.remove(watcher)


def report_embedding(done: int, total: int) -> None:
    for watcher in tuple(_watchers):
        watcher(done, total)
