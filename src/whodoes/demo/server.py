"""Serves the invented directory over real HTTP, on loopback only."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import PurePosixPath
from socketserver import ThreadingTCPServer

from whodoes.demo.site import ORIGIN, DemoSite

MEDIA_TYPES = {".txt": "text/plain", ".xml": "application/xml"}
NOT_FOUND = "<!doctype html><title>Not found</title><p>This invented directory has no such page."


@contextmanager
def serve(site: DemoSite) -> Iterator[str]:
    """Serve `site` on a free port for the length of the block, and give its home page's URL.

    Changes to `site.pages` show at once, with a new ETag.
    """
    with _DemoServer(site) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True)
        thread.start()
        try:
            yield f"{server.origin}/"
        finally:
            server.shutdown()
            thread.join()


class _DemoServer(ThreadingTCPServer):
    """Not an `HTTPServer`, which looks up its own name and so may ask a DNS server."""

    daemon_threads = True  # an idle keep-alive connection must not hold up the exit
    request_queue_size = 128

    def __init__(self, site: DemoSite) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.site = site
        self.origin = f"http://127.0.0.1:{self.server_address[1]}"


class _Handler(BaseHTTPRequestHandler):
    server: _DemoServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # or each body waits for the headers to be acknowledged

    def handle(self) -> None:
        with suppress(ConnectionError):  # an interrupted crawl hangs up
            super().handle()

    def do_GET(self) -> None:
        self.wfile.write(self._send_headers())

    def do_HEAD(self) -> None:
        self._send_headers()

    def log_message(self, *arguments: object) -> None:
        pass

    def _send_headers(self) -> bytes:
        """Send the status and the headers, and return the body that goes with them."""
        page = self.server.site.pages.get(self.path)
        if page is None:
            self.send_response(HTTPStatus.NOT_FOUND)
            return self._describe(NOT_FOUND, "text/html")
        etag = f'"{hashlib.sha256(page.encode()).hexdigest()[:16]}"'
        unchanged = etag in self.headers.get("If-None-Match", "")
        self.send_response(HTTPStatus.NOT_MODIFIED if unchanged else HTTPStatus.OK)
        self.send_header("ETag", etag)
        if unchanged:
            self.end_headers()
            return b""
        media_type = MEDIA_TYPES.get(PurePosixPath(self.path).suffix, "text/html")
        return self._describe(page.replace(ORIGIN, self.server.origin), media_type)

    def _describe(self, text: str, media_type: str) -> bytes:
        body = text.encode()
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body
