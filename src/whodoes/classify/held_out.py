"""Measuring the answers that examples get when they are left out of the learning."""

import numpy as np
from numpy.typing import NDArray

from whodoes.classify.labels import Labels, Mask
from whodoes.classify.scoring import THRESHOLD
from whodoes.text.vectors import Matrix


class HeldOut:
    """Some rows of the labels. Matches are given as a mask or as probabilities, a row for each."""

    def __init__(self, labels: Labels, rows: slice) -> None:
        self.rows, self._wanted = rows, labels.wanted[rows]
        self.right, self.untaught = labels.right[rows], labels.untaught[rows]
        self.unseen = labels.unseen[rows].astype(np.float64)

    def f1(self, matched: Mask | Matrix) -> float:
        hits = np.minimum((matched * self.right).sum(axis=1), self._wanted).sum()
        size = matched.sum() + self._wanted.sum()
        return float(2 * hits / size) if size else 1.0

    def gain(self, old: Mask | Matrix, new: Mask | Matrix) -> float:
        """Return the gain in F1, in units of about one corrected record."""
        return float(self._gains(old, new).sum())

    def is_worse(self, old_scores: Matrix, new_scores: Matrix) -> bool:
        """Whether F1 falls by more than its standard error, which takes two records."""
        gains = self._gains(old_scores >= THRESHOLD, new_scores >= THRESHOLD)
        return bool(gains.sum() < -1.001 * np.linalg.norm(gains))

    def _gains(self, old: Mask | Matrix, new: Mask | Matrix) -> NDArray[np.float64]:
        change, cost = new.astype(np.float32) - old, self.f1(old) / 2
        # Mistakes alone cannot show harm. But a change that mends nothing would also befall the
        # right answers that nobody labelled, and there take the place of a right match or join it.
        stray = np.maximum((change * ~(self.right | self.untaught)).sum(axis=1), 0)
        lost = np.minimum(np.maximum(-(change * self.untaught).sum(axis=1), 0), stray)
        gains: NDArray[np.float64] = (change * self.right).sum(axis=1) - cost * change.sum(axis=1)
        return np.asarray(gains - self.unseen * (lost + cost * (stray - lost)), np.float64)
