"""Widening a query by the ontology: the concepts that it names or is near, and their labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from whodoes.model import Concept
from whodoes.ontology import Ontology
from whodoes.search.meaning import embed
from whodoes.search.words import key_words, split_words, stem
from whodoes.text.terms import terms
from whodoes.text.vectors import Matrix

SYNONYM, RELATIVE = 1.0, 0.5
MAX_PHRASES = 12
"""Of each of those two weights."""

_MAX_NEAR = 5
_NEAR, _MARGIN = 0.55, 0.15
"""A concept is near from this cosine on, if the best is no further ahead than the margin."""
_IN_DESCRIPTION, _INHERITED = 0.7, 0.8


@dataclass(frozen=True, slots=True)
class Expansion:
    """What was looked for, beyond the typed words."""

    corrections: Mapping[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] = ()
    """The words that nothing has."""
    concepts: tuple[tuple[Concept, float], ...] = ()
    """The nearest first. Each includes all below it."""
    phrases: Mapping[str, float] = field(default_factory=dict)
    """Synonyms, and the labels of parents and children, with their weights."""

    def weighing(self, weight: float) -> list[str]:
        return [phrase for phrase, other in self.phrases.items() if other == weight]

    def to_json(self) -> dict[str, Any]:
        concepts = [{"id": c.id, "label": c.label, "weight": round(w, 2)} for c, w in self.concepts]
        return {
            "corrections": dict(self.corrections),
            "missing": list(self.missing),
            "concepts": concepts,
            "phrases": dict(self.phrases),
        }


@dataclass(frozen=True, slots=True)
class Naming:
    """A concept that has a label wholly in the query."""

    concept: Concept
    stems: frozenset[str]


def labels_of(concept: Concept) -> tuple[str, ...]:
    return concept.label, *concept.alt_labels


class ConceptLabels:
    """An ontology's words, arranged to be looked up."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self.words: set[str] = set()
        self._labels: dict[str, list[Naming]] = defaultdict(list)
        self._uses: dict[str, dict[str, float]] = defaultdict(dict)
        texts: list[list[str]] = []
        starts = []
        for concept in ontology:
            described = [word for text in concept.descriptions for word in key_words(text)]
            self._note(concept, described, _IN_DESCRIPTION)
            for label in labels_of(concept):
                if words := key_words(label):
                    self._note(concept, words, 1.0)
                    stems = frozenset(map(stem, words))
                    self._labels[min(stems)].append(Naming(concept, stems))
            starts.append(len(texts))
            texts += map(terms, (*labels_of(concept), *concept.descriptions))
        self._concepts = list(ontology)
        self._vectors, self._starts = embed(texts), starts

    def named(self, words: Sequence[str]) -> list[Naming]:
        """Return the labels in a query. "Air freight" hides "freight"."""
        stems = set(map(stem, words))
        found = [n for key in sorted(stems) for n in self._labels.get(key, ()) if n.stems <= stems]
        return [one for one in found if not any(one.stems < other.stems for other in found)]

    def near(self, vector: Matrix) -> dict[str, float]:
        """Return the concepts that have a label or description of much the same meaning."""
        if not self._concepts:
            return {}
        cosines = np.maximum.reduceat(self._vectors @ vector, self._starts)
        least = max(_NEAR, cosines.max() - _MARGIN)
        best = np.argsort(-cosines, kind="stable")[:_MAX_NEAR]
        return {self._concepts[n].id: float(cosines[n]) for n in best if cosines[n] >= least}

    def using(self, word: str) -> dict[str, float]:
        """Return the concepts that have this word, in their own text or in a label above them."""
        own = self._uses.get(stem(word), {})
        above = {key: _INHERITED for key, weight in own.items() if weight == 1}
        return self.with_descendants(above) | own

    def with_descendants(self, weights: Mapping[str, float]) -> dict[str, float]:
        spread: dict[str, float] = {}
        for key in sorted(weights, key=weights.__getitem__):
            below = (concept.id for concept in self.ontology.descendants(key))
            spread |= dict.fromkeys((key, *below), weights[key])
        return spread

    def phrases(self, namings: Sequence[Naming]) -> dict[str, float]:
        """Return the other labels of named concepts, and those of their parents and children."""
        ontology = self.ontology
        concepts = [naming.concept for naming in namings]
        relatives = [
            relative
            for step in (ontology.children, ontology.parents)
            for concept in concepts
            for relative in step(concept.id)
        ]
        seen = {naming.stems for naming in namings}
        found = {}
        for weight, group in ((SYNONYM, concepts), (RELATIVE, relatives)):
            labels = [c.label for c in group] + [alt for c in group for alt in c.alt_labels]
            for label in labels[:MAX_PHRASES]:
                if (stems := frozenset(map(stem, key_words(label)))) and stems not in seen:
                    seen.add(stems)
                    found[" ".join(split_words(label))] = weight
        return found

    def _note(self, concept: Concept, words: Sequence[str], weight: float) -> None:
        self.words.update(words)
        for word in words:
            self._uses[stem(word)][concept.id] = weight
