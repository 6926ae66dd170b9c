"""The form that enriches a user's list, with a preview of how its columns are read."""

from fastapi import Request, Response

from whodoes.ontology import Ontology
from whodoes.pipeline.workers.job_store import Job
from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.actions.enriching import EnrichOptions, listed_businesses, start_enriching
from whodoes.web.actions.requests import OntologyRequest
from whodoes.web.backend import Shared
from whodoes.web.forms import Posted, checked, defaults, form_values
from whodoes.web.list_form import PostedList, answer_list_form
from whodoes.web.rendering import render

router = page_router()


@router.get("/enrich")
@needs("administrator")
def enrich_form(request: Request) -> Response:
    return render(request, "enrich.html", listed=None)


@router.post("/enrich")
@needs("administrator", uploads=True)
def enrich(request: Request, backend: Shared, user: CurrentUser, form: Posted) -> Response:
    entered = form_values(EnrichOptions, form).items()
    options = {name: value for name, value in entered if name not in OntologyRequest.model_fields}

    def start(posted: PostedList, ontology: Ontology) -> Job:
        asked = checked(EnrichOptions, options)
        return start_enriching(backend, user, posted.token, posted.choices, asked, ontology)

    values = defaults(EnrichOptions) | options
    return answer_list_form(
        request, form, "enrich.html", listed_businesses, start, lambda _: values
    )
