"""Pages that have two URLs: with and without "www", or with and without "index.html"."""

import re
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select, update

from whodoes.catalog.digests import key_of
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
_INDEX = re.compile(r"(?<=/)(?:index|default)\.(?:html?|php|aspx?)$", re.IGNORECASE)
_WITH_BODY = (
    select(urls.c.id)
    .join(pages)
    .where(urls.c.key == bindparam("key"), pages.c.digest == bindparam("digest"))
    .where(urls.c.state == State.FETCHED)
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


def is_new_index(task: Task) -> bool:
    return bool(task.depth and task.digest is None and _INDEX.search(task.url))


def folder_page(connection: Connection, task: Task, body: bytes) -> int | None:
    """Return the stored page of an index's folder, if it has the same bytes.

    Their links lead to the same places, so the index need not be read.
    """
    wanted = {"key": url_key(_INDEX.sub("", task.url)), "digest": key_of(body)}
    found: int | None = connection.scalar(_WITH_BODY, wanted)
    return found


def original(connection: Connection, task: Task) -> int | None:
    """Return the URL on the twin host that is read in place of this one, if there is one."""
    for twin in _twins(connection, task):
        comes_first = twin.digest is not None or twin.id < task.id
        if twin.state in (State.FETCHED, State.QUEUED) and comes_first and twin.same_as != task.id:
            return twin.id
    return None
