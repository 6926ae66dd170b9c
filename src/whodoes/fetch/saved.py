"""Reading saved pages and documents: plain files, folders, MHTML, Safari archives, WARC, WACZ."""

import email
import hashlib
import logging
import os
import plistlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO, Protocol

from selectolax.lexbor import LexborHTMLParser

from whodoes.errors import FileError
from whodoes.fetch.body import MAX_BODY, SNIFF_LENGTH
from whodoes.fetch.packed import open_unpacked
from whodoes.fetch.response import Cause, FetchError, Response, Screen
from whodoes.fetch.warc import read_warc
from whodoes.fetch.warc_index import wacz_members
from whodoes.fetch.warc_records import WARC_MAGIC
from whodoes.files import decode
from whodoes.text.media_types import media_type
from whodoes.urls import origin_of, resolve, without_credentials

log = logging.getLogger(__name__)

MAX_BUNDLE = 100 * 2**20
"""A page that was saved in one file with its pictures and scripts."""
MAX_COPY = 10 * 2**20
"""A larger list is never held in memory."""

_HEAD_LENGTH = 2**18
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_MHTML = re.compile(  # mail headers, of which one says this
    rb"(?:\xef\xbb\xbf)?\s*+(?:(?:[\w-]+:|[ \t])[^\n]*+\n)*?content-type:\s*multipart/related",
    re.IGNORECASE,
)
_SAVED_FROM = re.compile(
    r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(https?://\S+?)(?:\s|-->)"
    r"|<!-- Mirrored from (\S+) by HTTrack"
)
_STATED_URL = (
    ("link[rel~=canonical i]", "href"),
    ("meta[property='og:url']", "content"),
    ("base", "href"),
)

_Content = tuple[str | None, str, bytes]
"""The address that it came from, its media type and its body."""


class Format(Protocol):
    """How a file of a known format is labelled, and how large it may be."""

    @property
    def media_types(self) -> tuple[str, ...]: ...

    @property
    def max_bytes(self) -> int: ...

    @property
    def streams(self) -> bool: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class SavedList(Response):
    """A file whose records are read one by one. Its `body` is empty unless it is small."""

    opener: Callable[[], BinaryIO]
    digest: int


Identify = Callable[[BinaryIO, str], Format | None]
"""Tells the format of an open file, given its file: URL."""


def read_saved_by_file(
    paths: Iterable[Path], identify: Identify, screen: Screen
) -> Iterator[tuple[Path, Response]]:
    """Yield each page or document with the file that holds it, and warn of other files.

    `screen` chooses among the responses in a WARC file, as it does in a crawl.
    """
    seen: dict[str, bytes] = {}
    files = [file for given in paths for file in _files(given)]  # a wrong path fails at once
    archives = []
    for path in files:
        try:
            if is_archive(path):
                archives.append(path)
                continue
            if not (found := saved_content(path, identify)):
                raise FileError("not a page, nor a document in a format that can be read")
        except (FetchError, FileError) as error:
            log.warning("Skipped %s: %s.", path, str(error).rstrip("."))
            continue
        # The pages of one listing often state the same address, and must not replace each other.
        digest = hashlib.sha256(found.body).digest()
        is_first = seen.setdefault(found.url, digest) == digest
        yield path, found if is_first else replace(found, url=path.resolve().as_uri())
    # Together, since a URL's latest capture, or a revisit's body, may be in any of them.
    captures = read_warc(*archives, screen=screen, skip_unreadable=True)
    yield from (each for each in captures if _is_whole_page(each[1]))


def is_archive(path: Path) -> bool:
    """Whether a file is a WARC or a WACZ."""
    return _read(path, len(WARC_MAGIC)) == WARC_MAGIC or bool(wacz_members(path))


def saved_content(path: Path, identify: Identify) -> Response | None:
    """Return the page or document in a file, or None if its format is unknown."""
    head, address = _read(path, SNIFF_LENGTH), path.resolve().as_uri()
    if head.startswith(b"bplist00"):
        url, content_type, body = _unpack_webarchive(_read_whole(path, MAX_BUNDLE))
    elif _MHTML.match(head):
        url, content_type, body = _unpack_mhtml(_read_whole(path, MAX_BUNDLE))
    else:
        with open_unpacked(path) as file:
            if not (found := identify(file, address)):
                return None
        if found.streams:
            return _saved_list(path, found)
        url, content_type, body = None, found.media_types[0], _read_whole(path, found.max_bytes)
    if media_type(content_type) in _HTML_TYPES:
        if len(body) > MAX_BODY:
            raise FetchError(Cause.TOO_LARGE, f"over {MAX_BODY:,} bytes")
        url = url or _stated_url(body)
    return Response(url or address, 200, {"content-type": content_type}, body)


def _saved_list(path: Path, found: Format) -> SavedList:
    """Going through the file once also finds damage or a bomb before any record is made."""
    digest, size, body = hashlib.blake2b(digest_size=8), path.stat().st_size, b""
    with open_unpacked(path) as file:
        while size <= found.max_bytes and (chunk := file.read(2**20)):
            digest.update(chunk)
            size = max(size, file.tell())
            body = body + chunk if size <= MAX_COPY else b""
    if size > found.max_bytes:
        raise FetchError(Cause.TOO_LARGE, f"over {found.max_bytes:,} bytes")
    return SavedList(
        *(path.resolve().as_uri(), 200, {"content-type": found.media_types[0]}, body),
        opener=partial(open_unpacked, path),
        digest=int.from_bytes(digest.digest(), signed=True),
    )


def _files(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif not path.is_dir():
        # The shells of Windows leave wildcards to the program.
        found = path.parent.glob(path.name.replace("**", "*"))
        if not (matching := sorted(each for each in found if each.is_file() or each.is_dir())):
            raise FileError(f"There is no file or folder at {path}. Check the path.")
        for each in matching:
            yield from _files(each)
        return
    for folder, subfolders, names in os.walk(path, onerror=_warn_of_folder):
        # "Save page as" puts the pictures, scripts and frames of X.html into X_files.
        assets = {f"{Path(name).stem}_files" for name in names} | {"__MACOSX"}
        subfolders[:] = sorted(s for s in subfolders if not s.startswith(".") and s not in assets)
        files = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(Path.is_file, files)


def _warn_of_folder(error: OSError) -> None:
    if not isinstance(error, NotADirectoryError):
        log.warning("Skipped %s: %s.", error.filename, error.strerror)


def _read(path: Path, length: int) -> bytes:
    with open_unpacked(path) as file:
        return file.read(length)


def _is_whole_page(response: Response) -> bool:
    is_robots = response.url == f"{origin_of(response.url)}/robots.txt"
    return response.status == 200 and bool(response.body) and not is_robots


def _read_whole(path: Path, limit: int) -> bytes:
    if len(data := _read(path, limit + 1)) > limit:
        raise FetchError(Cause.TOO_LARGE, f"over {limit:,} bytes")
    return data


def _unpack_webarchive(data: bytes) -> _Content:
    """Read what Safari saves."""
    try:
        page = plistlib.loads(data)["WebMainResource"]
        body, kind = page["WebResourceData"], page.get("WebResourceMIMEType", "text/html")
        url, charset = page.get("WebResourceURL", ""), page.get("WebResourceTextEncodingName", "")
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise FileError("not a whole web archive of Safari's") from error
    if kind not in _HTML_TYPES or list(map(type, (body, url, charset))) != [bytes, str, str]:
        raise FetchError(Cause.NOT_A_PAGE)
    return _web_address(url), f"text/html; charset={charset}", body


def _unpack_mhtml(data: bytes) -> _Content:
    try:
        parts = list(email.message_from_bytes(data).walk())
    except RecursionError as error:
        raise FetchError(Cause.MALFORMED, "nested too deeply") from error
    for part in parts:
        body = part.get_payload(decode=True) if part.get_content_type() == "text/html" else None
        if isinstance(body, bytes):
            location = "".join(str(part["content-location"] or "").split())  # long ones are folded
            return _web_address(location), " ".join(str(part["content-type"]).split()), body
    raise FetchError(Cause.NOT_A_PAGE)


def _stated_url(body: bytes) -> str | None:
    head = decode(body[:_HEAD_LENGTH])
    if note := _SAVED_FROM.search(head):
        return _web_address(note[1] or (note[2] if "://" in note[2] else f"http://{note[2]}"))
    tree = LexborHTMLParser(head)
    for selector, attribute in _STATED_URL:
        if (tag := tree.css_first(selector)) and (url := _web_address(tag.attrs.sget(attribute))):
            return url
    return None


def _web_address(text: str) -> str | None:
    """Return an absolute HTTP(S) URL without the password that it may have been saved with."""
    url = resolve(text, "")
    return without_credentials(url) if url else None
