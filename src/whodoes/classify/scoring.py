"""Turning similarities into scores that mean the same in every ontology."""

from dataclasses import dataclass

import numpy as np

from whodoes.text.vectors import Matrix

THRESHOLD = 0.5

_BEST_PHRASE = 0.2
"""The share of a record's best phrase in its likeness to a leaf."""
_LATER = 0.05
"""How much less each later phrase counts: the main service tends to come first."""
_SETTING = 0.3
"""The share of the whole record in the reading of one of its phrases."""
_FALL = 0.07
"""The gap to the best leaf over which a score falls by a factor of e."""
_SHARPNESS = 30


@dataclass(frozen=True, slots=True)
class Calibration:
    """The log odds that a text belongs to the ontology's trade, as a line in two measures."""

    margin: float
    """For the lead of the best leaf over the best other trade."""
    likeness: float
    """For the similarity of the best leaf."""
    offset: float
    phrase_offset: float
    """Added for one phrase among several, which has more chances to fit by accident."""


def blend(whole: Matrix, phrases: Matrix) -> Matrix:
    """Return a record's similarities: of it as a whole, and then of each phrase in its setting."""
    if not len(phrases):
        return whole[None]
    order = 1 / (1 + _LATER * np.arange(len(phrases), dtype=np.float32))
    views = np.empty((len(phrases) + 1, len(whole)), np.float32)
    views[0] = whole + _BEST_PHRASE * ((phrases * order[:, None]).max(axis=0) - whole)
    views[1:] = (1 - _SETTING) * phrases + _SETTING * whole
    return views


def score(views: Matrix, starts: list[int], leaves: int, calibration: Calibration) -> Matrix:
    """Return a row of scores for each record, whose views begin at `starts`.

    The first columns of `views` are the ontology's leaves, and the others the background. Up to
    0.5 the best leaf's score is the chance that the record belongs to the trade at all. Above
    that, it rises only as far as this leaf stands out from the others.
    """
    own, firsts = views[:, :leaves], starts[:-1]
    winners = own.argmax(axis=1)
    best = own[np.arange(len(own)), winners]
    rival = views[:, leaves:].max(axis=1, initial=0)
    odds = calibration.margin * (best - rival) + calibration.likeness * best + calibration.offset
    odds += calibration.phrase_offset
    odds[firsts] -= calibration.phrase_offset
    belongs = 0.5 + 0.5 * np.tanh(odds / 2)
    gaps = own - best[:, None]
    share = 1 / np.exp(_SHARPNESS * np.maximum(gaps, -1)).sum(axis=1)
    tops = np.minimum(belongs, THRESHOLD + (belongs - THRESHOLD) * share)

    scores: Matrix = tops[firsts, None] * np.exp(gaps[firsts] / _FALL)
    # Each phrase adds its own best leaf, so that a list of three services gets three concepts.
    records = np.repeat(np.arange(len(firsts)), np.diff(starts))
    counted = tops >= THRESHOLD
    np.maximum.at(scores, (records[counted], winners[counted]), tops[counted])
    # A record that fits as a whole keeps its best leaf first.
    main = (np.arange(len(firsts)), winners[firsts])
    ceiling = np.where(tops[firsts] >= THRESHOLD, scores[main], 1)
    main_scores = scores[main]
    lowered = ceiling[:, None] - (ceiling[:, None] - THRESHOLD) * np.minimum(
        -gaps[firsts] + 0.01, 1
    )
    np.minimum(scores, lowered, out=scores)
    scores[main] = main_scores
    return scores
