"""Turning similarities into scores that mean the same in every ontology.

Up to 0.5, the best leaf's score is the chance that the record belongs to the ontology's trade at
all. Above that it rises only as far as this leaf stands out from the others.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from whodoes.classify.comparison import Views
from whodoes.classify.profile import DESCRIBED
from whodoes.model import Concept
from whodoes.text.vectors import Matrix

THRESHOLD = 0.5

_LENGTH = 0.45
"""Log odds for each factor of e in a text's length: a long text is less like any one leaf."""
_PHRASE = -0.5
"""Log odds for a phrase, which says less than a record."""
_CHANCE = -1.0
"""Times the log of the phrases in a record that does not belong: one may fit by accident."""
_PLAIN = 0.42
"""The similarity that a phrase needs to add a concept."""
_SIZE, _LARGE = 0.35, 100
"""Log odds for each factor of e by which an ontology is small, and so its leaves are wide."""
_SHARPNESS = 30
_FALL = 0.07
"""The gap to the best leaf over which a score falls by a factor of e."""


@dataclass(frozen=True, slots=True)
class Calibration:
    """The log odds that a text belongs to the ontology's trade, as a sum."""

    margin: float
    """Times the lead of the best leaf over the best other trade."""
    likeness: float
    """Times the similarity of the best leaf."""
    offset: float
    bare: float
    """For a leaf with no descriptions, which is up against trades that have them."""


class Scorer:
    """Scores the leaves of one ontology, which are the first columns of the similarities."""

    def __init__(self, leaves: Sequence[Concept], calibration: Calibration) -> None:
        self._calibration = calibration
        described = np.array([len(leaf.descriptions) for leaf in leaves], np.float32)
        bareness = np.maximum(1 - described / DESCRIBED, 0)
        self._offsets = calibration.offset + calibration.bare * bareness
        self._offsets += _SIZE * max(0, math.log(_LARGE / len(leaves))) * (1 - bareness)

    def scores(self, views: Views) -> Matrix:
        """Return a row for each record, with a column for each leaf."""
        leaves = len(self._offsets)
        own, rivals = views.similarities[:, :leaves], views.similarities[:, leaves:]
        winners = own.argmax(axis=1)
        best = own[np.arange(len(own)), winners]
        odds = (
            self._calibration.margin * (best - rivals.max(axis=1))
            + self._calibration.likeness * best
            + self._offsets[winners]
            + _LENGTH * np.log(views.lengths)
        )
        count = views.records
        wholes, owners = np.arange(count), views.owners[count:]
        # A list of unlike services is near no one leaf as a whole, though each item may be.
        listed = np.bincount(owners, minlength=count)
        typical = np.bincount(owners, odds[count:], count) / np.maximum(listed, 1)
        odds[:count] = np.where(listed > 1, np.maximum(odds[:count], typical), odds[:count])
        odds[count:] += _PHRASE + np.where(odds[owners] < 0, _CHANCE * np.log(listed[owners]), 0)

        gaps = own[:count] - best[:count, None]
        tops = _top_scores(odds[:count], gaps)
        scores: Matrix = tops[:, None] * np.exp(gaps / _FALL)

        # Each phrase adds its own best leaf, so that a list of three services gets three concepts.
        rows = count + np.flatnonzero((odds[count:] >= 0) & (best[count:] >= _PLAIN))
        cells = (views.owners[rows], winners[rows])
        np.maximum.at(scores, cells, _top_scores(odds[rows], own[rows] - best[rows, None]))
        # A record that belongs as a whole keeps its best leaf first.
        ceilings = np.where(tops >= THRESHOLD, scores[wholes, winners[:count]], 1)[cells[0]]
        scores[cells] = np.minimum(scores[cells], ceilings + (ceilings - THRESHOLD) * gaps[cells])
        return scores


def _top_scores(odds: NDArray[np.floating], gaps: Matrix) -> Matrix:
    belongs = (1 / (1 + np.exp(-np.maximum(odds, -30)))).astype(np.float32)
    share = 1 / np.exp(_SHARPNESS * np.maximum(gaps, -1)).sum(axis=1)
    tops: Matrix = np.minimum(belongs, THRESHOLD + (belongs - THRESHOLD) * share)
    return tops
