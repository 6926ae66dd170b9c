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
    Setting,
    UnavailableError,
    UsageError,
    WhodoesError,
    missing_extra,
)
from whodoes.pipeline.workers.slices import (
    ForwardedWarning,
    JobSpec,
    SliceRunner,
    WarningForwarder,
    WorkSlice,
)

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


class DaskCluster:
    """A connection to a scheduler, with at most one running slice for each worker."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise missing_extra(Setting("cluster"), "cluster") from error
        self._new_client = partial(Client, address, set_as_default=False, name="whodoes")
        self._address = address
        self._running: dict[int, Any] = {}
        self._failures = 0
        self._was_empty = False
        self._reported: set[str] = set()
        try:
            self._client = self._connect(_CONNECT_SECONDS)
        except ValueError as error:
            raise UsageError(
                f"{address!r} is no scheduler's address. Give it as tcp://HOST:PORT."
            ) from error
        except _NO_ANSWER as error:
            raise UnavailableError(
                "No Dask scheduler answers at %s. Start one, or check %s.",
                address,
                Setting("cluster"),
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    @property
    def indexes(self) -> set[int]:
        """Of the slices that are still running."""
        return set(self._running)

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

    def send(self, spec: JobSpec, work: WorkSlice) -> None:
        work = replace(work, seconds=min(work.seconds, SLICE_SECONDS))
        key = f"whodoes-{work.task}-{secrets.token_hex(8)}"
        with suppress(Exception):  # `size` is about to find the scheduler gone
            hidden = _HiddenSpec(pickle.dumps(spec))
            self._running[work.index] = self._client.submit(
                _run_slice, hidden, work, key=key, pure=False
            )

    def collect(self) -> dict[int, bool]:
        """Return the indexes of the slices that have ended, and whether each left more to do."""
        ended = {index: future for index, future in self._running.items() if future.done()}
        self._running = {
            index: future for index, future in self._running.items() if index not in ended
        }
        return {index: self._result(future) for index, future in ended.items()}

    def drain(self, seconds: float) -> None:
        """Give the running slices a little time to end."""
        give_up_at = time.monotonic() + seconds
        while time.monotonic() < give_up_at and not all(f.done() for f in self._running.values()):
            time.sleep(0.1)
        self._running.clear()

    def _result(self, future: Any) -> bool:
        from distributed import KilledWorker

        try:
            more, warnings = future.result(_CONNECT_SECONDS)
        except (KilledWorker, CancelledError, OSError):
            return True
        except CatalogBusyError as error:
            if str(error) not in self._reported:
                self._reported.add(str(error))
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
        for warning in warnings:
            log.log(*warning)
        return bool(more)

    def _connect(self, seconds: float) -> Any:
        """Connect in a thread: Dask waits for ever on a port that accepts and never answers."""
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
        self._running.clear()
        self._close()
        try:
            self._client = self._connect(RECONNECT_SECONDS)
        except _NO_ANSWER as error:
            raise ClusterLostError(f"The scheduler at {self._address} has gone.") from error

    def _close(self) -> None:
        with suppress(OSError):  # a frozen scheduler does not answer
            self._client.close(timeout=_CONNECT_SECONDS)


class _HiddenSpec:
    """Dask logs a failed task's arguments, and a job spec may hold passwords."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed


def _new_runner(hidden: _HiddenSpec) -> SliceRunner:
    """Give up soon, so that the command can say that this machine cannot reach the database."""
    spec = pickle.loads(hidden.packed)
    with suppress(CatalogBusyError):
        return SliceRunner(spec)
    time.sleep(_RETRY_SECONDS)
    return SliceRunner(spec)


def _run_slice(hidden: _HiddenSpec, work: WorkSlice) -> tuple[bool, list[ForwardedWarning]]:
    """Runs on a Dask worker, which keeps the idle runners of the latest run."""
    from distributed import get_worker

    kept = vars(get_worker())
    if kept.get("whodoes", (None,))[0] != hidden.packed:
        kept["whodoes"] = hidden.packed, []
    idle: list[SliceRunner] = kept["whodoes"][1]
    try:
        runner = idle.pop()
    except IndexError:
        runner = _new_runner(hidden)
    warnings: list[ForwardedWarning] = []
    forwarder, ours = WarningForwarder(warnings.append), logging.getLogger("whodoes")
    ours.addHandler(forwarder)
    try:
        more = runner.run(work, threading.Event())
    finally:
        ours.removeHandler(forwarder)
    idle.append(runner)
    return more, warnings
