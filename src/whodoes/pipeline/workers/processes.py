"""More workers on this machine, each in a process of its own.

A worker stops when its standard input closes, so it never outlives its parent. It sends its
warnings, and the error that ends it, through its standard output.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from whodoes.catalog.retry import Retry
from whodoes.errors import WhodoesError
from whodoes.pipeline.workers.launcher import packed, start_process
from whodoes.pipeline.workers.slices import (
    ForwardedWarning,
    JobSpec,
    SliceRunner,
    WarningForwarder,
    WorkSlice,
)

log = logging.getLogger(__name__)

MAX_RESTARTS = 5
_GRACE_SECONDS = 10


class WorkerProcesses:
    """Runs work slices, and restarts any whose process dies.

    The first `prestarted` processes start at once, so that they load while their parent does.
    """

    def __init__(self, prestarted: int) -> None:
        self._idle = [_WorkerProcess() for _ in range(prestarted)]
        self._running: dict[WorkSlice, tuple[JobSpec, _WorkerProcess]] = {}
        self._restarts: Counter[WorkSlice] = Counter()

    def close(self) -> None:
        _stop_all(self._idle)

    @contextmanager
    def working(self, spec: JobSpec, slices: list[WorkSlice]) -> Iterator[None]:
        try:
            for work in slices:
                self._start(spec, work)
            yield
        finally:
            _stop_all([process for _, process in self._running.values()])
            self._running.clear()

    def _start(self, spec: JobSpec, work: WorkSlice) -> None:
        process = self._idle.pop() if self._idle else _WorkerProcess()
        process.assign(spec, work)
        self._running[work] = spec, process

    def poll(self) -> bool:
        """Raise a worker's error here. Return whether any is still running."""
        for work, (spec, process) in list(self._running.items()):
            if (status := process.status) is None:
                continue
            del self._running[work]
            if error := process.wait():
                raise error
            if status:
                self._restarts[work] += 1
                again = self._restarts[work] <= MAX_RESTARTS
                remedy = "Starting another" if again else "The others take over"
                log.warning("Worker %d has died (status %d). %s.", work.index + 1, status, remedy)
                if again:
                    self._start(spec, work)
        return bool(self._running)


def _stop_all(processes: list["_WorkerProcess"]) -> None:
    for process in processes:
        process.ask_to_stop()
    for process in processes:
        process.wait()


class _WorkerProcess:
    def __init__(self) -> None:
        self._error: WhodoesError | None = None
        self._process = start_process(preload=__name__)
        self._sent = threading.Event()
        self._thread: threading.Thread | None = None

    def assign(self, spec: JobSpec, work: WorkSlice) -> None:
        task = packed(partial(_run_slice, spec, work))
        self._thread = threading.Thread(target=self._communicate, args=(task,), daemon=True)
        self._thread.start()

    @property
    def status(self) -> int | None:
        return self._process.poll()

    def ask_to_stop(self) -> None:
        assert self._process.stdin
        if not self._sent.is_set():
            self._process.kill()
        with suppress(OSError):
            self._process.stdin.close()

    def wait(self) -> WhodoesError | None:
        """Stop it, by force if it takes too long. Return the error that ended it, if any."""
        self.ask_to_stop()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        self._process.kill()
        self._process.wait()
        if self._thread:
            self._thread.join()
        elif self._process.stdout:
            self._process.stdout.close()
        return self._error

    def _communicate(self, task: bytes) -> None:
        assert self._process.stdin
        assert self._process.stdout
        with suppress(OSError, ValueError):  # it has died, or was stopped
            self._process.stdin.write(task)
            self._process.stdin.flush()
            self._sent.set()
        # A kill may leave half a message.
        with self._process.stdout as pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                message = pickle.load(pipe)
                if isinstance(message, WhodoesError):
                    self._error = message
                else:
                    log.log(*message)


def _run_slice(spec: JobSpec, work: WorkSlice) -> None:
    """The worker's side."""
    # The pipes move to other descriptors. A library may print to standard output, and on Windows,
    # loading one blocks for as long as a thread waits on standard input.
    from_parent, to_parent = os.dup(sys.stdin.fileno()), os.dup(sys.stdout.fileno())
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    stop = threading.Event()

    def send(message: ForwardedWarning | WhodoesError) -> None:
        with suppress(OSError):  # the parent may be gone
            os.write(to_parent, pickle.dumps(message))

    def stop_when_closed() -> None:
        os.read(from_parent, 1)
        stop.set()

    ours = logging.getLogger("whodoes")
    ours.handlers, ours.propagate = [WarningForwarder(send)], False
    threading.Thread(target=stop_when_closed, daemon=True).start()
    try:
        Retry(stop)(lambda: SliceRunner(spec)).run(work, stop)
    except WhodoesError as error:
        send(error)
