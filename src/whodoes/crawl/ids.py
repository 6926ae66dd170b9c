"""Looking up or inserting the rows for sites, hosts and URLs."""

from collections.abc import Container

from sqlalchemy import Connection, Row, delete, exists, insert, select, update

from whodoes.catalog.forgotten import Forgotten
from whodoes.catalog.schema import boundaries, courses, hosts, is_start, records, sites, urls
from whodoes.catalog.sql import Now, among, upsert
from whodoes.crawl.normalise import clean, url_key
from whodoes.crawl.site_extent import MAX_OTHERS, tenant_site
from whodoes.crawl.site_names import default_site, enclosing_names
from whodoes.crawl.states import Refusal, State
from whodoes.extract import Extraction
from whodoes.urls import host_of, site_of

LOCAL_SITE = "saved files"
"""The site name for imported pages whose URL is unknown."""
SITEMAPS_ONLY = "#sitemaps"
"""The `covers` of someone else's host, on which a site keeps its sitemaps."""

_WEB = ("http://", "https://")


def site_name(url: str) -> str:
    """Return the name of a URL's site in a new catalog. `stored_site` asks an existing one."""
    return default_site(url) if url.startswith(_WEB) else LOCAL_SITE


def stored_site(connection: Connection, url: str) -> str:
    """Return the name of the site to which this catalog assigns a URL, whether it has it or not."""
    return _assignment(connection, url)[0]


def is_forgotten(forgotten: Forgotten, url: str) -> bool:
    """Whether a URL lies in a forgotten site or domain, and in no site within that was spared."""
    if not len(forgotten):
        return False
    for name in enclosing_names(url) if url.startswith(_WEB) else [LOCAL_SITE]:
        if forgotten.has_site(name):
            return True
        if f"spared {name}" in forgotten:
            break
    return False


def _assignment(connection: Connection, url: str) -> tuple[str, str]:
    """Return the name of a URL's site, and the `covers` that assigns it, if one does."""
    default = site_name(url)
    if default == LOCAL_SITE:
        return default, ""
    names = list(enclosing_names(url))
    names = names[: names.index(default) + 1]
    covering = select(hosts.c.covers, sites.c.name).join_from(hosts, sites)
    found = connection.execute(covering.where(hosts.c.covers.in_(names), hosts.c.covers != ""))
    assigned = {row.covers: row.name for row in found}
    return next(((assigned[name], name) for name in names if name in assigned), (default, ""))


def register_host(
    connection: Connection, url: str, domains: Container[str] = ()
) -> tuple[int, int]:
    """Return the ids of a URL's site and host, adding them if they are new.

    A subdomain that is not yet a site joins its domain, if that is one of `domains`.
    """
    site, covers = _assignment(connection, url)
    if site == LOCAL_SITE:
        return _register(connection, site, site, "")
    if not covers and site_of(url) != site and site_of(url) in domains:
        is_known = connection.scalar(select(sites.c.id).where(sites.c.name == site))
        site, covers = (site, "") if is_known else (site_of(url), site)
    return _register(connection, site, host_of(url), covers)


def assign(connection: Connection, url: str, site: str, covers: str) -> tuple[int, int]:
    """Give a site the subdomain or path `covers`, in which the URL lies. Return the two ids."""
    site_id, host_id = _register(connection, site, host_of(url), covers)
    others = select(hosts.c.id).where(hosts.c.name == host_of(url), hosts.c.id != host_id)
    unread = select(urls.c.id, urls.c.url).where(
        urls.c.host_id.in_(others), urls.c.checked_at.is_(None), urls.c.kind == "page"
    )
    rows: list[Row[int, str]] = list(connection.execute(unread))
    moved = [
        row.id
        for row in rows
        if covers in enclosing_names(row.url) and stored_site(connection, row.url) == site
    ]
    connection.execute(update(urls).where(among(urls.c.id, moved)).values(host_id=host_id))
    return site_id, host_id


def other_seeds(connection: Connection, url: str) -> set[str]:
    """Return the other seeds on a URL's host."""
    if not url.startswith(_WEB):
        return set()
    seeds = select(urls.c.url).join(hosts).where(hosts.c.name == host_of(url), is_start)
    return set(connection.scalars(seeds.order_by(urls.c.id).limit(MAX_OTHERS))) - {url}


def register_tenant(connection: Connection, url: str, page: Extraction) -> None:
    """Give an imported page a site of its own, if it is that of a tenant of a shared host."""
    if url.startswith(_WEB) and (site := tenant_site(url, page)):
        is_known = connection.scalar(select(urls.c.checked_at).where(urls.c.key == url_key(url)))
        if not is_known and "/" not in stored_site(connection, url):
            assign(connection, url, site, site)


def register_sitemap_host(connection: Connection, url: str, site_id: int) -> int:
    """Return the id of another owner's host, from which a site's sitemaps are to be read."""
    site = connection.execute(select(sites.c.name).where(sites.c.id == site_id)).scalar_one()
    return _register(connection, site, host_of(url), SITEMAPS_ONLY)[1]


def _register(connection: Connection, site: str, host: str, covers: str) -> tuple[int, int]:
    site_id = connection.scalar(select(sites.c.id).where(sites.c.name == site))
    if site_id is None:
        site_id = connection.scalar(insert(sites).values(name=site).returning(sites.c.id))
    row = {"site_id": site_id, "name": host, "covers": covers}
    host_id = connection.scalar(select(hosts.c.id).filter_by(**row))
    if host_id is None:
        host_id = connection.scalar(insert(hosts).values(row).returning(hosts.c.id))
    return int(site_id), int(host_id)


def register_page(connection: Connection, url: str) -> int:
    """Return the URL id of an imported page, adding it as already fetched."""
    _, host_id = register_host(connection, url)
    key = url_key(url)
    values = {"host_id": host_id, "state": State.FETCHED, "cause": None}
    statement = upsert(urls).values(key=key, url=clean(url), depth=1, checked_at=Now(), **values)
    statement = statement.on_conflict_do_update(index_elements=["key"], set_=values)
    return int(connection.execute(statement.returning(urls.c.id)).scalar_one())


def drop_unused_sites(connection: Connection) -> None:
    """Remove the site that stood for a shared host until all its seeds proved to be tenants."""
    read = select(hosts.c.site_id).join(urls).where(urls.c.checked_at.is_not(None))
    tenants = select(hosts.c.name).where(hosts.c.covers.contains("/"))
    unused = select(hosts.c.site_id).where(
        hosts.c.name.in_(tenants),
        hosts.c.site_id.not_in(select(boundaries.c.site_id)),
        hosts.c.site_id.not_in(read),
        ~exists().where(records.c.site_id == hosts.c.site_id),
    )
    if not (site_ids := connection.scalars(unused).all()):
        return
    its_hosts = select(hosts.c.id).where(among(hosts.c.site_id, site_ids))
    outside = {"host_id": None, "state": State.REFUSED, "cause": Refusal.OUTSIDE}
    connection.execute(update(urls).where(urls.c.host_id.in_(its_hosts)).values(outside))
    connection.execute(delete(courses).where(courses.c.host_id.in_(its_hosts)))
    connection.execute(delete(hosts).where(among(hosts.c.site_id, site_ids)))
    connection.execute(delete(sites).where(among(sites.c.id, site_ids)))
