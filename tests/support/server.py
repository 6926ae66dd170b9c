"""A real HTTP server on loopback that a test scripts page by page."""

import contextlib
import socket
import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Hit:
    path: str
    headers: Message
    time: float


def redirect(location, status=302):
    return Reply(status=status, headers={"Location": location})


class Site:
    """Serves `pages`, a dict from path to HTML, to a Reply or to a function of the handler.

    A function returns HTML or a Reply, or writes the raw response itself and returns None.
    The key "*" answers every path without an entry, robots.txt excepted.
    """

    def __init__(self, pages, host="127.0.0.1", tls=None):
        self.pages = pages
        self.hits = []
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.origin = f"{'https' if tls else 'http'}://{host}:{self.port}"
        self.url = self.origin + "/"
        self._closing = False
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def paths(self):
        """The paths requested so far, in order, without robots.txt and the usual sitemap."""
        return [hit.path for hit in self.hits if hit.path not in ("/robots.txt", "/sitemap.xml")]

    def close(self):
        if not self._closing:
            self._closing = True
            with socket.socket() as knock:  # wakes the thread, so that it need not poll
                knock.connect_ex(self._server.server_address)
            self._thread.join()
            self._server.server_close()

    def _serve(self):
        while not self._closing:
            self._server.handle_request()


class _Server(ThreadingHTTPServer):
    def server_bind(self):
        # The base class looks up its own name, which may ask a DNS server.
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()
        self.server_port = self.server_address[1]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):  # clients hang up on purpose
            super().handle()

    def do_GET(self):
        site = self.server.site
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site.hits.append(Hit(self.path, self.headers, time.monotonic()))
        fallback = None if self.path == "/robots.txt" else site.pages.get("*")
        reply = site.pages.get(self.path, fallback or Reply("not found", 404))
        if callable(reply):
            reply = reply(self)
        if reply is None:
            self.close_connection = True
            return
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        defaults = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)}
        for name, value in (defaults | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET  # noqa: N815

    def log_message(self, *arguments):
        pass
