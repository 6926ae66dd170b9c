"""The form that imports a list of businesses, with a preview of how its columns are read."""

from fastapi import Request, Response
from starlette.datastructures import FormData

from whodoes.errors import UsageError, WhodoesError
from whodoes.extract.columns import FIELD_LABELS, Choices
from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.actions.imports import (
    PREVIEW_RECORDS,
    keep_upload,
    kept_upload,
    preview_list,
    start_import,
    was_imported,
)
from whodoes.web.actions.requests import MATCHERS, MatchingRequest
from whodoes.web.backend import Backend, Shared
from whodoes.web.forms import Posted, checked, text_of, upload_of
from whodoes.web.ontology_form import OntologyForm, matcher_values
from whodoes.web.rendering import redirect, render
from whodoes.web.uploads import Upload
from whodoes.web.wording import explained

router = page_router()


@router.get("/import")
@needs("administrator")
def import_form(request: Request) -> Response:
    return render(request, "import.html", listed=None, error="")


@router.post("/import")
@needs("administrator", uploads=True)
def import_list(request: Request, backend: Shared, user: CurrentUser, form: Posted) -> Response:
    region = text_of(form, "region") or None
    try:
        token, file, sent = posted_list(backend, form)
    except WhodoesError as refusal:
        return render(request, "import.html", 400, listed=None, error=explained(refusal))

    choice, choices, error = OntologyForm(backend, form), column_choices(form), ""
    posted = {name: text_of(form, name) or None for name in ("matcher", "threshold")}
    replace = text_of(form, "earlier") != "keep"
    try:
        listed = preview_list(file, choices, region)
    except UsageError as refusal:  # of the country
        listed, error = preview_list(file, choices, None), explained(refusal)
    if "start" in form and not (error or listed.problem):
        try:
            options = checked(MatchingRequest, posted)
            job = start_import(
                backend, user, token, choices, region, options, choice.ontology(), replace=replace
            )
            return redirect(request, f"/jobs/{job.id}")
        except WhodoesError as refusal:
            error = explained(refusal)
    return render(
        request,
        "import.html",
        400 if error or listed.problem else 200,
        listed=listed,
        name=file.name,
        token=token,
        region=region,
        was_imported=was_imported(backend, file),
        replace=replace,
        is_changed=bool(choices),
        labels=FIELD_LABELS,
        most=PREVIEW_RECORDS,
        choice=choice,
        values=matcher_values(backend) if sent else posted,
        matchers=MATCHERS,
        error=error,
    )


def posted_list(backend: Backend, form: FormData) -> tuple[str, Upload, bool]:
    """Return the token and the file that a form sends or names, and whether it sends it."""
    token = text_of(form, "upload")
    if sent := upload_of(form.get("file")):
        token = keep_upload(backend, sent)
    elif not token:
        raise UsageError("Choose a file.")
    return token, kept_upload(backend, token), bool(sent)


def column_choices(form: FormData) -> Choices:
    """Once a column is changed, all count as chosen, so that each is read as the page showed it."""
    headings, fields, shown, ranks = (
        [value for value in form.getlist(name) if isinstance(value, str)]
        for name in ("heading", "field", "shown", "rank")
    )
    if fields == shown and not text_of(form, "changed"):
        return ()
    # A column that was given a field comes before those that had it. Ranks have leading zeros.
    columns = zip(fields, headings, shown, ranks, strict=False)
    ordered = sorted(columns, key=lambda each: (each[0] == each[2], each[3]))
    return [(field, heading) for field, heading, _, _ in ordered if field in FIELD_LABELS]
