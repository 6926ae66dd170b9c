"""What each kind of job does in its own process. Results must be serializable as JSON."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from whodoes.catalog import Catalog
from whodoes.classify import MatcherSettings
from whodoes.crawl.settings import CrawlSettings
from whodoes.llm.settings import LlmSettings
from whodoes.ontology import Ontology
from whodoes.pipeline.crawl import run_crawl
from whodoes.pipeline.induction import induce_from_catalog
from whodoes.pipeline.learning import learn
from whodoes.pipeline.reclassifying import reclassify
from whodoes.pipeline.reviewer import reviewing
from whodoes.pipeline.status import catalog_status
from whodoes.pipeline.workers.background import Reporter
from whodoes.web.drafts import Draft, keep_draft


@dataclass(frozen=True)
class CrawlTask:
    db: str
    seeds: Sequence[str]
    settings: CrawlSettings
    ontology: Ontology | None = None
    matcher: MatcherSettings | None = None
    llm: LlmSettings | None = None

    def __call__(self, reporter: Reporter) -> None:
        run_crawl(
            self.seeds,
            self.ontology,
            self.db,
            settings=self.settings,
            matcher=self.matcher,
            llm=self.llm,
            on_progress=reporter.progress,
        )


@dataclass(frozen=True)
class ReclassifyTask:
    db: str
    ontology: Ontology | None
    matcher: MatcherSettings | None
    llm: LlmSettings | None = None

    def __call__(self, reporter: Reporter) -> dict[str, int]:
        status = reclassify(
            self.db,
            self.ontology,
            matcher=self.matcher,
            llm=self.llm,
            on_progress=reporter.progress,
        ).status
        return {"records": status.records, "matched": status.matched}


@dataclass(frozen=True)
class LearningTask:
    db: str
    author: str

    def __call__(self, reporter: Reporter) -> dict[str, Any]:
        with Catalog(self.db) as catalog:
            learned = learn(catalog, self.author, reporter.progress)
        status = catalog_status(self.db)
        return {"records": status.records, "matched": status.matched, "learning": asdict(learned)}


@dataclass(frozen=True)
class SiteKindTask:
    db: str
    site: str
    kind: str | None
    author: str

    def __call__(self, reporter: Reporter) -> dict[str, str | int | None]:
        with reviewing(self.db, author=self.author) as review:
            site = review.decide_site(self.site, self.kind, reporter.progress)
        counts = {"records": site.records, "matched": site.matched, "doubtful": site.doubtful}
        return {"site": site.name, "kind": site.kind, **counts}


@dataclass(frozen=True)
class InduceTask:
    db: str
    method: str
    support: float | None

    def __call__(self, reporter: Reporter) -> dict[str, str]:
        ontology = induce_from_catalog(self.db, self.method, self.support)
        return {"draft": keep_draft(reporter.store, Draft(ontology))}
