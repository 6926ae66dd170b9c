"""Starting the job that finds the businesses of a trade near a place."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import Field

from whodoes.classify import MatcherSettings
from whodoes.crawl.settings import CrawlSettings
from whodoes.fetch.settings import FetchSettings
from whodoes.geo import Circle
from whodoes.llm.settings import LlmSettings
from whodoes.ontology import Ontology
from whodoes.pipeline.find.job import MAX_SITES, find_nearby, search_circle
from whodoes.pipeline.find.topics import wanted_in
from whodoes.pipeline.visiting import visit_settings
from whodoes.pipeline.workers.background import Reporter
from whodoes.pipeline.workers.job_store import Job
from whodoes.web.access.users import User
from whodoes.web.actions.lists import kept_upload
from whodoes.web.actions.requests import MAX_NUMBER, Line, MatchingRequest
from whodoes.web.backend import Backend
from whodoes.web.uploads import Upload


class FindRequest(MatchingRequest):
    what: Line | None = Field(None, title="What")
    """A trade in a few words. Without it, the whole ontology is looked for."""
    near: Line = Field(title="Where")
    """A town as in "Leeds, GB", or "LATITUDE,LONGITUDE"."""
    within: Line | None = Field(None, title="How far")
    """Such as "30mi". By default 50 km."""
    upload: Line | None = None
    """An uploaded list of places, to read in place of Overture's."""
    visit: bool = True
    """Whether the businesses' own sites are read."""
    max_sites: int = Field(MAX_SITES, ge=1, le=MAX_NUMBER, title="Most sites")
    contact: Line | None = Field(None, title="Your contact")


@dataclass(frozen=True)
class FindTask:
    db: str
    what: str | None
    circle: Circle
    settings: CrawlSettings
    visit: bool = True
    max_sites: int = MAX_SITES
    file: Upload | None = None
    ontology: Ontology | None = None
    matcher: MatcherSettings | None = None
    llm: LlmSettings | None = None

    @property
    def title(self) -> str:
        return f"Finding {self.what or 'businesses'} {self.circle}"

    def __call__(self, reporter: Reporter) -> dict[str, Any]:
        # Each row says what was wrong with its site. A warning would hold back the results.
        reporter.addFilter(lambda note: note.name != "whodoes.crawl.visit")
        with ExitStack() as stack:
            source = stored_as = None
            if self.file:
                source = stack.enter_context(self.file.as_file())
                stored_as = Path("/uploads", sha256(self.file.content).hexdigest()[:8], source.name)
            found = find_nearby(
                self.what,
                near=self.circle,
                ontology=self.ontology,
                db=self.db,
                source=source,
                stored_as=stored_as,
                visit=self.visit,
                max_sites=self.max_sites,
                settings=self.settings,
                matcher=self.matcher,
                llm=self.llm,
                # The visit is no crawl, with a page of its own for the job to lead to.
                on_progress=lambda progress: reporter.progress(replace(progress, run_id=None)),
            )
        where = {"near": self.circle.place, "within": self.circle.radius}
        return {
            "providers": len(found.providers),
            "places": found.places,
            "site_checks": dict(found.checks),
            "search": {"concept": list(found.filters.concepts), **where},
        }


def start_finding(backend: Backend, user: User, asked: FindRequest) -> Job:
    """Run the quick checks here, for an immediate answer. The job's process does the rest."""
    address, public_only = backend.catalog.address, not backend.settings.allow_private
    ontology = asked.chosen_ontology(backend) if asked.names_an_ontology else None
    wanted_in(address, asked.what, ontology)
    file = kept_upload(backend, asked.upload) if asked.upload else None
    circle = search_circle(asked.near, asked.within, has_source=bool(file))
    fetch = FetchSettings(contact=asked.contact, public_only=public_only)
    task = FindTask(
        *(address, asked.what, circle, visit_settings(CrawlSettings(fetch=fetch))),
        visit=asked.visit,
        max_sites=asked.max_sites,
        file=file,
        ontology=ontology,
        matcher=asked.chosen_matcher(backend),
        llm=backend.settings.llm,
    )
    return backend.jobs.start("find", task.title, user, task)
