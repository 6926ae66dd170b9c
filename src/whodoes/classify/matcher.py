"""What every matcher takes and gives."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Protocol

from whodoes.classify.published.settings import PublishedSettings
from whodoes.model import Match, Record


@dataclass(frozen=True, slots=True)
class Classification:
    """A matcher's answer for one record. Both lists run from the best down."""

    ranked: tuple[Match, ...]
    """The best leaves, whatever their score."""
    matched: tuple[Match, ...]
    """The leaves that the record belongs to."""


class Matcher(Protocol):
    """Scores records against the leaves of one ontology."""

    @property
    def name(self) -> str:
        """The name that is stored with each match."""

    def classify(self, records: Sequence[Record], top: int = 5) -> list[Classification]:
        """Return one answer for each record, with `top` leaves ranked."""


@dataclass(frozen=True, slots=True)
class Example:
    """A record with the concepts that a person gave it or refused it."""

    record: Record
    concepts: tuple[str, ...]
    """Their ids. With none, the record belongs nowhere."""
    _: KW_ONLY
    rejected: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class MatcherSettings:
    """Which matcher to use, and how. The values are JSON-ready, so a catalog can keep them."""

    name: str = "semantic"
    _: KW_ONLY
    threshold: float | None = None
    """The least score that makes a match. Each matcher has its own default."""
    model: str | None = None
    """A folder with an ONNX sentence encoder, in place of the default."""
    published: PublishedSettings = field(default_factory=PublishedSettings)
    """Read only by the published methods."""
