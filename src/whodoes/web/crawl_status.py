"""The status of a crawl and of its sites, from the catalog and from the crawl's job."""

from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Literal, NamedTuple

from sqlalchemy import exists, select

from whodoes.catalog.entries import is_live, is_matched
from whodoes.catalog.schema import boundaries, records
from whodoes.crawl.hidden_members import describe_more
from whodoes.crawl.history.crawls import Crawl, fetching_runs, list_crawls, site_names
from whodoes.crawl.history.harvest_curve import HarvestPoint, harvest_curve
from whodoes.crawl.running import coordinated_run
from whodoes.crawl.site_advice import advice_on
from whodoes.crawl.site_reports import SiteReport, site_reports
from whodoes.crawl.unread import UnreadSite, runs_with_unread, unread_sites
from whodoes.errors import NotFoundError
from whodoes.export.changes import ChangeSummary, summarise_changes
from whodoes.pipeline.workers.job_store import Job, JobState
from whodoes.web.backend import Backend
from whodoes.web.query_cache import Cached
from whodoes.web.wording import web_wording


class CrawlState(StrEnum):
    """Every `Outcome` of a run is one of these."""

    STARTING = "starting"
    CRAWLING = "crawling"
    CLASSIFYING = "classifying"
    PAUSING = "pausing"
    PAUSED = "paused"
    PAGE_LIMIT = "page limit"
    TIME_LIMIT = "time limit"
    INTERRUPTED = "interrupted"
    FAILED = "failed"
    FINISHED = "finished"


SiteState = Literal[
    "crawling",
    "unfinished",
    "parked",
    "ran dry",
    "done",
    "empty",
    "not checked",
    "partly checked",
    "has more",
]

_STAGES = {None: CrawlState.STARTING, "crawling": CrawlState.CRAWLING}
_MAX_NOTES = 3
_CLOCK_SLACK = 60
"""Seconds by which a database server's clock may differ from ours."""


class Shortfall(NamedTuple):
    label: str
    advice: str


_NOTHING_FOUND = Shortfall(
    "nothing found",
    "This crawl found no business. Its list of sites says why. "
    "Start from a page that lists businesses, or from a company's own site.",
)
_NO_MATCH = Shortfall(
    "no match",
    "None of the businesses on these sites matches the ontology, so search leaves them out. "
    "Look at them with “Also other trades”, or change the ontology.",
)
_NOTHING_NEW = Shortfall(
    "nothing new",
    "The pages of this crawl showed no business that the catalog did not have. "
    "If you expected some, open the pages in its tree.",
)


@dataclass(frozen=True, slots=True)
class CrawlStatus:
    crawl: Crawl
    job: Job | None
    """None for a crawl that was last run from the command line."""
    fetching: bool
    coordinator_alive: bool
    """Whether the process that began its last run is known to be running."""
    catalog_changing: bool
    """Whether this or any other job is changing the catalog."""
    has_unread: bool = False
    """Whether its last run found a site that it could not read in full."""

    @property
    def active(self) -> bool:
        return self.job.running if self.job else self.fetching or self.coordinator_alive

    @property
    def resumable(self) -> bool:
        return bool(self.crawl.seeds) and not self.active and self.state != CrawlState.FINISHED

    @property
    def state(self) -> CrawlState:
        crawl, job = self.crawl, self.job
        if self.active:
            state = _STAGES.get(job.stage, CrawlState.CLASSIFYING) if job else self._run_state()
            asked = crawl.runs[-1].stopping and state != CrawlState.STARTING
            return CrawlState.PAUSING if asked or (job and job.stopping) else state
        if job and job.state != JobState.DONE:
            return CrawlState.FAILED if job.error else CrawlState.PAUSED
        return CrawlState(crawl.outcome) if crawl.outcome else CrawlState.INTERRUPTED

    def _run_state(self) -> CrawlState:
        run = self.crawl.runs[-1]
        if self.fetching:
            return CrawlState.CRAWLING
        return CrawlState.CLASSIFYING if run.pages or run.failures else CrawlState.STARTING


@dataclass(frozen=True, slots=True)
class SiteStatus:
    report: SiteReport
    state: SiteState
    reasons: list[str]


def list_statuses(backend: Backend) -> list[CrawlStatus]:
    # The jobs are read first, so that the catalog has the runs that they name.
    jobs = backend.jobs.store.latest("crawl", "reclassify")
    with backend.catalog.reading() as connection:
        crawls, fetching = list_crawls(connection), fetching_runs(connection)
        led, incomplete = coordinated_run(backend.catalog, connection), runs_with_unread(connection)
    changing = bool(fetching or led) or any(job.running for job in jobs)
    latest = {job.run_id: job for job in reversed(jobs)}
    running = {job.run_id: job for job in jobs if job.running}
    statuses = []
    for crawl in crawls:
        # A job that resumes a crawl names the run before its own, until it has reported.
        last = crawl.run_ids[-1]
        job = next(filter(None, map(running.get, crawl.run_ids)), latest.get(last))
        if job and job.ended_at and job.ended_at < crawl.started_at - _CLOCK_SLACK:
            job = None  # it worked on another catalog of this name
        statuses.append(
            CrawlStatus(crawl, job, last in fetching, last == led, changing, last in incomplete)
        )
    return statuses


def is_catalog_changing(backend: Backend) -> bool:
    return any(status.catalog_changing for status in list_statuses(backend))


def find_status(backend: Backend, crawl_id: int) -> CrawlStatus:
    """The id may be that of any of the crawl's runs."""
    for status in list_statuses(backend):
        if crawl_id in status.crawl.run_ids:
            return status
    raise NotFoundError(f"There is no crawl {crawl_id}.")


def unread_of(backend: Backend, status: CrawlStatus) -> list[UnreadSite]:
    """Return the sites that a crawl left unread. One that is under way has none yet."""
    if status.active or (status.state == CrawlState.FINISHED and not status.has_unread):
        return []
    with backend.catalog.reading() as connection:
        return unread_sites(connection, status.crawl.run_ids)


def shortfall_of(backend: Backend, status: CrawlStatus) -> Shortfall | None:
    """Say if a crawl has read all that it could, and has nothing to show or has missed some."""
    crawl = status.crawl
    if status.state != CrawlState.FINISHED or not crawl.seeds:
        return None
    ours = select(boundaries.c.site_id).where(boundaries.c.run_id.in_(crawl.run_ids))
    on_its_sites = exists().where(records.c.site_id.in_(ours))
    with backend.catalog.reading() as connection:
        if not connection.scalar(select(on_its_sites.where(is_live))):
            return _NOTHING_FOUND
        if not connection.scalar(select(on_its_sites.where(is_matched))):
            return _NO_MATCH
    sites = sites_of(backend, status).value or ()
    if notes := [note for site in sites if (note := describe_more(site.report, web_wording))]:
        return Shortfall("incomplete", " ".join(notes[:_MAX_NOTES]))
    is_first_visit = crawl.counts.pages and not crawl.settings.get("refresh")
    return _NOTHING_NEW if is_first_visit and not crawl.counts.records else None


def label_of(backend: Backend, status: CrawlStatus) -> str:
    """Return the state to show to people. Only a plain success is called finished."""
    if status.state != CrawlState.FINISHED:
        return status.state
    if status.has_unread:
        return "incomplete"
    if shortfall := shortfall_of(backend, status):
        return shortfall.label
    return "finished with warnings" if status.job and status.job.warnings else status.state


def curve_of(
    backend: Backend, status: CrawlStatus, *, blocking: bool = False
) -> Cached[list[HarvestPoint]]:
    count = partial(harvest_curve, run_ids=status.crawl.run_ids)
    return backend.cache.get(
        ("curve", status.crawl.id), count, blocking=blocking, moving=status.catalog_changing
    )


def changes_of(
    backend: Backend, status: CrawlStatus, *, unmatched: bool, blocking: bool = False
) -> Cached[ChangeSummary]:
    count = partial(summarise_changes, run_ids=status.crawl.run_ids, unmatched=unmatched)
    key = "changes", *status.crawl.run_ids, unmatched
    return backend.cache.get(key, count, blocking=blocking, moving=status.catalog_changing)


def count_sites(
    backend: Backend, *, blocking: bool = False, moving: bool = False
) -> Cached[list[SiteReport]]:
    return backend.cache.get("sites", site_reports, blocking=blocking, moving=moving)


def sites_of(
    backend: Backend, status: CrawlStatus, *, blocking: bool = False
) -> Cached[list[SiteStatus]]:
    """An import has no boundary, and shows all the sites."""
    reports = count_sites(backend, blocking=blocking, moving=status.catalog_changing)
    if reports.value is None:
        return Cached(None, current=False)
    with backend.catalog.reading() as connection:
        names = site_names(connection, status.crawl)
    ours = [site for site in reports.value if site.name in names or not status.crawl.seeds]
    crawling = status.state == CrawlState.CRAWLING
    statuses = [SiteStatus(s, _site_state(s, crawling), _reasons(s, crawling)) for s in ours]
    return Cached(statuses, reports.current)


def _site_state(site: SiteReport, crawling: bool) -> SiteState:
    if site.parked:
        return "parked"
    if site.queued:
        return "crawling" if crawling else "unfinished"
    if site.unread and (site.records or site.unread.partly):
        return "partly checked" if site.unread.partly else "not checked"
    if site.left_dry:
        return "ran dry"
    if site.more and site.records:
        return "has more"
    return "done" if site.records else "empty"


def _reasons(site: SiteReport, crawling: bool) -> list[str]:
    reasons = []
    if site.unread and site.records and not (site.parked or site.queued):
        reasons.append(f"Not read at the last check: {site.unread.why}.")
    if site.queued and not (crawling or site.parked):
        reasons.append("The crawl stopped, or reached a limit, before the waiting pages were read.")
    if site.why_empty == "unreachable" and not site.parked:
        reasons.append(f"No page could be read: {site.failed.most_common(1)[0][0]}.")
    return [*reasons, *advice_on(site, web_wording, crawling=crawling)]
