"""Progress reports from a running job."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from whodoes.catalog.runs import Counts


@dataclass(frozen=True, slots=True)
class Progress:
    """Passed to a job's `on_progress`, about once a second or once a batch."""

    stage: Literal["crawling", "reading", "classifying", "downloading", "choosing"]
    counts: Counts = field(default_factory=Counts)
    """The run's totals so far, while pages are crawled or read."""
    done: int = 0
    total: int = 0
    """While classifying, `done` and `total` count records. While visiting websites, sites.
    While downloading or choosing, places."""
    run_id: int | None = None
    """The id of the run, for a crawl."""


OnProgress = Callable[[Progress], None]


def ignore(_: Progress) -> None:
    pass
