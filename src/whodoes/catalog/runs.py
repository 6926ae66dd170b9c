"""Runs: each command that added to the catalog, with its settings and its counts."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Row, bindparam, insert, select, update

from whodoes.catalog.schema import boundaries, hosts, pages, runs, urls
from whodoes.catalog.sql import Now, write

VISIT = "visit"
"""The command of a run that reads the websites which a list or a data set gives."""


class Outcome(StrEnum):
    """Why a run ended. One that was interrupted or killed has none."""

    FINISHED = "finished"
    PAGE_LIMIT = "page limit"
    TIME_LIMIT = "time limit"
    PAUSED = "paused"


@dataclass(frozen=True, slots=True)
class Counts:
    """What one run has done so far."""

    pages: int = 0
    failures: int = 0
    records: int = 0
    """New records."""
    matches: int = 0
    """New records with a provisional match."""


_COUNTERS = (runs.c.pages, runs.c.failures, runs.c.records, runs.c.matches)
_READ = select(*_COUNTERS).where(runs.c.id == bindparam("run"))
_STOPPING = select(runs.c.stopping).where(runs.c.id == bindparam("run"))
_ADD = (
    update(runs)
    .where(runs.c.id == bindparam("run"))
    .values({column: column + bindparam(f"more_{column.name}") for column in _COUNTERS})
)


def start_run(
    connection: Connection, command: str, settings: Mapping[str, Any], budget: int | None = None
) -> int:
    statement = insert(runs).values(
        command=command, settings=settings, budget=budget, started_at=Now()
    )
    return int(connection.execute(statement.returning(runs.c.id)).scalar_one())


def end_run(connection: Connection, run_id: int, outcome: Outcome) -> None:
    connection.execute(
        update(runs).where(runs.c.id == run_id).values(ended_at=Now(), outcome=outcome)
    )


def ask_to_stop(connection: Connection, run_id: int) -> None:
    """Pause a crawl, from any process. It stops within a second or two."""
    connection.execute(update(runs).where(runs.c.id == run_id).values(stopping=True))


def is_stopping(connection: Connection, run_id: int) -> bool:
    return bool(connection.scalar(_STOPPING, {"run": run_id}))


def add_counts(connection: Connection, run_id: int, counts: Counts) -> None:
    more = {f"more_{column.name}": getattr(counts, column.name) for column in _COUNTERS}
    write(connection, _ADD, {"run": run_id, **more})


def read_counts(connection: Connection, run_id: int) -> Counts:
    return Counts(*connection.execute(_READ, {"run": run_id}).one())


def site_regions(connection: Connection) -> dict[int, str]:
    """Return, by a site's id, the region that was last given for reading it."""
    regions: dict[int, str] = {}
    stored = select(hosts.c.site_id).select_from(pages.join(urls).join(hosts)).distinct()
    for run in connection.execute(select(runs).order_by(runs.c.id)).all():
        if region := run.settings.get("region"):
            its_sites = select(boundaries.c.site_id).where(boundaries.c.run_id == run.id)
            read = {
                "crawl": its_sites,
                VISIT: its_sites,
                "import": stored.where(pages.c.run_id == run.id),
            }.get(run.command, stored.where(pages.c.run_id < run.id))
            regions |= dict.fromkeys(connection.scalars(read), region)
    return regions


def strict_sites(connection: Connection) -> set[int]:
    """Return the sites that a refresh reads with `strict_noindex`, because their crawl had it."""
    sites: set[int] = set()
    crawls = select(*runs.c["id", "settings"]).where(runs.c.command == "crawl").order_by(runs.c.id)
    for run in connection.execute(crawls).all():
        its_sites = select(boundaries.c.site_id).where(boundaries.c.run_id == run.id)
        if run.settings.get("strict_noindex"):
            sites.update(connection.scalars(its_sites))
        elif sites and not run.settings.get("refresh"):
            sites.difference_update(connection.scalars(its_sites))
    return sites


def run_chains(connection: Connection) -> list[list[Row[Any]]]:
    """Return each crawl or import as its run and those that resumed it, the latest to run first."""
    query = select(runs).where(runs.c.command.in_(("crawl", "import"))).order_by(runs.c.id)
    chains: list[list[Row[Any]]] = []
    unfinished: dict[object, list[Row[Any]]] = {}
    for run in connection.execute(query):
        key = frozenset(run.settings.get("seeds", ())), run.settings.get("due_before")
        if not (chain := unfinished.pop(key, [])):
            chains.append(chain)
        chain.append(run)
        if run.command == "crawl" and run.outcome != Outcome.FINISHED:
            unfinished[key] = chain
    return sorted(chains, key=lambda chain: -chain[-1].id)


def chain_of(connection: Connection, run_id: int) -> list[int]:
    """Return the ids of a run and of the others of its crawl, the oldest first."""
    chains = ([run.id for run in chain] for chain in run_chains(connection))
    return next((chain for chain in chains if run_id in chain), [run_id])
