"""Applying decisions, overruling sites, proposing concepts, and importing corrections."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Annotated, Literal

from fastapi import UploadFile
from pydantic import Field

from whodoes.catalog import Entry
from whodoes.classify import ProposedConcept
from whodoes.errors import UsageError
from whodoes.pipeline.learning import read_preview
from whodoes.pipeline.learning_preview import LearningPreview
from whodoes.pipeline.reviewer import Reviewer
from whodoes.pipeline.sheet_import import store_corrections
from whodoes.pipeline.sheet_upload import SheetResult
from whodoes.pipeline.workers.job_store import BusyError, Job
from whodoes.review.history import Event, last_step
from whodoes.review.learned import find_proposals
from whodoes.review.rounds import count_pending, learned_steps
from whodoes.web.access.users import User
from whodoes.web.backend import Backend
from whodoes.web.crawl_status import is_catalog_changing
from whodoes.web.logged_warnings import LoggedWarnings
from whodoes.web.query_cache import Cached
from whodoes.web.tasks import LearningTask, SiteKindTask
from whodoes.web.uploads import Upload

KindChoice = Literal["company", "directory", "both", "neither", "auto"]
Verdict = Literal["accept", "reject", "reassign", "main", "confirm", "deny"]
Seen = Annotated[
    int | None,
    Field(
        ge=0,
        lt=2**53,
        description="The provider's `last_step` when you read it. If a later decision would be "
        "overruled, the answer is 409.",
    ),
]


def decide(
    review: Reviewer, record_id: int, verdict: Verdict, concepts: Sequence[str], seen: int | None
) -> Entry:
    if verdict in ("confirm", "deny"):
        if concepts:
            raise UsageError("Whether it is a business says nothing of concepts. Name none.")
        return review.decide_business(record_id, is_business=verdict == "confirm", seen=seen)
    if verdict == "main":
        if len(concepts) != 1:
            raise UsageError("Name the one concept that is its main activity.")
        return review.set_main(record_id, concepts[0], seen=seen)
    if verdict == "reassign" and not concepts:
        raise UsageError("Name the concepts that the record should have.")
    decision = {"accept": review.accept, "reject": review.reject, "reassign": review.reassign}
    return decision[verdict](record_id, concepts, seen=seen)


def start_learning(backend: Backend, user: User) -> Job:
    """Learn from the pending decisions, and classify every record again."""
    backend.check_not_empty()
    task = LearningTask(backend.catalog.address, user.name)
    return backend.jobs.start("reclassify", "Learning from the decisions", user, task)


def preview_of(backend: Backend, *, blocking: bool = False) -> Cached[LearningPreview]:
    backend.check_not_empty()
    with backend.catalog.reading() as connection:
        key = "learning", last_step(connection), count_pending(connection)
    moving = is_catalog_changing(backend)
    return backend.cache.get(key, read_preview, blocking=blocking, moving=moving)


def undo_step(backend: Backend, user: User, step_id: int) -> tuple[Event, Job | None]:
    """Undo a step. If that takes back or restores a round of learning, a job follows it up."""
    with backend.catalog.reading() as connection:
        before = learned_steps(connection).undone
    event = backend.editor(user).undo(step_id)
    with backend.catalog.reading() as connection:
        after = learned_steps(connection).undone
    with suppress(BusyError):  # it then stays pending, and Review offers to apply it
        if before != after:
            return event, start_learning(backend, user)
    return event, None


def start_overruling(backend: Backend, user: User, site: str, kind: KindChoice) -> Job:
    """Say what a site is. It is a job, since pages may have to be read and records classified."""
    _, name = backend.review(user).site_named(site)
    task = SiteKindTask(backend.catalog.address, name, None if kind == "auto" else kind, user.name)
    return backend.jobs.start("reclassify", f"Revising the records of {name[:80]}", user, task)


def proposals_of(backend: Backend, *, blocking: bool = False) -> Cached[list[ProposedConcept[int]]]:
    if not (ontology := backend.ontology()):
        return Cached([], current=True)
    find = partial(find_proposals, ontology=ontology)
    key = "proposals", ontology.fingerprint
    return backend.cache.get(key, find, blocking=blocking, moving=is_catalog_changing(backend))


def correct_from_sheet(
    backend: Backend, user: User, file: UploadFile, *, dry_run: bool, overwrite: bool
) -> tuple[SheetResult, list[str]]:
    """Return the result, and the warnings about what was left out."""
    upload = Upload(file.filename or "", file.file.read())
    with upload.as_file() as path, LoggedWarnings() as warnings:
        result = store_corrections(
            backend.catalog, path, author=user.name, dry_run=dry_run, overwrite=overwrite
        )
        return result, warnings
