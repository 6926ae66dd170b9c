"""Stored pages, and the compact forms of their bodies, text and links."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import zstandard
from sqlalchemy import Connection, select

from whodoes.catalog.schema import hosts, pages, urls

_BATCH = 50


@dataclass(frozen=True, slots=True)
class Page:
    """One fetched document."""

    id: int
    site_id: int
    url: str
    parent_url: str | None
    title: str
    text: str
    body: bytes
    content_type: str | None
    noindex: bool


def compress(data: bytes) -> bytes:
    return zstandard.compress(data, 3)


def pack_links(ids: Sequence[int]) -> bytes:
    """Pack a page's out-links into one value: a row for each would take 15 times the space."""
    return struct.pack(f"<{len(ids)}I", *ids)


def unpack_links(packed: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // 4}I", packed)


def read_pages(connection: Connection, after: int = 0, limit: int = _BATCH) -> list[Page]:
    """Return the next pages that have a stored copy, by id."""
    parents = urls.alias()
    query = (
        select(pages, hosts.c.site_id, urls.c.url, parents.c.url.label("parent_url"))
        .select_from(pages.join(urls).join(hosts))
        .outerjoin(parents, parents.c.id == urls.c.parent_id)
        .where(pages.c.id > after, pages.c.body.is_not(None))
        .order_by(pages.c.id)
        .limit(limit)
    )
    return [
        Page(
            id=row.id,
            site_id=row.site_id,
            url=row.url,
            parent_url=row.parent_url,
            title=row.title,
            text=zstandard.decompress(row.text).decode(),
            body=zstandard.decompress(row.body),
            content_type=row.content_type,
            noindex=row.noindex,
        )
        for row in connection.execute(query)
    ]


def all_pages(connection: Connection) -> Iterator[Page]:
    after = 0
    while batch := read_pages(connection, after):
        yield from batch
        after = batch[-1].id
