"""Sitemaps (sitemaps.org): XML, indexes, text lists and feeds, plain or packed."""

import codecs
import html
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from whodoes.fetch.body import GZIP_MAGIC, MAX_SITEMAP, inflate
from whodoes.urls import resolve

MAX_ENTRIES = 50_000
MAX_URL_LENGTH = 2048

# Sitemaps are often not well-formed (a bare "&", a warning before the root, a cut end), so they
# are scanned rather than parsed. No DTD is ever looked at.
_ROOT = re.compile(rb"<([\w-]{1,40}:|)(urlset|sitemapindex|rss|RDF|feed)[\s>]")
_COMMENT = rb"<!--(?s:.*?)(?:-->|\Z)"
_TEXT = rb"(?:\s[^<>]*+)?>\s*+(?:<!\[CDATA\[(?P<literal>[^<>]*)\]\]>\s*+|(?P<text>[^<]*+))</"
_ATOM_LINK = (
    rb"link\s(?![^<>]*\brel=[\"'](?!alternate))[^<>]*?\bhref=[\"'](?P<text>[^<>\"']*+)[\"']"
)
_TEXT_LINE = re.compile(rb"(?:^|(?<=[\r\n]))[ \t]*+(?P<literal>https?://[^\r\n]*+)", re.IGNORECASE)
_REFERENCE = re.compile(r"&(amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")


@dataclass(frozen=True, slots=True)
class Sitemap:
    pages: tuple[str, ...] = ()
    sitemaps: tuple[str, ...] = ()


def read_sitemap(body: bytes, url: str) -> Sitemap:
    """Read what can be read of the sitemap that came from `url`. The caller checks the scope."""
    if body.startswith(GZIP_MAGIC):
        try:
            body = inflate(body, MAX_SITEMAP)[0]
        except zlib.error:
            return Sitemap()
    body = body[:MAX_SITEMAP].removeprefix(codecs.BOM_UTF8)
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        body = body.decode("utf-16", "replace").encode()
    if root := _ROOT.search(body):
        prefix, name = root.groups()
        entry = {b"feed": prefix + _ATOM_LINK, b"rss": b"link" + _TEXT, b"RDF": b"link" + _TEXT}
        pattern = re.compile(_COMMENT + b"|<" + entry.get(name, prefix + b"loc" + _TEXT))
        urls = tuple(dict.fromkeys(_urls(pattern, body, url)))
        return Sitemap(sitemaps=urls) if name == b"sitemapindex" else Sitemap(pages=urls)
    if body.lstrip().startswith(b"<"):  # a page that is served in the place of any missing file
        return Sitemap()
    return Sitemap(pages=tuple(dict.fromkeys(_urls(_TEXT_LINE, body, url))))


def _urls(pattern: re.Pattern[bytes], body: bytes, base: str) -> Iterator[str]:
    entries = (match for match in pattern.finditer(body) if match.lastgroup)
    for _, match in zip(range(MAX_ENTRIES), entries, strict=False):
        text = match[match.lastgroup or 0].decode(errors="replace").strip()
        if match.lastgroup == "text":
            text = _REFERENCE.sub(lambda reference: html.unescape(reference[0]), text)
        if 0 < len(text) <= MAX_URL_LENGTH and (url := resolve(base, text)):
            yield url
