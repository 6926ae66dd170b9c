"""The links that a crawler may follow."""

from whodoes.extract.document import Document
from whodoes.extract.layout import Box
from whodoes.model import Link

MAX_LINKS = 5_000
_MAX_ANCHOR = 200
_CONTEXT = 50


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
        context, place = (known.context, known.place) if known else _setting(page, box, anchor)
        links[url] = Link(url, anchor, nofollow, context, place)
    return tuple(links.values())


def _setting(page: Document, link: Box, anchor: str) -> tuple[str, str]:
    """Return the words around a link in the page's own content, and its place."""
    lines = page.lines[link.start : link.start + 2]
    if not lines or lines[0].zone != "main":
        return "", link.path
    text = lines[0].text
    if len(text) > len(anchor):
        at = max(text.find(anchor), 0)
        text = text[max(at - _CONTEXT, 0) : at + len(anchor) + _CONTEXT]
    else:
        text = "" if lines[-1].link else lines[-1].text[: 2 * _CONTEXT]
    return text, f"{link.path} {link.classes.partition(' ')[0]}"


def anchor_text(page: Document, link: Box) -> str:
    """Return a link's text, or what stands for its image."""
    text = page.text_of(link) or link.get("alt") or link.get("title") or link.get("aria-label")
    if not text and link.start < link.end and page.lines[link.start].pictured:
        text = page.lines[link.start].text
    return text[:_MAX_ANCHOR]
