"""Work slices: the shares of a run that other processes take. The rest is in the catalog."""

import asyncio
import logging
import math
import pickle
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from sqlalchemy import Connection

from whodoes.catalog import Catalog
from whodoes.catalog.forgotten import Forgotten
from whodoes.catalog.retry import Retry
from whodoes.catalog.runs import is_stopping, site_regions, strict_sites
from whodoes.catalog.shares import Share
from whodoes.classify import Matcher
from whodoes.crawl.extension import RecorderFactory
from whodoes.crawl.intake import Intake
from whodoes.crawl.recorder import Recorder
from whodoes.crawl.scope import Scope
from whodoes.crawl.settings import CrawlSettings
from whodoes.crawl.topic import Topic
from whodoes.crawl.worker import Worker
from whodoes.errors import Command, Setting, UnavailableError, UsageError, WhodoesError
from whodoes.pipeline.matching import Matching, stored_matching
from whodoes.pipeline.process_tuning import tuned
from whodoes.pipeline.stages import SharedStage, work_on


@dataclass(frozen=True, slots=True)
class JobSpec:
    """What a worker must know of a run. Fields that may hold a secret are kept out of logs."""

    db: str = field(repr=False)
    run_id: int
    seeds: Sequence[str] = field(repr=False)
    settings: CrawlSettings = field(repr=False)
    final: bool
    """Whether the catalog's matcher is quick enough to run on each page."""


@dataclass(frozen=True, slots=True)
class WorkSlice:
    task: Literal["fetch"] | SharedStage
    index: int
    """Which of the workers this is, from 0."""
    workers: int
    seconds: float = math.inf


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
    catalog: Catalog,
    connection: Connection,
    spec: JobSpec,
    matching: Matching,
    matcher: Matcher,
    recorder: RecorderFactory = Recorder,
) -> Worker:
    settings, forgotten = spec.settings, Forgotten(connection)
    encoder = matching.encoder if settings.strategy == "focused" else None
    recorder = settings.teams.recorder(encoder) if settings.teams else recorder
    topic, scope = Topic(matching.ontology, encoder), Scope(settings, forgotten)
    intake = Intake(settings, matcher, topic, forgotten, final=spec.final)
    if settings.refresh and not settings.region:
        intake.regions = site_regions(connection)
    if settings.refresh:
        intake.strict_sites = strict_sites(connection)
    return Worker(catalog, spec.run_id, spec.seeds, settings, scope, intake, recorder)


ForwardedWarning = tuple[Any, ...]
"""The arguments of `Logger.log`."""


class WarningForwarder(logging.Handler):
    """Passes on a worker's warnings, with their settings left for the parent's front to word."""

    def __init__(self, send: Callable[[ForwardedWarning], None]) -> None:
        super().__init__(logging.WARNING)
        self._send = send

    def emit(self, record: logging.LogRecord) -> None:
        arguments = record.args if isinstance(record.args, tuple) else ()
        if any(isinstance(each, Setting | Command | WhodoesError) for each in arguments):
            self._send((record.levelno, record.msg, *arguments))
        else:  # other arguments may not survive pickling
            self._send((record.levelno, "%s", record.getMessage()))


class SliceRunner:
    """Runs slices of one run. Its models, and what it knows of hosts, last from one to the next."""

    def __init__(self, spec: JobSpec) -> None:
        self._spec = spec
        self._catalog = Catalog(spec.db)

    def run(self, work: WorkSlice, stop: threading.Event) -> bool:
        """Return whether the slice ended with more to do."""
        ends_at = time.monotonic() + work.seconds
        try:
            with tuned():
                if (stage := work.task) != "fetch":
                    share = Share(work.index, work.workers)
                    return Retry(stop)(lambda: self._work_on(stage, share, ends_at, stop))
                worker = Retry(stop)(lambda: self._worker)
                return asyncio.run(worker.run(stop, work.workers, ends_at))
        finally:
            self._catalog.close()  # only its connections, since no slice may follow

    @cached_property
    def _matching(self) -> Matching:
        with self._catalog.reading() as connection:
            matching = stored_matching(connection)
        # The command has loaded the catalog's model, so this machine may download it too.
        model = matching.settings.model and str(matching.settings.model)
        return replace(matching, settings=replace(matching.settings, model=model))

    @cached_property
    def _worker(self) -> Worker:
        matching = self._matching
        matcher = matching.quick_matcher()
        with self._catalog.reading() as connection:
            return new_worker(self._catalog, connection, self._spec, matching, matcher)

    def _work_on(
        self, stage: SharedStage, share: Share, ends_at: float, stop: threading.Event
    ) -> bool:
        # If this machine lacks the model or the gazetteer, the coordinator does its share.
        with suppress(UnavailableError):
            for _ in work_on(self._catalog, stage, share, self._spec.run_id, self._final_matching):
                with self._catalog.reading() as connection:
                    is_paused = is_stopping(connection, self._spec.run_id)
                if is_paused or stop.is_set() or time.monotonic() > ends_at:
                    return True
        return False

    def _final_matching(self) -> Matching:
        """The run may have learned phrases since the last slice."""
        with self._catalog.reading() as connection:
            latest = self._matching.with_learning(connection)
        if latest != self._matching:
            self._matching = latest
        if self._matching.matcher.name != self._matching.settings.name:
            raise UnavailableError("This worker cannot load the catalog's matcher.")
        return self._matching
