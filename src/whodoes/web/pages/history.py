"""The history of the catalog and of each provider, and undoing a step of it."""

from typing import Annotated

from fastapi import Form, Request, Response

from whodoes.review.history import read_event, read_history
from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.actions.review import undo_step
from whodoes.web.backend import Shared
from whodoes.web.inputs import Id, Text
from whodoes.web.paging import PAGE_SIZE, PageNumber
from whodoes.web.rendering import redirect, render

router = page_router()


@router.get("/review/history")
@needs("reviewer")
def catalog_history(
    request: Request, backend: Shared, step: Id | None = None, page: PageNumber = 1
) -> Response:
    with backend.catalog.reading() as connection:
        whole = read_event(connection, step) if step else None
        start = (page - 1) * PAGE_SIZE
        events, total = read_history(connection, parent_id=step, limit=PAGE_SIZE, offset=start)
    return render(
        request,
        "history.html",
        events=events,
        whole=whole,
        page=page,
        has_next=total > page * PAGE_SIZE,
        pending=backend.pending_decisions(),
    )


@router.get("/providers/{provider_id}/history")
@needs("viewer")
def provider_history(
    request: Request, backend: Shared, user: CurrentUser, provider_id: Id, page: PageNumber = 1
) -> Response:
    provider = backend.editor(user).provider(provider_id)
    with backend.catalog.reading() as connection:
        start = (page - 1) * PAGE_SIZE
        events, total = read_history(connection, provider.id, limit=PAGE_SIZE, offset=start)
    return render(
        request,
        "provider_history.html",
        provider=provider,
        events=events,
        page=page,
        has_next=total > page * PAGE_SIZE,
    )


@router.post("/review/history/{step_id}/undo")
@needs("reviewer")
def undo(
    request: Request,
    backend: Shared,
    user: CurrentUser,
    step_id: Id,
    back: Annotated[Text, Form()] = "/review/history",
) -> Response:
    with backend.catalog.reading() as connection:
        event = read_event(connection, step_id)
    if event.undone_by:  # by a second click, or by someone else
        return redirect(request, back, f"Step {step_id} had been undone already.")
    if job := undo_step(backend, user, step_id)[1]:
        back = f"/jobs/{job.id}"
    return redirect(request, back, f"Undone: {event.summary}.")
