"""A parsed page, and what its head says about it."""

import re
from bisect import bisect_left
from functools import cached_property
from operator import attrgetter
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from whodoes.extract.layout import Box, Line, lay_out
from whodoes.extract.lexicon import PAGE, Topics
from whodoes.extract.zones import mark_zones
from whodoes.urls import resolve, site_of

MAX_REFRESH_DELAY = 10
_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.I)
_START = attrgetter("start")


class Document:
    """What every kind of evidence starts from."""

    def __init__(self, html: str, url: str) -> None:
        self.html = html
        self.url = url
        self.tree = LexborHTMLParser(html)
        assert self.tree.root is not None  # the parser supplies one
        self.layout = lay_out(self.tree.root)
        mark_zones(self.layout)
        self.lines = self.layout.lines
        self.anchors = [box for box in self.layout.tagged("a") if "href" in box.attrs]
        self.address = resolve(url, "")
        """The page's URL in normal form; None for a file."""
        self.site = site_of(self.address) if self.address else ""
        bases = [box.get("href") for box in self.layout.tagged("base") if "href" in box.attrs]
        self._base = (bases and resolve(url, bases[0])) or url
        self._resolved: dict[str, str | None] = {}

    def resolve(self, href: str) -> str | None:
        if href not in self._resolved:
            self._resolved[href] = resolve(self._base, href)
        return self._resolved[href]

    def target(self, link: Box | None) -> str | None:
        """Return the other page that a link leads to."""
        href = link.get("href") if link else ""
        url = self.resolve(href) if href and href[0] != "#" else None
        return url if url != self.address else None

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
        return PAGE(f"{self.title[:300]} | {headline[:300]} | {self.path.partition('?')[0]}")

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
