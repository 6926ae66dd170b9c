"""From the bytes of a document in any format to its records."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from whodoes.errors import Command, FileError, UsageError
from whodoes.extract.capture import CAPTURE_TYPE, read_capture
from whodoes.extract.html.explanation import explain_page
from whodoes.extract.html.page import looks_like_html
from whodoes.extract.html.records import with_source
from whodoes.extract.html.rules import Rules, load_rules
from whodoes.extract.reader import DocumentHead, Extraction, RawDocument, Reader, RecordStream
from whodoes.extract.registry import FIRST_LOOK, find_reader, html_reader, is_generic
from whodoes.extract.site.memory import Template
from whodoes.model import Link, Record
from whodoes.text.media_types import media_type
from whodoes.urls import resolve

MAX_RECORDS = 200_000
"""In a document that is read whole, such as a download."""
_MAX_TEXT_RECORDS = 1000


def extract(
    body: bytes,
    url: str,
    *,
    content_type: str | None = None,
    region: str | None = None,
    template: Template | None = None,
    rules: Sequence[Rules] = (),
    is_home: bool = False,
) -> Extraction:
    """Read a page or document that came from `url`, or raise `FileError`. Nothing is fetched.

    `region` is the country of phones that name none. `template` is what the site's last page
    returned. The first of `rules` that fits a page's URL takes the place of detection. `is_home`
    has a page read as a site's home page, whatever its path.
    """
    document = RawDocument(body, url, content_type, region, template, rules, is_home)
    if media_type(content_type) == CAPTURE_TYPE:
        return read_capture(document, lambda part: _read(_reader_for(part), part))
    return _read(_reader_for(document), document)


def explain(
    body: bytes,
    url: str,
    *,
    content_type: str | None = None,
    region: str | None = None,
    rules: Sequence[Rules] = (),
) -> list[str]:
    """Return lines that say what `extract` finds and why; for a web page, as a rules file."""
    document = RawDocument(body, url, content_type, region, rules=rules)
    if (reader := _reader_for(document)) is html_reader():
        return explain_page(document)
    found = len(_read(reader, document).records)
    records = "1 record" if found == 1 else f"{found:,} records"
    return [f"Read as {reader.label}, which needs no rules: {records}."]


def _reader_for(document: RawDocument) -> Reader:
    """What no reader knows is read as HTML, unless its media type names another format."""
    with document.open() as file:
        reader = find_reader(file, document.url, document.content_type)
    kind, head = media_type(document.content_type), DocumentHead(document.body[:FIRST_LOOK])
    if not (reader or is_generic(kind) or looks_like_html(head.text)):
        raise FileError(f"{document.name} is {kind}. Install a package with a reader for that.")
    reader = reader or html_reader()
    if len(document.body) > reader.max_bytes:
        raise FileError(f"{document.name} is too large (over {reader.max_bytes:,} bytes).")
    return reader


def _read(reader: Reader, document: RawDocument) -> Extraction:
    if isinstance(found := reader.read(document), Extraction):
        return found
    stream = _stream(found, reader, document)
    if len(records := list(islice(stream, MAX_RECORDS + 1))) > MAX_RECORDS:
        raise FileError(
            "%s has over %s records. Save it, and use %s.",
            *(document.name, f"{MAX_RECORDS:,}", Command("import")),
        )
    whole = as_extraction(records, document)
    return replace(whole, next_url=stream.next_url, stated_total=stream.stated_total)


def stream_records(document: RawDocument) -> RecordStream:
    """Read a document's records one by one. `FileError` may be raised at any of them."""
    reader = _reader_for(document)
    if isinstance(found := reader.read(document), Extraction):
        return RecordStream(found.records, found.next_url, found.stated_total)
    return _stream(found, reader, document)


def _stream(found: Iterable[Record], reader: Reader, document: RawDocument) -> RecordStream:
    records = (with_source(replace(r, url=document.url), reader.label) for r in found)
    return (
        replace(found, records=records)
        if isinstance(found, RecordStream)
        else RecordStream(records)
    )


def as_extraction(records: Sequence[Record], document: RawDocument) -> Extraction:
    return Extraction(
        title=records[0].name if len(records) == 1 else str(document.name),
        text="\n".join(f"{r.name}\n{r.description or ''}" for r in records[:_MAX_TEXT_RECORDS]),
        links=(),
        records=tuple(records),
    )


@dataclass(frozen=True, slots=True)
class ExtractedPage:
    """What `extract_page` found."""

    records: tuple[Record, ...]
    links: tuple[Link, ...]
    """One for each distinct URL, in the page's order."""
    title: str
    text: str
    """What a reader sees, on one line."""
    next_url: str | None
    """The next page of a listing."""


def extract_page(
    body: bytes | str,
    url: str,
    *,
    content_type: str | None = None,
    region: str | None = None,
    rules: str | os.PathLike[str] | None = None,
) -> ExtractedPage:
    """Read a web page or other document that came from `url`. Nothing is fetched.

    `content_type` is the response's header, which may name the encoding of `body`. `region` is the
    country of phones that name none. `rules` is the path of a file of site rules.
    """
    if not resolve(url, "") and not url.startswith("file:"):
        raise UsageError(
            f"{url!r} is not a web address. Give one like https://example.com/members."
        )
    if isinstance(body, str):
        kind = media_type(content_type) or "text/html"
        body, content_type = body.encode(errors="replace"), f"{kind}; charset=utf-8"
    loaded = load_rules(Path(rules)) if rules else ()
    found = extract(body, url, content_type=content_type, region=region, rules=loaded)
    return ExtractedPage(found.records, found.links, found.title, found.text, found.next_url)
