"""Reading a response's body: size limits, decompression, and dropping unwanted formats early."""

import zlib
from collections.abc import Mapping

import brotli  # type: ignore[import-untyped]
import zstandard

from whodoes.fetch.response import Cause, FetchError, Request
from whodoes.text.media_types import media_type

MAX_BODY = 10 * 2**20
MAX_ROBOTS = 500 * 2**10  # RFC 9309, section 2.5
MAX_SITEMAP = 50 * 2**20  # sitemaps.org
MAX_EXCERPT = 64 * 2**10
GZIP_MAGIC = b"\x1f\x8b"
SNIFF_LENGTH = 2048

_MEDIA = ("image/", "audio/", "video/", "font/", "application/pdf")


class Body:
    """Collects the bytes of a response, and raises `FetchError` as soon as it is unusable."""

    def __init__(self, request: Request, status: int, headers: Mapping[str, str]) -> None:
        self.needed = 200 <= status < 300
        self._limit = {"robots": MAX_ROBOTS, "sitemap": MAX_SITEMAP}.get(request.kind, MAX_BODY)
        self._limit = self._limit if self.needed else MAX_EXCERPT
        self._may_cut = request.kind == "robots" or not self.needed
        self._coding = headers.get("content-encoding", "").strip().lower()
        self._type = media_type(headers.get("content-type"))
        self._request = request
        self._undecided = False
        self._screen_at = SNIFF_LENGTH
        self._data = bytearray()
        if self._may_cut:
            return
        self._undecided = self._screen(None) is None
        if status == 206:  # we never ask for a part
            raise FetchError(Cause.TRUNCATED)
        length = headers.get("content-length", "")[:20]
        if length.isdecimal() and int(length) > self._limit and not self._undecided:
            raise self._too_large()

    def feed(self, chunk: bytes) -> bool:
        """Take the next bytes as they were sent, and return whether more are wanted."""
        self._data += chunk
        if self._undecided and len(self._data) >= self._screen_at:
            self._screen_head(ended=False)
        return len(self._data) <= self._limit

    def finish(self) -> bytes:
        """Return the inflated body."""
        if self._undecided and self._data:
            self._screen_head(ended=True)
        try:
            body, ended = self._inflate(self._limit + 1)
        except FetchError:
            if self.needed:
                raise
            return b""
        if max(len(body), len(self._data)) > self._limit:
            if not self._may_cut:
                raise self._too_large()
            # Half a line of robots.txt could allow what the whole line does not.
            return body[
                : max(body.rfind(end, 0, self._limit) for end in b"\r\n") + 1 or self._limit
            ]
        if self.needed and not ended:
            raise FetchError(Cause.TRUNCATED)
        return body

    def _screen(self, head: bytes | None) -> bool | None:
        """Raise if the body is not wanted. Return None if it takes more bytes to tell."""
        url, screen = self._request.url, self._request.screen
        verdict = screen(url, self._type, head) if screen else not self._type.startswith(_MEDIA)
        if verdict is False:
            raise FetchError(Cause.NOT_A_PAGE, self._type)
        return verdict

    def _screen_head(self, *, ended: bool) -> None:
        """Screen the first bytes, and twice as many for as long as that decides nothing."""
        while not self._screen(head := self._inflate(self._screen_at)[0][: self._screen_at]):
            if len(head) < self._screen_at and not ended:
                return
            if len(head) < self._screen_at or len(head) > self._limit:
                raise FetchError(Cause.NOT_A_PAGE, self._type)
            self._screen_at *= 2
        self._undecided = False

    def _inflate(self, limit: int) -> tuple[bytes, bool]:
        data = bytes(self._data)
        if data and self._coding in ("br", "zstd"):  # as browsers' archives have them
            try:
                return (_unpack_brotli if self._coding == "br" else _unpack_zstd)(data, limit)
            except (brotli.error, zstandard.ZstdError) as error:
                raise FetchError(Cause.MALFORMED, f"broken {self._coding} data") from error
        if data and self._coding == "compress":
            raise FetchError(Cause.MALFORMED, f"packed with {self._coding}, which was not offered")
        # Servers also put charsets and "none" into this header, and call plain bodies gzip.
        if data and (
            self._coding == "deflate" or ("gzip" in self._coding and data.startswith(GZIP_MAGIC))
        ):
            try:
                return inflate(data, limit)
            except zlib.error as error:
                raise FetchError(Cause.MALFORMED, f"broken {self._coding} data") from error
        return data, True

    def _too_large(self) -> FetchError:
        return FetchError(Cause.TOO_LARGE, f"over {self._limit:,} bytes")


def _unpack_brotli(data: bytes, limit: int) -> tuple[bytes, bool]:
    stream = brotli.Decompressor()
    return stream.process(data, output_buffer_limit=limit)[:limit], stream.is_finished()


def _unpack_zstd(data: bytes, limit: int) -> tuple[bytes, bool]:
    unpacker = zstandard.ZstdDecompressor()
    stream, body = unpacker.decompressobj(), bytearray()
    for start in range(0, len(data), 256):  # so few bytes unpack to 8 MiB at most
        rest = data[start : start + 256]
        while rest:
            stream = unpacker.decompressobj() if stream.eof else stream
            body += stream.decompress(rest)
            if len(body) >= limit:
                return bytes(body[:limit]), False
            rest = stream.unused_data
    return bytes(body), stream.eof


def inflate(data: bytes, limit: int) -> tuple[bytes, bool]:
    """Unpack at most `limit` bytes of gzip, zlib or bare deflate, and say whether that was all."""
    is_zlib = data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
    window = 31 if data.startswith(GZIP_MAGIC) else 15 if is_zlib else -15
    stream, body = zlib.decompressobj(window), bytearray()
    # In slices, so that a file of many tiny gzip members is not copied once for each.
    for start in range(0, len(data), 4096):
        rest = data[start : start + 4096]
        while rest:
            if stream.eof:
                if not GZIP_MAGIC.startswith(rest[:2]):
                    return bytes(body), True  # padding after the end
                stream = zlib.decompressobj(window)
            body += stream.decompress(rest, limit - len(body))
            if len(body) >= limit:
                return bytes(body), False
            rest = stream.unused_data
    return bytes(body), stream.eof
