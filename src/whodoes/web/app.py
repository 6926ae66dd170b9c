"""Putting the app together."""

from typing import Any

from fastapi import FastAPI, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from whodoes import __version__
from whodoes.web.access.headers import SafeHeaders
from whodoes.web.api import document, providers
from whodoes.web.api import review as review_api
from whodoes.web.api import search as search_api
from whodoes.web.api import users as users_api
from whodoes.web.backend import Backend
from whodoes.web.failures import Failure, explain_failures
from whodoes.web.jobs import routes
from whodoes.web.pages import account, learning, login, provider, reference, review, search, users
from whodoes.web.rendering import STATIC, compile_templates

PAGES = [
    *(search.router, provider.router, review.router, learning.router),
    *routes.PAGES,
    *(login.router, account.router, users.router, reference.router),
]
API = [
    *(search_api.router, providers.router, review_api.router),
    *routes.API,
    *(users_api.router, document.router),
]


def create_app(backend: Backend) -> FastAPI:
    app = FastAPI(
        title="whodoes",
        summary="Who offers what in a trade: search, correct, crawl and export.",
        version=__version__,
        openapi_url=None,  # served behind the login, and with no viewer from another host
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.backend = backend
    for router in PAGES:
        app.include_router(router)
    failures: dict[int | str, Any] = {"4XX": {"model": Failure, "description": "Refused"}}
    for router in API:
        app.include_router(router, responses=failures)
    app.mount("/static", _LastingFiles(directory=STATIC))
    app.add_middleware(SafeHeaders, settings=backend.settings)
    explain_failures(app)
    compile_templates()
    return app


class _LastingFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "max-age=31536000, immutable"
        return response
