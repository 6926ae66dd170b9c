"""Sharing a crawl's work out: among this process and others, or over a cluster."""

import asyncio
import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import TypeVar

from sqlalchemy import Connection

from whodoes.catalog import Catalog
from whodoes.catalog.entries import count_where
from whodoes.catalog.patience import Patience
from whodoes.catalog.runs import ask_to_stop, is_stopping, read_counts
from whodoes.catalog.schema import records
from whodoes.crawl import leases
from whodoes.crawl.worker import Worker
from whodoes.errors import CatalogError
from whodoes.jobs.cluster import Cluster, ClusterLostError
from whodoes.jobs.matching import Matching
from whodoes.jobs.processes import Processes
from whodoes.jobs.progress import OnProgress, Progress
from whodoes.jobs.shifts import Order, Shift

log = logging.getLogger(__name__)
T = TypeVar("T")

WORTH_SHARING = 500
"""Fewer records are classified before another process has loaded the model."""

_TICK_SECONDS = 0.5
_GRACE_SECONDS = 10
_STALLED_SECONDS = 90


class Paused(Exception):  # noqa: N818
    """Someone has asked the run to stop."""


class Foreman:
    def __init__(
        self,
        catalog: Catalog,
        order: Order,
        others: Processes,
        cluster: Cluster | None,
        on_progress: OnProgress,
    ) -> None:
        self._catalog = catalog
        self._order = order
        self._others = others
        self._cluster = cluster
        self._on_progress = on_progress
        self._patiently = Patience()
        self._deadline = math.inf
        if order.settings.max_time is not None:
            self._deadline = time.monotonic() + order.settings.max_time

    def report(self, progress: Progress) -> None:
        """Pass progress on, and raise `Paused` if that is due."""
        self._on_progress(progress)
        if self._ask(is_stopping):
            raise Paused

    def fetch(self, worker: Worker) -> bool:
        """Crawl until nothing is left. Return whether that came before the time limit."""
        self._on_cluster(self._fetch_on)
        if not self._cluster:
            self._fetch_here(worker)
        self._report_counts()
        return time.monotonic() < self._deadline or not self._ask(leases.work_remains)

    def classify(self, matching: Matching) -> None:
        """Share out the transformer's backlog. What is left is for the stage itself."""
        workers, total = self._order.settings.workers, self._backlog()
        if matching.own_matcher or matching.matcher.name != "semantic" or total < WORTH_SHARING:
            return

        least, moved_at = total, time.monotonic()

        def tick() -> bool:
            """Report, and return whether the others deserve more time."""
            nonlocal least, moved_at
            if (left := self._backlog()) < least:
                least, moved_at = left, time.monotonic()
            self.report(Progress("classifying", done=total - least, total=total))
            return time.monotonic() < moved_at + _STALLED_SECONDS

        self._on_cluster(lambda cluster: self._classify_on(cluster, tick))
        if not self._cluster and workers > 1:
            own, *shifts = (Shift("classify", place, workers) for place in range(workers))

            def on_progress(_: Progress) -> None:
                tick()

            with self._others.working(self._order, shifts):
                self._patiently(lambda: own.classify(self._catalog, matching, on_progress))
                while self._others.tend() and tick():
                    time.sleep(_TICK_SECONDS)

    def _fetch_here(self, worker: Worker) -> None:
        """Our own worker runs in a thread, so that this one can report and be interrupted.

        That also serves callers whose own thread has an event loop, as in a notebook.
        """
        workers, stop = self._order.settings.workers, threading.Event()
        shifts = [Shift("fetch", place, workers) for place in range(1, workers)]
        with self._others.working(self._order, shifts):
            with ThreadPoolExecutor(1, thread_name_prefix="crawl") as thread:
                try:
                    work = thread.submit(lambda: asyncio.run(worker.run(stop, workers)))
                    while not wait([work], _TICK_SECONDS).done and self._has_time():
                        self._others.tend()
                        self._report_counts()
                finally:
                    stop.set()
                work.result()
            while self._others.tend() and self._has_time() and self._ask(leases.any_held):
                self._report_counts()
                time.sleep(_TICK_SECONDS / 5)

    def _fetch_on(self, cluster: Cluster) -> None:
        while self._has_time():
            cluster.collect()
            if self._ask(leases.work_remains):
                size = cluster.size()
                for place in set(range(size)) - cluster.places:
                    seconds = self._deadline - time.monotonic()
                    cluster.send(self._order, Shift("fetch", place, size, seconds))
            elif not cluster.places or not self._ask(leases.any_held):
                break
            self._report_counts()
            time.sleep(_TICK_SECONDS)
        cluster.drain(_GRACE_SECONDS)

    def _classify_on(self, cluster: Cluster, tick: Callable[[], bool]) -> None:
        size = cluster.size()
        due = list(range(size))
        while (due or cluster.places) and tick():
            for place in due:
                cluster.send(self._order, Shift("classify", place, size))
            time.sleep(_TICK_SECONDS)
            cluster.size()  # which notices a scheduler that has gone
            due = [place for place, more in cluster.collect().items() if more]

    def _on_cluster(self, work: Callable[[Cluster], None]) -> None:
        if not (cluster := self._cluster):
            return
        try:
            work(cluster)
        except ClusterLostError as error:
            log.warning("%s This process does the rest.", error)
            self._cluster = None
        except BaseException:
            with suppress(CatalogError), self._catalog.committing() as connection:
                ask_to_stop(connection, self._order.run_id)
            cluster.drain(_GRACE_SECONDS)
            raise

    def _has_time(self) -> bool:
        return time.monotonic() < self._deadline

    def _report_counts(self) -> None:
        self.report(Progress("crawling", self._ask(read_counts)))

    def _backlog(self) -> int:
        return self._ask(lambda connection, _: count_where(connection, records.c.to_classify))

    def _ask(self, query: Callable[[Connection, int], T]) -> T:
        def job() -> T:
            with self._catalog.reading() as connection:
                return query(connection, self._order.run_id)

        return self._patiently(job)
