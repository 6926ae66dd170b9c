"""Clicking and scrolling through a listing in the browser, until it shows nothing new.

docs/how-to/hidden-members.md states the rules and the limits.
"""

import io
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol

from whodoes.extract import Extraction
from whodoes.extract.barriers import Barrier
from whodoes.extract.capture import Capture
from whodoes.extract.html.controls import MARK, Controls
from whodoes.extract.registry import find_reader, html_reader
from whodoes.fetch.resources import Exchange
from whodoes.fetch.response import Cause, Fetch, FetchError, Request, Response
from whodoes.files import decode
from whodoes.urls import host_of, site_of

if TYPE_CHECKING:
    from whodoes.fetch.tab import Tab

MAX_STEPS = 1000
MAX_REQUESTING_STEPS = 200
MAX_CAPTURE_BYTES = 50 * 2**20
HTML = "text/html; charset=utf-8"

_MAX_REPEATS = 3
"""A control is given up after so many steps in a row that only show known businesses."""
_MAX_IDLE_SCROLLS = 25
_PAST_THE_END = (400, 404, 410, 416)
_MARKS = re.compile(rf' {MARK}="\d+"'.encode())
_Keys = frozenset[tuple[object, ...]]


class Refused(FetchError):  # noqa: N818
    """The crawl does not make a request that a page asks for."""

    def __init__(self, barrier: str) -> None:
        super().__init__(Cause.REFUSED, barrier)
        self.barrier = barrier


class Budget(Protocol):
    def has_time(self) -> bool: ...

    async def spend_page(self) -> bool: ...


@dataclass(frozen=True, slots=True)
class Earlier:
    """How far the last visit to a page came."""

    steps: int = 0
    barrier: Barrier | None = None


class _Ended(Exception):  # noqa: N818
    """No further step may be taken."""


class Explorer:
    """Collects the views of one page, and the JSON behind them."""

    def __init__(
        self,
        tab: "Tab",
        page: Response,
        read: Callable[[Response], Awaitable[Extraction | None]],
        fetch: Callable[[Request, Callable[[], Awaitable[None]]], Awaitable[Response]],
        budget: Budget,
        earlier: Earlier,
    ) -> None:
        """`fetch` calls its second argument before it sends a request."""
        self._tab, self._page, self._read = tab, page, read
        self._fetch: Fetch = lambda request: fetch(request, self._charge)
        self._budget, self._earlier = budget, earlier
        self._views: list[tuple[bytes, _Keys]] = []
        self._replies: dict[bytes, str] = {}
        self._seen: set[tuple[object, ...]] = set()
        self._states: set[_Keys] = set()
        self._sources: set[str] = set()
        """The endpoints that have answered when the list grew."""
        self._html = b""
        self._view: Extraction | None = None
        self._batches: list[int] = []
        """How many businesses the first view showed, and each step added."""
        self._steps = self._requesting = self._repeats = self._total = 0
        self._is_charged = False
        self._barrier: str | None = None

    @property
    def is_plain(self) -> bool:
        """Whether the page is no listing, so that its last view says all."""
        return not (self._is_listing or self._replies or self._barrier or self._views[1:])

    @property
    def frames(self) -> tuple[str, ...]:
        return self._controls.frames

    @property
    def _is_cut_short(self) -> bool:
        return self._barrier is not None and not (self._barrier == Barrier.STOPPED and self._steps)

    @property
    def _controls(self) -> Controls:
        return self._view.controls if self._view else Controls()

    @property
    def _is_listing(self) -> bool:
        records = self._view.records if self._view else ()
        return bool(self._controls) or any(record.kind == "card" for record in records)

    async def explore(self, as_sent: Extraction | None) -> Capture:
        """`as_sent` is the page without its scripts, which may take rows away as well."""
        if as_sent and any(record.kind == "card" for record in as_sent.records):
            self._keep(as_utf_8(self._page), _keys(as_sent))
        had = len(self._seen)
        exchanges = self._tab.resources.take_exchanges()
        await self._look(exchanges)
        self._steps = int(0 < had < len(self._seen))
        self._batches = [len(self._seen)]
        self._sources = {_endpoint(x.url) for x in exchanges if x.purpose == "data" and _is_ok(x)}
        if not any(view and view.controls.links_on for view in (as_sent, self._view)):
            try:
                await self._walk()
            except _Ended:
                pass
            except FetchError as error:
                if self._is_listing or self._steps:
                    self._stop_at(_barrier_of(error))
        self._judge_loading(exchanges)
        views = [body for body, _ in self._views] or [as_utf_8(self._page)]
        replies = [(url, body) for body, url in self._replies.items()]
        # Until the list has been seen to its end, the next visit must know how long it was.
        steps = max(self._steps, self._earlier.steps) if self._is_cut_short else self._steps
        return Capture(views, replies, steps, self._barrier)

    async def _walk(self) -> None:
        if self._is_listing or (self._view and self._view.obstacle == "needs a browser"):
            await self._tab.load_styles()
            await self._look(self._tab.resources.take_exchanges())
        await self._to_the_end()
        done: set[str] = set()
        while letter := next((x for x in self._controls.letters if x not in done), None):
            done.add(letter)
            if await self._click(self._controls.letters[letter], may_be_empty=True):
                await self._to_the_end()

    async def _to_the_end(self) -> None:
        """Scroll and click in turn. A control that brings nothing gives way to the next."""
        spent, number, self._repeats = 0, 1, 0
        dead_end = False
        while True:
            await self._scroll_down()
            controls = self._controls
            numbered = [controls.numbers[number + 1]] if number + 1 in controls.numbers else []
            if not (marks := [*controls.onward, *numbered][spent:]):
                break
            before = self._html
            if await self._click(marks[0]) and self._repeats < _MAX_REPEATS:
                number, dead_end = number + 1, False
            else:
                spent, self._repeats = spent + 1, 0
                is_inert = not (self._steps or self._is_charged) and self._html == before
                dead_end |= is_inert or self._total > len(self._seen)
        if dead_end and self._controls and not 0 < self._total <= len(self._seen):
            self._stop_at(Barrier.FAILED)

    async def _scroll_down(self) -> None:
        idle = 0
        while idle < (_MAX_IDLE_SCROLLS if self._is_listing else _MAX_REPEATS):
            self._begin_step()
            may_grow = self._controls.scrolls or not self._controls
            scrolled = await self._tab.scroll(is_patient=self._is_listing and may_grow)
            known = len(self._seen)
            if scrolled.stirred or self._is_charged:
                await self._end_step(is_click=False)
            if len(self._seen) == known and not scrolled.moved:
                return
            idle = idle + 1 if len(self._seen) == known else 0

    async def _click(self, mark: str, *, may_be_empty: bool = False) -> bool:
        self._begin_step()
        await self._tab.click(mark)
        return await self._end_step(is_click=True, may_be_empty=may_be_empty)

    def _begin_step(self) -> None:
        size = sum(len(body) for body, _ in self._views) + sum(map(len, self._replies))
        if self._tab.resources.steps >= MAX_STEPS or size > MAX_CAPTURE_BYTES:
            self._stop_at(Barrier.LIMIT)
        elif not self._budget.has_time() and (self._controls or self._steps):
            self._stop_at(Barrier.STOPPED)
        if self._barrier in (Barrier.LIMIT, Barrier.STOPPED):
            raise _Ended
        self._is_charged = False
        self._tab.resources.begin_step(self._fetch)

    async def _charge(self) -> None:
        """Count a step as a page, unless a run that was stopped has already paid for it."""
        if self._is_charged or not self._tab.resources.steps:
            return
        self._is_charged = True
        self._requesting += 1
        is_paid = self._earlier.barrier == Barrier.STOPPED and self._steps <= self._earlier.steps
        if self._requesting > MAX_REQUESTING_STEPS:
            self._stop_at(Barrier.LIMIT)
        elif not (self._budget.has_time() and (is_paid or await self._budget.spend_page())):
            self._stop_at(Barrier.STOPPED)
        if self._barrier in (Barrier.LIMIT, Barrier.STOPPED):
            raise Refused(self._barrier)

    async def _end_step(self, *, is_click: bool, may_be_empty: bool = False) -> bool:
        """Take in what a step has brought. Return whether the list has moved on."""
        exchanges, known = self._tab.resources.take_exchanges(), len(self._seen)
        has_moved = await self._look(exchanges)
        gained = len(self._seen) - known
        answered = [x for x in exchanges if x.purpose != "code" and _is_ok(x)]
        for fault in (x for x in exchanges if not _is_ok(x)):
            is_own = site_of(fault.url) == site_of(self._page.url)
            was_expected = is_click or self._controls.scrolls or self._earlier.steps > self._steps
            # Clicks and scrolls also call counters and adverts, which may fail with no loss.
            is_all_there_was = not (has_moved or answered) and (is_own or was_expected)
            if _endpoint(fault.url) in self._sources or is_all_there_was:
                self._judge(fault, is_click=is_click, may_be_empty=may_be_empty)
        if has_moved:
            self._sources.update(_endpoint(each.url) for each in answered)
            self._repeats = 0 if gained else self._repeats + is_click
        if gained:
            self._steps += 1
            self._batches.append(gained)
        return has_moved

    def _judge(self, fault: Exchange, *, is_click: bool, may_be_empty: bool) -> None:
        """Note a failed request as a barrier, unless it is how the site says that the list ends."""
        if isinstance(fault.answer, Response) and fault.answer.status in _PAST_THE_END:
            was_longer = self._earlier.steps > self._steps
            is_short = self._batches[-1] < self._batches[0]
            is_plausible = is_short or not (was_longer or (is_click and not self._steps))
            if may_be_empty or (self._total <= len(self._seen) if self._total else is_plausible):
                return
        self._stop_at(_barrier_of(fault.answer))

    def _judge_loading(self, exchanges: Sequence[Exchange]) -> None:
        """Note what failed as the page opened, if the list may be the shorter for it."""
        is_empty = not self._seen and bool(self._view and self._view.obstacle)
        for fault in (each for each in exchanges if not _is_ok(each)):
            barrier = _barrier_of(fault.answer)
            is_data = fault.purpose == "data" and site_of(fault.url) == site_of(self._page.url)
            is_cut = isinstance(fault.answer, FetchError) or fault.answer.status >= 500
            is_lost = is_data and is_cut and barrier in (Barrier.FAILED, Barrier.LIMIT)
            if (
                (is_data and is_empty)
                or (is_lost and (self._is_listing or self._replies))
                or (self._earlier.steps and not self._steps and barrier == Barrier.FAILED)
            ):
                self._stop_at(barrier)

    def _stop_at(self, barrier: str) -> None:
        if self._barrier is None or barrier in (Barrier.LIMIT, Barrier.STOPPED):
            self._barrier = barrier

    async def _look(self, exchanges: Sequence[Exchange]) -> bool:
        """Read the page and the replies. Return whether they show a new set of businesses."""
        fetched: set[tuple[object, ...]] = set()
        for each in exchanges:
            if each.purpose == "data" and isinstance(each.answer, Response) and _is_ok(each):
                fetched |= await self._take_reply(each.answer)
        if (html := await self._tab.html()) != self._html:
            self._html = html
            self._view = await self._read(replace(self._page, headers=_typed(HTML), body=html))
            self._total = max(self._total, (self._view and self._view.stated_total) or 0)
            self._keep(_MARKS.sub(b"", html), _keys(self._view))
        self._seen |= fetched
        state = _keys(self._view) | fetched
        is_new = bool(state) and state not in self._states
        self._states |= {state, _keys(self._view)}
        return is_new

    def _keep(self, body: bytes, keys: _Keys) -> None:
        """Keep a view that adds something. It replaces the last one if it holds all of that."""
        if self._views and keys >= self._views[-1][1]:
            self._views[-1] = body, keys
        elif not self._views or not all(any(k in x for _, x in self._views) for k in keys):
            self._views.append((body, keys))
        self._seen |= keys

    async def _take_reply(self, reply: Response) -> _Keys:
        text = decode(reply.body, reply.headers.get("content-type"), reply.url).lstrip()
        body, kind = text.encode(errors="replace"), "application/json"
        if not text.startswith(("{", "[")):
            return frozenset()
        if find_reader(io.BytesIO(body), reply.url, kind) in (None, html_reader()):
            return frozenset()
        found = await self._read(replace(reply, headers=_typed(kind), body=body))
        if found and found.records:
            self._replies[body] = reply.url
            self._total = max(self._total, found.stated_total or 0)
        return _keys(found)


def as_utf_8(page: Response) -> bytes:
    return decode(page.body, page.headers.get("content-type"), page.url).encode(errors="replace")


def _typed(content_type: str) -> dict[str, str]:
    return {"content-type": content_type}


def _keys(found: Extraction | None) -> _Keys:
    records = found.records if found else ()
    return frozenset(
        (record.name, record.phones[:1], record.address and record.address.text)
        for record in records
        if record.kind != "company"
    )


def _endpoint(url: str) -> str:
    return f"{host_of(url)}/{re.sub('[0-9]+', '0', url.partition('?')[0].split('/', 3)[3])}"


def _is_ok(exchange: Exchange) -> bool:
    return isinstance(exchange.answer, Response) and exchange.answer.status < 300


def private_barrier(fault: object) -> str | None:
    """Only allowing the address itself opens a private one, so that is named, and not its host."""
    if isinstance(fault, FetchError) and fault.cause == Cause.PRIVATE_ADDRESS:
        return f"{Barrier.OUTSIDE}: {fault.detail}"
    return None


def _barrier_of(answer: Response | FetchError) -> str:
    if isinstance(answer, Refused):
        return answer.barrier
    if private := private_barrier(answer):
        return private
    is_large = isinstance(answer, FetchError) and answer.cause == Cause.TOO_LARGE
    return Barrier.LIMIT if is_large else Barrier.FAILED
