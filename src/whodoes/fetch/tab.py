"""Rendering one page in a browser tab: intercepting its requests and waiting for its scripts."""

import asyncio
import html
from contextlib import suppress

from playwright.async_api import Browser, BrowserContext, Error, Page, Route
from playwright.async_api import Request as BrowserRequest

from whodoes.fetch.body import MAX_BODY
from whodoes.fetch.resources import Resources
from whodoes.fetch.response import Cause, FetchError, Request, Response
from whodoes.fetch.settings import FetchSettings
from whodoes.files import decode
from whodoes.urls import origin_of, resolve, without_credentials

MAX_POST = 2**20

_TICK = 0.1
_QUIET_TICKS = 4
_MAX_BUSY_SECONDS = 5.0
"""How long timers and animations may go on after the last answer before the page is taken."""
_OWN_HEADERS = ("accept-encoding", "connection", "content-length", "cookie", "host", "user-agent")

# Even with its UDP turned off, WebRTC opens multicast DNS sockets on the local network.
_NO_WEBRTC = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection;"
_WATCH = """{
  const timers = new Set(), start = setTimeout, stop = clearTimeout;
  let changed = true;
  new MutationObserver(() => changed = true)
    .observe(document, {childList: true, characterData: true, subtree: true});
  window.setTimeout = (action, delay, ...rest) => {
    const id = start(action, delay, ...rest);
    if (!(delay > 4000)) { timers.add(id); start(() => timers.delete(id), delay); }
    return id;
  };
  window.clearTimeout = id => { timers.delete(id); stop(id); };
  window.__whodoesIsBusy = () => {
    const busy = changed || timers.size > 0 || document.readyState != "complete";
    changed = false;
    scrollTo(0, document.documentElement?.scrollHeight);  // for lists that grow on scrolling
    return busy;
  };
}"""
_SERIALISE = """limit => {
  const flatten = root => {
    for (const host of root.querySelectorAll("*")) {
      if (!host.shadowRoot) continue;
      flatten(host.shadowRoot);
      const shadow = document.createElement("div");
      shadow.append(...host.shadowRoot.childNodes);
      host.append(shadow);
    }
  };
  flatten(document);
  for (const unseen of document.querySelectorAll("noscript")) unseen.remove();
  return ("<!doctype html>" + (document.documentElement?.outerHTML ?? "")).slice(0, limit + 1);
}"""


class Tab:
    def __init__(self, page: Response, resources: Resources, settings: FetchSettings) -> None:
        self._page = page
        self._resources = resources
        self._settings = settings
        self._context: BrowserContext | None = None
        self._tab: Page | None = None
        self._is_served = False
        self._destination: str | None = None
        self._spent = 0.0
        """Seconds that were not spent waiting for the crawl's fetch."""

    async def render(self, browser: Browser, seconds: float) -> bytes:
        self._context = await browser.new_context(
            user_agent=self._settings.user_agent, service_workers="block", accept_downloads=False
        )
        await self._context.route("**/*", self._answer)
        await self._context.add_init_script(_NO_WEBRTC + _WATCH)
        self._tab = await self._context.new_page()
        # A script can block every call into its page, so the clock runs beside them.
        work = asyncio.create_task(self._run(self._tab, max_wait=0.8 * seconds))
        try:
            while not work.done() and not self._resources.failure:
                if self._spent >= seconds:
                    raise FetchError(Cause.TIMEOUT, f"its scripts ran for over {seconds:g} s")
                await asyncio.wait([work], timeout=_TICK)
                self._spent += 0 if self._resources.busy else _TICK
            if self._resources.failure:
                raise self._resources.failure
            return work.result()
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)

    async def close(self) -> None:
        if self._context:
            with suppress(Error):
                await self._context.close()

    async def _run(self, tab: Page, max_wait: float) -> bytes:
        await tab.goto(self._page.url, wait_until="commit", timeout=0)
        quiet, finished, last_answer = 0, 0, 0.0
        while quiet < _QUIET_TICKS and self._spent < min(max_wait, last_answer + _MAX_BUSY_SECONDS):
            await asyncio.sleep(_TICK)
            is_busy = await tab.evaluate("window.__whodoesIsBusy?.()") and not self._destination
            quiet = 0 if is_busy else quiet + 1
            if self._resources.busy or self._resources.finished > finished:
                quiet, finished, last_answer = 0, self._resources.finished, self._spent
        text = str(await tab.evaluate(_SERIALISE, MAX_BODY))
        if self._destination:
            refresh = (
                f'<meta http-equiv="refresh" content="0; url={html.escape(self._destination)}">'
            )
            text = text.replace("</head>", f"{refresh}</head>", 1)
        if len(body := text.encode(errors="replace")) > MAX_BODY:
            raise FetchError(Cause.TOO_LARGE, f"over {MAX_BODY:,} bytes rendered")
        return body

    async def _answer(self, route: Route, asked: BrowserRequest) -> None:
        with suppress(Error):  # the tab may have closed in the meantime
            if asked.is_navigation_request():
                await self._navigate(route, asked)
            elif asked.resource_type == "stylesheet":  # bundlers stop when a style fails to load
                await route.fulfill(content_type="text/css", body="")
            elif response := await self._load(asked):
                await route.fulfill(
                    status=response.status, headers=_script_headers(response), body=response.body
                )
            else:
                await route.abort()

    async def _navigate(self, route: Route, asked: BrowserRequest) -> None:
        if not self._is_served:
            self._is_served = True
            text = decode(self._page.body, self._page.headers.get("content-type"), self._page.url)
            await route.fulfill(content_type="text/html; charset=utf-8", body=text)
            return
        with suppress(Error):  # a pop-up has no frame yet
            if self._tab and asked.frame == self._tab.main_frame and asked.method == "GET":
                target = resolve(asked.url, "")
                self._destination = target if target != self._page.url else self._destination
        await route.fulfill(status=204)  # leaves the document in place

    async def _load(self, asked: BrowserRequest) -> Response | None:
        url, body = resolve(asked.url, ""), asked.post_data_buffer
        if (
            not url
            or asked.resource_type not in ("script", "xhr", "fetch")
            or asked.method not in ("GET", "POST")
            or len(body or b"") > MAX_POST
        ):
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
        return await self._resources.load(request, is_script=asked.resource_type == "script")


def _script_headers(response: Response) -> dict[str, str]:
    """Return the headers that scripts read, such as a total count, and none that act."""
    return {
        name: value
        for name, value in response.headers.items()
        if name.startswith(("content-type", "content-range", "x-")) and value.isascii()
    }
