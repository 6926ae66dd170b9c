"""Which bodies are worth reading, and reading them within limits."""

import codecs
import re
import zlib
from collections.abc import Mapping

from whodoes.extract.documents.kinds import TABLE_TYPES, UndecidedError, sniff
from whodoes.fetch.response import Cause, FetchError, Kind

MAX_BODY = 10 * 2**20
MAX_ROBOTS = 500 * 2**10  # RFC 9309, section 2.5
MAX_SITEMAP = 50 * 2**20  # sitemaps.org
MAX_EXCERPT = 64 * 2**10
GZIP_MAGIC = b"\x1f\x8b"
SNIFF_LENGTH = 2048
HTML_TYPES = ("text/html", "application/xhtml+xml")

_VAGUE_TYPES = ("text/plain", "text/xml", "application/xml", "application/octet-stream")
_DATA_TYPE = re.compile(r"[/+-](?:xml|json|ya?ml|wsdl|turtle|trig|n3|n-triples|csv)$|openapi")
_MEDIA = ("image/", "audio/", "video/", "font/", "application/pdf")
_HTML_ROOT = re.compile(r"<(!doctype\s+html|html)[\s>]", re.IGNORECASE)
_HTML_TAG = re.compile(r"<(head|body|title|meta|script|div|table|ul|h[1-6]|p|a|br)[\s>/]", re.I)


class Body:
    """Collects the bytes of a response, and raises `FetchError` as soon as they are of no use."""

    def __init__(self, kind: Kind, status: int, headers: Mapping[str, str]) -> None:
        self.needed = 200 <= status < 300
        self._limit = {"robots": MAX_ROBOTS, "sitemap": MAX_SITEMAP}.get(kind, MAX_BODY)
        self._limit = self._limit if self.needed else MAX_EXCERPT
        self._may_cut = kind == "robots" or not self.needed
        self._coding = headers.get("content-encoding", "").strip().lower()
        self._type = media_type(headers)
        self._unsniffed = kind == "page" and self.needed and self._type not in HTML_TYPES
        self._sniff_at = SNIFF_LENGTH
        self._data = bytearray()
        if self._may_cut:
            return
        if self._type.startswith(_MEDIA) or (self._unsniffed and not _may_be_read(self._type)):
            raise FetchError(Cause.NOT_A_PAGE, self._type)
        if status == 206:  # we never ask for a part
            raise FetchError(Cause.TRUNCATED)
        length = headers.get("content-length", "")[:20]
        if length.isdecimal() and int(length) > self._limit and not self._unsniffed:
            raise self._too_large()

    def feed(self, chunk: bytes) -> bool:
        """Take the next bytes as they were sent, and return whether more are wanted."""
        self._data += chunk
        if self._unsniffed and len(self._data) >= self._sniff_at:
            self._sniff(ended=False)
        return len(self._data) <= self._limit

    def finish(self) -> bytes:
        """Return the inflated body."""
        if self._unsniffed and self._data:
            self._sniff(ended=True)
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

    def _sniff(self, *, ended: bool) -> None:
        """Go on only with a page or a document. While that is open, look at twice as much."""
        may_be_html = not self._type or self._type in _VAGUE_TYPES
        while self._unsniffed:
            head = self._inflate(self._sniff_at)[0][: self._sniff_at]
            try:
                is_html = may_be_html and looks_like_html(head, strict=bool(self._type))
                if not is_html and not sniff(head):
                    raise FetchError(Cause.NOT_A_PAGE, self._type)
                self._unsniffed = False
            except UndecidedError:
                if len(head) < self._sniff_at and not ended:
                    return
                if len(head) < self._sniff_at or len(head) > self._limit:
                    raise FetchError(Cause.NOT_A_PAGE, self._type) from None
                self._sniff_at *= 2

    def _inflate(self, limit: int) -> tuple[bytes, bool]:
        data = bytes(self._data)
        if data and self._coding in ("br", "zstd", "compress"):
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


def _may_be_read(media_type: str) -> bool:
    return media_type in ("", *_VAGUE_TYPES, *TABLE_TYPES) or bool(_DATA_TYPE.search(media_type))


def media_type(headers: Mapping[str, str]) -> str:
    """Return the type without its parameters, or "" when it is missing or meaningless."""
    match = re.match(r"\s*([\w.+-]{1,60}/[\w.+-]{1,90})", headers.get("content-type", ""), re.ASCII)
    return match[1].lower() if match and "unknown" not in match[1] else ""


def looks_like_html(data: bytes, *, strict: bool = False) -> bool:
    """Judge by the first bytes. Unless `strict`, a fragment without `<html>` will do."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    head = data[:SNIFF_LENGTH].decode("utf-16" if is_wide else "utf-8-sig", "replace").lstrip()
    if "\0" in head or head.startswith(("{", "[", "%PDF")):
        return False
    if _HTML_ROOT.search(head):
        return not strict or head.startswith("<")
    if strict or head.startswith("<?xml"):
        return False
    return head.startswith("<!--") or bool(_HTML_TAG.search(head))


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
