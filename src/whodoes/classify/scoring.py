"""Calibration: turning similarities into scores that mean the same in every ontology.

Up to 0.5, the best leaf's score is the probability that the record belongs to the ontology at all.
Above that, it rises only as far as this leaf stands out from the others.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from whodoes.classify.comparison import Comparison
from whodoes.classify.concept_texts import DESCRIBED
from whodoes.model import Concept
from whodoes.text.vectors import Matrix

THRESHOLD = 0.5

_LENGTH_ODDS = 0.45
"""Log odds per log of a text's length: a long text is less similar to any one leaf."""
_PHRASE_ODDS = -0.5
"""Log odds added for a single phrase, which is weaker evidence than a record."""
_CHANCE_ODDS = -1.0
"""Log odds per log of the phrase count, in a non-matching record: one phrase may fit by chance."""
_MIN_PHRASE_SIMILARITY = 0.42
"""The similarity that a phrase needs to add a concept."""
_SIZE_ODDS, _LARGE_ONTOLOGY = 0.35, 100
"""Log odds per log of how far the leaf count is below this size: fewer leaves are broader ones."""
_SHARPNESS = 30
_DECAY = 0.07
"""The gap to the best leaf over which a score falls by a factor of e."""


@dataclass(frozen=True, slots=True)
class Calibration:
    """The coefficients of the log odds that a text belongs to the ontology."""

    margin: float
    """For the best leaf's margin over the best background trade."""
    similarity: float
    """For the best leaf's similarity."""
    offset: float
    bare: float
    """Added for a leaf with no descriptions, since the background trades all have them."""


class Scorer:
    """Scores the leaves of one ontology, which are the first columns of the similarities."""

    def __init__(self, leaves: Sequence[Concept], calibration: Calibration) -> None:
        self._calibration = calibration
        described = np.array([len(leaf.descriptions) for leaf in leaves], np.float32)
        bareness = np.maximum(1 - described / DESCRIBED, 0)
        self._offsets = calibration.offset + calibration.bare * bareness
        self._offsets += (
            _SIZE_ODDS * max(0, math.log(_LARGE_ONTOLOGY / len(leaves))) * (1 - bareness)
        )

    def scores(self, comparison: Comparison) -> Matrix:
        """Return a row for each record, with a column for each leaf."""
        leaves = len(self._offsets)
        own, background = comparison.similarities[:, :leaves], comparison.similarities[:, leaves:]
        winners = own.argmax(axis=1)
        best = own[np.arange(len(own)), winners]
        odds = (
            self._calibration.margin * (best - background.max(axis=1))
            + self._calibration.similarity * best
            + self._offsets[winners]
            + _LENGTH_ODDS * np.log(comparison.lengths)
        )
        count = comparison.records
        wholes, owners = np.arange(count), comparison.owners[count:]
        # A list of varied services is near no one leaf as a whole, though each item may be.
        listed = np.bincount(owners, minlength=count)
        typical = np.bincount(owners, odds[count:], count) / np.maximum(listed, 1)
        odds[:count] = np.where(listed > 1, np.maximum(odds[:count], typical), odds[:count])
        odds[count:] += _PHRASE_ODDS + np.where(
            odds[owners] < 0, _CHANCE_ODDS * np.log(listed[owners]), 0
        )

        gaps = own[:count] - best[:count, None]
        tops = _top_scores(odds[:count], gaps)
        scores: Matrix = tops[:, None] * np.exp(gaps / _DECAY)

        # Each phrase adds its own best leaf, so that a list of three services gets three concepts.
        rows = count + np.flatnonzero(
            (odds[count:] >= 0) & (best[count:] >= _MIN_PHRASE_SIMILARITY)
        )
        cells = (comparison.owners[rows], winners[rows])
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
