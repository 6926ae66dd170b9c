"""One worker's stay on one leased host: pick, fetch, commit, and again."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from http import HTTPStatus
from itertools import count
from typing import Concatenate, ParamSpec

from sqlalchemy import Connection

from whodoes.catalog.sightings import has_records
from whodoes.crawl import leases, sessions, twins
from whodoes.crawl.database_thread import DatabaseThread
from whodoes.crawl.exploring import Earlier
from whodoes.crawl.host_checks import HostChecks, Parked
from whodoes.crawl.ids import other_seeds
from whodoes.crawl.intake import Fetched, Intake, PreparedPage
from whodoes.crawl.politeness import Politeness
from whodoes.crawl.rate_limit import is_overloaded
from whodoes.crawl.recorder import Recorder
from whodoes.crawl.rendering import Rendering, earlier_visit
from whodoes.crawl.responses import (
    is_unchanged,
    refresh_redirect,
    screen_for,
    substitute_page_cause,
)
from whodoes.crawl.sessions import SetsCookie
from whodoes.crawl.states import Refusal
from whodoes.crawl.tasks import Task, is_waiting, spend
from whodoes.extract import Extraction
from whodoes.fetch.response import FetchError, Request, Response
from whodoes.fetch.robots import Robots
from whodoes.fetch.sitemaps import is_sitemap, read_sitemap
from whodoes.urls import resolve

log = logging.getLogger(__name__)
P = ParamSpec("P")

STAY_SECONDS = 60
"""After this a worker lets go of a host, so that hosts take turns when there are many."""

MAX_FAILURE_SCORE = 10
"""A host is parked when its failures in a row add up to this, unless its other pages load."""

_NO_ANSWER, _ERROR, _RETRY, _BARRED = 2.0, 1.0, 0.5, 0.2
_REDIRECTS = (301, 302, 303, 307, 308)
_GO_AWAY = (429, 503)
_BARRING = (401, 403, 451)


@dataclass(frozen=True, slots=True)
class WorkerContext:
    """What all the visits of one worker share."""

    run_id: int
    database: DatabaseThread
    politeness: Politeness
    intake: Intake
    recorder: Recorder
    rendering: Rendering
    failure_scores: dict[int, float]
    """For each host that is failing now, how badly."""
    ends_at: float
    may_use_http: Collection[str] = ()
    """The seeds to try over plain HTTP if their host has no HTTPS."""
    cookies: dict[int, set[str]] = field(default_factory=dict)
    """The names of the cookies that each site has set since the fetcher was opened."""


class Visit:
    def __init__(self, context: WorkerContext, lease: leases.Lease) -> None:
        self._context = context
        self._recorder = context.recorder
        self.lease = lease
        self._parked = lease.parked
        self._pace = context.politeness.pace(lease.host)
        self._host = HostChecks(lease, context.politeness, context.database)
        self._pace.hold(lease.wait)
        if lease.taken_over:
            self._pace.begin_pause()
        if lease.template:  # another worker may have learned it since our last stay
            context.intake.templates[lease.site_id] = lease.template
        self._leave_at = time.monotonic() + STAY_SECONDS
        self._confirmed_at = time.monotonic()
        self._next: Task | float | None = 0.0
        """What the last commit found to do next: a URL, seconds to wait, or nothing."""
        self._sets_cookie = SetsCookie.NO
        """Of the response that is yet to be committed."""

    def leave(self) -> None:
        """End after the request that is under way."""
        self._leave_at = 0

    async def run(self) -> None:
        try:
            while time.monotonic() < self._leave_at and await self._step():
                pass
        except Parked as reason:
            log.warning("%s is set aside: %s.", self.lease.host, reason)
            await self._context.database.write(
                leases.set_parked, self.lease, str(reason), self._pace.wait
            )
        finally:
            await self._context.database.write(leases.release, self.lease, self._pace.wait)

    async def _step(self) -> bool:
        """Deal with the host's best URL. Return whether there may be more to do."""
        task, self._next = self._next, 0.0
        if task is None or time.monotonic() > self._context.ends_at:
            return False
        if not isinstance(task, Task):
            await asyncio.sleep(min(task, 1))
            self._next = await self._context.database.read(
                self._recorder.next_task, self.lease.host_id
            )
            return True
        if refusal := self._recorder.refusal(task):
            await self._commit(self._recorder.refused, task, refusal)
            return True
        is_new_on_twin = task.has_twin and task.digest is None and task.kind == "page"
        if is_new_on_twin and (same := await self._context.database.read(twins.original, task)):
            await self._commit(self._recorder.duplicate, task, same)
            return True
        may_use_http = task.url in self._context.may_use_http
        robots = await self._host.robots(task, may_use_http=may_use_http, was_parked=self._parked)
        if not robots:
            await self._commit(self._recorder.without_https, task, self.lease.site_id)
            return True
        if not robots.allows(task.url):
            await self._commit(self._recorder.refused, task, Refusal.ROBOTS)
            return True
        self._host.check_wait()
        if self.lease.site_id not in self._context.cookies:
            self._context.cookies[self.lease.site_id] = await self._host.restore_session(task)
        if not await self._await_turn():
            return False
        if not await self.spend_page(int(task.kind == "page")):
            return False
        await self._fetch(task, robots)
        return True

    async def _await_turn(self) -> bool:
        """Sit out the pause. Return False if the worker's time ends first."""
        if wait := self._pace.wait:
            await asyncio.sleep(min(wait, self._context.ends_at - time.monotonic()))
        if time.monotonic() - self._confirmed_at > leases.LEASE_SECONDS / 2:
            # This process may have been frozen, and the host be another's by now.
            await self._context.database.write(leases.check, self.lease, self._pace.wait)
            self._confirmed_at = time.monotonic()
        return time.monotonic() < self._context.ends_at

    async def _fetch(self, task: Task, robots: Robots) -> None:
        request = Request(
            task.url, task.kind, task.etag, task.last_modified, screen=screen_for(task)
        )
        try:
            response = await self._context.politeness.fetch(request)
            known = self._context.cookies[self.lease.site_id]
            self._sets_cookie = sessions.kind_of(response.cookie_names, known)
            known |= response.cookie_names
            if response.status >= 400:
                await self._fail_with_status(task, response.status)
                return
            await self._accept(task, response, robots)
        except FetchError as error:
            transient = error.cause.transient
            await self._fail(
                task, error.cause, _NO_ANSWER * transient, transient=transient, probe=True
            )
        else:
            await self._reset_failures()

    async def _accept(self, task: Task, response: Response, robots: Robots) -> None:
        site_id, status = self.lease.site_id, response.status
        location = response.headers.get("location")
        if status in _REDIRECTS and location and (target := resolve(task.url, location)):
            permanent = status in (301, 308)
            await self._commit(self._recorder.redirect, task, site_id, target, permanent=permanent)
        elif status == HTTPStatus.NOT_MODIFIED and task.digest is not None:
            await self._commit(self._recorder.unchanged, task)
        elif not 200 <= status < 300:
            await self._fail(task, f"HTTP {status} without a usable target")
        elif task.kind == "sitemap" or (task.depth == 0 and is_sitemap(response.body)):
            sitemap = await self._context.database.run(read_sitemap, response.body, task.url)
            await self._commit(self._recorder.sitemap, task, site_id, sitemap)
        else:
            await self._take_page(task, response, robots)

    async def _take_page(self, task: Task, response: Response, robots: Robots) -> None:
        site_id, rendering = self.lease.site_id, self._context.rendering
        shown, reading = response, None
        if twins.is_new_index(task):
            same = await self._context.database.read(twins.folder_page, task, response.body)
            if same:
                await self._commit(self._recorder.duplicate, task, same)
                return
        if rendering.always or not is_unchanged(task, response):
            reading = await self._read(task, response)
        if reading and reading.extraction.is_web_page:
            shown = await self._complete(task, response, reading, robots)
        if is_unchanged(task, shown):
            await self._commit(self._recorder.unchanged, task)
            return
        if shown is not response:
            reading = await self._read(task, shown)
        if target := refresh_redirect(task, response, reading):
            await self._commit(self._recorder.redirect, task, site_id, target)
        elif reading is None:
            await self._fail(task, "unreadable page")
        elif (fault := substitute_page_cause(reading)) and await self._had_records(task):
            await self._fail(task, fault, _ERROR, transient=True)
        else:
            await self._commit(self._recorder.page, task, site_id, reading, robots.sitemaps)

    async def _complete(
        self, task: Task, response: Response, reading: PreparedPage, robots: Robots
    ) -> Response:
        context = self._context
        is_new = task.digest is None
        earlier = Earlier() if is_new else await context.database.read(earlier_visit, task.id)

        async def read(view: Response) -> Extraction | None:
            return await context.database.run(context.intake.extract_only, view, self.lease.site_id)

        found = reading.extraction
        return await context.rendering.complete(response, found, robots, earlier, read, self)

    def has_time(self) -> bool:
        return time.monotonic() < self._context.ends_at

    async def spend_page(self, cost: int = 1) -> bool:
        context, site_id = self._context, self.lease.site_id
        return not self.lease.limited or await context.database.write(
            spend, context.run_id, site_id, cost
        )

    async def _had_records(self, task: Task) -> bool:
        return task.digest is not None and await self._context.database.read(has_records, task.id)

    async def _read(self, task: Task, response: Response) -> PreparedPage | None:
        database = self._context.database
        beside = None if task.depth else await database.read(other_seeds, task.url)
        fetched = Fetched(response, self.lease.site_id, beside)
        return await database.run_batched(self._context.intake.read_all, fetched)

    async def _fail_with_status(self, task: Task, status: int) -> None:
        cause = f"HTTP {status}"
        if is_overloaded(status):
            await self._fail(task, cause, _ERROR, transient=True, probe=status not in _GO_AWAY)
        elif status in _BARRING:
            await self._fail(task, cause, _BARRED)
        else:
            await self._commit(self._recorder.failure, task, cause, gone=status in (404, 410))
            await self._reset_failures()

    async def _fail(
        self,
        task: Task,
        cause: str,
        weight: float = 0,
        *,
        transient: bool = False,
        probe: bool = False,
    ) -> None:
        """`probe` says that the fault may lie with this page alone, and the host be well."""
        await self._commit(
            self._recorder.failure, task, cause, transient=transient, barred=weight == _BARRED
        )
        if weight:
            total = self._context.failure_scores.get(self.lease.host_id, 0)
            total += _RETRY if task.attempts else weight
            self._context.failure_scores[self.lease.host_id] = total
            if total >= MAX_FAILURE_SCORE:
                if not (probe and await self._host.is_healthy()):
                    raise Parked(f"it keeps failing ({cause})")
                await self._reset_failures()

    async def _reset_failures(self) -> None:
        self._context.failure_scores.pop(self.lease.host_id, None)
        if self._parked:
            self._parked = False
            await self._context.database.write(leases.set_parked, self.lease, None, self._pace.wait)

    async def _commit(
        self,
        change: Callable[Concatenate[Connection, Task, P], None],
        task: Task,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> None:
        tries = count()
        sets_cookie, self._sets_cookie = self._sets_cookie, SetsCookie.NO

        def checked(connection: Connection) -> Task | float | None:
            leases.check(connection, self.lease, self._pace.wait)
            # A connection may break after the server has committed, and before it says so.
            if not next(tries) or is_waiting(connection, task):
                change(connection, task, *args, **kwargs)
            if sets_cookie:
                sessions.note(connection, task.id, sets_cookie)
            return self._recorder.next_task(connection, self.lease.host_id)

        self._next = await self._context.database.write_site(self.lease.site_id, checked)
        self._confirmed_at = time.monotonic()
