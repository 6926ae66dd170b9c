"""Learning from labelled examples: kernel ridge regression on what the matcher gets wrong.

People mostly report mistakes, and a model of mistakes alone concludes that everything is one. So
examples act as local exceptions, just large enough, until others show where the matcher is right.
"""

from collections.abc import Sequence

import numpy as np

from whodoes.classify.comparison import Views
from whodoes.classify.matcher import Example
from whodoes.ontology import Ontology
from whodoes.text.vectors import Matrix, softmax

MAX_EXAMPLES = 4_000

_RIDGE = 0.5
_STRENGTH = 0.7
_SHARPNESS = 20
_TRUST = 0.7
"""How much of the matcher's own belief counts as already learned."""
_MARGIN = 0.1
"""How far beyond a tie an exception moves a similarity."""
_PUSH = 1.25
"""Makes up for the part of a demotion that the ridge gives back."""
_PLAIN, _REACH = 0.5, 3
"""A leaf that is less like its example than this has much to learn, and by this factor more."""
_CONFIRMATIONS = 20
"""The examples that the matcher gets right, from which examples are taken as a fair sample."""


class ExampleRegression:
    """What to add to a record's similarities, given the examples that are like it."""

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
        self._fairness = min(1, confirmed / _CONFIRMATIONS)
        errors = np.empty_like(similarities)
        for row, likeness, example in zip(errors, similarities, examples, strict=True):
            row[:] = self._error(example, likeness, columns, own)
        self._vectors = vectors
        kernel = self._kernel(vectors)
        kernel[np.diag_indices_from(kernel)] += _RIDGE
        self._weights = cho_solve(cho_factor(kernel.T, overwrite_a=True), errors)

    def apply(self, views: Views) -> None:
        """Correct the similarities. A phrase takes the correction of its record."""
        views.similarities[:] += (self._kernel(views.vectors) @ self._weights)[views.owners]

    def _kernel(self, vectors: Matrix) -> Matrix:
        # A polynomial in the cosine: nothing for an unrelated record, and most for a near copy.
        cosines: Matrix = vectors @ self._vectors.T
        for row in cosines:
            squares = row * row
            row[:] = self._fairness * (row + squares) / 2 + (1 - self._fairness) * squares * squares
        return cosines

    def _error(
        self, example: Example, likeness: Matrix, columns: dict[str, list[int]], own: int
    ) -> Matrix:
        """Return how an example's similarities should change."""
        belief = softmax(likeness[None], _SHARPNESS)[0]
        error = np.zeros_like(likeness)
        # This takes a leaf below the best other trade.
        demotion = _PUSH * np.minimum(likeness[own:].max() - _MARGIN - likeness, 0)
        if accepted := [columns[concept] for concept in example.concepts if concept in columns]:
            error -= _TRUST * belief
            for leaves in accepted:
                # A parent's credit goes to those of its leaves that fit best.
                shares = belief[leaves] + 1e-9
                error[leaves] += shares / shares.sum() / len(accepted) ** 0.5
            least = min(likeness[leaves].max() for leaves in accepted)
            enough = max(likeness.max() - least + _MARGIN, _REACH * (_PLAIN - least))
            error *= self._fairness * _STRENGTH + (1 - self._fairness) * min(enough, 1)
        elif not example.concepts:  # nothing fits, so the leaves that came near give way
            error[:own] = demotion[:own] * np.minimum(3 * belief[:own] / belief[:own].max(), 1)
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
