"""As much of an ontology's tree as a page can hold."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from whodoes.model import Concept
from whodoes.ontology import Ontology

MAX_SHOWN = 500
MAX_SIBLINGS = 150


@dataclass(slots=True)
class OutlineLevel:
    branches: list["OutlineBranch"] = field(default_factory=list)
    left_out: int = 0


@dataclass(slots=True)
class OutlineBranch:
    concept: Concept
    size: int
    """How many children it has."""
    below: OutlineLevel | None = None
    """None for a leaf, and where there was no room."""


def outline(ontology: Ontology, wanted: Collection[str] = ()) -> OutlineLevel:
    """Fill in the top levels first. The `wanted` concepts and their children always get room."""
    queue: list[OutlineBranch] = []

    def level(concepts: Sequence[Concept]) -> OutlineLevel:
        shown = [c for n, c in enumerate(concepts) if n < MAX_SIBLINGS or c.id in wanted]
        branches = [OutlineBranch(c, len(ontology.children(c.id))) for c in shown]
        queue.extend(branches)
        return OutlineLevel(branches, len(concepts) - len(shown))

    top, opened = level(ontology.roots), set()
    for branch in queue:
        key = branch.concept.id
        # A concept appears under each of its parents, and what is below it only once.
        if branch.size and key not in opened and (len(queue) < MAX_SHOWN or key in wanted):
            opened.add(key)
            branch.below = level(ontology.children(key))
    return top


def way_to(ontology: Ontology, concept_id: str) -> list[Concept]:
    """Return a concept after its first parent, and so on up to a root."""
    way = [ontology[concept_id]]
    while way[0].parents:
        way.insert(0, ontology[way[0].parents[0]])
    return way
