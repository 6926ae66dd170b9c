"""Threshold sweeps: parsing the range, and recommending a threshold."""

import math
from collections.abc import Sequence

from whodoes.errors import UsageError
from whodoes.research.evaluation.results import SweepPoint

DEFAULT_THRESHOLDS = "0.5:1:0.05"
MAX_THRESHOLDS = 201


def parse_thresholds(text: str) -> list[float]:
    """Read a range FROM:TO:STEP, which includes both ends, or a list such as "0.6,0.8"."""
    wrong = UsageError(
        f"Cannot read the thresholds {text!r}. Write FROM:TO:STEP, such as {DEFAULT_THRESHOLDS}, "
        "or a list, such as 0.6,0.8."
    )
    try:
        numbers = [float(part) for part in text.split(":" if ":" in text else ",")]
    except ValueError:
        raise wrong from None
    if not all(0 <= number < math.inf for number in numbers):
        raise wrong
    if ":" in text:
        if len(numbers) != 3 or numbers[0] > numbers[1] or not numbers[2]:
            raise wrong
        first, last, step = numbers
        steps = int(min((last - first) / step + 1e-9, MAX_THRESHOLDS))
        numbers = [round(first + n * step, 10) for n in range(steps + 1)]
    if len(numbers) > MAX_THRESHOLDS:
        raise UsageError(f"A sweep takes at most {MAX_THRESHOLDS} thresholds. Take larger steps.")
    return sorted(set(numbers))


def recommend(sweep: Sequence[SweepPoint]) -> float | None:
    """Return the threshold with the best harmonic mean; of several as good, the middle one."""
    best = max((point.indicators.harmonic_mean or 0 for point in sweep), default=0)
    if not best:
        return None
    tied = [p.threshold for p in sweep if math.isclose(p.indicators.harmonic_mean or 0, best)]
    return tied[len(tied) // 2]
