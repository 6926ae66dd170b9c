"""A hierarchy of concepts, in which a concept may have several parents."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from operator import attrgetter
from typing import Final

from whodoes.errors import OntologyError
from whodoes.model import Concept

_CONTENT = attrgetter(
    "id", "label", "parents", "alt_labels", "definition", "descriptions", "learned_descriptions"
)


class Ontology:
    """Concepts in their author's order. Iterate over them, or look one up by id.

    `background` holds the rest of a taxonomy from which this branch was cut: trades that are
    known not to be wanted.
    """

    def __init__(
        self, name: str, concepts: Iterable[Concept], background: "Ontology | None" = None
    ) -> None:
        self.name: Final = name
        self.background: Final = background
        self._concepts: dict[str, Concept] = {}
        for concept in concepts:
            if self._concepts.setdefault(concept.id, concept) != concept:
                raise OntologyError(f"Two concepts have the id {concept.id!r}. Give each its own.")
        self._children: dict[str, list[Concept]] = {}
        for concept in self:
            for parent in concept.parents:
                if parent not in self._concepts:
                    raise OntologyError(f"{concept.id!r} has no parent {parent!r}. Add it.")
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
        """An opaque text that changes when the concepts do, to tell that derived data is stale."""
        # Catalogs store it, so it must not depend on the version of Python, as `repr` does.
        content = list(map(_CONTENT, self))
        rest = self.background.fingerprint if self.background else None
        return hashlib.sha256(json.dumps([content, rest]).encode()).hexdigest()[:24]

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
