"""The set of sites that a run crawls: built from its seeds, and updated when a seed redirects."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, delete, exists, func, select, update

from whodoes.catalog.digests import key_of
from whodoes.catalog.properties import get_property, set_property
from whodoes.catalog.runs import strict_sites
from whodoes.catalog.schema import boundaries, courses, hosts, pages, robots, runs, sites, urls
from whodoes.catalog.sql import among, upsert
from whodoes.crawl import sampling
from whodoes.crawl.frontier import FIRST, FoundUrl, Frontier, follow_redirects, requeue
from whodoes.crawl.ids import assign, other_seeds, register_host, stored_site
from whodoes.crawl.normalise import url_key
from whodoes.crawl.scope import Scope
from whodoes.crawl.seeds import SchemeGuessed
from whodoes.crawl.settings import CrawlSettings, has_budget
from whodoes.crawl.site_extent import continuations, tenant_site
from whodoes.crawl.site_names import default_site, enclosing_names, folder_site
from whodoes.crawl.states import NO_HTTPS, NOINDEX, Refusal, Role, State
from whodoes.crawl.tasks import Task
from whodoes.extract import Extraction
from whodoes.extract.barriers import Barrier
from whodoes.extract.capture import CAPTURE_TYPE
from whodoes.model import Link
from whodoes.urls import origin_of, site_of

PROVIDER_PAGES = 5
"""The page budget for a provider's own site."""

_SITEMAP_NAME = re.compile(r"//[^/]*/.*(?:sitemap.*\.(?:xml|txt)(?:\.gz)?|\.xml\.gz)(?:\?|$)", re.I)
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
        by_own_name = exists().where(hosts.c.site_id == sites.c.id, hosts.c.covers == "")
        seeded = select(sites.c.name, by_own_name).select_from(sites.join(boundaries))
        rows = connection.execute(seeded.where(self._this_run, boundaries.c.seeds > 0)).all()
        covering = select(hosts.c.covers, sites.c.name).join_from(hosts, sites)
        assigned = {
            row[0]: row[1] for row in connection.execute(covering.where(hosts.c.covers > ""))
        }
        scope = self._scope
        loaded = {row[0] for row in rows}, {row[0] for row in rows if row[1]}, assigned
        if loaded != (scope.sites, scope.domains, scope.assigned):
            scope.sites, scope.domains, scope.assigned = loaded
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
        wanted = [lead.link.url for lead in starts if not self._scope.is_forgotten(lead.link.url)]
        site_ids = {self._add_site(connection, url, role) for url in wanted}
        self.load(connection)
        self._frontier.add(connection, starts)
        self._reopen(connection, site_ids)

    def _start_lead(self, connection: Connection, seed: str, role: Role) -> FoundUrl:
        """Return where to start: a known permanent redirect's target, or else the seed itself."""
        lead = _seed_lead(seed)
        if not (chain := seed_chain(connection, seed)):
            return lead
        if chain[0].cause == NO_HTTPS and self._stays_on_http(seed):
            return self._start_lead(connection, chain[1].url, role)
        *redirects, end = chain
        unread = end.state not in _FETCHED_OR_QUEUED and role == Role.SEED
        if not (unread or self._settings.refresh or any(row.ask_again for row in redirects)):
            return replace(lead, link=Link(end.url))
        again = urls.c.id.in_([row.id for row in (chain if unread else redirects)])
        if end.cause == Refusal.ROBOTS and unread:
            its_rules = robots.c.origin == origin_of(end.url)
            connection.execute(update(robots).where(its_rules).values(fetched_at=0))
        requeue(connection, again, urls.c.host_id.is_not(None))  # the frontier places the others
        connection.execute(update(urls).where(again).values(same_as=None))
        return lead

    def _stays_on_http(self, seed: str) -> bool:
        """A refresh repeats a stored seed, which no longer shows that it had no scheme."""
        has_secrets = self._settings.fetch.headers or "@" in seed
        return (isinstance(seed, SchemeGuessed) or self._settings.refresh) and not has_secrets

    def narrow(
        self, connection: Connection, task: Task, site_id: int, page: Extraction
    ) -> tuple[Task, int]:
        """Give a new seed a site of its own, if its page is that of a tenant of a shared host."""
        if task.depth or task.digest is not None or "/" not in next(enclosing_names(task.url)):
            return task, site_id
        site = tenant_site(task.url, page, other_seeds(connection, task.url))
        front = select(urls.c.same_as).where(urls.c.key == url_key(f"{origin_of(task.url)}/"))
        if not site or "/" in stored_site(connection, task.url):
            return task, site_id
        if (target := connection.scalar(front)) and any(
            row.id == task.id for row in follow_redirects(connection, target)
        ):
            return task, site_id  # the host's front page leads here, so the host is all its own
        own_id, host_id = assign(connection, task.url, site, site)
        self.move(connection, site_id, task.url)
        self._frontier.allow_site(connection, own_id)
        self.load(connection)
        return replace(task, host_id=host_id), own_id

    def widen(self, connection: Connection, task: Task, site_id: int, page: Extraction) -> None:
        """Add to a site the other parts of its domain in which its listing or its menu goes on."""
        if site_of(task.url) in self._scope.domains:
            return
        for url in continuations(task.url, page):
            if self._scope.refusal(url, 0) != Refusal.OUTSIDE:
                continue
            if self.role(connection, site_id) != Role.SEED:
                return
            other = select(sites.c.id).where(sites.c.name == stored_site(connection, url))
            same_host = default_site(url) == default_site(task.url).partition("/")[0]
            covers = (
                folder_site(url) if same_host or connection.scalar(other) else default_site(url)
            )
            if covers not in self._scope.assigned:
                site = select(sites.c.name).where(sites.c.id == site_id)
                assign(connection, url, connection.execute(site).scalar_one(), covers)
                self.load(connection)

    def move(self, connection: Connection, site_id: int, target: str) -> None:
        """Follow a seed's redirect to another site.

        The old site is dropped unless it has other seeds.
        """
        here = self._this_run & (boundaries.c.site_id == site_id)
        row = connection.execute(select(boundaries).where(here)).first()
        if not row or not row.seeds or self._scope.is_forgotten(target):
            return
        if register_host(connection, target, self._scope.domains)[0] == site_id:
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
            is_asked = (urls.c.state != State.REFUSED) & urls.c.cause.is_distinct_from(NO_HTTPS)
            again |= is_asked & (urls.c.checked_at < due_before)
        _ask_robots_again(connection, on_these_hosts, run.started_at)
        if has_budget(self._settings):
            requeue(connection, on_these_hosts, urls.c.cause == Refusal.DRY)
        if self._settings.refresh:
            its_hosts = courses.c.host_id.in_(select(hosts.c.id).where(chosen))
            connection.execute(update(courses).where(its_hosts).values(barren_run=0))
        sampling.reopen(connection, chosen, refresh=self._settings.refresh)
        outdated = self._needs_reprocessing(connection)
        on_site = pages.c.id.in_(select(urls.c.id).where(on_these_hosts))
        connection.execute(update(pages).where(outdated, on_site).values(_NO_VALIDATORS))
        again |= urls.c.id.in_(select(pages.c.id).where(outdated)) & urls.c.state.in_(
            _FETCHED_OR_QUEUED
        )
        requeue(connection, on_these_hosts, again, urls.c.checked_at < run.started_at)

    def _needs_reprocessing(self, connection: Connection) -> ColumnElement[bool]:
        """Return a condition for stored pages that this run's settings may process differently."""
        due: ColumnElement[bool] = pages.c.obstacle == "blocked"
        if self._settings.allow:  # which may now cover the host of a frame
            due |= pages.c.obstacle.startswith(Barrier.OUTSIDE)
        if self._settings.render != "never":
            is_rendered = pages.c.content_type.startswith(CAPTURE_TYPE)
            in_browser = "needs a browser", Barrier.SCRIPT, Barrier.FAILED, Barrier.ROBOTS
            due |= pages.c.obstacle.in_(in_browser) | pages.c.obstacle.startswith(Barrier.OUTSIDE)
            # A start page may grow on scrolling with no sign of it in its markup.
            unscripted = select(runs.c.id).where(runs.c.settings["render"].as_string() == "never")
            is_start = pages.c.id.in_(select(urls.c.id).where(urls.c.depth == 0))
            is_untried = is_start & pages.c.run_id.in_(unscripted)
            due |= ((pages.c.obstacle == Barrier.UNKNOWN) | is_untried) & ~is_rendered
        if self._settings.strict_noindex:
            return due | (pages.c.noindex & pages.c.body.is_not(None))
        dropped = pages.c.obstacle == NOINDEX
        if self._settings.refresh and (strict := strict_sites(connection)):
            theirs = select(urls.c.id).join_from(urls, hosts).where(among(hosts.c.site_id, strict))
            dropped &= pages.c.id.not_in(theirs)
        return due | dropped


def _ask_robots_again(connection: Connection, chosen: ColumnElement[bool], before: float) -> None:
    """Have an earlier run's robots.txt read again wherever it forbade something.

    One queued URL is enough: if the rules have changed, all the others are queued too.
    """
    banned = select(func.min(urls.c.id)).where(chosen, urls.c.cause == Refusal.ROBOTS)
    samples = select(urls.c.id, urls.c.url).where(urls.c.id.in_(banned.group_by(urls.c.host_id)))
    for url_id, url in connection.execute(samples).all():
        old = (robots.c.origin == origin_of(url)) & (robots.c.fetched_at < before)
        if connection.execute(update(robots).where(old).values(fetched_at=0)).rowcount:
            requeue(connection, urls.c.id == url_id)


def seed_chain(connection: Connection, seed: str) -> list[Any]:
    """Return the rows of a seed and of the URLs that it redirects to; none for a new seed."""
    key = url_key(_seed_lead(seed).identity)
    url_id = connection.scalar(select(urls.c.id).where(urls.c.key == key))
    return follow_redirects(connection, url_id) if url_id else []


def _seed_lead(seed: str) -> FoundUrl:
    return FoundUrl(Link(seed), 0, FIRST, kind="sitemap" if _SITEMAP_NAME.search(seed) else "page")
