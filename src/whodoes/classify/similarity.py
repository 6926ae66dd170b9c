"""The matcher behind `fast` and `semantic`: the nearest leaves, unless a background trade wins."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np

from whodoes.classify.comparison import Comparer, Comparison, comparer_for
from whodoes.classify.index import Mix
from whodoes.classify.kernels import LeafKernel
from whodoes.classify.labels import leaves_below
from whodoes.classify.languages import record_language
from whodoes.classify.learner import Learner, latest_examples
from whodoes.classify.matcher import Classification, Example, HeldOutCheck
from whodoes.classify.places import PlaceMatcher, is_place
from whodoes.classify.record_texts import RecordTexts, record_texts
from whodoes.classify.scoring import THRESHOLD, Calibration, Scorer
from whodoes.classify.trade_codes import with_code_titles
from whodoes.errors import Setting, UsageError
from whodoes.model import Concept, Match, Record
from whodoes.ontology import Ontology
from whodoes.text.encoder import Encoder
from whodoes.text.vectors import Matrix

MAX_MATCHES = 5
"""The main activity and a few other services."""
MAX_LEAVES = 25_000
"""A limit, because each text is compared with every leaf."""

_CLEAR, _SURE = 0.6, 0.8
"""The probability below which a leaf is a toss-up, and that from which a wider concept is sure."""
_BATCH_CELLS = 500_000
"""The similarities that are computed at once, which bounds the memory that a batch takes."""

_Ranking = Sequence[tuple[int, float]]
"""Columns with their scores."""

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Method:
    """The parameters of one `SimilarityMatcher`."""

    name: str
    mix: Mix
    calibration: Calibration


@dataclass(frozen=True, slots=True)
class Nearest:
    """The leaf that is most like a phrase."""

    leaf: Concept
    score: float
    similarity: float
    best_background: float
    """The similarity of the best background trade."""
    best_non_service: float
    """The similarity of the best background entry that is not a service, such as boilerplate."""


class SimilarityMatcher:
    """Compares records with the leaves of an ontology and with a background of other trades."""

    def __init__(
        self,
        ontology: Ontology,
        method: Method,
        encoder: Encoder | None = None,
        threshold: float | None = None,
        examples: Sequence[Example] = (),
        guide: Comparer | None = None,
    ) -> None:
        self.name = method.name
        self.threshold = THRESHOLD if threshold is None else threshold
        self._ontology, self._leaves = ontology, ontology.leaves
        self._needs_words = not method.mix.brief
        self._comparer = comparer_for(ontology, method.mix, encoder, guide)
        self._scorer = Scorer(ontology.leaves, method.calibration)
        self._learner = self._learn(ontology, examples)
        self._examples = examples
        self._load = partial(SimilarityMatcher, method=method, encoder=encoder, threshold=threshold)

    def classify(self, records: Sequence[Record], top: int = 5) -> list[Classification]:
        if any(map(is_place, records)):
            return self._places.classify(records, top)
        return self._by_text(records, top)

    @cached_property
    def _places(self) -> PlaceMatcher:
        return PlaceMatcher(
            self._ontology, self.name, self.threshold, self._examples, self._by_text, self._load
        )

    def _by_text(self, records: Sequence[Record], top: int) -> list[Classification]:
        return self._answers(map(self._texts, records), len(records), top)

    def texts_of(self, record: Record, language: str) -> RecordTexts:
        record, vocabulary = with_code_titles(record, self._ontology), self._comparer.vocabulary
        return record_texts(record, vocabulary, language, needs_words=self._needs_words)

    def classify_singly(self, texts: Sequence[RecordTexts], top: int) -> list[Classification]:
        """Give answers that do not depend on the batch: matrix products round by their shape."""
        if len(texts) > 1:
            self._comparer.index.prepare(
                list(dict.fromkeys(x for each in texts for x in each.texts))
            )
        return [self._answers([each], 1, top)[0] for each in texts]

    def _answers(self, texts: Iterable[RecordTexts], total: int, top: int) -> list[Classification]:
        blank = tuple(Match(leaf.id, leaf.label, 0.0, self.name) for leaf in self._leaves[:top])
        answers = [Classification(blank, ())] * total
        for positions, batch, comparison in self._batches(texts):
            scores = (self._learner or self._scorer).scores(comparison)
            matching = np.minimum((scores >= self.threshold).sum(axis=1), MAX_MATCHES).tolist()
            for number, ranking in enumerate(_rankings(scores, max(top, max(matching) + 1))):
                count = matching[number]
                matches = self._with_evidence(batch[number], comparison, number, ranking, count)
                matches += [self._match(*each, {}) for each in ranking[count:top]]
                answer = Classification(tuple(matches[:top]), tuple(matches[:count]))
                answers[positions[number]] = answer
        return answers

    def held_out_checks(self) -> list[HeldOutCheck]:
        return [self._learner.check] if self._learner else []

    def nearest(self, phrases: Sequence[str]) -> dict[str, Nearest]:
        """Return the nearest leaf of each phrase, classified alone.

        Phrases with no terms are omitted.
        """
        found, leaves, trades = {}, len(self._leaves), self._comparer.trades
        texts = (self._texts(Record("", descriptions=(phrase,))) for phrase in phrases)
        for positions, _, comparison in self._batches(texts):
            scores = self._scorer.scores(comparison)
            for position, row, similarity in zip(
                positions, scores, comparison.similarities[: comparison.records], strict=True
            ):
                best = row.argmax()
                others = similarity[leaves:trades].max(initial=0), similarity[trades:].max()
                numbers = map(float, (row[best], similarity[best], *others))
                found[phrases[position]] = Nearest(self._leaves[best], *numbers)
        return found

    def _batches(
        self, records: Iterable[RecordTexts]
    ) -> Iterator[tuple[list[int], list[RecordTexts], Comparison]]:
        """Yield batches of the records that have text: their positions, texts and similarities."""
        limit = _BATCH_CELLS // len(self._comparer.index.leaves)
        positions, batch, texts = [], [], 0
        for position, record_text in enumerate(records):
            if record_text.weights:
                positions.append(position)
                batch.append(record_text)
                texts += len(record_text.texts)
            if texts >= limit:
                yield positions, batch, self._comparer.compare(batch)
                positions, batch, texts = [], [], 0
        if batch:
            yield positions, batch, self._comparer.compare(batch)

    def _texts(self, record: Record) -> RecordTexts:
        return self.texts_of(record, record_language(record))

    def _learn(self, ontology: Ontology, examples: Sequence[Example]) -> Learner | None:
        examples = latest_examples(examples, ontology)
        batches = (
            ([examples[position] for position in positions], comparison)
            for positions, _, comparison in self._batches(self._texts(x.record) for x in examples)
        )
        if not (first := next(batches, None)):
            return None
        leaves = LeafKernel(ontology, self._comparer.index)
        return Learner(ontology, self._scorer, leaves, chain([first], batches))

    def _match(self, column: int, score: float, evidence: dict[str, Any]) -> Match:
        leaf = self._leaves[column]
        return Match(leaf.id, leaf.label, score, self.name, evidence)

    def _with_evidence(
        self,
        record_text: RecordTexts,
        comparison: Comparison,
        number: int,
        ranking: _Ranking,
        count: int,
    ) -> list[Match]:
        """Return the first `count` leaves of a record's ranking, with their evidence."""
        if not count:
            return []
        first, end = comparison.starts[number : number + 2]
        similarity = comparison.raw[first:end].take([column for column, _ in ranking[:count]], 1)
        if record_text.own_text_share:  # prefer the record's own text to its heading
            similarity[len(record_text.weights) - 1] *= 1 - record_text.own_text_share / 2
        matches = []
        for place, text in enumerate(similarity.argmax(axis=0).tolist()):
            column, score = ranking[place]
            vector = comparison.text_vectors[first + text]
            evidence: dict[str, Any] = {
                "phrase": record_text.texts[text].strip(),
                "description": self._comparer.index.nearest_wording(column, vector),
                "runner_up": None,
            }
            if place + 1 < len(ranking):
                evidence["runner_up"] = self._match(*ranking[place + 1], {}).to_json()
            if not place and (sure := self._sure_concept(column, comparison, number)):
                evidence["sure"] = {"id": sure.id, "label": sure.label}
            matches.append(self._match(column, score, evidence))
        return matches

    def _sure_concept(self, column: int, comparison: Comparison, number: int) -> Concept | None:
        """If the main activity is a toss-up, return the deepest concept above it that is sure."""
        shares = self._scorer.shares(comparison.similarities[number])
        if shares[column] >= _CLEAR:
            return None
        above = self._ontology.ancestors(self._leaves[column].id)
        # A concept above every leaf says nothing.
        above = [c for c in above if len(self._below[c.id]) < len(self._leaves)]
        return next((c for c in above if shares[self._below[c.id]].sum() >= _SURE), None)

    @cached_property
    def _below(self) -> dict[str, list[int]]:
        return leaves_below(self._ontology)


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
    """Return each row's best columns with their scores, best first. This overwrites `scores`."""
    rows, places = np.arange(len(scores)), []
    for _ in range(min(wanted, scores.shape[1])):  # faster than sorting for a small count
        best = scores.argmax(axis=1)
        places.append(zip(best.tolist(), scores[rows, best].tolist(), strict=True))
        scores[rows, best] = -1
    return list(zip(*places, strict=True))
