"""The form that starts a crawl."""

from typing import Annotated, Any

from fastapi import HTTPException, Query, Request, Response
from starlette.datastructures import FormData

from whodoes.background.drafts import as_file
from whodoes.crawl.seeds import read_seeds
from whodoes.errors import UsageError, WhodoesError
from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.jobs.choosing import Choice, matcher_values
from whodoes.web.jobs.crawling import remembered, start_crawl
from whodoes.web.jobs.desk import AtDesk
from whodoes.web.jobs.forms import Posted, checked, defaults, form_values, upload_of
from whodoes.web.jobs.orders import MATCHERS, CrawlOrder
from whodoes.web.jobs.watching import watch
from whodoes.web.jobs.wording import explained
from whodoes.web.rendering import redirect, render

router = page_router()


@router.get("/crawls/new")
@needs("administrator")
def new_crawl_form(
    request: Request, desk: AtDesk, like: Annotated[int, Query(ge=0)] = 0, draft: str = ""
) -> Response:
    values = matcher_values(desk) | (remembered(watch(desk, like).crawl) if like else {})
    return _form(request, Choice(desk, FormData(draft=draft)), values)


@router.post("/crawls/new")
@needs("administrator", uploads=True)
def new_crawl(request: Request, desk: AtDesk, user: CurrentUser, form: Posted) -> Response:
    choice, values = Choice(desk, form), form_values(CrawlOrder, form)
    try:
        if file := upload_of(form.get("seeds_file")):
            with as_file(file.name, file.content) as path:
                values["seeds"] += read_seeds([path])
        if "preview" in form:
            return _form(request, choice, values)
        if not values["seeds"]:
            raise UsageError("There is nowhere to start. Give a web address, or a file of them.")
        job = start_crawl(desk, user, checked(CrawlOrder, values | choice.order_values()))
    except (WhodoesError, HTTPException) as error:
        return _form(request, choice, values, explained(error))
    return redirect(request, f"/jobs/{job.id}")


def _form(request: Request, choice: Choice, values: dict[str, Any], error: str = "") -> Response:
    return render(
        request,
        "crawls/new.html",
        400 if error else 200,
        choice=choice,
        values=defaults(CrawlOrder) | values,
        matchers=MATCHERS,
        error=error,
    )
