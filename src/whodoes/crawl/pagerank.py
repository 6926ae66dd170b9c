"""PageRank (Brin & Page, 1998) over the links that a catalog has stored."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Executable, Result, bindparam, select, update
from zstandard import compress, decompress

from whodoes.catalog import Catalog
from whodoes.catalog.schema import pages, urls

DAMPING = 0.85

_TOLERANCE = 1e-10
_MAX_HOPS = 10
_BATCH = 1000
_STORE = update(pages).where(pages.c.id == bindparam("page"))

Ids = NDArray[np.integer]
Block = tuple[Ids, bytes]
"""The out-degrees of a batch of pages, and their concatenated link targets.

The targets are compressed, which works well because pages repeat their menus.
"""


def _pagerank(blocks: Sequence[Block], size: int) -> NDArray[np.float64]:
    """Return ranks that add up to 1. A page without links shares its rank among all."""
    shares = DAMPING / np.maximum(np.concatenate([degrees for degrees, _ in blocks]), 1)
    ranks: NDArray[np.float64] = np.full(size, 1 / size)
    while True:
        given, passed, start = ranks * shares, np.zeros(size), 0
        for degrees, packed in blocks:
            targets = np.frombuffer(decompress(packed), np.int32)
            along = given[start : start + len(degrees)].repeat(degrees)
            passed += np.bincount(targets, along, size)
            start += len(degrees)
        passed += (1 - passed.sum()) / size
        change, ranks[:] = np.abs(passed - ranks).sum(), passed
        if change < _TOLERANCE:
            return ranks


def rank_pages(catalog: Catalog) -> None:
    """Bring the `pagerank` of the stored pages up to date. Only links between them count."""
    with catalog.reading() as connection:
        stored = select(pages.c.id, pages.c.pagerank).order_by(pages.c.id)
        rows = np.fromiter(map(tuple, _streamed(connection, stored)), "i8, f8")
        if not len(rows):
            return
        ids, before = rows["f0"], rows["f1"]
        blocks = _links_between(connection, ids)
    ranks = _pagerank(blocks, len(ids))
    changed = np.flatnonzero(np.abs(ranks - before) > _TOLERANCE)
    for start in range(0, len(changed), _BATCH):
        batch = changed[start : start + _BATCH]
        with catalog.writing() as connection:
            values = [{"page": int(ids[n]), "pagerank": float(ranks[n])} for n in batch]
            connection.execute(_STORE, values)


def _streamed(connection: Connection, query: Executable) -> Result[*tuple[Any, ...]]:
    return connection.execute(query, execution_options={"yield_per": _BATCH})


def _links_between(connection: Connection, ids: Ids) -> list[Block]:
    """Return the pages' links as indexes into `ids`, resolving redirects and duplicates."""
    aliases = connection.execute(
        select(urls.c.id, urls.c.same_as).where(urls.c.same_as.is_not(None))
    )
    alias, target = np.array([tuple(row) for row in aliases], np.int64).reshape(-1, 2).T
    unknown = max(ids.max(), alias.max(initial=0), target.max(initial=0)) + 1
    indexes = np.full(unknown + 1, -1, np.int32)
    indexes[ids] = np.arange(len(ids))
    for _ in range(_MAX_HOPS):
        indexes[alias] = np.where(indexes[target] < 0, indexes[alias], indexes[target])
    blocks: list[Block] = []
    stored = _streamed(connection, select(pages.c.id, pages.c.links).order_by(pages.c.id))
    for batch in stored.partitions(_BATCH):
        targets = []
        for page_id, packed in batch:
            found = np.unique(indexes[np.minimum(np.frombuffer(packed, "<u4"), unknown)])
            targets.append(found[(found >= 0) & (found != ids.searchsorted(page_id))])
        degrees = np.array(list(map(len, targets)))
        blocks.append((degrees, compress(np.concatenate(targets).tobytes(), 1)))
    return blocks
