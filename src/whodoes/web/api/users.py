"""Accounts. A token can make neither tokens nor passwords: those need a login."""

from whodoes.web.access.guard import CurrentUser, api_router, needs
from whodoes.web.access.users import User
from whodoes.web.backend import Shared

router = api_router("Users")


@router.get("/me")
@needs("viewer")
def me(user: CurrentUser) -> User:
    """The user that the token stands for."""
    return user


@router.get("/users")
@needs("administrator")
def list_users(backend: Shared) -> list[User]:
    """All accounts."""
    return backend.users.all()
