"""A cache of slow catalog queries, which are run again in background threads."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import Connection

from whodoes.catalog import Catalog
from whodoes.crawl.history.crawls import catalog_version
from whodoes.review.decisions import overruled_sites

_MAX_ENTRIES = 32
_WAIT_SECONDS = {False: 0.04, True: 0.7}
"""How long to wait for a newer answer, without and with `blocking`."""
_COOLDOWN = 4
"""A query that took a second is not run again for this many, to leave a crawl the processor."""

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Cached(Generic[T]):
    value: T | None
    """None until the query has run once."""
    current: bool

    @property
    def awaited(self) -> T:
        """The value, after a call with `blocking`."""
        assert self.value is not None
        return self.value


@dataclass(slots=True)
class _Answer:
    value: Any = None
    version: object = None
    cool_until: float = 0
    pending: Future[None] | None = None


class QueryCache:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._entries: dict[Hashable, _Answer] = {}
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(3, thread_name_prefix="query")

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def get(
        self, key: Hashable, query: Callable[[Connection], T], *, blocking: bool, moving: bool
    ) -> Cached[T]:
        """Return the latest answer, after a moment's wait for a newer one if it is out of date.

        With `blocking`, wait longer, and as long as it takes if there is no answer yet. While the
        catalog is `moving`, under a running job, none is current, and any will do.
        """
        deadline = time.monotonic() + _WAIT_SECONDS[blocking]
        with self._catalog.reading() as connection:
            version = object() if moving else _version(connection)
        while True:
            with self._lock:
                entry = self._entries[key] = self._entries.pop(key, _Answer())
                if len(self._entries) > _MAX_ENTRIES:
                    del self._entries[next(iter(self._entries))]
                if entry.version == version:
                    return Cached(entry.value, current=True)
                is_known = entry.value is not None
                needed = blocking and not (is_known and moving)
                ours = not entry.pending and (needed or time.monotonic() >= entry.cool_until)
                if ours:
                    entry.pending = self._threads.submit(self._run, entry, query, version)
                pending = entry.pending
            timeout = 0 if is_known and moving else max(0, deadline - time.monotonic())
            if pending and wait([pending], None if blocking and not is_known else timeout).done:
                pending.result()
                if needed and not ours:  # that query began before this request
                    continue
            return Cached(entry.value, current=entry.version == version)

    def _run(self, entry: _Answer, query: Callable[[Connection], object], version: object) -> None:
        began = time.monotonic()
        try:
            with self._catalog.reading() as connection:
                value = query(connection)
            with self._lock:
                entry.value, entry.version = value, version
        finally:
            with self._lock:
                now = time.monotonic()
                entry.cool_until, entry.pending = now + _COOLDOWN * (now - began), None


def _version(connection: Connection) -> object:
    return catalog_version(connection), overruled_sites(connection)
