"""Query expansion: the concepts that a query names or resembles, and their other labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from whodoes.classify.languages import ontology_language
from whodoes.model import Concept
from whodoes.ontology import Ontology
from whodoes.search.embeddings import embed
from whodoes.search.spelling import other_form
from whodoes.search.words import key_words, split_words, stem
from whodoes.text.language import ENGLISH
from whodoes.text.terms import terms
from whodoes.text.vectors import Matrix

SYNONYM, RELATIVE = 1.0, 0.5
"""The weights of expanded phrases: other labels of a concept, and those of parents or children."""
MAX_PHRASES = 12
"""The most synonyms, and the most relatives, that are added to a query."""

_MAX_NEAR = 5
_NEAR, _MARGIN = 0.55, 0.15
"""A concept is near a query from this cosine on, if it is also within this margin of the best."""
_IN_DESCRIPTION, _INHERITED = 0.7, 0.8


@dataclass(frozen=True, slots=True)
class Expansion:
    """What was added to the typed query."""

    corrections: Mapping[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] = ()
    """The query words that no document or concept contains."""
    concepts: tuple[tuple[Concept, float], ...] = ()
    """Concepts with their weights, the nearest first. Each includes its descendants."""
    phrases: Mapping[str, float] = field(default_factory=dict)
    """Synonyms, and the labels of parents and children, with their weights."""

    def weighing(self, weight: float) -> list[str]:
        """Return the phrases that have this weight."""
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
class LabelMatch:
    """A concept and the stems of one of its labels."""

    concept: Concept
    stems: frozenset[str]


def labels_of(concept: Concept) -> tuple[str, ...]:
    return concept.label, *concept.alt_labels


class ConceptLabels:
    """An index of an ontology's labels and descriptions."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self.words: set[str] = set()
        self._labels: dict[str, list[LabelMatch]] = defaultdict(list)
        self._uses: dict[str, dict[str, float]] = defaultdict(dict)
        texts: list[list[str]] = []
        starts = []
        for concept in ontology:
            described = [word for text in concept.descriptions for word in key_words(text)]
            self._index_words(concept, described, _IN_DESCRIPTION)
            for label in labels_of(concept):
                if words := key_words(label):
                    self._index_words(concept, words, 1.0)
                    stems = frozenset(map(stem, words))
                    self._labels[min(stems)].append(LabelMatch(concept, stems))
            starts.append(len(texts))
            texts += map(terms, (*labels_of(concept), *concept.descriptions))
        self._concepts = list(ontology)
        self._vectors, self._starts = embed(texts), starts

    @cached_property
    def is_foreign(self) -> bool:
        """Whether the ontology is in another language than English."""
        return ontology_language(self.ontology) != ENGLISH

    def named(self, words: Sequence[str]) -> list[LabelMatch]:
        """Return the labels that a query contains. "Air freight" suppresses "freight"."""
        stems = set(map(stem, words))
        found = [n for key in sorted(stems) for n in self._labels.get(key, ()) if n.stems <= stems]
        return [one for one in found if not any(one.stems < other.stems for other in found)]

    def near(self, vector: Matrix) -> dict[str, float]:
        """Return the cosines of the concepts with a label or description near this vector."""
        if not self._concepts:
            return {}
        cosines = np.maximum.reduceat(self._vectors @ vector, self._starts)
        least = max(_NEAR, cosines.max() - _MARGIN)
        best = np.argsort(-cosines, kind="stable")[:_MAX_NEAR]
        return {self._concepts[n].id: float(cosines[n]) for n in best if cosines[n] >= least}

    def using(self, word: str) -> dict[str, float]:
        """Return weights for the concepts with this word in their text or an ancestor's label."""
        own = self._uses.get(stem(word), {})
        above = {key: _INHERITED for key, weight in own.items() if weight == 1}
        return self.with_descendants(above) | own

    def with_descendants(self, weights: Mapping[str, float]) -> dict[str, float]:
        spread: dict[str, float] = {}
        for key in sorted(weights, key=weights.__getitem__):
            below = (concept.id for concept in self.ontology.descendants(key))
            spread |= dict.fromkeys((key, *below), weights[key])
        return spread

    def phrases(self, label_matches: Sequence[LabelMatch]) -> dict[str, float]:
        """Return the other labels of named concepts, and those of their parents and children."""
        ontology = self.ontology
        concepts = [label_match.concept for label_match in label_matches]
        relatives = [
            relative
            for step in (ontology.children, ontology.parents)
            for concept in concepts
            for relative in step(concept.id)
        ]
        seen = {label_match.stems for label_match in label_matches}
        found = {}
        for weight, group in ((SYNONYM, concepts), (RELATIVE, relatives)):
            labels = [c.label for c in group] + [alt for c in group for alt in c.alt_labels]
            for label in labels[:MAX_PHRASES]:
                if (stems := frozenset(map(stem, key_words(label)))) and stems not in seen:
                    seen.add(stems)
                    found[" ".join(split_words(label))] = weight
        return found

    def _index_words(self, concept: Concept, words: Sequence[str], weight: float) -> None:
        self.words.update(words)
        for word in words:
            self._uses[stem(word)][concept.id] = weight
            if other := other_form(word):
                self._uses[stem(other)].setdefault(concept.id, weight * _INHERITED)
