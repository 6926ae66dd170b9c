"""The form that starts a crawl."""

from dataclasses import fields
from typing import Annotated, Any

from fastapi import HTTPException, Query, Request, Response
from starlette.datastructures import FormData

from whodoes.crawl.seeds import read_seeds
from whodoes.crawl.team_settings import MODES, Measure, TeamSettings, with_assignments
from whodoes.errors import UsageError, WhodoesError
from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.jobs.choosing import Choice, matcher_values
from whodoes.web.jobs.crawling import remembered, start_crawl
from whodoes.web.jobs.desk import AtDesk
from whodoes.web.jobs.forms import (
    Posted,
    checked,
    defaults,
    form_values,
    lines_of,
    text_of,
    upload_of,
)
from whodoes.web.jobs.orders import MATCHERS, MAX_SEEDS, CrawlOrder
from whodoes.web.jobs.watching import watch
from whodoes.web.jobs.wording import explained
from whodoes.web.rendering import redirect, render

router = page_router()

_TEAM_DEFAULTS = {
    field.name: field.default
    for field in (*fields(TeamSettings), *fields(Measure))
    if field.name not in ("topics", "measure")
}


@router.get("/crawls/new")
@needs("administrator")
def new_crawl_form(
    request: Request, desk: AtDesk, like: Annotated[int, Query(ge=0)] = 0, draft: str = ""
) -> Response:
    values = matcher_values(desk) | (remembered(watch(desk, like).crawl) if like else {})
    teams = values.get("teams") or {}
    return _form(
        request, Choice(desk, FormData(draft=draft)), values, teams | teams.get("measure", {})
    )


@router.post("/crawls/new")
@needs("administrator", uploads=True)
def new_crawl(request: Request, desk: AtDesk, user: CurrentUser, form: Posted) -> Response:
    choice, values = Choice(desk, form), form_values(CrawlOrder, form)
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
            job = start_crawl(desk, user, checked(CrawlOrder, values), choice.ontology())
            return redirect(request, f"/jobs/{job.id}")
    except (WhodoesError, HTTPException) as refusal:
        error = explained(refusal)
    return _form(request, choice, values, {"topics": topics, **parameters}, error)


def _form(
    request: Request, choice: Choice, values: dict[str, Any], teams: dict[str, Any], error: str = ""
) -> Response:
    return render(
        request,
        "crawls/new.html",
        400 if error else 200,
        choice=choice,
        values=defaults(CrawlOrder) | values,
        teams={"topics": []} | _TEAM_DEFAULTS | teams,
        matchers=MATCHERS,
        modes=MODES,
        error=error,
    )
