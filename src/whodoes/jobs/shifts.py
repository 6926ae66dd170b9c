"""A share of a run that another process takes on. All else that it needs is in the catalog."""

import asyncio
import math
import pickle
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal

from sqlalchemy import Connection

from whodoes.catalog import Catalog
from whodoes.catalog.forgetting import Forgotten
from whodoes.catalog.patience import Patience
from whodoes.catalog.runs import is_stopping
from whodoes.catalog.schema import records
from whodoes.classify import Matcher
from whodoes.crawl.intake import Intake
from whodoes.crawl.recorder import Recorder
from whodoes.crawl.scope import Scope
from whodoes.crawl.settings import CrawlSettings
from whodoes.crawl.topic import Topic
from whodoes.crawl.worker import Worker
from whodoes.errors import UsageError
from whodoes.jobs.matching import Matching, stored_matching
from whodoes.jobs.progress import OnProgress, Progress
from whodoes.jobs.stages import classify
from whodoes.jobs.tuning import tuned


@dataclass(frozen=True, slots=True)
class Order:
    """Names a run to its workers. What may hold a secret stays out of anyone's log."""

    db: str = field(repr=False)
    run_id: int
    seeds: Sequence[str] = field(repr=False)
    settings: CrawlSettings = field(repr=False)
    final: bool
    """Whether the catalog's matcher is quick enough to run on each page."""


@dataclass(frozen=True, slots=True)
class Shift:
    duty: Literal["fetch", "classify"]
    place: int
    """Which of the workers this is, from 0."""
    workers: int
    seconds: float = math.inf

    def classify(self, catalog: Catalog, matching: Matching, on_progress: OnProgress) -> None:
        classify(catalog, matching, on_progress, records.c.id % self.workers == self.place)


def check_portable(settings: CrawlSettings) -> None:
    """Refuse a strategy of the user's own that another process could not load."""
    with suppress(pickle.PicklingError, AttributeError, TypeError):
        if pickle.dumps(settings) and type(settings.strategy).__module__ != "__main__":
            return
    raise UsageError(
        "Other workers cannot load this strategy. Define its class in a module that they can "
        "import, and keep to what `pickle` can copy."
    )


def new_worker(
    catalog: Catalog, connection: Connection, order: Order, matching: Matching, matcher: Matcher
) -> Worker:
    settings, forgotten = order.settings, Forgotten(connection)
    encoder = matching.encoder if settings.strategy == "focused" else None
    recorder: Callable[..., Recorder] = Recorder
    if settings.teams:
        from whodoes.teams.recorder import TeamRecorder

        recorder = partial(TeamRecorder, encoder=encoder)
    topic, scope = Topic(matching.ontology, encoder), Scope(settings, forgotten)
    intake = Intake(settings, matcher, topic, forgotten, final=order.final)
    return Worker(catalog, order.run_id, order.seeds, settings, scope, intake, recorder)


class _TimeIsUp(Exception):  # noqa: N818
    pass


class Hand:
    """Works shifts for one run, and keeps its models and its memory of hosts between them."""

    def __init__(self, order: Order) -> None:
        self._order = order
        self._catalog = Catalog(order.db)

    def work(self, shift: Shift, stop: threading.Event) -> bool:
        """Return whether the shift ended with more to do."""
        ends_at = time.monotonic() + shift.seconds
        try:
            with tuned():
                if shift.duty == "classify":
                    return Patience(stop)(lambda: self._classify(shift, ends_at, stop))
                worker = Patience(stop)(lambda: self._worker)
                return asyncio.run(worker.run(stop, shift.workers, ends_at))
        finally:
            self._catalog.close()  # only its connections, since no shift may follow

    @cached_property
    def _matching(self) -> Matching:
        with self._catalog.reading() as connection:
            return stored_matching(connection)

    @cached_property
    def _worker(self) -> Worker:
        matching = self._matching
        matcher = matching.matcher if matching.settings.name == "fast" else matching.fast
        with self._catalog.reading() as connection:
            return new_worker(self._catalog, connection, self._order, matching, matcher)

    def _classify(self, shift: Shift, ends_at: float, stop: threading.Event) -> bool:
        def check(progress: Progress) -> None:
            with self._catalog.reading() as connection:
                is_paused = is_stopping(connection, self._order.run_id)
            if is_paused or stop.is_set() or (progress.done and time.monotonic() > ends_at):
                raise _TimeIsUp

        if self._matching.matcher.name != self._matching.settings.name:
            return False  # this machine lacks the model
        try:
            shift.classify(self._catalog, self._matching, check)
        except _TimeIsUp:
            return True
        return False
