"""The form that enriches a user's list, with a preview of how its columns are read."""

from fastapi import Request, Response

from whodoes.errors import UsageError, WhodoesError
from whodoes.extract.columns import FIELD_LABELS
from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.actions.enriching import EnrichOptions, preview_vendors, start_enriching
from whodoes.web.actions.requests import MATCHERS, OntologyRequest
from whodoes.web.backend import Shared
from whodoes.web.forms import Posted, checked, defaults, form_values, text_of
from whodoes.web.ontology_form import OntologyForm, matcher_values
from whodoes.web.pages.imports import column_choices, posted_list
from whodoes.web.rendering import redirect, render
from whodoes.web.wording import explained

router = page_router()


@router.get("/enrich")
@needs("administrator")
def enrich_form(request: Request) -> Response:
    return render(request, "enrich.html", listed=None, error="")


@router.post("/enrich")
@needs("administrator", uploads=True)
def enrich(request: Request, backend: Shared, user: CurrentUser, form: Posted) -> Response:
    region = text_of(form, "region") or None
    try:
        token, file, sent = posted_list(backend, form)
    except WhodoesError as refusal:
        return render(request, "enrich.html", 400, listed=None, error=explained(refusal))

    choice, choices, error = OntologyForm(backend, form), column_choices(form), ""
    entered = form_values(EnrichOptions, form).items()
    posted = {name: value for name, value in entered if name not in OntologyRequest.model_fields}
    try:
        listed = preview_vendors(file, choices, region)
    except UsageError as refusal:  # of the country
        listed, error = preview_vendors(file, choices, None), explained(refusal)
    if "start" in form and not (error or listed.problem):
        try:
            options = checked(EnrichOptions, posted)
            job = start_enriching(backend, user, token, choices, options, choice.ontology())
            return redirect(request, f"/jobs/{job.id}")
        except WhodoesError as refusal:
            error = explained(refusal)
    return render(
        request,
        "enrich.html",
        400 if error or listed.problem else 200,
        listed=listed,
        name=file.name,
        token=token,
        is_changed=bool(choices),
        labels=FIELD_LABELS,
        choice=choice,
        values=defaults(EnrichOptions) | (matcher_values(backend) if sent else posted),
        matchers=MATCHERS,
        error=error,
    )
