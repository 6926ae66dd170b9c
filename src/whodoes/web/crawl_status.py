"""How a crawl stands, by the catalog's account and by that of its job."""

from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Literal

from whodoes.crawl.history.crawls import Crawl, fetching_runs, list_crawls, site_names
from whodoes.crawl.history.harvest_curve import HarvestPoint, harvest_curve
from whodoes.crawl.presence import led_run
from whodoes.crawl.report import SiteReport, site_reports
from whodoes.crawl.states import NOINDEX, Refusal
from whodoes.errors import NotFoundError
from whodoes.export.changes import ChangeSummary, summarise_changes
from whodoes.pipeline.workers.job_store import Job, JobState
from whodoes.web.job_service import JobService
from whodoes.web.query_cache import Cached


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


SiteState = Literal["crawling", "unfinished", "parked", "ran dry", "done", "empty"]

_STAGES = {None: CrawlState.STARTING, "crawling": CrawlState.CRAWLING}
_ADVICE = {
    "robots": "robots.txt forbids the pages, so ask the site's owner",
    "needs a browser": (
        "its listing is built in JavaScript; crawl it again with “Run scripts” set to “When needed”"
    ),
    "behind a search form": "search in a browser, and give the results' address as a seed",
    NOINDEX: "crawl it again from here to take them",
    "blocked": "the site turns crawlers away, so ask its owner",
    "nothing recognised": "open its pages in the tree, and start from one that lists businesses",
}
"""By `SiteReport.why_empty`."""
_CLOCK_SLACK = 60
"""Seconds by which a database server's clock may differ from ours."""


@dataclass(frozen=True, slots=True)
class CrawlStatus:
    crawl: Crawl
    job: Job | None
    """None for a crawl that was last run from the command line."""
    fetching: bool
    led: bool
    """Whether the process that began its last run is known to be at work."""
    moving: bool
    """Whether this or any other job is changing the catalog."""

    @property
    def active(self) -> bool:
        return self.job.running if self.job else self.fetching or self.led

    @property
    def resumable(self) -> bool:
        return bool(self.crawl.seeds) and not self.active and self.state != CrawlState.FINISHED

    @property
    def state(self) -> CrawlState:
        crawl, job = self.crawl, self.job
        if self.active:
            state = _STAGES.get(job.stage, CrawlState.CLASSIFYING) if job else self._unreported()
            asked = crawl.runs[-1].stopping and state != CrawlState.STARTING
            return CrawlState.PAUSING if asked or (job and job.stopping) else state
        if job and job.state != JobState.DONE:
            return CrawlState.FAILED if job.error else CrawlState.PAUSED
        return CrawlState(crawl.outcome) if crawl.outcome else CrawlState.INTERRUPTED

    def _unreported(self) -> CrawlState:
        run = self.crawl.runs[-1]
        if self.fetching:
            return CrawlState.CRAWLING
        return CrawlState.CLASSIFYING if run.pages or run.failures else CrawlState.STARTING


@dataclass(frozen=True, slots=True)
class SiteStatus:
    report: SiteReport
    state: SiteState
    reasons: list[str]


def watch_all(desk: JobService) -> list[CrawlStatus]:
    jobs = desk.board.latest("crawl", "reclassify")  # first, so that their runs are seen below
    with desk.catalog.reading() as connection:
        crawls, fetching = list_crawls(connection), fetching_runs(connection)
        led = led_run(connection)
    moving = bool(fetching or led) or any(job.running for job in jobs)
    latest = {job.run_id: job for job in reversed(jobs)}
    running = {job.run_id: job for job in jobs if job.running}
    watched = []
    for crawl in crawls:
        # A job that resumes a crawl names the run before its own, until it has reported.
        last = crawl.run_ids[-1]
        job = next(filter(None, map(running.get, crawl.run_ids)), latest.get(last))
        if job and job.ended_at and job.ended_at < crawl.started_at - _CLOCK_SLACK:
            job = None  # it worked on another catalog of this name
        watched.append(CrawlStatus(crawl, job, last in fetching, last == led, moving))
    return watched


def is_moving(desk: JobService) -> bool:
    return any(watched.moving for watched in watch_all(desk))


def watch(desk: JobService, crawl_id: int) -> CrawlStatus:
    """Any of a crawl's runs names it."""
    for watched in watch_all(desk):
        if crawl_id in watched.crawl.run_ids:
            return watched
    raise NotFoundError(f"There is no crawl {crawl_id}.")


def curve_of(
    desk: JobService, watched: CrawlStatus, *, insist: bool = False
) -> Cached[list[HarvestPoint]]:
    count = partial(harvest_curve, run_ids=watched.crawl.run_ids)
    return desk.tally(("curve", watched.crawl.id), count, insist=insist, moving=watched.moving)


def changes_of(
    desk: JobService, watched: CrawlStatus, *, unmatched: bool, insist: bool = False
) -> Cached[ChangeSummary]:
    count = partial(summarise_changes, since=watched.crawl.started_at, unmatched=unmatched)
    key = "changes", watched.crawl.id, unmatched
    return desk.tally(key, count, insist=insist, moving=watched.moving)


def count_sites(
    desk: JobService, *, insist: bool = False, moving: bool = False
) -> Cached[list[SiteReport]]:
    return desk.tally("sites", site_reports, insist=insist, moving=moving)


def sites_of(
    desk: JobService, watched: CrawlStatus, *, insist: bool = False
) -> Cached[list[SiteStatus]]:
    """An import has no boundary, and shows all the sites."""
    reports = count_sites(desk, insist=insist, moving=watched.moving)
    if reports.value is None:
        return Cached(None, current=False)
    with desk.catalog.reading() as connection:
        names = site_names(connection, watched.crawl)
    ours = [site for site in reports.value if site.name in names or not watched.crawl.seeds]
    crawling = watched.state == CrawlState.CRAWLING
    standings = [SiteStatus(s, _site_state(s, crawling), _reasons(s, crawling)) for s in ours]
    return Cached(standings, reports.current)


def _site_state(site: SiteReport, crawling: bool) -> SiteState:
    if site.parked:
        return "parked"
    if site.queued:
        return "crawling" if crawling else "unfinished"
    if site.left_dry:
        return "ran dry"
    return "done" if site.records else "empty"


def _reasons(site: SiteReport, crawling: bool) -> list[str]:
    reasons = [f"{host}: {why}. The next run tries it again." for host, why in site.parked.items()]
    if trapped := site.refused[Refusal.TRAP]:
        reasons.append(
            f"Addresses that looked like an endless calendar or filter were left out: {trapped:,}. "
            "If they are not, name their path under “Also crawl”."
        )
    if site.queued and not (crawling or site.parked):
        reasons.append("The crawl stopped, or reached a limit, before the waiting pages were read.")
    if site.left_dry:
        reasons.append(
            "A long run of pages had nothing new and nothing on topic, so the rest went unread. "
            "To go on anyway, crawl it with a page limit."
        )
    if (advice := _ADVICE.get(site.why_empty or "")) and not (crawling and site.queued):
        reasons.append(f"No records: {advice}.")
    elif site.why_empty == "unreachable" and not site.parked:
        reasons.append(f"No page could be read: {site.failed.most_common(1)[0][0]}.")
    return reasons
