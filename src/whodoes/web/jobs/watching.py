"""How a crawl stands, by the catalog's account and by that of its job."""

from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Literal

from whodoes.background.board import Job
from whodoes.background.tables import JobState
from whodoes.crawl.presence import led_run
from whodoes.crawl.report import SiteReport, site_reports
from whodoes.crawl.states import Refusal
from whodoes.errors import NotFoundError
from whodoes.monitor.changes import Digest, digest_changes
from whodoes.monitor.crawls import Crawl, fetching_runs, list_crawls, site_names
from whodoes.monitor.curve import Point, harvest_curve
from whodoes.monitor.tallies import Tally
from whodoes.web.jobs.desk import Desk
from whodoes.web.jobs.wording import in_web_terms, reworded


class State(StrEnum):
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

_STAGES = {None: State.STARTING, "crawling": State.CRAWLING}
_CLOCK_SLACK = 60
"""Seconds by which a database server's clock may differ from ours."""


@dataclass(frozen=True, slots=True)
class Watched:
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
        return bool(self.crawl.seeds) and not self.active and self.state != State.FINISHED

    @property
    def state(self) -> State:
        crawl, job = self.crawl, self.job
        if self.active:
            state = _STAGES.get(job.stage, State.CLASSIFYING) if job else self._unreported()
            asked = crawl.runs[-1].stopping and state != State.STARTING
            return State.PAUSING if asked or (job and job.stopping) else state
        if job and job.state != JobState.DONE:
            return State.FAILED if job.error else State.PAUSED
        return State(crawl.outcome) if crawl.outcome else State.INTERRUPTED

    def _unreported(self) -> State:
        run = self.crawl.runs[-1]
        if self.fetching:
            return State.CRAWLING
        return State.CLASSIFYING if run.pages or run.failures else State.STARTING


@dataclass(frozen=True, slots=True)
class SiteStanding:
    report: SiteReport
    state: SiteState
    reasons: list[str]


def watch_all(desk: Desk) -> list[Watched]:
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
        watched.append(Watched(crawl, job and reworded(job), last in fetching, last == led, moving))
    return watched


def is_moving(desk: Desk) -> bool:
    return any(watched.moving for watched in watch_all(desk))


def watch(desk: Desk, crawl_id: int) -> Watched:
    """Any of a crawl's runs names it."""
    for watched in watch_all(desk):
        if crawl_id in watched.crawl.run_ids:
            return watched
    raise NotFoundError(f"There is no crawl {crawl_id}.")


def curve_of(desk: Desk, watched: Watched, *, insist: bool = False) -> Tally[list[Point]]:
    count = partial(harvest_curve, run_ids=watched.crawl.run_ids)
    return desk.tally(("curve", watched.crawl.id), count, insist=insist, moving=watched.moving)


def changes_of(
    desk: Desk, watched: Watched, *, unmatched: bool, insist: bool = False
) -> Tally[Digest]:
    count = partial(digest_changes, since=watched.crawl.started_at, unmatched=unmatched)
    key = "changes", watched.crawl.id, unmatched
    return desk.tally(key, count, insist=insist, moving=watched.moving)


def count_sites(
    desk: Desk, *, insist: bool = False, moving: bool = False
) -> Tally[list[SiteReport]]:
    return desk.tally("sites", site_reports, insist=insist, moving=moving)


def sites_of(desk: Desk, watched: Watched, *, insist: bool = False) -> Tally[list[SiteStanding]]:
    """An import has no boundary, and shows all the sites."""
    reports = count_sites(desk, insist=insist, moving=watched.moving)
    if reports.value is None:
        return Tally(None, current=False)
    with desk.catalog.reading() as connection:
        names = site_names(connection, watched.crawl)
    ours = [site for site in reports.value if site.name in names or not watched.crawl.seeds]
    crawling = watched.state == State.CRAWLING
    standings = [SiteStanding(s, _site_state(s, crawling), _reasons(s, crawling)) for s in ours]
    return Tally(standings, reports.current)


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
    if site.advice and not (crawling and site.queued):
        reasons.append(f"No records: {in_web_terms(site.advice)}.")
    elif site.why_empty == "unreachable" and not site.parked:
        reasons.append(f"No page could be read: {site.failed.most_common(1)[0][0]}.")
    return reasons
