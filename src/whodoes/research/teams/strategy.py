"""One link strategy made of a learner for each team. Every team scores every link."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from whodoes.crawl.strategies import Candidate, Learner, Visited


class TeamScores(NamedTuple):
    """Each team's score and notes for one URL, stored in the URL's `notes`."""

    team: int
    """The team that holds the URL, whose score is its priority."""
    scores: Sequence[float]
    notes: Sequence[bytes]

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        team, count = packed[:2]
        scores = struct.unpack_from(f"<{count}f", packed, 2)
        return cls(team, scores, _split(packed[2 + 4 * count :], count))

    def pack(self) -> bytes:
        count = len(self.scores)
        return struct.pack(f"<2B{count}f", self.team, count, *self.scores) + _join(self.notes)

    @property
    def best_team(self) -> int:
        return self.scores.index(max(self.scores))


@dataclass(frozen=True, slots=True)
class SharedPage(Visited):
    """A visited page, with a copy scored against each team's topic."""

    views: Sequence[Visited] = ()


class TeamStrategy:
    """Pages are shared: whoever fetches one, every team judges its links."""

    def __init__(self, name: str, learners: Sequence[Learner]) -> None:
        self.name = name
        self._learners = learners

    def recall(self, memory: bytes | None) -> None:
        parts = _split(memory, len(self._learners)) if memory else None
        for team, learner in enumerate(self._learners):
            learner.recall(parts[team] if parts else None)

    def memory(self) -> bytes:
        return _join([learner.memory() for learner in self._learners])

    def learn(self, page: Visited) -> float:
        """A team learns from its own pages, and from those of others that were of use to it.

        Other teams' off-topic pages are easy negatives, which would outweigh its near misses.
        """
        holder = TeamScores.unpack(page.notes).team if page.notes else None
        return max(
            self._learners[team].learn(view)
            for team, view in enumerate(self._views(page))
            if holder in (None, team) or not view.barren
        )

    def score(self, candidates: Sequence[Candidate], page: Visited | None) -> list[float]:
        before = [TeamScores.unpack(c.notes) if c.notes else None for c in candidates]
        views = self._views(page) if page else None
        copies, scores = [], []
        for team, learner in enumerate(self._learners):
            its_own = [
                Candidate(c.link, c.depth, old.scores[team], old.notes[team])
                if old
                else Candidate(c.link, c.depth)
                for c, old in zip(candidates, before, strict=True)
            ]
            scores.append(learner.score(its_own, views[team] if views else None))
            copies.append(its_own)
        priorities = []
        for n, (candidate, old) in enumerate(zip(candidates, before, strict=True)):
            new = TeamScores(0, [each[n] for each in scores], [c[n].notes or b"" for c in copies])
            new = new._replace(team=old.team if old else new.best_team)
            candidate.notes, candidate.settled = new.pack(), all(c[n].settled for c in copies)
            priorities.append(new.scores[new.team])
        return priorities

    def _views(self, page: Visited) -> list[Visited]:
        """Give each team the page with its own score and notes of the link that led there."""
        views = page.views if isinstance(page, SharedPage) else [page] * len(self._learners)
        if not page.notes:
            return list(views)
        _, scores, notes = TeamScores.unpack(page.notes)
        return [replace(v, score=s, notes=n) for v, s, n in zip(views, scores, notes, strict=True)]


def _join(parts: Sequence[bytes]) -> bytes:
    return struct.pack(f"<{len(parts)}I", *map(len, parts)) + b"".join(parts)


def _split(joined: bytes, count: int) -> list[bytes]:
    parts, start = [], 4 * count
    for length in struct.unpack_from(f"<{count}I", joined):
        parts.append(joined[start : start + length])
        start += length
    return parts
