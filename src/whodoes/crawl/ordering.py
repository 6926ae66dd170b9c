"""Which links go first. Among equals, the one that was found first does."""

import re

from whodoes.model import Link

LISTED = -1.0
"""Pages that only a sitemap names wait: a link says more about its target."""
SITEMAP = -2.0
"""Another sitemap is read only when no page is left, so a page limit holds them back too."""

_ABOUT_ITSELF = re.compile(
    r"servi[cz]|leistung|dienst|what.we.do|solution|capabilit|about|[cz]onta[ct]|kontakt", re.I
)


def link_priority(link: Link, *, is_next: bool, on_provider_site: bool) -> float:
    if on_provider_site:
        return float(bool(_ABOUT_ITSELF.search(f"{link.anchor} {link.url.split('/', 3)[3]}")))
    return float(is_next)
