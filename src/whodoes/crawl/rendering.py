"""Showing pages to a browser, whose own requests keep the same politeness as the crawl's."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Self

from sqlalchemy import Connection, select

from whodoes.catalog.schema import pages
from whodoes.crawl.exploring import (
    HTML,
    Budget,
    Earlier,
    Explorer,
    Refused,
    as_utf_8,
    private_barrier,
)
from whodoes.crawl.politeness import Politeness
from whodoes.crawl.rate_limit import is_overloaded
from whodoes.crawl.scope import Scope
from whodoes.crawl.settings import CrawlSettings
from whodoes.crawl.states import Refusal
from whodoes.extract import Extraction
from whodoes.extract.barriers import Barrier, barrier_in
from whodoes.extract.capture import CAPTURE_TYPE, Capture, steps_in
from whodoes.extract.html.forms import address_acts
from whodoes.fetch.browser import Renderer
from whodoes.fetch.response import FetchError, Request, Response
from whodoes.fetch.robots import Robots, RobotsUnavailable
from whodoes.text.media_types import media_type
from whodoes.urls import host_of, origin_of

STEP_ATTEMPTS = 3


class Rendering:
    """An async context manager. No browser starts until a page needs one."""

    def __init__(self, settings: CrawlSettings, politeness: Politeness, scope: Scope) -> None:
        self.always = settings.render == "always"
        self._on_demand = settings.render == "auto"
        self._renderer = Renderer(settings.fetch)
        self._timeout = settings.fetch.timeout
        self._politeness = politeness
        self._scope = scope

    async def __aenter__(self) -> Self:
        await self._renderer.__aenter__()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._renderer.__aexit__(*error)

    async def complete(
        self,
        page: Response,
        as_sent: Extraction,
        robots: Robots,
        earlier: Earlier,
        read: Callable[[Response], Awaitable[Extraction | None]],
        budget: Budget,
    ) -> Response:
        """Return a web page with what the browser adds, or with a note of what it hides.

        It is `page` itself if there is neither.
        """
        controls = as_sent.controls
        was_longer = earlier.steps > 0 and not controls.links_on
        needs_browser = as_sent.obstacle == "needs a browser"
        is_wanted = needs_browser or controls or controls.may_grow or was_longer
        if _is_forbidden(page, as_sent, robots):
            return _stored(page, Capture([as_utf_8(page)], barrier=Barrier.ROBOTS))
        if closed := self._barrier_of_frames(controls.frames, page, robots):
            return _stored(page, Capture([as_utf_8(page)], barrier=closed))
        if self.always or (self._on_demand and is_wanted):
            try:
                return await self._render(page, as_sent, robots, earlier, read, budget)
            except FetchError:
                if not any(record.kind == "card" for record in as_sent.records):
                    raise
                barrier = Barrier.FAILED if controls or was_longer else None
        else:
            barrier = Barrier.SCRIPT if was_longer and not needs_browser else None
        if barrier:
            return _stored(page, Capture([as_utf_8(page)], (), earlier.steps, barrier))
        return page

    async def _render(
        self,
        page: Response,
        as_sent: Extraction,
        robots: Robots,
        earlier: Earlier,
        read: Callable[[Response], Awaitable[Extraction | None]],
        budget: Budget,
    ) -> Response:
        async with self._renderer.open(page, self._fetch_resource, self._timeout) as tab:
            fetch = partial(self._fetch_for_step, page.url)
            explorer = Explorer(tab, page, read, fetch, budget, earlier)
            capture = await explorer.explore(as_sent)
        if closed := self._barrier_of_frames(explorer.frames, page, robots):
            return _stored(page, replace(capture, barrier=capture.barrier or closed))
        if explorer.is_plain:
            return _with_body(page, capture.views[-1], HTML)
        return _stored(page, capture)

    def _barrier_of_frames(
        self, frames: Sequence[str], page: Response, robots: Robots
    ) -> str | None:
        """A frame is crawled as a link is. Return what keeps the crawl out of one, if anything."""
        for url in frames:
            if self._scope.refusal(url, 0) == Refusal.OUTSIDE:
                return f"{Barrier.OUTSIDE}: {host_of(url)}"
            if origin_of(url) == origin_of(page.url) and not robots.allows(url):
                return Barrier.ROBOTS
        return None

    async def _fetch_resource(self, request: Request) -> Response:
        """Scripts may come from outside the boundary, but not from where we are unwelcome."""
        await self._check(request.url)
        return await self._politeness.fetch(request)

    async def _fetch_for_step(
        self, page_url: str, request: Request, charge: Callable[[], Awaitable[None]]
    ) -> Response:
        """What a click or a scroll asks for must be on the page's own origin, or in scope."""
        url = request.url
        if origin_of(url) != origin_of(page_url) and self._scope.refusal(url, 0) == Refusal.OUTSIDE:
            raise Refused(f"{Barrier.OUTSIDE}: {host_of(url)}")
        if address_acts(url, page_url):
            raise Refused(Barrier.FAILED)
        await self._check(url)
        await charge()
        for _ in range(STEP_ATTEMPTS - 1):  # the whole listing would have to be walked again
            try:
                if not is_overloaded((response := await self._politeness.fetch(request)).status):
                    return response
            except FetchError as error:
                if not error.cause.transient:
                    raise
            await self._check(url)
        return await self._politeness.fetch(request)

    async def _check(self, url: str) -> None:
        politeness = self._politeness
        if self._scope.denies(url) or self._scope.is_forgotten(url):
            raise Refused(Barrier.OUTSIDE)
        try:
            robots = await politeness.robots(url)
        except RobotsUnavailable as error:
            barrier = private_barrier(error.__cause__) or Barrier.FAILED
            raise Refused(barrier) from error
        if not robots.allows(url):
            raise Refused(Barrier.ROBOTS)
        if politeness.pace(host_of(url)).wait > politeness.max_wait:
            raise Refused(Barrier.FAILED)


def earlier_visit(connection: Connection, page_id: int) -> Earlier:
    stored = select(*pages.c["content_type", "obstacle"]).where(pages.c.id == page_id)
    content_type, obstacle = connection.execute(stored).first() or (None, None)
    if media_type(content_type) != CAPTURE_TYPE:
        return Earlier()
    return Earlier(steps_in(content_type), barrier_in(obstacle))


def _is_forbidden(page: Response, found: Extraction, robots: Robots) -> bool:
    """Whether robots.txt forbids a listing's next page, or results of a page's searches."""
    if found.controls.links_on:
        onward = [found.next_url or ""]
    else:
        is_listing = any(record.kind == "card" for record in found.records)
        onward = [] if is_listing else [link.url for link in found.searches]
    return any(origin_of(url) == origin_of(page.url) and not robots.allows(url) for url in onward)


def _stored(page: Response, capture: Capture) -> Response:
    return _with_body(page, capture.to_bytes(), capture.content_type)


def _with_body(page: Response, body: bytes, content_type: str) -> Response:
    # The shell's validators say nothing about the data that its scripts load.
    headers = {k: v for k, v in page.headers.items() if k not in ("etag", "last-modified")}
    return replace(page, headers=headers | {"content-type": content_type}, body=body)
