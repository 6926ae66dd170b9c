"""What each kind of answer does to the catalog. Each method runs inside one transaction."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import Connection, bindparam, select, update

from whodoes.catalog import Catalog
from whodoes.catalog.dialect import Now
from whodoes.catalog.direct import write
from whodoes.catalog.runs import Counts, add_counts
from whodoes.catalog.schema import pages, urls
from whodoes.catalog.sightings import PageRef, StoredRecords, retire_page
from whodoes.crawl import stopping_rule as drought
from whodoes.crawl.boundary import Boundary
from whodoes.crawl.frontier import FIRST, Frontier, Judge, Lead, follow_redirects, mark, own_score
from whodoes.crawl.intake import Intake, PreparedPage, store_links
from whodoes.crawl.normalise import url_key
from whodoes.crawl.scope import Scope
from whodoes.crawl.settings import CrawlSettings, has_budget
from whodoes.crawl.states import Refusal, Role, State
from whodoes.crawl.steering import Steering
from whodoes.crawl.strategies import Visited
from whodoes.crawl.strategies.classic import AboutItself
from whodoes.crawl.strategies.protocol import is_doubtful
from whodoes.crawl.tasks import Task, next_task
from whodoes.crawl.topic import ON_TOPIC
from whodoes.crawl.traps import Traps, staleness_after
from whodoes.fetch.sitemaps import Sitemap
from whodoes.model import Link
from whodoes.urls import origin_of, resolve, without_credentials

MAX_ATTEMPTS = 3
MAX_REDIRECTS = 10
MAX_SITEMAP_DEPTH = 3

_LAST = -FIRST
_SITEMAP = -1.0
"""A sitemap is read only when no page is left: a link says more about its target."""
_SITEMAP_LIKE = re.compile(r"sitemap|\.(?:xml|txt|gz)\b", re.IGNORECASE)
_DONE = update(urls).where(urls.c.id == bindparam("url_id")).values(checked_at=Now())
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
    """A `CrawlExtension` overrides the five methods from `prepare` to `queue`."""

    def __init__(self, run_id: int, settings: CrawlSettings, scope: Scope, intake: Intake) -> None:
        self.frontier = Frontier(run_id, scope, settings.max_pages_per_site)
        self.boundary = Boundary(run_id, settings, scope, self.frontier)
        self.steering = Steering(settings, intake.topic)
        self._run_id = run_id
        self._settings = settings
        self._scope = scope
        self._intake = intake
        self._traps = Traps()

    def prepare(self, catalog: Catalog) -> None:
        """Called once in a run, before any worker starts."""
        self.steering.reorder(catalog)

    def conclude(self, catalog: Catalog) -> None:
        """Called once in a run, when all workers have ended."""

    def next_task(self, connection: Connection, host_id: int) -> Task | float | None:
        return next_task(connection, host_id)

    def observe(
        self,
        connection: Connection,
        task: Task,
        step: int,
        reading: PreparedPage | None = None,
        harvest: StoredRecords | None = None,
    ) -> Visited:
        """Describe a page, or a failed request for one, to the strategy."""
        return visited(task, step, reading, harvest)

    def queue(
        self, connection: Connection, task: Task, leads: Sequence[Lead], judge: Judge | None = None
    ) -> list[int]:
        """Add the URLs that a task led to."""
        return self.frontier.add(connection, leads, judge)

    def forget(self) -> None:
        """For when a transaction has been rolled back."""
        self.frontier.forget()
        self._intake.stored_templates.clear()

    def refusal(self, task: Task) -> Refusal | None:
        """Judge a queued URL again: the boundary, or what we know of the site, may have changed."""
        known = task.digest is not None or self._scope.allows(task.url)
        if not known and self._traps.is_trap(task.url, task.staleness):
            return Refusal.TRAP
        limited = has_budget(self._settings)
        if not known and (refusal := drought.refusal(task, has_budget=limited)):
            return refusal
        return self._scope.refusal(task.url, task.depth, sitemap=task.kind == "sitemap")

    def refused(self, connection: Connection, task: Task, refusal: Refusal) -> None:
        mark(connection, task.id, state=State.REFUSED, cause=refusal)
        if refusal == Refusal.DRY and not self._settings.allow:
            drought.give_up(connection, task.host_id)

    def page(
        self,
        connection: Connection,
        task: Task,
        site_id: int,
        reading: PreparedPage,
        sitemaps: Sequence[str],
    ) -> None:
        """Store a page and queue its links. `sitemaps` are those that robots.txt names."""
        harvest = self._intake.store(connection, PageRef(site_id, task.id, self._run_id), reading)
        fruitful = bool(harvest.new or harvest.completed)
        stale = not fruitful and self._traps.is_stale(site_id, reading.extraction.text)
        original = None if fruitful else self._original(connection, task, reading)
        self._traps.observe(task.url, task.staleness, stale=stale)
        _done(connection, task, State.DUPLICATE if original else State.FETCHED, same_as=original)
        if self._settings.max_depth is not None:  # another host may have shown a shorter way since
            task = replace(task, depth=connection.execute(_DEPTH, {"url_id": task.id}).scalar_one())
        with self.steering.course(connection, task.host_id) as course:
            page = self.observe(connection, task, course.pages, reading, harvest)
            self.steering.learn(course, page)
            known = self.frontier.discovered
            if not reading.nofollow:
                visiting = (
                    self._settings.visit_providers
                    and self.boundary.role(connection, site_id) == Role.PROVIDER
                )
                strategy = AboutItself() if visiting else self.steering.strategy
                judge = partial(self.steering.judge, strategy, page)
                ids = self.queue(connection, task, _leads(task, reading, page, stale=stale), judge)
                store_links(connection, task.id, ids)
                if not visiting:
                    self.steering.reconsider(connection, course, task, paid=not page.barren)
            leads_on = self.frontier.discovered > known
            drought.observe(course, task, barren=bool(page.barren), leads_on=leads_on)
        if task.depth == 0:
            self._queue_sitemaps(connection, task, site_id, sitemaps or ["/sitemap.xml"])
        add_counts(connection, self._run_id, harvest.counts)  # last: all workers want this row

    def _original(self, connection: Connection, task: Task, reading: PreparedPage) -> int | None:
        """Return the stored page that this one repeats: its canonical page, or one of equal bytes.

        Listings often name their first page as canonical, so new records outrank the claim.
        """
        canonical = reading.extraction.canonical_url
        if canonical and not self._scope.refusal(canonical, 0):
            fetched = select(urls.c.id).where(urls.c.state == State.FETCHED, urls.c.id != task.id)
            if original := connection.scalar(fetched.where(urls.c.key == url_key(canonical))):
                return int(original)
        same: int | None = connection.scalar(
            _SAME_BODY, {"digest": reading.row["digest"], "page": task.id}
        )
        return same

    def unchanged(self, connection: Connection, task: Task) -> None:
        original = connection.scalar(select(urls.c.same_as).where(urls.c.id == task.id))
        _done(connection, task, State.DUPLICATE if original else State.FETCHED, same_as=original)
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
        """Queue the target like any URL, so that boundary, robots.txt and pace all apply to it."""
        if task.hops >= MAX_REDIRECTS:
            self.failure(connection, task, "too many redirects")
            return
        if task.kind == "sitemap" and not _SITEMAP_LIKE.search(target):
            self.failure(connection, task, "no sitemap")  # many sites send every miss home
            return
        if task.depth == 0:
            self.boundary.move(connection, site_id, target)
        hops = task.hops + 1
        link, priority = Link(target, task.anchor), FIRST + own_score(task.priority)
        way = task.staleness, task.kind, hops, task.barren, task.notes
        lead = Lead(link, task.depth, priority, task.parent_id, *way)
        [target_id] = self.queue(connection, task, [lead])
        chain = follow_redirects(connection, target_id)
        noted = {"same_as": target_id, "cause": chain[0].cause}
        _done(
            connection, task, State.REDIRECTED, ask_again=task.depth == 0 and not permanent, **noted
        )
        if any(row.id == task.id for row in chain):
            # Some sites set a cookie or a session id and send us back. Go, until the limit.
            again = {"state": State.QUEUED, "cause": None, "same_as": None, "hops": hops}
            mark(connection, target_id, url=without_credentials(target), **again)
        elif permanent and task.digest is not None and chain[0].state != State.REFUSED:
            retire_page(connection, task.id)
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
        """Retry a `transient` failure now and in the next run, and a `barred` page in the next.

        A page keeps its records unless it is `gone`.
        """
        attempts = task.attempts + 1
        if transient and attempts < MAX_ATTEMPTS:
            backoff = max(self._settings.delay, 0.5) * 2**attempts
            # After a second failure it goes last, so that broken pages cannot block a site.
            priority = task.priority if attempts == 1 else _LAST
            retry = {"attempts": attempts, "priority": priority, "cause": cause}
            mark(connection, task.id, due_at=connection.scalar(select(Now() + backoff)), **retry)
            return
        _done(connection, task, State.FAILED, cause=cause, ask_again=transient or barred)
        if gone and task.digest is not None:
            retire_page(connection, task.id)
        self._traps.observe(task.url, task.staleness, stale=True)
        if task.kind == "page":
            with self.steering.course(connection, task.host_id) as course:
                self.steering.learn(course, self.observe(connection, task, course.pages))
                drought.observe(course, task, barren=True, leads_on=False)
            add_counts(connection, self._run_id, Counts(failures=1))

    def _queue_sitemaps(
        self, connection: Connection, seed: Task, site_id: int, named: Iterable[str]
    ) -> None:
        """Queue a site's sitemaps as if its seed linked to them."""
        if self.boundary.role(connection, site_id) == Role.SEED:
            found = filter(None, (resolve(origin_of(seed.url), url) for url in named))
            leads = [Lead(Link(url), 1, _SITEMAP, seed.id, kind="sitemap") for url in found]
            self.queue(connection, seed, leads)

    def sitemap(self, connection: Connection, task: Task, sitemap: Sitemap) -> None:
        leads = [Lead(Link(url), task.depth + 1, 0, task.id, barren=1) for url in sitemap.pages]
        if task.hops < MAX_SITEMAP_DEPTH:
            leads += [
                Lead(Link(url), 1, _SITEMAP, task.id, kind="sitemap", hops=task.hops + 1)
                for url in sitemap.sitemaps
            ]
        with self.steering.course(connection, task.host_id) as course:
            judge = partial(self.steering.judge, self.steering.strategy, None)
            known = self.frontier.discovered
            self.queue(connection, task, leads, judge)
            if self.frontier.discovered > known:
                course.barren_run = 0  # it may name pages of quite another kind
        _done(connection, task, State.FETCHED)


def visited(
    task: Task, step: int, reading: PreparedPage | None = None, harvest: StoredRecords | None = None
) -> Visited:
    way = task.url, task.depth, step, own_score(task.priority), task.notes
    if not reading or not harvest:
        return Visited(*way, barren=task.barren + 1)
    good = harvest.new or harvest.completed or reading.row["topic"] >= ON_TOPIC
    found = [(record, bool(answer.matched)) for record, answer in reading.records]
    return Visited(
        *way,
        barren=0 if good else task.barren + 1,
        topic=reading.row["topic"],
        records=len(found),
        matched=sum(matched for _, matched in found),
        new_records=len(harvest.new),
        new_matched=sum(bool(find.answer.matched) for find in harvest.new),
        completed=sum(bool(find.answer.matched) for find in harvest.completed),
        link_count=len(reading.extraction.links),
        prose=len(reading.extraction.opening),
        next_url=reading.extraction.next_url,
        is_company=any(record.kind == "company" for record, _ in found),
        is_doubtful=bool(harvest.new) and is_doubtful([record for record, _ in found]),
        profiles={
            record.profile_url: matched if matched or record.description else None
            for record, matched in found
            if record.profile_url
        },
        vector=reading.vector,
    )


def _leads(task: Task, reading: PreparedPage, page: Visited, *, stale: bool) -> list[Lead]:
    links = list(reading.extraction.links)
    if page.next_url and all(link.url != page.next_url for link in links):
        links.append(Link(page.next_url))
    return [
        Lead(
            link,
            task.depth + 1,
            parent_id=task.id,
            staleness=staleness_after(task.url, task.staleness, link.url) if stale else 0,
            barren=page.barren,
            urgent=link.url == page.next_url,
        )
        for link in links
        if not link.nofollow
    ]


def _done(connection: Connection, task: Task, state: State, **values: object) -> None:
    cleared = {"cause": None, "same_as": None, "attempts": 0, "ask_again": False}
    write(connection, _DONE, {"url_id": task.id, "state": state, **cleared, **values})
