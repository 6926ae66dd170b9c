"""A hierarchy of concepts, in which a concept may have several parents."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from whodoes.model import Concept


class Ontology:
    """Concepts in their author's order. Iterate over them, or look one up by id.

    `background` holds the rest of a taxonomy from which this branch was cut: trades that are
    known not to be wanted.
    """

    def __init__(
        self, name: str, concepts: Iterable[Concept], background: "Ontology | None" = None
    ) -> None:
        self.name = name
        self.background = background
        self._concepts = {concept.id: concept for concept in concepts}
        self._children: dict[str, list[Concept]] = {}
        for concept in self:
            for parent in concept.parents:
                self._children.setdefault(parent, []).append(concept)

    def __iter__(self) -> Iterator[Concept]:
        return iter(self._concepts.values())

    def __len__(self) -> int:
        return len(self._concepts)

    def __contains__(self, concept_id: object) -> bool:
        return concept_id in self._concepts

    def __getitem__(self, concept_id: str) -> Concept:
        return self._concepts[concept_id]

    @cached_property
    def roots(self) -> tuple[Concept, ...]:
        return tuple(concept for concept in self if not concept.parents)

    @cached_property
    def leaves(self) -> tuple[Concept, ...]:
        return tuple(concept for concept in self if concept.id not in self._children)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the content, to tell whether derived data is stale."""
        content = (list(self), self.background and self.background.fingerprint)
        return hashlib.sha256(repr(content).encode()).hexdigest()[:24]

    def parents(self, concept_id: str) -> list[Concept]:
        return [self[parent] for parent in self[concept_id].parents]

    def children(self, concept_id: str) -> list[Concept]:
        return list(self._children.get(concept_id, ()))

    def ancestors(self, concept_id: str) -> list[Concept]:
        """Return the concepts above, nearest first."""
        return _reachable(concept_id, self.parents)

    def descendants(self, concept_id: str) -> list[Concept]:
        """Return the concepts below, nearest first."""
        return _reachable(concept_id, self.children)


def _reachable(start: str, neighbours: Callable[[str], list[Concept]]) -> list[Concept]:
    found: dict[str, Concept] = {}
    queue = [start]
    for concept_id in queue:
        for concept in neighbours(concept_id):
            if concept.id not in found:
                found[concept.id] = concept
                queue.append(concept.id)
    return list(found.values())
