"""The texts that stand for a concept, and how much each counts."""

import re
from dataclasses import dataclass

from whodoes.model import Concept
from whodoes.ontology import Ontology

DESCRIBED = 4
"""The descriptions that put a leaf on a par with the common trades."""

_LABEL, _DEFINITION, _PATH = 0.6, 1.6, 0.8
_DESCRIPTIONS = 2.0
_DISCOUNT, _LEARNED_DISCOUNT = 0.25, 0.35
_LEARNED = 0.5
"""What a concept's learned descriptions weigh together, however many they are."""

# What a concept leaves out says nothing of what it holds.
_NOISE = re.compile(r"\s?\((?:except|excl\w*|not|other than)\b[^)]{0,500}\)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ConceptText:
    """One way to put a concept into words."""

    text: str
    weight: float
    quote: str
    """The ontology's own words, to show as evidence."""
    discount: float | None = None
    """A text that repeats it is as like the leaf as it is like this wording, less this much."""

    @property
    def emphasis(self) -> float:
        """What each of its words counts as a keyword."""
        return max(0.5, 0.6 * self.weight)


@dataclass(frozen=True, slots=True)
class Profile:
    """A leaf as the matchers see it."""

    concept: Concept
    wordings: tuple[ConceptText, ...]
    family: tuple[str, str]
    """Its nearest ancestor with other leaves, as the ontology's name and an id."""
    sector: tuple[str, str]
    """Its farthest ancestor."""


def profiles(ontology: Ontology) -> list[Profile]:
    """Return a profile of each leaf."""
    forks = {concept.id for concept in ontology if len(ontology.children(concept.id)) > 1}
    found = []
    for leaf in ontology.leaves:
        line = [leaf, *ontology.ancestors(leaf.id)]
        family = next((concept for concept in line if concept.id in forks), leaf)
        found.append(
            Profile(leaf, _wordings(line), (ontology.name, family.id), (ontology.name, line[-1].id))
        )
    return found


def _wordings(line: list[Concept]) -> tuple[ConceptText, ...]:
    leaf = line[0]
    labels = list(dict.fromkeys(_clean(concept.label) for concept in line))
    whole = [labels[0], *leaf.alt_labels, _clean(leaf.definition or "")]
    return (
        ConceptText(labels[0], _LABEL, leaf.label),
        ConceptText(". ".join(filter(None, whole)), _DEFINITION, leaf.definition or leaf.label),
        ConceptText(", ".join(labels[:3]), _PATH, " > ".join(reversed(labels[:3]))),
        *_sharing((*leaf.alt_labels, *leaf.descriptions), _DESCRIPTIONS, _DISCOUNT),
        *_sharing(leaf.learned_descriptions, _LEARNED, _LEARNED_DISCOUNT),
    )


def _sharing(texts: tuple[str, ...], weight: float, discount: float) -> list[ConceptText]:
    # One phrase alone must not outweigh the label.
    return [
        ConceptText(text, weight / max(len(texts), DESCRIBED), text, discount) for text in texts
    ]


def _clean(text: str) -> str:
    return _NOISE.sub("", text).strip() or text
