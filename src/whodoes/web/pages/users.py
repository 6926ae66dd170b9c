"""The administrators' page of users."""

from typing import Annotated, Any

from fastapi import Form, Request, Response

from whodoes.errors import UsageError
from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.access.users import ROLES, Role
from whodoes.web.backend import Backend, Shared
from whodoes.web.pages.login import Field
from whodoes.web.rendering import redirect, render

router = page_router()

ChosenRole = Annotated[Role, Form()]


@router.get("/users")
@needs("administrator")
def users_page(request: Request, backend: Shared) -> Response:
    return _show(request, backend)


@router.post("/users")
@needs("administrator")
def add_user(
    request: Request, backend: Shared, role: ChosenRole, name: Field = "", password: Field = ""
) -> Response:
    try:
        added = backend.users.add(name, password, role)
    except UsageError as error:
        return _show(request, backend, 400, typed=(name, role), error=error)
    return redirect(request, "/users", f"{added.name} can now log in.")


@router.post("/users/{name}/role")
@needs("administrator")
def set_role(
    request: Request, backend: Shared, user: CurrentUser, name: str, role: ChosenRole
) -> Response:
    changed = backend.users.set_role(name, role)
    has_left = changed.id == user.id and role != "administrator"
    return redirect(request, "/" if has_left else "/users", f"{changed.name} is now: {role}.")


@router.post("/users/{name}/password")
@needs("administrator")
def set_password(request: Request, backend: Shared, name: str, password: Field = "") -> Response:
    backend.users.set_password(name, password)
    return redirect(request, "/users", f"{name} has a new password, and is logged out.")


@router.post("/users/{name}/revoke")
@needs("administrator")
def revoke_keys(request: Request, backend: Shared, name: str) -> Response:
    backend.keys.revoke_all(backend.users.named(name))
    return redirect(request, "/users", f"All sessions and tokens of {name} have ended.")


@router.post("/users/{name}/remove")
@needs("administrator")
def remove_user(request: Request, backend: Shared, name: str) -> Response:
    backend.users.remove(name)
    return redirect(request, "/users", f"{name} is removed.")


def _show(request: Request, backend: Backend, status: int = 200, **values: Any) -> Response:
    accounts = [(account, backend.keys.of(account)) for account in backend.users.all()]
    values = {"accounts": accounts, "roles": ROLES, "typed": ("", "viewer")} | values
    return render(request, "users.html", status, **values)
