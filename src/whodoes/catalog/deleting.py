"""Deleting records, pages and sites, with all that refers to them or was derived from them."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, Select, Table, delete, exists, select, update

from whodoes.catalog import schema
from whodoes.catalog.handover import hand_over_decisions
from whodoes.catalog.history import blank_history
from whodoes.catalog.opinions import drop_reasons
from whodoes.catalog.pages import unpack_links
from whodoes.catalog.properties import get_property, set_property
from whodoes.catalog.records import rebuild_records
from whodoes.catalog.schema import hosts, pages, records, sightings, sites, unread_pages, urls
from whodoes.catalog.shards import outdate_shards
from whodoes.catalog.sql import among, page_index, record_index

REMOVALS = "removals"
"""The property that counts deletions, so that caches notice them."""


def delete_site(connection: Connection, name: str) -> int:
    """Delete a site's pages, URLs and records. Return the number of records."""
    site = select(sites.c.id).where(sites.c.name == name)
    its_records = connection.scalars(select(records.c.id).where(records.c.site_id.in_(site))).all()
    hand_over_decisions(connection, its_records)
    count = delete_records(connection, its_records)
    its_hosts = select(hosts.c.id).where(hosts.c.site_id.in_(site))
    its_urls = select(urls.c.id).where(urls.c.host_id.in_(its_hosts))
    unindex_pages(connection, its_urls)
    _delete_outward_links(connection, connection.scalars(its_urls).all())
    for host in connection.scalars(select(hosts.c.name).where(hosts.c.site_id.in_(site))).all():
        origins = (f"http://{host}", f"https://{host}")
        connection.execute(delete(schema.robots).where(schema.robots.c.origin.in_(origins)))
    connection.execute(delete(unread_pages).where(unread_pages.c.site_id.in_(site)))
    _delete_with_dependants(connection, sites, sites.c.name == name)
    return count


def records_only_on(connection: Connection, page_ids: Collection[int]) -> list[int]:
    """Return the records that no other page has shown."""
    other = sightings.alias()
    elsewhere = exists().where(
        other.c.record_id == sightings.c.record_id, ~among(other.c.page_id, page_ids)
    )
    shown = select(sightings.c.record_id).where(among(sightings.c.page_id, page_ids), ~elsewhere)
    return sorted(set(connection.scalars(shown)))


def delete_pages(connection: Connection, page_ids: Collection[int]) -> int:
    """Delete pages, and what only they said. Return the number of records that went with them."""
    its_records = records_only_on(connection, page_ids)
    hand_over_decisions(connection, its_records)
    count = delete_records(connection, its_records)
    shown = select(sightings.c.record_id).where(among(sightings.c.page_id, page_ids))
    others = set(connection.scalars(shown))
    drop_reasons(connection, others)
    unindex_pages(connection, select(pages.c.id).where(among(pages.c.id, page_ids)))
    _delete_outward_links(connection, page_ids)
    _delete_with_dependants(connection, urls, among(urls.c.id, page_ids))
    rebuild_records(connection, others, None)
    return count


def unindex_pages(connection: Connection, ids: Select[int]) -> None:
    connection.execute(delete(page_index).where(page_index.c.rowid.in_(ids)))
    connection.execute(delete(schema.indexed_pages).where(schema.indexed_pages.c.id.in_(ids)))


def unindex_records(connection: Connection, ids: Collection[int]) -> None:
    """Drop what search has derived from these records. A cluster's label may quote any member."""
    members, clusters = schema.cluster_members, schema.clusters
    touched = select(members.c.cluster_id).where(among(members.c.record_id, ids))
    connection.execute(delete(members).where(members.c.cluster_id.in_(touched)))
    connection.execute(delete(clusters).where(clusters.c.id.not_in(select(members.c.cluster_id))))
    connection.execute(delete(record_index).where(among(record_index.c.rowid, ids)))
    outdate_shards(connection, ids)


def delete_records(connection: Connection, ids: Collection[int]) -> int:
    unindex_records(connection, ids)
    drop_reasons(connection, ids)
    # The provider's other records may have their positions from these.
    owners = select(records.c.provider_id).where(among(records.c.id, ids))
    connection.execute(
        update(records).where(records.c.provider_id.in_(owners)).values(to_locate=True)
    )
    connection.execute(delete(schema.blocks).where(among(schema.blocks.c.record_id, ids)))
    blank_history(connection, ids)
    count = _delete_with_dependants(connection, records, among(records.c.id, ids))
    _delete_learned_descriptions(connection)
    set_property(connection, REMOVALS, (get_property(connection, REMOVALS) or 0) + 1)
    return count


def _delete_outward_links(connection: Connection, page_ids: Collection[int]) -> None:
    """Delete the URLs outside every site to which only these pages lead, and their link texts."""
    is_outward = among(urls.c.parent_id, page_ids) & urls.c.host_id.is_(None)
    if not (unused := set(connection.scalars(select(urls.c.id).where(is_outward)))):
        return
    connection.execute(update(urls).where(among(urls.c.id, unused)).values(anchor="", notes=None))
    redirects = select(urls.c.same_as).where(among(urls.c.same_as, unused))
    unused.difference_update(connection.scalars(redirects.where(~among(urls.c.id, page_ids))))
    other_links = select(pages.c.links).where(~among(pages.c.id, page_ids))
    for links in connection.scalars(other_links.execution_options(yield_per=1000)):
        unused.difference_update(unpack_links(links))
    _delete_with_dependants(connection, urls, among(urls.c.id, unused))


def _delete_with_dependants(
    connection: Connection, table: Table, condition: ColumnElement[bool]
) -> int:
    """Follow the schema's foreign keys, so that a new table needs no line here."""
    for other in reversed(schema.metadata.sorted_tables):
        for key in other.foreign_keys:
            if key.column.table is table and other is not table:
                referring = key.parent.in_(select(key.column).where(condition))
                _delete_with_dependants(connection, other, referring)
    return connection.execute(delete(table).where(condition)).rowcount


def _delete_learned_descriptions(connection: Connection) -> None:
    """Remove phrases learned from deleted records alone: one may be a business's own text."""
    learned = schema.learned_descriptions
    descriptions = connection.execute(select(learned)).all()
    sources = {source for description in descriptions for source in description.sources}
    left = set(connection.scalars(select(records.c.id).where(among(records.c.id, sources))))
    for description in descriptions:
        if left.isdisjoint(description.sources):
            connection.execute(delete(learned).where(learned.c.id == description.id))
            for matches in (schema.matches, schema.overruled_matches):
                its = matches.c.concept_id == description.concept_id
                found = connection.execute(select(*matches.c["record_id", "evidence"]).where(its))
                ids = [key for key, why in found if why.get("description") == description.phrase]
                quoting = update(matches).where(its, among(matches.c.record_id, ids))
                connection.execute(quoting.values(evidence={}))
