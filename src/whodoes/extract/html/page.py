"""The reader of web pages."""

import re

from whodoes.extract.html.detection import Detector, Findings
from whodoes.extract.html.document import Document
from whodoes.extract.html.links import find_links
from whodoes.extract.html.notices import find_obstacle, opening_of, stated_total
from whodoes.extract.html.pager import find_next
from whodoes.extract.html.rules import Rules, rule_for
from whodoes.extract.html.template import Knowledge
from whodoes.extract.reader import DocumentHead, Extraction, RawDocument, Reader
from whodoes.extract.values.regions import check_region, page_regions
from whodoes.files import encoding_and_text

_ROOT = re.compile(r"<(!doctype\s+html|html)[\s>]", re.IGNORECASE)
_TAG = re.compile(r"<(head|body|title|meta|script|div|table|ul|h[1-6]|p|a|br)[\s>/]", re.IGNORECASE)
_MEDIA_TYPES = ("text/html", "application/xhtml+xml")
_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
_HEAD_LENGTH = 2048


def looks_like_html(head: str, *, strict: bool = False) -> bool:
    """Judge by the start of a text. Unless `strict`, a fragment without `<html>` will do."""
    if "\0" in head or head.startswith(("{", "[", "%PDF")):
        return False
    if _ROOT.search(head):
        return not strict or head.startswith("<")
    if strict or head.startswith("<?xml"):
        return False
    return head.startswith("<!--") or bool(_TAG.search(head))


def _recognise(head: DocumentHead) -> bool:
    if head.media_type == "text/html":  # which servers also call their XML and JSON
        return not head.data.startswith((b"<?xml", b"{")) or looks_like_html(head.text)
    text = head.text[:_HEAD_LENGTH]
    if not head.media_type:
        return looks_like_html(text)
    if head.media_type != "application/octet-stream":
        return looks_like_html(text, strict=True)
    if head.name.endswith(_SUFFIXES):
        return "<" in text and "\0" not in text
    # Scripts and notes quote HTML too, so a file with another name must begin as markup.
    return text.startswith("<") and looks_like_html(text)


def parse_page(document: RawDocument) -> Document:
    encoding, html = encoding_and_text(document.body, document.content_type, document.url)
    return Document(html, document.url, encoding)


def _read(document: RawDocument) -> Extraction:
    page, rule = parse_page(document), rule_for(document.url, document.rules)
    found = find_records(page, document.region, Knowledge.of(document.template), rule)
    records = found.records
    is_listing = bool(records) and records[0].kind == "card"
    return Extraction(
        title=page.title,
        text=page.text,
        links=find_links(page),
        records=tuple(records),
        next_url=rule.next_url(page) if rule and rule.next else find_next(page),
        canonical_url=page.related("canonical"),
        redirect_url=page.redirect_url,
        robots=page.robots,
        stated_total=stated_total(page, len(records), found.outside(page)) if is_listing else None,
        obstacle=None if records else find_obstacle(page),
        template=found.known.template(),
        opening=opening_of(page.main),
    )


def find_records(
    page: Document, region: str | None, known: Knowledge, rule: Rules | None
) -> Findings:
    regions = page_regions(page, check_region(region) if region else None)
    if rule:
        return Findings(known, rule.records(page, regions))
    return Detector(page, regions, known).detect()


READER = Reader(
    label="HTML", media_types=_MEDIA_TYPES, recognise=_recognise, read=_read, max_bytes=10 * 2**20
)
