"""Answers that take a scan of the catalog, worked out in the background and kept."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import Connection

from whodoes.catalog import Catalog
from whodoes.crawl.history.crawls import catalog_version

_KEPT = 32
_PATIENCE_SECONDS = {False: 0.04, True: 0.7}
"""How long to wait for a newer answer, without and with insisting."""
_REST = 4
"""A tally that took a second is not taken again for this many, so a crawl keeps its processor."""

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Cached(Generic[T]):
    value: T | None
    """None until it has been counted once."""
    current: bool

    @property
    def certain(self) -> T:
        """The value, for one who has insisted."""
        assert self.value is not None
        return self.value


@dataclass(slots=True)
class _Entry:
    value: Any = None
    version: object = None
    rest_until: float = 0
    counting: Future[None] | None = None


class QueryCache:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._entries: dict[Hashable, _Entry] = {}
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(3, thread_name_prefix="tally")

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def get(
        self, key: Hashable, count: Callable[[Connection], T], *, insist: bool, moving: bool
    ) -> Cached[T]:
        """Return the latest answer, after a moment's wait for a newer one if it is out of date.

        To `insist` is to wait longer, and as long as it takes if there is no answer yet. While the
        catalog is `moving`, under a running job, none is current, and any will do.
        """
        deadline = time.monotonic() + _PATIENCE_SECONDS[insist]
        with self._catalog.reading() as connection:
            version = object() if moving else catalog_version(connection)
        while True:
            with self._lock:
                entry = self._entries[key] = self._entries.pop(key, _Entry())
                if len(self._entries) > _KEPT:
                    del self._entries[next(iter(self._entries))]
                if entry.version == version:
                    return Cached(entry.value, current=True)
                is_known = entry.value is not None
                needed = insist and not (is_known and moving)
                ours = not entry.counting and (needed or time.monotonic() >= entry.rest_until)
                if ours:
                    entry.counting = self._threads.submit(self._count, entry, count, version)
                counting = entry.counting
            patience = 0 if is_known and moving else max(0, deadline - time.monotonic())
            if counting and wait([counting], None if insist and not is_known else patience).done:
                counting.result()
                if needed and not ours:  # that count began before this request
                    continue
            return Cached(entry.value, current=entry.version == version)

    def _count(self, entry: _Entry, count: Callable[[Connection], object], version: object) -> None:
        began = time.monotonic()
        try:
            with self._catalog.reading() as connection:
                value = count(connection)
            with self._lock:
                entry.value, entry.version = value, version
        finally:
            with self._lock:
                now = time.monotonic()
                entry.rest_until, entry.counting = now + _REST * (now - began), None
