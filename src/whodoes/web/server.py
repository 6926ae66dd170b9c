"""Running the app."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from whodoes.errors import UsageError, WhodoesError
from whodoes.web.app import create_app
from whodoes.web.backend import Backend
from whodoes.web.crawl_status import count_sites
from whodoes.web.settings import WebSettings


class Server:
    """Its port is open from the start, and requests wait there until `run` is called."""

    def __init__(self, backend: Backend, listener: socket.socket) -> None:
        self.backend = backend
        self.app = create_app(backend)
        self._listener = listener
        config = uvicorn.Config(
            self.app,
            log_level="error",
            access_log=False,  # it would hold the set-up link
            proxy_headers=bool(backend.settings.names),  # else they could dodge the login limit
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=3,
        )
        self._uvicorn = uvicorn.Server(config)

    @property
    def url(self) -> str:
        host, port = self._listener.getsockname()[:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, self.backend.settings.host)
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    @property
    def setup_url(self) -> str | None:
        """The link that makes the first administrator, while there is none."""
        secret = self.backend.setup_secret
        return secret and f"{self.url}/setup?token={secret}"

    def run(self) -> None:
        """Serve until Ctrl-C or `stop`."""
        count_sites(self.backend)  # fills the cache, which takes a while on a large catalog
        self._uvicorn.run([self._listener])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


@contextmanager
def open_server(settings: WebSettings) -> Iterator[Server]:
    with _listen(settings.host, settings.port) as listener, Backend(settings) as backend:
        yield Server(backend, listener)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not host.strip():
        raise UsageError("--host is empty. Give an address, or 0.0.0.0 for all of them.")
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # TypeError is for a name that cannot be encoded
        reason = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise WhodoesError(
            f"Cannot listen on {host}, port {port}: {reason}. Give another --port or --host."
        ) from error
    # Connections inherit this. Without it, each body waits 40 ms for its headers' receipt.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
