"""Telling a page's header, menus, sidebars and footer from its main content."""

import re
from collections import Counter

from selectolax.lexbor import LexborNode

from whodoes.extract.html.layout import Box, Layout
from whodoes.text.memo import memoised

_LANDMARKS = {
    "nav": "menu",
    "navigation": "menu",
    "header": "header",
    "banner": "header",
    "footer": "footer",
    "contentinfo": "footer",
    "aside": "aside",
    "complementary": "aside",
}
_NAMES = re.compile(
    r"(?:^| )(?:(?:site|page|main|global|top|primary|left|right|mega|sub|l)[-_]*)?"
    r"(?:(?P<footer>footer|colophon)|(?P<header>header|masthead|topbar)|(?P<aside>sidebar)"
    r"|(?P<menu>nav|navbar|navigation|menu|cookies?|filters?|facets?)|(?P<trail>breadcrumbs?))"
    r"(?:[-_]*(?:wrap|wrapper|container|area|bar|top|bottom|widgets|banner|menu|list))?(?: |$)",
    re.IGNORECASE,
)
_IN_CONTENT = re.compile(">(?:article|main)>")
CONTAINERS = ("div", "ul", "ol", "section", "table", "td", "p", "nav", "header", "footer", "aside")


def mark_zones(layout: Layout) -> None:
    """Set the zone of each line: header, menu, trail, aside, footer, or else main."""
    marked = [(box, zone) for box in layout.tagged(*CONTAINERS) if (zone := _zone(box))]
    # Cards have headers and footers too, but those repeat.
    copies = Counter((box.path, box.classes, box.get("id"), zone) for box, zone in marked)
    for box, zone in sorted(marked, key=lambda pair: pair[0].start - pair[0].end):
        lines = layout.lines[box.start : box.end]
        is_single = copies[box.path, box.classes, box.get("id"), zone] == 1
        if (zone == "footer" and ">article>" in box.path) or (
            zone == "header" and _IN_CONTENT.search(box.path)
        ):
            is_single = False
        # A wrapper may be named for what it has beside it, and a tag may be left open.
        is_wrapper = len(lines) > max(30, 0.8 * len(layout.lines))
        if zone == "menu" and len(lines) > 2 * sum(line.link is not None for line in lines) + 10:
            zone = "aside"  # a grid that can be filtered is often named for its filter
        if (is_single or box.tag == "nav") and not is_wrapper:
            for line in lines:
                if line.zone == "main" or zone == "trail":
                    line.zone = zone


def is_frame(node: LexborNode) -> bool:
    """Whether a container is plainly part of the frame, going by its own tag and names."""
    attrs = node.attributes
    zone = _LANDMARKS.get(node.tag or "") or _LANDMARKS.get(attrs.get("role") or "")
    if zone == "header" or zone == "footer":  # cards have them too
        return not (node.parent and node.parent.tag in ("article", "li"))
    return bool(zone or _named(attrs.get("class") or "") or _named(attrs.get("id") or ""))


def _zone(box: Box) -> str | None:
    named = None
    if box.attrs:
        named = _named(box.classes) or _named(box.get("id")) or _LANDMARKS.get(box.get("role"))
        if box.tag == "nav":
            named = _named(box.get("aria-label")) or named
    return named if named == "trail" else _LANDMARKS.get(box.tag, named)


@memoised(10_000)
def _named(names: str) -> str | None:
    found = _NAMES.search(names)
    return found.lastgroup if found else None
