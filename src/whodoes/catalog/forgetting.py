"""Removing a site or a business for good: from the catalog, and from every later crawl."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from sqlalchemy import Connection, delete, select

from whodoes.catalog import schema
from whodoes.catalog.deleting import delete_pages, delete_records, delete_site
from whodoes.catalog.digests import (
    contacts_of,
    core_name,
    key_of,
    site_key,
    street_of,
    tokens,
    url_prefixes,
    url_text,
)
from whodoes.catalog.forgotten import Forgotten, identifying, marks_of, naming, remember
from whodoes.catalog.redacting import drop_copies, redact
from whodoes.catalog.schema import hosts, records, sightings, sites, urls
from whodoes.catalog.serialization import load_record
from whodoes.catalog.sql import among
from whodoes.model import Record
from whodoes.providers.renames import continuity

_GROUPED_BY_HAND = select(schema.decisions.c.record_id).where(schema.decisions.c.verdict == "group")

Form = tuple[Record, int]
"""A record as it was once shown, with its site's id."""


def forget_site(connection: Connection, name: str) -> int:
    """Remove a site, or a subdomain that another has taken in. Return the number of records.

    The sites that the catalog has within it are other owners', and may still be read.
    """
    remember(
        connection, [site_key(name), *(key_of(f"spared {x}") for x in _within(connection, name))]
    )
    count = 0
    if not connection.scalar(select(sites.c.id).where(sites.c.name == name)):
        count = delete_pages(connection, urls_of_part(connection, name))
        covering = select(hosts.c.id).where(hosts.c.covers == name)
        connection.execute(delete(schema.courses).where(schema.courses.c.host_id.in_(covering)))
        taken = delete(hosts).where(hosts.c.covers == name).returning(hosts.c.name)
        origins = [f"http{s}://{host}" for host in connection.scalars(taken) for s in ("", "s")]
        connection.execute(delete(schema.robots).where(schema.robots.c.origin.in_(origins)))
    return count + delete_site(connection, name)


def urls_of_part(connection: Connection, name: str) -> list[int]:
    """Return the URLs of a subdomain or a path that belongs to a site of another name."""
    covered = select(urls.c.id).select_from(urls.join(hosts).join(sites))
    return list(connection.scalars(covered.where(hosts.c.covers == name, sites.c.name != name)))


def _within(connection: Connection, name: str) -> list[str]:
    return [
        other
        for other in connection.scalars(select(sites.c.name))
        if other.startswith(f"{name}/") or other.partition("/")[0].endswith(f".{name}")
    ]


def forget_business(
    connection: Connection, record_ids: Collection[int], own_sites: Collection[str] = ()
) -> int:
    """Remove a provider's records, its own sites, and every mention. Return the records' number."""
    ids = with_duplicates(connection, record_ids)
    forms = list(forms_of(connection, ids))
    shown_on = select(sightings.c.page_id).where(among(sightings.c.record_id, ids))
    drop_copies(connection, connection.scalars(shown_on).all())
    count = delete_records(connection, ids)
    count += sum(forget_site(connection, name) for name in own_sites)
    remember(connection, (key_of(f"under {x}") for x in own_sites if not _within(connection, x)))
    _remember_business(connection, forms, (form for _, form in _stored(connection)))
    redact(connection)
    return count


def learn(
    connection: Connection, forgotten: Forgotten, form: Form, beside: Iterable[Record]
) -> None:
    """Add the new name or contacts under which a forgotten business has been recognised.

    `beside` are the other records of its page.
    """
    if any(mark not in forgotten for mark in marks_of(*form)):
        stored = (other for _, other in _stored(connection))
        _remember_business(connection, [form], chain(stored, ((each, form[1]) for each in beside)))
        forgotten.update(connection)


def with_duplicates(connection: Connection, record_ids: Collection[int]) -> set[int]:
    """Add the unmerged records of the same business, unless a person has set them apart."""
    forms = list(forms_of(connection, record_ids))
    known = Forgotten(None, identifying(forms))
    names = {tuple(core_name(record.name)) for record, _ in forms}
    streets = {street_of(record) for record, _ in forms} - {None}
    contacts = {contact for record, _ in forms for contact in contacts_of(record)}
    vanished = set(connection.scalars(select(records.c.id).where(records.c.vanished)))
    held = set(connection.scalars(select(records.c.id).where(records.c.held)))
    is_held, ids = not held.isdisjoint(record_ids), set()
    for key, (record, site_id) in _stored(connection):
        may_be_renamed = is_held or key in held
        if may_be_renamed and any(at == site_id and continuity(old, record) for old, at in forms):
            ids.add(key)
        street, theirs = street_of(record), contacts_of(record)
        if tuple(core_name(record.name)) in names:
            # A franchisee has the name and the national number, but its own address or phone.
            agrees = street in streets or (not (street and streets) and theirs <= contacts)
        else:  # under an earlier name
            agrees = key in vanished and street in streets and bool(theirs & contacts)
        if agrees and known.has_business(record, site_id):
            ids.add(key)
    return ids - set(connection.scalars(_GROUPED_BY_HAND)) | set(record_ids)


def forms_of(connection: Connection, record_ids: Collection[int]) -> Iterator[Form]:
    """Yield all that pages have said of these records, now and before a change."""
    changes = schema.changes
    for column in (records.c.fields, sightings.c.fields, changes.c.before):
        source = records if column.table is records else records.join(column.table)
        query = select(column, records.c.site_id).select_from(source)
        for fields, site_id in connection.execute(query.where(among(records.c.id, record_ids))):
            if fields:
                yield load_record(fields), site_id


def _stored(connection: Connection) -> Iterator[tuple[int, Form]]:
    """Yield the records that count as businesses. `redact` deals with the doubtful ones."""
    query = select(*records.c["id", "fields", "site_id"]).where(~records.c.doubtful)
    for row in connection.execute(query):
        yield row.id, (load_record(row.fields), row.site_id)


def _remember_business(
    connection: Connection, forms: Collection[Form], others: Iterable[Form]
) -> None:
    """Store the digests of a business, less those that would also catch one of the others."""
    statements = identifying(forms)
    names = {record.name: f" {' '.join(core_name(record.name))} " for record, _ in forms}
    common: set[str] = set()

    def note_common(texts: Iterable[str]) -> None:
        text = " | ".join(f" {' '.join(tokens(text))} " for text in texts)
        common.update(name for name, core in names.items() if core in text)

    for concept in connection.scalars(select(schema.concepts.c.fields)):
        note_common([concept["id"], concept["label"], *concept.get("alt_labels", ())])
    for record, site_id in others:
        statements -= marks_of(record, site_id)
        for url in filter(None, (record.url, record.website)):
            statements.difference_update(f"under {prefix}" for prefix in url_prefixes(url))
        if record.url and record.kind == "card" and not _has_profile(forms, record.url):
            statements.discard(f"page {url_text(record.url)}")
        lower_case = (
            word if word.islower() else "0" for word in (record.description or "").split()
        )
        address = record.address.text if record.address else ""
        note_common([*record.tags, address, " ".join(lower_case)])
    site_ids = {site_id for _, site_id in forms}
    for name in names:
        # "Furniture Removals Ltd" without its legal form is a trade, and "Fable Bay Ltd" a town.
        words = tokens(name) if name in common else core_name(name)
        if words and (name not in common or words != core_name(name)):
            statements.update(naming(words, site_ids))
    remember(connection, map(key_of, statements))


def _has_profile(forms: Collection[Form], url: str) -> bool:
    """Whether a page with others' cards is this business's profile, and not a listing."""
    listings = {record.url for record, _ in forms if record.kind == "card"}
    profiles = {record.url for record, _ in forms if record.kind == "profile"}
    linked = any(record.profile_url == url != record.url for record, _ in forms)
    return url in profiles or (linked and url not in listings)
