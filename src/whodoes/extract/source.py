"""A parsed page, and all that the parser can say of it without a walk in Python."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from whodoes.extract.layout import UNSEEN
from whodoes.urls import resolve, site_of

MAX_NESTING = 12_000
# Tags that stay open until they are closed.
_NESTING_TAG = re.compile(
    r"<(/?)(?!(?:p|li|d[dt]|t[dhr]|option|br|hr|img|input|meta|link|area|source|path|wbr)\b)[a-z]",
    re.IGNORECASE,
)
# A word may run through the styles, so they must not divide the text.
_UNSEEN_OR_STYLED = ", ".join([*UNSEEN, "b", "strong", "em", "u", "mark", "wbr"])
_MAX_NODES = 100
_resolve = lru_cache(maxsize=20_000)(resolve)

Hyperlink = tuple[LexborNode, dict[str, str | None], str]
"""An element, its attributes and its text."""


def _within_nesting_limit(html: str) -> str:
    """Cut a page where too many elements are open: the parser's time grows as their square."""
    if html.count("<") < MAX_NESTING:
        return html
    depth = 0
    for found in _NESTING_TAG.finditer(html):
        depth = max(depth - 1, 0) if found[1] else depth + 1
        if depth > MAX_NESTING:
            return html[: found.start()]
    return html


def _holds_one_text(node: LexborNode) -> bool:
    first = node.first_child
    return first is None or (first.next is None and first.is_text_node)


def text_of(node: LexborNode) -> str:
    """Return the text of a text node, or of the start of an element."""
    inner = node.first_child or node
    if (inner is node or inner.next is None) and (text := inner.text_content):
        return " ".join(text.split())
    return " ".join(" ".join([(x.text_content or "")[:1_000] for x in texts_in(node)]).split())


def texts_in(node: LexborNode) -> Iterator[LexborNode]:
    """Yield the first texts to be seen. Links can be nested, so none is read to its end."""
    inside = islice(node.traverse(include_text=True), _MAX_NODES) if node.first_child else [node]
    for inner in inside:
        text = inner.text_content
        if text and not text.isspace() and inner.parent and inner.parent.tag not in UNSEEN:
            yield inner


class Source:
    def __init__(self, html: str, url: str) -> None:
        self.html = html
        self.url = url
        self.tree = LexborHTMLParser(_within_nesting_limit(html))
        assert self.tree.root is not None  # the parser supplies one
        self.root = self.tree.root
        self.address = resolve(url, "")
        """The page's URL in normal form; None for a file."""
        self.site = site_of(self.address) if self.address else ""
        bases = [node.attrs.sget("href") for node in self.tree.tags("base") if "href" in node.attrs]
        self._base = (bases and resolve(url, bases[0])) or self.address or url
        self._origin = "/".join(self._base.split("/", 3)[:3]) if bases or self.address else ""
        self._resolved: dict[str, str | None] = {}

    def resolve(self, href: str) -> str | None:
        if href not in self._resolved:
            # Most links do not depend on the page's path, and stand on every page of the site.
            is_rooted = self._origin and href.startswith(("/", "https://", "http://"))
            self._resolved[href] = (
                _resolve(self._origin, href) if is_rooted else resolve(self._base, href)
            )
        return self._resolved[href]

    @cached_property
    def hyperlinks(self) -> list[Hyperlink]:
        """The elements that lead to another page or show one, in the page's order."""
        return [
            (node, node.attributes, text_of(node))
            for node in self.root.css("a[href], area, frame, iframe")
        ]

    @cached_property
    def text(self) -> str:
        """What a reader sees, on one line."""
        seen = self.tree.clone()
        is_cut = False
        for node in reversed(seen.css(_UNSEEN_OR_STYLED)):
            if node.tag in UNSEEN:
                node.decompose(recursive=False)
            elif _holds_one_text(node):  # unwrapping takes time for all that is inside
                node.unwrap(delete_empty=True)
                is_cut = True
        if is_cut:
            seen.merge_text_nodes()
        text = seen.root.text(separator=" ") if seen.root else ""
        return " ".join(text.replace("\u200b", "").replace("\xad", "").split())
