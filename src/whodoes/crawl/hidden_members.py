"""Saying that a site has more members than were read, and how to get them."""

from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from sqlalchemy import Connection, select

from whodoes.catalog.schema import hosts, pages, urls
from whodoes.crawl.states import Refusal, State
from whodoes.errors import Setting, Wording
from whodoes.extract.barriers import NEARLY_ALL, Barrier, barrier_in
from whodoes.extract.lexicon import LISTINGS, PAGE

if TYPE_CHECKING:
    from whodoes.crawl.site_reports import SiteReport

RENDER = Setting("render", "auto")

_OF_EMPTY_PAGES = {"needs a browser": Barrier.SCRIPT, "behind a search form": Barrier.FORM}
_FEW = 20
"""With more records, a search form is taken to be only another way to them."""
_ADVICE = {
    Barrier.SCRIPT: "Its scripts load the rest, so crawl again with {render}.",
    Barrier.FORM: (
        "The rest is behind a search form that whodoes does not fill in. Search in a browser, and "
        "give the results' address as a seed, or save the results and import them."
    ),
    Barrier.ROBOTS: "robots.txt forbids the rest, so ask the site's owner.",
    Barrier.OUTSIDE: "The rest is outside the crawl's scope, so add {host} with {allow}.",
    Barrier.FAILED: (
        "The rest did not load. The next run tries again; or else open the whole list in a "
        "browser, save it and import it."
    ),
    Barrier.LIMIT: (
        "It takes more clicks, scrolls or searches than one page may have. Give the addresses of "
        "narrower lists, such as each category's, as seeds."
    ),
    Barrier.STOPPED: "The crawl reached its limit first. Run it again to go on.",
    Barrier.UNKNOWN: (
        "No way to the rest was found. Try {render}, or give the addresses of its other lists as "
        "seeds."
    ),
}


def describe_more(site: "SiteReport", wording: Wording) -> str | None:
    if not (site.more and (barrier := barrier_in(site.more))):
        return None
    if (total := site.stated_total or 0) > site.records:
        size = f"states a total of {total:,}, and has more than the {site.records:,} found"
    elif site.records:
        size = f"{'may have' if barrier == Barrier.FORM else 'has'} more than the "
        size += f"{site.records:,} found"
    else:
        size = "has more than was read"
    host = site.more.partition(": ")[2] or "its address"
    render, allow = wording(RENDER), wording(Setting("allow"))
    return f"{site.name} {size}. " + _ADVICE[barrier].format(render=render, allow=allow, host=host)


def note_hidden_members(connection: Connection, reports: dict[int, "SiteReport"]) -> None:
    """Set `more` in reports that have their other counts."""
    found: dict[int, list[tuple[str, int | None]]] = defaultdict(list)
    stuck = (
        select(hosts.c.site_id, *pages.c["obstacle", "stated_total", "title"], urls.c.url)
        .select_from(pages.join(urls).join(hosts))
        .where(pages.c.obstacle.is_not(None), urls.c.state.in_((State.FETCHED, State.QUEUED)))
        .order_by(urls.c.id)
    )
    for row in connection.execute(stuck):
        site_id, obstacle, total = row.site_id, row.obstacle, row.stated_total
        barrier = _OF_EMPTY_PAGES.get(obstacle)
        if barrier and reports[site_id].records and _is_about_members(row.title, row.url):
            found[site_id].append((barrier, total))
        elif barrier_in(obstacle) not in (None, Barrier.UNKNOWN):
            found[site_id].append((obstacle, total))
    for site_id, site in reports.items():
        site.more = _from_pages(site, found.get(site_id, [])) or _from_total(site)


def _is_about_members(title: str, url: str) -> bool:
    return bool(PAGE(f"{title} {url.split('/', 3)[-1]}") & LISTINGS)


def _from_pages(site: "SiteReport", found: list[tuple[str, int | None]]) -> str | None:
    """The members may have been reached another way, as through the sitemap."""
    totals = [total or 0 for _, total in found]
    if all(totals) and sum(totals) <= site.records:
        return None
    if site.records >= (site.stated_total or _FEW):
        found = [each for each in found if each[0] != Barrier.FORM]
    return str(Counter(why for why, _ in found).most_common(1)[0][0]) if found else None


def _from_total(site: "SiteReport") -> str | None:
    if site.queued or not site.records or site.records >= NEARLY_ALL * (site.stated_total or 0):
        return None
    causes = {
        Barrier.ROBOTS: site.refused[Refusal.ROBOTS],
        Barrier.FAILED: site.unread.pages if site.unread and site.failed else 0,
        Barrier.OUTSIDE: site.refused[Refusal.DENIED],
    }
    return str(next((barrier for barrier, count in causes.items() if count), Barrier.UNKNOWN))
