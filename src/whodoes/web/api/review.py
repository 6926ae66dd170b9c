"""Review, and what the catalog has learned."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import Query, UploadFile
from pydantic import Field

from whodoes.background.board import Job
from whodoes.errors import UsageError
from whodoes.export.corrections import Correction
from whodoes.review.learned import Learned, list_learned
from whodoes.web.access.guard import CurrentUser, api_router, needs
from whodoes.web.api.shapes import Match, Record, Shape
from whodoes.web.backend import Shared
from whodoes.web.inputs import MAX_ITEMS, Id, Member, Name
from whodoes.web.jobs.desk import AtDesk
from whodoes.web.teaching import add_concept, correct_from_sheet, start_learning

router = api_router("Review")


class Explained(Record):
    evidence: dict[str, dict[str, Any]]
    """Why it has each of its concepts."""
    ranked: list[Match]
    """The leaves that came nearest, matched or not."""


class Proposal(Shape):
    label: str
    parent_id: str | None
    sources: list[int]
    """Records that offer it."""


@router.get("/review", response_model=list[Explained])
@needs("reviewer")
def review_queue(backend: Shared, limit: Annotated[int, Query(ge=1, le=MAX_ITEMS)] = 20) -> Any:
    """Undecided records, first those from which the matcher would learn most."""
    review = backend.review()
    return [review.explained(entry) for entry in review.waiting(limit)]


@router.get("/records/{key}", response_model=Explained)
@needs("viewer")
def get_record(backend: Shared, key: Id) -> Any:
    """A record, and why it has its concepts."""
    review = backend.review()
    return review.explained(review.entry(key))


@router.post("/records/{key}/decisions", response_model=Explained)
@needs("reviewer")
def decide_record(
    backend: Shared,
    key: Id,
    verdict: Annotated[Literal["accept", "reject", "reassign"], Member],
    concepts: Annotated[tuple[Name, ...], Field(max_length=MAX_ITEMS), Member] = (),
) -> Any:
    """Accept or reject these concepts, by default its matches, or give it these instead."""
    if verdict == "reassign" and not concepts:
        raise UsageError("Name the concepts that the record should have.")
    review = backend.review()
    decision = {"accept": review.accept, "reject": review.reject, "reassign": review.reassign}
    return review.explained(decision[verdict](key, concepts))


@router.post("/review/apply", status_code=202)
@needs("reviewer")
def apply_decisions(desk: AtDesk, user: CurrentUser) -> Job:
    """Start a job that classifies every record again, with all that the decisions teach."""
    return start_learning(desk, user)


@router.post("/corrections")
@needs("reviewer", uploads=True)
def import_sheet(backend: Shared, file: UploadFile, dry_run: bool = False) -> list[Correction]:
    """Take over the changed cells of an exported CSV or xlsx file."""
    return correct_from_sheet(backend, file, dry_run=dry_run)


@router.get("/learned")
@needs("reviewer")
def learned_descriptions(backend: Shared, removed: bool = False) -> list[Learned]:
    """The phrases that several businesses use for a concept."""
    with backend.catalog.reading() as connection:
        return list_learned(connection, removed=removed)


@router.put("/learned/{key}", status_code=204)
@needs("reviewer")
def judge_learned(
    backend: Shared, key: Id, state: Annotated[Literal["approved", "removed"], Member]
) -> None:
    """Keep a learned description for good, or drop it for good."""
    backend.review().judge_learned([key], state)


@router.get("/proposals", response_model=list[Proposal])
@needs("reviewer")
def proposed_concepts(backend: Shared) -> Any:
    """Frequent services near the trade that the ontology lacks."""
    return list(map(asdict, backend.proposals.latest(backend.ontology()).result()))


@router.post("/ontology/concepts", status_code=202)
@needs("administrator")
def new_concept(
    desk: AtDesk,
    user: CurrentUser,
    label: Annotated[Name, Member],
    parent: Annotated[Name | None, Member] = None,
) -> Job:
    """Add a leaf, such as a proposed one, and start a job that classifies every record again."""
    return add_concept(desk, user, label, parent)
