"""Browsing the ontology, and putting another in its place."""

from typing import Any

from fastapi import Request, Response
from starlette.datastructures import FormData

from whodoes.errors import NotFoundError, WhodoesError
from whodoes.model import Concept
from whodoes.ontology import Ontology
from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.actions.ontology import start_inducing, start_reclassifying
from whodoes.web.actions.requests import MATCHERS, InduceRequest, MatchingRequest
from whodoes.web.backend import Shared
from whodoes.web.concepts import outline, path_to
from whodoes.web.forms import Posted, checked, defaults, form_values, read_form
from whodoes.web.ontology_form import OntologyForm, matcher_values
from whodoes.web.paging import PAGE_SIZE
from whodoes.web.rendering import redirect, render
from whodoes.web.wording import explained

router = page_router()


@router.get("/ontology")
@needs("viewer")
def ontology_page(request: Request, backend: Shared, concept: str = "", q: str = "") -> Response:
    if not (ontology := backend.ontology()):
        return render(request, "ontology/none.html")
    if concept and concept not in ontology:
        raise NotFoundError("The ontology has no such concept. It may have been replaced.")
    way = path_to(ontology, concept) if concept else []
    return render(
        request,
        "ontology/browse.html",
        ontology=ontology,
        tree=outline(ontology, {step.id for step in way}),
        way=way,
        q=q,
        found=_find(ontology, q) if q.strip() else None,
        most=PAGE_SIZE,
        running=[
            job for job in backend.jobs.store.running() if job.kind in ("reclassify", "induce")
        ],
    )


@router.get("/ontology/change")
@needs("administrator")
def change_form(request: Request, backend: Shared, draft: str = "") -> Response:
    choice = OntologyForm(backend, FormData(draft=draft, source="upload"))
    return _form(request, choice, matcher_values(backend))


@router.post("/ontology/change")
@needs("administrator", uploads=True)
def change(request: Request, backend: Shared, user: CurrentUser, form: Posted) -> Response:
    choice, values = OntologyForm(backend, form), form_values(MatchingRequest, form)
    if "preview" in form:
        return _form(request, choice, values)
    try:
        job = start_reclassifying(
            backend, user, checked(MatchingRequest, values), choice.ontology()
        )
    except WhodoesError as error:
        return _form(request, choice, values, explained(error))
    return redirect(request, f"/jobs/{job.id}")


@router.post("/ontology/preview")
@needs("administrator", uploads=True)
def preview_part(request: Request, backend: Shared, form: Posted) -> Response:
    """The part of a form that a script fetches when the choice of ontology changes."""
    return render(request, "ontology/preview.html", choice=OntologyForm(backend, form))


@router.get("/ontology/induce")
@needs("administrator")
def induce_form(request: Request, backend: Shared) -> Response:
    return render(request, "ontology/induce.html", jobs=backend.jobs.store.latest("induce")[:5])


@router.post("/ontology/induce")
@needs("administrator")
def induce(request: Request, backend: Shared, user: CurrentUser, form: Posted) -> Response:
    return redirect(
        request, f"/jobs/{start_inducing(backend, user, read_form(InduceRequest, form)).id}"
    )


def _form(
    request: Request, choice: OntologyForm, values: dict[str, Any], error: str = ""
) -> Response:
    return render(
        request,
        "ontology/change.html",
        400 if error else 200,
        choice=choice,
        values=defaults(MatchingRequest) | values,
        matchers=MATCHERS,
        error=error,
    )


def _find(ontology: Ontology, text: str) -> list[Concept]:
    """Return the concepts with the text in their label, then those with it elsewhere."""
    key = text.strip().casefold()
    found = [
        concept
        for concept in ontology
        if key in "\n".join((concept.id, concept.label, *concept.alt_labels)).casefold()
    ]
    return sorted(found, key=lambda concept: key not in concept.label.casefold())
