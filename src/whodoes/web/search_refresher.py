"""Keeping search up to date in the background, so that pages stay quick during a crawl."""

import logging
import threading
import time
from typing import Self

from sqlalchemy import select

from whodoes.catalog import Catalog
from whodoes.catalog.schema import runs
from whodoes.search import Searcher

log = logging.getLogger(__name__)

MIN_PAUSE, MAX_PAUSE = 1, 30
"""Seconds between refreshes. Within these, following a run takes a twentieth of the time."""

_LAST_END = select(runs.c.ended_at).order_by(runs.c.id.desc()).limit(1)


class SearchRefresher:
    """While a run is under way, its searcher is one refresh behind. Otherwise it is exact."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.searcher = Searcher(catalog, may_lag=self._is_running)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join(timeout=10)

    def _is_running(self) -> bool:
        with self._catalog.reading() as connection:
            last = connection.execute(_LAST_END).first()
        return last is not None and last.ended_at is None

    def _follow(self) -> None:
        pause = 0.0
        while not self._closing.wait(pause):
            started = time.thread_time()
            try:
                self.searcher.refresh()
                taken = time.thread_time() - started if self._is_running() else 0
                pause = min(max(MIN_PAUSE, 19 * taken), MAX_PAUSE)
            except Exception as error:  # the thread must outlive a full disk or a lost connection
                log.warning("Search is not up to date. %s", error)
                pause = MAX_PAUSE
