"""The request bodies that start jobs. No field names a file, so none on the server is read.

A field's title is its label on the page.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field, StringConstraints, field_validator

from whodoes.classify import MatcherSettings, registry
from whodoes.crawl.scope import MAX_URL_LENGTH
from whodoes.crawl.seeds import split_addresses
from whodoes.crawl.settings import MAX_WORKERS, Render
from whodoes.crawl.strategies.protocol import STRATEGY_NAMES
from whodoes.errors import UsageError, unknown_name
from whodoes.ontology import Ontology, branch, built_in_names, load_ontology, topic_ontology
from whodoes.ontology.induction import INDUCERS
from whodoes.pipeline.matching import stored_choices
from whodoes.web.backend import Backend
from whodoes.web.drafts import require_draft
from whodoes.web.inputs import Strict
from whodoes.web.research.crawl_extensions import CrawlExtensions

MAX_SEEDS = 10_000
MAX_LINES = 200
"""Of patterns, topics or branches."""

MATCHERS = tuple(name for name, each in registry.MATCHERS.items() if not each.needs_training)
"""Not those that need training, which takes a file on the server."""

if TYPE_CHECKING:
    MatcherName = str
    StrategyName = str
    MethodName = str
else:
    MatcherName, StrategyName = Literal[MATCHERS], Literal[STRATEGY_NAMES]
    MethodName = Literal[*INDUCERS.names()]

Line = Annotated[str, StringConstraints(min_length=1, max_length=MAX_URL_LENGTH)]
Lines = Annotated[list[Line], Field(max_length=MAX_LINES)]
MAX_NUMBER = 10**9


def built_in_ontology(name: str) -> Ontology:
    """Any other name would be read as the path of a file."""
    if name not in built_in_names():
        raise unknown_name("ontology", name, built_in_names())
    return load_ontology(name)


class OntologyRequest(Strict):
    """Give one of `ontology`, `draft` and `topics`, or none to keep the catalog's own."""

    ontology: Line | None = None
    """The name of a built-in ontology."""
    draft: Line | None = None
    """One that was uploaded or induced."""
    topics: Lines = Field([], title="Services")
    """Services to look for, in place of an ontology."""
    roots: Lines = Field([], title="Branches")
    """The ids or labels of the branches to keep."""

    @property
    def names_an_ontology(self) -> bool:
        return bool(self.ontology or self.draft or self.topics or self.roots)

    def chosen_ontology(self, backend: Backend) -> Ontology:
        if sum(map(bool, (self.ontology, self.draft, self.topics))) > 1:
            raise UsageError("Give only one of ontology, draft and topics.")
        if self.ontology:
            whole = built_in_ontology(self.ontology)
        elif self.draft:
            whole = require_draft(backend.jobs.store, self.draft).ontology
        elif own := topic_ontology(self.topics) if self.topics else backend.ontology():
            whole = own
        else:
            raise UsageError("Say what to look for: choose an ontology, or list some services.")
        return branch(whole, self.roots) if self.roots else whole


class MatchingRequest(OntologyRequest):
    matcher: MatcherName | None = Field(None, title="Matcher")
    """By default, the one that the catalog used last, with its threshold."""
    threshold: float | None = Field(None, ge=0, le=1000, title="Threshold")

    def chosen_matcher(self, backend: Backend) -> MatcherSettings:
        """Naming the catalog's own matcher keeps the model and training that it was given."""
        _, settings = stored_choices(backend.catalog.address)
        if self.matcher and self.matcher != settings.name:
            settings = MatcherSettings(self.matcher)
        if self.matcher or self.threshold is not None:
            settings = replace(settings, threshold=self.threshold)
        registry.check_threshold(settings)
        return settings


class CrawlOptions(CrawlExtensions):
    """These are named as in `CrawlSettings`."""

    allow: Lines = Field([], title="Also crawl")
    deny: Lines = Field([], title="Never request")
    prefer: Lines = Field([], title="Follow first")
    max_depth: int | None = Field(None, ge=0, le=MAX_NUMBER, title="Depth")
    max_pages: int | None = Field(None, ge=1, le=MAX_NUMBER, title="Pages in all")
    max_pages_per_site: int | None = Field(None, ge=1, le=MAX_NUMBER, title="Pages a site")
    max_time: float | None = Field(None, gt=0, le=MAX_NUMBER, title="Time")
    """In seconds."""
    delay: float = Field(1, ge=0, le=MAX_NUMBER, title="Pause")
    """The seconds between requests to a host."""
    strategy: StrategyName = Field("focused", title="Strategy")
    sitemaps: bool = True
    visit_providers: bool = False
    strict_noindex: bool = False
    refresh: bool = False
    """Revisit the stored pages."""
    older_than: float = Field(0, ge=0, le=MAX_NUMBER)
    """Refresh only the pages of this age, in days."""
    region: Line | None = Field(None, title="Country")
    render: Render = Field("never", title="Run scripts")
    workers: int = Field(1, ge=1, le=MAX_WORKERS, title="Processes")


class CrawlRequest(CrawlOptions, MatchingRequest):
    seeds: list[Line] = Field(min_length=1, max_length=MAX_SEEDS, title="Web addresses")
    timeout: float = Field(30, gt=0, le=3600, title="Timeout")
    contact: Line | None = Field(None, title="Your contact")

    @field_validator("seeds")
    @classmethod
    def _one_address_each(cls, lines: list[str]) -> list[str]:
        return [part for line in lines for part in split_addresses(line)]

    def chosen_ontology(self, backend: Backend) -> Ontology:
        if not self.names_an_ontology and (implied := self.implied_ontology()):
            return implied
        return super().chosen_ontology(backend)


class InduceRequest(Strict):
    method: MethodName = "phrases"
    support: float | None = Field(None, gt=0, le=1, title="Least share")
    """The least share of the records behind a concept."""
