"""A crawl of businesses' own sites: the given page, the front page, and a few telling ones.

After each request one more page is chosen from what the catalog holds, so a visit resumes exactly,
and reads the same few pages of a site that was once crawled whole.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, select, update

from whodoes.catalog.pages import unpack_links
from whodoes.catalog.schema import boundaries, hosts, is_queued, pages, records, sites, urls
from whodoes.catalog.sightings import has_records
from whodoes.catalog.sql import Now, among
from whodoes.crawl.company_pages import PageLink, choose_page
from whodoes.crawl.frontier import FIRST, FoundUrl, Frontier, follow_redirects, mark, requeue
from whodoes.crawl.intake import Intake, PreparedPage
from whodoes.crawl.member_lists import is_document
from whodoes.crawl.recorder import Recorder
from whodoes.crawl.run_sites import RunSites, seed_chain
from whodoes.crawl.scope import Scope
from whodoes.crawl.settings import CrawlSettings
from whodoes.crawl.site_names import default_site
from whodoes.crawl.states import NO_HTTPS, Refusal, Role, State
from whodoes.crawl.tasks import Task
from whodoes.extract import Extraction
from whodoes.extract.models import fitted_models
from whodoes.extract.site.owner import choose_owner, mentions
from whodoes.extract.site.placeholders import Placeholder, find_placeholder, is_domain_market
from whodoes.extract.values.websites import is_platform
from whodoes.fetch.response import Cause
from whodoes.fetch.sitemaps import Sitemap
from whodoes.model import Link
from whodoes.urls import host_of, origin_of, site_of

MAX_REQUESTS = 9
"""No page is added to a site's visit after so many requests, with robots.txt and redirects."""
ON_A_PLATFORM = "it leads to a page on "
"""The start of the `cause` of a website that redirects to a social network or the like."""

_ANSWERED = (State.FETCHED, State.DUPLICATE)
_UNANSWERED = (Cause.DNS, Cause.TLS, Cause.CONNECTION)
_PENDING = is_queued & (urls.c.priority >= FIRST / 2)


class OwnSiteRecorder(Recorder):
    """Fetches only what it has chosen. Other links are queued, for a crawl that may follow."""

    def __init__(
        self, run_id: int, settings: CrawlSettings, scope: Scope, intake: Intake, *, since: float
    ) -> None:
        """What was requested before the time `since` is requested again."""
        super().__init__(run_id, settings, scope, intake)
        self.frontier = Frontier(run_id, scope, site_budget=0)
        self.run_sites = RunSites(run_id, settings, scope, self.frontier)
        self._since = since

    def begin(self, connection: Connection, websites: Sequence[str]) -> None:
        starts = []
        for website in websites:
            chain = seed_chain(connection, website)
            due = next((row for row in chain if not self._is_checked(row)), None)
            if due and due.host_id:
                self._want(connection, due.id)
            starts.append((due or chain[-1]).url if chain else website)
        self.run_sites.add_seeds(connection, starts, Role.WEBSITE)
        ours = select(boundaries.c.site_id).where(boundaries.c.run_id == self._run_id)
        for site_id in connection.scalars(ours).all():
            self._advance(connection, site_id)

    def try_with_www(self, connection: Connection, websites: Sequence[str]) -> dict[str, str]:
        """Start again with "www." where a bare domain has not answered. Return those addresses."""
        others = {}
        for website in websites:
            end = next(iter(seed_chain(connection, website)[-1:]), None)
            if not end or end.state != State.QUEUED or host_of(end.url) != site_of(end.url):
                continue
            reason = connection.scalar(select(hosts.c.parked_reason).filter_by(id=end.host_id))
            is_named = host_of(end.url) == host_of(website) and host_of(website)[-1].isalpha()
            if is_named and any(cause in (reason or "") for cause in _UNANSWERED):
                failed = {"state": State.FAILED, "cause": reason, "ask_again": True}
                mark(connection, end.id, checked_at=connection.scalar(select(Now())), **failed)
                others[website] = website.replace("//", "//www.", 1)
        if others:
            self.begin(connection, list(others.values()))
        return others

    def next_task(self, connection: Connection, host_id: int) -> Task | float | None:
        task = super().next_task(connection, host_id)
        if isinstance(task, Task) and task.priority >= FIRST / 2:
            return replace(task, has_twin=False)  # the copy on its twin host may be old
        retried = select(urls.c.id).where(urls.c.host_id == host_id, _PENDING).limit(1)
        if connection.scalar(retried):
            return 0.25
        # If the site's last wanted page is on a host that has failed, no commit will close its
        # budget. So a page that is not wanted is handed out, whose refusal does.
        site_id = connection.execute(select(hosts.c.site_id).filter_by(id=host_id)).scalar_one()
        is_open = select(boundaries.c.site_id).where(self._of(site_id)).filter_by(budget=None)
        is_stuck = connection.scalar(is_open) and not connection.scalar(_waiting(site_id))
        return task if is_stuck else None

    def refusal(self, task: Task) -> Refusal | None:
        if task.priority < FIRST / 2:
            return Refusal.DRY
        return self._scope.refusal(task.url, task.depth, as_list=True)

    def page(
        self,
        connection: Connection,
        task: Task,
        site_id: int,
        prepared: PreparedPage,
        sitemaps: Sequence[str],
    ) -> None:
        is_start = task.depth == 0 or task.url == f"{origin_of(task.url)}/"
        if is_start and (found := self._placeholder(connection, task, site_id, prepared)):
            self.failure(connection, task, found, barred=True)
            return
        super().page(connection, task, site_id, prepared, sitemaps)
        self._go_on(connection, task)

    def redirect(
        self,
        connection: Connection,
        task: Task,
        site_id: int,
        target: str,
        *,
        permanent: bool = False,
    ) -> None:
        leaves = task.depth == 0 and site_of(target) != site_of(task.url)
        if leaves and is_domain_market(target):
            self.failure(connection, task, Placeholder.PARKED, barred=True)
        elif leaves and is_platform(target) and not is_platform(task.url):
            self.failure(connection, task, ON_A_PLATFORM + site_of(target), barred=True)
        else:
            super().redirect(connection, task, site_id, target, permanent=permanent)
            for row in follow_redirects(connection, task.id)[1:2]:
                if row.host_id and (task.depth == 0 or _site_of(connection, row.id) == site_id):
                    if row.state != State.QUEUED and not self._is_checked(row):
                        self._want(connection, row.id)
                    self._advance(connection, _site_of(connection, row.id))
            self._go_on(connection, task)

    def failure(
        self,
        connection: Connection,
        task: Task,
        cause: str,
        *,
        transient: bool = False,
        barred: bool = False,
        gone: bool = False,
    ) -> None:
        is_retried = transient and cause not in tuple(Placeholder)
        barred = barred or transient
        super().failure(connection, task, cause, transient=is_retried, barred=barred, gone=gone)
        mark(connection, task.id, priority=FIRST)
        self._go_on(connection, task)

    def unchanged(self, connection: Connection, task: Task) -> None:
        super().unchanged(connection, task)
        self._go_on(connection, task)

    def refused(self, connection: Connection, task: Task, refusal: Refusal) -> None:
        if refusal != Refusal.DRY:
            super().refused(connection, task, refusal)
        self._go_on(connection, task)

    def sitemap(self, connection: Connection, task: Task, site_id: int, sitemap: Sitemap) -> None:
        self.failure(connection, task, Refusal.NOT_A_PAGE)

    def _placeholder(
        self, connection: Connection, task: Task, site_id: int, prepared: PreparedPage
    ) -> Placeholder | None:
        """A page that has lost its business and shows no other is a notice, whatever it says."""
        page = prepared.extraction
        if found := find_placeholder(page):
            return found
        if task.digest is None or prepared.records or not has_records(connection, task.id):
            return None
        known = select(records.c.name).where(records.c.site_id == site_id, ~records.c.vanished)
        return None if _has_owner(page, connection.scalars(known).all()) else Placeholder.DOWN

    def _go_on(self, connection: Connection, task: Task) -> None:
        """A page may have turned out to be a tenant's, and so have left its host's site."""
        before = select(hosts.c.site_id).where(hosts.c.id == task.host_id)
        for site_id in {connection.execute(before).scalar_one(), _site_of(connection, task.id)}:
            self._advance(connection, site_id)

    def _advance(self, connection: Connection, site_id: int) -> None:
        """Have a page of the site wait to be fetched, or else close its budget."""
        waiting = _waiting(site_id)
        # A start on another host, which may never answer, holds nothing up.
        is_busy = connection.scalar(waiting.where(urls.c.depth > 0))
        if not is_busy and (chosen := self._choose(connection, site_id)):
            self._want(connection, chosen)
        budget = None if connection.scalar(waiting) else 0
        connection.execute(update(boundaries).where(self._of(site_id)).values(budget=budget))

    def _of(self, site_id: int) -> ColumnElement[bool]:
        return (boundaries.c.run_id == self._run_id) & (boundaries.c.site_id == site_id)

    def _choose(self, connection: Connection, site_id: int) -> int | None:
        asked = requested_since(connection, site_id, self._since)
        read = [row for row in asked if row.state in _ANSWERED]
        starts = [row for row in asked if row.depth == 0 and row.state != State.REDIRECTED]
        if not (starts := [row for row in starts if not row.ask_again]):
            return None
        made = [row.url for row in asked if row.cause != NO_HTTPS]
        if len(made) + len(set(map(origin_of, made))) - len(starts) + 1 >= MAX_REQUESTS:
            return None
        name = connection.execute(select(sites.c.name).where(sites.c.id == site_id)).scalar_one()
        front = f"{origin_of(starts[0].url)}/"
        if "/" not in name and default_site(front) == default_site(starts[0].url):
            [front_id] = self.frontier.add(connection, [FoundUrl(Link(front), 1, 1, starts[0].id)])
            row = follow_redirects(connection, front_id)[0]
            if row.state == State.QUEUED and row.depth == 0 and row.priority >= FIRST:
                return None  # it is a start too, and comes next
            if not self._is_checked(row) and row.state != State.REFUSED:
                return front_id
        if not read:
            return None
        homes = [row for row in read if row.depth == 0 or row.url == front] or read
        links = self._links(connection, site_id, read, {row.id for row in homes})
        done = [PageLink(row.id, row.url, row.anchor) for row in read if row not in homes]
        return choose_page(links, done, homes[0].url)

    def _links(
        self, connection: Connection, site_id: int, read: Sequence[Row[Any]], homes: set[int]
    ) -> list[PageLink]:
        """Return the links from the pages read that stay on their site, in the pages' order."""
        from_home: dict[int, bool] = {}
        for page in sorted(read, key=lambda row: row.id not in homes):
            for key in unpack_links(page.links or b""):
                from_home.setdefault(key, page.id in homes)
        query = select(urls).join(hosts).where(among(urls.c.id, from_home))
        query = query.where(hosts.c.site_id == site_id, urls.c.state != State.REFUSED)
        query = query.where(hosts.c.parked_until.is_(None))
        found = {row.id: row for row in connection.execute(query) if not self._is_checked(row)}
        own = {default_site(row.url) for row in read}
        return [
            PageLink(key, row.url, row.anchor, is_from_home, row.checked_at is not None)
            for key, is_from_home in from_home.items()
            if (row := found.get(key)) and default_site(row.url) in own
            if not is_document(row.url)
        ]

    def _is_checked(self, row: Row[Any]) -> bool:
        return bool((row.checked_at or 0) >= self._since and row.state != State.QUEUED)

    def _want(self, connection: Connection, url_id: int) -> None:
        requeue(connection, urls.c.id == url_id)
        mark(connection, url_id, priority=FIRST, same_as=None)


def requested_since(connection: Connection, site_id: int, since: float) -> Sequence[Row[Any]]:
    """Return the rows of a site's URLs that were requested since a time, with their links."""
    query = select(urls, pages.c.links, pages.c.obstacle).select_from(
        urls.join(hosts).outerjoin(pages)
    )
    query = query.where(hosts.c.site_id == site_id, urls.c.checked_at >= since, ~is_queued)
    return connection.execute(query.order_by(urls.c.depth, urls.c.id)).all()


def _waiting(site_id: int) -> Select[int]:
    """Select a page of a site that is wanted, and can be fetched."""
    answering = select(hosts.c.id).where(hosts.c.site_id == site_id, hosts.c.parked_until.is_(None))
    return select(urls.c.id).where(urls.c.host_id.in_(answering), _PENDING).limit(1)


def _site_of(connection: Connection, url_id: int) -> int:
    query = select(hosts.c.site_id).join(urls).where(urls.c.id == url_id)
    return int(connection.execute(query).scalar_one())


def _has_owner(page: Extraction, known: Sequence[str]) -> bool:
    if not (evidence := page.evidence):
        return False
    is_plain = choose_owner([evidence.names], fitted_models()).is_plain
    return is_plain or bool(evidence.contacts) or any(mentions(evidence, name) for name in known)
