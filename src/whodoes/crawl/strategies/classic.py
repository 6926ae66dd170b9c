"""The strategies that need no ontology: breadth-first, depth-first and PageRank."""

import re
from collections.abc import Sequence

from whodoes.crawl.company_pages import is_contact_page
from whodoes.crawl.pagerank import DAMPING
from whodoes.crawl.strategies.protocol import Candidate, Visited
from whodoes.model import Link

_ABOUT_PAGE = re.compile(
    r"servi[cz]|leistung|dienst|what.we.do|solution|capabilit|about|[cz]onta[ct]|kontakt", re.I
)


class BreadthFirst:
    name = "breadth"

    def score(self, candidates: Sequence[Candidate], page: Visited | None) -> list[float]:
        for candidate in candidates:
            candidate.settled = True  # the frontier still notices a shorter path
        return [1 / (1 + candidate.depth) for candidate in candidates]


class DepthFirst:
    """The queue as a stack: the links of the latest page go first."""

    name = "depth"

    def score(self, candidates: Sequence[Candidate], page: Visited | None) -> list[float]:
        # Stored URLs have no discovery order, so depth stands in for recency.
        return [page.step + 1 if page else 1 - 1 / (1 + c.depth) for c in candidates]


class PageRank:
    """Each page passes its rank on as it is fetched: one sweep of the power method.

    Ranks are scaled to a mean of 1, so that they do not depend on the number of pages.
    """

    name = "pagerank"

    def score(self, candidates: Sequence[Candidate], page: Visited | None) -> list[float]:
        share = DAMPING * (page.score or 1) / max(page.link_count, 1) if page else 0
        return [max(candidate.score or 0, 1 - DAMPING) + share for candidate in candidates]


class AboutPagesFirst:
    """Fetches services, about and contact pages first. Used on a provider's own site."""

    name = "provider"

    def score(self, candidates: Sequence[Candidate], page: Visited | None) -> list[float]:
        links = [candidate.link for candidate in candidates]
        # A menu ends with the contact page, and its services alone would use up the site's budget.
        from_home = links if page and not page.depth else []
        contact = next((x for x in from_home if is_contact_page(x.url, x.anchor)), None)
        return [2.0 if link is contact else float(is_about_page(link)) for link in links]


def is_about_page(link: Link) -> bool:
    """Whether a link leads to a business's services, about or contact page."""
    return bool(_ABOUT_PAGE.search(f"{link.anchor} {link.url.split('/', 3)[3]}"))
