"""Results of a trial crawl of a few pages per site: sample records, and a size estimate."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import func, insert, select

from whodoes.catalog import Catalog, Entry
from whodoes.catalog.database import open_existing
from whodoes.catalog.entries import is_live, is_matched, read_entries
from whodoes.catalog.properties import get_property
from whodoes.catalog.schema import boundaries, forgotten, records, robots, runs, sightings, sites
from whodoes.crawl.site_reports import site_reports
from whodoes.fetch.robots import Robots
from whodoes.ontology import Ontology
from whodoes.urls import site_of

TRIAL_PAGES = 5

_SAMPLES_PER_SITE = 3
_MAX_SAMPLES = 30
_RESPONSE_SECONDS = 0.3  # a typical response time


@contextmanager
def trial_catalog(db: str, ontology: Ontology | None) -> Iterator[str]:
    """Yield the catalog for a trial: `db`, or a temporary one if its ontology would be replaced.

    The temporary one leaves out the same forgotten sites and businesses.
    """
    rows = {}
    if ontology is not None and (catalog := open_existing(db)):
        with catalog, catalog.reading() as connection:
            own = get_property(connection, "ontology")
            is_used = connection.scalar(select(records.c.id).limit(1)) is not None
            if is_used and own["fingerprint"] != ontology.fingerprint:
                # Some digests hold a site's id.
                rows = {
                    table: [row._asdict() for row in connection.execute(select(table))]
                    for table in (sites, forgotten)
                }
    if not rows:
        yield db
        return
    with TemporaryDirectory(prefix="whodoes-trial-") as folder:
        path = str(Path(folder, "trial.db"))
        with Catalog(path, create=True) as scratch, scratch.writing() as connection:
            for table, its_rows in rows.items():
                if its_rows:
                    connection.execute(insert(table), its_rows)
        yield path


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
