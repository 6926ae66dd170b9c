"""The `forget` job: finding what an id, an address or a file stands for, and removing it.

Targets are looked up in the tables, so records that search and export hide are found too.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, delete, func, select

from whodoes.catalog import Catalog
from whodoes.catalog.backups import backups_of, delete_backup
from whodoes.catalog.decisions import OWNER
from whodoes.catalog.deleting import delete_pages, delete_site, records_only_on
from whodoes.catalog.digests import core_name, key_of, own_pages, tokens, url_prefixes, url_text
from whodoes.catalog.forgetting import (
    forget_business,
    forget_site,
    forms_of,
    urls_of_part,
    with_duplicates,
)
from whodoes.catalog.providers import update_providers
from whodoes.catalog.providers.edits import members_of, provider_of
from whodoes.catalog.runs import VISIT
from whodoes.catalog.schema import hosts, imports, pages, records, runs, sightings, sites, urls
from whodoes.catalog.serialization import load_record
from whodoes.catalog.sql import among
from whodoes.crawl.frontier import follow_redirects
from whodoes.crawl.ids import LOCAL_SITE, stored_site
from whodoes.crawl.normalise import clean, url_key
from whodoes.crawl.seeds import parse_address
from whodoes.crawl.site_names import default_site
from whodoes.errors import Command, NotFoundError, UsageError
from whodoes.llm.cache import AnswerCache
from whodoes.providers.contacts import website_key
from whodoes.search.index import update_index

_MAX_STRAY_RECORDS = 5
"""A firm's own site may give a few other records, such as its branches. More make a directory."""


@dataclass(frozen=True, slots=True)
class Business:
    id: int
    name: str
    record_ids: Collection[int]
    own_sites: Sequence[str]


@dataclass(frozen=True, slots=True)
class Removal:
    """What one request would remove."""

    businesses: Sequence[Business] = ()
    site: str | None = None
    file: str | None = None
    file_key: int | None = None
    page_ids: Collection[int] = ()
    """Those of the imported file."""
    backups: Sequence[Path] = ()
    """The copies that upgrades left. They are in older formats, so they can only be deleted."""

    @property
    def sites(self) -> list[str]:
        own = (name for business in self.businesses for name in business.own_sites)
        return list(dict.fromkeys(filter(None, (self.site, *own))))

    @property
    def name(self) -> str:
        return self.file or ", ".join(each.name for each in self.businesses) or self.site or ""

    def record_names(self, connection: Connection) -> list[str]:
        """Return the name of every record that goes."""
        ids = {key for business in self.businesses for key in business.record_ids}
        parts = (key for site in self.sites for key in urls_of_part(connection, site))
        ids.update(records_only_on(connection, [*self.page_ids, *parts]))
        chosen = among(records.c.id, ids) | sites.c.name.in_(self.sites)
        query = select(records.c.name).join(sites).where(chosen).order_by(records.c.id)
        return list(connection.scalars(query))


def file_key(path: Path) -> int:
    """Return the digest under which an imported file is known."""
    return key_of(path.resolve().as_uri())


def find_removal(catalog: Catalog, what: str) -> Removal:
    """Return what a request stands for, or raise an error if the catalog holds no such thing."""
    update_providers(catalog)
    backups = backups_of(catalog.path) if catalog.path else []
    with catalog.reading() as connection:
        if what.lstrip("#").isdecimal():
            return Removal([_business(connection, int(what.lstrip("#")))], backups=backups)
        if what == LOCAL_SITE and _has_site(connection, what):
            return Removal(site=what)
        url = parse_address(what)
        if what and (removal := _imported(connection, what)):
            return removal
        if url and (removal := _at_address(connection, clean(url))):
            return replace(removal, backups=backups)
    raise NotFoundError(
        "The catalog has no business, site or imported file %r. See %s for the ids, and %s for "
        "the sites. Nothing was removed.",
        what,
        Command("search"),
        Command("status"),
    )


def remove(catalog: Catalog, removal: Removal) -> int:
    """Carry out a removal, and rewrite the catalog's files. Return the number of records."""
    with catalog.writing() as connection:
        _remove_cached_reasons(removal.record_names(connection))
        count = delete_pages(connection, removal.page_ids) if removal.page_ids else 0
        if removal.file:
            connection.execute(delete(imports).where(imports.c.file == removal.file_key))
        for business in removal.businesses:
            count += forget_business(connection, business.record_ids, business.own_sites)
        if removal.site:  # imports are only taken back, so that other files can follow
            remove_site = delete_site if removal.site == LOCAL_SITE else forget_site
            count += remove_site(connection, removal.site)
        for backup in removal.backups:  # last, and before the commit: a failure undoes the rest
            delete_backup(backup)
    update_index(catalog)
    catalog.scrub()
    return count


def _remove_cached_reasons(names: Collection[str]) -> None:
    """Remove the answers that `classify --llm` has cached whose reasons name these businesses."""
    cores = {tuple(core_name(name)) for name in names} - {()}
    lengths = set(map(len, cores))

    def names_one(answer: Mapping[str, Any]) -> bool:
        words = tuple(tokens(answer.get("reason", "")))
        return any(words[at : at + n] in cores for n in lengths for at in range(len(words)))

    AnswerCache("opinions").remove_if(names_one)


def _has_site(connection: Connection, name: str) -> bool:
    return connection.scalar(select(sites.c.id).where(sites.c.name == name)) is not None


def _imported(connection: Connection, text: str) -> Removal | None:
    """Find an imported file's pages, less those that another file or a crawl has also given."""
    try:
        path = Path(text).resolve()
    except (OSError, ValueError):
        return None
    file = file_key(path)
    ids = set(connection.scalars(select(imports.c.page_id).where(imports.c.file == file)))
    # Format 1 knew a file only as the URL of its page.
    by_url = select(pages.c.id).join(urls).where(urls.c.key == url_key(path.as_uri()))
    ids.update(connection.scalars(by_url))
    if not ids:
        return None
    shared = select(imports.c.page_id).where(among(imports.c.page_id, ids), imports.c.file != file)
    is_fetched = runs.c.command.in_(("crawl", VISIT))
    crawled = select(pages.c.id).join(runs).where(among(pages.c.id, ids), is_fetched)
    ids -= {*connection.scalars(shared), *connection.scalars(crawled)}
    return Removal(file=text, page_ids=ids, file_key=file)


def _at_address(connection: Connection, url: str) -> Removal | None:
    site, wanted = stored_site(connection, url), website_key(url)
    is_stored = _has_site(connection, site)
    if default_site(url) != site and "/" not in site:  # a subdomain that another site took in
        site = default_site(url)
    is_home = url_text(url) == url_text(f"https://{site}")
    providers = _providers_at(connection, url, doubtful=False)
    if not (providers or (is_stored and is_home)):
        providers = _providers_at(connection, url, doubtful=True)
    businesses = [_business(connection, key) for key in sorted(providers)]
    if is_stored and (is_home or not (businesses or wanted.path or "/" in url_text(url))):
        return Removal(businesses, site)
    if is_stored and not businesses:
        raise UsageError(
            f"{url} is no business's profile or website. To forget the whole site, give {site}. "
            "Nothing was removed."
        )
    return Removal(businesses) if businesses else None


def _providers_at(connection: Connection, url: str, *, doubtful: bool) -> set[int]:
    """Return the providers whose profile or website this is."""
    addresses = {url_text(url)}
    if known := connection.scalar(select(urls.c.id).where(urls.c.key == url_key(url))):
        addresses.update(url_text(row.url) for row in follow_redirects(connection, known))
    wanted, prefixes = website_key(url), set(url_prefixes(url))
    profiled, by_website, on_host = set(), defaultdict(set), set()
    for query in (
        select(OWNER, records.c.fields),
        select(OWNER, sightings.c.fields).join_from(sightings, records),
    ):
        for key, fields in connection.execute(query.where(records.c.doubtful == doubtful)):
            record = load_record(fields)
            if addresses & own_pages(record):
                profiled.add(key)
            if not record.website:
                continue
            website = website_key(record.website)
            if url_text(record.website) in prefixes or website == wanted:
                by_website[len(website.path)].add(key)
            elif website.host == wanted.host and not wanted.path:
                on_host.add(key)
    if profiled or by_website:
        owners = profiled or by_website[max(by_website)]
        # The body that runs a directory does not own the addresses of its listings.
        is_inner = not profiled and not max(by_website) and "/" in url_text(url)
        return set() if is_inner and _lists_others(connection, url, owners) else owners
    return on_host if len(on_host) == 1 else set()  # several are the tenants of a platform


def _lists_others(connection: Connection, url: str, providers: Collection[int]) -> bool:
    here = sites.c.name == stored_site(connection, url)
    others = select(records.c.id).join(sites).where(here, ~among(records.c.provider_id, providers))
    return connection.scalar(others.where(~records.c.doubtful).limit(1)) is not None


def _business(connection: Connection, any_id: int) -> Business:
    provider_id = provider_of(connection, any_id)
    ids = with_duplicates(connection, members_of(connection, provider_id))
    oldest_live = select(records.c.name).order_by(records.c.vanished, records.c.id).limit(1)
    name = connection.execute(oldest_live.where(among(records.c.id, ids))).scalar_one()
    return Business(provider_id, name, ids, _own_sites(connection, ids))


def _own_sites(connection: Connection, ids: Collection[int]) -> list[str]:
    """Return the stored sites that belong to a business: they bear its name, or show no other."""
    forms = [record for record, _ in forms_of(connection, ids)]
    addresses = {record.url for record in forms if record.kind == "company"}
    companies = {stored_site(connection, url) for url in addresses if url}
    websites = {url_text(record.website) for record in forms if record.website}
    names = {"".join(core_name(record.name)) for record in forms} - {""}
    own = []
    for part in set(connection.scalars(select(hosts.c.covers))) & websites:
        alone = records_only_on(connection, its_urls := urls_of_part(connection, part))
        others = select(records.c.id).where(among(records.c.id, alone), ~among(records.c.id, ids))
        if its_urls and not connection.scalar(others.where(~records.c.doubtful).limit(1)):
            own.append(part)
    for site_id, site in connection.execute(select(*sites.c["id", "name"])).all():
        if site != LOCAL_SITE and (site in companies or site in websites):
            strays = select(func.count()).where(
                records.c.site_id == site_id, ~records.c.doubtful, ~among(records.c.id, ids)
            )
            count = connection.execute(strays).scalar_one()
            is_named = any(name in "".join(tokens(site)) for name in names)
            if not count or (is_named and count <= _MAX_STRAY_RECORDS):
                own.append(site)
    return sorted(own)
