"""Choosing the providers' own websites that a crawl visits after its seeds' sites."""

from collections import defaultdict

from sqlalchemy import Connection, select

from whodoes.catalog.entries import entries_where, is_matched
from whodoes.catalog.forgotten import Forgotten
from whodoes.catalog.schema import boundaries, records, sites
from whodoes.crawl.ids import assign, is_forgotten, stored_site
from whodoes.crawl.site_extent import owns_host
from whodoes.crawl.site_names import path_site, sites_apart
from whodoes.providers.names import Name, name_words
from whodoes.urls import resolve


def provider_sites(connection: Connection, run_id: int, forgotten: Forgotten) -> list[str]:
    """Return one URL on the website of each matched provider found on the run's sites.

    Where businesses of different names have paths or parameters of one host, each becomes a site.
    """
    ours = select(boundaries.c.site_id).where(boundaries.c.run_id == run_id)
    crawled = set(connection.scalars(select(sites.c.name).where(sites.c.id.in_(ours))))
    by_site: dict[str, dict[str, str]] = defaultdict(dict)
    for entry in entries_where(connection, is_matched & records.c.site_id.in_(ours)):
        url = (website := entry.record.website) and resolve(website, "")
        if url and not is_forgotten(forgotten, url):
            by_site[stored_site(connection, url)].setdefault(url, entry.record.name)
    websites: dict[str, str] = {}
    for site, names in by_site.items():
        if site in crawled:
            continue
        tenants = _tenants(names) if "/" not in site else {}
        for url, name in names.items():
            tenant = site if owns_host(name, url) else tenants.get(url, site)
            if "/" in tenant and tenant != site and tenant not in websites:
                assign(connection, url, tenant, tenant)
            websites.setdefault(tenant, url)
    return list(websites.values())


def _tenants(names: dict[str, str]) -> dict[str, str]:
    """Return the site of each website on a host, given its business's name; none for one owner."""
    first: dict[tuple[Name, str], str] = {}
    homes = {
        url: first.setdefault((name_words(name), path_site(url)), url)
        for url, name in names.items()
    }
    apart = sites_apart(first.values())
    is_shared = len({name for name, _ in first}) > 1 and len(set(apart.values())) > 1
    return {url: apart[home] for url, home in homes.items()} if is_shared else {}
