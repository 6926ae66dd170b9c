"""The matcher that needs no download."""

from collections.abc import Sequence

from whodoes.classify.matcher import Classification
from whodoes.model import Match, Record
from whodoes.ontology import Ontology
from whodoes.text.tokens import words


class FastMatcher:
    """Scores a leaf by the share of one of its phrases that the record contains."""

    name = "fast"

    def __init__(self, ontology: Ontology, threshold: float | None = None) -> None:
        self._threshold = 0.8 if threshold is None else threshold
        self._phrases = {
            leaf: [set(words(text)) for text in (leaf.label, *leaf.alt_labels, *leaf.descriptions)]
            for leaf in ontology.leaves
        }

    def classify(self, records: Sequence[Record], top: int = 5) -> list[Classification]:
        return [self._classify(record, top) for record in records]

    def _classify(self, record: Record, top: int) -> Classification:
        terms = set(words(f"{record.name} {record.description or ''}"))
        matches = [
            Match(leaf.id, leaf.label, max(len(p & terms) / len(p) for p in phrases), self.name)
            for leaf, phrases in self._phrases.items()
        ]
        matches.sort(key=lambda match: -match.score)
        matched = tuple(match for match in matches if match.score >= self._threshold)
        return Classification(tuple(matches[:top]), matched)
