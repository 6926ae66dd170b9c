"""The result types of an evaluation."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from whodoes.classify import MatcherSettings
from whodoes.research.evaluation.indicators import Indicators, Undefined

Figures = Mapping[str, float | None]

TITLES = {
    "harvest_rate": "Harvest rate",
    "precision": "Precision",
    "mean_average_precision": "Mean average precision",
    "recall": "Recall",
    "harmonic_mean": "Harmonic mean",
    "f2": "F2",
    "fallout": "Fallout",
}


@dataclass(frozen=True, slots=True)
class ConceptResult:
    id: str
    label: str
    linked: int
    relevant: int
    hits: int
    indicators: Indicators


@dataclass(frozen=True, slots=True)
class SweepPoint:
    threshold: float
    indicators: Indicators


@dataclass(frozen=True, slots=True)
class CurvePoint:
    """The indicators of the records found so far, and the time spent on them."""

    pages: int
    seconds: float
    indicators: Indicators


@dataclass(frozen=True, slots=True)
class Result:
    """How one matcher did. Only `ms_per_record` and the curve's `seconds` differ between runs."""

    matcher: str
    settings: MatcherSettings | None
    threshold: float | None
    indicators: Indicators
    accuracy: Figures
    """`top_1` and `top_K`, over the records that have a concept."""
    intervals: Mapping[str, tuple[float, float]]
    """The 95% bootstrap interval of each indicator and accuracy that is defined."""
    undefined: Mapping[str, int]
    """For each mean over concepts, how many of them had no value."""
    ms_per_record: float
    concepts: Sequence[ConceptResult]
    """The concepts that have a link or a relevant record."""
    sweep: Sequence[SweepPoint]
    recommended_threshold: float | None
    curve: Sequence[CurvePoint]

    @property
    def figures(self) -> Figures:
        return {**asdict(self.indicators), **self.accuracy}


@dataclass(frozen=True, slots=True)
class Evaluation:
    data: str
    ontology: str
    records: int
    relevant_records: int
    """The records that have at least one concept."""
    pages: int
    concepts: int
    """How many concepts the means run over."""
    undefined: Undefined
    resamples: int
    seed: int
    results: Sequence[Result]

    @property
    def titles(self) -> dict[str, str]:
        """The heading of each of a result's figures."""
        tops = {name: name.replace("top_", "Top-") for name in self.results[0].accuracy}
        return TITLES | {name: f"{title} accuracy" for name, title in tops.items()}

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
