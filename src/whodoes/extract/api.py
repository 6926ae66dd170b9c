"""Extraction as the library's users call it."""

import os
from dataclasses import dataclass
from pathlib import Path

from whodoes.errors import UsageError
from whodoes.extract.html.page import extract
from whodoes.extract.html.rules import load_rules
from whodoes.model import Link, Record
from whodoes.urls import resolve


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
    """Read the HTML of a page that came from `url`. Nothing is fetched.

    `content_type` is the response's header, which may name the encoding of `body`. `region` is the
    country of phones that name none. `rules` is the path of a file of site rules.
    """
    if not resolve(url, "") and not url.startswith("file:"):
        raise UsageError(
            f"{url!r} is not a web address. Give one like https://example.com/members."
        )
    if isinstance(body, str):
        body, content_type = body.encode(errors="replace"), "text/html; charset=utf-8"
    loaded = load_rules(Path(rules)) if rules else ()
    found = extract(body, url, content_type=content_type, region=region, rules=loaded)
    return ExtractedPage(found.records, found.links, found.title, found.text, found.next_url)
