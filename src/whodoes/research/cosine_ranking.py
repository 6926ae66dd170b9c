"""The published ranking: the cosine of an expanded query with each row of the term matrix.

It reads every document for every query, so it is for comparison and not for large catalogs.
"""

from collections.abc import Mapping
from math import hypot

from whodoes.ontology import Ontology
from whodoes.research.term_matrix import stems_of, term_row
from whodoes.search.expansion import RELATIVE, SYNONYM, labels_of
from whodoes.search.scan_ranking import ScanRanking


def expand(query: str, ontology: Ontology) -> dict[str, float]:
    """Return the stems of a query, and those of the concepts that it names, with their weights."""
    typed = stems_of(query)
    weights = dict.fromkeys(typed, 1.0)
    for concept in ontology:
        labels = [set(stems_of(label)) for label in labels_of(concept)]
        if not any(label and label <= set(typed) for label in labels):
            continue
        relatives = [*ontology.parents(concept.id), *ontology.children(concept.id)]
        for weight, group in ((SYNONYM, [concept]), (RELATIVE, relatives)):
            for term in stems_of(" ".join(text for c in group for text in labels_of(c))):
                weights[term] = max(weight, weights.get(term, 0))
    return weights


def cosine(query: Mapping[str, float], text: str) -> float:
    row = term_row(text)
    product = sum(weight * row.get(term, 0) for term, weight in query.items())
    return product and product / (hypot(*query.values()) * hypot(*row.values()))


RANKING = ScanRanking(expand, cosine)
