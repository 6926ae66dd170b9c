"""Removing a site or a business for good: from the file, and from every later crawl."""

from collections.abc import Collection, Iterable

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    delete,
    func,
    select,
    update,
)

from whodoes.catalog import schema
from whodoes.catalog.digests import business_keys, key_text, site_key
from whodoes.catalog.schema import forgotten, hosts, pages, records, sightings, sites, urls
from whodoes.catalog.serialization import load_record
from whodoes.catalog.shards import outdate_shards
from whodoes.catalog.sql import among, page_index, read, record_index, upsert
from whodoes.model import Record

_GROUPED_BY_HAND = select(schema.decisions.c.record_id).where(schema.decisions.c.verdict == "group")

_COUNT = select(func.count()).select_from(forgotten)


class Forgotten:
    """The digests of forgotten sites and businesses, which a crawl must not store again."""

    def __init__(self, connection: Connection) -> None:
        self._keys: frozenset[int] = frozenset()
        self.update(connection)

    def update(self, connection: Connection) -> None:
        """Load what other processes have added. The table only grows, so its count shows that."""
        [[count]] = read(connection, _COUNT, {})
        if count != len(self._keys):
            self._keys = frozenset(connection.scalars(select(forgotten.c.key)))

    def has_site(self, name: str) -> bool:
        return bool(self._keys) and site_key(name) in self._keys

    def has_business(self, record: Record) -> bool:
        return bool(self._keys) and not self._keys.isdisjoint(business_keys(record))


def forget_site(connection: Connection, name: str) -> int:
    """Remove a site's pages, URLs and records. Return the number of records."""
    _remember(connection, [site_key(name)])
    site = select(sites.c.id).where(sites.c.name == name)
    count = _delete_records(connection, records.c.site_id.in_(site))
    on_site = urls.c.host_id.in_(select(hosts.c.id).where(hosts.c.site_id.in_(site)))
    _unindex_pages(connection, select(urls.c.id).where(on_site))
    connection.execute(delete(pages).where(pages.c.id.in_(select(urls.c.id).where(on_site))))
    connection.execute(delete(urls).where(on_site))
    for host in connection.scalars(select(hosts.c.name).where(hosts.c.site_id.in_(site))).all():
        origins = (f"http://{host}", f"https://{host}")
        connection.execute(delete(schema.robots).where(schema.robots.c.origin.in_(origins)))
    its_hosts = select(hosts.c.id).where(hosts.c.site_id.in_(site))
    connection.execute(delete(schema.courses).where(schema.courses.c.host_id.in_(its_hosts)))
    for owned in (hosts, schema.boundaries):
        connection.execute(delete(owned).where(owned.c.site_id.in_(site)))
    connection.execute(delete(sites).where(sites.c.name == name))
    return count


def forget_business(connection: Connection, record_ids: Collection[int]) -> int:
    """Remove a provider's records and the stored copies of the pages that they were on.

    Return the number of records. A namesake with no contacts but theirs is removed too.
    """
    keys, names = _keys_and_names(connection, record_ids)
    ids, shared = set(record_ids), set()
    grouped_by_hand = set(connection.scalars(_GROUPED_BY_HAND))
    everything = connection.execute(select(records.c.id, records.c.name))
    for other in [
        row.id for row in everything if row.id not in ids and key_text(row.name) in names
    ]:
        theirs, _ = _keys_and_names(connection, [other])
        if theirs <= keys and other not in grouped_by_hand:
            ids.add(other)
        else:  # such as another franchisee, with the same name and national number
            shared |= theirs
    _remember(connection, keys - shared)
    shown_on = select(sightings.c.page_id).where(among(sightings.c.record_id, ids))
    _unindex_pages(connection, shown_on)
    blank = {"body": None, "text": None, "title": ""}
    connection.execute(update(pages).where(pages.c.id.in_(shown_on)).values(blank))
    connection.execute(update(urls).where(urls.c.parent_id.in_(shown_on)).values(anchor=""))
    return _delete_records(connection, among(records.c.id, ids))


def _keys_and_names(
    connection: Connection, record_ids: Collection[int]
) -> tuple[set[int], set[str]]:
    """Return digests and names. Each page may show other details, and all must be recognised."""
    forms = [
        load_record(fields)
        for source, key in ((records, records.c.id), (sightings, sightings.c.record_id))
        for fields in connection.scalars(select(source.c.fields).where(among(key, record_ids)))
    ]
    keys = {key for form in forms for key in business_keys(form)}
    return keys, {key_text(form.name) for form in forms}


def _remember(connection: Connection, keys: Iterable[int]) -> None:
    if rows := [{"key": key} for key in keys]:
        connection.execute(upsert(forgotten).on_conflict_do_nothing(), rows)


def _delete_clusters(connection: Connection, record_ids: Select[int]) -> None:
    """A cluster's label may be a member's name, so the cluster goes with any of its members."""
    members, clusters = schema.cluster_members, schema.clusters
    touched = select(members.c.cluster_id).where(members.c.record_id.in_(record_ids))
    connection.execute(delete(members).where(members.c.cluster_id.in_(touched)))
    connection.execute(delete(clusters).where(clusters.c.id.not_in(select(members.c.cluster_id))))


def _delete_learned_descriptions(connection: Connection) -> None:
    """Remove phrases learned from forgotten records alone: one may be a business's own text."""
    learned, matches = schema.learned_descriptions, schema.matches
    descriptions = connection.execute(select(learned)).all()
    sources = {source for description in descriptions for source in description.sources}
    left = set(connection.scalars(select(records.c.id).where(among(records.c.id, sources))))
    for description in descriptions:
        if left.isdisjoint(description.sources):
            connection.execute(delete(learned).where(learned.c.id == description.id))
            its = matches.c.concept_id == description.concept_id
            found = connection.execute(select(*matches.c["record_id", "evidence"]).where(its))
            ids = [key for key, why in found if why.get("description") == description.phrase]
            quoting = update(matches).where(its, among(matches.c.record_id, ids))
            connection.execute(quoting.values(evidence={}))


def _unindex_pages(connection: Connection, ids: Select[int]) -> None:
    connection.execute(delete(page_index).where(page_index.c.rowid.in_(ids)))
    connection.execute(delete(schema.indexed_pages).where(schema.indexed_pages.c.id.in_(ids)))


def _delete_records(connection: Connection, condition: ColumnElement[bool]) -> int:
    ids = select(records.c.id).where(condition)
    _delete_clusters(connection, ids)
    for owned in (sightings, schema.record_keys, schema.blocks, schema.matches, schema.changes):
        connection.execute(delete(owned).where(owned.c.record_id.in_(ids)))
    # The one edit that the log of decisions ever sees: its values may hold personal data.
    decisions = schema.decisions
    connection.execute(update(decisions).where(decisions.c.record_id.in_(ids)).values(value=None))
    connection.execute(delete(record_index).where(record_index.c.rowid.in_(ids)))
    outdate_shards(connection, connection.scalars(ids))
    # Without an index, the check of a foreign key reads its whole table for each deleted record.
    for name in ("record_keys", "changes"):
        connection.exec_driver_sql(f"CREATE INDEX forgetting_{name} ON {name} (record_id)")
    count = connection.execute(delete(records).where(condition)).rowcount
    for name in ("record_keys", "changes"):
        connection.exec_driver_sql(f"DROP INDEX forgetting_{name}")
    _delete_learned_descriptions(connection)
    return count
