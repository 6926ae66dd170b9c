"""Choosing the providers' own websites that a crawl visits after its seeds' sites."""

from collections import defaultdict

from sqlalchemy import Connection, select

from whodoes.catalog.entries import entries_where, is_matched
from whodoes.catalog.forgetting import Forgotten
from whodoes.catalog.schema import boundaries, records, sites
from whodoes.crawl.ids import assign, is_forgotten, stored_site
from whodoes.crawl.site_names import owns_host, path_site
from whodoes.providers.names import Name, name_words
from whodoes.urls import resolve


def provider_sites(connection: Connection, run_id: int, forgotten: Forgotten) -> list[str]:
    """Return one URL on the website of each matched provider found on the run's sites.

    Where businesses of different names give different paths of one host, each path becomes a site.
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
        is_shared = "/" not in site and _is_shared(names)
        for url, name in names.items():
            tenant = path_site(url) if is_shared and not owns_host(name, url) else site
            if "/" in tenant and tenant != site and tenant not in websites:
                assign(connection, url, tenant, tenant)
            websites.setdefault(tenant, url)
    return list(websites.values())


def _is_shared(names: dict[str, str]) -> bool:
    owners: dict[str, Name] = {path_site(url): name_words(name) for url, name in names.items()}
    return len(set(owners.values())) > 1
