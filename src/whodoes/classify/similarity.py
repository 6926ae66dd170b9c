"""The matcher behind `fast` and `semantic`: the nearest leaves, unless another trade is nearer."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from whodoes.classify.background import background
from whodoes.classify.corrections import MAX_EXAMPLES, Corrections
from whodoes.classify.index import ConceptIndex, Mix
from whodoes.classify.matcher import Classification, Example
from whodoes.classify.profile import profiles
from whodoes.classify.reading import Reading, read
from whodoes.classify.scoring import THRESHOLD, Calibration, blend, score
from whodoes.model import Concept, Match, Record
from whodoes.ontology import Ontology
from whodoes.text.encoder import Encoder
from whodoes.text.terms import terms
from whodoes.text.vectors import Matrix, unit

MAX_MATCHES = 12

_BATCH = 64

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Method:
    """The constants that set one matcher apart."""

    name: str
    mix: Mix
    calibration: Calibration


@dataclass(frozen=True, slots=True)
class Nearest:
    """The leaf that is most like a phrase."""

    leaf: Concept
    score: float
    likeness: float
    rival: float
    """The similarity of the best other trade."""


@dataclass(frozen=True, slots=True)
class _Measured:
    """One record, compared with every leaf."""

    reading: Reading
    vectors: Matrix
    """A row for each of its texts."""
    similarities: Matrix
    """A row for each of its texts."""
    vector: Matrix
    views: Matrix


class SimilarityMatcher:
    """Compares records with the leaves of an ontology and with a background of other trades."""

    def __init__(
        self,
        ontology: Ontology,
        method: Method,
        encoder: Encoder | None = None,
        threshold: float | None = None,
        examples: Sequence[Example] = (),
    ) -> None:
        self.name = method.name
        self.threshold = THRESHOLD if threshold is None else threshold
        self._leaves = ontology.leaves
        self._calibration = method.calibration
        others = background(ontology, method.mix, encoder)
        self._index = ConceptIndex([*profiles(ontology), *others], method.mix, encoder)
        self._corrections = self._learn(ontology, examples)

    def classify(self, records: Sequence[Record], top: int = 5) -> list[Classification]:
        answers = []
        for start in range(0, len(records), _BATCH):
            readings = [read(record) for record in records[start : start + _BATCH]]
            found = iter(self._classify([reading for reading in readings if reading.weights], top))
            answers += [next(found) if each.weights else self._nothing(top) for each in readings]
        return answers

    def nearest(self, phrases: Sequence[str]) -> list[Nearest]:
        """Say where each phrase would fall if it stood alone."""
        found, leaves = [], len(self._leaves)
        for phrase in phrases:
            words = [terms(phrase)]
            view = self._index.similarities(self._index.embed([phrase], words), words)
            best, rival = view[0, :leaves].argmax(), view[0, leaves:].max(initial=0)
            scores = score(view, [0, 1], leaves, self._calibration)
            numbers = map(float, (scores[0, best], view[0, best], rival))
            found.append(Nearest(self._leaves[best], *numbers))
        return found

    def _classify(self, readings: list[Reading], top: int) -> list[Classification]:
        if not readings:
            return []
        measured = self._measure(readings)
        views = np.vstack([record.views for record in measured])
        sizes = [len(record.views) for record in measured]
        if self._corrections:
            changes = self._corrections(np.array([record.vector for record in measured]))
            views += np.repeat(changes, sizes, axis=0)
        starts = list(accumulate(sizes, initial=0))
        scores = score(views, starts, len(self._leaves), self._calibration)
        return [
            self._answer(record, row, top) for record, row in zip(measured, scores, strict=True)
        ]

    def _measure(self, readings: Sequence[Reading]) -> list[_Measured]:
        words = [found for reading in readings for found in reading.words]
        vectors = self._index.embed([text for each in readings for text in each.texts], words)
        similarities = self._index.similarities(vectors, words)
        measured, start = [], 0
        for reading in readings:
            middle, end = start + len(reading.weights), start + len(reading.texts)
            vector, whole = vectors[start], similarities[start]
            if len(reading.weights) > 1:
                weights = np.array(reading.weights, np.float32)
                vector = weights @ vectors[start:middle]
                # Averaging unlike passages shortens the vector, and would lower every similarity.
                whole = weights @ similarities[start:middle] / np.linalg.norm(vector)
                vector = unit(vector[None])[0]
            views = blend(whole, similarities[middle:end])
            measured.append(
                _Measured(reading, vectors[start:end], similarities[start:end], vector, views)
            )
            start = end
        return measured

    def _learn(self, ontology: Ontology, examples: Sequence[Example]) -> Corrections | None:
        if len(examples) > MAX_EXAMPLES:
            log.warning("Learning from the last %d of %d examples.", MAX_EXAMPLES, len(examples))
        pairs = [(example, read(example.record)) for example in examples[-MAX_EXAMPLES:]]
        pairs = [(example, reading) for example, reading in pairs if reading.weights]
        if not pairs:
            return None
        vectors, similarities = [], []
        for start in range(0, len(pairs), _BATCH):
            for record in self._measure([reading for _, reading in pairs[start : start + _BATCH]]):
                vectors.append(record.vector.copy())
                similarities.append(record.views[0].copy())
        columns: dict[str, list[int]] = {}
        for column, leaf in enumerate(self._leaves):
            for concept in (leaf, *ontology.ancestors(leaf.id)):
                columns.setdefault(concept.id, []).append(column)
        taught = [example for example, _ in pairs]
        return Corrections(taught, columns, np.array(vectors), np.array(similarities))

    def _answer(self, record: _Measured, scores: Matrix, top: int) -> Classification:
        matching = min(int(np.count_nonzero(scores >= self.threshold)), MAX_MATCHES)
        wanted = min(max(top, matching) + 1, len(scores))
        chosen = np.argpartition(-scores, wanted - 1)[:wanted]
        order = sorted(zip((-scores[chosen]).tolist(), chosen.tolist(), strict=True))
        matches = []
        for place, (negated, column) in enumerate(order[: max(top, matching)]):
            leaf, evidence = self._leaves[column], {}
            if place < max(matching, 1):
                evidence = self._evidence(record, column, order[place + 1 : place + 2])
            matches.append(Match(leaf.id, leaf.label, -negated, self.name, evidence))
        return Classification(tuple(matches[:top]), tuple(matches[:matching]))

    def _evidence(
        self, record: _Measured, column: int, following: list[tuple[float, int]]
    ) -> dict[str, Any]:
        text = int(record.similarities[:, column].argmax())
        runner_up = None
        for negated, other in following:
            leaf = self._leaves[other]
            runner_up = {"id": leaf.id, "label": leaf.label, "score": round(-negated, 4)}
        return {
            "phrase": record.reading.texts[text].strip(),
            "description": self._index.nearest_wording(column, record.vectors[text]),
            "runner_up": runner_up,
        }

    def _nothing(self, top: int) -> Classification:
        ranked = (Match(leaf.id, leaf.label, 0.0, self.name) for leaf in self._leaves[:top])
        return Classification(tuple(ranked), ())
