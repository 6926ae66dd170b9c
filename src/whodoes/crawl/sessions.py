"""Getting a site's cookies back after a crawl was stopped, or moved to another worker.

Cookies are secrets, so none is stored. The catalog notes which URLs set them, and a worker that
lacks them requests those URLs again.
"""

from collections.abc import Set
from enum import IntEnum

from sqlalchemy import Connection, bindparam, select, update

from whodoes.catalog.schema import hosts, urls
from whodoes.catalog.sql import write
from whodoes.crawl.tasks import Task

MAX_REQUESTS = 10
"""The most URLs of each kind in `SetsCookie` that are requested again."""

_NOTE = update(urls).where(urls.c.id == bindparam("url_id"), urls.c.sets_cookie < bindparam("sets"))


class SetsCookie(IntEnum):
    UNKNOWN = -1
    """It was read with catalog format 1, by a crawl that had not ended."""
    NO = 0
    AGAIN = 1
    """It set only cookies that an earlier page had set."""
    FIRST = 2


def kind_of(names: Set[str], known: Set[str]) -> SetsCookie:
    """Tell what a response does, from the names of its cookies and of the site's earlier ones."""
    if not names:
        return SetsCookie.NO
    return SetsCookie.AGAIN if names <= known else SetsCookie.FIRST


def note(connection: Connection, url_id: int, sets: SetsCookie) -> None:
    write(connection, _NOTE, {"url_id": url_id, "sets": int(sets), "sets_cookie": int(sets)})


def session_urls(connection: Connection, site_id: int, task: Task) -> dict[int, str]:
    """Return, in order and by id, the URLs that first set a cookie, and those that led to a task.

    Where nothing is known, the site's seeds stand for the former.
    """
    its_hosts = select(hosts.c.id).where(hosts.c.site_id == site_id)
    may_be_first = (urls.c.sets_cookie == int(SetsCookie.UNKNOWN)) & (urls.c.depth == 0)
    first = select(*urls.c["id", "url"]).where(
        urls.c.host_id.in_(its_hosts), (urls.c.sets_cookie == int(SetsCookie.FIRST)) | may_be_first
    )
    rows = connection.execute(first.order_by(urls.c.id).limit(MAX_REQUESTS))
    found = {row.id: row.url for row in rows}
    path: dict[int, str] = {}
    parent_id = task.parent_id
    while found and parent_id and parent_id not in path and len(path) < MAX_REQUESTS:
        parent = select(*urls.c["url", "parent_id"]).where(
            urls.c.id == parent_id, urls.c.host_id.in_(its_hosts), urls.c.sets_cookie != 0
        )
        if not (row := connection.execute(parent).first()):
            break
        path = {parent_id: row.url} | path
        parent_id = row.parent_id
    return {key: url for key, url in found.items() if key not in path} | path
