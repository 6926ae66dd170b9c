"""A parsed page, and what its head says about it."""

import re
from bisect import bisect_left
from functools import cached_property, lru_cache
from operator import attrgetter
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from whodoes.extract.layout import Box, Line, lay_out
from whodoes.extract.lexicon import PAGE, Topics, squeezed
from whodoes.extract.values.names import TITLE_DIVIDER, core
from whodoes.extract.zones import mark_zones
from whodoes.urls import resolve, site_of

MAX_NESTING = 12_000
MAX_REFRESH_DELAY = 10
# Tags that stay open until they are closed.
_NESTING_TAG = re.compile(
    r"<(/?)(?!(?:p|li|d[dt]|t[dhr]|option|br|hr|img|input|meta|link|area|source|path|wbr)\b)[a-z]",
    re.IGNORECASE,
)
_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.I)
_resolve = lru_cache(maxsize=20_000)(resolve)
_START = attrgetter("start")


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


class Document:
    """What every kind of evidence starts from."""

    def __init__(self, html: str, url: str) -> None:
        self.html = html
        self.url = url
        self.tree = LexborHTMLParser(_within_nesting_limit(html))
        assert self.tree.root is not None  # the parser supplies one
        self.layout = lay_out(self.tree.root)
        mark_zones(self.layout)
        self.lines = self.layout.lines
        self.anchors = [box for box in self.layout.tagged("a") if "href" in box.attrs]
        self.address = resolve(url, "")
        """The page's URL in normal form; None for a file."""
        self.site = site_of(self.address) if self.address else ""
        bases = [box.get("href") for box in self.layout.tagged("base") if "href" in box.attrs]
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

    def target(self, link: Box | None) -> str | None:
        """Return the other page that a link leads to."""
        href = link.attrs.get("href") if link else None
        url = self.resolve(href) if href and href[0] != "#" else None
        return url if url != self.address else None

    def text_of(self, link: Box) -> str:
        """Return an element's text, from its line if it has one to itself."""
        if link.end - link.start == 1:
            line = self.lines[link.start]
            if line.link is link and not line.lead and not line.pictured:
                return line.text
        return link.text()

    def anchors_in(self, start: int, end: int) -> list[Box]:
        """Return the links that open among these lines."""
        first = bisect_left(self.anchors, start, key=_START)
        return self.anchors[first : bisect_left(self.anchors, end, first, key=_START)]

    @cached_property
    def main(self) -> list[Line]:
        return [line for line in self.lines if line.zone == "main" and not line.pictured]

    @cached_property
    def text(self) -> str:
        return " ".join([line.text for line in self.lines if not line.pictured])

    @cached_property
    def title(self) -> str:
        titles = self.layout.tagged("title")
        return titles[0].text() if titles else ""

    @cached_property
    def headline(self) -> Line | None:
        """The first line of the page's own top heading, rather than of the site's logo."""
        lines = [
            line
            for box in self.layout.tagged("h1")
            for line in self.lines[box.start : box.end][:3]
            if not line.pictured
        ]
        return min(lines, key=lambda line: line.zone != "main", default=None)

    @cached_property
    def path(self) -> str:
        return unquote(self.address.split("/", 3)[3]) if self.address else ""

    @cached_property
    def topics(self) -> Topics:
        """What the title, the headline and the URL say that the page is about."""
        headline = self.headline.text if self.headline else ""
        said = self.topics_of(self.title) | self.topics_of(headline)
        return said | PAGE(self.path.partition("?")[0])

    def topics_of(self, title: str) -> Topics:
        """Return the topics of a title, without those of the site's name in it."""
        parts = TITLE_DIVIDER.split(title[:300])
        return PAGE(" | ".join(part for part in parts if not self.is_own_name(part)))

    @cached_property
    def meta(self) -> dict[str, list[str]]:
        """The contents of meta tags, by name in lower case."""
        found: dict[str, list[str]] = {}
        for box in self.layout.tagged("meta"):
            name = box.get("name") or box.get("property") or box.get("http-equiv")
            found.setdefault(name.strip().lower(), []).append(" ".join(box.get("content").split()))
        return found

    def first_meta(self, *names: str) -> str:
        return next((value for name in names for value in self.meta.get(name, ()) if value), "")

    def is_own_name(self, name: str) -> bool:
        """Whether a name is the site's own, going by its domain or by what its head declares."""
        return core(name) in self._own_names

    def is_mentioned_in(self, text: str) -> bool:
        letters = squeezed(text[:1_000])
        return any(name in letters for name in self._own_names if len(name) > 6)

    @cached_property
    def _own_names(self) -> set[str]:
        domain, site_name = self.site.partition(".")[0], self.first_meta("og:site_name")
        return {core(domain), core(self.site), core(site_name)} - {""}

    def related(self, relation: str) -> str | None:
        """Return the target of the first `<link>` with this relation."""
        for box in self.layout.tagged("link"):
            if relation in box.get("rel").lower().split() and box.get("href"):
                return self.resolve(box.get("href"))
        return None

    @property
    def robots(self) -> frozenset[str]:
        contents = (*self.meta.get("robots", ()), *self.meta.get("whodoes", ()))
        directives = frozenset(" ".join(contents).lower().replace(",", " ").split())
        return directives | {"noindex", "nofollow"} if "none" in directives else directives

    @property
    def redirect_url(self) -> str | None:
        for box in self.layout.tagged("meta"):
            # Inside <noscript>, a refresh only leads to a page that asks for JavaScript.
            if box.get("http-equiv").lower() == "refresh" and "noscript" not in box.path:
                found = _REFRESH.match(box.get("content"))
                if found and int(found[1]) <= MAX_REFRESH_DELAY:
                    url = self.resolve(found[2])
                    return url if url != self.address else None
        return None
