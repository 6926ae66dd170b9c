"""Active learning: choosing the records whose review would improve a matcher most."""

from collections import Counter
from collections.abc import Sequence

from whodoes.classify.matcher import Classification
from whodoes.classify.scoring import THRESHOLD
from whodoes.model import Record


def most_informative(
    answers: Sequence[tuple[Record, Classification]], threshold: float = THRESHOLD
) -> list[int]:
    """Return the indexes of the answers, in the order in which a person should review them.

    A record ranks by its uncertainty, times the total uncertainty of its best concept. Each record
    taken from a concept lowers the rank of the next, to spread the review over concepts.
    """
    uncertainties = [_uncertainty(answer, threshold) for _, answer in answers]
    concepts = [answer.ranked[0].concept_id if answer.ranked else "" for _, answer in answers]
    totals: dict[str, float] = {}
    for concept, uncertainty in zip(concepts, uncertainties, strict=True):
        totals[concept] = totals.get(concept, 0) + uncertainty

    priority = [0.0] * len(answers)
    taken: Counter[str] = Counter()
    seen = set()
    for position in sorted(range(len(answers)), key=lambda position: -uncertainties[position]):
        record, concept = answers[position][0], concepts[position]
        text = ((record.description or record.name).casefold(), concept)
        if text not in seen:  # a duplicate adds no information
            seen.add(text)
            taken[concept] += 1
            priority[position] = uncertainties[position] * totals[concept] / taken[concept]
    return sorted(range(len(answers)), key=lambda position: -priority[position])


def _uncertainty(answer: Classification, threshold: float) -> float:
    """Return 1 at the threshold, falling to 0 for a sure match or a sure miss."""
    best = answer.ranked[0].score if answer.ranked else 0
    if best < threshold:
        return best / threshold
    return max(0, 1 - best) / max(1 - threshold, 1e-9)
