"""Learning from labelled examples: kernel ridge regression on what the matcher gets wrong."""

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


class Corrections:
    """What to add to a record's similarities, given the examples that are like it."""

    def __init__(
        self, ontology: Ontology, examples: Sequence[Example], vectors: Matrix, similarities: Matrix
    ) -> None:
        """Fit to examples, given their vectors and their similarities before any learning."""
        from scipy.linalg import cho_factor, cho_solve

        columns = _columns(ontology)
        errors = softmax(similarities, _SHARPNESS)
        for row, example in zip(errors, examples, strict=True):
            row[:] = _error(example, row, columns, len(ontology.leaves))
        errors *= _STRENGTH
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
            row *= 0.5 + 0.5 * row
        return cosines


def _columns(ontology: Ontology) -> dict[str, list[int]]:
    """Return the columns of the leaves below each concept, in the rest of the taxonomy too."""
    parts = [ontology, ontology.background] if ontology.background else [ontology]
    columns: dict[str, list[int]] = {}
    leaves = ((part, leaf) for part in parts for leaf in part.leaves)
    for column, (part, leaf) in enumerate(leaves):
        for concept in (leaf, *part.ancestors(leaf.id)):
            columns.setdefault(concept.id, []).append(column)
    return columns


def _error(example: Example, belief: Matrix, columns: dict[str, list[int]], own: int) -> Matrix:
    """Return how the shares that the matcher gave each column should change."""
    error = np.zeros_like(belief)
    if accepted := [columns[concept] for concept in example.concepts if concept in columns]:
        error -= _TRUST * belief
        for leaves in accepted:
            # A parent's credit goes to those of its leaves that fit best.
            shares = belief[leaves] + 1e-9
            error[leaves] += shares / shares.sum() / len(accepted) ** 0.5
    elif not example.concepts:
        # Nothing fits, so the nearest other trade gains what the ontology's leaves had.
        error[own + belief[own:].argmax()] = belief[:own].sum()
        error[:own] = -belief[:own]
    for concept in example.rejected:
        error[columns.get(concept, [])] = -1
    return error
