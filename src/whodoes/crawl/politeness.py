"""Politeness: every request passes through here for rate limiting and robots.txt."""

import time
from collections import defaultdict

from sqlalchemy import Connection, select

from whodoes.catalog.schema import hosts, robots, urls
from whodoes.catalog.sql import Now, upsert
from whodoes.crawl.database_thread import DatabaseThread
from whodoes.crawl.frontier import requeue
from whodoes.crawl.rate_limit import RateLimiter
from whodoes.crawl.states import Refusal
from whodoes.fetch.response import Fetcher, FetchError, Request, Response
from whodoes.fetch.robots import Robots, RobotsUnavailable, read_robots
from whodoes.urls import host_of, origin_of

ROBOTS_LIFETIME = 24 * 3600
MAX_WAIT = 120.0
"""The longest wait for a host, in seconds, unless the `delay` setting is longer."""

_MAX_CACHED = 2000


class Politeness:
    """Wraps a fetcher. A `delay` of None turns off rate limiting, for replaying an archive."""

    def __init__(self, fetcher: Fetcher, database: DatabaseThread, delay: float | None) -> None:
        self.max_wait = max(MAX_WAIT, delay or 0)
        self._fetcher = fetcher
        self._database = database
        self._live = delay is not None
        self._paces: dict[str, RateLimiter] = defaultdict(lambda: RateLimiter(delay or 0))
        self._robots: dict[str, tuple[Robots, float]] = {}

    def pace(self, host: str) -> RateLimiter:
        return self._paces[host]

    async def fetch(self, request: Request) -> Response:
        """Make one request, once its host's rate limit allows."""
        if not self._live:
            return await self._fetcher.fetch(request)
        pace = self.pace(host_of(request.url))
        async with pace.turn():
            try:
                response = await self._fetcher.fetch(request)
            except FetchError as error:
                if error.cause.transient:
                    pace.slow_down()
                raise
            pace.observe(response)
        return response

    async def robots(self, url: str) -> Robots:
        """Return the robots.txt rules for a URL's origin, or raise `RobotsUnavailable`."""
        origin = origin_of(url)
        rules, expires = self._robots.get(origin, (None, 0.0))
        if rules is None or expires < time.monotonic():
            text, age = await self._database.read(_load_robots, origin)
            if text is None or age > ROBOTS_LIFETIME:
                text, age = await read_robots(self._fetch_robots, origin), 0.0
                await self._database.write(_store_robots, origin, text)
            rules = Robots(text)
            if len(self._robots) >= _MAX_CACHED:
                del self._robots[next(iter(self._robots))]
            self._robots[origin] = rules, time.monotonic() + ROBOTS_LIFETIME - age
        if self._live:
            self.pace(host_of(url)).crawl_delay = rules.crawl_delay or 0.0
        return rules

    async def _fetch_robots(self, request: Request) -> Response:
        if (wait := self.pace(host_of(request.url)).wait) > self.max_wait:
            raise RobotsUnavailable(f"robots.txt is on a host that asks to wait {wait:,.0f} s")
        return await self.fetch(request)


def _load_robots(connection: Connection, origin: str) -> tuple[str | None, float]:
    query = select(robots.c.text, Now() - robots.c.fetched_at).where(robots.c.origin == origin)
    text, age = connection.execute(query).first() or (None, 0.0)
    return text, age


def _store_robots(connection: Connection, origin: str, text: str) -> None:
    before, _ = _load_robots(connection, origin)
    values = {"text": text, "fetched_at": Now()}
    statement = upsert(robots).values(origin=origin, **values)
    connection.execute(statement.on_conflict_do_update(index_elements=["origin"], set_=values))
    if before not in (None, text):  # the rules changed, so check refused URLs again
        host = select(hosts.c.id).where(hosts.c.name == host_of(f"{origin}/"))
        requeue(connection, urls.c.host_id.in_(host), urls.c.cause == Refusal.ROBOTS)
