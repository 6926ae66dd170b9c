"""The weighted texts that represent each leaf: label, definition, path and descriptions."""

import re
from dataclasses import dataclass, replace

from whodoes.model import Concept
from whodoes.ontology import Ontology

DESCRIBED = 4
"""With this many descriptions, a leaf is as well described as a background trade."""

_LABEL_WEIGHT, _DEFINITION_WEIGHT, _PATH_WEIGHT = 0.6, 1.6, 0.8
_DESCRIPTIONS_WEIGHT = 2.0
_DISCOUNT, _LEARNED_DISCOUNT = 0.25, 0.35
_LEARNED_WEIGHT = 0.5
"""The total weight of a concept's learned descriptions, however many there are."""
_BRIEF_LENGTH = 150

_PREAMBLE = re.compile(r"^This .{0,80}?(?:engaged in|comprises|includes|consists of) ")
# Exclusions such as "(except taxis)" would attract the very texts that they exclude.
_EXCLUSION = re.compile(r"\s?\((?:except|excl\w*|not|other than)\b[^)]{0,500}\)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ConceptText:
    """One text that represents a concept."""

    text: str
    weight: float
    quote: str
    """The ontology's own words, to show as evidence."""
    discount: float | None = None
    """If set, a near copy of this text is at least this similar to the leaf: their cosine less
    this.
    """

    @property
    def keyword_weight(self) -> float:
        """The keyword weight of each of its words."""
        return max(0.5, 0.6 * self.weight)


@dataclass(frozen=True, slots=True)
class Profile:
    """A leaf with its weighted texts and its position in the ontology."""

    concept: Concept
    wordings: tuple[ConceptText, ...]
    family: tuple[str, str]
    """Its nearest ancestor with other leaves, as the ontology's name and an id."""
    sector: tuple[str, str]
    """Its root, in the same form."""


def profiles(ontology: Ontology) -> list[Profile]:
    """Return a profile of each leaf."""
    branching = {concept.id for concept in ontology if len(ontology.children(concept.id)) > 1}
    found = []
    for leaf in ontology.leaves:
        lineage = [leaf, *ontology.ancestors(leaf.id)]
        family = next((concept for concept in lineage if concept.id in branching), leaf)
        found.append(
            Profile(
                leaf,
                _wordings(lineage),
                (ontology.name, family.id),
                (ontology.name, lineage[-1].id),
            )
        )
    return found


def brief(leaf: Profile) -> Profile:
    """Keep a leaf's label and descriptions, and only the start of its definition."""
    label, whole, _, *others = leaf.wordings
    concept = leaf.concept
    start = _PREAMBLE.sub("", (concept.definition or "").partition(". ")[0])[:_BRIEF_LENGTH]
    text = ", ".join(filter(None, (label.text, *concept.alt_labels, start)))
    wordings = replace(label, weight=1), replace(whole, text=text, weight=1), *others
    return replace(leaf, wordings=wordings)


def _wordings(lineage: list[Concept]) -> tuple[ConceptText, ...]:
    leaf = lineage[0]
    labels = list(dict.fromkeys(_clean(concept.label) for concept in lineage))
    whole = [labels[0], *leaf.alt_labels, _clean(leaf.definition or "")]
    return (
        ConceptText(labels[0], _LABEL_WEIGHT, leaf.label),
        ConceptText(
            ". ".join(filter(None, whole)), _DEFINITION_WEIGHT, leaf.definition or leaf.label
        ),
        ConceptText(", ".join(labels[:3]), _PATH_WEIGHT, " > ".join(reversed(labels[:3]))),
        *_split_weight((*leaf.alt_labels, *leaf.descriptions), _DESCRIPTIONS_WEIGHT, _DISCOUNT),
        *_split_weight(leaf.learned_descriptions, _LEARNED_WEIGHT, _LEARNED_DISCOUNT),
    )


def _split_weight(texts: tuple[str, ...], weight: float, discount: float) -> list[ConceptText]:
    # One phrase alone must not outweigh the label.
    return [
        ConceptText(text, weight / max(len(texts), DESCRIBED), text, discount) for text in texts
    ]


def _clean(text: str) -> str:
    return _EXCLUSION.sub("", text).strip() or text
