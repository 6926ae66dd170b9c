"""The chance that a link pays: a logistic model that starts from fixed weights and learns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from whodoes.crawl.strategies.evidence import Notes
from whodoes.crawl.strategies.traits import DOUBTS, SLOTS
from whodoes.text.vectors import Matrix

PRIOR = {
    "bias": -3.0,
    "words": 4.0,
    "context": 1.5,
    "resemblance": 6.5,
    "sense": 13.0,
    "best": 1.2,
    "votes": 1.2,
    "shares": 1.0,
    "sightings": -1.2,
    "barren": -0.2,
    "record": 2.0,
    "misses": -2.0,
}
"""The log odds that a link pays, for each unit of evidence, before a site has taught any."""

ODDS = np.dtype([(name, "<f4", (SLOTS + len(PRIOR),)) for name in ("weights", "certainty")])
"""What has been added to the prior weights, and how sure each is."""

_COUNTS = [list(PRIOR).index(name) for name in ("votes", "sightings", "barren", "misses")]
_PRIOR = np.array([*PRIOR.values()], np.float32)
_MEASURE_SLOTS, _MEASURE_DOUBTS = SLOTS + np.arange(len(PRIOR)), np.full(len(PRIOR), 0.01)
_MAX_CERTAINTY = 5
"""Keeps weights able to move, for a part of a site that runs out."""


class Odds:
    """Works in place on an array of the type `ODDS`."""

    def __init__(self, known: NDArray[Any]) -> None:
        self._weights, self._certainty = known["weights"], known["certainty"]

    def chance(self, notes: Notes) -> NDArray[np.float64]:
        return self._chance(_measures(notes), notes["traits"])

    def _chance(self, measures: Matrix, traits: NDArray[np.uint16]) -> NDArray[np.float64]:
        odds = measures @ (_PRIOR + self._weights[SLOTS:]) + self._weights[traits].sum(axis=1)
        chance: NDArray[np.float64] = 1 / (1 + np.exp(-np.clip(odds, -20, 20, dtype=float)))
        return chance

    def fit(self, notes: Notes, reward: float, *, haste: float) -> float:
        """Take a step of Bayesian logistic regression on one link, and return the error.

        `haste` scales the first variances of the traits' weights.
        """
        measures, traits = _measures(notes), notes["traits"]
        chance = float(self._chance(measures, traits)[0])
        slots = np.concatenate([traits[0], _MEASURE_SLOTS])
        values = np.concatenate([traits[0] > 0, measures[0]])
        first = np.concatenate([haste * DOUBTS, _MEASURE_DOUBTS])
        doubts = 1 / (1 / first + self._certainty[slots])
        # A quarter is the steepest slope of the logistic curve, so no step overshoots.
        self._weights[slots] += doubts * values * (reward - chance) / (1 + doubts @ values**2 / 4)
        gained = chance * (1 - chance) * values**2
        self._certainty[slots] = np.minimum(self._certainty[slots] + gained, _MAX_CERTAINTY)
        return reward - chance

    def forget(self) -> None:
        self._weights[:] = self._certainty[:] = 0


def _measures(notes: Notes) -> Matrix:
    """Return a column for each weight of `PRIOR`. Counts enter by their logarithms."""
    measures = np.ones((len(notes), len(PRIOR)), np.float32)
    for column, name in enumerate(PRIOR):
        if name != "bias":
            measures[:, column] = notes[name]
    measures[:, _COUNTS] = np.log1p(measures[:, _COUNTS])
    return measures
