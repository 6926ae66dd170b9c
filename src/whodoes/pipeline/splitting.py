"""Giving their own sites to the tenants that catalog format 1 filed under their platform."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import partial

from sqlalchemy import Connection, delete, exists, insert, literal, select, update
from zstandard import decompress

from whodoes.catalog import Catalog
from whodoes.catalog.deleting import delete_site
from whodoes.catalog.digests import name_key, profile_key
from whodoes.catalog.evidence import drop_evidence
from whodoes.catalog.records import rebuild_records
from whodoes.catalog.schema import (
    boundaries,
    hosts,
    is_start,
    pages,
    record_keys,
    records,
    runs,
    sightings,
    sites,
    urls,
)
from whodoes.catalog.serialization import load_record
from whodoes.catalog.sightings import expire_pages
from whodoes.catalog.sql import among, upsert
from whodoes.crawl.ids import LOCAL_SITE, SITEMAPS_ONLY, assign
from whodoes.crawl.normalise import url_key
from whodoes.crawl.site_extent import MAX_OTHERS, as_tenants_home, owns_host, tenant_site
from whodoes.crawl.site_names import default_site, enclosing_names
from whodoes.errors import FileError
from whodoes.extract import extract
from whodoes.providers.names import Name, name_words
from whodoes.urls import host_of, is_builder, site_of


def split_tenants(catalog: Catalog, run_id: int) -> None:
    """Move tenants' pages to new sites. Their pages must then be extracted again.

    A record that several tenants shared goes with the one whose page it came from.
    """
    with catalog.reading() as connection:
        whole_hosts = select(*sites.c["id", "name"]).where(
            ~sites.c.name.contains("/"), sites.c.name != LOCAL_SITE
        )
        found = {
            site: _subdomains(connection, *site) or _firms(connection, *site)
            for site in connection.execute(whole_hosts).all()
        }
    for (site_id, name), tenants in found.items():
        if tenants:
            with catalog.writing() as connection:
                _split(connection, site_id, name, tenants, run_id)


def _subdomains(connection: Connection, site_id: int, site: str) -> set[str]:
    """Return the tenants of a known builder."""
    if not is_builder(site):
        return set()
    own = select(hosts.c.name).where(hosts.c.site_id == site_id, hosts.c.covers != SITEMAPS_ONLY)
    return {default_site(f"http://{host}/") for host in connection.scalars(own)} - {site}


def _firms(connection: Connection, site_id: int, site: str) -> set[str]:
    """Return the sites of the seeds and imported pages that turn out to be different firms' own."""
    is_company = exists().where(sightings.c.page_id == pages.c.id, sightings.c.kind == "company")
    given = (
        select(urls.c.url, pages.c.id)
        .select_from(pages.join(urls).join(hosts).join(runs, runs.c.id == pages.c.run_id))
        .where(hosts.c.site_id == site_id, is_start | (runs.c.command == "import"), is_company)
        .where(pages.c.body.is_not(None))
    )
    starts = {row.url: row.id for row in connection.execute(given)}
    owners: dict[str, Name] = {}
    by_host = defaultdict(list)
    for url in starts:
        by_host[host_of(url)].append(url)
    for url in sorted(starts, key=len) if len(starts) > 1 else ():
        if not owners.keys().isdisjoint(enclosing_names(url)):
            continue
        stored = select(*pages.c["body", "content_type"]).where(pages.c.id == starts[url])
        body, content_type = connection.execute(stored).one()
        reading = partial(extract, decompress(body), url, content_type=content_type)
        others = set(by_host[host_of(url)][:MAX_OTHERS]) - {url}
        try:
            page = as_tenants_home(url, reading(), partial(reading, is_home=True), others)
        except FileError:  # its reader may have been uninstalled
            continue
        if len(page.records) != 1 or owns_host(page.records[0].name, f"http://{site_of(url)}/"):
            continue
        if (tenant := tenant_site(url, page, others) or default_site(url)) != site:
            owners[tenant] = name_words(page.records[0].name)
    return set(owners) if len(set(owners.values())) > 1 else set()


def _split(
    connection: Connection, site_id: int, site: str, tenants: Collection[str], run_id: int
) -> None:
    on_site = select(urls.c.id, urls.c.url).join(hosts).where(hosts.c.site_id == site_id)
    parts = defaultdict(list)
    for row in connection.execute(on_site):
        if tenant := next((name for name in enclosing_names(row.url) if name in tenants), None):
            parts[tenant, host_of(row.url)].append(row)
    outdated = (hosts.c.site_id == site_id) & hosts.c.covers.in_(tenants)
    connection.execute(update(hosts).where(outdated).values(covers=""))
    homes: dict[int, int] = {}
    for (tenant, _), rows in parts.items():
        covers = "" if tenant == default_site(rows[0].url) else tenant
        own_id, host_id = assign(connection, rows[0].url, tenant, covers)
        moved = among(urls.c.id, (row.id for row in rows))
        connection.execute(update(urls).where(moved).values(host_id=host_id))
        homes |= dict.fromkeys((row.id for row in rows), own_id)
    for own_id in set(homes.values()):  # the runs that read the platform have read its tenants
        said = boundaries.c["run_id", "role", "seeds"]
        copies = select(literal(own_id), *said).where(boundaries.c.site_id == site_id)
        has_it = select(boundaries.c.run_id).where(boundaries.c.site_id == own_id)
        copies = copies.where(boundaries.c.run_id.not_in(connection.scalars(has_it).all()))
        connection.execute(insert(boundaries).from_select(["site_id", *said.keys()], copies))
    drop_evidence(connection, homes)
    _move_records(connection, site_id, homes, run_id)
    connection.execute(update(sites).where(sites.c.id == site_id).values(template=None))
    has_records = select(records.c.id).where(records.c.site_id == site_id)
    if not any(connection.scalar(query.limit(1)) for query in (has_records, on_site.join(pages))):
        delete_site(connection, site)


def _move_records(
    connection: Connection, site_id: int, homes: Mapping[int, int], run_id: int
) -> None:
    """`homes` gives the new site of each URL that has moved."""
    moved = select(sightings.c.record_id).where(among(sightings.c.page_id, homes))
    shown = select(*sightings.c["record_id", "page_id", "fields"], urls.c.url)
    shown = shown.join_from(sightings, urls, urls.c.id == sightings.c.page_id)
    by_record = defaultdict(list)
    for row in connection.execute(
        shown.where(sightings.c.record_id.in_(moved)).order_by(urls.c.id)
    ):
        by_record[row.record_id].append(row)
    connection.execute(delete(record_keys).where(among(record_keys.c.record_id, by_record)))
    for record_id, rows in by_record.items():
        it = records.c.id == record_id
        url = connection.execute(select(records.c.fields).where(it)).scalar_one().get("url")
        first = next((row for row in rows if row.url == url), rows[0])
        own_id = homes.get(first.page_id, site_id)
        connection.execute(update(records).where(it).values(site_id=own_id, judged=None))
        foreign = {row.page_id for row in rows if homes.get(row.page_id, site_id) != own_id}
        its = sightings.c.record_id == record_id
        connection.execute(delete(sightings).where(its, among(sightings.c.page_id, foreign)))
        expire_pages(connection, foreign, drop_copies=False)  # in case one has no copy to extract
        keys = set()
        for record in (load_record(row.fields) for row in rows if row.page_id not in foreign):
            profiles = record.profile_url, record.url if record.kind == "profile" else None
            keys.add(name_key(own_id, record))
            keys.update(profile_key(own_id, url_key(each)) for each in profiles if each)
        filed = [{"key": key, "record_id": record_id} for key in keys]
        connection.execute(upsert(record_keys).on_conflict_do_nothing(), filed)
    rebuild_records(connection, by_record, run_id)
