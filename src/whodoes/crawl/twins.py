"""Hosts that serve the same pages with and without "www", so that each page is requested once."""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select, update

from whodoes.catalog.schema import hosts, pages, urls
from whodoes.catalog.sql import read
from whodoes.crawl.normalise import url_key
from whodoes.crawl.states import State
from whodoes.crawl.tasks import Task

_TWINS = (
    select(*urls.c["id", "host_id", "state", "same_as"], pages.c.digest, pages.c.text)
    .outerjoin_from(urls, pages)
    .where((urls.c.key == bindparam("http")) | (urls.c.key == bindparam("https")))
)


class _Twin(NamedTuple):
    id: int
    host_id: int
    state: str
    same_as: int | None
    digest: int | None
    text: bytes | None


def _twins(connection: Connection, task: Task) -> list[_Twin]:
    rest = task.url.partition("://")[2]
    rest = rest.removeprefix("www.") if rest.startswith("www.") else f"www.{rest}"
    keys = {scheme: url_key(f"{scheme}://{rest}") for scheme in ("http", "https")}
    return list(map(_Twin._make, read(connection, _TWINS, keys)))


def detect(connection: Connection, task: Task, text: bytes | None) -> int | None:
    """Return the page with this URL and stored text on the twin host, and mark both hosts."""
    for twin in _twins(connection, task):
        if text and twin.state == State.FETCHED and twin.text == text:
            both = hosts.c.id.in_([task.host_id, twin.host_id])
            connection.execute(update(hosts).where(both, ~hosts.c.has_twin).values(has_twin=True))
            return twin.id
    return None


def original(connection: Connection, task: Task) -> int | None:
    """Return the URL on the twin host that is read in place of this one, if there is one."""
    for twin in _twins(connection, task):
        comes_first = twin.digest is not None or twin.id < task.id
        if twin.state in (State.FETCHED, State.QUEUED) and comes_first and twin.same_as != task.id:
            return twin.id
    return None
