"""More workers on this machine, each in a process of its own.

A worker reads its shift from standard input, so that no password shows in the list of processes,
and stops when that closes, so that it never outlives its parent. It answers with log records.
"""

import json
import logging
import pickle
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from whodoes import errors
from whodoes.errors import WhodoesError
from whodoes.jobs.shifts import Order, Shift

log = logging.getLogger(__name__)

MAX_RESTARTS = 5

_GRACE_SECONDS = 10


class Processes:
    """Runs shifts, and starts again any whose process dies.

    The first `ahead` processes start at once, so that they load while their parent does.
    """

    def __init__(self, ahead: int) -> None:
        self._idle = [_Process() for _ in range(ahead)]
        self._running: dict[Shift, tuple[Order, _Process]] = {}
        self._restarts: Counter[Shift] = Counter()

    def close(self) -> None:
        _end(self._idle)

    @contextmanager
    def working(self, order: Order, shifts: list[Shift]) -> Iterator[None]:
        try:
            for shift in shifts:
                self._start(order, shift)
            yield
        finally:
            _end([process for _, process in self._running.values()])
            self._running.clear()

    def _start(self, order: Order, shift: Shift) -> None:
        process = self._idle.pop() if self._idle else _Process()
        process.assign(order, shift)
        self._running[shift] = order, process

    def tend(self) -> bool:
        """Raise a worker's error here. Return whether any is still at work."""
        for shift, (order, process) in list(self._running.items()):
            if (status := process.status) is None:
                continue
            del self._running[shift]
            if error := process.finish():
                raise error
            if status:
                self._restarts[shift] += 1
                again = self._restarts[shift] <= MAX_RESTARTS
                sequel = "Starting another" if again else "The others take over"
                log.warning("Worker %d has died (status %d). %s.", shift.place + 1, status, sequel)
                if again:
                    self._start(order, shift)
        return bool(self._running)


def _end(processes: list["_Process"]) -> None:
    for process in processes:
        process.dismiss()
    for process in processes:
        process.finish()


class _Process:
    def __init__(self) -> None:
        self._error: WhodoesError | None = None
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "whodoes.jobs.hand"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Ctrl-C is for the parent alone, which then dismisses its workers.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._sent = threading.Event()
        self._talk: threading.Thread | None = None

    def assign(self, order: Order, shift: Shift) -> None:
        orders = pickle.dumps(sys.path) + pickle.dumps((order, shift))
        self._talk = threading.Thread(target=self._converse, args=(orders,), daemon=True)
        self._talk.start()

    @property
    def status(self) -> int | None:
        return self._process.poll()

    def dismiss(self) -> None:
        assert self._process.stdin
        if not self._sent.is_set():
            self._process.kill()
        with suppress(OSError):
            self._process.stdin.close()

    def finish(self) -> WhodoesError | None:
        self.dismiss()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        self._process.kill()
        self._process.wait()
        if self._talk:
            self._talk.join()
        elif self._process.stdout:
            self._process.stdout.close()
        return self._error

    def _converse(self, orders: bytes) -> None:
        assert self._process.stdin
        assert self._process.stdout
        with suppress(OSError, ValueError):  # it has died or been dismissed already
            self._process.stdin.write(orders)
            self._process.stdin.flush()
            self._sent.set()
        with self._process.stdout as lines:
            for line in lines:
                with suppress(ValueError):  # the half of a line that a kill leaves
                    kind, text = json.loads(line)
                    if isinstance(kind, int):
                        log.log(kind, "%s", text)
                    else:
                        self._error = getattr(errors, kind, WhodoesError)(text)
