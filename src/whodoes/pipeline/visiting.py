"""Visiting the own sites of many businesses that a list or a data set names.

Their websites are no seeds: they get no headers or passwords, and a private address is refused
unless `allow` names it.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from sqlalchemy import Connection, exists, func, select

from whodoes.catalog import Catalog
from whodoes.catalog.digests import key_of
from whodoes.catalog.retry import Retry
from whodoes.catalog.runs import VISIT, Outcome, end_run, start_run
from whodoes.catalog.schema import boundaries, hosts, runs
from whodoes.catalog.sql import Now
from whodoes.crawl.ids import drop_unused_sites
from whodoes.crawl.normalise import clean
from whodoes.crawl.own_sites import OwnSiteRecorder
from whodoes.crawl.seeds import parse_address
from whodoes.crawl.settings import CrawlSettings, stored_settings
from whodoes.crawl.worker import Worker, check_sources
from whodoes.extract.site.identity import domain_spells
from whodoes.extract.values.websites import is_platform
from whodoes.model import Record
from whodoes.pipeline.matching import Matching
from whodoes.pipeline.progress import OnProgress, Progress, ignore
from whodoes.pipeline.stages import run_stages
from whodoes.pipeline.summary import check_extraction_settings
from whodoes.pipeline.visit_results import SiteStatus, SiteVisit, VisitReader
from whodoes.pipeline.workers.coordinator import Coordinator
from whodoes.pipeline.workers.processes import WorkerProcesses
from whodoes.pipeline.workers.slices import JobSpec, new_worker
from whodoes.urls import site_of

RESUME_DAYS = 7
"""An interrupted visit that began longer ago starts again."""

_BATCH = 100


def visit_businesses(
    catalog: Catalog,
    matching: Matching,
    businesses: Sequence[Record],
    settings: CrawlSettings | None = None,
    on_progress: OnProgress = ignore,
) -> list[SiteVisit]:
    """Read each business's website as one company's, and return a result for each, in order.

    An interrupted visit resumes. After a finished one, the sites are read again, unless
    `settings.older_than` spares them. Raises `Paused` if someone asks the run to stop.
    """
    settings = visit_settings(settings or CrawlSettings())
    starts = [_start_url(business) for business in businesses]
    websites = list(dict.fromkeys(filter(None, starts)))
    spec, worker, since = Retry()(partial(_begin, catalog, matching, websites, settings))
    report = partial(_report, catalog, on_progress)
    coordinator = Coordinator(catalog, spec, WorkerProcesses(0), None, report)
    coordinator.report_counts()
    in_time = coordinator.fetch(worker)
    with_www = _try_with_www(catalog, worker, websites) if in_time else {}
    in_time = coordinator.fetch(worker) if with_www else in_time
    del worker
    reader = VisitReader(since)
    visited = [pair for pair in zip(businesses, starts, strict=True) if pair[1]]
    with catalog.writing() as connection:
        drop_unused_sites(connection)
    findings = []
    for at in range(0, len(visited), _BATCH):
        with catalog.writing() as connection:
            for business, url in visited[at : at + _BATCH]:
                identify = partial(reader.identify, connection, spec.run_id, business)
                found = identify(with_www.get(url, url))
                is_dead_too = url in with_www and found.visit.status == SiteStatus.DEAD
                findings.append(identify(url) if is_dead_too else found)
    Retry()(partial(run_stages, catalog, matching, spec.run_id, coordinator.report))
    with catalog.writing() as connection:
        results = iter(reader.results(connection, findings))
        end_run(connection, spec.run_id, Outcome.FINISHED if in_time else Outcome.TIME_LIMIT)
    return [
        next(results) if url else _without_site(business)
        for business, url in zip(businesses, starts, strict=True)
    ]


def visit_settings(given: CrawlSettings) -> CrawlSettings:
    """Validate those of a crawl's settings that a visit obeys, and drop the others."""
    settings = CrawlSettings(
        delay=given.delay,
        allow=given.allow,
        deny=given.deny,
        max_time=given.max_time,
        strict_noindex=given.strict_noindex,
        refresh=given.refresh,
        older_than=given.older_than,
        region=given.region,
        rules=given.rules,
        render=given.render,
        warc=given.warc,
        replay=given.replay,
        fetch=replace(given.fetch, headers={}),
        strategy="breadth",
        sitemaps=False,
    )
    check_sources(settings, ())
    return check_extraction_settings(settings)


def _report(catalog: Catalog, on_progress: OnProgress, progress: Progress) -> None:
    """Add how many of the sites are done: they have been read, or their host has failed."""
    if progress.stage == "crawling":
        is_parked = exists().where(
            hosts.c.site_id == boundaries.c.site_id, hosts.c.parked_until > 0
        )
        counts = select(func.count().filter((boundaries.c.budget == 0) | is_parked), func.count())
        counts = counts.where(boundaries.c.run_id == progress.run_id, boundaries.c.seeds > 0)
        with catalog.reading() as connection:
            done, total = connection.execute(counts).one()
        progress = replace(progress, done=done, total=total)
    on_progress(progress)


def _start_url(business: Record) -> str:
    """Return the URL to request, without any password, or "" if it is no site of its own."""
    if not (url := business.website and parse_address(business.website)):
        return ""
    return "" if is_platform(url) and not domain_spells(business.name, url) else clean(url)


def _without_site(business: Record) -> SiteVisit:
    url = business.website and parse_address(business.website)
    note = f"a page on {site_of(url)} is no site of its own" if url else ""
    return SiteVisit(SiteStatus.NO_WEBSITE, note=note)


def _begin(
    catalog: Catalog, matching: Matching, websites: Sequence[str], settings: CrawlSettings
) -> tuple[JobSpec, Worker, float]:
    """Start a run. Its websites are not stored as seeds, or a refresh would trust them."""
    provisional = matching.provisional
    with catalog.writing() as connection:
        stored = stored_settings(settings) | {"websites": key_of(repr(sorted(websites)))}
        now = connection.execute(select(Now())).scalar_one()
        since = min(now - settings.older_than * 86400, _interrupted(connection, stored, now) or now)
        run_id = start_run(connection, VISIT, stored | {"since": since, "refresh": False})
        settings = replace(settings, refresh=False, older_than=0)
        spec = JobSpec(catalog.address, run_id, (), settings, provisional is matching.matcher)
        # `allow` only opens private addresses here. It adds no site.
        narrow = replace(spec, settings=replace(settings, allow=()))
        recorder = partial(OwnSiteRecorder, since=since)
        worker = new_worker(catalog, connection, narrow, matching, provisional, recorder)
        worker.settings = settings
        worker.may_use_http = {url for url in websites if url.startswith("https:")}
        assert isinstance(worker.recorder, OwnSiteRecorder)
        worker.recorder.begin(connection, websites)
    return spec, worker, since


def _try_with_www(catalog: Catalog, worker: Worker, websites: Sequence[str]) -> dict[str, str]:
    assert isinstance(worker.recorder, OwnSiteRecorder)
    worker.recorder.clear_caches()
    with catalog.writing() as connection:
        others = worker.recorder.try_with_www(connection, websites)
    worker.may_use_http.update(url for url in others.values() if url.startswith("https:"))
    return others


def _interrupted(connection: Connection, stored: dict[str, Any], now: float) -> float | None:
    """Return when the visit to resume began: the last of these websites, or else the last one."""
    recent = runs.c.started_at > now - RESUME_DAYS * 86400
    query = select(runs).where(runs.c.command == VISIT, recent).order_by(runs.c.id.desc())
    visits = connection.execute(query).all()
    same = (run for run in visits if run.settings["websites"] == stored["websites"])
    last = next(same, visits[0] if visits else None)
    if not last or last.outcome == Outcome.FINISHED:
        return None
    return float(max(last.settings["since"], now - RESUME_DAYS * 86400))
