"""Background jobs: each runs in a process that outlives whoever started it."""

import _thread
import logging
import pickle
import signal
import sys
import threading
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from whodoes.errors import WhodoesError, Wording, worded_log
from whodoes.pipeline.progress import Progress
from whodoes.pipeline.workers.job_store import WARNING, JobState, JobStore
from whodoes.pipeline.workers.launcher import packed, start_process
from whodoes.text.embedding_progress import watching_embedding

MAX_NOTES = 200
"""The most warnings, and the most remarks, that a job keeps. The rest go to the log."""
_TICK_SECONDS = 0.25

Task = Callable[["Reporter"], Any]
"""What a job does. It must be picklable, and return a value that JSON can hold."""


def launch(
    store: JobStore,
    kind: str,
    title: str,
    user: str,
    task: Task,
    wording: Wording = str,
    run_id: int | None = None,
) -> int:
    """Start the task in a new process, and return its job's id at once.

    The job's warnings and its error are stored as text, in the `wording` of the caller's front.
    """
    pickled = pickle.dumps((task, wording))
    job_id = store.add(kind, title, user, run_id)
    try:
        with store.log_path.open("ab") as log:
            process = start_process(log=log)
    except OSError as error:
        store.end(job_id, JobState.FAILED, error=f"No process could be started: {error.strerror}.")
        return job_id
    store.set_process(job_id, process.pid)
    threading.Thread(target=process.wait, daemon=True).start()  # or it would stay a zombie
    assert process.stdin
    with suppress(OSError), process.stdin as pipe:  # if it died at once, the store will say so
        pipe.write(packed(partial(_run_in_process, store.path, job_id, pickled)))
    return job_id


def _run_in_process(path: Path, job_id: int, pickled: bytes) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with JobStore(path) as store:
        try:
            run_job(store, job_id, *pickle.loads(pickled))
        except KeyboardInterrupt:
            store.end(job_id, JobState.STOPPED)
        except MemoryError:
            advice = "The machine ran out of memory. Close other programs, and start the job again."
            store.end(job_id, JobState.FAILED, error=advice)
        except Exception as error:
            traceback.print_exc()
            message = (
                f"The job met a fault in whodoes ({type(error).__name__}). Nothing that it had "
                f"stored is lost. The details are in {store.log_path.name} on the server."
            )
            store.end(job_id, JobState.FAILED, error=message)


def run_job(store: JobStore, job_id: int, task: Task, wording: Wording) -> None:
    """Do the task in this process, and store its result or its error."""
    reporter = Reporter(store, job_id, wording)
    try:
        with reporter.recording():
            result = task(reporter)
    except WhodoesError as error:
        store.end(job_id, JobState.FAILED, error=error.worded(wording))
    else:
        store.end(job_id, JobState.DONE, result=result)


class Reporter(logging.Handler):
    """Collects a job's progress and warnings. A thread stores them, so the task never waits."""

    def __init__(self, store: JobStore, job_id: int, wording: Wording) -> None:
        super().__init__(logging.INFO)
        self.store = store
        self._job_id = job_id
        self._wording = wording
        self._notes: list[str] = []
        self._counts: Counter[bool] = Counter()
        self._values: dict[str, Any] = {"notes": [], "stage": None, "done": 0, "total": 0}
        self._embedded: dict[str, Any] = {}
        """The progress of a long embedding, which is shown in place of its stage's."""
        self._saved = dict(self._values)

    def progress(self, progress: Progress) -> None:
        self._values |= {"stage": progress.stage, "done": progress.done, "total": progress.total}
        if progress.run_id:
            self._values["run_id"] = progress.run_id

    def _embedding(self, done: int, total: int) -> None:
        # A job that has no stage yet keeps none, which tells that it has stored nothing.
        stage = self._values["stage"] and "embedding"
        self._embedded = {"stage": stage, "done": done, "total": total} if done < total else {}

    def emit(self, record: logging.LogRecord) -> None:
        is_warning = record.levelno >= logging.WARNING
        note = WARNING * is_warning + worded_log(record, self._wording)
        if note in self._notes:
            return
        self._counts[is_warning] += 1
        if self._counts[is_warning] <= MAX_NOTES:
            self._notes.append(note)
        else:
            print(f"Job {self._job_id}: {note}", file=sys.stderr)
        more, log_name = self._counts[True] - MAX_NOTES, self.store.log_path.name
        rest = [f"{WARNING}And {more:,} more, in {log_name} on the server."] * (more > 0)
        self._values["notes"] = self._notes + rest

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Within the block, a request to stop arrives as Ctrl-C does."""
        logger, finished = logging.getLogger("whodoes"), threading.Event()
        logger.setLevel(logging.INFO)
        logger.addHandler(self)
        thread = threading.Thread(target=self._save_periodically, args=(finished,), daemon=True)
        thread.start()
        try:
            with watching_embedding(self._embedding):
                yield
        finally:
            self._embedded = {}
            finished.set()
            thread.join()
            logger.removeHandler(self)
            self._save()

    def _save_periodically(self, finished: threading.Event) -> None:
        while not finished.wait(_TICK_SECONDS):
            self._save()
            if (job := self.store.get(self._job_id)) and job.stopping:
                _thread.interrupt_main()
                return

    def _save(self) -> None:
        if (values := self._values | self._embedded) != self._saved:
            self.store.change(self._job_id, **values)
            self._saved = values
