"""Results of a trial crawl of a few pages per site: sample records, and a size estimate."""

import math
from pathlib import Path

from sqlalchemy import func, select

from whodoes.catalog import Catalog, Entry
from whodoes.catalog.entries import is_live, is_matched, read_entries
from whodoes.catalog.schema import boundaries, records, robots, runs, sightings, sites
from whodoes.crawl.site_reports import site_reports
from whodoes.fetch.robots import Robots
from whodoes.urls import site_of

TRIAL_PAGES = 5

_SAMPLES_PER_SITE = 3
_MAX_SAMPLES = 30
_RESPONSE_SECONDS = 0.3  # a typical response time


def sample_records(db: str | Path) -> list[Entry]:
    """Return a few records of each site, the matched ones first."""
    order = (is_matched.desc(), records.c.id)
    place = func.row_number().over(partition_by=records.c.site_id, order_by=order).label("place")
    ranked = select(records.c.id, place).where(is_live).subquery()
    first = select(ranked.c.id).where(ranked.c.place <= _SAMPLES_PER_SITE).order_by(ranked.c.place)
    with Catalog(db) as catalog, catalog.reading() as connection:
        return read_entries(connection, sorted(connection.scalars(first.limit(_MAX_SAMPLES))))


def estimate(db: str | Path, delay: float) -> tuple[int, float]:
    """Return lower bounds on the pages and seconds that remain. Sites are crawled in parallel."""
    fullest = select(sites.c.name, func.count()).select_from(sightings.join(records).join(sites))
    fullest = fullest.group_by(sites.c.name, sightings.c.page_id).order_by(func.count())
    with Catalog(db) as catalog, catalog.reading() as connection:
        per_page = {row[0]: row[1] for row in connection.execute(fullest)}
        crawl_delays = {
            site_of(f"{row.origin}/"): Robots(row.text).crawl_delay or 0
            for row in connection.execute(select(robots))
        }
        latest = boundaries.c.run_id == select(func.max(runs.c.id)).scalar_subquery()
        tried = set(connection.scalars(select(sites.c.name).join(boundaries).where(latest)))
        reports = [site for site in site_reports(connection) if site.name in tried]
    pages, seconds = 0, 0.0
    for site in reports:
        unseen = max(0, (site.stated_total or 0) - site.records) if site.queued else 0
        left = max(site.queued, math.ceil(unseen / per_page.get(site.name, math.inf)))
        pages += left
        seconds = max(
            seconds, left * (max(delay, crawl_delays.get(site.name, 0)) + _RESPONSE_SECONDS)
        )
    return pages, seconds
