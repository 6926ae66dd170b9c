"""The main job: crawl, then classify and index what was found."""

import asyncio
import math
import threading
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, select

from whodoes.catalog import Catalog
from whodoes.catalog.dialect import Now
from whodoes.catalog.forgetting import Forgotten
from whodoes.catalog.runs import Outcome, read_counts, start_run
from whodoes.catalog.schema import is_queued, runs, urls
from whodoes.classify import Example
from whodoes.crawl.intake import Intake
from whodoes.crawl.normalise import clean
from whodoes.crawl.outcome import check_seeds, limit_reached, provider_sites
from whodoes.crawl.scope import Scope
from whodoes.crawl.seeds import read_seeds
from whodoes.crawl.settings import CrawlSettings
from whodoes.crawl.states import Role
from whodoes.crawl.topic import Topic
from whodoes.crawl.worker import Worker, check_sources
from whodoes.errors import UsageError
from whodoes.jobs.matching import MatcherChoice, OntologyChoice, open_matching
from whodoes.jobs.progress import OnProgress, Progress, ignore
from whodoes.jobs.run import Summary, check_reading, finish
from whodoes.jobs.stages import classify
from whodoes.urls import site_of

_TICK_SECONDS = 0.5


def run_crawl(
    seeds: Iterable[str | Path] | str,
    ontology: OntologyChoice = None,
    db: str | Path = "whodoes.db",
    *,
    settings: CrawlSettings | None = None,
    matcher: MatcherChoice = None,
    examples: Sequence[Example] | None = None,
    on_progress: OnProgress = ignore,
) -> Summary:
    """Crawl from web addresses, or files of them, into a catalog. The same call again resumes.

    A catalog remembers its ontology, matcher and examples; giving others reclassifies it.
    Raises `CrawlError` if no seed could be read. On Ctrl-C it stops cleanly, then re-raises.
    """
    settings = check_reading(settings or CrawlSettings())
    starts = read_seeds([seeds] if isinstance(seeds, str) else seeds)
    check_sources(settings, starts)
    with open_matching(db, ontology, matcher, examples, create=True) as (catalog, matching):
        started = time.monotonic()
        provisional = matching.provisional
        with catalog.writing() as connection:
            forgotten = Forgotten(connection)
            if gone := next((url for url in starts if forgotten.has_site(site_of(url))), None):
                raise UsageError(
                    f"This catalog was told to forget {site_of(gone)}. Leave it out of the seeds."
                )
            run_id = _start(connection, starts, settings)
            intake = Intake(
                settings,
                provisional,
                Topic(matching.ontology),
                forgotten,
                final=provisional is matching.matcher,
            )
            worker = Worker(catalog, run_id, starts, settings, Scope(settings, forgotten), intake)
            worker.recorder.boundary.begin(connection, starts)
        worker.recorder.steering.reorder(catalog)

        deadline = time.monotonic() + (math.inf if settings.max_time is None else settings.max_time)
        in_time = _fetch(catalog, worker, run_id, deadline, on_progress)
        if in_time and settings.visit_providers:
            classify(catalog, matching, on_progress)
            with catalog.writing() as connection:
                websites = provider_sites(connection, run_id, forgotten)
                worker.recorder.boundary.add_seeds(connection, websites, Role.PROVIDER)
            in_time = _fetch(catalog, worker, run_id, deadline, on_progress)

        with catalog.reading() as connection:
            limited = Outcome.PAGE_LIMIT if limit_reached(connection, run_id) else Outcome.FINISHED
        outcome = limited if in_time else Outcome.TIME_LIMIT
        summary = finish(catalog, matching, run_id, outcome, started, on_progress)
        with catalog.reading() as connection:
            check_seeds(connection, starts)
        return summary


def _start(connection: Connection, seeds: Sequence[str], settings: CrawlSettings) -> int:
    remembered = settings.to_json() | {"seeds": [clean(seed) for seed in seeds]}
    if settings.refresh:
        now = connection.execute(select(Now())).scalar_one()
        remembered["due_before"] = (
            _open_refresh(connection, remembered) or now - settings.older_than * 86400
        )
    return start_run(connection, "crawl", remembered, settings.max_pages)


def _open_refresh(connection: Connection, settings: dict[str, Any]) -> float | None:
    """Return the cut-off of the same refresh, if that was stopped with due pages still to go."""
    crawls = select(runs).where(runs.c.command == "crawl").order_by(runs.c.id.desc())
    last = connection.execute(crawls.limit(1)).first()
    if not last or last.outcome == Outcome.FINISHED:
        return None
    if any(last.settings[key] != settings[key] for key in ("seeds", "refresh", "older_than")):
        return None
    due_before: float = last.settings["due_before"]
    waiting = select(urls.c.id).where(is_queued, urls.c.checked_at < due_before).limit(1)
    return due_before if connection.scalar(waiting) else None


def _fetch(
    catalog: Catalog, worker: Worker, run_id: int, deadline: float, on_progress: OnProgress
) -> bool:
    """Run the worker in a thread, so that this one can report and be interrupted.

    That also serves callers whose own thread has an event loop, as in a notebook. Return whether
    the worker ended before the deadline.
    """
    stop = threading.Event()
    with ThreadPoolExecutor(1, thread_name_prefix="crawl") as thread:
        try:
            work = thread.submit(lambda: asyncio.run(worker.run(stop)))
            while not wait([work], _TICK_SECONDS).done and time.monotonic() < deadline:
                with catalog.reading() as connection:
                    counts = read_counts(connection, run_id)
                on_progress(Progress("crawling", counts))
            in_time = work.done()
        finally:
            stop.set()
        work.result()
    return in_time
