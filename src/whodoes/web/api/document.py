"""The API's description of itself."""

from typing import Any

from fastapi import FastAPI, Request

from whodoes.web.access.guard import api_router, needs

router = api_router("API")


@router.get("/openapi.json")
@needs("viewer")
def openapi(request: Request) -> dict[str, Any]:
    """This document. An operation's `x-role` is the least role that may call it."""
    return openapi_document(request.app)


def openapi_document(app: FastAPI) -> dict[str, Any]:
    document = app.openapi()
    schemes = {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
    return document | {"components": document["components"] | schemes, "security": [{"token": []}]}
