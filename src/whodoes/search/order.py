"""Putting scored records in order, with PageRank to break ties."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, func, select

from whodoes.catalog.schema import pages, sightings
from whodoes.search.expansion import Expansion
from whodoes.search.fulltext import Ids
from whodoes.text.vectors import Matrix

TIES = 1000
"""Among how many of the best PageRank breaks ties."""


@dataclass(frozen=True, slots=True)
class Ranked:
    ids: Ids
    """Of all hits, ascending."""
    scores: Matrix
    """By id."""
    expansion: Expansion


def top(ids: Ids, scores: Matrix, number: int) -> Ids:
    """Return the best of some ascending ids in order, equals by id, without sorting them all."""
    values = scores[ids].round(4)
    if 0 < number < len(ids):
        kept = values >= np.partition(values, -number)[-number]
        ids, values = ids[kept], values[kept]
    return ids[np.argsort(-values, kind="stable")[:number]]


def first(connection: Connection, ids: Ids, scores: Matrix, number: int) -> list[int]:
    """Return the best in order, and equals by the highest PageRank of the pages that show them."""
    best = top(ids, scores, max(number, TIES))
    values = scores[best[:TIES]].round(4)
    if 0 < number < len(values):
        values = values[values >= values[number - 1]]
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    head = best[: len(values)]
    query = (
        select(sightings.c.record_id, func.max(pages.c.pagerank))
        .join_from(sightings, pages)
        .where(sightings.c.record_id.in_(head[sizes[groups] > 1].tolist()), ~sightings.c.gone)
        .group_by(sightings.c.record_id)
    )
    ranks = dict(connection.execute(query).all())
    order = np.lexsort(([-ranks.get(key, 0) for key in head.tolist()], -values))
    return [*head[order].tolist(), *best[len(head) : number].tolist()][:number]
