"""PageRank (Brin & Page, 1998) over the links that a catalog has stored."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array
from sqlalchemy import Connection, bindparam, select, update

from whodoes.catalog import Catalog
from whodoes.catalog.schema import pages, urls

DAMPING = 0.85

_TOLERANCE = 1e-10
_MAX_HOPS = 10
_BATCH = 1000
_STORE = update(pages).where(pages.c.id == bindparam("page"))

Ids = NDArray[np.integer]


def pagerank(
    targets: Sequence[Ids], size: int, tolerance: float = _TOLERANCE
) -> NDArray[np.float64]:
    """Rank `size` nodes, of which the first link to their `targets`, each at most once.

    The ranks add up to 1. A node without links shares its rank among all.
    """
    degrees = np.zeros(size, np.int64)
    degrees[: len(targets)] = [len(links) for links in targets]
    ends = np.concatenate([np.zeros(0, np.int32), *targets], dtype=np.int32)
    starts = np.concatenate([[0], degrees.cumsum()], dtype=np.int32)
    links = csc_array((np.ones(len(ends)), ends, starts), shape=(size, size))
    shares = DAMPING / np.maximum(degrees, 1)
    ranks: NDArray[np.float64] = np.full(size, 1 / size)
    while True:
        passed = links @ (ranks * shares)
        passed += (1 - passed.sum()) / size
        change, ranks[:] = np.abs(passed - ranks).sum(), passed
        if change < tolerance:
            return ranks


def rank_pages(catalog: Catalog) -> None:
    """Bring the `pagerank` of the stored pages up to date. Only links between them count."""
    with catalog.reading() as connection:
        rows = connection.execute(select(pages.c.id, pages.c.pagerank).order_by(pages.c.id)).all()
        if not rows:
            return
        targets = _links_between(connection, np.array([row.id for row in rows]))
    ranks = pagerank(targets, len(rows)).tolist()
    changed = [
        {"page": row.id, "pagerank": rank}
        for row, rank in zip(rows, ranks, strict=True)
        if abs(rank - row.pagerank) > _TOLERANCE
    ]
    for start in range(0, len(changed), _BATCH):
        with catalog.writing() as connection:
            connection.execute(_STORE, changed[start : start + _BATCH])


def _links_between(connection: Connection, ids: Ids) -> list[Ids]:
    """Return each page's links as positions in `ids`. A redirect or a copy passes its links on."""
    aliases = connection.execute(
        select(urls.c.id, urls.c.same_as).where(urls.c.same_as.is_not(None))
    )
    alias, meant = np.array([tuple(row) for row in aliases], np.int64).reshape(-1, 2).T
    beyond = max(ids.max(), alias.max(initial=0), meant.max(initial=0)) + 1
    places = np.full(beyond + 1, -1, np.int32)
    places[ids] = np.arange(len(ids))
    for _ in range(_MAX_HOPS):
        places[alias] = np.where(places[meant] < 0, places[alias], places[meant])
    targets: list[Ids] = []
    for here, packed in enumerate(connection.scalars(select(pages.c.links).order_by(pages.c.id))):
        found = np.unique(places[np.minimum(np.frombuffer(packed, "<u4"), beyond)])
        targets.append(found[(found >= 0) & (found != here)])
    return targets
