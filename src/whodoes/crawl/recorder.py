"""Recording the result of each request in the catalog: pages, redirects, sitemaps, failures."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import Connection, bindparam, select, update

from whodoes.catalog import Catalog
from whodoes.catalog.runs import Counts, add_counts
from whodoes.catalog.schema import pages, urls
from whodoes.catalog.sightings import PageRef, StoredRecords, mark_page_gone
from whodoes.catalog.sql import Now, read, write
from whodoes.crawl import stopping_rule, twins
from whodoes.crawl.frontier import (
    FIRST,
    FoundUrl,
    Frontier,
    ScoreLinks,
    follow_redirects,
    mark,
    strategy_score,
)
from whodoes.crawl.ids import drop_unused_sites
from whodoes.crawl.intake import Intake, PreparedPage, store_links
from whodoes.crawl.link_scoring import HostState, LinkScorer
from whodoes.crawl.member_lists import announces_list, is_document, listed_documents
from whodoes.crawl.normalise import url_key
from whodoes.crawl.run_sites import RunSites
from whodoes.crawl.sampling import Sample, requeue_skipped
from whodoes.crawl.scope import Scope
from whodoes.crawl.settings import CrawlSettings, has_budget
from whodoes.crawl.states import NO_HTTPS, Refusal, Role, State
from whodoes.crawl.strategies import Visited
from whodoes.crawl.strategies.classic import AboutPagesFirst
from whodoes.crawl.strategies.protocol import is_doubtful
from whodoes.crawl.tasks import Task, next_task
from whodoes.crawl.topic import ON_TOPIC
from whodoes.crawl.traps import Traps, staleness_after
from whodoes.extract.barriers import Barrier
from whodoes.fetch.sitemaps import Sitemap
from whodoes.model import Link
from whodoes.urls import host_of, origin_of, resolve, without_credentials

MAX_ATTEMPTS = 3
MAX_REDIRECTS = 10
MAX_SITEMAP_DEPTH = 3

_LOWEST_PRIORITY = -FIRST
_SITEMAP_PRIORITY = -1.0
"""The priority of sitemaps: below all pages, since links carry more signal than sitemap entries."""
_SITEMAP_LIKE = re.compile(r"sitemap|\.(?:xml|txt|gz)\b", re.IGNORECASE)
_FINISH = update(urls).where(urls.c.id == bindparam("url_id")).values(checked_at=Now())
_DEPTH = select(urls.c.depth).where(urls.c.id == bindparam("url_id"))
_here = urls.alias()
_SAME_BODY = (
    select(pages.c.id)
    .join(urls)
    .join(_here, (_here.c.id == bindparam("page")) & (_here.c.host_id == urls.c.host_id))
    .where(pages.c.digest == bindparam("digest"), urls.c.state == State.FETCHED)
    .limit(1)
)


class Recorder:
    """Stores results and queues new links.

    A method that takes a connection runs in one transaction.

    A `CrawlExtension` may override `prepare`, `conclude`, `next_task`, `observe` and `queue`.
    """

    def __init__(self, run_id: int, settings: CrawlSettings, scope: Scope, intake: Intake) -> None:
        self.frontier = Frontier(run_id, scope, settings.max_pages_per_site)
        self.run_sites = RunSites(run_id, settings, scope, self.frontier)
        self.scorer = LinkScorer(settings, intake.topic)
        self._run_id = run_id
        self._settings = settings
        self._scope = scope
        self._intake = intake
        self._traps = Traps()

    def prepare(self, catalog: Catalog) -> None:
        """Called once in a run, before any worker starts."""
        self.scorer.rescore_all(catalog)

    def conclude(self, catalog: Catalog) -> None:
        """Called once in a run, when all workers have ended."""
        with catalog.writing() as connection:
            drop_unused_sites(connection)

    def next_task(self, connection: Connection, host_id: int) -> Task | float | None:
        return next_task(connection, host_id)

    def observe(
        self,
        connection: Connection,
        task: Task,
        step: int,
        prepared: PreparedPage | None = None,
        stored: StoredRecords | None = None,
    ) -> Visited:
        """Describe a page, or a failed request for one, to the strategy."""
        return visited(task, step, prepared, stored)

    def queue(
        self,
        connection: Connection,
        task: Task,
        leads: Sequence[FoundUrl],
        judge: ScoreLinks | None = None,
    ) -> list[int]:
        """Add the URLs found by a task to the frontier."""
        return self.frontier.add(connection, leads, judge)

    def clear_caches(self) -> None:
        """Call after a rollback."""
        self.frontier.clear_cache()
        self._intake.stored_templates.clear()

    def refusal(self, task: Task) -> Refusal | None:
        """Return why a queued URL should be skipped, if it should.

        The scope and the trap statistics may have changed since it was queued.
        """
        known = task.digest is not None or self._scope.allows(task.url)
        if not known and self._traps.is_trap(task.url, task.staleness):
            return Refusal.TRAP
        limited = has_budget(self._settings)
        if not known and (refusal := stopping_rule.refusal(task, has_budget=limited)):
            return refusal
        if not known and Sample.load(task.sample).is_enough_for(task):
            return Refusal.SAMPLED
        refusal = self._scope.refusal(
            task.url, task.depth, sitemap=task.kind == "sitemap", as_list=True
        )
        is_hosted_elsewhere = task.kind == "sitemap" and self._scope.sitemaps
        return None if refusal == Refusal.OUTSIDE and is_hosted_elsewhere else refusal

    def duplicate(self, connection: Connection, task: Task, original: int) -> None:
        """Record, with no request, that another URL gives this page."""
        _finish(connection, task, State.DUPLICATE, same_as=original)

    def without_https(self, connection: Connection, task: Task, site_id: int) -> None:
        """Queue a seed's plain HTTP address in its place."""
        self.redirect(connection, task, site_id, task.url.replace("https", "http", 1))
        mark(connection, task.id, cause=NO_HTTPS)

    def refused(self, connection: Connection, task: Task, refusal: Refusal) -> None:
        mark(connection, task.id, state=State.REFUSED, cause=refusal)
        if refusal == Refusal.DRY and not self._settings.allow:
            stopping_rule.refuse_queue(connection, task.host_id)

    def page(
        self,
        connection: Connection,
        task: Task,
        site_id: int,
        prepared: PreparedPage,
        sitemaps: Sequence[str],
    ) -> None:
        """Store a page and queue its links. `sitemaps` are those that robots.txt names."""
        task, site_id = self.run_sites.narrow(connection, task, site_id, prepared.extraction)
        self.run_sites.widen(connection, task, site_id, prepared.extraction)
        stored = self._intake.store(connection, PageRef(site_id, task.id, self._run_id), prepared)
        has_new = bool(stored.new or stored.completed)
        stale = not has_new and self._traps.is_stale(site_id, prepared.extraction.text)
        original = None if has_new else self._original(connection, task, prepared)
        self._traps.observe(task.url, task.staleness, stale=stale)
        _finish(connection, task, State.DUPLICATE if original else State.FETCHED, same_as=original)
        if self._settings.max_depth is not None:  # another worker may have found a shorter path
            task = replace(task, depth=connection.execute(_DEPTH, {"url_id": task.id}).scalar_one())
        with self.scorer.host_state(connection, task.host_id) as host_state:
            page = self.observe(connection, task, host_state.pages, prepared, stored)
            self.scorer.learn(host_state, page)
            known = self.frontier.discovered
            if not prepared.nofollow:
                on_provider_site = (
                    self._settings.visit_providers
                    and self.run_sites.role(connection, site_id) == Role.PROVIDER
                )
                strategy = AboutPagesFirst() if on_provider_site else self.scorer.strategy
                judge = partial(self.scorer.score_links, strategy, page)
                ids = self.queue(connection, task, _leads(task, prepared, page, stale=stale), judge)
                store_links(connection, task.id, ids)
                if not on_provider_site:
                    self.scorer.rescore_some(
                        connection, host_state, task, productive=not page.barren
                    )
            found_new_urls = self.frontier.discovered > known
            stopping_rule.observe(
                host_state, task, barren=bool(page.barren), found_new_urls=found_new_urls
            )
            _count_in_sample(connection, host_state, task, prepared, stored)
        if task.depth == 0:
            self._queue_sitemaps(connection, task, site_id, sitemaps)
        if prepared.extraction.barrier == Barrier.STOPPED:  # the next run reads it to its end
            mark(connection, task.id, state=State.QUEUED, priority=_LOWEST_PRIORITY)
        add_counts(connection, self._run_id, stored.counts)  # last: workers contend for this row

    def _original(self, connection: Connection, task: Task, prepared: PreparedPage) -> int | None:
        """Return the stored page that this one duplicates: its canonical page, or an identical one.

        Not used for pages with new records, since listings often name page 1 as canonical.
        """
        if prepared.extraction.text and (
            twin := twins.detect(connection, task, prepared.row["text"])
        ):
            return twin
        canonical = prepared.extraction.canonical_url
        if canonical and canonical != task.url and not self._scope.refusal(canonical, 0):
            fetched = select(urls.c.id).where(urls.c.state == State.FETCHED, urls.c.id != task.id)
            if original := connection.scalar(fetched.where(urls.c.key == url_key(canonical))):
                return int(original)
        same = read(connection, _SAME_BODY, {"digest": prepared.row["digest"], "page": task.id})
        return int(same[0][0]) if same else None

    def unchanged(self, connection: Connection, task: Task) -> None:
        """Record that a page has not changed since it was last fetched."""
        original = connection.scalar(select(urls.c.same_as).where(urls.c.id == task.id))
        _finish(connection, task, State.DUPLICATE if original else State.FETCHED, same_as=original)
        add_counts(connection, self._run_id, Counts(pages=1))

    def redirect(
        self,
        connection: Connection,
        task: Task,
        site_id: int,
        target: str,
        *,
        permanent: bool = False,
    ) -> None:
        """Queue the target like any URL, so that scope, robots.txt and rate limits apply to it."""
        if task.hops >= MAX_REDIRECTS:
            self.failure(connection, task, "too many redirects")
            return
        if task.kind == "sitemap" and not _SITEMAP_LIKE.search(target):
            self.failure(connection, task, "no sitemap")  # many sites redirect any 404 to home
            return
        if task.depth == 0:
            self.run_sites.move(connection, site_id, target)
        hops = task.hops + 1
        link, priority = Link(target, task.anchor), FIRST + strategy_score(task.priority)
        inherited = task.staleness, task.kind, hops, task.barren, task.notes
        lead = FoundUrl(link, task.depth, priority, task.parent_id, *inherited)
        lead.sitemap_of = site_id if task.kind == "sitemap" else None
        lead.is_list = is_document(task.url) or announces_list(task.url, task.anchor)
        [target_id] = self.queue(connection, task, [lead])
        chain = follow_redirects(connection, target_id)
        columns = {"same_as": target_id, "cause": chain[0].cause}
        _finish(
            connection,
            task,
            State.REDIRECTED,
            ask_again=task.depth == 0 and not permanent,
            **columns,
        )
        if any(row.id == task.id for row in chain):
            # Some sites set a cookie or a session id and redirect back. Follow, up to the limit.
            again = {"state": State.QUEUED, "cause": None, "same_as": None, "hops": hops}
            mark(connection, target_id, url=without_credentials(target), **again)
        elif permanent and task.digest is not None and chain[0].state != State.REFUSED:
            mark_page_gone(connection, task.id)
        if chain[0].state != State.QUEUED:
            self._traps.observe(task.url, task.staleness, stale=True)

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
        """Record a failed request.

        A `transient` failure is retried in this run and the next, a `barred` (access denied) page
        only in the next.

        A page keeps its records unless it is `gone`.
        """
        attempts = task.attempts + 1
        if transient and attempts < MAX_ATTEMPTS:
            backoff = max(self._settings.delay, 0.5) * 2**attempts
            # After a second failure it goes last, so that broken pages cannot block a site.
            priority = task.priority if attempts == 1 else _LOWEST_PRIORITY
            retry = {"attempts": attempts, "priority": priority, "cause": cause}
            mark(connection, task.id, due_at=connection.scalar(select(Now() + backoff)), **retry)
            return
        _finish(connection, task, State.FAILED, cause=cause, ask_again=transient or barred)
        if gone and task.digest is not None:
            mark_page_gone(connection, task.id)
        self._traps.observe(task.url, task.staleness, stale=True)
        if task.kind == "page":
            with self.scorer.host_state(connection, task.host_id) as host_state:
                self.scorer.learn(host_state, self.observe(connection, task, host_state.pages))
                stopping_rule.observe(host_state, task, barren=True, found_new_urls=False)
            add_counts(connection, self._run_id, Counts(failures=1))

    def _queue_sitemaps(
        self, connection: Connection, seed: Task, site_id: int, named: Sequence[str]
    ) -> None:
        """Queue a site's sitemaps as if its seed linked to them."""
        if self.run_sites.role(connection, site_id) == Role.SEED:
            origin, part = origin_of(seed.url), self._scope.part_of(seed.url)
            found = filter(None, (resolve(origin, url) for url in named or ["/sitemap.xml"]))
            leads = [
                FoundUrl(
                    Link(url), 1, _SITEMAP_PRIORITY, seed.id, kind="sitemap", sitemap_of=site_id
                )
                for url in found
                # A shared host's robots.txt speaks for the platform, and not for a tenant.
                if "/" not in part or self._scope.part_of(url) == part
            ]
            self.queue(connection, seed, leads)

    def sitemap(self, connection: Connection, task: Task, site_id: int, sitemap: Sitemap) -> None:
        """Queue a sitemap's pages and nested sitemaps."""
        leads = [FoundUrl(Link(url), task.depth + 1, 0, task.id, barren=1) for url in sitemap.pages]
        if task.hops < MAX_SITEMAP_DEPTH:
            leads += [
                FoundUrl(
                    *(Link(url), 1, _SITEMAP_PRIORITY, task.id),
                    kind="sitemap",
                    hops=task.hops + 1,
                    sitemap_of=site_id if self._may_name_sitemap(task, url) else None,
                )
                for url in sitemap.sitemaps
            ]
        with self.scorer.host_state(connection, task.host_id) as host_state:
            judge = partial(self.scorer.score_links, self.scorer.strategy, None)
            known = self.frontier.discovered
            self.queue(connection, task, leads, judge)
            if self.frontier.discovered > known:
                host_state.barren_run = 0  # it may lead to a different part of the site
        _finish(connection, task, State.FETCHED)

    def _may_name_sitemap(self, index: Task, url: str) -> bool:
        return host_of(url) == host_of(index.url) or self._scope.contains(index.url)


def visited(
    task: Task, step: int, prepared: PreparedPage | None = None, stored: StoredRecords | None = None
) -> Visited:
    """Build the strategy's view of a fetched page, or of a failed request."""
    common = task.url, task.depth, step, strategy_score(task.priority), task.notes
    if not prepared or not stored:
        return Visited(*common, barren=task.barren + 1)
    good = stored.new or stored.completed or prepared.row["topic"] >= ON_TOPIC
    found = [(record, bool(answer.matched)) for record, answer in prepared.records]
    return Visited(
        *common,
        barren=0 if good else task.barren + 1,
        topic=prepared.row["topic"],
        records=len(found),
        matched=sum(matched for _, matched in found),
        new_records=len(stored.new),
        new_matched=sum(bool(find.answer.matched) for find in stored.new),
        completed=sum(bool(find.answer.matched) for find in stored.completed),
        link_count=len(prepared.extraction.links),
        prose=len(prepared.extraction.opening),
        next_url=prepared.extraction.next_url,
        is_company=any(record.kind == "company" for record, _ in found),
        is_doubtful=bool(stored.new) and is_doubtful([record for record, _ in found]),
        profiles={
            record.profile_url: matched if matched or record.description else None
            for record, matched in found
            if record.profile_url
        },
        vector=prepared.vector,
    )


def _count_in_sample(
    connection: Connection,
    host_state: HostState,
    task: Task,
    prepared: PreparedPage,
    stored: StoredRecords,
) -> None:
    if (sample := Sample.load(host_state.sample)).is_off:
        return
    is_on_topic = prepared.row["topic"] >= ON_TOPIC
    adds = bool(stored.new) or stored.adds_contacts
    sample.observe(task, prepared.extraction, is_on_topic=is_on_topic, adds=adds)
    host_state.sample = sample.dump()
    if sample.is_off:
        requeue_skipped(connection, task.host_id)


def _leads(task: Task, prepared: PreparedPage, page: Visited, *, stale: bool) -> list[FoundUrl]:
    links = [*prepared.extraction.links, *prepared.extraction.searches]
    if page.next_url and all(link.url != page.next_url for link in links):
        links.append(Link(page.next_url))
    lists = listed_documents(links, prepared.extraction.title, is_company=page.is_company)
    return [
        FoundUrl(
            link,
            task.depth + 1,
            parent_id=task.id,
            staleness=staleness_after(task.url, task.staleness, link.url) if stale else 0,
            barren=page.barren,
            rescore=link.url == page.next_url,
            is_list=link.url in lists,
        )
        for link in links
        if not link.nofollow
    ]


def _finish(connection: Connection, task: Task, state: State, **values: object) -> None:
    cleared = {"cause": None, "same_as": None, "attempts": 0, "ask_again": False}
    write(connection, _FINISH, {"url_id": task.id, "state": state, **cleared, **values})
