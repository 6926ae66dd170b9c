"""Reading one page."""

from collections.abc import Sequence
from dataclasses import dataclass

from whodoes.extract.decoding import decode
from whodoes.extract.html.detection import Detector, Findings
from whodoes.extract.html.document import Document
from whodoes.extract.html.links import find_links
from whodoes.extract.html.notices import Obstacle, find_obstacle, opening_of, stated_total
from whodoes.extract.html.pager import find_next
from whodoes.extract.html.rules import Rules, rule_for
from whodoes.extract.html.template import Knowledge, Template
from whodoes.extract.values.regions import check_region, page_regions
from whodoes.model import Link, Record


@dataclass(frozen=True, slots=True)
class Extraction:
    """Everything that a page says."""

    title: str
    text: str
    links: tuple[Link, ...]
    """One link for each distinct URL, in the page's order."""
    records: tuple[Record, ...]
    next_url: str | None = None
    canonical_url: str | None = None
    redirect_url: str | None = None
    """The target of a prompt `<meta http-equiv=refresh>`."""
    robots: frozenset[str] = frozenset()
    """The directives of `<meta name=robots>` and `<meta name=whodoes>`, in lower case."""
    stated_total: int | None = None
    """How many results a listing says that it has in all."""
    obstacle: Obstacle | None = None
    """What seems to hide the records, on a page without any."""
    template: Template | None = None
    """To be passed in with the next page of the same site."""
    opening: str = ""
    """The start of the page's own text, without its menus and lists of links."""


def extract(
    body: bytes,
    url: str,
    *,
    content_type: str | None = None,
    region: str | None = None,
    template: Template | None = None,
    rules: Sequence[Rules] = (),
) -> Extraction:
    """Read a page that came from `url`.

    `region` is the country of phones that name none. `template` is what the site's last page
    returned. The first of `rules` that fits the URL takes the place of detection.
    """
    page = Document(decode(body, content_type), url)
    rule = rule_for(url, rules)
    region, known = check_region(region) if region else None, Knowledge.of(template)
    found = find_records(page, region, known, rule)
    records = found.records
    is_listing = bool(records) and records[0].kind == "card"
    return Extraction(
        title=page.title,
        text=page.text,
        links=find_links(page),
        records=tuple(records),
        next_url=rule.next_url(page) if rule and rule.next else find_next(page),
        canonical_url=page.related("canonical"),
        redirect_url=page.redirect_url,
        robots=page.robots,
        stated_total=stated_total(page, len(records), found.outside(page)) if is_listing else None,
        obstacle=None if records else find_obstacle(page),
        template=found.known.template(),
        opening=opening_of(page.main),
    )


def find_records(
    page: Document, region: str | None, known: Knowledge, rule: Rules | None
) -> Findings:
    regions = page_regions(page, region)
    if rule:
        return Findings(known, rule.records(page, regions))
    return Detector(page, regions, known).detect()
