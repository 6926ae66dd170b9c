"""The matcher behind `fast` and `semantic`: the nearest leaves, unless another trade is nearer."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from whodoes.classify.comparison import Comparer, Views
from whodoes.classify.index import Mix
from whodoes.classify.matcher import Classification, Example
from whodoes.classify.record_texts import RecordTexts, read
from whodoes.classify.regression import MAX_EXAMPLES, ExampleRegression
from whodoes.classify.scoring import THRESHOLD, Calibration, Scorer
from whodoes.errors import Setting, UsageError
from whodoes.model import Concept, Match, Record
from whodoes.ontology import Ontology
from whodoes.text.encoder import Encoder
from whodoes.text.vectors import Matrix

MAX_MATCHES = 12
MAX_LEAVES = 25_000
"""Each text is compared with every leaf."""

_BATCH_CELLS = 500_000
"""The similarities that are computed at once, which bounds the memory that a batch takes."""

_Ranking = Sequence[tuple[int, float]]
"""Columns with their scores."""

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
    filler: float
    """The similarity of the best kind of text that advertises nothing."""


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
        self._comparer = Comparer(ontology, method.mix, encoder)
        self._scorer = Scorer(ontology.leaves, method.calibration)
        self._corrections = self._learn(ontology, examples)

    def classify(self, records: Sequence[Record], top: int = 5) -> list[Classification]:
        blank = tuple(Match(leaf.id, leaf.label, 0.0, self.name) for leaf in self._leaves[:top])
        answers = [Classification(blank, ())] * len(records)
        for positions, readings, views in self._batches(records):
            if self._corrections:
                self._corrections.apply(views)
            scores = self._scorer.scores(views)
            matching = np.minimum((scores >= self.threshold).sum(axis=1), MAX_MATCHES).tolist()
            for number, ranking in enumerate(_rankings(scores, max(top, max(matching) + 1))):
                count = matching[number]
                matches = self._explained(readings[number], views, number, ranking, count)
                matches += [self._match(*each, {}) for each in ranking[count:top]]
                answer = Classification(tuple(matches[:top]), tuple(matches[:count]))
                answers[positions[number]] = answer
        return answers

    def nearest(self, phrases: Sequence[str]) -> dict[str, Nearest]:
        """Say where each phrase that holds a term would fall if it stood alone."""
        found, leaves, trades = {}, len(self._leaves), self._comparer.trades
        for positions, _, views in self._batches([Record(phrase) for phrase in phrases]):
            scores = self._scorer.scores(views)
            for position, row, likeness in zip(positions, scores, views.similarities, strict=True):
                best = row.argmax()
                others = likeness[leaves:trades].max(initial=0), likeness[trades:].max()
                numbers = map(float, (row[best], likeness[best], *others))
                found[phrases[position]] = Nearest(self._leaves[best], *numbers)
        return found

    def _batches(
        self, records: Sequence[Record]
    ) -> Iterator[tuple[list[int], list[RecordTexts], Views]]:
        """Compare the records that say something, and yield them with their positions."""
        limit = _BATCH_CELLS // len(self._comparer.index.leaves)
        positions, readings, texts = [], [], 0
        for position, record in enumerate(records):
            if (reading := read(record)).weights:
                positions.append(position)
                readings.append(reading)
                texts += len(reading.texts)
            if readings and (texts >= limit or position == len(records) - 1):
                yield positions, readings, self._comparer.compare(readings)
                positions, readings, texts = [], [], 0

    def _learn(self, ontology: Ontology, examples: Sequence[Example]) -> ExampleRegression | None:
        if len(examples) > MAX_EXAMPLES:
            log.warning("Learning from the last %d of %d examples.", MAX_EXAMPLES, len(examples))
            examples = examples[-MAX_EXAMPLES:]
        taught, vectors, similarities = [], [], []
        for positions, _, views in self._batches([example.record for example in examples]):
            taught += [examples[position] for position in positions]
            vectors.append(views.vectors)
            similarities.append(views.similarities[: views.records].copy())
        if not taught:
            return None
        return ExampleRegression(ontology, taught, np.vstack(vectors), np.vstack(similarities))

    def _match(self, column: int, score: float, evidence: dict[str, Any]) -> Match:
        leaf = self._leaves[column]
        return Match(leaf.id, leaf.label, score, self.name, evidence)

    def _explained(
        self, reading: RecordTexts, views: Views, number: int, ranking: _Ranking, count: int
    ) -> list[Match]:
        """Return the first `count` leaves of a record's ranking, with their evidence."""
        if not count:
            return []
        first, end = views.starts[number : number + 2]
        likeness = views.plain[first:end].take([column for column, _ in ranking[:count]], 1)
        if reading.reach:  # a business's own words explain more than its heading does
            likeness[len(reading.weights) - 1] *= 1 - reading.reach / 2
        matches = []
        for place, text in enumerate(likeness.argmax(axis=0).tolist()):
            column, score = ranking[place]
            vector = views.text_vectors[first + text]
            evidence: dict[str, Any] = {
                "phrase": reading.texts[text].strip(),
                "description": self._comparer.index.nearest_wording(column, vector),
                "runner_up": None,
            }
            if place + 1 < len(ranking):
                evidence["runner_up"] = self._match(*ranking[place + 1], {}).to_json()
            matches.append(self._match(column, score, evidence))
        return matches


def within_limit(ontology: Ontology) -> Ontology:
    """Refuse an ontology with too many leaves, and drop a background that is too large."""
    leaves = len(ontology.leaves)
    if leaves > MAX_LEAVES:
        raise UsageError(
            "The ontology has %s leaves, and a matcher takes %s. Choose a branch with %s.",
            *(f"{leaves:,}", f"{MAX_LEAVES:,}", Setting("roots")),
        )
    if ontology.background and leaves + len(ontology.background.leaves) > MAX_LEAVES:
        log.warning("The rest of the taxonomy is too large to compete with the chosen branch.")
        return Ontology(ontology.name, ontology)
    return ontology


def _rankings(scores: Matrix, wanted: int) -> list[_Ranking]:
    """Return each row's best columns with their scores, the best first. This uses up `scores`."""
    rows, places = np.arange(len(scores)), []
    for _ in range(min(wanted, scores.shape[1])):  # for a few, far quicker than any sort
        best = scores.argmax(axis=1)
        places.append(zip(best.tolist(), scores[rows, best].tolist(), strict=True))
        scores[rows, best] = -1
    return list(zip(*places, strict=True))
