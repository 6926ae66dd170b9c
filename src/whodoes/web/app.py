"""Creates the FastAPI application."""

import mimetypes
from typing import Any

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from whodoes import __version__
from whodoes.web import api, pages
from whodoes.web.access.headers import SafeHeaders
from whodoes.web.backend import Backend
from whodoes.web.failures import Failure, explain_failures
from whodoes.web.rendering import STATIC, compile_templates

# Windows takes these from its registry, which may call a script plain text. No browser runs that.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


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
    for router in pages.ROUTERS:
        app.include_router(router)
    failures: dict[int | str, Any] = {"4XX": {"model": Failure, "description": "Refused"}}
    for router in api.ROUTERS:
        app.include_router(router, responses=failures)
    for ending, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, ending)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(SafeHeaders, settings=backend.settings)
    explain_failures(app)
    compile_templates()
    return app
