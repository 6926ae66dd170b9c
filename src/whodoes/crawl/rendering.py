"""Showing pages to a browser, whose own requests keep the same politeness as the crawl's."""

from dataclasses import replace
from typing import Self

from whodoes.crawl.politeness import Politeness
from whodoes.crawl.scope import Scope
from whodoes.crawl.settings import CrawlSettings
from whodoes.fetch.browser import Renderer
from whodoes.fetch.response import Cause, FetchError, Request, Response
from whodoes.fetch.robots import RobotsUnavailable
from whodoes.urls import host_of


class Rendering:
    """An async context manager. No browser starts until a page needs one."""

    def __init__(self, settings: CrawlSettings, politeness: Politeness, scope: Scope) -> None:
        self.always = settings.render == "always"
        self.on_demand = settings.render == "auto"
        self._renderer = Renderer(settings.fetch)
        self._timeout = settings.fetch.timeout
        self._politeness = politeness
        self._scope = scope

    async def __aenter__(self) -> Self:
        await self._renderer.__aenter__()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._renderer.__aexit__(*error)

    async def render(self, page: Response) -> Response:
        shown = await self._renderer.render(page, self._fetch_resource, self._timeout)
        # The shell's validators say nothing about the data that its scripts load.
        headers = {k: v for k, v in shown.headers.items() if k not in ("etag", "last-modified")}
        return replace(shown, headers=headers)

    async def _fetch_resource(self, request: Request) -> Response:
        """Scripts may come from outside the boundary, but not from where we are unwelcome."""
        url, politeness = request.url, self._politeness
        if self._scope.denies(url) or self._scope.is_forgotten(url):
            raise FetchError(Cause.REFUSED, "denied")
        try:
            robots = await politeness.robots(url)
        except RobotsUnavailable as error:
            raise FetchError(Cause.REFUSED, error.reason) from error
        if not robots.allows(url) or politeness.pace(host_of(url)).wait > politeness.max_wait:
            raise FetchError(Cause.REFUSED, "the host does not want it")
        return await politeness.fetch(request)
