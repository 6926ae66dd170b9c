"""The stage that judges each site as a whole, and revises its records with no fetch."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import cast, get_args

from sqlalchemy import Connection, bindparam, delete, exists, insert, select, update
from zstandard import decompress

from whodoes.catalog import Catalog
from whodoes.catalog.digests import name_key
from whodoes.catalog.evidence import read_evidence, store_evidence
from whodoes.catalog.forgetting import Forgotten
from whodoes.catalog.history import HistoryWriter
from whodoes.catalog.merging import merge
from whodoes.catalog.records import rebuild_records, retract_records
from whodoes.catalog.runs import VISIT, chain_of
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
)
from whodoes.catalog.serialization import dump, load_record
from whodoes.catalog.shared_values import MAX_REMEMBERED, SharedValues
from whodoes.catalog.sql import among, upsert
from whodoes.crawl.site_names import sites_apart, with_own_website
from whodoes.crawl.states import Role
from whodoes.errors import FileError, unknown_name
from whodoes.extract import extract
from whodoes.extract.models import POSSIBLE, fitted_models
from whodoes.extract.site.evidence import PageEvidence
from whodoes.extract.site.judgment import MAX_PAGES, SiteJudgment, SiteKind, judge_site
from whodoes.extract.site.memory import SiteMemory
from whodoes.extract.site.owner import mentions
from whodoes.extract.site.qualifying import further_sources, with_site_qualifications
from whodoes.extract.site.tenants import by_business
from whodoes.extract.site.wording import with_site_wording
from whodoes.model import LIKELY, Record

_BATCH = 500
_NOTICEABLE = 0.02
"""A smaller change of a probability is not written, so that no run rewrites a large site."""
_REVISE = update(records).where(records.c.id == bindparam("record"))


def judge_sites(catalog: Catalog, run_id: int) -> None:
    """Judge the sites that have new evidence, and those of which the run may have lost a page.

    A site that could not be read keeps its judgment, whatever was shown in its place.
    """
    with catalog.reading() as connection:
        settings = connection.execute(
            select(runs.c.settings).where(runs.c.id == run_id)
        ).scalar_one()
        due = select(page_evidence.c.site_id).where(page_evidence.c.to_judge)
        checked = select(site_kinds.c.site_id).join(
            boundaries, boundaries.c.site_id == site_kinds.c.site_id
        )
        site_ids = set(connection.scalars(due.union(checked.where(boundaries.c.run_id == run_id))))
        unread = select(unread_pages.c.site_id).where(
            unread_pages.c.latest,
            unread_pages.c.whole_site,
            unread_pages.c.site_id.in_(select(site_kinds.c.site_id)),
        )
        site_ids.difference_update(connection.scalars(unread))
    for site_id in sorted(site_ids):
        _read_older_pages(catalog, site_id, settings.get("region"))
        with catalog.writing() as connection:
            _judge(connection, site_id, run_id)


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
    _judge(connection, site_id, None)


def _read_older_pages(catalog: Catalog, site_id: int, region: str | None) -> None:
    """Get the evidence of pages that were stored in format 1, so that none is left out."""
    known = exists().where(page_evidence.c.page_id == pages.c.id)
    older = select(urls.c.url, *pages.c["id", "body", "content_type"]).select_from(
        pages.join(urls).join(hosts)
    )
    older = older.where(hosts.c.site_id == site_id, pages.c.body.is_not(None), ~known)
    with catalog.reading() as connection:
        rows = connection.execute(older.order_by(urls.c.depth, urls.c.url).limit(MAX_PAGES)).all()
    for row in rows:
        try:
            found = extract(
                decompress(row.body), row.url, content_type=row.content_type, region=region
            )
        except FileError:  # its reader may have been uninstalled
            continue
        with catalog.writing() as connection:
            store_evidence(connection, site_id, row.id, found.evidence)


def _judge(connection: Connection, site_id: int, run_id: int | None) -> None:
    waiting = (page_evidence.c.site_id == site_id) & page_evidence.c.to_judge
    connection.execute(update(page_evidence).where(waiting).values(to_judge=False))
    if not (evidence := read_evidence(connection, site_id, MAX_PAGES)):
        return
    its_kind = select(site_kinds.c.kind).where(
        site_kinds.c.site_id == site_id, site_kinds.c.by_person
    )
    decided = cast(SiteKind | None, connection.scalar(its_kind))
    models = fitted_models()
    site = judge_site(list(evidence.values()), models, decided)
    if not decided and _has_role(connection, site_id, Role.OWN):
        decided, listing = "company", site
        site = judge_site(list(evidence.values()), models, decided)
        if listing.kind in ("directory", "both") and not is_only_visited(connection, site_id):
            site = replace(site, kind="both", revision=listing.revision)
    memory = SiteMemory.of(connection.scalar(select(sites.c.template).filter_by(id=site_id)))
    shared = SharedValues(memory.shared)
    changed = [*_revise_listed(connection, site_id, site, shared), *shared.remove(connection)]
    may_have_tenants = not decided and site.own >= (
        LIKELY if site.kind == "directory" else POSSIBLE
    )
    groups = by_business(evidence, models) if may_have_tenants else [evidence]
    owners: set[int] = set()
    homes = [next(iter(group.values())).company.url or "" for group in groups]
    for group in groups:
        judgment = judge_site(list(group.values()), models) if groups[1:] else site
        neighbours = owners if groups[1:] else None
        owners |= _store_company(connection, site_id, run_id, judgment, group, neighbours, homes)
    others = set(_companies(connection, site_id)) - owners
    connection.execute(update(records).where(among(records.c.id, others)).values(probability=0))
    ordered = sorted({*changed, *owners, *others})
    for start in range(0, len(ordered), _BATCH):
        rebuild_records(connection, ordered[start : start + _BATCH], run_id)
    row = upsert(site_kinds).values(site_id=site_id, kind=site.kind)
    connection.execute(
        row.on_conflict_do_update(index_elements=["site_id"], set_={"kind": site.kind})
    )
    memory = replace(memory, shared=shared.values()[:MAX_REMEMBERED])
    _remember(connection, site_id, site, memory, has_tenants=len(groups) > 1)


def is_only_visited(connection: Connection, site_id: int) -> bool:
    """Whether a site has only been read as the website of a business, and never for its lists."""
    others = select(records.c.id).join(runs).where(runs.c.command != VISIT)
    others = others.where(records.c.site_id == site_id)
    return not (_has_role(connection, site_id, Role.SEED) or connection.scalar(others.limit(1)))


def _has_role(connection: Connection, site_id: int, role: Role) -> bool:
    query = select(boundaries.c.run_id).filter_by(site_id=site_id, role=role)
    return connection.scalar(query.limit(1)) is not None


def _revise_listed(
    connection: Connection, site_id: int, site: SiteJudgment, shared: SharedValues
) -> list[int]:
    """Set the probabilities of the listed records. Return those that became likely or doubtful."""
    shown = (records.c.site_id == site_id) & (~records.c.vanished | records.c.doubtful)
    query = select(*records.c["id", "fields", "probability"]).where(shown).order_by(records.c.id)
    crossed, after = [], 0
    while rows := connection.execute(query.where(records.c.id > after).limit(_BATCH)).all():
        after, revised = rows[-1].id, []
        for row in rows:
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


def _companies(
    connection: Connection, site_id: int, page_ids: Collection[int] | None = None
) -> Sequence[int]:
    """Return the company records that the site or some of its pages show, the best kept first."""
    shown = select(sightings.c.record_id).where(sightings.c.kind == "company", ~sightings.c.gone)
    shown = shown.where(sightings.c.record_id == records.c.id)
    if page_ids is not None:
        shown = shown.where(among(sightings.c.page_id, page_ids))
    found = select(records.c.id).where(records.c.site_id == site_id, shown.exists())
    order = records.c.judged.is_(None), records.c.first_run_id, records.c.doubtful, records.c.id
    return connection.scalars(found.order_by(*order)).all()


def _store_company(
    connection: Connection,
    site_id: int,
    run_id: int | None,
    judgment: SiteJudgment,
    evidence: Mapping[int, PageEvidence],
    neighbours: Collection[int] | None,
    homes: Collection[str],
) -> set[int]:
    """Make one record of the owner of some pages. Return its id, if it may be a business.

    If the site has other owners, `neighbours` are the records that have been made of them, and
    `homes` the first page of each.
    """
    if judgment.own < POSSIBLE:
        return set()
    spoken = {
        page_id: judgment.company(page)
        for page_id, page in evidence.items()
        if page.says_something and not judgment.revision.finds_any(page)
    } or {page_id: judgment.company(page) for page_id, page in list(evidence.items())[:1]}
    whole = with_site_wording(merge(list(spoken.values())), list(spoken.values()))
    own = [x.company for x in evidence.values() if not judgment.revision.finds_any(x)]
    whole = with_site_qualifications(whole, own)
    site_name = connection.execute(select(sites.c.name).where(sites.c.id == site_id)).scalar_one()
    url = whole.url or ""
    if neighbours is not None:
        its_urls = {page.company.url for page in evidence.values()}
        site_name = sites_apart([url, *(home for home in homes if home not in its_urls)])[url]
    whole = with_own_website(whole, url, site_name)
    if Forgotten(connection).has_business(whole, site_id):
        return set()
    found = _companies(connection, site_id, None if neighbours is None else evidence)
    found = [key for key in found if key not in (neighbours or ())]
    record_id = found[0] if found else _add_company(connection, site_id, run_id, whole, min(spoken))
    _take_over(connection, record_id, found[1:], run_id)
    naming = [key for key in spoken if mentions(evidence[key], whole.name)] or list(spoken)
    naming += further_sources(spoken, naming)
    _add_sightings(connection, record_id, judgment, {key: evidence[key] for key in naming})
    key = {"key": name_key(site_id, whole), "record_id": record_id}
    connection.execute(upsert(record_keys).values(key).on_conflict_do_nothing())
    judged = {"record": record_id, "judged": dump(whole), "probability": whole.probability}
    connection.execute(_REVISE, judged)
    return {record_id}


def _add_company(
    connection: Connection, site_id: int, run_id: int | None, record: Record, page_id: int
) -> int:
    """Add a company that no page showed by itself. It is doubtful until it has been rebuilt."""
    found_in = run_id or connection.scalar(select(pages.c.run_id).where(pages.c.id == page_id))
    row = {
        "site_id": site_id,
        "first_run_id": found_in,
        "name": record.name,
        "fields": dump(record),
    }
    added = insert(records).values(**row, doubtful=True, vanished=True).returning(records.c.id)
    return int(connection.execute(added).scalar_one())


def _take_over(
    connection: Connection, record_id: int, others: Sequence[int], run_id: int | None
) -> None:
    """Give a company the keys of the records that its pages made under other names."""
    decided = exists().where(decisions.c.record_id == records.c.id)
    fresh = select(records.c.id).where(among(records.c.id, others), ~decided)
    its_runs = chain_of(connection, run_id) if run_id and others else []
    fresh = fresh.where(among(records.c.first_run_id, its_runs) | records.c.doubtful)
    if not (ids := connection.scalars(fresh).all()):
        return
    for key in connection.scalars(
        select(record_keys.c.key).where(among(record_keys.c.record_id, ids))
    ).all():
        row = upsert(record_keys).values(key=key, record_id=record_id)
        connection.execute(row.on_conflict_do_nothing())
    retract_records(connection, ids)


def _add_sightings(
    connection: Connection,
    record_id: int,
    site: SiteJudgment,
    evidence: Mapping[int, PageEvidence],
) -> None:
    """Let each page that speaks for a company show it, with the contacts that stand there."""
    seen = exists().where(sightings.c.page_id == pages.c.id, sightings.c.record_id == record_id)
    unseen = select(*pages.c["id", "run_id"]).where(among(pages.c.id, evidence), ~seen)
    for page_id, run_id in connection.execute(unseen).all():
        page, memory = evidence[page_id], SiteMemory(company=site.owner.name)
        record = judge_site([page], site.revision.models, memory=memory).company(page)
        row = {"page_id": page_id, "record_id": record_id, "run_id": run_id, "kind": "company"}
        connection.execute(
            insert(sightings).values(**row, first_run_id=run_id, fields=dump(record))
        )


def _remember(
    connection: Connection,
    site_id: int,
    site: SiteJudgment,
    memory: SiteMemory,
    *,
    has_tenants: bool,
) -> None:
    """Have the next crawl read the site's pages as what it has turned out to be."""
    this = sites.c.id == site_id
    memory = replace(
        memory,
        company=site.owner.name if site.kind in ("company", "both") and not has_tenants else None,
        is_directory=site.kind in ("directory", "both"),
    )
    connection.execute(update(sites).where(this).values(template=memory.template()))
