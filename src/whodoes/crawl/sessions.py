"""Getting a site's cookies back after a crawl was stopped, or moved to another worker.

Cookies are secrets, so none is stored. The catalog notes which URLs set them, and a worker that
lacks them requests those URLs again.
"""

from enum import IntEnum

from sqlalchemy import Connection, select, update

from whodoes.catalog.schema import hosts, urls
from whodoes.crawl.tasks import Task

MAX_REQUESTS = 10
"""The most URLs of each kind in `SetsCookie` that are requested again."""


class SetsCookie(IntEnum):
    NO = 0
    AGAIN = 1
    """It set only cookies that an earlier page had set."""
    FIRST = 2


def note(connection: Connection, task: Task, sets: SetsCookie) -> None:
    lower = urls.c.sets_cookie < int(sets)
    connection.execute(
        update(urls).where(urls.c.id == task.id, lower).values(sets_cookie=int(sets))
    )


def session_urls(connection: Connection, site_id: int, task: Task) -> list[str]:
    """Return, in order, the URLs that first set each cookie, and those that led to this task."""
    its_hosts = select(hosts.c.id).where(hosts.c.site_id == site_id)
    first = select(urls.c.url).where(
        urls.c.host_id.in_(its_hosts), urls.c.sets_cookie == int(SetsCookie.FIRST)
    )
    found = connection.scalars(first.order_by(urls.c.id).limit(MAX_REQUESTS)).all()
    path: list[str] = []
    parent_id = task.parent_id
    while found and parent_id and len(path) < MAX_REQUESTS:
        parent = select(*urls.c["url", "parent_id"]).where(
            urls.c.id == parent_id, urls.c.host_id.in_(its_hosts), urls.c.sets_cookie > 0
        )
        if not (row := connection.execute(parent).first()):
            break
        path.insert(0, row.url)
        parent_id = row.parent_id
    return [url for url in found if url not in path] + path
