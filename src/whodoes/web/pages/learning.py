"""Review pages for learning, learned descriptions, proposed concepts, and uploading a sheet."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Annotated, Literal

from fastapi import Form, Request, Response, UploadFile

from whodoes.catalog.entries import read_entries
from whodoes.errors import FileError, UsageError
from whodoes.pipeline.learning_preview import describe_check
from whodoes.review.learned import list_learned
from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.actions.ontology import add_concept
from whodoes.web.actions.review import (
    correct_from_sheet,
    preview_of,
    proposals_of,
    start_learning,
)
from whodoes.web.backend import Backend, Shared
from whodoes.web.inputs import Id, Name
from whodoes.web.paging import PAGE_SIZE, PageNumber, page_of
from whodoes.web.rendering import changed_url, redirect, render

router = page_router()

_SOURCES = 3


@router.post("/review/apply")
@needs("reviewer")
def apply_decisions(request: Request, backend: Shared, user: CurrentUser) -> Response:
    return redirect(request, f"/jobs/{start_learning(backend, user).id}")


@router.get("/review/learning")
@needs("reviewer")
def learning_page(request: Request, backend: Shared) -> Response:
    pending = backend.pending_decisions()
    preview = preview_of(backend).value if pending else None
    changes = preview.concepts if preview else ()
    return render(
        request,
        "learning.html",
        preview=preview,
        checks=[describe_check(check) for check in (preview.checks if preview else ())],
        names=_names(backend, (x for c in changes for x in (c.gained_examples, c.lost_examples))),
        pending=pending,
    )


@router.get("/review/learned")
@needs("reviewer")
def learned_page(request: Request, backend: Shared, page: PageNumber = 1) -> Response:
    with backend.catalog.reading() as connection:
        phrases = list_learned(connection, removed=True)
    shown = page_of(phrases, page)
    return render(
        request,
        "learned.html",
        phrases=shown,
        page=page,
        has_next=len(phrases) > page * PAGE_SIZE,
        ontology=backend.ontology(),
        names=_names(backend, (phrase.sources for phrase in shown)),
        pending=backend.pending_decisions(),
    )


@router.post("/review/learned/{learned_id}")
@needs("reviewer")
def judge_phrase(
    request: Request,
    backend: Shared,
    user: CurrentUser,
    learned_id: Id,
    state: Annotated[Literal["approved", "removed"], Form()],
) -> Response:
    backend.review(user).judge_learned([learned_id], state)
    notice = "Approved: it stays." if state == "approved" else "Removed: it is not learned again."
    back = changed_url(request, "/review/learned")
    return redirect(request, f"{back}#phrase-{learned_id}", notice)


@router.get("/review/proposals")
@needs("reviewer")
def proposals_page(request: Request, backend: Shared, page: PageNumber = 1) -> Response:
    found = proposals_of(backend).value
    shown = page_of(found or [], page)
    return render(
        request,
        "proposals.html",
        is_ready=found is not None,
        proposals=shown,
        page=page,
        has_next=len(found or []) > page * PAGE_SIZE,
        ontology=backend.ontology(),
        names=_names(backend, (proposal.sources for proposal in shown)),
        pending=backend.pending_decisions(),
    )


@router.post("/ontology/concepts")
@needs("administrator")
def adopt_proposal(
    request: Request,
    backend: Shared,
    user: CurrentUser,
    label: Annotated[Name, Form()],
    parent: Annotated[Name, Form()] = "",
) -> Response:
    return redirect(request, f"/jobs/{add_concept(backend, user, label, parent).id}")


@router.get("/review/corrections")
@needs("reviewer")
def sheet_form(request: Request, backend: Shared) -> Response:
    return render(request, "sheet.html", corrections=None, pending=backend.pending_decisions())


@router.post("/review/corrections")
@needs("reviewer", uploads=True)
def take_sheet(
    request: Request,
    backend: Shared,
    user: CurrentUser,
    file: UploadFile,
    dry_run: Annotated[bool, Form()] = False,
    overwrite: Annotated[bool, Form()] = False,
) -> Response:
    show = partial(render, request, "sheet.html")
    try:
        corrections, warnings = correct_from_sheet(
            backend, user, file, dry_run=dry_run, overwrite=overwrite
        )
    except (FileError, UsageError) as error:
        return show(400, corrections=None, pending=backend.pending_decisions(), error=error)
    return show(
        corrections=corrections,
        warnings=warnings,
        dry_run=dry_run,
        pending=backend.pending_decisions(),
    )


def _names(backend: Backend, sources: Iterable[Sequence[int]]) -> dict[int, str]:
    """Return the names of the first few records of each list."""
    ids = sorted({key for keys in sources for key in keys[:_SOURCES]})
    with backend.catalog.reading() as connection:
        return {entry.id: entry.record.name for entry in read_entries(connection, ids)}
