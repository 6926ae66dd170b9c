"""Sitemaps (sitemaps.org): XML, indexes, text lists and feeds, plain or packed."""

import html
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from whodoes.fetch.body import GZIP_MAGIC, MAX_SITEMAP, SNIFF_LENGTH, inflate
from whodoes.files import decode
from whodoes.text.media_types import UTF_8
from whodoes.urls import resolve

MAX_ENTRIES = 50_000
MAX_URL_LENGTH = 2048

# Sitemaps are often not well-formed (a bare "&", a warning before the root, a cut end), so they
# are scanned rather than parsed. No DTD is ever looked at.
_ROOT = re.compile(r"<([\w-]{1,40}:|)(urlset|sitemapindex|rss|RDF|feed)[\s>]")
_FIRST_TAG = re.compile(rb"<(?:[\w-]+:)?(\w+)")
_COMMENT = r"<!--(?s:.*?)(?:-->|\Z)"
_TEXT = r"(?:\s[^<>]*+)?>\s*+(?:<!\[CDATA\[(?P<literal>[^<>]*)\]\]>\s*+|(?P<text>[^<]*+))</"
_ATOM_LINK = r"link\s(?![^<>]*\brel=[\"'](?!alternate))[^<>]*?\bhref=[\"'](?P<text>[^<>\"']*+)[\"']"
_TEXT_LINE = re.compile(r"(?:^|(?<=[\r\n]))[ \t]*+(?P<literal>https?://[^\r\n]*+)", re.IGNORECASE)
_REFERENCE = re.compile(r"&(amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")


@dataclass(frozen=True, slots=True)
class Sitemap:
    pages: tuple[str, ...] = ()
    sitemaps: tuple[str, ...] = ()


def is_sitemap(body: bytes) -> bool:
    """Whether a body, or its beginning, is a sitemap or a sitemap index in XML."""
    first = _FIRST_TAG.search(body[:SNIFF_LENGTH])
    return bool(first and first[1] in (b"urlset", b"sitemapindex"))


def read_sitemap(body: bytes, url: str) -> Sitemap:
    """Read what can be read of the sitemap that came from `url`. The caller checks the scope."""
    if body.startswith(GZIP_MAGIC):
        try:
            body = inflate(body, MAX_SITEMAP)[0]
        except zlib.error:
            return Sitemap()
    text = decode(body[:MAX_SITEMAP], UTF_8)
    if root := _ROOT.search(text):
        prefix, name = root.groups()
        entry = {"feed": prefix + _ATOM_LINK, "rss": "link" + _TEXT, "RDF": "link" + _TEXT}
        pattern = re.compile(_COMMENT + "|<" + entry.get(name, prefix + "loc" + _TEXT))
        urls = tuple(dict.fromkeys(_urls(pattern, text, url)))
        return Sitemap(sitemaps=urls) if name == "sitemapindex" else Sitemap(pages=urls)
    if text.lstrip().startswith("<"):  # a page that is served in the place of any missing file
        return Sitemap()
    return Sitemap(pages=tuple(dict.fromkeys(_urls(_TEXT_LINE, text, url))))


def _urls(pattern: re.Pattern[str], sitemap: str, base: str) -> Iterator[str]:
    entries = (match for match in pattern.finditer(sitemap) if match.lastgroup)
    for _, match in zip(range(MAX_ENTRIES), entries, strict=False):
        text = match[match.lastgroup or 0].strip()
        if match.lastgroup == "text":
            text = _REFERENCE.sub(lambda reference: html.unescape(reference[0]), text)
        if 0 < len(text) <= MAX_URL_LENGTH and (url := resolve(base, text)):
            yield url
