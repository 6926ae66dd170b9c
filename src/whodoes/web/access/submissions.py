"""Answering a form that is sent twice, by a double click or a reload, without acting on it twice.

Each page puts a random `once` in its forms. If a page's latest submission comes again from the same
browser with the same content, it gets the first one's answer.
"""

import asyncio
import hashlib
import hmac
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from fastapi import Request, Response
from starlette.datastructures import FormData

from whodoes.web.access.cookies import read_cookie

KEPT = 500
"""How many of the latest submissions are remembered."""


@dataclass(slots=True)
class _Submission:
    digest: bytes
    answered: asyncio.Event = field(default_factory=asyncio.Event)
    response: Response | None = None
    """None if it was refused: then nothing was changed, and it may be tried again."""


class Submissions:
    """Only the server's event loop uses it, so it needs no lock."""

    def __init__(self) -> None:
        self._latest: dict[tuple[str, str], _Submission] = {}

    def has_any_from(self, request: Request) -> bool:
        browser = read_cookie(request, "browser")
        return any(known == browser for known, _ in self._latest)

    async def answer(
        self, request: Request, form: FormData, act: Callable[[], Awaitable[Response]]
    ) -> Response:
        if not isinstance(once := form.get("once"), str):
            return await act()
        key, digest = (read_cookie(request, "browser"), once[:64]), await _digest(request, form)
        if (first := self._latest.get(key)) and hmac.compare_digest(first.digest, digest):
            await first.answered.wait()
            if first.response:
                return first.response
        self._latest.pop(key, None)
        submission = self._latest[key] = _Submission(digest)
        if len(self._latest) > KEPT:
            del self._latest[next(iter(self._latest))]
        try:
            response = await act()
            submission.response = response if response.status_code < 400 else None
        finally:
            submission.answered.set()
        return response


async def _digest(request: Request, form: FormData) -> bytes:
    """It is keyed with the session's secret, so that it gives away no password in the form."""
    key = read_cookie(request, "session") or read_cookie(request, "browser")
    digest = hmac.new(key.encode(), str(request.url).encode(), hashlib.sha256)
    for name, value in form.multi_items():
        if isinstance(value, str):
            digest.update(ascii((name, value)).encode())
        else:
            digest.update(hashlib.sha256(await value.read()).digest())
            await value.seek(0)
    return digest.digest()
