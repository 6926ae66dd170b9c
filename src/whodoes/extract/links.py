"""The links that a crawler may follow."""

from whodoes.extract.source import Hyperlink, Source
from whodoes.model import Link

MAX_LINKS = 5_000
_MAX_ANCHOR = 200
_CONTEXT = 50


def find_links(page: Source) -> tuple[Link, ...]:
    """Return one link for each distinct URL: the longest anchor, followed if any copy may be."""
    links: dict[str, Link] = {}
    for link in page.hyperlinks:
        attrs = link.attrs
        href = attrs.get("href") or attrs.get("src")
        if not href or href[0] == "#" or not (url := page.resolve(href)):
            continue
        anchor = (link.text or stand_in(link))[:_MAX_ANCHOR]
        nofollow = "rel" in attrs and "nofollow" in (attrs["rel"] or "").lower()
        if known := links.get(url):
            if len(anchor) <= len(known.anchor) and nofollow >= known.nofollow:
                continue
            anchor, nofollow = max(known.anchor, anchor, key=len), nofollow and known.nofollow
        elif len(links) == MAX_LINKS:
            break
        context, place = (known.context, known.place) if known else _setting(page, box, anchor)
        links[url] = Link(url, anchor, nofollow, context, place)
    return tuple(links.values())


def stand_in(link: Hyperlink) -> str:
    """Return what speaks for a link that has no text: its own label, or its image's."""
    for node in (link.node, *link.node.css("img")[:1]):
        attrs = node.attributes
        if label := attrs.get("alt") or attrs.get("title") or attrs.get("aria-label"):
            return " ".join(label.split())
    return ""
