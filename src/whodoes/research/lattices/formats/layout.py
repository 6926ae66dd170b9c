"""Layered layout of a line diagram, with few crossings and no line through a node."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression

from whodoes.research.lattices.lattice import Lattice

Numbers = NDArray[np.float64]

CLEARANCE = 14
"""A line should pass no nearer than this to the centre of a node that is not its own."""

_SWEEPS = 6
_EFFORT = 600
"""Divided by the edges, this gives the starting orders that are tried."""
_MAX_UNTANGLED = 600
"""The edges up to which nodes are moved out of the way of lines."""
_SHIFTS = (8, -8, 16, -16, 28, -28, 44, -44)
_CROSSINGS_A_TOUCH = 10


def rows_of(lattice: Lattice) -> list[int]:
    """Give each concept a row. One that is free to move goes midway between its covers."""
    rows = list(lattice.levels)
    lowest = [rows[-1]] * len(rows)
    for node in reversed(range(1, len(rows))):
        rows[node] = (rows[node] + lowest[node]) // 2
        for parent in lattice.parents[node]:
            lowest[parent] = min(lowest[parent], rows[node] - 1)
    return rows


def place(lattice: Lattice, ys: Sequence[float], widths: Sequence[float]) -> list[float]:
    """Return each node's x. Nodes of equal y form a row, in which each needs its width."""
    if not lattice.edges:
        return [0.0]
    drawing = _Drawing(lattice, np.array(ys, float), np.array(widths, float))
    chance = np.random.default_rng(0)
    tries = max(_EFFORT // len(lattice.edges), 1)
    starts = [drawing.swept(chance.random(len(lattice))) for _ in range(min(tries, 12))]
    if len(lattice.edges) > _MAX_UNTANGLED:
        return list(starts[0].tolist())
    return list(drawing.untangled(min(starts, key=drawing.cost)).tolist())


class _Drawing:
    def __init__(self, lattice: Lattice, ys: Numbers, widths: Numbers) -> None:
        self._ys, self._widths = ys, widths
        self._uppers, self._lowers = np.array(lattice.edges).T
        self._rows = [np.flatnonzero(ys == y) for y in np.unique(ys)]
        passes = (ys[self._uppers, None] < ys) & (ys < ys[self._lowers, None])
        self._lines, self._passed = np.nonzero(passes)

    def swept(self, xs: Numbers) -> Numbers:
        """Pull each row towards its neighbours: those above, those below, and at last both."""
        down, up = (self._lowers, self._uppers), (self._uppers, self._lowers)
        both = np.concatenate(down), np.concatenate(up)
        first = self._rows[1]
        xs[first] = self._spread(first, xs[first])
        for sweep, (nodes, others) in enumerate([down, up] * _SWEEPS + [both] * _SWEEPS):
            degrees = np.bincount(nodes, minlength=len(xs))
            for row in self._rows[::-1] if sweep % 2 else self._rows:
                if degrees[row].all():
                    pulls = np.bincount(nodes, xs[others], len(xs))[row] / degrees[row]
                    xs[row] = self._spread(row, pulls + xs[row] * 1e-6)  # ties keep their order
        return xs

    def _spread(self, row: NDArray[np.intp], wanted: Numbers) -> Numbers:
        """Return the places nearest to those wanted that leave each node its width."""
        order = np.argsort(wanted, kind="stable")
        widths = self._widths[row[order]]
        packed = np.cumsum(widths) - widths / 2
        xs = np.empty(len(row))
        xs[order] = isotonic_regression(wanted[order] - packed).x + packed
        return xs

    def cost(self, xs: Numbers) -> float:
        return self._crossings(xs) + _CROSSINGS_A_TOUCH * float(self._touches(xs).sum())

    def untangled(self, xs: Numbers) -> Numbers:
        """Move nodes out of the way of lines, pushing their neighbours in the row along."""
        touches = self._touches(xs)
        for _ in range(4):
            lines, passed = self._lines[touches > 0], self._passed[touches > 0]
            for node in dict.fromkeys([*passed, *self._uppers[lines], *self._lowers[lines]]):
                for moved in (self._shifted(xs, node, shift) for shift in _SHIFTS):
                    if (after := self._touches(moved)).sum() < touches.sum() - 0.01:
                        xs, touches = moved, after
        return xs

    def _shifted(self, xs: Numbers, node: int, shift: float) -> Numbers:
        side = np.sign(shift)
        ahead = np.flatnonzero((self._ys == self._ys[node]) & (side * xs >= side * xs[node]))
        ahead = ahead[np.argsort(side * xs[ahead])]
        widths = self._widths[ahead]
        least = side * (xs[node] + shift) + np.cumsum(widths) - widths / 2 - widths[0] / 2
        moved = xs.copy()
        moved[ahead] = side * np.maximum(side * xs[ahead], least)
        return moved

    def _touches(self, xs: Numbers) -> Numbers:
        """For each line and each node that it passes, how near it comes: from 0 to 1."""
        ys, upper, lower = self._ys, self._uppers[self._lines], self._lowers[self._lines]
        dx, dy = xs[lower] - xs[upper], ys[lower] - ys[upper]
        area = dx * (ys[self._passed] - ys[upper]) - dy * (xs[self._passed] - xs[upper])
        nearness: Numbers = np.maximum(1 - np.abs(area) / np.hypot(dx, dy) / CLEARANCE, 0)
        return nearness

    def _crossings(self, xs: Numbers) -> int:
        ys, upper, lower = self._ys, self._uppers[:, None], self._lowers[:, None]
        sides = (xs[lower] - xs[upper]) * (ys - ys[upper]) - (ys[lower] - ys[upper]) * (
            xs - xs[upper]
        )
        parted = sides[:, self._uppers] * sides[:, self._lowers] < 0
        return int((parted & parted.T).sum()) // 2
