"""The form that starts a crawl."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import Query, Request, Response
from starlette.datastructures import FormData

from whodoes.crawl.seeds import read_seeds, split_addresses
from whodoes.errors import UsageError, WhodoesError
from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.actions.crawls import repeat_values, start_crawl
from whodoes.web.actions.requests import MATCHERS, MAX_SEEDS, CrawlRequest
from whodoes.web.backend import Shared
from whodoes.web.crawl_status import find_status
from whodoes.web.forms import (
    Posted,
    checked,
    defaults,
    form_values,
    upload_of,
)
from whodoes.web.logged_warnings import LoggedWarnings
from whodoes.web.ontology_form import OntologyForm, matcher_values
from whodoes.web.rendering import redirect, render
from whodoes.web.research.crawl_extensions import ExtensionForm
from whodoes.web.wording import explained

router = page_router()


@router.get("/crawls/new")
@needs("administrator")
def new_crawl_form(
    request: Request, backend: Shared, like: Annotated[int, Query(ge=0)] = 0, draft: str = ""
) -> Response:
    values = matcher_values(backend) | (
        repeat_values(find_status(backend, like).crawl) if like else {}
    )
    choice = OntologyForm(backend, FormData(draft=draft))
    return _form(request, choice, values, ExtensionForm.repeating(values))


@router.post("/crawls/new")
@needs("administrator", uploads=True)
def new_crawl(request: Request, backend: Shared, user: CurrentUser, form: Posted) -> Response:
    choice, values = OntologyForm(backend, form), form_values(CrawlRequest, form)
    extensions = ExtensionForm.posted(form)
    values["seeds"] = [part for line in values["seeds"] for part in split_addresses(line)]
    error, left_out = "", list[str]()
    try:
        if file := upload_of(form.get("seeds_file")):
            with file.as_file() as path, LoggedWarnings() as left_out:
                listed = read_seeds([path])
            if len(listed) > MAX_SEEDS:  # before they fill the form, which could not be sent again
                raise UsageError(
                    f"The file has {len(listed):,} addresses, and a crawl takes {MAX_SEEDS:,}. "
                    "Split it, or crawl it from the command line."
                )
            values["seeds"] += listed
        if "preview" not in form and not left_out:
            if not values["seeds"]:
                raise UsageError(
                    "There is nowhere to start. Give a web address, or a file of them."
                )
            values |= extensions.request_values()
            job = start_crawl(backend, user, checked(CrawlRequest, values), choice.ontology())
            return redirect(request, f"/jobs/{job.id}")
    except WhodoesError as refusal:
        error = explained(refusal)
    return _form(request, choice, values, extensions, error, left_out)


def _form(
    request: Request,
    choice: OntologyForm,
    values: dict[str, Any],
    extensions: ExtensionForm,
    error: str = "",
    left_out: Sequence[str] = (),
) -> Response:
    return render(
        request,
        "crawls/new.html",
        400 if error else 200,
        choice=choice,
        values=defaults(CrawlRequest) | values,
        extensions=extensions,
        matchers=MATCHERS,
        error=error,
        left_out=left_out,
    )
