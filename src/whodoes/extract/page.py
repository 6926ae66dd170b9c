"""Reading one page."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from whodoes.model import Link, Record
from whodoes.urls import resolve

Obstacle = Literal["needs a browser", "behind a search form", "blocked"]
Template = Mapping[str, Any]
"""What has been learned of a site's layout, as JSON-ready values."""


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


def extract(
    body: bytes,
    url: str,
    *,
    content_type: str | None = None,
    region: str | None = None,
    template: Template | None = None,
) -> Extraction:
    """Read a page that came from `url`. `region` is the country of phones that name none."""
    tree = LexborHTMLParser(html_to_unicode(content_type, body)[1])
    records = tuple(_json_ld_records(tree, url))
    tree.strip_tags(["script", "style"])
    links: dict[str, Link] = {}
    for anchor in tree.css("a[href]"):
        if target := resolve(url, anchor.attrs.sget("href")):
            links.setdefault(target, Link(target, anchor.text(strip=True)))
    title, pager = tree.css_first("title"), tree.css_first("[rel=next][href]")
    return Extraction(
        title=title.text(strip=True) if title else "",
        text=" ".join(tree.text(separator=" ").split()),
        links=tuple(links.values()),
        records=records,
        next_url=resolve(url, pager.attrs.sget("href")) if pager else None,
    )


def _json_ld_records(tree: LexborHTMLParser, url: str) -> Iterator[Record]:
    for script in tree.css("script[type='application/ld+json']"):
        try:
            data = json.loads(script.text())
        except ValueError:
            continue
        for item in data if isinstance(data, list) else [data]:
            if isinstance(item, dict) and item.get("@type") == "LocalBusiness" and "name" in item:
                yield Record(
                    name=str(item["name"]),
                    url=url,
                    descriptions=(str(item["description"]),) if "description" in item else (),
                    phones=(str(item["telephone"]),) if "telephone" in item else (),
                )
