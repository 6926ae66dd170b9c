"""Per-site crawl statistics, and the reason why a site gave no records."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, func, literal_column, select

from whodoes.catalog.entries import is_doubtful, is_live, is_matched
from whodoes.catalog.schema import hosts, pages, records, site_kinds, sites, urls
from whodoes.crawl.hidden_members import note_hidden_members
from whodoes.crawl.states import Refusal, State
from whodoes.crawl.topic import ON_TOPIC
from whodoes.crawl.unread import UnreadSite, unread_sites
from whodoes.extract.barriers import Barrier

_KINDS = {
    "company": "a company's own site",
    "directory": "a directory",
    "both": "a company's own site, which also lists others",
    "neither": "a site that shows no business",
}
_AS_REASONS: dict[str, str] = {
    Barrier.SCRIPT: "needs a browser",
    Barrier.FORM: "behind a search form",
    Barrier.ROBOTS: "robots",
}
_BLOCKING = ("HTTP 401", "HTTP 403", "HTTP 429", "HTTP 451", "blocked")


@dataclass(slots=True)
class SiteReport:
    """One site's totals over all runs."""

    name: str
    fetched: int = 0
    duplicates: int = 0
    redirected: int = 0
    queued: int = 0
    refused: Counter[str] = field(default_factory=Counter)
    failed: Counter[str] = field(default_factory=Counter)
    obstacles: Counter[str] = field(default_factory=Counter)
    parked: dict[str, str] = field(default_factory=dict)
    """The reason, for each parked host."""
    on_topic: int = 0
    records: int = 0
    matched: int = 0
    doubtful: int = 0
    """Its records that are probably not businesses. They are not among `records`."""
    kind: str | None = None
    """One of company, directory, both and neither, once its pages have been judged."""
    kind_by_person: bool = False
    stated_total: int | None = None
    """The largest number of results that one of its listings claims."""
    unread: UnreadSite | None = None
    """What its last crawl could not read."""
    more: str | None = None
    """Why it has more members than were found, if it has: a `Barrier`."""

    @property
    def why_empty(self) -> str | None:
        """Why the site gave no records; None if it gave some or is yet to be read."""
        if self.records:
            return None
        if self.obstacles:
            obstacle = self.obstacles.most_common(1)[0][0]
            return _AS_REASONS.get(obstacle, obstacle)
        if sum(self.failed[cause] for cause in _BLOCKING) > max(0, self.fetched - 1):
            return "blocked"
        if self.refused[Refusal.ROBOTS] > max(0, self.fetched - 1):
            return "robots"
        if self.parked or (self.failed and not self.fetched):
            return "unreachable"
        return "nothing recognised" if self.fetched else None

    @property
    def kind_in_words(self) -> str:
        return describe_kind(self.kind, self.kind_by_person)

    @property
    def left_dry(self) -> int:
        """The pages that the stopping rule skipped, because the site yielded nothing more."""
        return self.refused[Refusal.DRY]

    @property
    def left_unsampled(self) -> int:
        """The posts and translations that were skipped, after a sample told nothing new."""
        return self.refused[Refusal.SAMPLED]

    def to_json(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in self.__slots__}
        values["unread"] = self.unread and self.unread.to_json()
        return values | {"left_dry": self.left_dry, "why_empty": self.why_empty}


def describe_kind(kind: str | None, by_person: bool) -> str:
    return _KINDS[kind] + ", as a person decided" * by_person if kind else ""


def kind_of_site(connection: Connection, name: str) -> tuple[str | None, bool]:
    """Return what a site is, and whether a person decided so."""
    its_kind = select(*site_kinds.c["kind", "by_person"]).join(sites).where(sites.c.name == name)
    row = connection.execute(its_kind).first()
    return (row.kind, row.by_person) if row else (None, False)


def site_reports(connection: Connection) -> list[SiteReport]:
    reports = {row.id: SiteReport(row.name) for row in connection.execute(select(sites))}
    _count_urls(connection, reports)
    for host in connection.execute(select(hosts).where(hosts.c.parked_until.is_not(None))):
        reports[host.site_id].parked[host.name] = host.parked_reason
    on_topic = func.count().filter(pages.c.topic >= ON_TOPIC, urls.c.state == State.FETCHED)
    for site_id, obstacle, count, stated, topical in connection.execute(
        select(
            hosts.c.site_id,
            pages.c.obstacle,
            func.count(),
            func.max(pages.c.stated_total),
            on_topic,
        )
        .select_from(pages.join(urls).join(hosts))
        .group_by(hosts.c.site_id, pages.c.obstacle)
    ):
        report = reports[site_id]
        report.on_topic += topical
        report.stated_total = max(report.stated_total or 0, stated or 0) or None
        if obstacle:
            report.obstacles[obstacle] = count
    site = records.c.site_id + literal_column("0")  # forces a scan: 3 times faster than the index
    for site_id, live, matched in connection.execute(
        select(site, func.count().filter(is_live), func.count().filter(is_matched)).group_by(site)
    ):
        reports[site_id].records, reports[site_id].matched = live, matched
    doubtful = select(records.c.site_id, func.count()).where(is_doubtful)
    for site_id, count in connection.execute(doubtful.group_by(records.c.site_id)):
        reports[site_id].doubtful = count
    for site_id, kind, by_person in connection.execute(select(site_kinds)):
        reports[site_id].kind, reports[site_id].kind_by_person = kind, by_person
    unread = {each.name: each for each in unread_sites(connection)}
    for report in reports.values():
        report.unread = unread.get(report.name)
    note_hidden_members(connection, reports)
    return sorted(reports.values(), key=lambda report: (-report.records, report.name))


def _count_urls(connection: Connection, reports: dict[int, SiteReport]) -> None:
    for site_id, state, cause, count in connection.execute(
        select(hosts.c.site_id, urls.c.state, urls.c.cause, func.count())
        .join_from(urls, hosts)
        .where(urls.c.kind == "page")
        .group_by(hosts.c.site_id, urls.c.state, urls.c.cause)
    ):
        report = reports[site_id]
        if state == State.REFUSED:
            report.refused[cause] += count
        elif state == State.FAILED:
            report.failed[cause] += count
        elif state == State.QUEUED:
            report.queued += count
        elif state == State.REDIRECTED:
            report.redirected += count
            if cause in (Refusal.OUTSIDE, Refusal.FORGOTTEN):  # the target is in no report
                report.refused[f"redirect {cause}"] += count
        else:
            report.fetched += count
            report.duplicates += count if state == State.DUPLICATE else 0
