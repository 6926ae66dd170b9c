"""Harvest curves: what each link strategy finds in a catalog's stored pages, request by request."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice
from pathlib import Path

from sqlalchemy import Connection, select

from whodoes.catalog import Catalog
from whodoes.catalog.entries import is_matched
from whodoes.catalog.pages import all_pages
from whodoes.catalog.properties import stored_ontology
from whodoes.catalog.schema import pages, records, sightings, urls
from whodoes.crawl.frontier import follow_redirects
from whodoes.crawl.normalise import url_key
from whodoes.crawl.states import State
from whodoes.crawl.strategies import Strategy, Visited
from whodoes.crawl.strategies.protocol import STRATEGY_NAMES
from whodoes.crawl.strategies.registry import load_strategy
from whodoes.crawl.topic import ON_TOPIC, Topic
from whodoes.errors import CatalogError
from whodoes.extract import extract
from whodoes.research.evaluation.replay import PageGraph, Replay


@dataclass(frozen=True, slots=True)
class HarvestCurve:
    """One strategy's running totals, with an entry for each request."""

    strategy: str
    matched_records: tuple[int, ...]
    on_topic_pages: tuple[int, ...]


def harvest_curves(
    db: str | Path,
    budget: int | None = None,
    strategies: Sequence[str | Strategy] = STRATEGY_NAMES,
) -> list[HarvestCurve]:
    """Replay each strategy from the catalog's seeds. Nothing is fetched, and nothing is changed."""
    with Catalog(db) as catalog, catalog.reading() as connection:
        ontology, addresses = stored_ontology(connection), _addresses(connection)
        starts = connection.scalars(select(urls.c.key).where(urls.c.depth == 0).order_by(urls.c.id))
        seeds = list(dict.fromkeys(addresses[key] for key in starts if key in addresses))
        if not ontology or not seeds:
            raise CatalogError(
                f"{catalog.name} holds no crawl to replay. Crawl a site into it first."
            )
        topic = Topic(ontology)
        site = _page_graphs(connection, addresses, topic)
    curves = []
    for choice in strategies:
        strategy = load_strategy(choice, topic)
        visits = list(islice(Replay(site, strategy).visits(seeds), budget))
        matched = accumulate(page.new_matched for page in visits)
        on_topic = accumulate(int(page.topic >= ON_TOPIC) for page in visits)
        curves.append(HarvestCurve(strategy.name, tuple(matched), tuple(on_topic)))
    return curves


def _addresses(connection: Connection) -> dict[int, str]:
    """Map the key of each URL to the stored page that it leads to."""
    stored = select(urls.c.key, urls.c.url).join(pages).where(pages.c.body.is_not(None))
    addresses = {row.key: row.url for row in connection.execute(stored)}
    moved = select(urls.c.id, urls.c.key).where(urls.c.state == State.REDIRECTED)
    for url_id, key in connection.execute(moved).all():
        if target := addresses.get(follow_redirects(connection, url_id)[-1].key):
            addresses[key] = target
    return addresses


def _page_graphs(
    connection: Connection, addresses: dict[int, str], topic: Topic
) -> dict[str, PageGraph]:
    """Read the pages again, because the catalog keeps only one anchor for each URL."""
    shown: dict[int, dict[int, bool]] = defaultdict(dict)
    profiles = {}
    seen = select(sightings.c.page_id, records.c.id, is_matched, records.c.fields)
    for page_id, record_id, matched, fields in connection.execute(
        seen.join_from(sightings, records).where(~sightings.c.gone)
    ):
        shown[page_id][record_id] = bool(matched)
        is_described = matched or fields.get("descriptions") or fields.get("tags")
        profiles[fields.get("profile_url")] = bool(matched) if is_described else None
    scores = {row.id: row.topic or 0 for row in connection.execute(select(*pages.c["id", "topic"]))}
    site = {}
    for page in all_pages(connection):
        found, its = extract(page.body, page.url, content_type=page.content_type), shown[page.id]
        links = {
            url: replace(link, url=url)
            for link in found.links
            if not link.nofollow and (url := addresses.get(url_key(link.url)))
        }
        listed = {addresses.get(url_key(r.profile_url)) for r in found.records if r.profile_url}
        visited = Visited(
            page.url,
            depth=0,
            step=0,
            topic=scores[page.id],
            records=len(its),
            matched=sum(its.values()),
            link_count=len(found.links),
            prose=len(found.opening),
            next_url=found.next_url,
            is_company=any(record.kind == "company" for record in found.records),
            profiles={url: profiles[url] for url in links if url in listed and url in profiles},
            vector=None if its else topic.page(found, [])[2],
        )
        site[page.url] = PageGraph(visited, list(links.values()), its)
    return site
