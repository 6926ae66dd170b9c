"""A parsed page: its tree, its base URL and its plain text."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from string import punctuation
from urllib.parse import quote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from whodoes.extract.html.cloaks import uncloak_emails
from whodoes.extract.html.hidden import remove_hidden
from whodoes.extract.html.layout import UNSEEN, spaced, spread_cells
from whodoes.urls import resolve, resolve_rooted, site_of

MAX_NESTING = 12_000
# Tags that stay open until they are closed.
_NESTING_TAG = re.compile(
    r"<(/?)(?!(?:p|li|d[dt]|t[dhr]|option|br|hr|img|input|meta|link|area|source|path|wbr)\b)[a-z]",
    re.IGNORECASE,
)
# A word may run through the styles, so they must not divide the text.
_STYLED = "b, strong, em, u, mark, wbr"
_MAX_NODES = 100
ROOTED = ("/", "https://", "http://")
"""How the links begin that do not depend on their page's path."""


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
        return spaced(text)
    return spaced(" ".join([(x.text_content or "")[:1_000] for x in _texts_in(node)]))


def first_text(node: LexborNode) -> LexborNode | None:
    """Return the first text to be seen in a node. Mostly it is its first descendant."""
    inner = node
    for _ in range(4):
        if inner.tag in UNSEEN or (child := inner.first_child) is None:
            break
        inner = child
    if (text := inner.text_content) and not text.isspace():
        return inner
    return next(_texts_in(node), None) if node.first_child else None


def _texts_in(node: LexborNode) -> Iterator[LexborNode]:
    """Yield the first texts to be seen. Links can be nested, so none is read to its end."""
    inside = islice(node.traverse(include_text=True), _MAX_NODES) if node.first_child else [node]
    for inner in inside:
        text = inner.text_content
        if text and not text.isspace() and inner.parent and inner.parent.tag not in UNSEEN:
            yield inner


class ParsedHtml:
    """A page's tree as a browser shows it, unless `as_written`. `encoding` is that of its bytes."""

    def __init__(
        self, html: str, url: str, encoding: str = "utf-8", *, as_written: bool = False
    ) -> None:
        self.encoding = encoding
        self.html = html
        self.url = url
        self.tree = LexborHTMLParser(_within_nesting_limit(html))
        assert self.tree.root is not None  # the parser supplies one
        self.root = self.tree.root
        uncloak_emails(self.root)
        if not as_written:
            remove_hidden(self.root, html)
            spread_cells(self.root)
        self.address = resolve(url, "")
        """The page's URL in normal form; None for a file."""
        self.site = site_of(self.address) if self.address else ""
        bases = [node.attrs.sget("href") for node in self.tree.tags("base") if "href" in node.attrs]
        self._base = (bases and resolve(url, bases[0])) or self.address or url
        self.origin = "/".join(self._base.split("/", 3)[:3]) if bases or self.address else ""
        self._resolved: dict[str, str | None] = {}

    def resolve(self, href: str) -> str | None:
        if href not in self._resolved:
            link = href if href.isascii() else self._with_encoded_query(href)
            is_rooted = self.origin and link.startswith(ROOTED)
            self._resolved[href] = (
                resolve_rooted(self.origin, link) if is_rooted else resolve(self._base, link)
            )
        return self._resolved[href]

    def _with_encoded_query(self, href: str) -> str:
        """Browsers send a path in UTF-8, but a query in the page's encoding (WHATWG URL, 4.4)."""
        if self.encoding.lower().startswith("utf"):
            return href
        path, mark, query = href.partition("#")[0].strip().partition("?")
        query = "".join(
            char if char.encode(self.encoding, "ignore") else f"%26%23{ord(char)}%3B"
            for char in query
        )
        return path + mark + quote(query, safe=punctuation, encoding=self.encoding)

    @cached_property
    def text(self) -> str:
        """What a reader sees, on one line."""
        seen = self.tree.clone()
        seen.strip_tags(list(UNSEEN))
        is_cut = False
        for node in reversed(seen.css(_STYLED)):
            if _holds_one_text(node):  # unwrapping takes time for all that is inside
                node.unwrap(delete_empty=True)
                is_cut = True
        if is_cut:
            seen.merge_text_nodes()
        text = seen.root.text(separator=" ", strip=True, skip_empty=True) if seen.root else ""
        return spaced(text)
