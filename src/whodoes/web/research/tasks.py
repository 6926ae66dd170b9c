"""What the research jobs do in their own processes. Each imports only the modules it needs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from whodoes.classify import MatcherSettings
from whodoes.errors import CatalogError
from whodoes.pipeline.matching import stored_choices
from whodoes.pipeline.workers.background import Reporter
from whodoes.web.uploads import Upload

if TYPE_CHECKING:
    from whodoes.search.similar.stored import ClusterKind


@dataclass(frozen=True)
class ClusterTask:
    db: str
    kind: "ClusterKind"
    min_similarity: float | None
    groups: int | None

    def __call__(self, _: Reporter) -> dict[str, Any]:
        from whodoes.search.similar import cluster_catalog

        duplicates = self.kind == "duplicates"
        found = cluster_catalog(
            self.db, duplicates=duplicates, min_similarity=self.min_similarity, groups=self.groups
        )
        return {"kind": self.kind, "clusters": len(found)}


@dataclass(frozen=True)
class EvaluateTask:
    """Judges matchers by labelled texts, else by a catalog's truth, else by its reviews."""

    db: str
    matchers: Sequence[str]
    sample: int | None = None
    texts: Upload | None = None
    truth: Upload | None = None
    named_only: bool = False
    skip_missing: bool = False

    def __call__(self, _: Reporter) -> dict[str, Any]:
        from whodoes.research import evaluation
        from whodoes.research.evaluation.sweep import DEFAULT_THRESHOLDS, parse_thresholds

        ontology, settings = stored_choices(self.db)
        if not ontology:
            raise CatalogError("The catalog has no ontology to judge by. Run a crawl first.")
        if self.texts:
            with self.texts.as_file() as path:
                dataset = evaluation.read_text_dataset(path, ontology)
        elif self.truth:
            with self.truth.as_file() as path:
                dataset = evaluation.read_catalog_dataset(
                    self.db, path, named_only=self.named_only, skip_missing=self.skip_missing
                )
        else:
            dataset = evaluation.read_catalog_dataset(self.db)
        dataset = dataset.sample(self.sample, seed=0) if self.sample else dataset
        shared = MatcherSettings() if self.matchers else settings
        specs = evaluation.parse_matchers(self.matchers, dataset, shared)
        sweep = evaluation.BenchSettings(thresholds=parse_thresholds(DEFAULT_THRESHOLDS))
        measured = evaluation.evaluate(dataset, specs, sweep)
        # The settings may name folders of the server.
        results = [replace(result, settings=None) for result in measured.results]
        return replace(measured, results=results).to_json()


@dataclass(frozen=True)
class HarvestTask:
    db: str
    budget: int

    def __call__(self, _: Reporter) -> dict[str, Any]:
        from whodoes.research.evaluation.harvest import harvest_curves

        return {"curves": [asdict(curve) for curve in harvest_curves(self.db, self.budget)]}
