"""The interface by which another package replaces a crawl's choice of the next page."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from whodoes.crawl.intake import Intake
    from whodoes.crawl.recorder import Recorder
    from whodoes.crawl.scope import Scope
    from whodoes.crawl.settings import CrawlSettings
    from whodoes.ontology import Ontology
    from whodoes.text.encoder import Encoder

RecorderFactory = Callable[[int, "CrawlSettings", "Scope", "Intake"], "Recorder"]
"""Builds a worker's recorder. The first argument is the run's id."""


class CrawlExtension(Protocol):
    """A crawl plugin. It is sent to other worker processes, so it must be picklable."""

    def check(self, settings: "CrawlSettings") -> None:
        """Raise `UsageError` for settings that it cannot work with."""

    def prepare(self) -> "Ontology":
        """Validate before the crawl starts, and return the ontology to use if none is given."""

    def recorder(self, encoder: "Encoder | None") -> RecorderFactory:
        """Return the factory for each worker's recorder."""

    def to_json(self) -> dict[str, Any]:
        """Return the extension's settings, to be stored with the run."""
