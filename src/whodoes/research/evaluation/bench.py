"""Running matchers over a dataset, and computing their indicators and intervals."""

import logging
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from whodoes.classify import Classification, Matcher
from whodoes.classify.scoring import THRESHOLD
from whodoes.errors import UsageError
from whodoes.research.evaluation.dataset import Dataset
from whodoes.research.evaluation.indicators import (
    Counts,
    Indicators,
    Judgements,
    Links,
    Undefined,
    share,
)
from whodoes.research.evaluation.matcher_specs import MatcherSpec
from whodoes.research.evaluation.results import (
    ConceptResult,
    CurvePoint,
    Evaluation,
    Figures,
    Result,
    SweepPoint,
)
from whodoes.research.evaluation.sweep import recommend
from whodoes.research.matchers.method import PublishedMethod, Scores

log = logging.getLogger(__name__)

_CURVE_POINTS = 25
_BATCH = 100


@dataclass(frozen=True, slots=True)
class BenchSettings:
    top: int = 5
    """The K of top-K accuracy."""
    thresholds: Sequence[float] = ()
    """The thresholds to sweep."""
    undefined: Undefined = "skip"
    resamples: int = 1000
    seed: int = 0


def evaluate(
    dataset: Dataset, specs: Sequence[MatcherSpec], settings: BenchSettings | None = None
) -> Evaluation:
    """Run each matcher afresh over the records, in order, and judge its answers."""
    settings = settings or BenchSettings()
    if not specs:
        raise UsageError("There is no matcher to evaluate. Name at least one.")
    # Load all first, so that one that cannot run stops the job before the others have taken long.
    matchers = [spec.load(None) for spec in specs]
    judgements = Judgements(dataset.ontology, [item.concepts for item in dataset.items])
    results = []
    for spec in specs:
        log.info("Running %s on %s records.", spec.label, f"{len(dataset.items):,}")
        results.append(_MatcherRun(dataset, judgements, settings, spec, matchers.pop(0)).result())
    return Evaluation(
        data=dataset.name,
        ontology=dataset.ontology.name,
        records=len(dataset.items),
        relevant_records=sum(bool(item.concepts) for item in dataset.items),
        pages=dataset.pages,
        concepts=len(judgements.concepts),
        undefined=settings.undefined,
        resamples=settings.resamples,
        seed=settings.seed,
        results=results,
    )


def _replay(matcher: Matcher, dataset: Dataset, top: int) -> tuple[list[Classification], Scores]:
    """Return the answers, and the CPU seconds spent up to each record, from none to all."""
    size = matcher.batch if isinstance(matcher, PublishedMethod) else _BATCH
    answers: list[Classification] = []
    costs = [0.0]
    for start in range(0, len(dataset.items), size):
        items = dataset.items[start : start + size]
        records = [item.record for item in items]
        began = time.process_time()
        if isinstance(matcher, PublishedMethod):
            answers += matcher.classify(records, top, [item.page_text for item in items])
        else:
            answers += matcher.classify(records, top)
        costs += [(time.process_time() - began) / len(items)] * len(items)
    return answers, np.cumsum(costs)


def _threshold_of(matcher: Matcher, spec: MatcherSpec) -> float | None:
    if isinstance(matcher, PublishedMethod):
        return matcher.threshold  # it may have been tuned
    if spec.settings is None:
        return None
    return THRESHOLD if spec.settings.threshold is None else spec.settings.threshold


class _MatcherRun:
    """One matcher's run over one dataset."""

    def __init__(
        self,
        dataset: Dataset,
        judgements: Judgements,
        settings: BenchSettings,
        spec: MatcherSpec,
        matcher: Matcher,
    ) -> None:
        self._dataset = dataset
        self._judgements = judgements
        self._settings = settings
        self._spec = spec
        self._threshold = _threshold_of(matcher, spec)
        self._filters = isinstance(matcher, PublishedMethod) and matcher.only_filters
        self._learns_links = isinstance(matcher, PublishedMethod) and matcher.learns_from_links
        answers, self._seconds = _replay(matcher, dataset, settings.top)
        self._links = judgements.links([answer.matched for answer in answers])
        self._ranks = judgements.first_right([answer.ranked for answer in answers])
        self._once = np.ones(len(answers), dtype=np.intp)

    def result(self) -> Result:
        tally = self._judgements.tally(self._links, self._once)
        concepts = [
            ConceptResult(
                concept.id,
                concept.label,
                linked=int(tally.linked[n]),
                relevant=int(tally.relevant[n]),
                hits=int(tally.hits[n]),
                indicators=tally.of_concept(n),
            )
            for n, concept in enumerate(self._judgements.concepts)
            if tally.linked[n] or tally.relevant[n]
        ]
        sweep = self._sweep()
        return Result(
            matcher=self._spec.label,
            settings=self._spec.settings,
            threshold=self._threshold,
            indicators=self._indicators(self._links, self._once),
            accuracy=self._accuracy(self._once),
            intervals=self._intervals(),
            undefined={} if self._filters else tally.undefined(),
            ms_per_record=float(1000 * self._seconds[-1] / len(self._once)),
            concepts=[] if self._filters else concepts,
            sweep=sweep,
            recommended_threshold=recommend(sweep),
            curve=self._curve(),
        )

    def _indicators(self, links: Links, copies: Counts) -> Indicators:
        if self._filters:
            return Indicators(harvest_rate=share(links.best > -np.inf, copies))
        return self._judgements.indicators(links, copies, self._settings.undefined)

    def _accuracy(self, copies: Counts) -> Figures:
        labelled = copies * ~np.isnan(self._ranks)
        return {
            f"top_{k}": None if self._filters else share(self._ranks <= k, labelled)
            for k in (1, self._settings.top)
        }

    def _intervals(self) -> dict[str, tuple[float, float]]:
        """Resample the records, the same way for every matcher.

        A resample loses rare concepts, which shifts every mean over concepts. So the percentiles
        give only the width of an interval, which is then placed around the measured value.
        """
        random, size = np.random.default_rng(self._settings.seed), len(self._once)
        values: dict[str, list[float]] = {}
        for _ in range(self._settings.resamples):
            copies = np.bincount(random.integers(size, size=size), minlength=size)
            for name, value in self._figures(copies).items():
                if value is not None:
                    values.setdefault(name, []).append(value)
        intervals = {}
        for name, measured in self._figures(self._once).items():
            if measured is not None and name in values:
                offsets = np.quantile(values[name], (0.025, 0.975)) - np.median(values[name])
                intervals[name] = tuple(np.clip(measured + offsets, 0, 1).tolist())
        return intervals

    def _figures(self, copies: Counts) -> Figures:
        return {**asdict(self._indicators(self._links, copies)), **self._accuracy(copies)}

    def _sweep(self) -> list[SweepPoint]:
        """Run once at the lowest threshold, unless earlier links change later scores."""
        points, links = [], None
        for threshold in sorted(self._settings.thresholds):
            if links is None or self._learns_links:
                answers, _ = _replay(self._spec.load(threshold), self._dataset, 1)
                links = self._judgements.links([answer.matched for answer in answers])
            points.append(SweepPoint(threshold, self._indicators(links.at(threshold), self._once)))
        return points

    def _curve(self) -> list[CurvePoint]:
        visited = np.array([item.pages_visited for item in self._dataset.items])
        steps = np.linspace(0, self._dataset.pages, _CURVE_POINTS + 1)[1:]
        points = []
        for pages in np.unique(np.ceil(steps)).astype(int).tolist():
            found = (visited <= pages).astype(np.intp)
            seconds = float(self._seconds[found.sum()])
            points.append(CurvePoint(pages, seconds, self._indicators(self._links, found)))
        return points
