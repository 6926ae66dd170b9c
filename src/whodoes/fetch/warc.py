"""Writing responses to WARC files, replaying a crawl from them, and importing them."""

import asyncio
import gzip
import hashlib
import io
import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from http.client import responses as reason_phrases
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from whodoes import __version__
from whodoes.errors import FileError
from whodoes.fetch.body import GZIP_MAGIC, MAX_BODY, MAX_SITEMAP, Body
from whodoes.fetch.response import Cause, Fetcher, FetchError, Request, Response, Screen
from whodoes.fetch.settings import AGENT
from whodoes.fetch.warc_index import (
    POST_DIGEST,
    Archive,
    Capture,
    CaptureKey,
    latest_captures,
    status_of,
)
from whodoes.fetch.warc_records import (
    DamagedError,
    RecordPosition,
    WarcRecord,
    read_fields,
    read_records,
)
from whodoes.urls import resolve

log = logging.getLogger(__name__)

_FRAMING = ("content-encoding", "content-length", "transfer-encoding")
_FRAMING_ALLOWANCE = 2**20
_CHUNK_LINE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,15})[ \t]*(?:;[^\n]*)?\r?\n")


class ArchivingFetcher:
    """Appends every answer of `inner` to a WARC file, which is packed if its name ends in .gz.

    Use it as an async context manager. Entering and leaving `inner` is up to the caller.
    """

    def __init__(self, inner: Fetcher, path: Path) -> None:
        self._inner = inner
        self._path = path

    async def __aenter__(self) -> Self:
        with ExitStack() as stack, self._writing():
            stack.enter_context(_locked(self._path))
            self._file = stack.enter_context(self._path.open("a+b", buffering=0))
            await asyncio.to_thread(self._drop_torn_record)
            self._file.seek(0)
            head = self._file.read(2)
            self._is_packed = head == GZIP_MAGIC if head else self._path.suffix.lower() == ".gz"
            about = {"software": f"{AGENT}/{__version__}", "robots": "obey"}
            self._append(self._encode(WARCWriter(None).create_warcinfo_record(None, about)))
            self._resources = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        self._resources.close()

    async def fetch(self, request: Request) -> Response:
        response = await self._inner.fetch(request)
        data = await asyncio.to_thread(lambda: self._encode(_response_record(request, response)))
        with self._writing():
            self._append(data)
        return response

    def _drop_torn_record(self) -> None:
        """A kill may have left half a record, behind which no reader would find the new ones."""
        try:
            for _ in read_records(self._file, keep=0):
                pass
        except DamagedError as damage:
            if not damage.torn or damage.place.skip:
                raise FileError(
                    f"{self._path} is not a WARC file, or is damaged. Archive to another file."
                ) from damage
            self._file.truncate(damage.place.offset)

    def _encode(self, record: Any) -> bytes:
        WARCWriter(buffer := io.BytesIO(), gzip=False).write_record(record)
        return gzip.compress(buffer.getvalue(), 6) if self._is_packed else buffer.getvalue()

    def _append(self, data: bytes) -> None:
        end = self._file.seek(0, io.SEEK_END)
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError:
            self._file.truncate(end)
            raise

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except Timeout as error:
            raise FileError(
                f"Another crawl is writing {self._path}. Archive to another file."
            ) from error
        except OSError as error:
            raise FileError(
                f"Cannot write {self._path}: {error.strerror}. Make room or choose another place."
            ) from error


class ReplayFetcher:
    """Answers from WARC and WACZ files, never the network. Use it as an async context manager."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._paths = list(paths)
        self._index: dict[CaptureKey, Capture] = {}

    async def __aenter__(self) -> Self:
        self._index = await asyncio.to_thread(latest_captures, self._paths)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._index.clear()

    async def fetch(self, request: Request) -> Response:
        if found := self._index.get((resolve(request.url, "") or "", _post_digest(request))):
            return await asyncio.to_thread(_load, request, found)
        if request.kind == "robots":
            return Response(request.url, 404)
        raise FetchError(Cause.NOT_ARCHIVED)


def _load(request: Request, capture: Capture) -> Response:
    keep = (MAX_SITEMAP if request.kind == "sitemap" else MAX_BODY) + _FRAMING_ALLOWANCE
    for record in capture.archive.records(keep, capture.place):
        return _response(record, request)
    raise FetchError(Cause.NOT_ARCHIVED)


def read_warc(
    *paths: Path, screen: Screen | None = None, skip_unreadable: bool = False
) -> Iterator[tuple[Path, Response]]:
    """Yield each URL's latest answer, with its file. What `screen` refuses is left out."""
    wanted: dict[Archive, dict[RecordPosition, list[str]]] = {}
    for (url, post_digest), capture in latest_captures(
        paths, skip_unreadable=skip_unreadable
    ).items():
        if not post_digest:
            wanted.setdefault(capture.archive, {}).setdefault(capture.place, []).append(url)
    for archive, urls in wanted.items():
        for record in archive.records(MAX_BODY + _FRAMING_ALLOWANCE):
            for url in urls.get(record.place, ()):
                try:
                    yield archive.path, _response(record, Request(url, screen=screen))
                except FetchError as error:
                    if error.cause != Cause.NOT_A_PAGE:
                        log.warning("Skipped %s in %s: %s.", url, archive.path, error)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    lock = Path(f"{path}.lock")
    with FileLock(lock, timeout=0, thread_local=False):
        try:
            yield
        finally:
            with suppress(OSError):  # Windows removes it on release instead
                lock.unlink()


def _response(record: WarcRecord, request: Request) -> Response:
    stream = io.BytesIO(record.block)
    headers = {"content-type": record.fields.get("content-type", "")}
    if record.fields["warc-type"] == "response":
        stream.readline()
        try:
            headers = read_fields(stream)
        except (EOFError, ValueError) as error:
            raise FetchError(Cause.MALFORMED, "not valid HTTP") from error
    status = status_of(record) or 0
    body = Body(request, status, headers)
    payload, is_cut = _payload(stream.read(), headers)
    if body.feed(payload) and body.needed and (is_cut or record.is_cut):
        raise FetchError(Cause.TRUNCATED)
    return Response(request.url, status, headers, body.finish())


def _payload(data: bytes, headers: Mapping[str, str]) -> tuple[bytes, bool]:
    """Return a stored body without its framing, and whether it ends too soon.

    warcio would pass a body without its last chunks for whole.
    """
    if "chunked" not in headers.get("transfer-encoding", "").lower():
        length = headers.get("content-length", "")[:20]
        return data, length.isdecimal() and len(data) < int(length)
    chunks: list[bytes] = []
    position = 0
    while line := _CHUNK_LINE.match(data, position):
        if not (size := int(line[1], 16)):
            return b"".join(chunks), False
        position = line.end() + size
        chunks.append(data[line.end() : position])
    # Some tools keep the header, though they store the body joined.
    return (b"".join(chunks), True) if chunks else (data, False)


def _response_record(request: Request, response: Response) -> Any:
    # The body is kept as it was read, inflated, so the headers must describe it that way.
    headers = [(name, value) for name, value in response.headers.items() if name not in _FRAMING]
    headers.append(("content-length", str(len(response.body))))
    status = f"{response.status} {reason_phrases.get(response.status, 'Unknown')}"
    digest = _post_digest(request)
    return WARCWriter(None).create_warc_record(
        request.url,
        "response",
        payload=io.BytesIO(response.body),
        length=len(response.body),
        http_headers=StatusAndHeaders(status, headers, protocol="HTTP/1.1"),
        warc_headers_dict={POST_DIGEST: digest} if digest else {},
    )


def _post_digest(request: Request) -> str | None:
    return hashlib.sha256(request.body or b"").hexdigest() if request.method == "POST" else None
