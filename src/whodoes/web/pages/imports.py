"""The form that imports a list of businesses, with a preview of how its columns are read."""

from typing import Any

from fastapi import Request, Response

from whodoes.ontology import Ontology
from whodoes.pipeline.workers.job_store import Job
from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.actions.imports import (
    PREVIEW_RECORDS,
    first_records,
    start_import,
    was_imported,
)
from whodoes.web.actions.requests import MatchingRequest
from whodoes.web.backend import Shared
from whodoes.web.forms import Posted, checked, text_of
from whodoes.web.list_form import PostedList, answer_list_form
from whodoes.web.rendering import render

router = page_router()


@router.get("/import")
@needs("administrator")
def import_form(request: Request) -> Response:
    return render(request, "import.html", listed=None)


@router.post("/import")
@needs("administrator", uploads=True)
def import_list(request: Request, backend: Shared, user: CurrentUser, form: Posted) -> Response:
    matching = {name: text_of(form, name) or None for name in ("matcher", "threshold")}
    replace = text_of(form, "earlier") != "keep"

    def start(posted: PostedList, ontology: Ontology) -> Job:
        how = posted.token, posted.choices, posted.region, checked(MatchingRequest, matching)
        return start_import(backend, user, *how, ontology, replace=replace)

    def values(posted: PostedList) -> dict[str, Any]:
        earlier = {"was_imported": was_imported(backend, posted.file), "replace": replace}
        return {**matching, **earlier, "most": PREVIEW_RECORDS}

    return answer_list_form(request, form, "import.html", first_records, start, values)
