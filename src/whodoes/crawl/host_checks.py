"""What a visit asks of a host apart from its pages: robots.txt, a session, and signs of life."""

import time

from whodoes.crawl import leases, sessions
from whodoes.crawl.database_thread import DatabaseThread
from whodoes.crawl.politeness import Politeness
from whodoes.crawl.rate_limit import is_overloaded
from whodoes.crawl.recorder import MAX_ATTEMPTS
from whodoes.crawl.tasks import Task, probe_urls
from whodoes.fetch.response import FetchError, Request, Response
from whodoes.fetch.robots import Robots, RobotsUnavailable

_ROBOTS_SECONDS = 15


class Parked(Exception):  # noqa: N818
    """The host is to be left alone for a while."""


class HostChecks:
    """Any of them may raise `Parked`."""

    def __init__(
        self, lease: leases.Lease, politeness: Politeness, database: DatabaseThread
    ) -> None:
        self._lease, self._politeness, self._database = lease, politeness, database
        self._pace = politeness.pace(lease.host)

    async def restore_session(self, task: Task) -> set[str]:
        """Request again the pages that set the site's cookies, and return the cookies' names."""
        site_id, names = self._lease.site_id, set[str]()
        for url_id, url in (
            await self._database.read(sessions.session_urls, site_id, task)
        ).items():
            for _ in range(MAX_ATTEMPTS):
                if response := await self._request_again(url):
                    sets = sessions.kind_of(response.cookie_names, names)
                    await self._database.write(sessions.note, url_id, sets)
                    names |= response.cookie_names
                    break
            else:
                if url != task.url and not await self.is_healthy():
                    raise Parked("the page that starts its session does not load")
        return names

    async def _request_again(self, url: str) -> Response | None:
        """Request a page only to see the answer. Return None if it fails or is now forbidden."""
        self.check_wait()
        try:
            if not (await self._politeness.robots(url)).allows(url):
                return None
            response = await self._politeness.fetch(Request(url))
        except (FetchError, RobotsUnavailable):
            return None
        return None if is_overloaded(response.status) else response

    async def is_healthy(self) -> bool:
        """Whether other pages of the host load, so that only some links are broken."""
        for url in await self._database.read(probe_urls, self._lease.host_id):
            if (response := await self._request_again(url)) and response.status < 400:
                return True
        return False

    async def robots(self, task: Task, *, may_use_http: bool, was_parked: bool) -> Robots | None:
        """While robots.txt cannot be read, nothing else is requested (RFC 9309, 2.3.1.4).

        Return None if the task is a seed that should be tried over plain HTTP.
        """
        attempts, give_up_at = 0, time.monotonic() + _ROBOTS_SECONDS
        while True:
            try:
                return await self._politeness.robots(task.url)
            except RobotsUnavailable as error:
                is_guess = may_use_http and task.digest is None
                fault = error.__cause__
                if is_guess and not task.hops and isinstance(fault, FetchError) and fault.no_https:
                    return None
                attempts += 1
                hopeless = error.cause is not None and not error.cause.transient
                too_long = (
                    time.monotonic() > give_up_at or self._pace.wait > self._politeness.max_wait
                )
                if hopeless or too_long or was_parked or attempts == MAX_ATTEMPTS:
                    raise Parked(error.reason) from error

    def check_wait(self) -> None:
        if (wait := self._pace.wait) <= self._politeness.max_wait:
            return
        if (delay := self._pace.crawl_delay) >= wait:
            raise Parked(
                f"its Crawl-delay is {delay:g} s; to wait so long, set the delay to {delay:g}"
            )
        until = time.strftime("%Y-%m-%d %H:%M", time.localtime(time.time() + min(wait, 1e9)))
        raise Parked(f"it asks us to stay away until {until}")
