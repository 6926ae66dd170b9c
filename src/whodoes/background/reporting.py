"""A job's side of the board: it posts progress and warnings, and looks for the word to stop."""

import _thread
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from whodoes.background.board import Board
from whodoes.background.uploads import without_folders
from whodoes.jobs.progress import Progress

MAX_NOTES = 50

_TICK_SECONDS = 0.25


class Reporter(logging.Handler):
    """Gathers what the work says. A thread posts it, so that the work never waits for the board."""

    def __init__(self, board: Board, job_id: int) -> None:
        super().__init__(logging.INFO)
        self.board = board
        self._job_id = job_id
        self._news: dict[str, Any] = {"notes": []}
        self._posted = dict(self._news)

    def progress(self, progress: Progress) -> None:
        self._news |= {"stage": progress.stage, "done": progress.done, "total": progress.total}

    def run_began(self, run_id: int) -> None:
        self._news["run_id"] = run_id

    def emit(self, record: logging.LogRecord) -> None:
        note = without_folders(record.getMessage())
        self._news["notes"] = [*self._news["notes"], note][-MAX_NOTES:]

    @contextmanager
    def posting(self) -> Iterator[None]:
        """Within the block, a request to stop arrives as Ctrl-C does."""
        logger, over = logging.getLogger("whodoes"), threading.Event()
        logger.setLevel(logging.INFO)
        logger.addHandler(self)
        thread = threading.Thread(target=self._keep_posting, args=(over,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()
            logger.removeHandler(self)
            self._post()

    def _keep_posting(self, over: threading.Event) -> None:
        while not over.wait(_TICK_SECONDS):
            self._post()
            if (job := self.board.get(self._job_id)) and job.stopping:
                _thread.interrupt_main()
                return

    def _post(self) -> None:
        if (news := dict(self._news)) != self._posted:
            self.board.change(self._job_id, **news)
            self._posted = news
