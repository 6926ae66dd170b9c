"""An ontology as pages show it: the facet tree, the outline, and the names to choose from."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from whodoes.model import Concept
from whodoes.ontology import Ontology
from whodoes.search.facets import FacetValue

MAX_TREE, MAX_CHOICES = 400, 5000
MAX_SHOWN, MAX_SIBLINGS = 500, 150
"""Concepts in an outline, and below one parent."""


@dataclass(frozen=True, slots=True)
class ConceptNode:
    count: FacetValue
    children: list["ConceptNode"] = field(default_factory=list)


def concept_tree(
    ontology: Ontology, counts: Sequence[FacetValue], chosen: Sequence[Concept]
) -> list[ConceptNode]:
    """Return the concepts that have records, from the chosen ones or the roots, the largest first.

    A large tree loses its lowest levels, which show once a concept above them is chosen.
    """
    places = {count.value: place for place, count in enumerate(counts)}

    def nodes(concepts: Sequence[Concept]) -> list[ConceptNode]:
        found = {places[concept.id] for concept in concepts if concept.id in places}
        return [ConceptNode(counts[place]) for place in sorted(found)]

    tops = chosen or ontology.roots
    if len(tops) == 1 and (chosen or len(ontology) > 1):  # choosing it would filter nothing
        tops = ontology.children(tops[0].id)
    tree = nodes(tops)[:MAX_TREE]
    queue = list(tree)
    for node in queue:
        children = nodes(ontology.children(node.count.value))
        if len(queue) + len(children) > MAX_TREE:
            break
        node.children.extend(children)
        queue += children
    return tree


def lineage(ontology: Ontology, concept_id: str) -> list[Concept]:
    """Return a concept's ancestors through first parents, from the top, without a sole root."""
    above = path_to(ontology, concept_id)[:-1] if concept_id in ontology else []
    return above[1:] if len(ontology.roots) == 1 else above


def leaf_choices(ontology: Ontology) -> list[tuple[str, str]]:
    """Return what to type for each leaf, with a hint: its label, or its id if that is shared."""
    leaves = ontology.leaves if len(ontology.leaves) <= MAX_CHOICES else ()
    uses = Counter(leaf.label.casefold() for leaf in leaves)
    return [(c.label, "") if uses[c.label.casefold()] == 1 else (c.id, c.label) for c in leaves]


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


def path_to(ontology: Ontology, concept_id: str) -> list[Concept]:
    """Return the path from a root to the concept, through first parents."""
    way = [ontology[concept_id]]
    while way[0].parents:
        way.insert(0, ontology[way[0].parents[0]])
    return way
