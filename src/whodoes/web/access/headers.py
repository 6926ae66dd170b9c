"""The check of the Host header, and the headers that every answer carries."""

import ipaddress
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whodoes.web.settings import WebSettings

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
SAFE_HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
"""A route may set its own in the place of any of these."""

_HOST = re.compile(r"(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d{1,5}))?", re.ASCII)
_WRONG_HOST = "This server does not answer to that name. Start it with --allow-host.\n"


class SafeHeaders:
    """Checking the host defeats DNS rebinding, where another site's name comes to point here."""

    def __init__(self, app: ASGIApp, settings: WebSettings) -> None:
        self._app = app
        names = ("localhost", "127.0.0.1", "::1", settings.host, *settings.names)
        self._names = {name.lower() for name in names}
        self._is_everywhere = settings.host in ("0.0.0.0", "::")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_static = scope.get("path", "").startswith("/static/")

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if is_static and message["status"] < 400:  # the URL changes with the content
                    headers["Cache-Control"] = "max-age=31536000, immutable"
                for name, value in SAFE_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "http" and not self._is_ours(Headers(scope=scope).get("host", "")):
            await PlainTextResponse(_WRONG_HOST, 400)(scope, receive, send_safely)
        else:
            await self._app(scope, receive, send_safely)

    def _is_ours(self, host: str) -> bool:
        if not (parts := _HOST.fullmatch(host.lower())) or int(parts[3] or 0) > 65535:
            return False
        name = parts[1] or parts[2]
        return name in self._names or (self._is_everywhere and _is_address(name))


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
