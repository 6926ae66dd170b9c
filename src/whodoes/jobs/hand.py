"""The program of a worker process. `processes` starts it and reads its answers."""

import json
import logging
import os
import pickle
import sys
import threading
from contextlib import suppress
from typing import TextIO

from whodoes.catalog.patience import Patience
from whodoes.errors import WhodoesError
from whodoes.jobs.shifts import Hand


class _ToParent(logging.Handler):
    def __init__(self, pipe: TextIO) -> None:
        super().__init__(logging.WARNING)
        self._pipe = pipe

    def emit(self, record: logging.LogRecord) -> None:
        self.send(record.levelno, record.getMessage())

    def send(self, kind: int | str, text: str) -> None:
        with suppress(OSError):  # the parent may be gone
            os.write(self._pipe.fileno(), f"{json.dumps([kind, text])}\n".encode())


def main() -> None:
    parent, sys.stdout = _ToParent(sys.stdout), sys.stderr
    try:
        sys.path[:] = pickle.load(sys.stdin.buffer)
        order, shift = pickle.load(sys.stdin.buffer)
    except EOFError:  # the parent has died first
        return
    logging.getLogger("whodoes").handlers = [parent]
    logging.getLogger("whodoes").propagate = False
    stop = threading.Event()
    # On Windows, loading a library blocks for as long as a thread waits on standard input itself.
    from_parent = os.dup(sys.stdin.fileno())
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())

    def await_dismissal() -> None:
        os.read(from_parent, 1)
        stop.set()

    threading.Thread(target=await_dismissal, daemon=True).start()
    try:
        Patience(stop)(lambda: Hand(order)).work(shift, stop)
    except WhodoesError as error:
        parent.send(type(error).__name__, str(error))


if __name__ == "__main__":
    main()
