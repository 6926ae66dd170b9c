"""The form that the import and enrich pages share: a list is uploaded, previewed and started."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from fastapi import Request, Response
from starlette.datastructures import FormData

from whodoes.errors import UsageError, WhodoesError
from whodoes.extract.columns import FIELD_LABELS, Choices
from whodoes.ontology import Ontology
from whodoes.pipeline.workers.job_store import Job
from whodoes.web.actions.lists import ListReader, keep_upload, kept_upload, preview_list
from whodoes.web.actions.requests import MATCHERS
from whodoes.web.backend import backend_of
from whodoes.web.forms import text_of, upload_of
from whodoes.web.ontology_form import OntologyForm, matcher_values
from whodoes.web.rendering import redirect, render
from whodoes.web.uploads import Upload
from whodoes.web.wording import explained


@dataclass(frozen=True, slots=True)
class PostedList:
    token: str
    file: Upload
    choices: Choices
    region: str | None


def answer_list_form(
    request: Request,
    form: FormData,
    template: str,
    read: ListReader,
    start: Callable[[PostedList, Ontology], Job],
    values: Callable[[PostedList], Mapping[str, Any]],
) -> Response:
    """Start the job if the form asks for that, or show the preview with the page's own `values`."""
    backend, token, error = backend_of(request), text_of(form, "upload"), ""
    try:
        if sent := upload_of(form.get("file")):
            token = keep_upload(backend, sent)
        elif not token:
            raise UsageError("Choose a file.")
        file = kept_upload(backend, token)
    except WhodoesError as refusal:
        return render(request, template, 400, listed=None, error=refusal)
    posted = PostedList(token, file, _column_choices(form), text_of(form, "region") or None)
    choice = OntologyForm(backend, form)
    try:
        listed = preview_list(read, file, posted.choices, posted.region)
    except UsageError as refusal:  # of the country
        listed, error = preview_list(read, file, posted.choices, None), explained(refusal)
    if "start" in form and not (error or listed.problem):
        try:
            return redirect(request, f"/jobs/{start(posted, choice.ontology()).id}")
        except WhodoesError as refusal:
            error = explained(refusal)
    return render(
        request,
        template,
        400 if error or listed.problem else 200,
        listed=listed,
        posted=posted,
        labels=FIELD_LABELS,
        choice=choice,
        values={**values(posted), **(matcher_values(backend) if sent else {})},
        matchers=MATCHERS,
        error=error,
    )


def _column_choices(form: FormData) -> Choices:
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
