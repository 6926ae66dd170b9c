"""A job's progress on standard error: one live line on a terminal, plain lines in a log."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from typer import Exit

from whodoes.cli.console import count
from whodoes.text.embedding_progress import watching_embedding

if TYPE_CHECKING:
    from whodoes.pipeline.progress import OnProgress, Progress

_LOG_SECONDS, _EMBEDDING_SECONDS = 10, 1
_INTERRUPTED = 130  # as shells report Ctrl-C


@contextmanager
def showing_progress() -> Iterator["OnProgress"]:
    """Yield a progress callback, and turn Ctrl-C or SIGTERM into a clean stop."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with _live_line() if sys.stderr.isatty() else _plain_lines() as show:
            yield show
    except KeyboardInterrupt:
        print("Stopped. Nothing is lost: the same command goes on from here.", file=sys.stderr)
        raise Exit(_INTERRUPTED) from None


def showing_embedding() -> AbstractContextManager[None]:
    """Print a line now and then during a long embedding, which almost any command may start."""
    shown_at = 0.0

    def show(done: int, total: int) -> None:
        nonlocal shown_at
        if not done:
            shown_at = time.monotonic()
        elif done < total and time.monotonic() - shown_at > _EMBEDDING_SECONDS:
            shown_at = time.monotonic()
            print(f"Embedding: {done:,} of {count(total, 'phrase')}", file=sys.stderr)

    return watching_embedding(show)


class _ProgressText:
    def __init__(self) -> None:
        self._started: float | None = None

    def __call__(self, progress: "Progress") -> str:
        if progress.stage == "classifying":
            return f"Classifying: {progress.done:,} of {count(progress.total, 'record')}"
        if progress.stage == "downloading":
            return f"Downloading: {progress.done:,} of {count(progress.total, 'place')}"
        if progress.stage == "choosing":
            return f"Choosing: read {count(progress.done, 'place')}"
        self._started = self._started or time.monotonic()
        counts, seconds = progress.counts, max(1, time.monotonic() - self._started)
        sites = f"{progress.done:,} of {count(progress.total, 'site')}, " * bool(progress.total)
        return (
            f"{progress.stage.capitalize()}: {sites}{count(counts.pages, 'page')}, "
            f"{count(counts.records, 'record')}, {counts.matches:,} matched, "
            f"{counts.pages / seconds:.1f} pages/s, {count(counts.failures, 'error')}"
        )


@contextmanager
def _live_line() -> Iterator["OnProgress"]:
    from rich.console import Console

    describe, status = _ProgressText(), Console(stderr=True).status("")

    def show(progress: "Progress") -> None:
        status.update(describe(progress))
        status.start()  # not before now: a model's download has a live display of its own

    try:
        yield show
    finally:
        status.stop()


@contextmanager
def _plain_lines() -> Iterator["OnProgress"]:
    describe, shown_at, stage = _ProgressText(), 0.0, ""

    def show(progress: "Progress") -> None:
        nonlocal shown_at, stage
        line = describe(progress)
        if progress.stage != stage or time.monotonic() - shown_at > _LOG_SECONDS:
            shown_at, stage = time.monotonic(), progress.stage
            print(line, file=sys.stderr)

    yield show
