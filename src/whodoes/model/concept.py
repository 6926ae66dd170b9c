"""An ontology's concepts, and a record's matches with them."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Concept:
    """A node of an ontology. Only leaves take matches."""

    id: str
    label: str
    parents: tuple[str, ...] = ()
    _: KW_ONLY
    alt_labels: tuple[str, ...] = ()
    definition: str | None = None
    descriptions: tuple[str, ...] = ()
    """Short phrases in the words that advertisers use, written by the ontology's author."""
    learned_descriptions: tuple[str, ...] = ()
    """Phrases picked up from crawls."""


@dataclass(frozen=True, slots=True)
class Match:
    """How well a record fits one concept, and the matcher or person that decided it."""

    concept_id: str
    label: str
    score: float
    matcher: str
    evidence: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """The reasons for the score, as JSON-ready values."""
    rank: int = field(default=0, compare=False, kw_only=True)
    """Set by people's decisions. A match of a higher rank goes first, whatever its score."""

    @property
    def sure(self) -> Mapping[str, str] | None:
        """If this leaf is a toss-up, the id and label of the deepest concept that is sure."""
        return self.evidence.get("sure")

    def to_json(self) -> dict[str, Any]:
        found = {"id": self.concept_id, "label": self.label, "score": round(self.score, 4)}
        return found | {"sure": dict(self.sure)} if self.sure else found


def main_first(matches: Iterable[Match]) -> list[Match]:
    """Sort a record's or a provider's matches. The first is its main activity."""
    return sorted(matches, key=lambda match: (-match.rank, -match.score))
