"""Checks made after fetching: page limits and unreadable seeds."""

import logging
from collections.abc import Sequence

from sqlalchemy import Connection, exists, select

from whodoes.catalog.schema import boundaries, hosts, is_queued, runs, sites, urls
from whodoes.crawl.normalise import clean
from whodoes.crawl.run_sites import seed_chain
from whodoes.crawl.states import Refusal, Role, State
from whodoes.errors import CrawlError

log = logging.getLogger(__name__)


def limit_reached(connection: Connection, run_id: int) -> bool:
    """Whether a page budget ran out with URLs still queued. Providers' sites do not count."""
    cut_short = (
        select(hosts.c.id)
        .select_from(boundaries.join(runs).join(sites).join(hosts))
        .where(runs.c.id == run_id, exists().where(urls.c.host_id == hosts.c.id, is_queued))
        .where(
            (runs.c.budget == 0) | (boundaries.c.budget == 0) & (boundaries.c.role != Role.PROVIDER)
        )
    )
    return connection.scalar(cut_short.limit(1)) is not None


def check_seeds(connection: Connection, seeds: Sequence[str]) -> None:
    """Warn of each seed that could not be read. Raise `CrawlError` if none could."""
    failures = {clean(seed): cause for seed in seeds if (cause := _seed_failure(connection, seed))}
    if len(failures) == len(seeds) == 1:
        [(seed, cause)] = failures.items()
        raise CrawlError(f"Cannot read {seed}: {cause}. {_advice(cause)}.")
    for seed, cause in failures.items():
        log.warning("Cannot read %s: %s. %s.", seed, cause, _advice(cause))
    if len(failures) == len({clean(seed) for seed in seeds}):
        raise CrawlError("No seed could be read. Check the addresses, or try again later.")


def _advice(cause: str) -> str:
    is_forbidden = cause.endswith(Refusal.ROBOTS)
    return "Ask the site's owner" if is_forbidden else "Check the address, or try again later"


def _seed_failure(connection: Connection, seed: str) -> str | None:
    if not (chain := seed_chain(connection, seed)):
        return "its site has been forgotten"
    row = chain[-1]
    cause: str | None = None
    if row.state in (State.FAILED, State.REFUSED):
        cause = row.cause
    elif row.state == State.QUEUED:
        parked = select(hosts.c.parked_reason).where(
            hosts.c.id == row.host_id, hosts.c.parked_until.is_not(None)
        )
        cause = connection.scalar(parked) or row.cause
    if cause and row.url != clean(seed):
        return f"it leads to {row.url}, {cause}"
    return cause
