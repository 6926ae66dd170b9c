"""What a visit found at each business's website, and whether that is the business."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Row, select, update

from whodoes.catalog.evidence import read_evidence
from whodoes.catalog.providers import Provider, read_providers
from whodoes.catalog.schema import boundaries, hosts, pages, records, sightings, sites, urls
from whodoes.catalog.serialization import load_record
from whodoes.catalog.sightings import retire_pages
from whodoes.catalog.sql import among
from whodoes.crawl.own_sites import ON_A_PLATFORM, requested_since
from whodoes.crawl.run_sites import seed_chain
from whodoes.crawl.site_names import default_site, path_site, query_sites
from whodoes.crawl.states import NOINDEX, Refusal, Role, State
from whodoes.extract.models import fitted_models
from whodoes.extract.site.identity import is_site_of, names_agree
from whodoes.extract.site.judgment import MAX_PAGES, judge_site
from whodoes.extract.site.owner import choose_owner, is_another
from whodoes.extract.site.placeholders import Placeholder
from whodoes.fetch.response import Cause
from whodoes.model import Record
from whodoes.pipeline.site_verdicts import is_only_visited
from whodoes.providers.contacts import share_a_phone
from whodoes.urls import host_of, origin_of

_ANSWERED = (State.FETCHED, State.DUPLICATE)
_BARRING = (
    *(Refusal.ROBOTS, Refusal.FORGOTTEN, Cause.PRIVATE_ADDRESS, NOINDEX),
    *("HTTP 401", "HTTP 403", "HTTP 429", "HTTP 451", "answered 429", "Crawl-delay", "asks "),
    *("blocked", "needs a browser"),
)
_NOTES = {
    "blocked": "it shows a check for robots",
    "needs a browser": "it shows nothing without a browser",
    Refusal.FORGOTTEN: "this catalog was told to forget it",
}


class SiteStatus(StrEnum):
    READ = "read"
    DEAD = "site dead"
    PARKED = "parked"
    MOVED = "moved"
    BLOCKED = "blocked"
    OTHER_BUSINESS = "seems to be another business"
    NO_WEBSITE = "no website"
    NOT_REACHED = "not read yet"
    """The time limit came first."""


@dataclass(frozen=True, slots=True)
class SiteVisit:
    """The result for one business."""

    status: SiteStatus
    provider: Provider | None = None
    """Only if the site was read, and is the business's."""
    note: str = ""
    """The reason for the status, in words."""
    url: str | None = None
    """Where the website led."""
    checked_at: datetime | None = None
    is_profile: bool = False
    """Whether the page is the business's entry on someone else's site."""


@dataclass(frozen=True, slots=True)
class Finding:
    """A result before the site's records have been judged and merged."""

    visit: SiteVisit
    own_site: int | None = None
    entry: int | None = None
    """The business's record on someone else's site."""


class VisitReader:
    def __init__(self, since: float) -> None:
        """What was requested before the time `since` is no part of the visit."""
        self._since = since

    def identify(self, connection: Connection, run_id: int, business: Record, url: str) -> Finding:
        """Decide whose the site is. One that is the business's is marked as a company's own."""
        chain = seed_chain(connection, url)
        if not chain or not chain[-1].host_id:
            cause = chain[-1].cause if chain else Refusal.FORGOTTEN
            return Finding(_failed(cause or Refusal.FORGOTTEN, url, None))
        end = chain[-1]
        at = datetime.fromtimestamp(end.checked_at, UTC) if end.checked_at else None
        its_host = select(hosts, sites.c.name.label("site")).join_from(hosts, sites)
        host = connection.execute(its_host.where(hosts.c.id == end.host_id)).one()
        if end.state == State.QUEUED and not (host.parked_until or end.cause):
            return Finding(SiteVisit(SiteStatus.NOT_REACHED, url=url))
        if end.state in (State.QUEUED, State.REFUSED):
            parked = host.parked_until and end.state == State.QUEUED and host.parked_reason
            return Finding(_failed(parked or end.cause, end.url, None))
        asked = requested_since(connection, host.site_id, self._since)
        read = {row.id: row for row in asked if row.state in _ANSWERED}
        visit = SiteVisit(SiteStatus.READ, url=end.url, checked_at=at)
        if default_site(end.url) != default_site(url):
            visit = replace(visit, status=SiteStatus.MOVED, note=f"it now leads to {end.url}")
        is_own, owner = _owner(connection, business, host, read, end)
        if is_own:
            _mark_as_own(connection, run_id, host.site_id, asked)
            if end.id not in read:
                gone = f"the given page failed ({end.cause}), so the front page was read"
                visit = replace(visit, note=gone)
            return Finding(visit, own_site=host.site_id)
        if end.id not in read:
            return Finding(_failed(end.cause or "a redirect loop", end.url, at))
        if entry := _entry_on_page(connection, business, end.same_as or end.id):
            note = f"this is its entry on {host.site}, and no site of its own"
            return Finding(replace(visit, note=note, is_profile=True), entry=entry)
        if (obstacle := read[end.id].obstacle) in _BARRING:
            return Finding(_failed(obstacle, end.url, at))
        if not owner:
            return Finding(_failed("it shows no business", end.url, at))
        note = " and ".join(filter(None, (visit.note, f"the site is that of {owner}")))
        return Finding(replace(visit, status=SiteStatus.OTHER_BUSINESS, note=note))

    def results(self, connection: Connection, findings: Sequence[Finding]) -> list[SiteVisit]:
        """Add the providers, once the stages have run."""
        found = []
        for finding in findings:
            record_id, visit = finding.entry, finding.visit
            if finding.own_site:
                owners = select(records.c.id).where(records.c.site_id == finding.own_site)
                owners = owners.where(records.c.judged.is_not(None), ~records.c.vanished)
                record_id = connection.scalar(owners.order_by(records.c.id).limit(1))
                if not record_id:
                    visit = replace(visit, note="the catalog keeps no business for this site")
            providers = read_providers(connection, [record_id]) if record_id else []
            found.append(replace(visit, provider=next(iter(providers), None)))
        return found


def _owner(
    connection: Connection,
    business: Record,
    host: Row[Any],
    read: dict[int, Row[Any]],
    start: Row[Any],
) -> tuple[bool, str]:
    """Return whether a site is the business's, and the name of its owner if it shows one."""
    shown = [*read, *(row.same_as for row in read.values() if row.same_as)]
    evidence = read_evidence(connection, host.site_id, MAX_PAGES, shown)
    front = seed_chain(connection, f"{origin_of(start.url)}/")[-1:]
    homes = (row for row in (*front, start) if row.id in read)
    home = next((row for row in homes if (row.same_as or row.id) in evidence), None)
    if not home or read[home.id].obstacle == "blocked":
        return False, ""
    # A page that is given below the top may be about someone else, as in a directory.
    is_shared = "/" not in host.site
    deep = {key for key, row in read.items() if is_shared and not row.depth and _is_deep(row.url)}
    home_id = home.same_as or home.id
    others = (page for key, page in evidence.items() if key != home_id and key not in deep)
    own_pages = [evidence[home_id], *others]
    site = judge_site(own_pages, fitted_models(), "company")
    if not site.owner.name or not any(page.says_something for page in own_pages):
        return False, ""
    if start.id in deep and home.id == start.id and not (front and front[0].id == start.id):
        # With no front page, only one owner of all the given pages shows that it is one site.
        owners = (choose_owner([evidence[x].names], fitted_models()) for x in deep & {*evidence})
        if any(is_another(owner, site.owner.name) for owner in owners):
            return False, site.owner.name
    if start.id in deep and judge_site([*evidence.values()], fitted_models()).kind == "directory":
        return names_agree(business.name, site.owner.name), site.owner.name
    return is_site_of(business, own_pages, site), site.owner.name


def _is_deep(url: str) -> bool:
    return "/" in path_site(url) or bool(query_sites(url))


def _failed(cause: str, url: str, at: datetime | None) -> SiteVisit:
    status = SiteStatus.DEAD
    if cause in (Placeholder.PARKED, Placeholder.UNBUILT):
        status = SiteStatus.PARKED
    elif cause.startswith(ON_A_PLATFORM):
        status = SiteStatus.MOVED
    elif any(sign in cause for sign in _BARRING):
        status = SiteStatus.BLOCKED
    note = f"it shows {cause}" if cause in tuple(Placeholder) else _NOTES.get(cause, cause)
    return SiteVisit(status, None, note.removeprefix("robots.txt: "), url, at or datetime.now(UTC))


def _mark_as_own(
    connection: Connection, run_id: int, site_id: int, asked: Sequence[Row[Any]]
) -> None:
    """Have a site judged as one company's, by the pages to which this visit was led."""
    this = (boundaries.c.run_id == run_id) & (boundaries.c.site_id == site_id)
    connection.execute(update(boundaries).where(this).values(role=Role.OWN))
    is_complete = connection.scalar(select(boundaries.c.budget).where(this)) == 0
    if not is_complete or not is_only_visited(connection, site_id):
        return
    has_failed = select(hosts.c.name).where(hosts.c.site_id == site_id, hosts.c.parked_until > 0)
    in_use = {host_of(row.url) for row in asked if row.state in _ANSWERED}
    if not in_use.isdisjoint(connection.scalars(has_failed)):
        return
    if any(row.state == State.FAILED and row.ask_again and row.depth for row in asked):
        return
    read = [row for row in asked if row.state in _ANSWERED]
    kept = {key for row in read for key in (row.id, row.same_as) if key}
    stored = select(pages.c.id).select_from(pages.join(urls).join(hosts))
    stored = stored.where(hosts.c.site_id == site_id, pages.c.body.is_not(None))
    retire_pages(
        connection, site_id, connection.scalars(stored.where(~among(pages.c.id, kept))).all()
    )


def _entry_on_page(connection: Connection, business: Record, page_id: int) -> int | None:
    """Return the one record on a page that is the business's profile or card."""
    shown = select(sightings.c.record_id, sightings.c.fields).where(
        sightings.c.page_id == page_id,
        sightings.c.kind != "company",
        ~sightings.c.gone,
        sightings.c.missed_since.is_(None),
    )
    listed = {row.record_id: load_record(row.fields) for row in connection.execute(shown)}
    if not business.name:
        return next((key for key, record in listed.items() if record.kind == "profile"), None)
    phoned = {key for key, x in listed.items() if share_a_phone(business.phones, x.phones)}
    named = [
        key
        for key, x in listed.items()
        if names_agree(business.name, x.name, with_typos=key in phoned)
    ]
    if named[1:]:
        named = [key for key in named if key in phoned]
    return named[0] if len(named) == 1 else None
