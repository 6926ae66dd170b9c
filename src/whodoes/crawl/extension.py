"""The interface by which another package takes over a crawl's choice of pages."""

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
"""It takes the id of the run first."""


class CrawlExtension(Protocol):
    """Other workers get a copy, so it must survive pickling."""

    def check(self, settings: "CrawlSettings") -> None:
        """Raise `UsageError` for settings that it cannot work with."""

    def prepare(self) -> "Ontology":
        """Raise what would stop it from starting. Return the ontology to use if none is given."""

    def recorder(self, encoder: "Encoder | None") -> RecorderFactory:
        """Return what makes each worker's recorder."""

    def to_json(self) -> dict[str, Any]:
        """Return what the run remembers of it."""
