"""Taking the next URL from a host's queue, and charging the page budgets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, func, select, update

from whodoes.catalog.schema import boundaries, courses, hosts, is_queued, pages, runs, urls
from whodoes.catalog.sql import Now, read, write
from whodoes.crawl.states import State

_PROBES = 3
_SHORT_QUEUE = 15
_NEXT = (
    select(
        *urls.c["id", "url", "kind", "parent_id", "anchor", "depth", "priority", "staleness"],
        *urls.c["hops", "attempts"],
        *pages.c["etag", "last_modified", "digest"],
        *urls.c["host_id", "barren", "notes"],
        *courses.c["barren_run", "barren_chain", "sample"],
        hosts.c.has_twin,
    )
    .outerjoin_from(urls, pages)
    .join(hosts, hosts.c.id == urls.c.host_id)
    .outerjoin(courses, courses.c.host_id == urls.c.host_id)
    .where(urls.c.host_id == bindparam("host"), is_queued, urls.c.due_at <= Now())
    .order_by(urls.c.priority.desc(), urls.c.id)
    .limit(1)
)
_THIS_SITE = (boundaries.c.run_id == bindparam("run")) & (boundaries.c.site_id == bindparam("site"))
_BUDGETS = select(runs.c.budget, boundaries.c.budget).join_from(boundaries, runs).where(_THIS_SITE)
_BUDGETS = _BUDGETS.with_for_update(key_share=True)
_SPEND_RUN = update(runs).where(runs.c.id == bindparam("run")).values(budget=runs.c.budget - 1)
_SPEND_SITE = update(boundaries).where(_THIS_SITE).values(budget=boundaries.c.budget - 1)


@dataclass(frozen=True, slots=True)
class Task:
    """A queued URL, with the validators and digest from its last fetch, if any."""

    id: int
    url: str
    kind: Literal["page", "sitemap"]
    parent_id: int | None
    anchor: str
    depth: int
    priority: float
    staleness: int
    hops: int
    attempts: int
    etag: str | None
    last_modified: str | None
    digest: int | None
    host_id: int
    barren: int
    notes: bytes | None
    barren_run: int | None
    """This and `barren_chain` are the host's counters for the stopping rule."""
    barren_chain: int | None
    sample: str | None
    has_twin: bool


def next_task(connection: Connection, host_id: int) -> Task | float | None:
    """Return a host's best URL, or the seconds until a retry is due, or None if it has none."""
    if rows := read(connection, _NEXT, {"host": host_id}):
        return Task(*rows[0])
    soonest = select(func.min(urls.c.due_at) - Now()).where(urls.c.host_id == host_id, is_queued)
    wait: float | None = connection.scalar(soonest)
    return wait


def is_waiting(connection: Connection, task: Task) -> bool:
    """Whether nothing has been committed about a task since it was picked."""
    same = select(urls.c.id).where(urls.c.id == task.id, urls.c.attempts == task.attempts)
    return connection.scalar(same.where(is_queued)) is not None


def probe_urls(connection: Connection, host_id: int) -> list[str]:
    """Return URLs that tell whether a failing host is down, or only has some broken links.

    They are spread over its queue. If that is short, the page that was read last is enough.
    """
    here = select(urls.c.url).where(urls.c.host_id == host_id, urls.c.kind == "page")
    untried = here.where(is_queued, urls.c.attempts == 0)
    count = connection.execute(select(func.count()).select_from(untried.subquery())).scalar_one()
    if count <= _SHORT_QUEUE:
        good = here.where(urls.c.state == State.FETCHED).order_by(urls.c.checked_at.desc())
        if url := connection.scalar(good.limit(1)):
            return [url]
    from_the_end = untried.order_by(urls.c.priority, urls.c.id.desc()).limit(1)
    offsets = sorted({count * part // _PROBES for part in range(_PROBES)})
    return [url for offset in offsets for url in connection.scalars(from_the_end.offset(offset))]


def queued_task(connection: Connection, host_id: int, url_id: int) -> Task | None:
    query = _NEXT.where(urls.c.id == url_id)
    row: Sequence[Any] | None = connection.execute(query, {"host": host_id}).first()
    return Task(*row) if row else None


def spend(connection: Connection, run_id: int, site_id: int, cost: int) -> bool:
    """Subtract `cost`, 1 or 0, from the run's and site's budgets.

    Return False if either is spent.
    """
    keys = {"run": run_id, "site": site_id}
    if 0 in next(iter(read(connection, _BUDGETS, keys)), (0,)):
        return False
    if cost:
        write(connection, _SPEND_RUN, {"run": run_id})
        write(connection, _SPEND_SITE, keys)
    return True
