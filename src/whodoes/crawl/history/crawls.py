"""The list of crawls. A crawl is one run plus the runs that resumed it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from sqlalchemy import Connection, Row, func, select

from whodoes.catalog.deleting import REMOVALS
from whodoes.catalog.properties import get_property
from whodoes.catalog.runs import Counts, Outcome, run_chains
from whodoes.catalog.schema import boundaries, forgotten, history, hosts, runs, sites
from whodoes.catalog.sql import Now
from whodoes.urls import host_of


@dataclass(frozen=True, slots=True)
class Crawl:
    """A run and its resumptions. An import is a crawl with no seeds."""

    runs: Sequence[Row[Any]]
    """The oldest first."""

    @property
    def id(self) -> int:
        return int(self.runs[0].id)

    @property
    def run_ids(self) -> list[int]:
        return [run.id for run in self.runs]

    @property
    def settings(self) -> Mapping[str, Any]:
        return dict(self.runs[-1].settings)

    @property
    def seeds(self) -> Sequence[str]:
        return list(self.settings.get("seeds", ()))

    @property
    def title(self) -> str:
        if search := self.settings.get("find"):
            return f"Finding {search['title']}"
        return title_of(self.seeds) if self.seeds else "Imported files"

    @property
    def started_at(self) -> float:
        return float(self.runs[0].started_at)

    @property
    def ended_at(self) -> float | None:
        ended: float | None = self.runs[-1].ended_at
        return ended

    @property
    def seconds(self) -> float:
        """The running time, without pauses. A killed run has no end time, and counts as 0."""
        return float(sum(run.ended_at - run.started_at for run in self.runs if run.ended_at))

    @property
    def outcome(self) -> Outcome | None:
        return Outcome(outcome) if (outcome := self.runs[-1].outcome) else None

    @property
    def counts(self) -> Counts:
        return Counts(*(sum(getattr(run, name) for run in self.runs) for name in Counts.__slots__))

    @property
    def page_limit(self) -> int | None:
        """The page limit that the user set, not the remainder that a resumed run inherited."""
        for earlier, run in reversed(list(pairwise([self.runs[0], *self.runs]))):
            if (limit := run.settings.get("max_pages")) != earlier.budget or run is earlier:
                break
        return int(limit) if limit else None

    @property
    def next_budget(self) -> int | None:
        """The page limit to resume with: the unspent budget, or the full limit if none is left."""
        return self.runs[-1].budget or self.page_limit


def title_of(seeds: Sequence[str]) -> str:
    first, *others = dict.fromkeys(host_of(seed).removeprefix("www.") for seed in seeds)
    return f"{first} and {len(others):,} more" if others else first


def list_crawls(connection: Connection) -> list[Crawl]:
    """Return the crawls and imports, the most recently run first."""
    return [Crawl(chain) for chain in run_chains(connection)]


def fetching_runs(connection: Connection) -> set[int]:
    """Return the runs that are fetching now, from whatever process or machine."""
    leased = select(hosts.c.site_id).where(hosts.c.lease_until > Now())
    newest = (
        select(func.max(boundaries.c.run_id))
        .where(boundaries.c.site_id.in_(leased))
        .group_by(boundaries.c.site_id)
    )
    unended = select(runs.c.id).where(runs.c.id.in_(newest), runs.c.ended_at.is_(None))
    return set(connection.scalars(unended))


def site_names(connection: Connection, crawl: Crawl) -> set[str]:
    ours = select(sites.c.name).join(boundaries).where(boundaries.c.run_id.in_(crawl.run_ids))
    return set(connection.scalars(ours))


def catalog_version(connection: Connection) -> tuple[Any, ...]:
    """Return a value that changes whenever a run or a person has changed the catalog."""
    work = select(
        func.count(), func.count(runs.c.ended_at), func.sum(runs.c.pages + runs.c.failures)
    )
    return (
        *connection.execute(work).one(),
        connection.scalar(select(func.max(history.c.id))),
        connection.scalar(select(func.count()).select_from(forgotten)),
        get_property(connection, REMOVALS),
    )
