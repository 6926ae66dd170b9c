"""One's own account: the password, sessions and API tokens."""

from datetime import timedelta
from typing import Annotated, Any

from fastapi import Form, Request, Response

from whodoes.errors import UsageError
from whodoes.web.access.cookies import read_cookie, set_cookie
from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.access.keys import TOKEN_DAYS
from whodoes.web.backend import Backend, Shared
from whodoes.web.inputs import Id
from whodoes.web.pages.login import Field, client_address, confirmed, with_session
from whodoes.web.rendering import redirect, render

router = page_router()


@router.get("/account")
@needs("viewer")
def account_page(request: Request, backend: Shared) -> Response:
    token = read_cookie(request, "token")
    holder = backend.keys.holder("token", token, note_use=False) if token else None
    is_own = holder and holder[0] == request.state.user
    response = _show(request, backend, token=token if is_own else None)
    if token:
        set_cookie(request, response, "token", "")
    return response


@router.post("/account/password")
@needs("viewer")
def change_password(
    request: Request,
    backend: Shared,
    user: CurrentUser,
    current: Field = "",
    password: Field = "",
    again: Field = "",
) -> Response:
    try:
        if not backend.users.verify(user.name, current, client_address(request)):
            raise UsageError("The current password is wrong.")
        backend.users.set_password(user.name, confirmed(password, again))
    except UsageError as error:
        return _show(request, backend, 400, error=error)
    notice = "Password changed. Your other sessions and your tokens have ended."
    return with_session(request, user, redirect(request, "/account", notice))


@router.post("/account/tokens")
@needs("viewer")
def make_token(
    request: Request,
    backend: Shared,
    user: CurrentUser,
    label: Field = "",
    days: Annotated[int, Form()] = TOKEN_DAYS,
) -> Response:
    try:
        token = backend.keys.make_token(user, label, days)
    except UsageError as error:
        return _show(request, backend, 400, error=error)
    response = redirect(request, "/account")  # which shows it once, and can be reloaded
    set_cookie(request, response, "token", token, timedelta(minutes=1))
    return response


@router.post("/account/keys/{key_id}/revoke")
@needs("viewer")
def revoke_key(request: Request, backend: Shared, user: CurrentUser, key_id: Id) -> Response:
    backend.keys.revoke(user, key_id)
    return redirect(request, "/account", "Revoked. It no longer works.")


def _show(request: Request, backend: Backend, status: int = 200, **values: Any) -> Response:
    keys = backend.keys.of(request.state.user)
    return render(request, "account.html", status, keys=keys, **{"token": None} | values)
