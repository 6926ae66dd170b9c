"""The links that a crawler may follow, read straight from the parser's tree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from selectolax.lexbor import LexborNode

from whodoes.extract.html.layout import INLINE
from whodoes.extract.html.source import ROOTED, ParsedHtml, first_text, text_of
from whodoes.extract.html.zones import CONTAINERS, is_frame
from whodoes.model import Link

MAX_LINKS = 50_000
_MAX_ANCHOR = 200
_MAX_PLACE = 1_000
_CONTEXT = 50
_NEIGHBOURS = 12
_HYPERLINKS = "a[href], area, frame, iframe"
_MENU_SIZES = range(8, 301)

_Place = tuple[str, LexborNode | None]
"""The tags from the root down to an element, and the part of the site's frame that holds it."""


@dataclass(slots=True)
class _Menu:
    """A part of the frame, as far as the pages before have shown it."""

    size: int = 0
    """How many elements its links were read from."""
    links: Sequence[Link] = ()
    is_settled: bool = False
    """Whether the same markup gives the same links on any page of the site."""


@lru_cache(maxsize=256)
def _menu(origin: str, path: str, digest: int) -> _Menu:
    """Return the cache entry of a menu, which is empty the first time."""
    return _Menu()


def find_links(page: ParsedHtml) -> tuple[Link, ...]:
    """Return one link for each distinct URL: the longest anchor, followed if any copy may be."""
    reader, nodes = _Reader(page), page.root.css(_HYPERLINKS)
    links: list[Link] = []
    at = 0
    while at < len(nodes):
        path, frame = reader.place_of(nodes[at].parent)
        if frame is None:
            if link := reader.link(nodes[at], path, in_frame=False):
                links.append(link)
            at += 1
        else:
            menu = reader.menu(frame, nodes, at)
            links += menu.links
            at += menu.size
    return _distinct(links)


def _distinct(found: Iterable[Link]) -> tuple[Link, ...]:
    links: dict[str, Link] = {}
    for link in found:
        if (known := links.get(link.url)) is None:
            if len(links) < MAX_LINKS:
                links[link.url] = link
        elif len(link.anchor) > len(known.anchor) or link.nofollow < known.nofollow:
            anchor, nofollow = (
                max(known.anchor, link.anchor, key=len),
                link.nofollow & known.nofollow,
            )
            links[link.url] = Link(link.url, anchor, nofollow, known.context, known.place)
    return tuple(links.values())


class _Reader:
    def __init__(self, page: ParsedHtml) -> None:
        self._page = page
        self._places: dict[int, _Place] = {page.root.mem_id: ("html", None)}

    def link(self, node: LexborNode, path: str, *, in_frame: bool) -> Link | None:
        attrs, text = node.attributes, text_of(node)
        href = attrs.get("href") or attrs.get("src")
        if not href or href[0] == "#" or not (url := self._page.resolve(href)):
            return None
        anchor = (text or _label_of(node))[:_MAX_ANCHOR]
        nofollow = "rel" in attrs and "nofollow" in (attrs["rel"] or "").lower()
        if in_frame:
            return Link(url, anchor, nofollow, "", f"{path}>{node.tag}")
        look = (attrs.get("class") or "").partition(" ")[0]
        return Link(url, anchor, nofollow, _context(node, anchor), f"{path}>{node.tag} {look}")

    def menu(self, frame: LexborNode, page_links: Sequence[LexborNode], start: int) -> _Menu:
        """Read the links in a part of the frame, unless its markup stood on two pages before."""
        origin = self._page.origin
        known = _menu(origin, self.place_of(frame)[0], hash(frame.html)) if origin else _Menu()
        if known.is_settled:
            return known
        nodes = page_links[start : start + len(frame.css(_HYPERLINKS))]
        found = (self.link(node, self.place_of(node.parent)[0], in_frame=True) for node in nodes)
        menu = _Menu(len(nodes), list(filter(None, found)))
        if known.size in _MENU_SIZES and all(map(_is_same_anywhere, nodes)):
            known.links, known.is_settled = menu.links, True
        known.size = menu.size
        return menu

    def place_of(self, node: LexborNode | None) -> _Place:
        new, places = [], self._places
        while node is not None and (number := node.mem_id) not in places:
            new.append((node, number))
            node = node.parent
        path, frame = ("", None) if node is None else places[number]
        while new:
            node, number = new.pop()
            tag = node.tag
            if len(path) < _MAX_PLACE:
                path = f"{path}>{tag}"
            if frame is None and tag in CONTAINERS and is_frame(node):
                frame = node
            places[number] = path, frame
        return path, frame


def _is_same_anywhere(link: LexborNode) -> bool:
    """Whether a link leads to the same place from every page of its site."""
    href = link.attrs.sget("href") or link.attrs.sget("src")
    return href.startswith((*ROOTED, "#", "mailto:", "tel:", "javascript:"))


def _label_of(link: LexborNode) -> str:
    """Return the label of a link that has no text, or that of its image."""
    for node in (link, link.css_first("img")):
        attrs = node.attributes if node else {}
        if label := attrs.get("alt") or attrs.get("title") or attrs.get("aria-label"):
            return " ".join(label.split())
    return ""


def _context(link: LexborNode, anchor: str) -> str:
    """Return the words around a link on its line, or else those of the next line."""
    before, after = _beside(link, "prev"), _beside(link, "next")
    if before or after:
        left, right = " ".join(reversed(before))[-_CONTEXT:], " ".join(after)[:_CONTEXT]
        if any(map(str.isalpha, left + right)):
            return f"{left} {anchor} {right}".strip()
    node: LexborNode | None = link
    for _ in range(_NEIGHBOURS):
        if node is None:
            break
        if (following := node.next) is None:
            node = node.parent
        elif first := first_text(node := following):
            is_linked = first.parent is not None and first.parent.tag == "a"
            return "" if is_linked else text_of(first)[: 2 * _CONTEXT]
    return ""


def _beside(link: LexborNode, side: str) -> list[str]:
    """Return the texts on one side of a link, as far as its line or a link that touches it."""
    texts, length = [], 0
    node = link
    for _ in range(_NEIGHBOURS):
        if (node := getattr(node, side)) is None or length > _CONTEXT:
            break
        tag = node.tag
        if tag != "-text" and (tag not in INLINE or (tag == "a" and not length)):
            break
        if text := text_of(node):
            length += len(text)
            texts.append(text)
    return texts
