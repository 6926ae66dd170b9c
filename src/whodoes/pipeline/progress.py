"""How a running job reports."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from whodoes.catalog.runs import Counts


@dataclass(frozen=True, slots=True)
class Progress:
    """What a job tells its `on_progress`, about once a second or once a batch."""

    stage: Literal["crawling", "reading", "classifying"]
    counts: Counts = field(default_factory=Counts)
    """Of the run so far, while pages are crawled or read."""
    done: int = 0
    total: int = 0
    """Records, while classifying."""
    run_id: int | None = None
    """A crawl's run in the catalog."""


OnProgress = Callable[[Progress], None]


def ignore(_: Progress) -> None:
    pass
