"""Choosing the records whose review would teach a matcher most."""

from collections import Counter
from collections.abc import Sequence

from whodoes.classify.matcher import Classification
from whodoes.classify.scoring import THRESHOLD
from whodoes.model import Record


def most_informative(
    answers: Sequence[tuple[Record, Classification]], threshold: float = THRESHOLD
) -> list[int]:
    """Return the positions of the answers, with those that a person should decide first in front.

    A decision teaches most where the matcher is in doubt, and where many records are in the
    same doubt. Each record that is chosen makes the others of its concept wait.
    """
    doubts = [_doubt(answer, threshold) for _, answer in answers]
    concepts = [answer.ranked[0].concept_id if answer.ranked else "" for _, answer in answers]
    crowds: dict[str, float] = {}
    for concept, doubt in zip(concepts, doubts, strict=True):
        crowds[concept] = crowds.get(concept, 0) + doubt

    worth = [0.0] * len(answers)
    taken: Counter[str] = Counter()
    seen = set()
    for position in sorted(range(len(answers)), key=lambda position: -doubts[position]):
        record, concept = answers[position][0], concepts[position]
        text = ((record.description or record.name).casefold(), concept)
        if text not in seen:  # a copy teaches nothing more
            seen.add(text)
            taken[concept] += 1
            worth[position] = doubts[position] * crowds[concept] / taken[concept]
    return sorted(range(len(answers)), key=lambda position: -worth[position])


def _doubt(answer: Classification, threshold: float) -> float:
    """Return 1 at the threshold, falling to 0 for a sure match or a sure miss."""
    best = answer.ranked[0].score if answer.ranked else 0
    if best < threshold:
        return best / threshold
    return max(0, 1 - best) / max(1 - threshold, 1e-9)
