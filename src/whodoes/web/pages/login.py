"""Logging in and out, and making the first administrator."""

from typing import Annotated

from fastapi import Form, HTTPException, Query, Request, Response

from whodoes.errors import UsageError
from whodoes.web.access.attempts import TooManyAttemptsError
from whodoes.web.access.cookies import same_secret, set_cookie
from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.access.users import User
from whodoes.web.backend import Backend, Shared, backend_of
from whodoes.web.rendering import redirect, render

router = page_router()

Field = Annotated[str, Form()]
Next = Annotated[str, Query(alias="next")]

# In this order, because each browser also claims to be those after it.
_BROWSERS = {"Edg/": "Edge", "Firefox/": "Firefox", "Chrome/": "Chrome", "Safari/": "Safari"}


@router.get("/login")
@needs("anyone")
def login_form(request: Request, back: Next = "/") -> Response:
    return redirect(request, back) if request.state.user else _login_page(request)


@router.post("/login")
@needs("anyone")
def log_in(
    request: Request, backend: Shared, name: Field = "", password: Field = "", back: Next = "/"
) -> Response:
    try:
        user = backend.users.verify(name, password, client_address(request))
    except TooManyAttemptsError as error:
        response = _login_page(request, 429, name, str(error))
        response.headers["Retry-After"] = str(error.seconds)
        return response
    if not user:
        return _login_page(request, 400, name, "The user name or the password is wrong.")
    if request.state.user:
        backend.keys.revoke(request.state.user, request.state.key_id)
    return with_session(request, user, redirect(request, back))


@router.post("/logout")
@needs("viewer")
def log_out(request: Request, backend: Shared, user: CurrentUser) -> Response:
    backend.keys.revoke(user, request.state.key_id)
    response = redirect(request, "/login", "You are logged out.")
    set_cookie(request, response, "session", "")
    return response


@router.get("/setup")
@needs("anyone")
def setup_form(request: Request, backend: Shared, token: str = "") -> Response:
    _check_setup(backend, token)
    return render(request, "setup.html", name="")


@router.post("/setup")
@needs("anyone")
def set_up(
    request: Request,
    backend: Shared,
    token: str = "",
    name: Field = "",
    password: Field = "",
    again: Field = "",
) -> Response:
    _check_setup(backend, token)
    try:
        user = backend.users.add(name, confirmed(password, again), "administrator", first=True)
    except UsageError as error:
        return render(request, "setup.html", 400, name=name, error=str(error))
    backend.setup_secret = None
    return with_session(request, user, redirect(request, "/", f"Welcome, {user.name}."))


def with_session(request: Request, user: User, response: Response) -> Response:
    backend, agent = backend_of(request), request.headers.get("user-agent", "")
    browser = next((name for mark, name in _BROWSERS.items() if mark in agent), "A browser")
    age = backend.settings.session_age
    secret = backend.keys.start_session(user, f"{browser} at {client_address(request)}", age)
    set_cookie(request, response, "session", secret, age)
    return response


def client_address(request: Request) -> str:
    return request.client.host if request.client else ""


def confirmed(password: str, again: str) -> str:
    if password != again:
        raise UsageError("The two passwords differ. Type them again.")
    return password


def _login_page(
    request: Request, status: int = 200, name: str = "", error: str | None = None
) -> Response:
    is_new = not backend_of(request).users.has_administrator()
    return render(request, "login.html", status, name=name, error=error, is_new=is_new)


def _check_setup(backend: Backend, token: str) -> None:
    secret = backend.setup_secret
    if not (secret and same_secret(token, secret)) or backend.users.has_administrator():
        raise HTTPException(
            403, "This link is used up or wrong. Log in, or use the link that the server printed."
        )
