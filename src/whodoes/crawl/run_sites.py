"""The set of sites that a run crawls: built from its seeds, and updated when a seed redirects."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, select, update

from whodoes.catalog.digests import key_of
from whodoes.catalog.properties import get_property, set_property
from whodoes.catalog.schema import boundaries, courses, hosts, pages, runs, sites, urls
from whodoes.catalog.sql import among, upsert
from whodoes.crawl.frontier import FIRST, FoundUrl, Frontier, follow_redirects, requeue
from whodoes.crawl.ids import register_host
from whodoes.crawl.normalise import url_key
from whodoes.crawl.scope import Scope
from whodoes.crawl.settings import CrawlSettings, has_budget
from whodoes.crawl.states import NOINDEX, Refusal, Role, State
from whodoes.model import Link

PROVIDER_PAGES = 5
"""The page budget for a provider's own site."""

_SITEMAP_NAME = re.compile(r"sitemap[^/]*\.(?:xml|txt)(?:\.gz)?$", re.IGNORECASE)
_FETCHED_OR_QUEUED = (State.FETCHED, State.DUPLICATE, State.QUEUED)
_NO_VALIDATORS = {"etag": None, "last_modified": None, "digest": 0}
_ROLE = select(boundaries.c.role).where(
    boundaries.c.run_id == bindparam("run"), boundaries.c.site_id == bindparam("site")
)


class RunSites:
    """Stores a run's sites in the `boundaries` table, and syncs a worker's `Scope` with it."""

    def __init__(
        self, run_id: int, settings: CrawlSettings, scope: Scope, frontier: Frontier
    ) -> None:
        self._run_id = run_id
        self._settings = settings
        self._scope = scope
        self._frontier = frontier
        self._this_run = boundaries.c.run_id == run_id

    def load(self, connection: Connection) -> None:
        """Reload the scope's sites from the catalog, where other workers may have changed them."""
        seeded = select(sites.c.name).join(boundaries).where(self._this_run, boundaries.c.seeds > 0)
        if (names := set(connection.scalars(seeded))) != self._scope.sites:
            self._scope.sites = names
            self._frontier.clear_cache()

    def begin(self, connection: Connection, seeds: Sequence[str]) -> None:
        """Queue the seeds, and requeue the URLs from earlier runs that are due for a retry."""
        self.add_seeds(connection, seeds, Role.SEED)
        allowed = {
            host.site_id
            for host in connection.execute(select(hosts.c.site_id, hosts.c.name))
            if any(pattern.names_host(host.name) for pattern in self._scope.allow)
        }
        for site_id in allowed:
            self._frontier.allow_site(connection, site_id)
        self._reopen(connection, allowed)
        settings = self._settings
        rules = settings.allow, settings.deny, settings.max_depth, settings.sitemaps
        limits = key_of(repr((sorted(self._scope.sites), rules)))
        if get_property(connection, "boundary") != limits:
            self._frontier.recheck_refused(connection)
            set_property(connection, "boundary", limits)

    def add_seeds(self, connection: Connection, seeds: Sequence[str], role: Role) -> None:
        """Add the seeds' sites to the run, and queue the seeds."""
        starts = [self._start_lead(connection, seed, role) for seed in seeds]
        site_ids = {self._add_site(connection, lead.link.url, role) for lead in starts}
        self.load(connection)
        self._frontier.add(connection, starts)
        self._reopen(connection, site_ids)

    def _start_lead(self, connection: Connection, seed: str, role: Role) -> FoundUrl:
        """Return where to start: a known permanent redirect's target, or else the seed itself."""
        lead = _seed_lead(seed)
        if not (chain := seed_chain(connection, seed)):
            return lead
        *redirects, end = chain
        unread = end.state not in _FETCHED_OR_QUEUED and role == Role.SEED
        if not (unread or self._settings.refresh or any(row.ask_again for row in redirects)):
            return replace(lead, link=Link(end.url))
        again = urls.c.id.in_([row.id for row in (chain if unread else redirects)])
        requeue(connection, again)
        connection.execute(update(urls).where(again).values(same_as=None))
        return lead

    def move(self, connection: Connection, site_id: int, target: str) -> None:
        """Follow a seed's redirect to another site.

        The old site is dropped unless it has other seeds.
        """
        here = self._this_run & (boundaries.c.site_id == site_id)
        row = connection.execute(select(boundaries).where(here)).first()
        if not row or not row.seeds or self._scope.is_forgotten(target):
            return
        if register_host(connection, target)[0] == site_id:
            return
        connection.execute(update(boundaries).where(here).values(seeds=row.seeds - 1))
        connection.execute(delete(boundaries).where(here, boundaries.c.seeds == 0))
        target_id = self._add_site(connection, target, Role(row.role))
        self.load(connection)
        self._reopen(connection, [target_id])

    def role(self, connection: Connection, site_id: int) -> Role | None:
        role = connection.scalar(_ROLE, {"run": self._run_id, "site": site_id})
        return Role(role) if role else None

    def _add_site(self, connection: Connection, url: str, role: Role) -> int:
        site_id, _ = register_host(connection, url)
        budget = self._settings.max_pages_per_site
        if role == Role.PROVIDER:
            stored = select(func.count()).select_from(pages.join(urls).join(hosts))
            stored = stored.where(hosts.c.site_id == site_id)
            used = 0 if self._settings.refresh else connection.execute(stored).scalar_one()
            budget = max(0, min(budget or PROVIDER_PAGES, PROVIDER_PAGES - used))
        statement = upsert(boundaries).values(
            run_id=self._run_id, site_id=site_id, role=role, seeds=1, budget=budget
        )
        more = {"seeds": boundaries.c.seeds + 1}
        connection.execute(
            statement.on_conflict_do_update(index_elements=["run_id", "site_id"], set_=more)
        )
        return site_id

    def _reopen(self, connection: Connection, site_ids: Collection[int]) -> None:
        """Unpark these sites' hosts, and requeue transient failures and pages due for a refresh."""
        if not site_ids:
            return
        chosen = among(hosts.c.site_id, site_ids)
        connection.execute(update(hosts).where(chosen).values(parked_until=None))
        run = connection.execute(select(runs).where(runs.c.id == self._run_id)).one()
        on_these_hosts = urls.c.host_id.in_(select(hosts.c.id).where(chosen))
        again = (urls.c.state == State.FAILED) & urls.c.ask_again
        if due_before := run.settings.get("due_before"):
            again |= (urls.c.state != State.REFUSED) & (urls.c.checked_at < due_before)
        if has_budget(self._settings):
            requeue(connection, on_these_hosts, urls.c.cause == Refusal.DRY)
        if self._settings.refresh:
            its_hosts = courses.c.host_id.in_(select(hosts.c.id).where(chosen))
            connection.execute(update(courses).where(its_hosts).values(barren_run=0))
        outdated = self._needs_reprocessing()
        on_site = pages.c.id.in_(select(urls.c.id).where(on_these_hosts))
        connection.execute(update(pages).where(outdated, on_site).values(_NO_VALIDATORS))
        again |= urls.c.id.in_(select(pages.c.id).where(outdated)) & urls.c.state.in_(
            _FETCHED_OR_QUEUED
        )
        requeue(connection, on_these_hosts, again, urls.c.checked_at < run.started_at)

    def _needs_reprocessing(self) -> ColumnElement[bool]:
        """Return a condition for stored pages that this run's settings may process differently."""
        obstacles = ["blocked"]
        if self._settings.render != "never":
            obstacles.append("needs a browser")
        if not self._settings.strict_noindex:
            return pages.c.obstacle.in_([*obstacles, NOINDEX])
        return pages.c.obstacle.in_(obstacles) | (pages.c.noindex & pages.c.body.is_not(None))


def seed_chain(connection: Connection, seed: str) -> list[Any]:
    """Return the rows of a seed and of the URLs that it redirects to; none for a new seed."""
    key = url_key(_seed_lead(seed).identity)
    url_id = connection.scalar(select(urls.c.id).where(urls.c.key == key))
    return follow_redirects(connection, url_id) if url_id else []


def _seed_lead(seed: str) -> FoundUrl:
    return FoundUrl(Link(seed), 0, FIRST, kind="sitemap" if _SITEMAP_NAME.search(seed) else "page")
