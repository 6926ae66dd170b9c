"""Learning from labelled examples: kernel ridge regression on what the matcher gets wrong."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.linalg import solve

from whodoes.classify.matcher import Example
from whodoes.text.vectors import Matrix

MAX_EXAMPLES = 5_000

_RIDGE = 0.5
_STRENGTH = 0.7
_SHARPNESS = 20
_TRUST = 0.7
"""How much of the matcher's own belief counts as already learned."""


class Corrections:
    """What to add to a record's similarities, given the examples that are like it."""

    def __init__(
        self,
        examples: Sequence[Example],
        columns: Mapping[str, Sequence[int]],
        vectors: Matrix,
        similarities: Matrix,
    ) -> None:
        """Fit to examples. `columns` gives the leaves below each concept."""
        belief = np.exp(_SHARPNESS * (similarities - similarities.max(axis=1, keepdims=True)))
        belief /= belief.sum(axis=1, keepdims=True)
        errors = np.zeros_like(belief)
        for error, believed, example in zip(errors, belief, examples, strict=True):
            accepted = [columns[concept] for concept in example.concepts if concept in columns]
            if accepted:
                error -= _TRUST * believed
            for leaves in accepted:
                # A parent's credit goes to those of its leaves that fit best.
                share = believed[leaves] + 1e-9
                error[leaves] += share / share.sum() / len(accepted) ** 0.5
            if not example.concepts and not example.rejected:
                error -= believed  # it belongs nowhere
            for concept in example.rejected:
                error[columns.get(concept, [])] = -1
        self._vectors = vectors
        kernel = self._kernel(vectors)
        kernel[np.diag_indices_from(kernel)] += _RIDGE
        self._weights = solve(kernel.T, _STRENGTH * errors, assume_a="pos", overwrite_a=True)

    def __call__(self, vectors: Matrix) -> Matrix:
        """Return a row for each record, with a column for each leaf."""
        return np.asarray(self._kernel(vectors) @ self._weights, np.float32)

    def _kernel(self, vectors: Matrix) -> Matrix:
        # A polynomial in the cosine: nothing for an unrelated record, and most for a near copy.
        cosine: Matrix = vectors @ self._vectors.T
        for row in cosine:
            row *= 0.5 + 0.5 * row
        return cosine
