"""Running a page's scripts in Chromium, for listings that are built in the browser."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Self

from whodoes.errors import missing_extra
from whodoes.fetch.chromium import find_chromium, launch
from whodoes.fetch.resources import Resources, ScriptCache
from whodoes.fetch.response import Cause, Fetch, FetchError, Response
from whodoes.fetch.settings import FetchSettings

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

    from whodoes.fetch.tab import Tab

MAX_TABS = 6


class Renderer:
    """Renders pages in one Chromium, started on first use. Use it as an async context manager."""

    def __init__(self, settings: FetchSettings | None = None) -> None:
        self._settings = settings or FetchSettings()
        self._scripts = ScriptCache()
        self._tabs = asyncio.Semaphore(MAX_TABS)
        self._starting = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None

    @staticmethod
    def check() -> None:
        """Raise `UnavailableError` if Playwright or Chromium is missing."""
        if not find_spec("playwright"):
            raise missing_extra("Rendering", "browser")
        find_chromium()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._browser:
            with suppress(Exception):  # Ctrl-C reaches Playwright's own process first
                await self._browser.close()
        if self._playwright:
            await self._playwright.stop()

    @asynccontextmanager
    async def open(self, page: Response, fetch: Fetch, seconds: float) -> AsyncIterator["Tab"]:
        """Give a tab in which the scripts of `page` have run, or raise `FetchError`.

        All that the scripts load goes through `fetch`, which raises `FetchError` to refuse.
        A script that leaves for another address is answered with a `<meta>` refresh to it.
        """
        async with self._tabs, AsyncExitStack() as stack:
            browser = await self._started()
            from playwright.async_api import Error

            from whodoes.fetch.tab import Tab

            resources = Resources(page.url, fetch, self._scripts)
            tab = Tab(page, resources, self._settings, seconds)
            stack.push_async_callback(tab.close)
            stack.push_async_callback(resources.close)
            try:
                await tab.open(browser)
            except Error as error:
                raise FetchError(Cause.MALFORMED, "the browser could not show it") from error
            yield tab

    async def _started(self) -> "Browser":
        async with self._starting:
            if not self._playwright:
                self.check()
                from playwright.async_api import async_playwright

                self._playwright = await async_playwright().start()
            if not self._browser or not self._browser.is_connected():
                self._browser = await launch(self._playwright)
            return self._browser
