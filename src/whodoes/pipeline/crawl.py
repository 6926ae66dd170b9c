"""The main job: crawl, then classify and index what was found."""

import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, select

from whodoes.catalog import Catalog
from whodoes.catalog.database import open_existing
from whodoes.catalog.forgotten import Forgotten
from whodoes.catalog.retry import Retry
from whodoes.catalog.runs import Outcome, start_run
from whodoes.catalog.sql import Now
from whodoes.classify import Example
from whodoes.crawl.ids import is_forgotten, stored_site
from whodoes.crawl.normalise import clean
from whodoes.crawl.provider_sites import provider_sites
from whodoes.crawl.run_checks import check_seeds, limit_reached
from whodoes.crawl.running import coordinating
from whodoes.crawl.seeds import read_seeds
from whodoes.crawl.settings import CrawlSettings, stored_settings
from whodoes.crawl.states import Role
from whodoes.crawl.unread import requeue_older_listings, requeue_unread
from whodoes.crawl.worker import Worker, check_sources
from whodoes.errors import Setting, UsageError
from whodoes.llm.settings import LlmSettings
from whodoes.location import is_url
from whodoes.pipeline.matching import MatcherChoice, Matching, OntologyChoice, open_matching
from whodoes.pipeline.process_tuning import release_memory
from whodoes.pipeline.progress import OnProgress, ignore
from whodoes.pipeline.refreshing import own_seeds, unfinished_refresh
from whodoes.pipeline.stages import classify
from whodoes.pipeline.summary import Summary, check_extraction_settings, finish, summarise
from whodoes.pipeline.workers.cluster import DaskCluster
from whodoes.pipeline.workers.coordinator import Coordinator, Paused
from whodoes.pipeline.workers.processes import WorkerProcesses
from whodoes.pipeline.workers.slices import JobSpec, check_portable, new_worker

_MANY_URLS = 5000


def run_crawl(
    seeds: Iterable[str | Path] | str | Path,
    ontology: OntologyChoice = None,
    db: str | Path = "whodoes.db",
    *,
    settings: CrawlSettings | None = None,
    matcher: MatcherChoice = None,
    examples: Sequence[Example] | None = None,
    llm: LlmSettings | None = None,
    on_progress: OnProgress = ignore,
) -> Summary:
    """Crawl from web addresses, or files of them, into a catalog. The same call again resumes.

    A catalog remembers its ontology, matcher and examples; giving others reclassifies it.
    It does not remember `llm`, the language model that gives a second opinion.
    A refresh with no seeds takes those of the catalog's earlier crawls.
    It is an error if no seed could be read. On Ctrl-C it stops cleanly, then re-raises.
    """
    settings = check_extraction_settings(settings or CrawlSettings())
    sources = [seeds] if isinstance(seeds, str | Path) else list(seeds)
    if settings.refresh and not sources:
        starts, settings = own_seeds(db, settings)
    else:
        starts = read_seeds(sources)
    check_sources(settings, starts)
    if extension := settings.teams:
        its_ontology = extension.prepare()
        ontology = its_ontology if ontology is None else ontology
    _check_workers(db, settings)
    # Fail at once on a wrong database URL. Later outages are retried.
    if existing := open_existing(db):
        existing.close()
    with ExitStack() as stack:
        cluster = stack.enter_context(DaskCluster(settings.cluster)) if settings.cluster else None
        processes = stack.enter_context(closing(WorkerProcesses(settings.workers - 1)))
        choices = partial(open_matching, db, ontology, matcher, examples, create=True, llm=llm)
        catalog, matching = Retry()(lambda: stack.enter_context(choices()))
        started = time.monotonic()
        spec, worker = Retry()(partial(_begin, catalog, matching, starts, settings))
        stack.enter_context(coordinating(catalog, spec.run_id))
        coordinator = Coordinator(catalog, spec, processes, cluster, on_progress)
        try:
            coordinator.report_counts()
            Retry()(partial(worker.recorder.prepare, catalog))
            outcome = _fetch_all(catalog, matching, spec.run_id, worker, coordinator)
            Retry()(partial(worker.recorder.conclude, catalog))
            has_large_caches = worker.recorder.frontier.discovered > _MANY_URLS
            del worker
            if has_large_caches:
                catalog.close()  # only its connections, each of which has a cache of its own
                release_memory()
            report, share_out = coordinator.report, coordinator.share_out
            summary = finish(catalog, matching, spec.run_id, outcome, started, report, share_out)
        except Paused:
            return summarise(catalog, spec.run_id, Outcome.PAUSED, started)
        with catalog.reading() as connection:
            check_seeds(connection, starts)
        return summary


def _begin(
    catalog: Catalog, matching: Matching, seeds: Sequence[str], settings: CrawlSettings
) -> tuple[JobSpec, Worker]:
    """Start a run and queue its seeds. Return the job's spec and this process's worker."""
    provisional = matching.provisional
    final = provisional is matching.matcher
    if matching.own_matcher and (settings.workers > 1 or settings.cluster):
        final = False  # other processes cannot load the caller's matcher
    with catalog.writing() as connection:
        forgotten = Forgotten(connection)
        if gone := next((url for url in seeds if is_forgotten(forgotten, url)), None):
            raise UsageError(
                f"This catalog was told to forget {stored_site(connection, gone)}. "
                "Leave it out of the seeds."
            )
        spec = JobSpec(
            catalog.address, _insert_run(connection, seeds, settings), seeds, settings, final
        )
        worker = new_worker(catalog, connection, spec, matching, provisional)
        worker.recorder.run_sites.begin(connection, seeds)
        requeue_unread(connection, spec.run_id)
    return spec, worker


def _fetch_all(
    catalog: Catalog, matching: Matching, run_id: int, worker: Worker, coordinator: Coordinator
) -> Outcome:
    """Crawl the seeds' sites and then, if asked, the matched providers' own sites."""

    def add_providers() -> None:
        classify(catalog, matching, coordinator.report, "classify listed")
        worker.recorder.frontier.clear_cache()
        with catalog.writing() as connection:
            websites = provider_sites(connection, run_id, Forgotten(connection))
            worker.recorder.run_sites.add_seeds(connection, websites, Role.PROVIDER)
            requeue_unread(connection, run_id)

    def requeue_listings() -> bool:
        with catalog.writing() as connection:
            return requeue_older_listings(connection, run_id)

    def outcome() -> Outcome:
        with catalog.reading() as connection:
            return Outcome.PAGE_LIMIT if limit_reached(connection, run_id) else Outcome.FINISHED

    in_time = coordinator.fetch(worker)
    if Retry()(requeue_listings):
        in_time = in_time and coordinator.fetch(worker)
    if in_time and worker.settings.visit_providers:
        coordinator.share_out("classify listed", matching)
        Retry()(add_providers)
        in_time = coordinator.fetch(worker)
    return Retry()(outcome) if in_time else Outcome.TIME_LIMIT


def _check_workers(db: str | Path, settings: CrawlSettings) -> None:
    if settings.cluster and not is_url(db):
        raise UsageError(
            "A cluster's workers cannot share a file. Give %s a PostgreSQL URL.", Setting("db")
        )
    if settings.cluster or settings.workers > 1:
        check_portable(settings)


def _insert_run(connection: Connection, seeds: Sequence[str], settings: CrawlSettings) -> int:
    stored = stored_settings(settings) | {"seeds": [clean(seed) for seed in seeds]}
    if settings.refresh:
        now = connection.execute(select(Now())).scalar_one()
        stored["due_before"] = (
            unfinished_refresh(connection, stored) or now - settings.older_than * 86400
        )
    return start_run(connection, "crawl", stored, settings.max_pages)
