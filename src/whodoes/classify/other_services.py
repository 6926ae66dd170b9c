"""Learning which leaves a record has beside its main activity, by logistic regression.

Some catalogs give each business one leaf, and others give it all that it mentions.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from whodoes.classify.comparison import Comparison
from whodoes.classify.regression import Prediction
from whodoes.classify.scoring import RIVAL, THRESHOLD
from whodoes.text.vectors import Matrix

MIN_CHANCE = 0.15
"""No leaf is added that is less likely than this."""

_CANDIDATES = 10
_PRIOR_ODDS = 2.0
"""The log odds of a leaf that matches, and minus those of any other, before anything is learned."""
_RIDGE = 1.0
_GAP_SCALE, _VOTE_SCALE = 20, 5
"""These bring the features to like ranges, so that one penalty suits them all."""

Floats = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Candidates:
    """The likeliest leaves of each record after its best one. Each has a row for each record."""

    columns: NDArray[np.intp]
    features: Floats
    prior: Floats
    """Log odds."""

    @staticmethod
    def joined(parts: "Sequence[Candidates]") -> "Candidates":
        fields = ((part.columns, part.features, part.prior) for part in parts)
        return Candidates(*map(np.concatenate, zip(*fields, strict=True)))

    def __getitem__(self, rows: NDArray[np.bool_]) -> "Candidates":
        return Candidates(self.columns[rows], self.features[rows], self.prior[rows])

    def of(self, matrix: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.take_along_axis(matrix, self.columns, 1)

    def chances(self, weights: Floats) -> Floats:
        odds = np.clip(self.prior + self.features @ weights, -30, 30)
        return np.asarray(1 / (1 + np.exp(-odds)), np.float64)


def candidates(comparison: Comparison, scores: Matrix, predicted: Prediction) -> Candidates:
    count, leaves = scores.shape
    own = comparison.similarities[:, :leaves]
    gaps = own - own.max(axis=1, keepdims=True)
    order = -(gaps[:count] + (scores >= THRESHOLD) + (predicted.counts > 0) / _GAP_SCALE)
    order[np.arange(count), scores.argmax(axis=1)] = np.inf
    width = min(_CANDIDATES, leaves - 1)
    columns = np.argpartition(order, width, axis=1)[:, :width]
    gap, score, votes, counts = (
        np.take_along_axis(each, columns, 1)
        for each in (gaps[:count], scores, predicted.votes, predicted.counts)
    )
    phrase_gap, owners = gap.copy(), comparison.owners[count:]
    np.maximum.at(phrase_gap, owners, np.take_along_axis(gaps[count:], columns[owners], 1))
    is_matched = score >= THRESHOLD
    features = np.broadcast_arrays(
        _GAP_SCALE * gap,
        _GAP_SCALE * phrase_gap,
        _VOTE_SCALE * votes,
        np.log1p(counts),
        counts > 0,
        np.log(np.bincount(comparison.owners))[:, None],
        is_matched,
        1.0,
    )
    prior = np.where(is_matched, _PRIOR_ODDS, -_PRIOR_ODDS)
    return Candidates(columns, np.stack(features, axis=-1, dtype=np.float64), prior)


def fit(found: Candidates, truth: Floats, importance: Floats) -> Floats:
    """Return the features' weights. `importance` has a value for each record."""
    from scipy.optimize import minimize  # slow to import

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = found.prior + found.features @ weights
        losses = importance @ (np.logaddexp(0, odds) - truth * odds)
        errors = importance[:, None] * (found.chances(weights) - truth)
        slope = np.tensordot(errors, found.features, 2) + _RIDGE * weights
        return losses.sum() + _RIDGE * weights @ weights / 2, slope

    start = np.zeros(found.features.shape[-1])
    weights: Floats = minimize(loss, start, jac=True, method="L-BFGS-B").x
    return weights


def rescore(scores: Matrix, found: Candidates, chances: Floats, cutoff: float) -> None:
    """Let the candidates match whose chance reaches the cutoff, behind the main activity."""
    best = scores.max(axis=1, keepdims=True)
    old = np.take_along_axis(scores, found.columns, 1)
    added = np.where(old >= THRESHOLD, old, THRESHOLD + (best - THRESHOLD) * chances / 2)
    new = np.where(chances >= cutoff, added, np.minimum(old, RIVAL))
    np.put_along_axis(scores, found.columns, np.where(best > THRESHOLD, new, old), 1)
