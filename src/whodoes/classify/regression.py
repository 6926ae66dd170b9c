"""Predicting from examples: by kernel ridge regression, and directly for their near copies.

Both models also predict each example from all the others, so that they can be checked.
"""

from dataclasses import dataclass

import numpy as np

from whodoes.classify.comparison import Comparison
from whodoes.classify.kernels import LeafKernel, RecordFeatures, RecordKernel
from whodoes.classify.labels import Labels
from whodoes.classify.scoring import THRESHOLD
from whodoes.text.vectors import Matrix, softmax

_RIDGE = 1.0
_SHARPNESS, _COPY_SHARPNESS = 30, 20
_BLAME = 0.6
"""The weight of a wrong leaf's error beside the right one's: the wrong one is often right too."""
_MARGIN_ODDS = 3
"""The log odds of belonging that an example should reach, or minus these if nothing fits."""
_RAISING, _LOWERING = (0.7, 0.9), (0.9, 0.97)
"""Over these cosines, an example's effect on a near copy's scores grows from none to full."""
_MAIN_SCORE, _OTHER_SCORE = 1.0, 0.85


@dataclass(frozen=True, slots=True)
class Prediction:
    """Each has a row for each record."""

    leaves: Matrix
    """How each leaf's probability should change."""
    odds: Matrix
    """How the log odds of belonging to the ontology should change."""
    votes: Matrix
    """Roughly the share of similar examples that have each leaf."""
    counts: Matrix
    """How many examples have each leaf."""


class ExampleRegression:
    """Regression on the matcher's errors: in choosing a leaf, and in whether any leaf fits."""

    def __init__(
        self,
        labels: Labels,
        examples: RecordFeatures,
        similarities: Matrix,
        odds: Matrix,
        leaves: LeafKernel,
    ) -> None:
        """`similarities` and `odds` are the examples' untaught ones."""
        from scipy.linalg import inv  # NumPy's makes several copies at double precision

        self._kernel = RecordKernel(examples)
        kernel = self._kernel(examples)
        kernel[np.diag_indices_from(kernel)] += _RIDGE
        inverse = np.asarray(inv(kernel.T, overwrite_a=True).T, np.float32)
        self._diagonal, self._accepted = inverse.diagonal().copy(), labels.accepted
        self._counts = labels.accepted.sum(axis=0, dtype=np.float32)
        self._errors = leaves.spread(_leaf_errors(labels, similarities)), _odds_errors(labels, odds)
        self._weights = [inverse @ each for each in (*self._errors, self._accepted)]

    def predict(self, records: RecordFeatures) -> Prediction:
        kernel = self._kernel(records)
        leaves, odds, votes = (kernel @ each for each in self._weights)
        return Prediction(leaves, odds, votes, np.broadcast_to(self._counts, votes.shape))

    def held_out(self, rows: slice) -> Prediction:
        """Predict each of these examples as if it had been left out of the fit."""
        leaves, odds, votes = (
            np.subtract(target[rows], (weights[rows].T / self._diagonal[rows]).T, dtype=np.float32)
            for target, weights in zip((*self._errors, self._accepted), self._weights, strict=True)
        )
        return Prediction(leaves, odds, votes, self._counts - self._accepted[rows])


def _leaf_errors(labels: Labels, similarities: Matrix) -> Matrix:
    """Return the probabilities of the leaves given what was said, less the matcher's own."""
    given = softmax(similarities, _SHARPNESS)
    has_leaf = labels.accepted.any(axis=1, keepdims=True)
    # The main activity counts double. An added service takes nothing from the matches that stand.
    weights = labels.accepted.astype(np.float32) + labels.main
    size = np.sqrt((weights**2).sum(axis=1) + labels.kept.sum(axis=1), dtype=np.float32)
    is_replaced = has_leaf & ~labels.kept.any(axis=1, keepdims=True)
    errors: Matrix = weights / np.maximum(size, 1)[:, None]
    errors -= given * (is_replaced | labels.rejected | labels.accepted)
    errors[errors < 0] *= _BLAME
    return errors


def _odds_errors(labels: Labels, odds: Matrix) -> Matrix:
    """A record that loses its only match may still have another leaf, so its odds stay."""
    belongs = labels.accepted.any(axis=1)
    signs = np.where(belongs, 1.0, np.where(labels.complete, -1.0, 0.0))
    errors = signs * np.clip(_MARGIN_ODDS - signs * odds, 0, 2 * _MARGIN_ODDS)
    return np.asarray(errors, np.float32)


class NearCopies:
    """Gives a record what was said of the examples that have nearly the same text."""

    def __init__(self, labels: Labels, vectors: Matrix, scores: Matrix) -> None:
        self._vectors = vectors
        self._said = labels.accepted | labels.rejected | (labels.complete[:, None] & ~labels.right)
        self._targets = np.where(labels.accepted, np.maximum(scores, _OTHER_SCORE), 0)
        # An added service stays behind the match that stands, unless it was called the main one.
        standing = (scores * labels.kept).max(axis=1, keepdims=True)
        np.minimum(self._targets, (standing + THRESHOLD) / 2, out=self._targets, where=standing > 0)
        self._targets[labels.main] = _MAIN_SCORE
        self._targets += scores * (self._said & ~labels.accepted & (scores < THRESHOLD)) / 2

    def apply(self, scores: Matrix, vectors: Matrix, own_rows: slice | None = None) -> None:
        """Change the scores in place. `own_rows` are the examples that these records are."""
        cosines = (vectors.transpose(1, 0, 2) @ self._vectors.transpose(1, 2, 0)).min(axis=0)
        if own_rows:
            np.fill_diagonal(cosines[:, own_rows], 0)
        for row in np.flatnonzero(cosines.max(axis=1) > _RAISING[0]):
            near = np.flatnonzero(cosines[row] > _RAISING[0])
            changes = self._said[near] * (self._targets[near] - scores[row])
            up, down = (np.interp(cosines[row, near], x, (0, 1)) for x in (_RAISING, _LOWERING))
            changes *= np.where(changes > 0, up[:, None], down[:, None])
            scores[row] += softmax(cosines[row, near][None], _COPY_SHARPNESS)[0] @ changes


def copy_vectors(comparison: Comparison) -> Matrix:
    """Return two vectors for each record, both of which a near copy resembles.

    One is of the whole, which a shared heading can dominate, and one of its first passage.
    """
    return np.stack([comparison.vectors, comparison.text_vectors[comparison.starts[:-1]]], axis=1)
