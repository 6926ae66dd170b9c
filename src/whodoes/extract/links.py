"""The links that a crawler may follow, read straight from the parser's tree."""

from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter

from selectolax.lexbor import LexborNode

from whodoes.extract.layout import INLINE
from whodoes.extract.source import Source, text_of, texts_in
from whodoes.extract.zones import is_frame
from whodoes.model import Link

MAX_LINKS = 5_000
_MAX_ANCHOR = 200
_MAX_PLACE = 1_000
_CONTEXT = 50
_NEIGHBOURS = 12
_link = lru_cache(maxsize=5_000)(Link)  # menus stand on every page


def find_links(page: Source) -> tuple[Link, ...]:
    """Return one link for each distinct URL: the longest anchor, followed if any copy may be."""
    links: dict[str, Link] = {}
    places = _Places(page.root)
    for node, attrs, text in page.hyperlinks:
        href = attrs.get("href") or attrs.get("src")
        if not href or href[0] == "#" or not (url := page.resolve(href)):
            continue
        anchor = (text or _stand_in(node))[:_MAX_ANCHOR]
        nofollow = "rel" in attrs and "nofollow" in (attrs["rel"] or "").lower()
        if known := links.get(url):
            if len(anchor) > len(known.anchor) or nofollow < known.nofollow:
                anchor, nofollow = max(known.anchor, anchor, key=len), nofollow and known.nofollow
                links[url] = Link(url, anchor, nofollow, known.context, known.place)
        elif len(links) < MAX_LINKS:
            path, in_frame = places.of(node.parent)
            place, context = f"{path}>{node.tag}", ""
            if not in_frame:
                place += " " + (attrs.get("class") or "").partition(" ")[0]
                context = _context(node, anchor)
            links[url] = _link(url, anchor, nofollow, context, place)
    return tuple(links.values())


def _stand_in(link: LexborNode) -> str:
    """Return what speaks for a link that has no text: its own label, or its image's."""
    for node in (link, link.css_first("img")):
        attrs = node.attributes if node else {}
        if label := attrs.get("alt") or attrs.get("title") or attrs.get("aria-label"):
            return " ".join(label.split())
    return ""


class _Places:
    """Gives the tags from the root down to an element, and whether it is in the site's frame."""

    def __init__(self, root: LexborNode) -> None:
        self._known = {root.mem_id: ("html", False)}

    def of(self, node: LexborNode | None) -> tuple[str, bool]:
        new = []
        while node is not None and node.mem_id not in self._known:
            new.append(node)
            node = node.parent
        path, in_frame = ("", False) if node is None else self._known[node.mem_id]
        for node in reversed(new):
            if len(path) < _MAX_PLACE:
                path = f"{path}>{node.tag}"
            in_frame = in_frame or is_frame(node)
            self._known[node.mem_id] = path, in_frame
        return path, in_frame


def _context(link: LexborNode, anchor: str) -> str:
    """Return the words around a link on its line, or else those of the next line."""
    before = " ".join(reversed(list(_beside(link, "prev"))))[-_CONTEXT:]
    after = " ".join(_beside(link, "next"))[:_CONTEXT]
    if any(map(str.isalpha, before + after)):
        return f"{before} {anchor} {after}".strip()
    node: LexborNode | None = link
    for _ in range(_NEIGHBOURS):
        if node is None:
            break
        if (following := node.next) is None:
            node = node.parent
        elif first := next(texts_in(node := following), None):
            is_linked = first.parent is not None and first.parent.tag == "a"
            return "" if is_linked else text_of(first)[: 2 * _CONTEXT]
    return ""


def _beside(link: LexborNode, side: str) -> Iterator[str]:
    """Yield the texts on one side of a link, as far as its line or a link that touches it."""
    step, length = attrgetter(side), 0
    node = step(link)
    for _ in range(_NEIGHBOURS):
        if node is None or length > _CONTEXT or (node.tag == "a" and not length):
            return
        if node.tag != "-text" and node.tag not in INLINE:
            return
        if text := text_of(node):
            length += len(text)
            yield text
        node = step(node)
