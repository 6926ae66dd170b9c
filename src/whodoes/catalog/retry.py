"""Retrying after a locked catalog, a collision between workers, or a restart of the server."""

import logging
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_random_exponential

from whodoes.errors import CatalogBusyError

log = logging.getLogger(__name__)
T = TypeVar("T")

RETRY_SECONDS = 300

_WARN_AT_ATTEMPT = 8  # after about a second


class Retry:
    """Runs a job again while the catalog is busy, with exponential backoff.

    The time limit counts from the first failure, since a job may run for longer than that. It
    spans jobs: once it has passed, each gets one try until one succeeds.
    """

    def __init__(self, stop: threading.Event | None = None) -> None:
        self._stop = stop or threading.Event()
        self._give_up_at: float | None = None
        self._retrying = Retrying(
            retry=retry_if_exception_type(CatalogBusyError),
            wait=wait_random_exponential(multiplier=0.01, max=2),
            stop=self._must_stop,
            before_sleep=_warn,
            reraise=True,
        )

    def __call__(self, job: Callable[[], T]) -> T:
        result = self._retrying(job)
        self._give_up_at = None
        return result

    def _must_stop(self, _: RetryCallState) -> bool:
        self._give_up_at = self._give_up_at or time.monotonic() + RETRY_SECONDS
        return time.monotonic() > self._give_up_at or self._stop.is_set()


def _warn(state: RetryCallState) -> None:
    if state.attempt_number == _WARN_AT_ATTEMPT and state.outcome:
        log.warning("%s Trying again for %d s.", state.outcome.exception(), RETRY_SECONDS)
