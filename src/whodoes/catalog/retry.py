"""Retrying after a locked catalog, a collision between workers, or a restart of the server."""

import logging
import random
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from whodoes.errors import CatalogBusyError

log = logging.getLogger(__name__)
T = TypeVar("T")

PATIENCE_SECONDS = 300

_FIRST_PAUSE, _LAST_PAUSE = 0.01, 2.0


class Retry:
    """Runs a job again while the catalog is busy, with exponential backoff.

    The time limit counts from the first failure, since a job may run for longer than that. It
    spans jobs: once it has passed, each gets one try until one succeeds.
    """

    def __init__(self, stop: threading.Event | None = None) -> None:
        self._stop = stop or threading.Event()
        self._give_up_at: float | None = None

    def __call__(self, job: Callable[[], T]) -> T:
        pause = _FIRST_PAUSE
        while True:
            try:
                result = job()
            except CatalogBusyError as error:
                self._give_up_at = self._give_up_at or time.monotonic() + PATIENCE_SECONDS
                if time.monotonic() > self._give_up_at or self._stop.is_set():
                    raise
                if pause < _LAST_PAUSE <= 2 * pause:
                    log.warning("%s Trying again for %d s.", error, PATIENCE_SECONDS)
                self._stop.wait(pause * random.random())  # so that two do not collide again
                pause = min(2 * pause, _LAST_PAUSE)
            else:
                self._give_up_at = None
                return result
