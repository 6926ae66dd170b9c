"""Review: one record at a time, each decision on one key."""

from typing import Annotated, Literal

from fastapi import Form, Query, Request, Response
from sqlalchemy import func, select

from whodoes.catalog import Entry
from whodoes.catalog.entries import read_entries
from whodoes.catalog.schema import decisions
from whodoes.crawl.site_reports import describe_kind
from whodoes.errors import NotFoundError, UsageError
from whodoes.web.access.guard import needs, page_router
from whodoes.web.backend import Backend, Shared
from whodoes.web.concepts import leaf_choices, lineage
from whodoes.web.inputs import MAX_ITEMS, Id, Name
from whodoes.web.rendering import changed_url, redirect, render

router = page_router()

Skipped = Annotated[str, Query(pattern=r"^[0-9]{1,15}(-[0-9]{1,15})*$", max_length=2000)]
"""The ids of the records skipped so far, which are kept in the URL."""

_DECIDED = select(func.count(decisions.c.record_id.distinct())).where(
    decisions.c.verdict.in_(("accept", "reject", "confirm"))
)


@router.get("/review")
@needs("reviewer")
def next_record(
    request: Request, backend: Shared, skipped: Skipped | None = None, last: Id | None = None
) -> Response:
    passed, ontology = _ids(skipped), backend.ontology()
    with backend.catalog.reading() as connection:
        entry = backend.queue.next(connection, ontology, passed)
    return _show(request, backend, entry, passed, last)


@router.get("/review/records/{record_id}")
@needs("reviewer")
def one_record(
    request: Request, backend: Shared, record_id: Id, skipped: Skipped | None = None
) -> Response:
    return _show(request, backend, backend.review().entry(record_id), _ids(skipped))


@router.post("/review/records/{record_id}")
@needs("reviewer")
def decide(
    request: Request,
    backend: Shared,
    record_id: Id,
    verdict: Annotated[
        Literal["accept", "reject", "reassign", "confirm", "deny"], Form()
    ] = "reassign",
    concept: Annotated[Name, Form()] = "",
    skipped: Skipped | None = None,
) -> Response:
    review = backend.review()
    try:
        if verdict == "reassign":
            review.reassign(record_id, [concept])
        elif verdict in ("confirm", "deny"):
            review.decide_business(record_id, is_business=verdict == "confirm")
        elif verdict == "accept":
            review.accept(record_id)
        else:
            review.reject(record_id)
    except NotFoundError:
        raise
    except UsageError as error:
        entry = review.entry(record_id)
        return _show(request, backend, entry, _ids(skipped), typed=concept, error=error)
    return redirect(request, changed_url(request, "/review", last=record_id))


def _ids(skipped: str | None) -> list[int]:
    return [int(key) for key in skipped.split("-")] if skipped else []


def _show(
    request: Request,
    backend: Backend,
    entry: Entry | None,
    skipped: list[int],
    last: int | None = None,
    typed: str = "",
    error: UsageError | None = None,
) -> Response:
    ontology = backend.ontology()
    with backend.catalog.reading() as connection:
        previous = read_entries(connection, [last] if last else [])
        decided = connection.scalar(_DECIDED)
    matches = entry.matches if entry else ()
    ranked = backend.review().ranked(entry) if entry else []
    # Choosing one of several matches drops the others. Choosing the only one would do nothing new.
    ranked = [m for m in ranked if [m.concept_id] != [match.concept_id for match in matches]]
    return render(
        request,
        "review.html",
        400 if error else 200,
        entry=entry,
        site_kind=describe_kind(*backend.review().site_kind(entry)) if entry else "",
        ranked=ranked,
        above={match.concept_id: lineage(ontology, match.concept_id) for match in ranked},
        choices=leaf_choices(ontology),
        skipped=skipped,
        skipping="-".join(map(str, [*skipped, entry.id][-MAX_ITEMS:])) if entry else "",
        previous=previous[0] if previous else None,
        decided=decided,
        pending=backend.pending_decisions(),
        typed=typed,
        error=error,
    )
