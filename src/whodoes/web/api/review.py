"""Review, and what the catalog has learned."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import Form, Query, UploadFile
from pydantic import Field

from whodoes.errors import UsageError
from whodoes.export.sheet_decisions import Correction
from whodoes.review.learned import Learned, list_learned
from whodoes.web.access.guard import CurrentUser, api_router, needs
from whodoes.web.actions.review import (
    KindChoice,
    correct_from_sheet,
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


class CorrectionsOut(Listing[Correction]):
    warnings: list[str]
    """About rows that were left out."""


class Decision(Strict):
    verdict: Literal["accept", "reject", "reassign"]
    concepts: Annotated[tuple[Name, ...], Field(max_length=MAX_ITEMS)] = ()
    """Ids or labels."""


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
    backend: Shared, limit: Annotated[int, Query(ge=1, le=MAX_ITEMS)] = DEFAULT_LIMIT
) -> Any:
    """The next undecided records, first those from which the matcher would learn most."""
    review = backend.review()
    return {"results": [review.explained(entry) for entry in review.waiting(limit)]}


@router.get("/records/{record_id}", response_model=Explained)
@needs("viewer")
def get_record(backend: Shared, record_id: Id) -> Any:
    """A record, and why it has its concepts."""
    review = backend.review()
    return review.explained(review.entry(record_id))


@router.post("/records/{record_id}/decisions", response_model=Explained)
@needs("reviewer")
def decide_record(backend: Shared, record_id: Id, body: Decision) -> Any:
    """Accept or reject these concepts, by default its matches, or give it these instead.

    To accept a doubtful record makes it a business. To reject it says that it is none.
    """
    if body.verdict == "reassign" and not body.concepts:
        raise UsageError("Name the concepts that the record should have.")
    review = backend.review()
    decision = {"accept": review.accept, "reject": review.reject, "reassign": review.reassign}
    return review.explained(decision[body.verdict](record_id, body.concepts))


@router.post("/review/sites", status_code=202)
@needs("reviewer")
def decide_site(backend: Shared, user: CurrentUser, body: SiteDecision) -> JobOut:
    """Say what a site is. A job revises its records, and later crawls keep to it."""
    return shown_job(backend, start_overruling(backend, user, body.site, body.kind))


@router.post("/review/apply", status_code=202)
@needs("reviewer")
def apply_decisions(backend: Shared, user: CurrentUser) -> JobOut:
    """Classify every record again, with all that the decisions teach."""
    return shown_job(backend, start_learning(backend, user))


@router.post("/review/corrections")
@needs("reviewer", uploads=True)
def import_corrections(
    backend: Shared, file: UploadFile, dry_run: Annotated[bool, Form()] = False
) -> CorrectionsOut:
    """Store the changed cells of an exported CSV or xlsx file."""
    corrections, warnings = correct_from_sheet(backend, file, dry_run=dry_run)
    return CorrectionsOut(total=len(corrections), results=corrections, warnings=warnings)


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
def judge_learned_description(backend: Shared, learned_id: Id, body: Judgement) -> None:
    """Keep a learned description, or remove it, permanently."""
    backend.review().judge_learned([learned_id], body.state)


@router.get("/review/proposals")
@needs("reviewer")
def list_proposals(backend: Shared, window: Window) -> Counted[Proposal]:
    """Frequent services near the trade that the ontology lacks."""
    found = proposals_of(backend, blocking=True)
    results = [Proposal(**asdict(proposal)) for proposal in window.of(found.awaited)]
    return Counted(total=len(found.awaited), results=results, current=found.current)
