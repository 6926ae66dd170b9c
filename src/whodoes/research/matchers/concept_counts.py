"""Concept frequencies on a page, and distances from a topic, for the two baselines."""

from collections import Counter
from collections.abc import Sequence

from whodoes.model import Concept
from whodoes.ontology import Ontology
from whodoes.ontology.loading import find_concept
from whodoes.research.matchers.settings import PublishedSettings
from whodoes.research.matchers.terms import Analyzer, ConceptDescriptions, Page, PhraseFinder


def find_topic(ontology: Ontology, name: str | None) -> Concept | None:
    """Return the concept with this id or label; with no name, the root if there is only one."""
    if name is None:
        return ontology.roots[0] if len(ontology.roots) == 1 else None
    return find_concept(ontology, name)


def ids_under(ontology: Ontology, topic: Concept) -> set[str]:
    """Return the ids of a topic and of all below it."""
    return {topic.id, *(concept.id for concept in ontology.descendants(topic.id))}


def distances(ontology: Ontology, start: str) -> dict[str, int]:
    """Count the edges, up or down, to each concept that can be reached."""
    found = {start: 0}
    queue = [start]
    for concept_id in queue:
        for neighbour in (*ontology.parents(concept_id), *ontology.children(concept_id)):
            if neighbour.id not in found:
                found[neighbour.id] = found[concept_id] + 1
                queue.append(neighbour.id)
    return found


class ConceptCounter:
    """Counts the places on a page where a description of each concept begins."""

    def __init__(self, concepts: Sequence[Concept], settings: PublishedSettings) -> None:
        self._analyzer = Analyzer(settings, stemmer="snowball")
        descriptions = ConceptDescriptions(concepts)
        self._owners = descriptions.owners
        self._finder = PhraseFinder(map(self._analyzer.terms, descriptions.texts))

    def frequencies(self, page: Page) -> Counter[int]:
        """Return the counts by the concept's position."""
        counts: Counter[int] = Counter()
        for text in page:
            found = self._finder.find(self._analyzer.terms(text))
            places = {(start, self._owners[number]) for start, number in found}
            counts.update(concept for _, concept in sorted(places))
        return counts
