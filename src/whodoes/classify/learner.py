"""Learning from examples, as strongly as a check on held-out examples allows."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from whodoes.classify import other_services
from whodoes.classify.comparison import Comparison
from whodoes.classify.held_out import HeldOut
from whodoes.classify.kernels import LeafKernel, RecordFeatures
from whodoes.classify.labels import Labels, Mask
from whodoes.classify.matcher import Example, HeldOutCheck
from whodoes.classify.other_services import Candidates, Floats
from whodoes.classify.regression import ExampleRegression, NearCopies, Prediction, copy_vectors
from whodoes.classify.scoring import THRESHOLD, Scorer
from whodoes.ontology import Ontology
from whodoes.text.vectors import Matrix, softmax

_MAX_EXAMPLES = 4_000
_MAX_CELLS = 20_000_000
"""The most examples times leaves. Learning holds about ten matrices of that size."""

_STRENGTHS = (0.0, 0.25, 0.5, 0.75, 1.0, 1.5)
_EXAMPLES_PER_STRENGTH = 100
"""A strength of 1 is tried only with this many examples, since few can agree by chance."""
_LEAF_STEP, _ODDS_STEP = 0.2, 2
"""The change in similarity and in log odds, for a predicted error of 1 at a strength of 1."""
_LEAD = 0.01
"""The lead in similarity that a leaf needs to take another's place, so near ties do not flip."""
_SHARPNESS = 40
_MIN_FOR_SERVICES, _FOLDS = 50, 5
_MIN_RIGHT = 0.3
_CLEAR = 0.8
"""A match with this untaught score stays a match, unless its leaf's clear matches prove wrong."""
_CHECKED_CELLS = 20_000_000
"""The check holds at most this many similarities, which are those of the latest examples."""

_NOTHING = np.empty((0, 0), np.float32)

_Batch = tuple[Comparison, Prediction]

log = logging.getLogger(__name__)


def latest_examples(examples: Sequence[Example], ontology: Ontology) -> Sequence[Example]:
    """Return as many of the last examples as can be learned from."""
    most = min(_MAX_EXAMPLES, _MAX_CELLS // len(ontology.leaves))
    if len(examples) > most:
        log.warning("Learning from the last %d of %d examples.", most, len(examples))
    return examples[-most:]


class Learner:
    """Scores records as `scorer` does, corrected by examples."""

    def __init__(
        self,
        ontology: Ontology,
        scorer: Scorer,
        leaf_kernel: LeafKernel,
        batches: Iterable[tuple[Sequence[Example], Comparison]],
    ) -> None:
        self._scorer, self._leaves = scorer, len(ontology.leaves)
        examples: list[Example] = []
        parts, features, checked = [], [], list[tuple[slice, Comparison]]()
        for batch, each in batches:
            # The check needs no evidence, which would double what it holds.
            bare = replace(each, raw=_NOTHING, text_vectors=_NOTHING)
            checked.append((slice(len(examples), len(examples) + len(batch)), bare))
            while checked[1:] and sum(x.similarities.size for _, x in checked) > _CHECKED_CELLS:
                del checked[0]
            examples += batch
            features.append(RecordFeatures.of(each))
            own = each.similarities[: len(batch), : self._leaves].copy()
            parts.append((copy_vectors(each), own, scorer.odds(each), scorer.scores(each)))
        vectors, similarities, odds, scores = map(np.concatenate, zip(*parts, strict=True))
        parts.clear()
        labels = Labels(ontology, examples, scores)
        self._regression = ExampleRegression(
            labels, RecordFeatures.joined(features), similarities, odds, leaf_kernel
        )
        # For each leaf, the untaught score from which a match stays one.
        self._kept_from = np.where(_trusted(labels, scores >= _CLEAR), _CLEAR, np.inf)

        held_out = HeldOut(labels, slice(checked[0][0].start, len(examples)))
        left_out = [(each, self._regression.held_out(rows)) for rows, each in checked]
        self._strength = self._choose_strength(held_out, left_out)
        trials = self._trials(left_out, self._strength)
        results = [(each[1], other_services.candidates(*each)) for each in trials]
        taught = np.vstack([each for each, _ in results])
        found = Candidates.joined([each for _, each in results])
        self._services = _learn_services(held_out, taught, found)
        self._keep_matches(taught, scores[held_out.rows])
        self._kept_from[_at_risk(held_out, taught)] = THRESHOLD
        self._keep_matches(taught, scores[held_out.rows])

        copies, copied = NearCopies(labels, vectors, scores), taught.copy()
        for rows, _ in checked:
            first = held_out.rows.start
            copies.apply(copied[rows.start - first : rows.stop - first], vectors[rows], rows)
        # A first example has no other to vouch for it, so only a sure loss rules near copies out.
        self._copies = None if held_out.is_worse(taught, copied) else copies
        self.check = HeldOutCheck(
            examples=len(taught),
            before=held_out.f1(held_out.untaught),
            after=held_out.f1((copied if self._copies else taught) >= THRESHOLD),
            strength=self._strength,
            other_services=bool(self._services),
            near_copies=bool(self._copies),
        )

    def scores(self, comparison: Comparison) -> Matrix:
        """Return the records' scores. This corrects the similarities in place."""
        scores = untaught = self._scorer.scores(comparison)
        if self._strength or self._services:
            predicted = self._regression.predict(RecordFeatures.of(comparison))
            scores = self._corrected(comparison, predicted, self._strength)
            if self._services:
                weights, cutoff = self._services
                found = other_services.candidates(comparison, scores, predicted)
                other_services.rescore(scores, found, found.chances(weights), cutoff)
            self._keep_matches(scores, untaught)
        if self._copies:
            self._copies.apply(scores, copy_vectors(comparison))
        return scores

    def _keep_matches(self, scores: Matrix, untaught: Matrix) -> None:
        np.maximum(scores, THRESHOLD, out=scores, where=untaught >= self._kept_from)

    def _corrected(self, comparison: Comparison, predicted: Prediction, strength: float) -> Matrix:
        # A record's phrases are left alone: each names a service of its own.
        own = comparison.similarities[: comparison.records, : self._leaves]
        best = own.max(axis=1)
        own[np.arange(len(own)), own.argmax(axis=1)] += _LEAD * bool(strength)
        own += strength * _LEAF_STEP * predicted.leaves
        own += (best - own.max(axis=1))[:, None]  # the choice of a leaf leaves the odds alone
        return self._scorer.scores(comparison, strength * _ODDS_STEP * predicted.odds)

    def _trials(
        self, batches: Sequence[_Batch], strength: float
    ) -> Iterator[tuple[Comparison, Matrix, Prediction]]:
        """Yield corrected copies of the comparisons, with their scores."""
        copies = ((replace(x, similarities=x.similarities.copy()), y) for x, y in batches)
        return ((x, self._corrected(x, y, strength), y) for x, y in copies)

    def _choose_strength(self, held_out: HeldOut, batches: Sequence[_Batch]) -> float:
        """Return a mean of the strengths that gain most, or 0 if that gains nothing."""

        def mains(strength: float) -> Matrix:
            # Probabilities vary less by chance than the single best leaf does.
            return np.vstack(
                [
                    softmax(each.similarities[: each.records, : self._leaves], _SHARPNESS)
                    * (scores.max(axis=1, keepdims=True) >= THRESHOLD)
                    for each, scores, _ in self._trials(batches, strength)
                ]
            )

        tried = [x for x in _STRENGTHS if x * _EXAMPLES_PER_STRENGTH <= len(held_out.right)]
        untaught = mains(0)
        gains = [0.0, *(held_out.gain(untaught, mains(strength)) for strength in tried[1:])]
        strength = round(float(softmax(np.array([gains], np.float32), 1)[0] @ tried), 2)
        return strength if strength and held_out.gain(untaught, mains(strength)) > 0 else 0.0


def _trusted(labels: Labels, clear: Mask) -> Mask:
    """Return for each leaf whether a third or more of its clear matches seem to be right."""
    right = 1 + (clear & labels.right).sum(axis=0) + labels.unseen @ clear
    trusted: Mask = 2 * right >= (clear & ~labels.right).sum(axis=0)
    return trusted


def _at_risk(held_out: HeldOut, taught: Matrix) -> Mask:
    """Return for each leaf whether learning takes a third or more of its confirmed matches."""
    confirmed = held_out.right & held_out.untaught
    lost = (confirmed & (taught < THRESHOLD)).sum(axis=0)
    at_risk: Mask = 3 * lost >= np.maximum(confirmed.sum(axis=0), 1)
    return at_risk


def _learn_services(
    held_out: HeldOut, scores: Matrix, found: Candidates
) -> tuple[Floats, float] | None:
    """Return the weights and the cutoff for other services, if they gain in cross-validation.

    The scores are then changed to the cross-validated ones.
    """
    if len(scores) < _MIN_FOR_SERVICES or not found.columns.size:
        return None
    places, matched = np.arange(len(scores)), scores >= THRESHOLD
    is_usable = (held_out.right & matched)[places, scores.argmax(axis=1)]
    # Those with a wrong main activity count only beside enough right ones: alone, they would teach
    # to hedge every answer.
    if is_usable.sum() > _MIN_RIGHT * held_out.untaught.any(axis=1).sum():
        is_usable[:] = True
    importance = 1 + held_out.unseen
    truth = found.of(held_out.right) + held_out.unseen[:, None] * found.of(held_out.untaught)
    truth /= importance[:, None]

    def fit(rows: Mask) -> Floats:
        return other_services.fit(found[rows], truth[rows], importance[rows])

    chances = np.empty_like(truth)
    for fold in range(_FOLDS):
        is_out = places % _FOLDS == fold
        chances[is_out] = found[is_out].chances(fit(is_usable & ~is_out))
    cutoff = max(held_out.f1(matched) / 2, other_services.MIN_CHANCE)  # the best one for F1
    rescored = scores.copy()
    other_services.rescore(rescored, found, chances, cutoff)
    if held_out.gain(matched, rescored >= THRESHOLD) <= 0:
        return None
    scores[:] = rescored
    return fit(is_usable), cutoff
