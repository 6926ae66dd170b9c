"""The links that a crawler may follow."""

from whodoes.extract.document import Document
from whodoes.extract.layout import Box
from whodoes.model import Link

MAX_LINKS = 5_000
_MAX_ANCHOR = 200


def find_links(page: Document) -> tuple[Link, ...]:
    """Return one link for each distinct URL: the longest anchor, followed if any copy may be."""
    links: dict[str, Link] = {}
    for box in (*page.anchors, *page.layout.tagged("area", "frame", "iframe")):
        href = box.attrs.get("href") or box.attrs.get("src")
        if not href or href[0] == "#" or not (url := page.resolve(href)):
            continue
        anchor, nofollow = anchor_text(page, box), "nofollow" in box.get("rel").lower()
        if known := links.get(url):
            anchor, nofollow = max(known.anchor, anchor, key=len), nofollow and known.nofollow
        elif len(links) == MAX_LINKS:
            break
        links[url] = Link(url, anchor, nofollow)
    return tuple(links.values())


def anchor_text(page: Document, link: Box) -> str:
    """Return a link's text, or what stands for its image."""
    text = page.text_of(link) or link.get("alt") or link.get("title") or link.get("aria-label")
    if not text and link.start < link.end and page.lines[link.start].pictured:
        text = page.lines[link.start].text
    return text[:_MAX_ANCHOR]
