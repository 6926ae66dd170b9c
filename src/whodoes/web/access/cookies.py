"""The app's cookies, and the CSRF token.

The token goes with the cookie "browser", a random value that stands for nobody and outlasts logins.
So the login form is protected like any other, and a form in an old tab stays valid.
"""

import hashlib
import hmac
import secrets
from datetime import timedelta

from fastapi import Request, Response


def read_cookie(request: Request, kind: str) -> str:
    return request.cookies.get(_name(request, kind), "")


def set_cookie(
    request: Request, response: Response, kind: str, value: str, age: timedelta | None = None
) -> None:
    """An empty value removes the cookie."""
    response.set_cookie(
        _name(request, kind),
        value,
        max_age=0 if not value else None if age is None else int(age.total_seconds()),
        httponly=True,
        samesite="lax",
        secure=request.url.scheme == "https",
    )


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def csrf_token(secret: str) -> str:
    return hmac.new(secret.encode(), b"csrf", hashlib.sha256).hexdigest()


def same_secret(given: object, wanted: str) -> bool:
    return isinstance(given, str) and hmac.compare_digest(given.encode(), wanted.encode())


def _name(request: Request, kind: str) -> str:
    """Browsers share cookies between ports, and two servers must not log each other out."""
    port = request.url.port
    return f"whodoes_{kind}_{port}" if port else f"whodoes_{kind}"
