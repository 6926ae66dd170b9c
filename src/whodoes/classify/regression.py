"""Learning from labelled examples, by kernel ridge regression on the matcher's errors.

People mostly label mistakes, and a model fitted to mistakes alone would distrust every answer. So
examples start as minimal local corrections, and generalise further as more of them confirm the
matcher's answers.
"""

from collections.abc import Sequence

import numpy as np

from whodoes.classify.comparison import Comparison
from whodoes.classify.matcher import Example
from whodoes.ontology import Ontology
from whodoes.text.vectors import Matrix, softmax

MAX_EXAMPLES = 4_000

_RIDGE = 0.5
_STRENGTH = 0.7
_SHARPNESS = 20
_PRIOR_WEIGHT = 0.7
"""The share of the matcher's own softmax that is subtracted from an example's target."""
_MARGIN = 0.1
"""The margin by which a correction separates the right leaf from the wrong ones."""
_DEMOTION_GAIN = 1.25
"""Scales up demotions, to offset the ridge's shrinkage."""
_TARGET_SIMILARITY, _TARGET_GAIN = 0.5, 3
"""A leaf less similar to its example than this gets a step of at least this gain times the gap."""
_CONFIRMATIONS = 20
"""With this many examples that the matcher gets right, the examples count as a fair sample."""


class ExampleRegression:
    """Predicts a correction to a record's similarities from the examples that resemble it."""

    def __init__(
        self, ontology: Ontology, examples: Sequence[Example], vectors: Matrix, similarities: Matrix
    ) -> None:
        """Fit to examples, given their vectors and their similarities before any learning."""
        from scipy.linalg import cho_factor, cho_solve

        columns, own = _columns(ontology), len(ontology.leaves)
        confirmed = sum(
            any(best in columns.get(concept, ()) for concept in example.concepts)
            for best, example in zip(similarities.argmax(axis=1).tolist(), examples, strict=True)
        )
        self._generality = min(1, confirmed / _CONFIRMATIONS)
        errors = np.empty_like(similarities)
        for row, similarity, example in zip(errors, similarities, examples, strict=True):
            row[:] = self._error(example, similarity, columns, own)
        self._vectors, self._own = vectors, own
        kernel = self._kernel(vectors)
        kernel[np.diag_indices_from(kernel)] += _RIDGE
        self._weights = cho_solve(cho_factor(kernel.T, overwrite_a=True), errors)

    def apply(self, comparison: Comparison) -> None:
        """Correct the similarities. A phrase takes the correction of its record."""
        own = comparison.similarities[:, : self._own]
        before = own.max(axis=1)
        comparison.similarities[:] += (self._kernel(comparison.vectors) @ self._weights)[
            comparison.owners
        ]
        comparison.covered[:] += own.max(axis=1) - before

    def _kernel(self, vectors: Matrix) -> Matrix:
        # A polynomial in the cosine: nothing for an unrelated record, and most for a near copy.
        cosines: Matrix = vectors @ self._vectors.T
        for row in cosines:
            squares = row * row
            row[:] = (
                self._generality * (row + squares) / 2 + (1 - self._generality) * squares * squares
            )
        return cosines

    def _error(
        self, example: Example, similarity: Matrix, columns: dict[str, list[int]], own: int
    ) -> Matrix:
        """Return how an example's similarities should change."""
        probabilities = softmax(similarity[None], _SHARPNESS)[0]
        error = np.zeros_like(similarity)
        # The change that puts a leaf below the best background trade.
        demotion = _DEMOTION_GAIN * np.minimum(similarity[own:].max() - _MARGIN - similarity, 0)
        if accepted := [columns[concept] for concept in example.concepts if concept in columns]:
            error -= _PRIOR_WEIGHT * probabilities * example.complete
            for leaves in accepted:
                # A parent's credit goes to those of its leaves that fit best.
                shares = probabilities[leaves] + 1e-9
                error[leaves] += shares / shares.sum() / len(accepted) ** 0.5
            least = min(similarity[leaves].max() for leaves in accepted)
            enough = max(
                similarity.max() - least + _MARGIN, _TARGET_GAIN * (_TARGET_SIMILARITY - least)
            )
            error *= self._generality * _STRENGTH + (1 - self._generality) * min(enough, 1)
        elif example.complete and not example.concepts:  # nothing fits: demote the nearest leaves
            error[:own] = demotion[:own] * np.minimum(
                3 * probabilities[:own] / probabilities[:own].max(), 1
            )
        for concept in example.rejected:
            leaves = columns.get(concept, [])
            error[leaves] = np.minimum(error[leaves], np.minimum(demotion[leaves], -_MARGIN))
        return error


def _columns(ontology: Ontology) -> dict[str, list[int]]:
    """Return the columns of the leaves below each concept, in the rest of the taxonomy too."""
    parts = [ontology, ontology.background] if ontology.background else [ontology]
    columns: dict[str, list[int]] = {}
    leaves = ((part, leaf) for part in parts for leaf in part.leaves)
    for column, (part, leaf) in enumerate(leaves):
        for concept in (leaf, *part.ancestors(leaf.id)):
            columns.setdefault(concept.id, []).append(column)
    return columns
