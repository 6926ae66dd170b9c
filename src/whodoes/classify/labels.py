"""What examples say about each leaf, beside what the matcher answers before it learns."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from whodoes.classify.matcher import Example
from whodoes.classify.scoring import THRESHOLD
from whodoes.ontology import Ontology
from whodoes.text.vectors import Matrix

Mask = NDArray[np.bool_]

_FAIR_SHARE = 0.15
"""If this share of the examples confirm the matcher, they were not picked for being mistakes."""
_UNSEEN_WEIGHT = 0.25
"""Learning changes a right answer less readily than a wrong one, so it counts for less."""
_MAX_UNSEEN = 3
"""The most right answers that one mistake stands for."""


class Labels:
    """Each matrix has a row for each example, and a column for each leaf."""

    def __init__(self, ontology: Ontology, examples: Sequence[Example], scores: Matrix) -> None:
        """`scores` are those of the untaught matcher."""
        below = leaves_below(ontology)
        self.complete = np.array([example.complete for example in examples])
        self.untaught: Mask = scores >= THRESHOLD
        self.accepted: Mask = np.zeros_like(self.untaught)
        """One leaf for each accepted concept. For a wider concept, its best leaf."""
        self.main: Mask = np.zeros_like(self.untaught)
        self.rejected: Mask = np.zeros_like(self.untaught)
        within = np.zeros_like(self.untaught)
        for row, example in enumerate(examples):
            for concept in example.rejected:
                self.rejected[row, below.get(concept, [])] = True
            for concept in example.concepts:
                if leaves := [x for x in below.get(concept, []) if not self.rejected[row, x]]:
                    best = leaves[scores[row, leaves].argmax()]
                    within[row, leaves] = self.accepted[row, best] = True
                    self.main[row, best] |= concept == example.main
        self.kept: Mask = self.untaught & ~(self.complete[:, None] | self.rejected | within)
        """The matches of which nothing was said. They are neither raised nor lowered."""
        self.right: Mask = within | self.kept
        self.wanted: NDArray[np.intp] = (self.accepted | self.kept).sum(axis=1)
        """The number of matches that each example should have."""
        self.unseen = self._unseen(scores)
        """For each example, the weight of the right answers like it that nobody labelled."""

    def _unseen(self, scores: Matrix) -> Matrix:
        # People often label only mistakes. A mistake made with confidence q is then the one seen
        # of 1 / (1 - q) such answers.
        is_mistake = (self.untaught & ~self.right).any(axis=1)
        is_mistake |= self.untaught.sum(axis=1) < self.wanted
        bias = max(0.0, 1 - (1 - float(is_mistake.mean())) / _FAIR_SHARE)
        confidence = np.abs(scores.max(axis=1) - THRESHOLD) / THRESHOLD
        odds = confidence / np.maximum(1 - confidence, confidence / _MAX_UNSEEN)
        unseen: Matrix = (_UNSEEN_WEIGHT * bias * odds * is_mistake).astype(np.float32)
        return unseen


def leaves_below(ontology: Ontology) -> dict[str, list[int]]:
    """Return the columns of the leaves at or below each concept."""
    columns: dict[str, list[int]] = {}
    for column, leaf in enumerate(ontology.leaves):
        for concept in (leaf, *ontology.ancestors(leaf.id)):
            columns.setdefault(concept.id, []).append(column)
    return columns
