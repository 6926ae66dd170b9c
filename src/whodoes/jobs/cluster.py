"""Workers on a Dask cluster. Dask places, restarts and adds them; the catalog holds all state.

Dask cannot cancel a running task, and gives one up when its worker has died four times. So the
work goes out in short slices, and each that ends is followed by a new one.
"""

import logging
import pickle
import secrets
import threading
import time
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Self

from whodoes.errors import (
    CatalogBusyError,
    UnavailableError,
    UsageError,
    WhodoesError,
    missing_extra,
)
from whodoes.jobs.shifts import Hand, Order, Shift

log = logging.getLogger(__name__)

SLICE_SECONDS = 30.0
"""After this a slice starts no new request, so with the default timeout it ends within 60 s."""
RECONNECT_SECONDS = 20.0

_CONNECT_SECONDS = 10
_RETRY_SECONDS = 5
_MAX_FAILURES = 5
_NO_ANSWER = (OSError, TypeError, RuntimeError)


class ClusterLostError(UnavailableError):
    """The scheduler has gone, and has not come back."""


class Cluster:
    """A connection to a scheduler, with at most one slice out for each place."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise missing_extra("--cluster", "cluster") from error
        self._new_client = partial(Client, address, set_as_default=False, name="whodoes")
        self._address = address
        self._out: dict[int, Any] = {}
        self._failures = 0
        self._was_empty = False
        self._complaints: set[str] = set()
        try:
            self._client = self._connect(_CONNECT_SECONDS)
        except ValueError as error:
            raise UsageError(
                f"{address!r} is no scheduler's address. Give it as tcp://HOST:PORT."
            ) from error
        except _NO_ANSWER as error:
            raise UnavailableError(
                f"No Dask scheduler answers at {address}. Start one, or check --cluster."
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    @property
    def places(self) -> set[int]:
        """Those whose slice is still out."""
        return set(self._out)

    def size(self) -> int:
        """Return the number of workers. Raise `ClusterLostError` without a scheduler."""
        size = None
        with suppress(Exception):  # Dask raises a bare one when its client has been closed
            if self._client.status == "running":
                size = len(self._client.nthreads(callback_timeout=RECONNECT_SECONDS))
        if size is None:
            self._reconnect()
            return 0
        if not size and not self._was_empty:
            log.warning("The cluster has no worker. Waiting for one.")
        self._was_empty = not size
        return size

    def send(self, order: Order, shift: Shift) -> None:
        shift = replace(shift, seconds=min(shift.seconds, SLICE_SECONDS))
        key = f"whodoes-{shift.duty}-{secrets.token_hex(8)}"
        with suppress(Exception):  # `size` is about to find the scheduler gone
            sealed = _Sealed(pickle.dumps(order))
            self._out[shift.place] = self._client.submit(_slice, sealed, shift, key=key, pure=False)

    def collect(self) -> dict[int, bool]:
        """Return the places whose slice has ended, and whether each left more to do."""
        ended = {place: future for place, future in self._out.items() if future.done()}
        self._out = {place: future for place, future in self._out.items() if place not in ended}
        return {place: self._result(future) for place, future in ended.items()}

    def drain(self, seconds: float) -> None:
        """Give the slices that are out a little time to end."""
        give_up_at = time.monotonic() + seconds
        while time.monotonic() < give_up_at and not all(f.done() for f in self._out.values()):
            time.sleep(0.1)
        self._out.clear()

    def _result(self, future: Any) -> bool:
        from distributed import KilledWorker

        try:
            more, warnings = future.result(_CONNECT_SECONDS)
        except (KilledWorker, CancelledError, OSError):
            return True
        except CatalogBusyError as error:
            if str(error) not in self._complaints:
                self._complaints.add(str(error))
                log.warning("A worker of the cluster stays idle. %s", error)
            return False
        except WhodoesError:
            raise
        except Exception as error:
            self._failures += 1
            if self._failures < _MAX_FAILURES:
                return True
            raise UnavailableError(
                f"The cluster's workers keep failing ({error!r}). Check that each has this "
                "version of whodoes, with the 'cluster' extra."
            ) from error
        self._failures = 0
        for text in warnings:
            log.warning("%s", text)
        return bool(more)

    def _connect(self, seconds: float) -> Any:
        """Dask waits for ever on a port that takes the call and says nothing."""
        client: Future[Any] = Future()

        def call() -> None:
            try:
                client.set_result(self._new_client(timeout=seconds))
            except Exception as error:
                client.set_exception(error)

        threading.Thread(target=call, daemon=True).start()
        return client.result(2 * seconds)

    def _reconnect(self) -> None:
        log.warning("The scheduler has gone. Waiting %d s for it.", RECONNECT_SECONDS)
        self._out.clear()
        self._close()
        try:
            self._client = self._connect(RECONNECT_SECONDS)
        except _NO_ANSWER as error:
            raise ClusterLostError(f"The scheduler at {self._address} has gone.") from error

    def _close(self) -> None:
        with suppress(OSError):  # a frozen scheduler does not take leave
            self._client.close(timeout=_CONNECT_SECONDS)


class _Sealed:
    """Dask logs a failed task's arguments, and an order may hold passwords."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed


class _Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.texts: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.texts.append(record.getMessage())


def _new_hand(sealed: _Sealed) -> Hand:
    """Give up soon, so that the command can say that this machine cannot reach the database."""
    order = pickle.loads(sealed.packed)
    with suppress(CatalogBusyError):
        return Hand(order)
    time.sleep(_RETRY_SECONDS)
    return Hand(order)


def _slice(sealed: _Sealed, shift: Shift) -> tuple[bool, list[str]]:
    """Runs on a Dask worker, which keeps the idle hands of the latest run."""
    from distributed import get_worker

    kept = vars(get_worker())
    if kept.get("whodoes", (None,))[0] != sealed.packed:
        kept["whodoes"] = sealed.packed, []
    idle: list[Hand] = kept["whodoes"][1]
    try:
        hand = idle.pop()
    except IndexError:
        hand = _new_hand(sealed)
    warnings, ours = _Warnings(), logging.getLogger("whodoes")
    ours.addHandler(warnings)
    try:
        more = hand.work(shift, threading.Event())
    finally:
        ours.removeHandler(warnings)
    idle.append(hand)
    return more, warnings.texts
