"""Rendering templates into responses. Whatever a template prints is escaped."""

import hashlib
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from whodoes.errors import WhodoesError
from whodoes.web.access.cookies import csrf_token, new_secret, read_cookie, set_cookie
from whodoes.web.backend import backend_of
from whodoes.web.formats import FILTERS, TESTS, without_bidi_controls
from whodoes.web.wording import explained

STATIC = Path(__file__).parent / "static"

_MAX_NOTICE = 300
_BROWSER_AGE = timedelta(days=365)


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    """Every template also gets the values in `common`."""
    known = read_cookie(request, "browser")
    secret, notice = known or new_secret(), unquote(read_cookie(request, "notice"))
    common = {
        "request": request,
        "user": getattr(request.state, "user", None),
        "settings": backend_of(request).settings,
        "csrf": csrf_token(secret),
        "once": new_secret(),
        "notice": notice,
        "error": None,
        "here": lambda **changes: changed_url(request, **changes),
    }
    if isinstance(error := values.get("error"), WhodoesError):
        values["error"] = explained(error)
    html = _templates().get_template(template).render(common | values)
    response = HTMLResponse(html.encode(errors="replace"), status)
    if not known:
        set_cookie(request, response, "browser", secret, _BROWSER_AGE)
    if notice:
        set_cookie(request, response, "notice", "")
    return response


def redirect(request: Request, path: str, notice: str = "") -> RedirectResponse:
    """Answer a form by going to one of our pages, which shows the notice once."""
    response = RedirectResponse(local_path(path), 303)
    if notice:
        text = quote(notice[:_MAX_NOTICE], safe="", errors="replace")
        set_cookie(request, response, "notice", text, timedelta(minutes=1))
    return response


def compile_templates() -> None:
    """Do now what would slow the first request for each page."""
    environment = _templates()
    for name in environment.list_templates(["html"]):
        environment.get_template(name)


def local_path(path: str) -> str:
    """Return a path that a visitor gave if it stays on this server, and else the home page."""
    is_local = path.startswith("/") and not path.startswith("//")
    return path if is_local and path.isprintable() and "\\" not in path else "/"


def changed_url(request: Request, path: str | None = None, **changes: object) -> str:
    """Return this page's address with some parameters changed. None or "" removes one."""
    pairs: list[tuple[str, object]] = [
        pair for pair in request.query_params.multi_items() if pair[0] not in changes
    ]
    query = urlencode([pair for pair in (*pairs, *changes.items()) if pair[1] not in (None, "")])
    return local_path(path or quote(request.scope["path"])) + f"?{query}" * bool(query)


@cache
def _static(name: str) -> str:
    """The address changes with the content, so browsers may cache the file indefinitely."""
    return f"/static/{name}?v={hashlib.sha256((STATIC / name).read_bytes()).hexdigest()[:8]}"


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("whodoes.web"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=without_bidi_controls,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= FILTERS
    environment.tests |= TESTS
    environment.globals["static"] = _static
    return environment
