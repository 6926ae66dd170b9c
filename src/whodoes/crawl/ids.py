"""Looking up or inserting the rows for sites, hosts and URLs."""

from sqlalchemy import Connection, insert, select

from whodoes.catalog.schema import hosts, sites, urls
from whodoes.catalog.sql import Now, upsert
from whodoes.crawl.normalise import clean, url_key
from whodoes.crawl.states import State
from whodoes.urls import host_of, site_of

LOCAL_SITE = "saved files"
"""The site name for imported pages whose URL is unknown."""


def site_name(url: str) -> str:
    return site_of(url) if url.startswith(("http://", "https://")) else LOCAL_SITE


def register_host(connection: Connection, url: str) -> tuple[int, int]:
    """Return the ids of a URL's site and host, adding them if they are new."""
    site = site_name(url)
    host = LOCAL_SITE if site == LOCAL_SITE else host_of(url)
    known = connection.execute(select(hosts.c.site_id, hosts.c.id).where(hosts.c.name == host))
    if row := known.first():
        return row.site_id, row.id
    site_id = connection.scalar(select(sites.c.id).where(sites.c.name == site))
    if site_id is None:
        site_id = connection.scalar(insert(sites).values(name=site).returning(sites.c.id))
    added = insert(hosts).values(site_id=site_id, name=host).returning(hosts.c.id)
    return int(site_id), int(connection.execute(added).scalar_one())


def register_page(connection: Connection, url: str) -> int:
    """Return the URL id of an imported page, adding it as already fetched."""
    _, host_id = register_host(connection, url)
    key = url_key(url)
    values = {"host_id": host_id, "state": State.FETCHED, "cause": None}
    statement = upsert(urls).values(key=key, url=clean(url), depth=1, checked_at=Now(), **values)
    statement = statement.on_conflict_do_update(index_elements=["key"], set_=values)
    return int(connection.execute(statement.returning(urls.c.id)).scalar_one())
