"""The settle stage: deciding what has left each site, once its pages have been fetched."""

from collections.abc import Collection, Iterator, Mapping
from functools import partial

from sqlalchemy import Connection, bindparam, exists, func, select, update

from whodoes.catalog import Catalog
from whodoes.catalog.records import as_sighted, rebuild_records, retract_records
from whodoes.catalog.renames import hold_renamed, restore_renamed
from whodoes.catalog.retry import Retry
from whodoes.catalog.runs import chain_of
from whodoes.catalog.schema import (
    boundaries,
    hosts,
    is_queued,
    pages,
    records,
    runs,
    sightings,
    unread_pages,
    urls,
    was_requested,
)
from whodoes.catalog.shares import WHOLE, Share
from whodoes.catalog.sightings import NOT_MISSED, expire_pages, mark_page_gone, on_page
from whodoes.catalog.sql import Now, among
from whodoes.crawl.departures import find_departures
from whodoes.crawl.site_pages import SitePage, SitePages
from whodoes.crawl.states import Role
from whodoes.crawl.unread import sites_of_run, sites_with_gaps, store_unread
from whodoes.providers.renames import pair_renamed
from whodoes.providers.stand_ins import could_replace

MIN_CHECKS = 3
MIN_DAYS = 14
"""A page that has answered without a record in so many checks, over so long, has dropped it."""

_BATCH = 100
_SMALL_SITE = 1000
"""PostgreSQL might end the shared transaction of a site with more pages, taking it for frozen."""
_is_missed = sightings.c.missed_since.is_not(None)
_HOLDING = select(records.c.site_id).where(records.c.held).distinct()
_SIZE = select(func.count()).select_from(urls.join(hosts))
_SIZE = _SIZE.where(hosts.c.site_id == bindparam("site"), was_requested)


def begin_settling(catalog: Catalog, run_id: int) -> None:
    """Queue the sites that the run has read again, and deal with its other sites at once."""
    with catalog.reading() as connection:
        since_run = chain_of(connection, run_id)[0]
        roles = sites_of_run(connection, run_id)
        revisited = _revisited_sites(connection, run_id, roles)
        edited = select(records.c.site_id).where(records.c.to_settle).distinct()
        imported = set(connection.scalars(edited)) - roles.keys()
        first_visits = sorted(sites_with_gaps(connection) & roles.keys() - revisited)
    with catalog.writing() as connection:
        chosen = boundaries.c.run_id == run_id, among(boundaries.c.site_id, revisited)
        connection.execute(update(boundaries).where(*chosen).values(to_settle=True))
    for start in range(0, len(first_visits), _BATCH):
        with catalog.writing() as connection:
            for site_id in first_visits[start : start + _BATCH]:
                store_unread(connection, run_id, site_id, roles[site_id], {}, None)
    for site_id in (key for key in revisited if roles[key] is None):  # not among `boundaries`
        with catalog.writing() as connection:
            _settle_site(connection, site_id, None, run_id, since_run)
    for site_id in imported:
        with catalog.writing() as connection:
            shown = exists().where(sightings.c.record_id == records.c.id, ~sightings.c.gone)
            left = select(records.c.id).where(records.c.to_settle, records.c.site_id == site_id)
            leaving = set(connection.scalars(left.where(~shown)))
            restore_renamed(connection, site_id, run_id, since_run, leaving, ())
            if connection.scalar(_HOLDING.where(records.c.site_id == site_id)):
                unconfirmed = SitePages(connection, site_id, has_moved=False).unconfirmed()
                hold_renamed(connection, site_id, run_id, since_run, unconfirmed)


def count_unsettled(connection: Connection, run_id: int) -> int:
    queued = select(func.count()).where(boundaries.c.run_id == run_id, boundaries.c.to_settle)
    return connection.execute(queued).scalar_one()


def settle_sites(catalog: Catalog, run_id: int, share: Share = WHOLE) -> Iterator[None]:
    """Settle the queued sites of a share, each in one transaction, and yield after each."""
    ours = boundaries.c.run_id == run_id
    queued = select(*boundaries.c["site_id", "role"]).where(ours, boundaries.c.to_settle)
    with catalog.reading() as connection:
        rows = connection.execute(queued.where(share.has(boundaries.c.site_id))).all()
        since_run = chain_of(connection, run_id)[0]

    def settle(site_id: int, role: Role) -> None:
        with catalog.reading() as connection:
            is_small = connection.execute(_SIZE, {"site": site_id}).scalar_one() <= _SMALL_SITE
        with catalog.committing(site_id) if is_small else catalog.writing() as connection:
            _settle_site(connection, site_id, role, run_id, since_run)
            this = update(boundaries).where(ours, boundaries.c.site_id == site_id)
            connection.execute(this.values(to_settle=False))

    retry = Retry()
    for site_id, role in rows:
        retry(partial(settle, site_id, Role(role)))
        yield


def _revisited_sites(
    connection: Connection, run_id: int, roles: Mapping[int, Role | None]
) -> set[int]:
    """Return the run's sites on which a page with records may have been requested again."""
    settings = connection.execute(select(runs.c.settings).where(runs.c.id == run_id)).scalar_one()
    ours = select(records.c.site_id).where(among(records.c.site_id, roles)).distinct()
    holding = roles.keys() & set(connection.scalars(_HOLDING))
    if settings.get("refresh"):
        return {*connection.scalars(ours.where(records.c.first_run_id < run_id)), *holding}
    missed = ours.where(records.c.id.in_(select(sightings.c.record_id).where(_is_missed)))
    doubted = select(hosts.c.site_id).select_from(urls.join(hosts).join(pages))
    doubted = doubted.where(
        among(hosts.c.site_id, roles),
        urls.c.id.in_(select(unread_pages.c.url_id).where(unread_pages.c.latest)),
    )
    moved = (site_id for site_id, role in roles.items() if role is None)
    return {*connection.scalars(missed), *connection.scalars(doubted.distinct()), *moved, *holding}


def _settle_site(
    connection: Connection, site_id: int, role: Role | None, run_id: int, since_run: int
) -> None:
    """Mark what has left a site. Each step that changes its sightings reads them again."""
    read_pages = partial(SitePages, connection, site_id, has_moved=role is None)
    site = read_pages()
    if absent := [page for page in site.sources if page.is_absent and page.shown]:
        for page in absent:
            mark_page_gone(connection, page.id)
        site = read_pages()
    if _retract_stand_ins(connection, site, since_run):
        site = read_pages()
    verdict = find_departures(site, since_run)
    if restore_renamed(connection, site_id, run_id, since_run, verdict.leaving, verdict.unsure):
        site = read_pages()
        verdict = find_departures(site, since_run)
    changed: set[int] = set()
    for page_id, record_ids in verdict.gone.items():
        _take_off(connection, site.pages[page_id], record_ids)
        changed |= record_ids
    overdue: set[int] = set()
    for page in [site.pages[key] for key in verdict.unread]:
        if page.missed and page.answered:
            due = _count_miss(connection, page)
            overdue |= due
            if due >= page.missed - verdict.gone.get(page.id, set()):
                del verdict.unread[page.id]
    delisted = (verdict.delisted | site.delisted | overdue & verdict.doubted) - verdict.listed
    for value, ids in ((True, delisted - site.delisted), (False, site.delisted - delisted)):
        connection.execute(update(records).where(among(records.c.id, ids)).values(delisted=value))
        changed |= ids
    if dropped := overdue & verdict.unsure:
        restore_renamed(connection, site_id, run_id, since_run, dropped, ())
    unconfirmed = site.unconfirmed() - verdict.leaving - delisted - overdue - changed
    hold_renamed(connection, site_id, run_id, since_run, unconfirmed | verdict.unsure - overdue)
    ordered = sorted(changed | overdue)
    for start in range(0, len(ordered), _BATCH):
        rebuild_records(connection, ordered[start : start + _BATCH], run_id)
    any_read = verdict.any_read if verdict.unread else None
    store_unread(connection, run_id, site_id, role, verdict.unread, any_read)


def _retract_stand_ins(connection: Connection, site: SitePages, since_run: int) -> bool:
    """Take back what a check found on a site that shows none of its businesses, nor their like.

    A parking or maintenance page may yield records at URLs that are new. Return whether any went.
    """
    shown = {key for page in site.sources for key in page.shown}
    missed = [key for page in site.sources for key in page.missed]
    older = select(records.c.id).where(
        among(records.c.id, shown), records.c.first_run_id < since_run
    )
    if not (shown and missed) or connection.scalar(older.limit(1)):
        return False
    earlier, found = as_sighted(connection, missed[:_BATCH]), as_sighted(connection, shown)
    if could_replace(earlier.values(), found.values()) or pair_renamed(earlier, found, ()):
        return False
    retract_records(connection, shown)
    expire_pages(connection, [page.id for page in site.sources if page.shown], drop_copies=True)
    return True


def _count_miss(connection: Connection, page: SitePage) -> set[int]:
    """Count this check against a page's missed records. Settle and return the overdue ones."""
    missed = (sightings.c.page_id == page.id) & _is_missed
    uncounted = func.coalesce(sightings.c.missed_at, 0) < page.checked_at
    counted = {"missed_at": page.checked_at, "misses": sightings.c.misses + 1}
    connection.execute(update(sightings).where(missed, uncounted).values(counted))
    is_overdue = missed & (sightings.c.misses >= MIN_CHECKS)
    is_overdue &= sightings.c.missed_since <= Now() - MIN_DAYS * 86400
    rows = connection.execute(select(*sightings.c["record_id", "remnant"]).where(is_overdue)).all()
    for record_id, remnant in rows:
        if remnant:
            it = on_page(page.id, [record_id])
            connection.execute(update(sightings).where(it).values(fields=remnant, **NOT_MISSED))
    _take_off(connection, page, [record_id for record_id, remnant in rows if not remnant])
    return {row.record_id for row in rows}


def _take_off(connection: Connection, page: SitePage, record_ids: Collection[int]) -> None:
    if not record_ids:
        return
    here = on_page(page.id, record_ids)
    connection.execute(update(sightings).where(here).values(gone=True, **NOT_MISSED))
    if not page.shown:  # whatever it shows now was set aside as a stand-in, so its copy is old
        expire_pages(connection, [page.id], drop_copies=True)


def rebuild_departed(catalog: Catalog, run_id: int) -> None:
    """Rebuild the records that left a page, once no page of their site remains to show them."""
    busy = select(hosts.c.site_id).where(exists().where(urls.c.host_id == hosts.c.id, is_queued))
    due = select(records.c.id).where(records.c.to_settle, records.c.site_id.not_in(busy))
    while True:
        with catalog.writing() as connection:
            if not (ids := connection.scalars(due.limit(_BATCH)).all()):
                return
            rebuild_records(connection, ids, run_id)
            connection.execute(update(records).where(records.c.id.in_(ids)).values(to_settle=False))
