"""A model's answer about one business, and which businesses need one most."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from whodoes.model import Match

LLM = "llm"
"""The matcher's name on a match that a model picked."""

MAX_OTHERS = 4
UNSURE = (0.1, 0.7)
"""The range of a best score in which the matcher is unsure of the trade or of the leaf."""

_SCORES = (0.95, 0.9, 0.85, 0.8, 0.75)
"""Of the main activity and the others. They keep the picks in order, below a person's 1."""


@dataclass(frozen=True, slots=True)
class Opinion:
    """The leaves that a model picked. With no pick, it found that none fits."""

    model: str
    reason: str = ""
    main: str | None = None
    others: Sequence[str] = ()

    def matches(self, label_of: Callable[[str], str]) -> tuple[Match, ...]:
        picks = zip((self.main, *self.others), _SCORES, strict=False)
        evidence = {"reason": self.reason, "model": self.model}
        return tuple(Match(id_, label_of(id_), score, LLM, evidence) for id_, score in picks if id_)


def is_unsure(best_score: float) -> bool:
    return UNSURE[0] <= best_score < UNSURE[1]


def sureness(best_score: float) -> float:
    """The order in which to ask, so that a limit is spent where the matcher needs help most."""
    return abs(best_score - 0.5)
