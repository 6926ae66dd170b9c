"""Per-host rate limiting, with adaptive backoff."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from whodoes.fetch.headers import retry_after
from whodoes.fetch.response import Response

_MAX_SLOWDOWN = 4
_MAX_LATENCY = 10.0
_MIN_SECONDS = 0.25  # seconds: a lower latency is ignored, and backoff starts from here


def is_overloaded(status: int) -> bool:
    """Whether an HTTP status is a temporary failure, worth retrying."""
    return status in (408, 425, 429) or (status >= 500 and status not in (501, 505))


class RateLimiter:
    """One request at a time, then a pause that grows when the host is slow or failing."""

    def __init__(self, delay: float) -> None:
        self.crawl_delay = 0.0
        self._delay = delay
        self._latency = 0.0
        self._slowdown = 1.0
        self._answered_at = -float("inf")
        self._held_until = 0.0
        self._lock = asyncio.Lock()

    @property
    def pause(self) -> float:
        # Pausing for as long as a response took keeps our load on the host below 50%.
        latency = self._latency if self._latency > _MIN_SECONDS else 0.0
        backoff = max(self._delay, _MIN_SECONDS) * self._slowdown if self._slowdown > 1 else 0.0
        return max(self._delay, self.crawl_delay, latency, backoff)

    @property
    def wait(self) -> float:
        """Seconds until the next request may start."""
        return max(0.0, max(self._answered_at + self.pause, self._held_until) - time.monotonic())

    def hold(self, seconds: float) -> None:
        """Allow no request for this many seconds."""
        self._held_until = max(self._held_until, time.monotonic() + seconds)

    def begin_pause(self) -> None:
        self._answered_at = time.monotonic()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait until a request is allowed, and hold the host's lock while it runs."""
        async with self._lock:
            while wait := self.wait:  # noqa: ASYNC110 (the wait may grow meanwhile)
                await asyncio.sleep(wait)
            try:
                yield
            finally:
                self.begin_pause()

    def observe(self, response: Response) -> None:
        """Adapt the pause to a response's latency, status and Retry-After header."""
        self._latency = (self._latency + min(response.elapsed, _MAX_LATENCY)) / 2
        if is_overloaded(response.status):
            self.slow_down()
        else:
            self._slowdown = max(1.0, self._slowdown * 0.7)
        if response.status >= 300 and (seconds := retry_after(response)):
            self.hold(seconds)

    def slow_down(self) -> None:
        self._slowdown = min(self._slowdown * 2, _MAX_SLOWDOWN)
