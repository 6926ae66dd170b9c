"""Deciding which businesses have left a site, and which pages were not really read.

A business leaves only on positive evidence. docs/how-to/refreshing.md states the rules.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from whodoes.crawl.site_pages import NOT_FOUND, SitePage, SitePages
from whodoes.crawl.states import State

SHOWS_NOTHING = "the businesses are no longer shown"
REDIRECTS = "redirected to another page"
REPEATS = "a repeat of another page"
MOST_MISSING = "most of the businesses are missing"
MAY_HAVE_MOVED = "a missing business may be on a page that was not read"
NOT_REACHED = "a missing business may be in a part of a listing that was not reached"

_FEW = 2
"""So many businesses may go with their pages, however small the site."""
_MANY = 5
"""From so many, a listing that has lost two thirds of its businesses is doubted."""


@dataclass(slots=True)
class Verdict:
    """The sets hold record ids, and the keys are page ids."""

    gone: dict[int, set[int]] = field(default_factory=dict)
    """The sightings that are over."""
    unread: dict[int, str] = field(default_factory=dict)
    """Why each of these pages does not count as checked."""
    leaving: set[int] = field(default_factory=set)
    """The records that their listing no longer shows."""
    unsure: set[int] = field(default_factory=set)
    """The records that no page shows, and that are kept for now."""
    delisted: set[int] = field(default_factory=set)
    """The records that are on no listing, and only have their profile page."""
    doubted: set[int] = field(default_factory=set)
    """The records that will be delisted if their listing stays as it is."""
    listed: set[int] = field(default_factory=set)
    """The records that a listing shows or links to."""
    any_read: bool = False


def find_departures(site: SitePages, since_run: int) -> Verdict:
    """Judge a site by its pages. `since_run` is the first run of this check."""
    return _Judge(site, since_run).verdict()


class _Judge:
    def __init__(self, site: SitePages, since_run: int) -> None:
        self._site, self._since_run = site, since_run
        self._silent = self._silent_pages()
        """Why each page that answered gives nothing of its own."""
        self._read = {p.id: p for p in site.sources if p.has_content and p.id not in self._silent}
        self._shown = {key for page in self._read.values() for key in page.shown}
        self._in_listings = {
            key for page in self._read.values() for key in page.shown & site.in_cards[page.id]
        }
        self._new_pages = {p.id for p in self._read.values() if (p.shows_since or 0) >= since_run}
        self._on_new_pages = {key for at in self._new_pages for key in self._read[at].shown}
        self._linked: set[int] = set()
        self._intact: set[int] = set(self._read)
        """The pages that still look as they did: they show records, or lead to some that do."""
        self._indexes: set[int] = set()
        """The pages that list businesses, as cards or as links to their profiles."""
        self._indexed: set[int] = set()
        self._mentioned: set[int] = set()
        """The records whose profile is linked from any page but another profile."""
        self._follow_links()

    def verdict(self) -> Verdict:
        site = self._site
        verdict = Verdict(any_read=bool(self._read))
        ended = self._ended_pages()
        for page in site.sources:
            if page.id not in self._read and page.id not in ended:
                verdict.unread[page.id] = self._silent.get(page.id) or page.cause or page.state
        decided = [p for p in site.sources if p.missed and p.id not in verdict.unread]
        in_unread_listing = {key for page_id in verdict.unread for key in site.in_cards[page_id]}
        missing = {key for page in decided for key in page.missed & site.in_cards[page.id]}
        missing -= self._in_listings | in_unread_listing
        orphans = self._orphans(missing)
        missing |= {key for page in decided for key in page.missed} - self._shown
        absent = missing | orphans - site.delisted
        doubt = self._doubt(verdict, absent) if absent else None
        for page in decided:
            verdict.gone[page.id] = page.missed - missing if doubt else set(page.missed)
            if doubt and page.missed & missing:
                verdict.unread[page.id] = self._silent.get(page.id, doubt)
        if not doubt:
            verdict.leaving, verdict.delisted = missing - in_unread_listing, orphans
        self._drop_silent_profiles(verdict, verdict.leaving | verdict.delisted | site.delisted)
        for page in self._replaced_profiles():
            verdict.gone.setdefault(page.id, set()).update(page.shown)
        missed = {key for page in site.sources for key in page.missed}
        verdict.unsure = (missed - self._shown | missing) - verdict.leaving
        verdict.doubted = self._orphans({key for key in missed if key not in self._in_listings})
        verdict.listed = self._in_listings | self._indexed_records()
        return verdict

    def _silent_pages(self) -> dict[int, str]:
        silent = {}
        first_to_show: dict[frozenset[int], SitePage] = {}
        listings = [page for page in self._site.sources if page.is_listing and page.shown]
        # Cards that every page has, such as "featured members", outlast the listing itself.
        on_all = set.intersection(*(page.shown for page in listings)) if listings else set()
        if all(page.shown == on_all for page in listings):  # one page, or its repeats
            on_all = set()
        pages_of = Counter(key for page in listings for key in page.shown | page.missed | page.gone)
        for page in self._site.sources:
            shown = page.shown - self._site.companies if page.is_listing else page.shown
            if shown <= on_all and any(pages_of[key] == 1 for key in page.missed):
                shown = set()
            if page.is_absent:
                is_redirect = page.state == State.REDIRECTED
                silent[page.id] = REDIRECTS if is_redirect else page.cause or SHOWS_NOTHING
            elif page.has_content and not shown:
                silent[page.id] = SHOWS_NOTHING
            elif page.has_content and page.is_listing:
                original = first_to_show.setdefault(frozenset(shown), page)
                if page.missed - original.missed - original.gone:
                    silent[page.id] = REPEATS
        return silent

    def _follow_links(self) -> None:
        site = self._site
        for page in site.pages.values():
            if page.id in self._silent or page.is_absent or not page.packed_links:
                continue
            links = site.links(page)
            profiles = [key for key in links if "profile" in site.pages[key].kinds]
            is_index = page.is_listing or (len(profiles) > 1 and "profile" not in page.kinds)
            if "profile" not in page.kinds:
                self._mentioned.update(key for at in profiles for key in site.pages[at].shown)
            has_child = any(
                self._read[key].parent_id == page.id for key in links & self._read.keys()
            )
            # Empty pages past a listing's end link to each other, which proves nothing.
            if page.kinds or has_child or is_index:
                self._linked |= links
                if page.has_content:
                    self._intact.add(page.id)
            if is_index:
                self._indexes.add(page.id)
                self._indexed.update(profiles)

    def _silent_indexes(self) -> list[SitePage]:
        """Return the linked pages that led to profiles which no listing leads to now."""
        site = self._site
        lost = Counter(
            page.parent_id
            for page in site.sources
            if page.kinds == {"profile"} and (page.shown | page.missed).isdisjoint(self._mentioned)
            if page.shown.isdisjoint(site.delisted) and page.shown.isdisjoint(site.ever_in_cards)
        )
        parents = [
            site.pages[key]
            for key, count in lost.items()
            if count > 1 and key and key in site.pages
        ]
        return [
            page
            for page in parents
            if page.id in self._linked and page.id not in self._intact and page.first_run is None
        ]

    def _ended_pages(self) -> set[int]:
        """Return the silent pages that the rest of the site shows to have been moved or removed."""
        moved: set[int] = set()
        removed: set[int] = set()
        entrances = self._entrances()
        ended_before = {p.id for p in self._site.pages.values() if p.gone and not p.kinds}
        for page in (self._site.pages[key] for key in self._silent):  # parents come first
            is_orphaned = any(page.parent_id in each for each in (moved, removed, ended_before))
            if self._has_moved(page) or page.id in entrances:
                moved.add(page.id)
            elif self._is_removed(page, is_orphaned=is_orphaned):
                removed.add(page.id)
        lost = {key for page in removed for key in self._site.pages[page].missed} - self._shown
        stated = max((page.stated_total or 0 for page in self._read.values()), default=0)
        too_many = len(lost) > _FEW and len(lost) >= len(self._shown)
        still_counted = bool(lost) and stated >= len(self._shown) + len(lost)
        deliberate = {key for key in removed if self._site.pages[key].cause == "HTTP 410"}
        return moved | (deliberate if too_many or still_counted else removed)

    def _has_moved(self, page: SitePage) -> bool:
        """Whether most of its records are on new pages, or on the one that it redirects to."""
        target = self._site.target(page)
        found = page.missed & self._on_new_pages
        if target.id in self._read and (page.id not in self._linked or not page.is_listing):
            found |= page.missed & target.shown
        return 2 * len(found) > len(page.missed)

    def _entrances(self) -> set[int | None]:
        """Return the pages that led to new listing pages, if new pages have half the missed.

        Such a page was redesigned, even if most of its own records have left meanwhile.
        """
        site = self._site
        missed = {key for page in site.sources for key in page.missed}
        if not missed or 2 * len(missed & self._on_new_pages) < len(missed):
            return set()
        new = {key for key in self._new_pages if self._read[key].is_listing}
        seeds = (page for page in site.sources if page.is_seed and page.has_content)
        parents = {self._read[key].parent_id for key in new}
        # The new listing's first page may have been read by the check before.
        entered = new | {key for key in parents if key in self._read}
        return parents | {page.id for page in seeds if not entered.isdisjoint(site.links(page))}

    def _is_removed(self, page: SitePage, *, is_orphaned: bool) -> bool:
        if not self._read:
            return False
        if page.cause == "HTTP 410":
            return True
        is_unlinked = page.id not in self._linked and not page.is_seed
        if page.cause in NOT_FOUND and not page.is_listing:
            return is_unlinked or page.missed <= self._shown
        return is_unlinked and (is_orphaned or page.parent_id in self._intact)

    def _replaced_profiles(self) -> list[SitePage]:
        """Return the old profile pages that stay online, though the listing leads to new ones."""
        current = {key for at in self._indexed & self._read.keys() for key in self._read[at].shown}
        return [
            page
            for page in self._read.values()
            if page.kinds == {"profile"} and page.shown <= current
            if page.id not in self._linked and page.parent_id in self._site.pages
        ]

    def _indexed_records(self) -> set[int]:
        return {key for page_id in self._indexed for key in self._site.pages[page_id].shown}

    def _orphans(self, missing: Collection[int]) -> set[int]:
        """Return the records whose profile page is all that is left of them."""
        site = self._site
        profiles = [p for p in site.sources if p.kinds == {"profile"} and not p.is_seed]
        kept = self._in_listings | self._indexed_records()
        kept.update(key for page in site.sources if page.is_seed for key in page.shown)
        kept.update(key for keys in site.in_cards.values() for key in keys if key not in missing)
        having = {key for page in profiles for key in page.shown | page.missed}
        indexes = self._indexes & self._intact
        orphans = {
            key
            for page in profiles
            for key in (page.shown | page.missed) - kept
            if key in site.ever_in_cards
            or (page.parent_id in indexes and key not in self._mentioned)
        }
        # Where most profiles are on no listing, the cards are a changing sample of the members.
        never_listed = having - kept - orphans
        return set() if len(never_listed) > len(kept) else orphans

    def _doubt(self, verdict: Verdict, missing: Collection[int]) -> str | None:
        """Return why the records that no listing shows may yet be there, if they may."""
        site = self._site
        for page in (*self._failed_next_pages(), *self._silent_indexes()):
            verdict.unread[page.id] = page.cause or SHOWS_NOTHING
        if any(page.hides_more for page in site.sources):
            return NOT_REACHED
        unread = (site.pages[key] for key in verdict.unread)
        if site.has_new_urls_queued or any(page.is_listing or not page.kinds for page in unread):
            return MAY_HAVE_MOVED
        if any(not page.answered for page in map(site.pages.__getitem__, self._indexes)):
            return MAY_HAVE_MOVED
        left, lost = len(self._shown.difference(missing, site.delisted)), len(missing)
        is_stated = any(page.stated_total == left for page in self._read.values())
        return MOST_MISSING if lost >= _MANY and lost > 2 * left and not is_stated else None

    def _failed_next_pages(self) -> list[SitePage]:
        """Return the pages that a listing has grown onto, and that gave nothing."""
        site = self._site
        blank = {p.id: p for p in site.pages.values() if not site.target(p).kinds}
        listings = {key for key, page in self._read.items() if page.is_listing}
        # With a numbered pager, the page before it need not be the one that first led to it.
        candidates = {key for key, page in blank.items() if page.parent_id in listings}
        found = []
        for page in self._read.values():
            may_lead_on = page.is_listing and not candidates.isdisjoint(site.links(page))
            following = site.next_page(page) if may_lead_on else None
            if following and following.id in blank:
                # Many pagers lead on past the end, where only new entries push old ones.
                has_grown = page.last_gain >= self._since_run or following.was_unread
                if has_grown or not following.answered:
                    found.append(following)
        return found

    def _drop_silent_profiles(self, verdict: Verdict, leavers: set[int]) -> None:
        """Whatever became of a leaver's profile page, it no longer needs to be read."""
        for page in [self._site.pages[key] for key in verdict.unread]:
            if page.kinds == {"profile"} and page.shown | page.missed <= leavers:
                verdict.gone[page.id] = set(page.missed)
                del verdict.unread[page.id]
