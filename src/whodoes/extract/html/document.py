"""A page as a reader sees it, and what its head says about it."""

import re
from bisect import bisect_left
from functools import cached_property
from operator import attrgetter
from urllib.parse import unquote

from whodoes.extract.html.layout import Box, Layout, Line, lay_out
from whodoes.extract.html.source import ParsedHtml
from whodoes.extract.html.zones import mark_zones
from whodoes.extract.lexicon import PAGE, Topics, squeezed
from whodoes.extract.values.names import TITLE_DIVIDER, core

MAX_REFRESH_DELAY = 10
_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.I)
_HOME = re.compile(r"(?i)(?:[a-z]{2}(?:-[a-z]{2})?(?:/|$))?(?:(?:index|home|default)(?:\.\w+|/)?)?")
_START = attrgetter("start")


class Document(ParsedHtml):
    """A parsed page with its lines, links and metadata, each computed when first used."""

    @cached_property
    def layout(self) -> Layout:
        layout = lay_out(self.root)
        mark_zones(layout)
        return layout

    @cached_property
    def lines(self) -> list[Line]:
        return self.layout.lines

    @cached_property
    def anchors(self) -> list[Box]:
        return [box for box in self.layout.tagged("a") if "href" in box.attrs]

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
        """Empty for a home page. A saved page may lack its address, and still state it."""
        urls = self.address, self.related("canonical"), self.resolve(self.first_meta("og:url"))
        paths = (unquote(url.split("/", 3)[3]) for url in urls if url)
        return next((path for path in paths if not _HOME.fullmatch(path)), "")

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
