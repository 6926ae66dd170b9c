"""Error responses: a page for people, JSON under /api."""

from collections.abc import Mapping
from http import HTTPStatus
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from whodoes.errors import (
    AmbiguousPlaceError,
    CatalogError,
    ConflictError,
    NotFoundError,
    UnavailableError,
    WhodoesError,
)
from whodoes.pipeline.workers.job_store import BusyError
from whodoes.web.access.attempts import TooManyAttemptsError
from whodoes.web.access.guard import identify, is_api
from whodoes.web.access.headers import SAFE_HEADERS
from whodoes.web.rendering import changed_url, local_path, redirect, render
from whodoes.web.wording import explained

_TITLES = {
    403: "Not allowed",
    404: "Not found",
    413: "Too large",
    429: "Too many attempts",
    500: "Something went wrong",
    503: "Not available",
}
_ADVICE = {
    404: "There is nothing at this address. The link may be old or mistyped.",
    405: "This address cannot be used in that way.",
}


class Failure(BaseModel):
    detail: str
    """The cause and the way out."""


def status_of(error: WhodoesError) -> int:
    match error:
        case NotFoundError():
            return 404
        case BusyError() | ConflictError():
            return 409
        case TooManyAttemptsError():
            return 429
        case CatalogError() | UnavailableError():
            return 503
    return 400


def explain_failures(app: FastAPI) -> None:
    @app.exception_handler(WhodoesError)
    def ours(request: Request, error: WhodoesError) -> Response:
        if isinstance(error, ConflictError) and is_api(request):
            values = {"current": error.current, "yours": error.yours}
            return JSONResponse({"detail": explained(error), **values}, status_of(error))
        if isinstance(error, AmbiguousPlaceError) and is_api(request):
            return JSONResponse({"detail": explained(error), "candidates": error.candidates}, 400)
        return _answer(request, status_of(error), explained(error))

    @app.exception_handler(HTTPException)
    def refused(request: Request, error: HTTPException) -> Response:
        status, detail = error.status_code, error.detail
        if status == 401 and not is_api(request):
            return _to_login(request)
        if detail == HTTPStatus(status).phrase:
            detail = _ADVICE.get(status, detail)
        return _answer(request, status, detail, error.headers)

    @app.exception_handler(RequestValidationError)
    def invalid(request: Request, error: RequestValidationError) -> Response:
        faults = (
            f"{'.'.join(map(str, fault['loc'][1:] or fault['loc']))}: {fault['msg']}."
            for fault in error.errors()[:5]
        )
        return _answer(request, 422, " ".join(faults).replace(" after validation", ""))

    @app.exception_handler(ClientDisconnect)
    def abandoned(*_: object) -> Response:
        return Response(status_code=400)

    @app.exception_handler(Exception)
    def broken(request: Request, _: Exception) -> Response:
        # This answer is made outside every middleware.
        message = "This is a fault in whodoes. The server's log has the details."
        return _answer(request, 500, message, SAFE_HEADERS)


def _to_login(request: Request) -> Response:
    """After the login, go back to the page that was asked for, or that held the form."""
    back, notice = changed_url(request), ""
    if request.scope["path"] == "/logout":
        back, notice = "/", "You are logged out."
    elif request.method != "GET":
        origin = str(request.base_url).rstrip("/")
        back = local_path(request.headers.get("referer", "").removeprefix(origin))
        notice = "Your session had ended, so nothing was changed. Log in, and send the form again."
    return redirect(request, "/login" + f"?{urlencode({'next': back})}" * (back != "/"), notice)


def _answer(
    request: Request, status: int, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    if is_api(request):
        return JSONResponse(Failure(detail=message).model_dump(), status, headers)
    if status != 500 and not hasattr(request.state, "user"):
        identify(request)  # no route matched, so no guard has run
    title = _TITLES.get(status, "That did not work")
    response = render(request, "failure.html", status, title=title, message=message)
    response.headers.update(headers or {})
    return response
