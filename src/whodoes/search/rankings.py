"""Rankings other than the index's own, which come from entry points and read every document."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from whodoes.ontology import Ontology
from whodoes.registry import Registry

INDEXED = "hybrid"
"""The name of the default ranking, which uses the index."""


@dataclass(frozen=True, slots=True)
class ScanRanking:
    expand: Callable[[str, Ontology], dict[str, float]]
    """From a query to its terms with their weights."""
    score: Callable[[Mapping[str, float], str], float]
    """From those and a document's text to its score. 0 leaves the document out."""


RANKINGS = Registry("ranking", "whodoes.rankings", ScanRanking, {})
