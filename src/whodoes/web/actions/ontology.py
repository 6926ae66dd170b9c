"""Uploading, inducing and extending an ontology, and classifying all records by it."""

from collections.abc import Sequence

from whodoes.errors import UsageError
from whodoes.model import Concept
from whodoes.ontology import Ontology, ReadingOptions
from whodoes.ontology.entries import slug
from whodoes.ontology.loading import find_concept
from whodoes.pipeline.workers.job_store import Job
from whodoes.web.access.users import User
from whodoes.web.actions.requests import (
    InduceRequest,
    MatchingRequest,
)
from whodoes.web.backend import Backend
from whodoes.web.drafts import Draft, keep_draft, read_upload
from whodoes.web.tasks import InduceTask, ReclassifyTask
from whodoes.web.uploads import Upload


def upload_ontology(
    backend: Backend, file: Upload, language: str, sheet: str, columns: Sequence[str]
) -> str:
    """Read and keep an ontology, and return its token. Nothing in the catalog changes."""
    named: dict[str, list[str]] = {}
    for column in columns:
        role, _, name = column.partition("=")
        if not name.strip():
            raise UsageError(f"“{column}” does not name a column. Write it like label=Title.")
        named.setdefault(role.strip().lower(), []).append(name.strip())
    reading = ReadingOptions(language or None, sheet or None, named)
    return keep_draft(backend.jobs.store, read_upload(file, reading))


def start_reclassifying(
    backend: Backend, user: User, options: MatchingRequest, ontology: Ontology | None = None
) -> Job:
    ontology = ontology or options.chosen_ontology(backend)
    matcher, llm = options.chosen_matcher(backend), backend.settings.llm
    task = ReclassifyTask(backend.catalog.address, ontology, matcher, llm)
    return backend.jobs.start("reclassify", f"Classifying by {ontology.name[:80]}", user, task)


def start_inducing(backend: Backend, user: User, options: InduceRequest) -> Job:
    backend.check_not_empty()
    task = InduceTask(backend.catalog.address, options.method, options.support)
    return backend.jobs.start("induce", "Proposing an ontology", user, task)


def add_concept(backend: Backend, user: User, label: str, parent: str | None) -> Job:
    """Give the ontology one more leaf, and classify every record again."""
    ontology = MatchingRequest.model_validate({}).chosen_ontology(backend)
    if not (label := " ".join(label.split())):
        raise UsageError("A concept needs a label.")
    if slug(label) in ontology or any(c.label.casefold() == label.casefold() for c in ontology):
        raise UsageError(f"The ontology has {label!r} already.")
    parents = (find_concept(ontology, parent).id,) if parent else ()
    concepts = [*ontology, Concept(slug(label), label, parents)]
    draft = keep_draft(
        backend.jobs.store, Draft(Ontology(ontology.name, concepts, ontology.background))
    )
    return start_reclassifying(backend, user, MatchingRequest.model_validate({"draft": draft}))
