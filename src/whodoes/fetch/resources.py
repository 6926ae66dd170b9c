"""Loading the scripts and data of a rendered page through the crawl's fetch, within limits."""

import asyncio
from collections import OrderedDict
from dataclasses import replace
from typing import Literal, NamedTuple

from whodoes.fetch.response import Cause, Fetch, FetchError, Request, Response
from whodoes.urls import origin_of

MAX_REQUESTS = 100
MAX_STEP_REQUESTS = 20
"""For each click or scroll, in place of what was left."""
MAX_POST = 2**20
MAX_REDIRECTS = 5
MAX_PAGE_BYTES = 50 * 2**20
MAX_CACHE_BYTES = 64 * 2**20


Purpose = Literal["code", "data", "document"]
"""Code is a script or a style sheet. A document is a page that a click leads to."""


class Exchange(NamedTuple):
    """A request that the page made, and what became of it."""

    url: str
    purpose: Purpose
    answer: Response | FetchError


class ScriptCache:
    """The scripts used most recently, so that a site serves them once and not for every page."""

    def __init__(self) -> None:
        self._scripts: OrderedDict[tuple[str, str], Response] = OrderedDict()
        self._size = 0

    def get(self, origin: str, url: str) -> Response | None:
        if script := self._scripts.get((origin, url)):
            self._scripts.move_to_end((origin, url))
        return script

    def put(self, origin: str, url: str, script: Response) -> None:
        if (origin, url) not in self._scripts:
            self._scripts[origin, url] = script
            self._size += _cached_size(script)
        while self._size > MAX_CACHE_BYTES:
            self._size -= _cached_size(self._scripts.popitem(last=False)[1])


class Resources:
    """Loads the scripts and data of one page."""

    def __init__(self, page_url: str, fetch: Fetch, scripts: ScriptCache) -> None:
        self._origin = origin_of(page_url)
        self._fetch = fetch
        self._scripts = scripts
        self._loads: dict[Request, asyncio.Task[Response | None]] = {}
        self._earlier: list[asyncio.Task[Response | None]] = []
        self._requests_left, self._bytes = MAX_REQUESTS, 0
        self._exchanges: list[Exchange] = []
        self.steps = 0
        self.finished = 0
        """How many different things have been loaded or refused."""
        self.failure: Exception | None = None
        """What `fetch` raised other than a refusal, such as a full disk."""

    @property
    def busy(self) -> bool:
        return not all(task.done() for task in (*self._earlier, *self._loads.values()))

    def begin_step(self, fetch: Fetch) -> None:
        """Renew the limits, and forget the answers: a server may count the pages by itself."""
        self._earlier = [x for x in (*self._earlier, *self._loads.values()) if not x.done()]
        self._loads, self._fetch = {}, fetch
        self._requests_left, self._bytes = MAX_STEP_REQUESTS, 0
        self.steps += 1

    def take_exchanges(self) -> list[Exchange]:
        """Return the requests that have ended since the last call."""
        taken, self._exchanges = self._exchanges, []
        return taken

    async def load(self, request: Request, purpose: Purpose) -> Response | None:
        """Return the answer, or None if refused. A page that polls is answered from memory."""
        if request not in self._loads:
            if len(self._loads) >= 10 * MAX_REQUESTS:
                return None
            self._loads[request] = asyncio.create_task(self._load(request, purpose))
        await asyncio.wait([task := self._loads[request]])
        return None if task.cancelled() else task.result()

    async def close(self) -> None:
        self._requests_left = 0
        for task in (tasks := [*self._earlier, *self._loads.values()]):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _load(self, request: Request, purpose: Purpose) -> Response | None:
        try:
            if purpose == "code" and (script := self._scripts.get(self._origin, request.url)):
                return script
            response = await self._follow(request)
            if purpose == "code" and response.status == 200:
                self._scripts.put(self._origin, request.url, response)
            if purpose != "code" and not self._may_read(response):
                raise FetchError(Cause.REFUSED, "another origin's data")
        except FetchError as error:
            self._exchanges.append(Exchange(request.url, purpose, error))
            return None
        except Exception as error:
            self.failure = error
            return None
        else:
            self._exchanges.append(Exchange(request.url, purpose, response))
            return response
        finally:
            self.finished += 1

    async def _follow(self, request: Request) -> Response:
        """Follow redirects here, since the browser would do so without asking."""
        for _ in range(1 + MAX_REDIRECTS):
            is_spent = self._requests_left <= 0 or self._bytes >= MAX_PAGE_BYTES
            if is_spent or len(request.body or b"") > MAX_POST:
                raise FetchError(Cause.TOO_LARGE, "the page asks for too much")
            self._requests_left -= 1
            response = await self._fetch(request)
            self._bytes += len(response.body)
            if self._bytes > MAX_PAGE_BYTES:
                raise FetchError(Cause.TOO_LARGE, "the page asks for too much")
            if not 300 <= response.status < 400:
                return response
            if not (url := response.target):
                break
            if origin_of(url) != origin_of(request.url):
                headers = {"origin": self._origin, "referer": f"{self._origin}/"}
                request = replace(request, headers=headers)
            if response.status not in (307, 308):
                request = replace(request, method="GET", body=None)
            request = replace(request, url=url)
        raise FetchError(Cause.MALFORMED, "its redirects lead nowhere")

    def _may_read(self, response: Response) -> bool:
        """The same-origin policy, which Playwright waives for the answers that it is handed."""
        shared_with = response.headers.get("access-control-allow-origin")
        return origin_of(response.url) == self._origin or shared_with in ("*", self._origin)


def _cached_size(script: Response) -> int:
    return len(script.body) + 4096  # with its headers, so that empty scripts are bounded too
