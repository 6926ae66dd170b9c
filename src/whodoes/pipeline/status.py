"""A catalog's status: its totals, top concepts and per-site reports."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, and_, func, select

from whodoes.catalog import Catalog
from whodoes.catalog.entries import count_where, is_live
from whodoes.catalog.properties import get_property
from whodoes.catalog.schema import concepts, matches, records
from whodoes.crawl.site_reports import SiteReport, site_reports

_TOP = 10


@dataclass(frozen=True, slots=True)
class Status:
    """What a catalog holds. The totals are over all its sites."""

    ontology: str | None
    matcher: str | None
    sites: tuple[SiteReport, ...]
    top_concepts: tuple[tuple[str, int], ...]
    """Labels, with their numbers of records."""
    backlog: int
    """Records whose matches are still provisional."""

    @property
    def pages(self) -> int:
        return sum(site.fetched for site in self.sites)

    @property
    def on_topic(self) -> int:
        return sum(site.on_topic for site in self.sites)

    @property
    def queued(self) -> int:
        return sum(site.queued for site in self.sites)

    @property
    def records(self) -> int:
        return sum(site.records for site in self.sites)

    @property
    def matched(self) -> int:
        return sum(site.matched for site in self.sites)

    @property
    def doubtful(self) -> int:
        return sum(site.doubtful for site in self.sites)

    def to_json(self) -> dict[str, Any]:
        totals = (
            *("ontology", "matcher", "pages", "on_topic", "queued"),
            *("records", "matched", "doubtful", "backlog"),
        )
        return {name: getattr(self, name) for name in totals} | {
            "top_concepts": [{"label": label, "records": n} for label, n in self.top_concepts],
            "sites": [site.to_json() for site in self.sites],
        }


def catalog_status(db: str | Path = "whodoes.db") -> Status:
    with Catalog(db) as catalog, catalog.reading() as connection:
        return read_status(connection)


def read_status(connection: Connection) -> Status:
    top = (
        select(concepts.c.label, func.count())
        .select_from(matches.join(records))
        .join(concepts, and_(concepts.c.id == matches.c.concept_id, ~concepts.c.background))
        .where(is_live, ~records.c.closed)
        .group_by(concepts.c.id, concepts.c.label)
        .order_by(func.count().desc(), concepts.c.label)
        .limit(_TOP)
    )
    return Status(
        ontology=(get_property(connection, "ontology") or {}).get("name"),
        matcher=(get_property(connection, "matcher") or {}).get("name"),
        sites=tuple(site_reports(connection)),
        top_concepts=tuple((label, count) for label, count in connection.execute(top)),
        backlog=count_where(connection, is_live & records.c.to_classify),
    )
