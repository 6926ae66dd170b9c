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
from whodoes.text.vectors import Matrix, softmax

THRESHOLD = 0.5

_LENGTH_ODDS = 0.6
"""Log odds per log of a text's length: a long text is less similar to any one leaf."""
_PHRASE_ODDS = -0.5
"""Log odds added for a single phrase, which is weaker evidence than a record."""
_SIDELINE_ODDS, _CHANCE_ODDS = -0.7, -1.0
"""Log odds for a phrase of a non-matching record, and per log of its count: one may fit by chance.
"""
_MIN_PHRASE_SIMILARITY = 0.48
"""The similarity that a phrase needs to add a concept."""
_MAX_GAP, _MAX_PLAIN_GAP = 0.2, 0.3
"""How far below the best that concept may be for the whole record, and for a site that names it
plainly.
"""
_PLAIN_PHRASE, _NO_CHANCE = 0.6, 0.65
"""The similarity from which a phrase plainly names a leaf, and that from which it fits by no
chance even in a non-matching record.
"""
_DISTINCT = 0.1
"""How much better that concept must fit the phrase than the main activity does."""
RIVAL = 0.49
"""The highest score of a leaf that is only another reading of the main activity."""
_UNCOVERED_GAP = 0.08
"""The trades that the ontology covers count as at most this much less similar than its leaf."""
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

    def scores(self, comparison: Comparison, added_odds: Matrix | None = None) -> Matrix:
        """Return a row for each record, with a column for each leaf.

        The best leaf is the record's main activity. Another reaches the default threshold only if
        one of the record's phrases names it. `added_odds` change each record's odds of belonging.
        """
        own = comparison.similarities[:, : len(self._offsets)]
        winners = own.argmax(axis=1)
        best = own[np.arange(len(own)), winners]
        odds = self._odds(comparison, best) + self._offsets[winners]
        if added_odds is not None:
            odds += added_odds[comparison.owners]
        count = comparison.records
        wholes, owners = np.arange(count), comparison.owners[count:]
        # A list of varied services is near no one leaf as a whole, though each item may be.
        is_listed = ~comparison.in_name
        listed = np.bincount(owners[is_listed], minlength=count).clip(1)
        typical = np.bincount(owners, odds[count:] * is_listed, count) / listed
        odds[:count] = np.where(listed > 1, np.maximum(odds[:count], typical), odds[:count])
        is_site = comparison.is_site[owners]
        may_be_chance = is_site | (best[count:] < _NO_CHANCE)
        sideline = may_be_chance * (_SIDELINE_ODDS + _CHANCE_ODDS * np.log(listed[owners]))
        odds[count:] += _PHRASE_ODDS + np.where(odds[owners] < 0, sideline, 0)

        gaps = own[:count] - best[:count, None]
        tops = _top_scores(odds[:count], gaps)
        scores: Matrix = np.minimum(tops, RIVAL)[:, None] * np.exp(gaps / _DECAY)
        scores[wholes, winners[:count]] = tops

        # Each phrase adds its own best leaf, so that a list of three services gets three concepts.
        is_offered = (odds[count:] >= 0) & (best[count:] >= _MIN_PHRASE_SIMILARITY)
        is_plain = best[count:] >= _PLAIN_PHRASE
        max_gaps = np.where(is_plain, _MAX_PLAIN_GAP, _MAX_GAP)
        is_offered &= (is_plain & ~is_site) | (gaps[owners, winners[count:]] > -max_gaps)
        lead = best[count:] - own[count:][np.arange(len(owners)), winners[owners]]
        # In a record of another trade, a phrase or the name may still show a sideline in this one.
        is_offered &= np.where(odds[owners] >= 0, is_listed & (lead >= _DISTINCT), ~is_site)
        rows = count + np.flatnonzero(is_offered)
        cells = (comparison.owners[rows], winners[rows])
        np.maximum.at(scores, cells, _top_scores(odds[rows], own[rows] - best[rows, None]))
        # A record that belongs as a whole keeps its best leaf first.
        ceilings = np.where(tops >= THRESHOLD, scores[wholes, winners[:count]], 1)[cells[0]]
        scores[cells] = np.minimum(scores[cells], ceilings + (ceilings - THRESHOLD) * gaps[cells])
        return scores

    def odds(self, comparison: Comparison) -> NDArray[np.floating]:
        """Return the log odds that each record, as a whole, belongs to the ontology."""
        own = comparison.similarities[:, : len(self._offsets)]
        odds = self._odds(comparison, own.max(axis=1))
        odds += self._offsets[own.argmax(axis=1)]
        return odds[: comparison.records]

    def shares(self, similarities: Matrix) -> Matrix:
        """Return the probability of each leaf, for one record that belongs to the ontology."""
        shares: Matrix = softmax(similarities[None, : len(self._offsets)], _SHARPNESS)[0]
        return shares

    def _odds(self, comparison: Comparison, best: Matrix) -> NDArray[np.floating]:
        """Return the log odds that each text belongs to the ontology, but for the leaf's offset."""
        inside = (best + np.maximum(comparison.covered, best - _UNCOVERED_GAP)) / 2
        outside = comparison.similarities[:, len(self._offsets) :].max(axis=1)
        odds: NDArray[np.floating] = (
            self._calibration.margin * (inside - outside)
            + self._calibration.similarity * best
            + _LENGTH_ODDS * np.log(comparison.lengths)
        )
        return odds


def _top_scores(odds: NDArray[np.floating], gaps: Matrix) -> Matrix:
    belongs = (1 / (1 + np.exp(-np.maximum(odds, -30)))).astype(np.float32)
    share = 1 / np.exp(_SHARPNESS * np.maximum(gaps, -1)).sum(axis=1)
    tops: Matrix = np.minimum(belongs, THRESHOLD + (belongs - THRESHOLD) * share)
    return tops
