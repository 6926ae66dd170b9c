"""Review: one record at a time, each decision on one key."""

from typing import Annotated

from fastapi import Form, Query, Request, Response
from sqlalchemy import Connection, func, select

from whodoes.catalog import Entry
from whodoes.catalog.decisions import ON_CONCEPTS
from whodoes.catalog.entries import read_entries
from whodoes.catalog.schema import decisions, history
from whodoes.crawl.site_reports import describe_kind
from whodoes.errors import ConflictError, NotFoundError, UsageError
from whodoes.review.history import Event, read_event
from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.actions.review import Seen, Verdict, decide
from whodoes.web.backend import Backend, Shared
from whodoes.web.concepts import leaf_choices, lineage
from whodoes.web.failures import status_of
from whodoes.web.inputs import MAX_ITEMS, Id, Name
from whodoes.web.rendering import changed_url, redirect, render

router = page_router()

Skipped = Annotated[str, Query(pattern=r"^[0-9]{1,15}(-[0-9]{1,15})*$", max_length=2000)]
"""The ids of the records skipped so far, which are kept in the URL."""

_DECIDED = select(func.count(history.c.record_id.distinct())).where(
    history.c.kind.in_((*ON_CONCEPTS, "confirm", "deny")), history.c.undone_by.is_(None)
)


@router.get("/review")
@needs("reviewer")
def next_record(
    request: Request, backend: Shared, skipped: Skipped | None = None, last: Id | None = None
) -> Response:
    passed, ontology = _ids(skipped), backend.ontology()
    with backend.catalog.reading() as connection:
        entry = backend.queue.next(connection, ontology, passed, request.state.user.name)
    return _show(request, backend, entry.id if entry else None, passed, last)


@router.get("/review/records/{record_id}")
@needs("reviewer")
def one_record(
    request: Request, backend: Shared, record_id: Id, skipped: Skipped | None = None
) -> Response:
    return _show(request, backend, record_id, _ids(skipped))


@router.post("/review/records/{record_id}")
@needs("reviewer")
def decide_record(
    request: Request,
    backend: Shared,
    user: CurrentUser,
    record_id: Id,
    verdict: Annotated[Verdict, Form()] = "reassign",
    concept: Annotated[list[Name] | None, Form(max_length=MAX_ITEMS)] = None,
    stay: Annotated[bool, Form()] = False,
    seen: Annotated[Seen, Form()] = None,
    skipped: Skipped | None = None,
) -> Response:
    """With `stay`, the decision is about one concept, and the record is shown again."""
    concepts = [name for name in concept or () if name]
    try:
        decide(backend.review(user), record_id, verdict, concepts, seen)
    except NotFoundError:
        raise
    except UsageError as error:
        typed = "" if isinstance(error, ConflictError) else "".join(concepts[:1])
        return _show(request, backend, record_id, _ids(skipped), typed=typed, error=error)
    if stay and verdict != "reassign":
        return redirect(request, changed_url(request))
    return redirect(request, changed_url(request, "/review", last=record_id))


def _ids(skipped: str | None) -> list[int]:
    return [int(key) for key in skipped.split("-")] if skipped else []


def _show(
    request: Request,
    backend: Backend,
    record_id: int | None,
    skipped: list[int],
    last: int | None = None,
    typed: str = "",
    error: UsageError | None = None,
) -> Response:
    ontology, review = backend.ontology(), backend.review(request.state.user)
    seen = review.last_step()  # first, so that it is not newer than what the page shows
    entry = review.entry(record_id) if record_id else None
    with backend.catalog.reading() as connection:
        previous = read_entries(connection, [last] if last else [])
        decided = connection.scalar(_DECIDED)
        latest = {e.id: _latest_decision(connection, e) for e in (entry, *previous) if e}
    matches = entry.matches if entry else ()
    ranked = review.ranked(entry) if entry else []
    # Choosing one of several matches drops the others. Choosing the only one would do nothing new.
    ranked = [m for m in ranked if [m.concept_id] != [match.concept_id for match in matches]]
    siblings = review.siblings(entry) if entry else []
    theirs = {match.label: None for other in siblings for match in other.matches}
    return render(
        request,
        "review.html",
        status_of(error) if error else 200,
        entry=entry,
        site_kind=describe_kind(*review.site_kind(entry)) if entry else "",
        offered=review.offered(entry) if entry else [],
        siblings=len(siblings),
        elsewhere=[label for label in theirs if all(label != match.label for match in matches)],
        ranked=ranked,
        above={match.concept_id: lineage(ontology, match.concept_id) for match in ranked},
        choices=leaf_choices(ontology),
        skipped=skipped,
        skipping="-".join(map(str, [*skipped, entry.id][-MAX_ITEMS:])) if entry else "",
        previous=previous[0] if previous else None,
        latest=latest,
        seen=seen,
        decided=decided,
        pending=backend.pending_decisions(),
        typed=typed,
        error=error,
    )


def _latest_decision(connection: Connection, entry: Entry) -> Event | None:
    """Return the latest step in force on a record's concepts, or on whether it is a business."""
    its = select(func.max(decisions.c.step_id)).where(
        decisions.c.record_id == entry.id,
        decisions.c.verdict.in_((*ON_CONCEPTS, "confirm", "deny")),
        ~decisions.c.undone,
    )
    return read_event(connection, step_id) if (step_id := connection.scalar(its)) else None
