"""The form that asks what, where and how far. An empty catalog opens on it."""

from fastapi import Request, Response

from whodoes.errors import AmbiguousPlaceError, UsageError, WhodoesError
from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.actions.finding import FindRequest, start_finding
from whodoes.web.actions.lists import keep_upload
from whodoes.web.backend import Shared
from whodoes.web.forms import Posted, checked, form_values, text_of, upload_of
from whodoes.web.rendering import redirect, render
from whodoes.web.wording import explained

router = page_router()


@router.get("/find")
@needs("administrator")
def find_form(request: Request) -> Response:
    return render(request, "find.html", values={"visit": True}, candidates=(), error="")


@router.post("/find")
@needs("administrator", uploads=True)
def find(request: Request, backend: Shared, user: CurrentUser, form: Posted) -> Response:
    values = form_values(FindRequest, form)
    if chosen := text_of(form, "chosen"):
        values["near"] = chosen
    try:
        if sent := upload_of(form.get("file")):
            values["upload"] = keep_upload(backend, sent)
        if not values.get("what"):
            raise UsageError("Say what to look for, such as “cold storage”.")
        job = start_finding(backend, user, checked(FindRequest, values))
    except AmbiguousPlaceError as error:
        return render(request, "find.html", values=values, candidates=error.candidates, error="")
    except WhodoesError as error:
        return render(
            request, "find.html", 400, values=values, candidates=(), error=explained(error)
        )
    return redirect(request, f"/jobs/{job.id}")
