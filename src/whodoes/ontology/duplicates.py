"""Warnings about concepts with the same label, and leaves with nearly the same words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from math import ceil

from Stemmer import Stemmer

from whodoes.model import Concept
from whodoes.ontology.checks import Problem, warning
from whodoes.ontology.entries import ConceptEntry
from whodoes.ontology.hierarchy import Ontology
from whodoes.text.tokens import words

MIN_OVERLAP = 0.85
"""The share of their words, by Jaccard's measure, from which two leaves are too alike."""
_MAX_CANDIDATES = 20
_FILLERS = frozenset(
    ("a", "an", "and", "for", "in", "of", "or", "the", "to", "service", "services")
)


def duplicate_warnings(ontology: Ontology, entries: Mapping[str, ConceptEntry]) -> list[Problem]:
    def other(concept: Concept) -> str:
        line = entries[concept.id].place.rpartition(", ")[2]
        return repr(concept.id) + (f" ({line})" if line.startswith(("line ", "row ")) else "")

    found = {
        concept.id: f"the label {concept.label!r} of {concept.id!r} is also that of {other(first)}."
        for concept, first in _same_labels(ontology)
    }
    for leaf, first in _near_duplicates(ontology):
        found.setdefault(
            leaf.id,
            f"{leaf.label!r} is too like {first.label!r}, {other(first)}. "
            "Merge them, or add descriptions that differ.",
        )
    return [warning(entries[c.id], found[c.id]) for c in ontology if c.id in found]


def _same_labels(ontology: Ontology) -> Iterator[tuple[Concept, Concept]]:
    """A child may repeat its parent's label, as codes with no further split do."""
    first_with: dict[str, Concept] = {}
    for concept in ontology:
        label = concept.label.casefold()
        if all(parent.label.casefold() != label for parent in ontology.parents(concept.id)):
            first = first_with.setdefault(label, concept)
            if first is not concept:
                yield concept, first


def _near_duplicates(ontology: Ontology) -> Iterator[tuple[Concept, Concept]]:
    """Yield each leaf that is too like an earlier one.

    Sets that overlap so much must share one of their few rarest words, so only those are indexed.
    """
    stemmer = Stemmer("english")
    stems = {}
    for leaf in ontology.leaves:
        text = " ".join((leaf.label, *leaf.alt_labels, *leaf.descriptions, leaf.definition or ""))
        stems[leaf.id] = set(stemmer.stemWords(set(words(text)) - _FILLERS))
    frequency = Counter(stem for own in stems.values() for stem in own)
    index: dict[str, list[Concept]] = defaultdict(list)
    for leaf in ontology.leaves:
        own = stems[leaf.id]
        rarest = sorted(own, key=lambda stem: (frequency[stem], stem))
        rarest = rarest[: len(own) - ceil(MIN_OVERLAP * len(own)) + 1]
        for earlier in (c for stem in rarest for c in index[stem][-_MAX_CANDIDATES:]):
            if len(own & stems[earlier.id]) >= MIN_OVERLAP * len(own | stems[earlier.id]):
                yield leaf, earlier
                break
        for stem in rarest:
            index[stem].append(leaf)
