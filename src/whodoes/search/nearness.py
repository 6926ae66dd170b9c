"""Keeping the hits that are within a circle, and putting the nearest first."""

import logging
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from whodoes.errors import Setting
from whodoes.geo import Circle
from whodoes.geo.circle import EARTH_KM, chord, unit_vector
from whodoes.model.position import Position
from whodoes.search.fulltext import Ids
from whodoes.search.ranking import Ranked
from whodoes.search.snapshot import Snapshot

log = logging.getLogger(__name__)

MAX_SPOTS = 1500
"""The most positions that a search gives for a map."""


def warn_of_unplaced(number: int) -> None:
    if number:
        log.warning(
            "Left out %s with no position, which may be near too. To list %s, give %s in place of "
            "%s.",
            "1 match" if number == 1 else f"{number:,} matches",
            "it" if number == 1 else "them",
            Setting("unplaced"),
            Setting("near"),
        )


class Nearness:
    """How far a snapshot's records are from the centre of a circle, by their nearest offices.

    With `by_provider`, a record is as near as the nearest open branch of its provider.
    """

    def __init__(self, snapshot: Snapshot, circle: Circle, by_provider: bool) -> None:
        self._snapshot, self._by_provider = snapshot, by_provider
        points = snapshot.positions["point"]
        squares = np.zeros(len(points), np.float32)
        for axis, centre in enumerate(unit_vector(circle)):
            squares += np.square(points[:, axis] - centre)
        # A little more than rounding can add, so that half of the way round reaches everywhere.
        self._inside = np.flatnonzero(squares <= (chord(circle.km) + 3e-7) ** 2)
        gaps = np.sqrt(squares[self._inside], dtype=np.float64)
        km = 2 * EARTH_KM * np.arcsin((gaps / 2).clip(max=1))
        self._km = self._least("record", km)
        if by_provider:
            self._km = np.minimum(self._km, self._least("provider", km)[snapshot.providers])

    def _least(self, key: str, km: NDArray[np.float64]) -> NDArray[np.float64]:
        least = np.full(self._snapshot.size, np.inf)
        np.minimum.at(least, self._snapshot.positions[key][self._inside], km)
        return least

    def within(self, ranked: Ranked) -> Ranked:
        """Return the hits in the circle. Of those at one spot, the most relevant goes first."""
        ids = ranked.ids[ranked.ids < len(self._km)]
        ids = ids[np.isfinite(self._km[ids])]
        scores = ranked.scores[ids].astype(np.float64)
        order = np.zeros(len(ranked.scores))
        order[ids] = np.tanh(scores / 10) / 2 - (1000 * self._km[ids]).round()
        return replace(ranked, ids=ids, order=order)

    def count_unplaced(self, ids: Ids) -> int:
        snapshot = self._snapshot
        is_placed = snapshot.mask_of(snapshot.positions["record"])[ids]
        if self._by_provider:
            is_placed |= snapshot.mask_of(snapshot.positions["provider"])[snapshot.providers[ids]]
        return int(np.count_nonzero(~is_placed))

    def spots(self, ids: Ids) -> list[Position]:
        """Return where in the circle these hits are: all of them, or an even sample."""
        snapshot, positions = self._snapshot, self._snapshot.positions
        is_hit = snapshot.mask_of(ids)[positions["record"][self._inside]]
        if self._by_provider:
            is_hit |= snapshot.mask_of(snapshot.providers[ids])[positions["provider"][self._inside]]
        at = self._inside[is_hit]
        shown = positions[at[:: len(at) // MAX_SPOTS + 1]]
        x, y, z = shown["point"].T
        north, east = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]).tolist()
        found = zip(north, east, shown["is_exact"].tolist(), strict=True)
        return list(dict.fromkeys(Position(y, x, "exact" if e else "town") for y, x, e in found))
