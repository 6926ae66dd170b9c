"""The coordinator divides a crawl's work among worker processes, or over a cluster."""

import asyncio
import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from sqlalchemy import Connection

from whodoes.catalog import Catalog
from whodoes.catalog.retry import Retry
from whodoes.catalog.runs import ask_to_stop, is_stopping, read_counts
from whodoes.catalog.shares import Share
from whodoes.crawl import leases
from whodoes.crawl.worker import Worker
from whodoes.errors import CatalogError
from whodoes.pipeline.matching import Matching
from whodoes.pipeline.progress import OnProgress, Progress
from whodoes.pipeline.stages import SharedStage, backlog, work_on
from whodoes.pipeline.workers.cluster import ClusterLostError, DaskCluster
from whodoes.pipeline.workers.processes import WorkerProcesses
from whodoes.pipeline.workers.slices import JobSpec, WorkSlice

log = logging.getLogger(__name__)
T = TypeVar("T")

MIN_SHARED = {
    "settle": 500,
    "judge": 500,
    "classify": 500,
    "classify listed": 500,
    "locate": 20_000,
}
"""A stage is through with fewer sites or records before another process has started."""

_TICK_SECONDS = 0.5
_GRACE_SECONDS = 10
_STALLED_SECONDS = 90


class Paused(Exception):  # noqa: N818
    """Someone has asked the run to stop."""


class Coordinator:
    def __init__(
        self,
        catalog: Catalog,
        spec: JobSpec,
        processes: WorkerProcesses,
        cluster: DaskCluster | None,
        on_progress: OnProgress,
    ) -> None:
        self._catalog = catalog
        self._spec = spec
        self._processes = processes
        self._cluster = cluster
        self._on_progress = on_progress
        self._retry = Retry()
        self._deadline = math.inf
        if spec.settings.max_time is not None:
            self._deadline = time.monotonic() + spec.settings.max_time

    def report(self, progress: Progress | None) -> None:
        """Pass any progress on, and raise `Paused` if someone has asked the run to stop."""
        if progress:
            self._on_progress(replace(progress, run_id=self._spec.run_id))
        if self._query(is_stopping):
            raise Paused

    def fetch(self, worker: Worker) -> bool:
        """Crawl until nothing is left. Return whether that came before the time limit."""
        self._on_cluster(self._fetch_on)
        if not self._cluster:
            self._fetch_here(worker)
        self.report_counts()
        return time.monotonic() < self._deadline or not self._query(leases.work_remains)

    def share_out(self, stage: SharedStage, matching: Matching) -> None:
        """Divide a stage's backlog among the workers, until it is done or has stopped shrinking."""
        workers, classifies = self._spec.settings.workers, stage.startswith("classify")
        if classifies and (matching.own_matcher or not matching.type.slow):
            return
        if (
            not (self._cluster or workers > 1)
            or (total := self._backlog(stage)) < MIN_SHARED[stage]
        ):
            return
        least, moved_at, counted_at = total, time.monotonic(), -math.inf

        def tick() -> bool:
            """Report, and return whether the backlog has shrunk lately."""
            nonlocal least, moved_at, counted_at
            if time.monotonic() >= counted_at + _TICK_SECONDS:
                if (left := self._backlog(stage)) < least:
                    least, moved_at = left, time.monotonic()
                counted_at = time.monotonic()
                progress = Progress("classifying", done=total - least, total=total)
                self.report(progress if classifies else None)
            return time.monotonic() < moved_at + _STALLED_SECONDS

        def own_share() -> None:
            share = Share(0, workers)
            for _ in work_on(self._catalog, stage, share, self._spec.run_id, lambda: matching):
                tick()

        self._on_cluster(lambda cluster: self._stage_on(cluster, stage, tick))
        if not self._cluster and workers > 1:
            slices = [WorkSlice(stage, index, workers) for index in range(1, workers)]
            with self._processes.working(self._spec, slices):
                self._retry(own_share)
                while self._processes.poll() and tick():
                    time.sleep(_TICK_SECONDS / 5)

    def _fetch_here(self, worker: Worker) -> None:
        """Our own worker runs in a thread, so that this one can report and be interrupted.

        That also serves callers whose own thread has an event loop, as in a notebook.
        """
        workers, stop = self._spec.settings.workers, threading.Event()
        slices = [WorkSlice("fetch", index, workers) for index in range(1, workers)]
        with self._processes.working(self._spec, slices):
            with ThreadPoolExecutor(1, thread_name_prefix="crawl") as thread:
                try:
                    own = thread.submit(lambda: asyncio.run(worker.run(stop, workers)))
                    while not wait([own], _TICK_SECONDS).done and self._has_time():
                        self._processes.poll()
                        self.report_counts()
                finally:
                    stop.set()
                own.result()
            while self._processes.poll() and self._has_time() and self._query(leases.any_held):
                self.report_counts()
                time.sleep(_TICK_SECONDS / 5)

    def _fetch_on(self, cluster: DaskCluster) -> None:
        while self._has_time():
            cluster.collect()
            if self._query(leases.work_remains):
                size = cluster.size()
                for index in set(range(size)) - cluster.indexes:
                    seconds = self._deadline - time.monotonic()
                    cluster.send(self._spec, WorkSlice("fetch", index, size, seconds))
            elif not cluster.indexes or not self._query(leases.any_held):
                break
            self.report_counts()
            time.sleep(_TICK_SECONDS)
        cluster.drain(_GRACE_SECONDS)

    def _stage_on(self, cluster: DaskCluster, stage: SharedStage, tick: Callable[[], bool]) -> None:
        size = cluster.size()
        due = list(range(size))
        while (due or cluster.indexes) and tick():
            for index in due:
                cluster.send(self._spec, WorkSlice(stage, index, size))
            time.sleep(_TICK_SECONDS)
            cluster.size()  # which notices a scheduler that has gone
            due = [index for index, more in cluster.collect().items() if more]

    def _on_cluster(self, work: Callable[[DaskCluster], None]) -> None:
        if not (cluster := self._cluster):
            return
        try:
            work(cluster)
        except ClusterLostError as error:
            log.warning("%s This process does the rest.", error)
            self._cluster = None
        except BaseException:
            with suppress(CatalogError), self._catalog.committing() as connection:
                ask_to_stop(connection, self._spec.run_id)
            cluster.drain(_GRACE_SECONDS)
            raise

    def _has_time(self) -> bool:
        return time.monotonic() < self._deadline

    def report_counts(self) -> None:
        self.report(Progress("crawling", self._query(read_counts)))

    def _backlog(self, stage: SharedStage) -> int:
        return self._query(partial(backlog, stage=stage))

    def _query(self, query: Callable[[Connection, int], T]) -> T:
        def attempt() -> T:
            with self._catalog.reading() as connection:
                return query(connection, self._spec.run_id)

        return self._retry(attempt)
