"""The form that starts a crawl."""

from dataclasses import fields
from typing import Annotated, Any

from fastapi import HTTPException, Query, Request, Response
from starlette.datastructures import FormData

from whodoes.crawl.seeds import read_seeds
from whodoes.errors import UsageError, WhodoesError
from whodoes.research.teams.settings import MODES, Measure, TeamSettings, with_assignments
from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.actions.crawls import remembered, start_crawl
from whodoes.web.actions.requests import MATCHERS, MAX_SEEDS, CrawlRequest
from whodoes.web.crawl_status import watch
from whodoes.web.forms import (
    Posted,
    checked,
    defaults,
    form_values,
    lines_of,
    text_of,
    upload_of,
)
from whodoes.web.job_service import Jobs
from whodoes.web.ontology_form import OntologyForm, matcher_values
from whodoes.web.rendering import redirect, render
from whodoes.web.wording import explained

router = page_router()

_TEAM_DEFAULTS = {
    field.name: field.default
    for field in (*fields(TeamSettings), *fields(Measure))
    if field.name not in ("topics", "measure")
}


@router.get("/crawls/new")
@needs("administrator")
def new_crawl_form(
    request: Request, desk: Jobs, like: Annotated[int, Query(ge=0)] = 0, draft: str = ""
) -> Response:
    values = matcher_values(desk) | (remembered(watch(desk, like).crawl) if like else {})
    teams = values.get("teams") or {}
    return _form(
        request, OntologyForm(desk, FormData(draft=draft)), values, teams | teams.get("measure", {})
    )


@router.post("/crawls/new")
@needs("administrator", uploads=True)
def new_crawl(request: Request, desk: Jobs, user: CurrentUser, form: Posted) -> Response:
    choice, values = OntologyForm(desk, form), form_values(CrawlRequest, form)
    topics = lines_of(form, "teams")
    parameters = {name: text for name in _TEAM_DEFAULTS if (text := text_of(form, f"team_{name}"))}
    error = ""
    try:
        if file := upload_of(form.get("seeds_file")):
            with file.as_file() as path:
                listed = read_seeds([path])
            if len(listed) > MAX_SEEDS:  # before they fill the form, which could not be sent again
                raise UsageError(
                    f"The file has {len(listed):,} addresses, and a crawl takes {MAX_SEEDS:,}. "
                    "Split it, or crawl it from the command line."
                )
            values["seeds"] += listed
        if "preview" not in form:
            if not values["seeds"]:
                raise UsageError(
                    "There is nowhere to start. Give a web address, or a file of them."
                )
            changes = [f"{name}={text}" for name, text in parameters.items()]
            values["teams"] = (
                with_assignments(TeamSettings(tuple(topics)), changes) if topics else None
            )
            job = start_crawl(desk, user, checked(CrawlRequest, values), choice.ontology())
            return redirect(request, f"/jobs/{job.id}")
    except (WhodoesError, HTTPException) as refusal:
        error = explained(refusal)
    return _form(request, choice, values, {"topics": topics, **parameters}, error)


def _form(
    request: Request,
    choice: OntologyForm,
    values: dict[str, Any],
    teams: dict[str, Any],
    error: str = "",
) -> Response:
    return render(
        request,
        "crawls/new.html",
        400 if error else 200,
        choice=choice,
        values=defaults(CrawlRequest) | values,
        teams={"topics": []} | _TEAM_DEFAULTS | teams,
        matchers=MATCHERS,
        modes=MODES,
        error=error,
    )
