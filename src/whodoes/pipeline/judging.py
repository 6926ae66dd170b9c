"""The stage that judges each site as a whole, and revises its records with no fetch.

Its statements run for every site, so they are built once, and each uses an index.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import get_args

from sqlalchemy import Connection, bindparam, delete, exists, func, insert, select, update
from zstandard import decompress

from whodoes.catalog import Catalog
from whodoes.catalog.digests import name_key
from whodoes.catalog.evidence import store_evidence
from whodoes.catalog.forgotten import Forgotten
from whodoes.catalog.history import HistoryWriter
from whodoes.catalog.records import rebuild_records, retract_records
from whodoes.catalog.retry import Retry
from whodoes.catalog.runs import chain_of
from whodoes.catalog.schema import (
    boundaries,
    decisions,
    hosts,
    page_evidence,
    pages,
    record_keys,
    records,
    runs,
    sightings,
    site_kinds,
    sites,
    unread_pages,
    urls,
    was_requested,
)
from whodoes.catalog.serialization import dump, load_record
from whodoes.catalog.shared_values import MAX_REMEMBERED, SharedValues
from whodoes.catalog.shares import WHOLE, Share
from whodoes.catalog.sql import among, among_given, listed, upsert
from whodoes.errors import FileError, unknown_name
from whodoes.extract import extract
from whodoes.extract.site.judgment import MAX_PAGES, SiteJudgment, SiteKind, judge_site
from whodoes.extract.site.memory import SiteMemory
from whodoes.model import LIKELY
from whodoes.pipeline.site_verdicts import Company, Verdict, read_facts, verdict_on

_BATCH = 500
_NOTICEABLE = 0.02
"""A smaller change of a probability is not written, so that no run rewrites a large site."""

_site = bindparam("site", type_=sites.c.id.type)
_keeps_judgment = exists().where(  # it could not be read, whatever was shown in its place
    unread_pages.c.site_id == page_evidence.c.site_id,
    unread_pages.c.latest,
    unread_pages.c.whole_site,
    site_kinds.c.site_id == unread_pages.c.site_id,
)
_DUE = select(page_evidence.c.site_id).where(page_evidence.c.to_judge, ~_keeps_judgment).distinct()
_JUDGED = (
    update(page_evidence)
    .where(page_evidence.c.site_id == _site, page_evidence.c.to_judge)
    .values(to_judge=False)
)
_OLDER_PAGES = (
    select(urls.c.url, *pages.c["id", "body", "content_type"])
    .select_from(pages.join(urls).join(hosts))
    .where(hosts.c.site_id == _site, was_requested, pages.c.body.is_not(None))
    .where(~exists().where(page_evidence.c.page_id == pages.c.id))
    .order_by(urls.c.depth, urls.c.url)
    .limit(MAX_PAGES)
)
_SHOWN = (
    select(records.c.id)
    .where(records.c.site_id == _site, ~records.c.vanished | records.c.doubtful)
    .order_by(records.c.id)
)
_RECORDS = select(*records.c["id", "fields", "probability"]).where(among_given(records.c.id, "ids"))
_as_company = exists().where(
    sightings.c.record_id == records.c.id, sightings.c.kind == "company", ~sightings.c.gone
)
_COMPANIES = (  # the one that is best kept comes first
    select(records.c.id)
    .where(records.c.site_id == _site, _as_company)
    .order_by(records.c.judged.is_(None), *records.c["first_run_id", "doubtful", "id"])
)
_COMPANIES_ON_PAGES = _COMPANIES.where(_as_company.where(among_given(sightings.c.page_id, "pages")))
_UNSIGHTED = select(*pages.c["id", "run_id"]).where(
    among_given(pages.c.id, "pages"),
    ~exists().where(
        sightings.c.page_id == pages.c.id, sightings.c.record_id == bindparam("record")
    ),
)
_REVISE = update(records).where(records.c.id == bindparam("record"))
_ADD_KEY = upsert(record_keys).on_conflict_do_nothing()
_STORE_KIND = upsert(site_kinds)
_STORE_KIND = _STORE_KIND.on_conflict_do_update(
    index_elements=["site_id"], set_={"kind": _STORE_KIND.excluded.kind}
)
_REMEMBER = update(sites).where(sites.c.id == _site)


def queue_run_sites(catalog: Catalog, run_id: int) -> None:
    """Queue the run's sites that were judged before, since it may have lost one of their pages."""
    ours = select(boundaries.c.site_id).where(boundaries.c.run_id == run_id)
    judged = select(site_kinds.c.site_id).where(site_kinds.c.site_id.in_(ours))
    one_each = select(func.min(page_evidence.c.page_id)).group_by(page_evidence.c.site_id)
    one_each = one_each.where(page_evidence.c.site_id.in_(judged), ~_keeps_judgment)
    with catalog.writing() as connection:
        chosen = update(page_evidence).where(page_evidence.c.page_id.in_(one_each))
        connection.execute(chosen.values(to_judge=True))


def count_unjudged(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(_DUE.subquery())).scalar_one()


def judge_sites(catalog: Catalog, run_id: int, share: Share = WHOLE) -> Iterator[None]:
    """Judge the queued sites of a share, and yield after each."""
    with catalog.reading() as connection:
        due = _DUE.where(share.has(page_evidence.c.site_id)).order_by(page_evidence.c.site_id)
        if not (site_ids := connection.scalars(due).all()):
            return
        settings = select(runs.c.settings).where(runs.c.id == run_id)
        region = connection.execute(settings).scalar_one().get("region")
        writer = _VerdictWriter(connection, run_id)

    def judge(site_id: int) -> None:
        _read_older_pages(catalog, site_id, region)
        with catalog.reading() as connection:
            facts = read_facts(connection, site_id)
        verdict = verdict_on(facts) if facts else None  # with no lock, so workers do this at once
        with catalog.committing(site_id) as connection:
            if (now := read_facts(connection, site_id)) != facts:
                verdict = verdict_on(now) if now else None
            writer.store(connection, site_id, verdict)

    retry = Retry()
    for site_id in site_ids:
        retry(partial(judge, site_id))
        yield


def decide_kind(catalog: Catalog, site_id: int, kind: str | None, author: str) -> None:
    """Overrule the judgment of a site for good, or with None undo that. Revise its records."""
    if kind is not None and kind not in get_args(SiteKind):
        raise unknown_name("kind of site", kind, get_args(SiteKind))
    _read_older_pages(catalog, site_id, None)
    with catalog.writing() as connection:
        old = connection.scalars(select(site_kinds.c.kind).where(site_kinds.c.site_id == site_id))
        HistoryWriter(connection, author).step(
            "site", str(site_id), before=old.all(), after=[kind or "auto"], site_kind=kind
        )
        store_kind(connection, site_id, kind)


def store_kind(connection: Connection, site_id: int, kind: str | None) -> None:
    """Store a person's word on a site, or that there is none, and revise its records."""
    connection.execute(delete(site_kinds).where(site_kinds.c.site_id == site_id))
    if kind:
        connection.execute(insert(site_kinds).values(site_id=site_id, kind=kind, by_person=True))
    facts = read_facts(connection, site_id)
    _VerdictWriter(connection, None).store(
        connection, site_id, verdict_on(facts) if facts else None
    )


def _read_older_pages(catalog: Catalog, site_id: int, region: str | None) -> None:
    """Get the evidence of pages that were stored in format 1, so that none is left out."""
    with catalog.reading() as connection:
        rows = connection.execute(_OLDER_PAGES, {"site": site_id}).all()
    for row in rows:
        try:
            found = extract(
                decompress(row.body), row.url, content_type=row.content_type, region=region
            )
        except FileError:  # its reader may have been uninstalled
            continue
        with catalog.writing() as connection:
            store_evidence(connection, site_id, row.id, found.evidence)


class _VerdictWriter:
    """Stores verdicts for a run, or with no run for a person."""

    def __init__(self, connection: Connection, run_id: int | None) -> None:
        self._run_id = run_id
        self._its_runs = chain_of(connection, run_id) if run_id else []
        self._forgotten = Forgotten(connection)

    def store(self, connection: Connection, site_id: int, verdict: Verdict | None) -> None:
        connection.execute(_JUDGED, {"site": site_id})
        if not verdict:
            return
        site, memory = verdict.site, SiteMemory.of(verdict.template)
        shared = SharedValues(memory.shared)
        changed = [*_revise_listed(connection, site_id, site, shared), *shared.remove(connection)]
        self._forgotten.update(connection)
        owners: set[int] = set()
        for company in verdict.companies:
            if not self._forgotten.has_business(company.record, site_id):
                query = _COMPANIES_ON_PAGES if verdict.has_tenants else _COMPANIES
                found = connection.scalars(
                    query, {"site": site_id, "pages": listed(company.page_ids)}
                )
                free = [key for key in found if key not in owners]
                owners.add(self._store_company(connection, site_id, company, free))
        if others := set(connection.scalars(_COMPANIES, {"site": site_id})) - owners:
            connection.execute(_REVISE, [{"record": key, "probability": 0} for key in others])
        ordered = sorted({*changed, *owners, *others})
        for start in range(0, len(ordered), _BATCH):
            rebuild_records(connection, ordered[start : start + _BATCH], self._run_id)
        connection.execute(_STORE_KIND, {"site_id": site_id, "kind": site.kind})
        has_owner = site.kind in ("company", "both") and not verdict.has_tenants
        memory = replace(  # so that the next crawl reads its pages as what it has turned out to be
            memory,
            company=site.owner.name if has_owner else None,
            is_directory=site.kind in ("directory", "both"),
            shared=shared.values()[:MAX_REMEMBERED],
        )
        if (template := memory.template()) != verdict.template:
            connection.execute(_REMEMBER, {"site": site_id, "template": template})

    def _store_company(
        self, connection: Connection, site_id: int, company: Company, found: Sequence[int]
    ) -> int:
        """Make one record of those that a company's pages made of it. Return its id."""
        record = company.record
        record_id = found[0] if found else self._add_company(connection, site_id, company)
        if found[1:]:
            self._take_over(connection, record_id, found[1:])
        _add_sightings(connection, record_id, company)
        connection.execute(_ADD_KEY, {"key": name_key(site_id, record), "record_id": record_id})
        judged = {"judged": dump(record), "probability": record.probability}
        connection.execute(_REVISE, {"record": record_id, **judged})
        return record_id

    def _add_company(self, connection: Connection, site_id: int, company: Company) -> int:
        """Add a company that no page showed by itself. It is doubtful until it has been rebuilt."""
        its_run = select(pages.c.run_id).where(pages.c.id == company.first_page_id)
        row = {
            "site_id": site_id,
            "first_run_id": self._run_id or connection.scalar(its_run),
            "name": company.record.name,
            "fields": dump(company.record),
        }
        added = insert(records).values(**row, doubtful=True, vanished=True).returning(records.c.id)
        return int(connection.execute(added).scalar_one())

    def _take_over(self, connection: Connection, record_id: int, others: Collection[int]) -> None:
        """Give a company the keys of the records that its pages made under other names."""
        fresh = select(records.c.id).where(
            among(records.c.id, others),
            ~exists().where(decisions.c.record_id == records.c.id),
            among(records.c.first_run_id, self._its_runs) | records.c.doubtful,
        )
        if not (ids := connection.scalars(fresh).all()):
            return
        keys = select(record_keys.c.key).where(among(record_keys.c.record_id, ids))
        for key in connection.scalars(keys).all():
            connection.execute(_ADD_KEY, {"key": key, "record_id": record_id})
        retract_records(connection, ids)


def _revise_listed(
    connection: Connection, site_id: int, site: SiteJudgment, shared: SharedValues
) -> list[int]:
    """Set the probabilities of the listed records. Return those that became likely or doubtful."""
    ids, crossed = connection.scalars(_SHOWN, {"site": site_id}).all(), []
    for start in range(0, len(ids), _BATCH):
        revised = []
        for row in connection.execute(_RECORDS, {"ids": listed(ids[start : start + _BATCH])}):
            record = load_record(row.fields)
            is_given = record.probability == 1 and not site.revision.decided  # by a table or a rule
            if record.kind not in ("card", "profile"):
                continue
            if not is_given:
                shared.add(row.id, record)
            new = 1 if is_given else site.revised(record)
            if has_crossed := (new < LIKELY) != (row.probability < LIKELY):
                crossed.append(row.id)
            if has_crossed or abs(new - row.probability) > _NOTICEABLE:
                revised.append({"record": row.id, "probability": new})
        if revised:
            connection.execute(_REVISE, revised)
    return crossed


def _add_sightings(connection: Connection, record_id: int, company: Company) -> None:
    """Let each page that speaks for a company show it, with the contacts that stand there."""
    site, given = company.judgment, {"pages": listed(company.sources), "record": record_id}
    for page_id, run_id in connection.execute(_UNSIGHTED, given).all():
        page, memory = company.sources[page_id], SiteMemory(company=site.owner.name)
        record = judge_site([page], site.revision.models, memory=memory).company(page)
        row = {"page_id": page_id, "record_id": record_id, "run_id": run_id, "kind": "company"}
        connection.execute(
            insert(sightings), row | {"first_run_id": run_id, "fields": dump(record)}
        )
