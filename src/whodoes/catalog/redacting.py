"""Removing the names and URLs of forgotten businesses from all that a catalog still holds."""

from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import Any

from sqlalchemy import (
    JSON,
    ColumnElement,
    Connection,
    Row,
    Table,
    delete,
    exists,
    func,
    null,
    select,
    tuple_,
    update,
)
from zstandard import decompress

from whodoes.catalog import schema
from whodoes.catalog.deleting import delete_records, unindex_pages, unindex_records
from whodoes.catalog.evidence import drop_evidence
from whodoes.catalog.forgotten import Forgotten
from whodoes.catalog.pages import unpack_links
from whodoes.catalog.properties import get_property, set_property
from whodoes.catalog.records import rebuild_records
from whodoes.catalog.schema import hosts, ontologies, pages, records, sightings, sites, urls
from whodoes.catalog.serialization import load_record, to_json
from whodoes.catalog.sql import Now, among
from whodoes.catalog.traces import Traces

NO_COPY = {"title": "", "text": None, "body": None}
FORGOTTEN_URL = {
    "url": "https://forgotten.invalid/",
    "anchor": "",
    "notes": None,
    "state": "refused",
    "cause": "forgotten",
    "same_as": None,
    "ask_again": False,
}
"""The row keeps its key, a digest, so that a later link to the URL is known and not followed."""

_DONE = "redacted"
_NOT_CRAWLED = (schema.concepts, ontologies, schema.properties)
_BATCH = 200
_NO_SITE = -1

_TracesOf = Callable[[int | None], Traces]


def redact(connection: Connection) -> bool:
    """Bring the catalog up to date with its list of the forgotten. Return whether it changed.

    If the list has grown, everything is searched. Otherwise only the URLs found since are, because
    `Intake` has checked the pages and records.
    """
    forgotten = Forgotten(connection)
    if not forgotten.has_traces:
        return False

    @cache
    def traces(site_id: int | None) -> Traces:
        return Traces.on_site(connection, forgotten, site_id) if site_id else Traces(forgotten)

    count, last_id, last_time = get_property(connection, _DONE) or (0, 0, 0)
    if count == len(forgotten):
        recent = (urls.c.id > last_id) | (urls.c.checked_at >= last_time) | schema.is_queued
        changed = _redact_urls(connection, traces, recent)
    else:
        _delete_doubtful(connection, forgotten, traces)
        _redact_urls(connection, traces)
        _redact_pages(connection, traces)
        _redact_values(connection, traces)
        changed = True
    newest = connection.scalar(select(urls.c.id).order_by(urls.c.id.desc()).limit(1))
    set_property(connection, _DONE, [len(forgotten), newest or 0, connection.scalar(select(Now()))])
    return changed


def drop_copies(connection: Connection, page_ids: Collection[int]) -> None:
    """Remove the stored copies of pages. Their records stay."""
    chosen = among(pages.c.id, page_ids)
    unindex_pages(connection, select(pages.c.id).where(chosen))
    connection.execute(update(pages).where(chosen).values(NO_COPY))
    drop_evidence(connection, page_ids)


def _delete_doubtful(connection: Connection, forgotten: Forgotten, traces: _TracesOf) -> None:
    """Delete the doubtful records that have a forgotten business's name or contacts."""
    ids = [
        row.id
        for row in _batched(connection, select(records).where(records.c.doubtful), records)
        if traces(row.site_id).in_text(row.name)
        or forgotten.has_business(load_record(row.fields), row.site_id)
    ]
    if ids:
        shown_on = select(sightings.c.page_id).where(among(sightings.c.record_id, ids))
        drop_copies(connection, connection.scalars(shown_on).all())
        delete_records(connection, ids)


def _redact_urls(connection: Connection, traces: _TracesOf, *where: ColumnElement[bool]) -> bool:
    # A URL outside the crawl is judged as a part of the page that links to it.
    parents = urls.alias()
    query = (
        select(*urls.c["id", "url", "anchor", "state", "host_id"], hosts.c.site_id)
        .outerjoin_from(urls, parents, parents.c.id == urls.c.parent_id)
        .outerjoin(hosts, hosts.c.id == func.coalesce(urls.c.host_id, parents.c.host_id))
    )
    gone, named, its_hosts = [], [], set()
    for row in _batched(connection, query.where(*where), urls):
        if row.url == FORGOTTEN_URL["url"] and row.state == FORGOTTEN_URL["state"]:
            continue
        search = traces(row.site_id or _NO_SITE)
        if row.url == FORGOTTEN_URL["url"] or search.in_url(row.url, with_host=not row.host_id):
            gone.append(row.id)
            its_hosts.add(row.host_id or 0)
        elif search.in_text(row.anchor):
            named.append(row.id)
    if gone:  # the addresses that redirect to them are theirs too
        aliases = select(urls.c.id).where(among(urls.c.same_as, gone), urls.c.depth > 0)
        gone += connection.scalars(aliases.where(urls.c.state == "redirected"))
    connection.execute(update(urls).where(among(urls.c.id, gone)).values(FORGOTTEN_URL))
    connection.execute(update(urls).where(among(urls.c.id, named)).values(anchor="", notes=None))
    courses = schema.courses
    connection.execute(
        update(courses).where(among(courses.c.host_id, its_hosts)).values(memory=None)
    )
    drop_copies(connection, gone)
    # Those pages are never read again, so they must not keep alive a record that others show.
    other = sightings.alias()
    elsewhere = exists().where(
        other.c.record_id == sightings.c.record_id, ~other.c.gone, ~among(other.c.page_id, gone)
    )
    stale = delete(sightings).where(among(sightings.c.page_id, gone), elsewhere)
    rebuild_records(
        connection, set(connection.scalars(stale.returning(sightings.c.record_id))), None
    )
    return bool(gone or named)


def _redact_pages(connection: Connection, traces: _TracesOf) -> None:
    blanked = set(connection.scalars(select(urls.c.id).where(urls.c.url == FORGOTTEN_URL["url"])))
    query = select(pages, hosts.c.site_id).select_from(pages.join(urls).join(hosts))
    showing = []
    for page in _batched(connection, query, pages):
        search = traces(page.site_id)
        text = decompress(page.text).decode() if page.text else ""
        if search.in_text(f"{page.title}\n{text}") or (
            page.body
            and (
                not blanked.isdisjoint(unpack_links(page.links))
                or search.in_body(decompress(page.body), page.content_type)
            )
        ):
            showing.append(page.id)
    drop_copies(connection, showing)


def _redact_values(connection: Connection, traces: _TracesOf) -> None:
    """Redact every JSON column, also of tables that are added later, and the derived phrases."""
    touched = set()
    for table in schema.metadata.sorted_tables:
        columns = [column.name for column in table.c if isinstance(column.type, JSON)]
        if not columns or table in _NOT_CRAWLED:
            continue
        query = select(table, _site_of(table).label("its_site"))
        for row in _batched(connection, query, table):
            old, search = row._mapping, traces(row.its_site or _NO_SITE)
            new = {name: search.redacted(old[name]) for name in columns}
            if table is sites and search.in_text(to_json(row.template)):
                new["template"] = None  # it is learned again
            if any(new[name] != old[name] for name in columns):
                same = (column == old[column.name] for column in table.primary_key)
                connection.execute(update(table).where(*same).values(new))
                if table is records:
                    touched.add(row.id)
    unindex_records(connection, touched)
    queue = update(records).where(among(records.c.id, touched))
    connection.execute(queue.values(to_index=True, to_locate=True, revision=records.c.revision + 1))
    _redact_phrases(connection, traces)


def _site_of(table: Table) -> ColumnElement[Any]:
    """Return the id of the site whose text a table's row holds."""
    if table in (sites, records):
        return sites.c.id if table is sites else records.c.site_id
    if "record_id" not in table.c:
        return null()
    return select(records.c.site_id).where(records.c.id == table.c.record_id).scalar_subquery()


def _redact_phrases(connection: Connection, traces: _TracesOf) -> None:
    anywhere = traces(None)
    learned, clusters = schema.learned_descriptions, schema.clusters
    for row in connection.execute(select(learned)).all():
        sources = select(*records.c["id", "site_id"]).where(among(records.c.id, row.sources))
        site_of = {each.id: each.site_id for each in connection.execute(sources)}
        if any(traces(site_of.get(key)).in_text(row.phrase) for key in row.sources):
            connection.execute(delete(learned).where(learned.c.id == row.id))
    for row in connection.execute(select(clusters)).all():
        if (label := anywhere.redacted(row.label)) != row.label:
            connection.execute(update(clusters).where(clusters.c.id == row.id).values(label=label))
    for row in connection.execute(select(schema.robots)).all():
        # Its rules must not be edited. With no row, the file is read again.
        if anywhere.in_text(row.text):
            connection.execute(delete(schema.robots).where(schema.robots.c.origin == row.origin))


def _batched(connection: Connection, query: Any, table: Table) -> Iterator[Row[Any]]:
    """Yield a table's rows with no cursor left open, so that they can be changed meanwhile."""
    key = list(table.primary_key)
    first = query.order_by(*key).limit(_BATCH)
    rows = connection.execute(first).all()
    while rows:
        yield from rows
        last = tuple(rows[-1]._mapping[column] for column in key)
        rows = connection.execute(first.where(tuple_(*key) > last)).all()
