"""The guard on every route: the role, then the size of the body, then repeats, then CSRF.

It runs before FastAPI reads the body, so a stranger's upload is never parsed.
"""

from collections.abc import Callable, Collection, Coroutine, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal, TypeVar

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from starlette.datastructures import FormData

from whodoes.errors import UsageError, unknown_name
from whodoes.web.access.bodies import MAX_BODY, check_text, limited
from whodoes.web.access.cookies import csrf_token, read_cookie, same_secret
from whodoes.web.access.users import Role, User
from whodoes.web.backend import backend_of
from whodoes.web.inputs import OperationInput, operation_inputs

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])


@dataclass(frozen=True, slots=True)
class Rule:
    role: Role | Literal["anyone"]
    uploads: bool


def needs(
    role: Role | Literal["anyone"], *, uploads: bool = False
) -> Callable[[Endpoint], Endpoint]:
    """Declare the least role for a route. One that takes files says so, to get the larger limit."""

    def declare(endpoint: Endpoint) -> Endpoint:
        vars(endpoint)["rule"] = Rule(role, uploads)
        return endpoint

    return declare


class GuardedRoute(APIRoute):
    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        if "rule" not in vars(endpoint):
            raise TypeError(f"{path} declares no role. Put @needs(...) on {endpoint.__name__}.")
        self.rule: Rule = vars(endpoint)["rule"]
        self._inputs: list[OperationInput] | None = None
        options["openapi_extra"] = {"x-role": self.rule.role} | (options.get("openapi_extra") or {})
        super().__init__(path, endpoint, **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def checked(request: Request, form: FormData) -> Response:
            _check_role(request, self.rule)
            if request.method not in ("GET", "HEAD") and not _bearer(request):
                _check_csrf(request, request.headers.get("x-csrf-token") or form.get("csrf"))
            await check_text(request, form)
            if is_api(request) and (request.query_params or form):
                await run_in_threadpool(self._refuse_unknown_names, request, form)
            return await handle(request)

        async def guarded(request: Request) -> Response:
            backend = backend_of(request)
            await run_in_threadpool(identify, request)
            is_form = request.method == "POST" and not is_api(request)
            # A form may have ended its own session, as a new password does, before it came again.
            if not is_form or self.rule.uploads or not backend.submissions.has_any_from(request):
                _check_role(request, self.rule)
            most = backend.settings.max_upload if self.rule.uploads else MAX_BODY
            request = limited(request, most)
            async with request.form() as form:
                act = partial(checked, request, form)
                return await (backend.submissions.answer(request, form, act) if is_form else act())

        return guarded

    def _refuse_unknown_names(self, request: Request, form: FormData) -> None:
        if self._inputs is None:  # building the OpenAPI document is too slow for start-up
            document = request.app.openapi()
            method = "get" if request.method == "HEAD" else request.method.lower()
            self._inputs = operation_inputs(document, document["paths"][self.path][method])
        parameters = [each.name for each in self._inputs if each.place == "query"]
        _check_names("parameter", request.query_params, parameters)
        if self.rule.uploads:
            fields = [each.name for each in self._inputs if each.place == "body"]
            _check_names("form field", form, ["csrf", *fields])


def page_router() -> APIRouter:
    return APIRouter(route_class=GuardedRoute, include_in_schema=False)


def api_router(tag: str) -> APIRouter:
    """Its paths are served under /api."""
    return APIRouter(route_class=GuardedRoute, prefix="/api", tags=[tag])


def is_api(request: Request) -> bool:
    return f"{request.scope['path']}/".startswith("/api/")


def identify(request: Request) -> None:
    """Note who is asking. The API takes a token or a session; pages take only a session."""
    keys = backend_of(request).keys
    if token := _bearer(request):
        holder = keys.holder("token", token)
    else:
        holder = keys.holder("session", read_cookie(request, "session"))
    request.state.user, request.state.key_id = holder or (None, None)


async def _current_user(request: Request) -> User:
    user: User = request.state.user
    return user


CurrentUser = Annotated[User, Depends(_current_user)]


def _bearer(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if is_api(request) and scheme.lower() == "bearer" else ""


def _check_role(request: Request, rule: Rule) -> None:
    if rule.role == "anyone":
        return
    if (user := request.state.user) is None:
        raise HTTPException(
            401,
            "Log in, or send a token from your account page as `Authorization: Bearer …`.",
            {"WWW-Authenticate": "Bearer"},
        )
    if not user.may(rule.role):
        raise HTTPException(
            403, f"This needs the {rule.role} role, and yours is {user.role}. Ask an administrator."
        )


def _check_names(kind: str, given: Iterable[str], known: Collection[str]) -> None:
    """A mistyped filter would find everything, and a mistyped `dry_run` would store it all."""
    for name in given:
        if not known:
            raise UsageError(f"This address takes no {kind}s. Leave out {name[:80]!r}.")
        if name not in known:
            raise unknown_name(kind, name[:80], known)


def _check_csrf(request: Request, token: object) -> None:
    secret = read_cookie(request, "browser")
    site, origin = request.headers.get("sec-fetch-site", "none"), request.headers.get("origin")
    is_ours = site in ("same-origin", "none") and (
        origin is None or origin.partition("://")[2] == request.headers["host"]
    )
    if not (is_ours and secret and same_secret(token, csrf_token(secret))):
        raise HTTPException(
            403, "This form is out of date or came from another site. Reload it and try again."
        )
