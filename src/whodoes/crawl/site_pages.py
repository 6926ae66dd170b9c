"""One site's pages after fetching: how each answered, what it shows and where it links."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from sqlalchemy import Connection, select
from zstandard import decompress

from whodoes.catalog.pages import unpack_links
from whodoes.catalog.schema import hosts, is_queued, pages, records, sightings, unread_pages, urls
from whodoes.crawl.normalise import url_key
from whodoes.crawl.states import State
from whodoes.errors import FileError
from whodoes.extract import extract
from whodoes.extract.barriers import NEARLY_ALL, Barrier, barrier_in

NOT_FOUND = ("HTTP 404", "HTTP 410")
_EMPTY = "empty page"


@dataclass(slots=True)
class SitePage:
    """A URL that has been requested. The sets hold record ids."""

    id: int
    parent_id: int | None
    is_seed: bool
    state: str
    cause: str | None
    same_as: int | None
    ask_again: bool
    checked_at: float | None
    stated_total: int | None
    packed_links: bytes | None
    was_unread: bool
    """Whether the site's last check could not read it."""
    obstacle: str | None = None
    hides_more: bool = False
    """Whether it has members that were not reached, as behind a button."""
    kinds: set[str] = field(default_factory=set)
    """Those of its sightings that are not gone."""
    shown: set[int] = field(default_factory=set)
    missed: set[int] = field(default_factory=set)
    """What it showed before and now does not, unless that has been settled."""
    gone: set[int] = field(default_factory=set)
    first_run: int | None = None
    """The first run in which it showed a record."""
    shows_since: int | None = None
    """The same, of the records that are not gone from it."""
    last_gain: int = 0
    """The last run in which it showed a record for the first time."""

    @property
    def is_listing(self) -> bool:
        return "card" in self.kinds

    @property
    def has_content(self) -> bool:
        return self.state in (State.FETCHED, State.DUPLICATE)

    @property
    def is_absent(self) -> bool:
        """Whether the server answered, but with no page at this URL."""
        failed = self.state == State.FAILED and self.cause in (*NOT_FOUND, _EMPTY)
        return failed or self.state == State.REDIRECTED

    @property
    def answered(self) -> bool:
        return (self.has_content and not self.hides_more) or self.is_absent


class SitePages:
    def __init__(self, connection: Connection, site_id: int, *, has_moved: bool) -> None:
        """A site `has_moved` if its seed leads to another: its own pages are not fetched."""
        self._connection = connection
        on_site = urls.c.host_id.in_(select(hosts.c.id).where(hosts.c.site_id == site_id))
        requested = select(
            *urls.c["id", "parent_id"],
            urls.c.depth == 0,
            *urls.c["state", "cause", "same_as", "ask_again", "checked_at"],
            *pages.c["stated_total", "links"],
            urls.c.id.in_(
                select(unread_pages.c.url_id).where(
                    unread_pages.c.site_id == site_id, unread_pages.c.latest
                )
            ),
            pages.c.obstacle,
        ).outerjoin_from(urls, pages)
        requested = requested.where(on_site, urls.c.kind == "page", urls.c.checked_at.is_not(None))
        self.pages = {row.id: SitePage(*row) for row in connection.execute(requested)}
        if has_moved:
            checked_at = max((page.checked_at or 0 for page in self.pages.values()), default=0)
            for page in self.pages.values():
                if page.state in (State.QUEUED, State.REFUSED):
                    page.state, page.checked_at = State.REDIRECTED, checked_at
        waiting = select(urls.c.id).where(on_site, is_queued, urls.c.checked_at.is_(None))
        self.has_new_urls_queued = connection.scalar(waiting.limit(1)) is not None
        delisted = select(records.c.id).where(records.c.site_id == site_id, records.c.delisted)
        self.delisted = set(connection.scalars(delisted))
        self.ever_in_cards: set[int] = set()
        self.in_cards: dict[int, set[int]] = defaultdict(set)
        """By page, the records that it shows or has just missed as entries of a listing."""
        self.companies: set[int] = set()
        columns = sightings.c[
            "page_id", "record_id", "kind", "gone", "missed_since", "first_run_id"
        ]
        sighted = select(*columns).join_from(sightings, urls, urls.c.id == sightings.c.page_id)
        sighted = sighted.join(records, records.c.id == sightings.c.record_id).where(
            ~records.c.doubtful
        )
        for row in connection.execute(sighted.where(on_site, urls.c.checked_at.is_not(None))):
            self._add(*row)
        shown = len({key for page in self.sources for key in page.shown})
        for page in self.sources:
            barrier = barrier_in(page.obstacle)
            # A total with no other sign of more may be the whole site's.
            is_met = barrier == Barrier.UNKNOWN and shown >= NEARLY_ALL * (page.stated_total or 0)
            page.hides_more = page.has_content and barrier is not None and not is_met

    def _add(
        self, page_id: int, record_id: int, kind: str, gone: bool, missed: float | None, run: int
    ) -> None:
        page = self.pages[page_id]
        (page.gone if gone else page.missed if missed else page.shown).add(record_id)
        page.first_run = run if page.first_run is None else min(run, page.first_run)
        page.last_gain = max(page.last_gain, run)
        if kind == "card":
            self.ever_in_cards.add(record_id)
        elif kind == "company":
            self.companies.add(record_id)
        if not gone:
            page.kinds.add(kind)
            page.shows_since = min(run, page.shows_since or run)
            if kind == "card":
                self.in_cards[page_id].add(record_id)

    @cached_property
    def sources(self) -> list[SitePage]:
        """The pages that records rest on, the oldest first."""
        return [page for _, page in sorted(self.pages.items()) if page.kinds]

    def unconfirmed(self) -> set[int]:
        """Return the records that rest on pages which failed, are queued or have missed them."""
        resting = {key for page in self.sources for key in page.shown | page.missed}
        listed = {key for keys in self.in_cards.values() for key in keys}
        return resting - {
            key
            for page in self.sources
            for key in (page.shown if page.has_content else ())
            if key not in listed or key in self.in_cards[page.id]
        }

    def target(self, page: SitePage) -> SitePage:
        """Return the page at the end of a URL's redirects, as far as they stay on the site."""
        passed = set()
        while page.state == State.REDIRECTED and page.id not in passed:
            passed.add(page.id)
            page = self.pages.get(page.same_as or 0, page)
        return page

    def links(self, page: SitePage) -> set[int]:
        """Return the requested URLs that a page links to, and those that they redirect to."""
        found = [
            self.pages[key] for key in unpack_links(page.packed_links or b"") if key in self.pages
        ]
        return {key for linked in found for key in (linked.id, self.target(linked).id)}

    def next_page(self, page: SitePage) -> SitePage | None:
        """Return the page that a listing's pager leads to. This parses its stored copy."""
        stored = select(urls.c.url, *pages.c["body", "content_type"]).join_from(pages, urls)
        row = self._connection.execute(stored.where(pages.c.id == page.id)).one()
        try:
            found = row.body and extract(
                decompress(row.body), row.url, content_type=row.content_type
            )
        except FileError:  # its reader may have been uninstalled
            return None
        if not (found and found.next_url):
            return None
        known = select(urls.c.id).where(urls.c.key == url_key(found.next_url))
        return self.pages.get(self._connection.scalar(known) or 0)
