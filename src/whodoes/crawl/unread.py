"""The sites that a run could not read, or read only in part."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select, update

from whodoes.catalog.runs import Outcome, chain_of, run_chains
from whodoes.catalog.schema import (
    boundaries,
    hosts,
    is_queued,
    is_start,
    pages,
    records,
    runs,
    sightings,
    sites,
    unread_pages,
    urls,
    was_requested,
)
from whodoes.catalog.sql import among
from whodoes.crawl.frontier import requeue
from whodoes.crawl.run_sites import seed_chain
from whodoes.crawl.states import Refusal, Role, State

STOPPED = "the crawl stopped first"
_MAX_REASONS = 3
_HAS_CONTENT = (State.FETCHED, State.DUPLICATE)


@dataclass(frozen=True, slots=True)
class UnreadSite:
    """A site that was not read, or only in part. The records of its unread pages are kept."""

    name: str
    partly: bool
    """Whether some of it was read."""
    reasons: Mapping[str, int]
    """The number of unread pages for each reason, the commonest first."""

    @property
    def pages(self) -> int:
        return sum(self.reasons.values())

    @property
    def state(self) -> str:
        return "partly checked" if self.partly else "not checked"

    @property
    def why(self) -> str:
        told = list(self.reasons.items())[:_MAX_REASONS]
        return "; ".join(f"{reason} ({n:,} page{'s' * (n != 1)})" for reason, n in told)

    def __str__(self) -> str:
        return f"{self.name} was {'only ' * self.partly}{self.state}: {self.why}."

    def to_json(self) -> dict[str, Any]:
        values = {"name": self.name, "state": self.state, "pages": self.pages}
        return values | {"reasons": dict(self.reasons)}


def sites_of_run(connection: Connection, run_id: int) -> dict[int, Role | None]:
    """Return the roles of a run's sites, by id. A site whose seed now leads elsewhere has none."""
    ours = select(boundaries.c.site_id, boundaries.c.role).where(boundaries.c.run_id == run_id)
    roles: dict[int, Role | None] = {key: Role(role) for key, role in connection.execute(ours)}
    settings = connection.execute(select(runs.c.settings).where(runs.c.id == run_id)).scalar_one()
    for seed in settings.get("seeds", ()):
        if len(chain := seed_chain(connection, seed)) > 1:
            has_records = exists().where(records.c.site_id == hosts.c.site_id, ~records.c.vanished)
            its_site = select(hosts.c.site_id).where(hosts.c.id == chain[0].host_id, has_records)
            if site_id := connection.scalar(its_site):
                roles.setdefault(site_id, None)
    return roles


def sites_with_gaps(connection: Connection) -> set[int]:
    """Return the sites that may have an unread page, or had one.

    For the others, `store_unread` with nothing doubted has nothing to do.
    """
    has_failed = (urls.c.state == State.FAILED) & (urls.c.ask_again | is_start)
    unread = is_queued | has_failed | is_start & (urls.c.cause == Refusal.ROBOTS)
    now = select(hosts.c.site_id).where(hosts.c.id.in_(select(urls.c.host_id).where(unread)))
    return set(connection.scalars(now.union(select(unread_pages.c.site_id))))


def store_unread(
    connection: Connection,
    run_id: int,
    site_id: int,
    role: Role | None,
    doubted: Mapping[int, str],
    any_read: bool | None,
) -> None:
    """Store a site's unread pages: the `doubted`, those that failed and those still queued.

    `any_read` says whether a page with records was read, if the site had such pages.
    """
    here = _on_sites([site_id])
    on_site = unread_pages.c.site_id == site_id
    connection.execute(delete(unread_pages).where(unread_pages.c.run_id == run_id, on_site))
    connection.execute(
        update(unread_pages).where(unread_pages.c.latest, on_site).values(latest=False)
    )

    is_judged = exists().where(sightings.c.page_id == urls.c.id)  # and `doubted` if it matters
    failed = select(urls.c.id, urls.c.cause).where(here, ~is_judged)
    has_failed = urls.c.state == State.FAILED
    retried = failed.where(was_requested, has_failed, urls.c.ask_again, urls.c.kind == "page")
    seeds = failed.where(is_start, has_failed | (urls.c.cause == Refusal.ROBOTS))
    rows = {
        key: (cause, 1) for query in (retried, seeds) for key, cause in connection.execute(query)
    }
    rows |= {key: (reason, 1) for key, reason in doubted.items() if reason != State.QUEUED}

    parked = select(hosts.c.parked_reason).where(hosts.c.site_id == site_id)
    reason = connection.scalar(parked.where(hosts.c.parked_until.is_not(None)).limit(1))
    waiting = select(func.min(urls.c.id), func.count()).where(here, is_queued)
    waiting = waiting.where(~among(urls.c.id, rows), (urls.c.kind == "page") | (urls.c.depth == 0))
    if role and role.reads_few_pages and not reason:
        waiting = waiting.where(among(urls.c.id, doubted))
    first, count = connection.execute(waiting).one()
    if count and role:
        rows[first] = reason or STOPPED, count
    if not rows:
        return
    if any_read is None:
        read = select(urls.c.id).where(
            here, was_requested, urls.c.state.in_(_HAS_CONTENT), urls.c.kind == "page"
        )
        any_read = connection.scalar(read.limit(1)) is not None
    common = {"run_id": run_id, "site_id": site_id, "whole_site": not any_read, "latest": True}
    connection.execute(
        insert(unread_pages),
        [common | {"url_id": key, "reason": why, "pages": n} for key, (why, n) in rows.items()],
    )


def requeue_unread(connection: Connection, run_id: int) -> None:
    """Queue the pages of a run's sites that their last check doubted, whatever their age.

    The pages that led to them are queued too, since they may have been stand-ins as well.
    """
    ours = connection.scalars(select(boundaries.c.site_id).where(boundaries.c.run_id == run_id))
    here = _on_sites(ours.all())
    doubted = select(urls.c.id, urls.c.parent_id).where(
        here,
        urls.c.id.in_(select(unread_pages.c.url_id).where(unread_pages.c.latest)),
        urls.c.id.in_(select(pages.c.id)),
        ~is_queued,
    )
    due = {key for row in connection.execute(doubted) for key in row if key}
    first_run = runs.c.id == chain_of(connection, run_id)[0]
    started = select(runs.c.started_at).where(first_run).scalar_subquery()
    is_due = among(urls.c.id, due) & (urls.c.checked_at < started)
    requeue(connection, here, is_due)


def requeue_older_listings(connection: Connection, run_id: int) -> bool:
    """Queue the listing pages that an earlier run read, where a business is missing from the rest.

    It may have moved to one of them since. They are also queued where a new record is held, since
    one of them may have lost it under its old name. Return whether any page was queued.
    """
    run = connection.execute(select(runs).where(runs.c.id == run_id)).one()
    other = sightings.alias()
    is_shown = exists().where(
        other.c.record_id == sightings.c.record_id,
        other.c.kind == "card",
        ~other.c.gone,
        other.c.missed_since.is_(None),
    )
    ours = records.c.site_id.in_(select(boundaries.c.site_id).filter_by(run_id=run_id))
    missing = (
        select(records.c.site_id, func.max(sightings.c.missed_since))
        .join_from(sightings, records)
        .where(sightings.c.missed_since.is_not(None), sightings.c.kind == "card", ~is_shown, ours)
        .group_by(records.c.site_id)
    )
    held = select(records.c.site_id, func.max(runs.c.started_at)).join_from(records, runs)
    held = held.where(records.c.held, ours).group_by(records.c.site_id)
    noticed = {key: at for query in (held, missing) for key, at in connection.execute(query)}
    has_cards = exists().where(sightings.c.page_id == urls.c.id, sightings.c.kind == "card")
    is_limited = any(map(run.settings.get, ("max_pages", "max_pages_per_site", "max_time")))
    older: list[int] = []
    for site_id, noticed_at in noticed.items():
        # A check that is made in many short runs would otherwise never end.
        before = min(run.started_at, noticed_at) if is_limited else run.started_at
        listings = select(urls.c.id).where(_on_sites([site_id]), urls.c.state.in_(_HAS_CONTENT))
        older += connection.scalars(listings.where(has_cards, urls.c.checked_at < before))
    requeue(connection, among(urls.c.id, older))
    return bool(older)


def unread_sites(connection: Connection, run_ids: Sequence[int] | None = None) -> list[UnreadSite]:
    """Return the sites that these runs left unread; by default, as each site stands now."""
    if run_ids is None:
        return _gather(connection, unread_pages.c.latest)
    last_runs = [chain[-1] for chain in run_chains(connection) if chain[-1].id in run_ids]
    found: dict[str, UnreadSite] = {}
    checked_later: set[str] = set()
    for run in last_runs:
        its = _gather(connection, unread_pages.c.run_id == run.id)
        if run.outcome in (None, Outcome.PAUSED):
            its += _unfinished(connection, run.id)
        for site in its:
            if site.name not in checked_later:
                found.setdefault(site.name, site)
        names = select(sites.c.name).join(boundaries).where(boundaries.c.run_id == run.id)
        checked_later.update(connection.scalars(names))
    return sorted(found.values(), key=lambda site: (site.partly, site.name))


def runs_with_unread(connection: Connection) -> set[int]:
    known = exists().where(urls.c.id == unread_pages.c.url_id)
    return set(connection.scalars(select(unread_pages.c.run_id).where(known).distinct()))


def _gather(connection: Connection, chosen: ColumnElement[bool]) -> list[UnreadSite]:
    group = sites.c.name, unread_pages.c.whole_site, unread_pages.c.reason
    reasons: dict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
    for name, whole, reason, count in connection.execute(
        select(*group, func.sum(unread_pages.c.pages))
        .select_from(
            unread_pages.join(urls, urls.c.id == unread_pages.c.url_id).join(hosts).join(sites)
        )
        .where(chosen)
        .group_by(*group)
        .order_by(*group)
    ):
        reasons[name, whole][reason] = int(count)
    return [
        UnreadSite(name, not whole, dict(counts.most_common()))
        for (name, whole), counts in reasons.items()
    ]


def _unfinished(connection: Connection, run_id: int) -> list[UnreadSite]:
    """Return the sites with pages still queued, for a run that never reached the settle stage."""
    read = func.count().filter(urls.c.state.in_(_HAS_CONTENT))
    counts = (
        select(sites.c.name, func.count().filter(is_queued), read)
        .select_from(boundaries.join(sites).join(hosts).join(urls))
        .where(boundaries.c.run_id == run_id, urls.c.kind == "page")
        .group_by(sites.c.name)
    )
    rows = connection.execute(counts)
    return [
        UnreadSite(name, bool(read), {STOPPED: queued}) for name, queued, read in rows if queued
    ]


def _on_sites(site_ids: Collection[int]) -> ColumnElement[bool]:
    return urls.c.host_id.in_(select(hosts.c.id).where(among(hosts.c.site_id, site_ids)))
