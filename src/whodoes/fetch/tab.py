"""One page in a browser tab: intercepting its requests, waiting for its scripts, and clicking."""

import asyncio
import html
import json
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, TypeVar

from playwright.async_api import Browser, BrowserContext, Error, Page, Route
from playwright.async_api import Request as BrowserRequest

from whodoes.fetch.body import MAX_BODY
from whodoes.fetch.resources import Purpose, Resources
from whodoes.fetch.response import Cause, FetchError, Request, Response
from whodoes.fetch.settings import FetchSettings
from whodoes.files import decode
from whodoes.text.form_fields import PERSONAL_FIELDS, VIEW_STATE
from whodoes.urls import origin_of, resolve, without_credentials

T = TypeVar("T")

_TICK = 0.1
_QUIET_TICKS = 4
_MAX_BUSY_SECONDS = 5.0
"""How long timers and animations may go on after the last answer before the page is taken."""
_OWN_HEADERS = ("accept-encoding", "connection", "content-length", "cookie", "host", "user-agent")
_PURPOSES: dict[str, Purpose] = {
    "script": "code",
    "stylesheet": "code",
    "xhr": "data",
    "fetch": "data",
    "document": "document",
}
_SCRIPT = (
    f"{{const PERSONAL_FIELDS = {json.dumps(PERSONAL_FIELDS)}, "
    f"VIEW_STATE = {json.dumps(VIEW_STATE)};\n"
    f"{(files(__package__) / 'tab.js').read_text('utf-8')}}}"
)


@dataclass(frozen=True, slots=True)
class Scrolled:
    moved: bool
    stirred: bool
    """Whether the page may have changed."""


class Tab:
    """Each action has `seconds` to end in, not counting waits for the crawl's fetch."""

    def __init__(
        self, page: Response, resources: Resources, settings: FetchSettings, seconds: float
    ) -> None:
        self.resources = resources
        self._page = page
        self._settings = settings
        self._seconds = seconds
        self._context: BrowserContext | None = None
        self._tab: Page
        self._is_served = False
        self._may_navigate = False
        """A click may load one document, as a postback does. Nothing else may."""
        self._has_styles = False
        self._destination: str | None = None
        self._spent = 0.0
        """Seconds of this action that were not spent waiting for the crawl's fetch."""

    async def open(self, browser: Browser) -> None:
        self._context = await browser.new_context(
            user_agent=self._settings.user_agent, service_workers="block", accept_downloads=False
        )
        await self._context.route("**/*", self._answer)
        await self._context.add_init_script(_SCRIPT)
        self._tab = await self._context.new_page()
        await self._timed(self._tab.goto(self._page.url, wait_until="commit", timeout=0))
        await self._timed(self._settle())

    async def close(self) -> None:
        if self._context:
            with suppress(Error):
                await self._context.close()

    async def html(self) -> bytes:
        """Return the page as it is now. Its small, visible elements are numbered for `click`."""
        text = str(await self._call("serialise", MAX_BODY))
        if self._destination:
            refresh = (
                f'<meta http-equiv="refresh" content="0; url={html.escape(self._destination)}">'
            )
            text = text.replace("</head>", f"{refresh}</head>", 1)
        if len(body := text.encode(errors="replace")) > MAX_BODY:
            raise FetchError(Cause.TOO_LARGE, f"over {MAX_BODY:,} bytes rendered")
        return body

    async def click(self, mark: str) -> None:
        self._may_navigate = True
        try:
            await self._call("click", mark)
            await self._timed(self._settle())
        finally:
            self._may_navigate = False

    async def scroll(self, *, is_patient: bool = False) -> Scrolled:
        """Scroll towards the end, but no further than where the page starts to drop rows.

        If `is_patient`, wait at the end even though nothing seems to happen.
        """
        answer = await self._call("scroll")
        if not isinstance(answer, dict):
            raise FetchError(Cause.MALFORMED, "its scripts do not let it scroll")
        moved = bool(answer.get("moved"))
        scrolled = Scrolled(moved, bool(answer.get("stirred")) or (is_patient and not moved))
        if scrolled.stirred or self.resources.busy:
            await self._timed(self._settle())
        return scrolled

    async def load_styles(self) -> None:
        self._has_styles = True
        if await self._call("loadStyles"):
            await self._timed(self._settle())

    async def _call(self, name: str, argument: object = None) -> Any:
        return await self._timed(self._tab.evaluate(f"x => __whodoes.{name}(x)", argument))

    async def _timed(self, action: Coroutine[Any, Any, T]) -> T:
        """A script can block every call into its page, so the clock runs beside them."""
        work, self._spent = asyncio.create_task(action), 0.0
        try:
            while not work.done() and not self.resources.failure:
                if self._spent >= self._seconds:
                    raise FetchError(Cause.TIMEOUT, f"its scripts ran for over {self._seconds:g} s")
                await asyncio.wait([work], timeout=_TICK)
                self._spent += 0 if self.resources.busy else _TICK
            if self.resources.failure:
                raise self.resources.failure
            return work.result()
        except Error as error:
            raise FetchError(Cause.MALFORMED, "the browser could not show it") from error
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)

    async def _settle(self) -> None:
        """Wait until the page has stopped changing."""
        quiet, finished, last_answer = 0, self.resources.finished, 0.0
        max_wait = 0.8 * self._seconds
        while quiet < _QUIET_TICKS and self._spent < min(max_wait, last_answer + _MAX_BUSY_SECONDS):
            await asyncio.sleep(_TICK)
            is_busy = await self._is_busy() and not self._destination
            quiet = 0 if is_busy else quiet + 1
            if self.resources.busy or self.resources.finished > finished:
                quiet, finished, last_answer = 0, self.resources.finished, self._spent

    async def _is_busy(self) -> bool:
        try:
            return bool(await self._tab.evaluate("window.__whodoes?.isBusy()"))
        except Error as error:
            if "navigat" not in error.message:
                raise
            return True  # a postback has replaced the document

    async def _answer(self, route: Route, asked: BrowserRequest) -> None:
        with suppress(Error):  # the tab may have closed in the meantime
            is_style = asked.resource_type == "stylesheet"
            if asked.is_navigation_request():
                await self._navigate(route, asked)
            elif (self._has_styles or not is_style) and (response := await self._load(asked)):
                await route.fulfill(
                    status=response.status, headers=_script_headers(response), body=response.body
                )
            elif is_style:  # bundlers stop when a style fails to load
                await route.fulfill(content_type="text/css", body="")
            else:
                await route.abort()

    async def _navigate(self, route: Route, asked: BrowserRequest) -> None:
        document = None if self._is_served else self._page
        self._is_served = True
        with suppress(Error):  # a pop-up has no frame yet
            is_ours = not document and asked.frame == self._tab.main_frame
            if is_ours and self._may_navigate:
                self._may_navigate = False
                document = await self._load(asked)
            elif is_ours and asked.method == "GET" and not self.resources.steps:
                target = resolve(asked.url, "")
                self._destination = target if target != self._page.url else self._destination
        if document and document.status < 300:
            text = decode(document.body, document.headers.get("content-type"), document.url)
            await route.fulfill(content_type="text/html; charset=utf-8", body=text)
        else:
            await route.fulfill(status=204)  # leaves the document in place

    async def _load(self, asked: BrowserRequest) -> Response | None:
        url, body = resolve(asked.url, ""), asked.post_data_buffer
        purpose = _PURPOSES.get(asked.resource_type)
        if not url or not purpose or asked.method not in ("GET", "POST"):
            return None
        origin = origin_of(self._page.url)
        headers = {
            name: value
            for name, value in asked.headers.items()
            if name not in _OWN_HEADERS and not name.startswith(("sec-", "if-"))
        }
        # Set here because a page can withhold them, and they decide who gets the user's secrets.
        headers["referer"] = self._page.url if origin_of(url) == origin else f"{origin}/"
        if origin_of(url) != origin or asked.method == "POST":
            headers["origin"] = origin
        request = Request(
            without_credentials(url),
            "resource",
            method="POST" if asked.method == "POST" else "GET",
            headers=headers,
            body=body,
        )
        return await self.resources.load(request, purpose)


def _script_headers(response: Response) -> dict[str, str]:
    """Return the headers that scripts read, such as a total count, and none that act."""
    return {
        name: value
        for name, value in response.headers.items()
        if name.startswith(("content-type", "content-range", "x-")) and value.isascii()
    }
