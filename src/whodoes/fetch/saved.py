"""Pages and documents on disk: saved by a browser, a mirroring tool, an archiver or by hand."""

import email
import gzip
import hashlib
import logging
import os
import plistlib
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from whodoes.errors import FileError
from whodoes.extract.decoding import decode
from whodoes.extract.documents import kind_of
from whodoes.fetch.body import GZIP_MAGIC, HTML_TYPES, MAX_BODY, SNIFF_LENGTH, looks_like_html
from whodoes.fetch.response import Cause, FetchError, Response
from whodoes.fetch.warc import read_warc
from whodoes.fetch.warc_records import WARC_MAGIC
from whodoes.urls import origin_of, resolve, without_credentials

log = logging.getLogger(__name__)

MAX_BUNDLE = 100 * 2**20
"""A page that was saved in one file with its pictures and scripts."""
MAX_DOCUMENT = 200 * 2**20

_HEAD_LENGTH = 2**18
_HTML_SUFFIXES = {".html", ".htm", ".xhtml", ".shtml"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab"}
_DOCUMENT_SUFFIXES = {".json", ".yaml", ".yml"}
_MHTML = re.compile(rb"^content-type:\s*multipart/related", re.IGNORECASE | re.MULTILINE)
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


def read_saved(paths: Iterable[Path]) -> Iterator[Response]:
    """Yield the pages and documents in these files and folders, and warn of other files."""
    seen: dict[str, bytes] = {}
    files = [file for given in paths for file in _files(given)]  # a wrong path fails at once
    for path in files:
        try:
            if _read(path, len(WARC_MAGIC)) == WARC_MAGIC:
                yield from filter(_is_whole_page, read_warc(path))
                continue
            if not (found := saved_content(path)):
                raise FileError("not a page, nor WSDL, OpenAPI, RDF or a table of businesses")
        except (FetchError, FileError) as error:
            log.warning("Skipped %s: %s.", path, str(error).rstrip("."))
            continue
        # The pages of one listing often state the same address, and must not replace each other.
        digest = hashlib.sha256(found.body).digest()
        is_first = seen.setdefault(found.url, digest) == digest
        yield found if is_first else replace(found, url=path.resolve().as_uri())


def saved_content(path: Path) -> Response | None:
    """Return the page or the document that a file holds, or None if it seems to hold neither."""
    if not (found := _read_document(path) or _read_page(path)):
        return None
    url, content_type, body = found
    return Response(url or path.resolve().as_uri(), 200, {"content-type": content_type}, body)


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
    try:
        with path.open("rb") as file:
            is_packed = file.peek(2).startswith(GZIP_MAGIC)
            return (gzip.GzipFile(fileobj=file) if is_packed else file).read(length)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise FileError("its gzip data is damaged") from error
    except OSError as error:
        raise FileError(error.strerror) from error


def _is_whole_page(response: Response) -> bool:
    is_robots = response.url == f"{origin_of(response.url)}/robots.txt"
    return response.status == 200 and bool(response.body) and not is_robots


def _read_document(path: Path) -> _Content | None:
    suffixes = {suffix.lower() for suffix in path.suffixes}
    content_type = "text/csv" if suffixes & _TABLE_SUFFIXES else "application/octet-stream"
    # Where keys are sorted, the one that marks OpenAPI comes near the end.
    head = _read(path, MAX_DOCUMENT if suffixes & _DOCUMENT_SUFFIXES else _HEAD_LENGTH)
    if not kind_of(head, content_type):
        return None
    return None, content_type, _read_whole(path, MAX_DOCUMENT)


def _read_page(path: Path) -> _Content | None:
    head = _read(path, SNIFF_LENGTH)
    if head.startswith(b"bplist00"):
        url, content_type, body = _unpack_webarchive(_read_whole(path, MAX_BUNDLE))
    elif not looks_like_html(head.partition(b"multipart")[0]) and _MHTML.search(head):
        url, content_type, body = _unpack_mhtml(_read_whole(path, MAX_BUNDLE))
    elif _is_html(path, head):
        url, content_type, body = None, "text/html", _read(path, MAX_BODY + 1)
    else:
        return None
    if len(body) > MAX_BODY:
        raise FetchError(Cause.TOO_LARGE, f"over {MAX_BODY:,} bytes")
    return url or _stated_url(body), content_type, body


def _read_whole(path: Path, limit: int) -> bytes:
    if len(data := _read(path, limit + 1)) > limit:
        raise FetchError(Cause.TOO_LARGE, f"over {limit:,} bytes")
    return data


def _is_html(path: Path, head: bytes) -> bool:
    """Scripts and notes quote HTML too, so a fragment must begin as markup or be named so."""
    if _HTML_SUFFIXES.intersection(suffix.lower() for suffix in path.suffixes):
        return looks_like_html(head) or (b"<" in head and b"\0" not in head)
    return looks_like_html(head, strict=not head.lstrip().startswith(b"<"))


def _unpack_webarchive(data: bytes) -> _Content:
    """Read what Safari saves."""
    try:
        page = plistlib.loads(data)["WebMainResource"]
        body, media_type = page["WebResourceData"], page.get("WebResourceMIMEType", "text/html")
        url, charset = page.get("WebResourceURL", ""), page.get("WebResourceTextEncodingName", "")
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise FileError("not a whole web archive of Safari's") from error
    if media_type not in HTML_TYPES or list(map(type, (body, url, charset))) != [bytes, str, str]:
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
