"""The caller, and the API itself. A token can make neither accounts nor tokens."""

from typing import Any

from fastapi import Request

from whodoes.web.access.guard import CurrentUser, api_router, needs
from whodoes.web.access.users import User

router = api_router("About")


@router.get("/me")
@needs("viewer")
def get_me(user: CurrentUser) -> User:
    """The user that the token stands for."""
    return user


@router.get("/openapi.json")
@needs("viewer")
def get_openapi(request: Request) -> dict[str, Any]:
    """This document. An operation's `x-role` is the least role that may call it."""
    document: dict[str, Any] = request.app.openapi()
    schemes = {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
    return document | {"components": document["components"] | schemes, "security": [{"token": []}]}
