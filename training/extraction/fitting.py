"""Logistic regression and ranking, with each weight held to the side that its feature is on."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from whodoes.extract.models import BASE, Features, Linear


class Prior(NamedTuple):
    """Examples are few, so weights are drawn to a common size, and may not change their sign."""

    sides: Mapping[str, int]
    """For each feature, 1 if it can only speak for, -1 if only against, and 0 if either."""
    size: float
    strength: float


class Example(NamedTuple):
    features: Features
    label: float
    weight: float
    offset: float = 0
    """A score that is already given."""


class Choice(NamedTuple):
    """Alternatives, of which any right one should be ranked first."""

    options: Sequence[Features]
    right: Sequence[bool]
    weight: float


def fit_logistic(examples: Sequence[Example], prior: Prior) -> Linear:
    x = _matrix([{BASE: 1, **example.features} for example in examples], [BASE, *prior.sides])
    y, weight, offset = np.array([example[1:] for example in examples], dtype=float).T

    def loss(w):
        score = x @ w + offset
        return weight @ (np.logaddexp(0, score) - y * score), x.T @ (weight * (expit(score) - y))

    return _solve(loss, prior, with_base=True)


def fit_ranking(choices: Sequence[Choice], prior: Prior) -> Linear:
    choices = [choice for choice in choices if any(choice.right)]
    x = _matrix([option for choice in choices for option in choice.options], list(prior.sides))
    right = np.concatenate([choice.right for choice in choices]).astype(float)
    group = np.repeat(np.arange(len(choices)), [len(choice.right) for choice in choices])
    weight = np.array([choice.weight for choice in choices])

    def loss(w):
        odds = np.exp(x @ w)
        every, good = np.bincount(group, odds), np.bincount(group, odds * right)
        slope = weight[group] * odds * (1 / every[group] - right / good[group])
        return weight @ np.log(every / good), x.T @ slope

    return _solve(loss, prior, with_base=False)


def _matrix(rows: Sequence[Features], names: Sequence[str]) -> np.ndarray:
    return np.array([[row.get(name, 0) for name in names] for row in rows], dtype=float)


def _solve(loss, prior: Prior, *, with_base: bool) -> Linear:
    sides = ({BASE: 0} if with_base else {}) | dict(prior.sides)
    centre = prior.size * np.array(list(sides.values()), dtype=float)
    strength = np.array([0.01 if name == BASE else prior.strength for name in sides])

    def penalised(w):
        value, slope = loss(w)
        return value + strength @ (w - centre) ** 2 / 2, slope + strength * (w - centre)

    bounds = [{1: (0, 20), 0: (-20, 20), -1: (-20, 0)}[side] for side in sides.values()]
    best = minimize(penalised, centre, jac=True, bounds=bounds, method="L-BFGS-B").x
    return Linear({name: round(float(w), 2) for name, w in zip(sides, best, strict=True)})
