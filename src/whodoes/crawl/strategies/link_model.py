"""An online logistic regression that predicts whether a link is productive."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from whodoes.crawl.strategies.hashed_features import PRIOR_VARIANCES, SLOTS
from whodoes.crawl.strategies.link_features import Notes
from whodoes.text.vectors import Matrix

PRIOR = {
    "bias": -3.0,
    "words": 4.0,
    "context": 1.5,
    "word_similarity": 6.5,
    "encoder_similarity": 13.0,
    "best": 1.2,
    "votes": 1.2,
    "shares": 1.0,
    "sightings": -1.2,
    "barren": -0.2,
    "record": 2.0,
    "misses": -2.0,
}
"""The initial weights of the numeric features, in log odds."""

MODEL_STATE = np.dtype([(name, "<f4", (SLOTS + len(PRIOR),)) for name in ("weights", "precision")])
"""The learned offsets from the prior weights, and the precision of each."""

_COUNTS = [list(PRIOR).index(name) for name in ("votes", "sightings", "barren", "misses")]
_PRIOR = np.array([*PRIOR.values()], np.float32)
_NUMERIC_SLOTS, _NUMERIC_VARIANCES = SLOTS + np.arange(len(PRIOR)), np.full(len(PRIOR), 0.01)
_MAX_PRECISION = 5
"""Caps the precision, so that weights can still change when part of a site is exhausted."""


class LinkModel:
    """Works in place on an array of the type `MODEL_STATE`."""

    def __init__(self, state: NDArray[Any]) -> None:
        self._weights, self._precision = state["weights"], state["precision"]

    def probability(self, notes: Notes) -> NDArray[np.float64]:
        return self._probability(_numeric_features(notes), notes["hashed"])

    def _probability(self, numeric: Matrix, hashed: NDArray[np.uint16]) -> NDArray[np.float64]:
        odds = numeric @ (_PRIOR + self._weights[SLOTS:]) + self._weights[hashed].sum(axis=1)
        probability: NDArray[np.float64] = 1 / (1 + np.exp(-np.clip(odds, -20, 20, dtype=float)))
        return probability

    def fit(self, notes: Notes, reward: float, *, rate: float) -> float:
        """Take a step of Bayesian logistic regression on one link, and return the error.

        `rate` scales the prior variances of the hashed features' weights.
        """
        numeric, hashed = _numeric_features(notes), notes["hashed"]
        probability = float(self._probability(numeric, hashed)[0])
        slots = np.concatenate([hashed[0], _NUMERIC_SLOTS])
        values = np.concatenate([hashed[0] > 0, numeric[0]])
        prior_variances = np.concatenate([rate * PRIOR_VARIANCES, _NUMERIC_VARIANCES])
        variances = 1 / (1 / prior_variances + self._precision[slots])
        # A quarter is the steepest slope of the logistic curve, so no step overshoots.
        self._weights[slots] += (
            variances * values * (reward - probability) / (1 + variances @ values**2 / 4)
        )
        gained = probability * (1 - probability) * values**2
        self._precision[slots] = np.minimum(self._precision[slots] + gained, _MAX_PRECISION)
        return reward - probability

    def reset(self) -> None:
        self._weights[:] = self._precision[:] = 0


def _numeric_features(notes: Notes) -> Matrix:
    """Return a column for each weight of `PRIOR`. Counts enter by their logarithms."""
    numeric = np.ones((len(notes), len(PRIOR)), np.float32)
    for column, name in enumerate(PRIOR):
        if name != "bias":
            numeric[:, column] = notes[name]
    numeric[:, _COUNTS] = np.log1p(numeric[:, _COUNTS])
    return numeric
