"""Review, and what the catalog has learned."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import Form, Query, UploadFile
from pydantic import Field

from whodoes.pipeline.learning_preview import LearningPreview
from whodoes.pipeline.sheet_upload import Conflict, Correction, Ignored
from whodoes.review.learned import Learned, list_learned
from whodoes.web.access.guard import CurrentUser, api_router, needs
from whodoes.web.actions.review import (
    KindChoice,
    Seen,
    Verdict,
    correct_from_sheet,
    decide,
    preview_of,
    proposals_of,
    start_learning,
    start_overruling,
)
from whodoes.web.api.jobs import JobOut, shown_job
from whodoes.web.api.shapes import Counted, Listing, MatchOut, RecordOut, Shape
from whodoes.web.backend import Shared
from whodoes.web.inputs import MAX_ITEMS, Id, Name, Strict
from whodoes.web.paging import DEFAULT_LIMIT, Window

router = api_router("Review")


class Explained(RecordOut):
    evidence: dict[str, dict[str, Any]]
    """Why it has each of its concepts."""
    ranked: list[MatchOut]
    """The leaves that came nearest, matched or not."""
    site_kind: str | None
    """What its site is: company, directory, both or neither."""
    second_opinion: dict[str, Any] | None
    """A language model's answer, if one was asked: `model`, `reason`, `main` and `others`."""


class Queue(Shape):
    results: list[Explained]


class Proposal(Shape):
    label: str
    parent_id: str | None
    sources: list[int]
    """Records that offer it."""


class CorrectionsOut(Listing[Correction], use_attribute_docstrings=True):
    conflicts: list[Conflict]
    """The cells that were not stored, because their values have changed since the export."""
    ignored: list[Ignored]
    step_id: int | None
    """The step of the history that undoes it all. Null if nothing was stored."""
    warnings: list[str]
    """About rows and cells that were left out."""


class Decision(Strict):
    verdict: Verdict
    concepts: Annotated[tuple[Name, ...], Field(max_length=MAX_ITEMS)] = ()
    """Ids or labels."""
    seen: Seen = None


class SiteDecision(Strict):
    site: Name
    """Its name, or any address on it."""
    kind: KindChoice
    """`auto` takes a decision back."""


class Judgement(Strict):
    state: Literal["approved", "removed"]


@router.get("/review", response_model=Queue)
@needs("reviewer")
def get_review_queue(
    backend: Shared,
    user: CurrentUser,
    limit: Annotated[int, Query(ge=1, le=MAX_ITEMS)] = DEFAULT_LIMIT,
) -> Any:
    """The next undecided records, first those from which the matcher would learn most."""
    review = backend.review(user)
    return {"results": [review.explained(entry) for entry in review.waiting(limit)]}


@router.get("/records/{record_id}", response_model=Explained)
@needs("viewer")
def get_record(backend: Shared, user: CurrentUser, record_id: Id) -> Any:
    """A record, and why it has its concepts."""
    review = backend.review(user)
    return review.explained(review.entry(record_id))


@router.post("/records/{record_id}/decisions", response_model=Explained)
@needs("reviewer")
def decide_record(backend: Shared, user: CurrentUser, record_id: Id, body: Decision) -> Any:
    """Decide about a record's whole provider.

    `accept` adds concepts, by default its matches. `reject` removes them, and with none says that
    nothing fits. `reassign` says "only these", and `main` names the main activity. `confirm` and
    `deny` say whether it is a business.
    """
    review = backend.review(user)
    return review.explained(decide(review, record_id, body.verdict, body.concepts, body.seen))


@router.post("/review/sites", status_code=202)
@needs("reviewer")
def decide_site(backend: Shared, user: CurrentUser, body: SiteDecision) -> JobOut:
    """Say what a site is. A job revises its records, and later crawls keep to it."""
    return shown_job(backend, start_overruling(backend, user, body.site, body.kind))


@router.get("/review/learning")
@needs("reviewer")
def preview_learning(backend: Shared) -> LearningPreview:
    """What `/review/apply` would change, by concept, and how it does on held-out decisions."""
    return preview_of(backend, blocking=True).awaited


@router.post("/review/apply", status_code=202)
@needs("reviewer")
def apply_decisions(backend: Shared, user: CurrentUser) -> JobOut:
    """Learn from the pending decisions, and classify every record again. It can be undone."""
    return shown_job(backend, start_learning(backend, user))


@router.post("/review/corrections")
@needs("reviewer", uploads=True)
def import_corrections(
    backend: Shared,
    user: CurrentUser,
    file: UploadFile,
    dry_run: Annotated[bool, Form()] = False,
    overwrite: Annotated[bool, Form()] = False,
) -> CorrectionsOut:
    """Store the changed cells of an exported CSV or xlsx file. `overwrite` settles conflicts."""
    result, warnings = correct_from_sheet(backend, user, file, dry_run=dry_run, overwrite=overwrite)
    return CorrectionsOut(
        total=len(result),
        results=list(result),
        conflicts=result.conflicts,
        ignored=result.ignored,
        step_id=result.step_id,
        warnings=warnings,
    )


@router.get("/review/learned")
@needs("reviewer")
def list_learned_descriptions(
    backend: Shared, window: Window, removed: bool = False
) -> Listing[Learned]:
    """The phrases that several businesses use for a concept. With `removed`, those too."""
    with backend.catalog.reading() as connection:
        phrases = list_learned(connection, removed=removed)
    return Listing(total=len(phrases), results=window.of(phrases))


@router.put("/review/learned/{learned_id}", status_code=204)
@needs("reviewer")
def judge_learned_description(
    backend: Shared, user: CurrentUser, learned_id: Id, body: Judgement
) -> None:
    """Keep a learned description, or remove it, permanently."""
    backend.review(user).judge_learned([learned_id], body.state)


@router.get("/review/proposals")
@needs("reviewer")
def list_proposals(backend: Shared, window: Window) -> Counted[Proposal]:
    """Frequent services near the trade that the ontology lacks."""
    found = proposals_of(backend, blocking=True)
    results = [Proposal(**asdict(proposal)) for proposal in window.of(found.awaited)]
    return Counted(total=len(found.awaited), results=results, current=found.current)
