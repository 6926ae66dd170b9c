"""The registry of plugin rankings, which scan every document instead of using the index."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from whodoes.ontology import Ontology
from whodoes.registry import Registry

INDEXED = "hybrid"
"""The name of the default ranking, which uses the index."""


@dataclass(frozen=True, slots=True)
class ScanRanking:
    expand: Callable[[str, Ontology], dict[str, float]]
    """Returns a query's terms with their weights."""
    score: Callable[[Mapping[str, float], str], float]
    """Scores a document's text against those terms. 0 leaves the document out."""


RANKINGS = Registry("ranking", "whodoes.rankings", ScanRanking, {})
