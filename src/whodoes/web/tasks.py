"""What each kind of job does: the command line's own calls, with results that JSON can hold."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from whodoes.classify import MatcherSettings
from whodoes.crawl.settings import CrawlSettings
from whodoes.errors import CatalogError
from whodoes.ontology import Ontology
from whodoes.pipeline.crawl import run_crawl
from whodoes.pipeline.induction import induce_from_catalog
from whodoes.pipeline.matching import stored_choices
from whodoes.pipeline.offline import reclassify
from whodoes.pipeline.workers.background import Reporter
from whodoes.web.drafts import Draft, keep_draft
from whodoes.web.uploads import Upload

if TYPE_CHECKING:
    from whodoes.search.similar.clusters import ClusterKind


@dataclass(frozen=True)
class Crawling:
    db: str
    seeds: Sequence[str]
    settings: CrawlSettings
    ontology: Ontology | None = None
    matcher: MatcherSettings | None = None

    def __call__(self, reporter: Reporter) -> None:
        run_crawl(
            self.seeds,
            self.ontology,
            self.db,
            settings=self.settings,
            matcher=self.matcher,
            on_progress=reporter.progress,
        )


@dataclass(frozen=True)
class Reclassifying:
    db: str
    ontology: Ontology | None
    matcher: MatcherSettings | None

    def __call__(self, reporter: Reporter) -> dict[str, int]:
        status = reclassify(
            self.db, self.ontology, matcher=self.matcher, on_progress=reporter.progress
        ).status
        return {"records": status.records, "matched": status.matched}


@dataclass(frozen=True)
class Inducing:
    db: str
    method: str
    support: float | None

    def __call__(self, reporter: Reporter) -> dict[str, str]:
        ontology = induce_from_catalog(self.db, self.method, self.support)
        return {"draft": keep_draft(reporter.store, Draft(ontology))}


@dataclass(frozen=True)
class Clustering:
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
class Evaluating:
    """Judges matchers by labelled texts, else by a catalog's truth, else by its reviews."""

    db: str
    matchers: Sequence[str]
    sample: int | None = None
    texts: Upload | None = None
    truth: Upload | None = None

    def __call__(self, _: Reporter) -> dict[str, Any]:
        from whodoes.research import evaluation as bench
        from whodoes.research.evaluation.sweep import DEFAULT_THRESHOLDS, parse_thresholds

        ontology, settings = stored_choices(self.db)
        if not ontology:
            raise CatalogError("The catalog has no ontology to judge by. Run a crawl first.")
        if self.texts:
            with self.texts.as_file() as path:
                dataset = bench.read_text_dataset(path, ontology)
        elif self.truth:
            with self.truth.as_file() as path:
                dataset = bench.read_catalog_dataset(self.db, path, skip_missing=True)
        else:
            dataset = bench.read_catalog_dataset(self.db)
        dataset = dataset.sample(self.sample, seed=0) if self.sample else dataset
        shared = MatcherSettings() if self.matchers else settings
        contenders = bench.named_contenders(self.matchers, dataset, shared)
        sweep = bench.BenchSettings(thresholds=parse_thresholds(DEFAULT_THRESHOLDS))
        evaluation = bench.evaluate(dataset, contenders, sweep)
        # The settings may name folders of the server.
        results = [replace(result, settings=None) for result in evaluation.results]
        return replace(evaluation, results=results).to_json()


@dataclass(frozen=True)
class Replaying:
    db: str
    budget: int

    def __call__(self, _: Reporter) -> dict[str, Any]:
        from whodoes.research.evaluation.harvest import harvest_curves

        return {"curves": [asdict(curve) for curve in harvest_curves(self.db, self.budget)]}
