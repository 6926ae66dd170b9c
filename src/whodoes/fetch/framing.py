"""Reading responses as leniently as a browser, and noticing every body that breaks off.

aiohttp has a setting for neither, so this takes the place of its handler of connections.
"""

import re
from functools import partial
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler
from aiohttp.http import HttpProcessingError, RawResponseMessage

MAX_HEAD = 256 * 2**10
MAX_HEADERS = 256

_HEAD_END = re.compile(rb"\n\r?\n")
_STATUS = re.compile(rb".{0,4}HTTP/(\d(?:\.\d)?)[ \t]+(\d{3})(?!\d)", re.IGNORECASE | re.DOTALL)
_FOLD = re.compile(rb"\r?\n[ \t]+")
_FIELD = re.compile(rb"^([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)", re.MULTILINE)
_CONTROLS = bytes([*range(9), *range(10, 32), 127])


class Connector(aiohttp.TCPConnector):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._factory: Any = partial(_Handler, loop=self._loop)


class _Handler(ResponseHandler):
    _head: bytearray | None = None
    """What has come of a response's head, for as long as one is awaited."""
    _body: aiohttp.StreamReader | None = None

    def set_response_params(self, **options: Any) -> None:
        self._head = bytearray()
        options.update(max_line_size=MAX_HEAD, max_field_size=MAX_HEAD, max_headers=MAX_HEADERS)
        super().set_response_params(**options)

    def data_received(self, data: bytes) -> None:
        if self._head is None:
            super().data_received(data)
            return
        head, searched = self._head, max(0, len(self._head) - 2)
        head += data if head else data.lstrip()
        while end := _HEAD_END.search(head, searched, MAX_HEAD):
            status, tidy = _tidy(bytes(head[: end.start()]))
            del head[: end.end()]
            if not 100 <= status < 200:  # those only announce the answer
                self._head = None
                # Apart from the body, or bytes after its end would cost the whole response.
                super().data_received(tidy)
                if head and not self.exception():
                    super().data_received(bytes(head))
                return
            searched = 0
        if len(head) > MAX_HEAD or (len(head) > 64 and not _STATUS.match(head)):
            self.set_exception(HttpProcessingError())
            self.abort()

    def feed_data(
        self, data: tuple[RawResponseMessage, aiohttp.StreamReader], size: int = 0
    ) -> None:
        self._body = data[1]
        super().feed_data(data, size)

    def set_exception(self, exc: BaseException, *cause: Any, **options: Any) -> None:
        self._break_body()  # after a broken chunk, aiohttp would leave its reader waiting
        super().set_exception(exc, *cause, **options)

    def eof_received(self) -> None:
        self._body = None  # it has all come, even if taking leave of TLS then fails
        super().eof_received()

    def connection_lost(self, exc: BaseException | None) -> None:
        if exc:  # aiohttp would take a reset for the end of a body of no stated length
            self._break_body()
        super().connection_lost(exc)

    def _break_body(self) -> None:
        if self._body and not self._body.is_eof():
            self._body.set_exception(aiohttp.ClientPayloadError())


def _tidy(head: bytes) -> tuple[int, bytes]:
    """Return the status, and the head without what a browser would pass over."""
    if not (status := _STATUS.match(head)):
        return 0, b"\0"  # which aiohttp refuses
    lines = [b"HTTP/%b %b " % (b"1.0" if status[1] == b"1.0" else b"1.1", status[2])]
    lengths: set[bytes] = set()
    is_chunked = False
    for name, raw in _FIELD.findall(_FOLD.sub(b" ", head[status.end() :])):
        value = raw.translate(None, _CONTROLS).strip()
        match name.lower():
            case b"content-length":
                lengths.update(filter(bytes.isdigit, map(bytes.strip, value.split(b","))))
            case b"transfer-encoding":
                is_chunked |= b"chunked" in value.lower()
            case _:
                lines.append(b"%b: %b" % (name, value))
    if is_chunked:
        lines.append(b"Transfer-Encoding: chunked")
    else:  # lengths that differ stay, and are refused
        lines += [b"Content-Length: " + length for length in lengths]
    return int(status[2]), b"\r\n".join([*lines, b"", b""])
