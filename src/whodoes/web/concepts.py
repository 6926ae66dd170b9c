"""An ontology as pages show it: the tree beside a search, and the names to choose from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from whodoes.model import Concept
from whodoes.ontology import Ontology
from whodoes.search.counts import FacetValue
from whodoes.web.outline import way_to

MAX_TREE, MAX_CHOICES = 400, 5000


@dataclass(frozen=True, slots=True)
class ConceptNode:
    concept: Concept
    records: int
    children: list["ConceptNode"] = field(default_factory=list)


def concept_tree(
    ontology: Ontology, counts: Sequence[FacetValue], top: Concept | None
) -> list[ConceptNode]:
    """Return the concepts that have records, below `top` or from the roots, the largest first.

    A large tree loses its lowest levels, which show once a concept above them is chosen.
    """
    records = {count.value: count.records for count in counts}

    def nodes(concepts: Sequence[Concept]) -> list[ConceptNode]:
        found = (ConceptNode(c, records[c.id]) for c in concepts if c.id in records)
        return sorted(found, key=lambda node: (-node.records, node.concept.label))

    if top is None and len(ontology.roots) == 1 and len(ontology) > 1:
        top = ontology.roots[0]  # it would say nothing, and cost a click
    tree = nodes(ontology.children(top.id) if top else ontology.roots)[:MAX_TREE]
    queue = list(tree)
    for node in queue:
        children = nodes(ontology.children(node.concept.id))
        if len(queue) + len(children) > MAX_TREE:
            break
        node.children.extend(children)
        queue += children
    return tree


def lineage(ontology: Ontology, concept_id: str) -> list[Concept]:
    """Return the way down to a concept through first parents, less a sole root."""
    above = way_to(ontology, concept_id)[:-1] if concept_id in ontology else []
    return above[1:] if len(ontology.roots) == 1 else above


def leaf_choices(ontology: Ontology) -> list[tuple[str, str]]:
    """Return what to type for each leaf, with a hint: its label, or its id if that is shared."""
    leaves = ontology.leaves if len(ontology.leaves) <= MAX_CHOICES else ()
    uses = Counter(leaf.label.casefold() for leaf in leaves)
    return [(c.label, "") if uses[c.label.casefold()] == 1 else (c.id, c.label) for c in leaves]
