"""Clustering a catalog, and storing each cluster with its label."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sqlalchemy import Connection, delete, insert, select

from whodoes.catalog import Catalog
from whodoes.catalog.schema import cluster_members, clusters, records
from whodoes.errors import Setting, UsageError
from whodoes.registry import Registry
from whodoes.search.similar.features import live_records, words_of
from whodoes.search.similar.groups import MAX_GROUPS, broad_groups, group_labels
from whodoes.search.similar.incidence import Incidence
from whodoes.search.similar.stored import Cluster, ClusterKind, cluster_ids, read_clusters
from whodoes.text.wordvectors import word_vectors

Members = list[tuple[str, list[int]]]
"""Labels with the ids of their records."""
SIMILARITY_FLOOR = 0.75
"""`min_similarity` must be above this."""


@dataclass(frozen=True, slots=True)
class Clustering:
    """A plugin that clusters records, given a minimum similarity."""

    find: Callable[[Connection, float | None], Members]


CLUSTERINGS = Registry("clustering", "whodoes.clusterings", Clustering, {})


def cluster_catalog(
    db: str | Path = "whodoes.db",
    *,
    duplicates: bool = False,
    min_similarity: float | None = None,
    groups: int | None = None,
) -> list[Cluster]:
    """Cluster all records, matched or not, replacing the stored clusters of that kind.

    The largest come first. `min_similarity` is for `duplicates`, and `groups` for the other kind.
    """
    _check(duplicates, min_similarity, groups)
    with Catalog(db) as catalog:
        with catalog.reading() as connection:
            if duplicates:
                found = CLUSTERINGS["duplicates"].find(connection, min_similarity)
            else:
                found = _groups(connection, groups)
        found.sort(key=lambda cluster: (-len(cluster[1]), min(cluster[1])))
        kind: ClusterKind = "duplicates" if duplicates else "group"
        with catalog.writing() as connection:
            _store(connection, kind, found)
        with catalog.reading() as connection:
            return read_clusters(connection, cluster_ids(connection, kind))


def _check(duplicates: bool, min_similarity: float | None, groups: int | None) -> None:
    kind, similarity, count = Setting("duplicates"), Setting("min_similarity"), Setting("groups")
    if min_similarity is not None and not duplicates:
        raise UsageError("%s is for near-duplicates. Add %s, or use %s.", similarity, kind, count)
    if groups is not None and duplicates:
        raise UsageError(
            "%s is for broad groups. Leave out %s, or use %s.", count, kind, similarity
        )
    if min_similarity is not None and not SIMILARITY_FLOOR < min_similarity <= 1:
        raise UsageError("Give a %s above %s and at most 1.", similarity, SIMILARITY_FLOOR)
    if groups is not None and not 1 <= groups <= MAX_GROUPS:
        raise UsageError("Give %s a number from 1 to %d.", count, MAX_GROUPS)


def _groups(connection: Connection, count: int | None) -> Members:
    ids: list[int] = []
    words, blocks = Incidence(), []
    for batch in live_records(connection):
        texts = [words_of(record).everything for record in batch.values()]
        ids += batch
        blocks.append(word_vectors().embed(texts))
        for text in texts:
            words.add(text)
    if not ids:
        return []
    vectors = np.concatenate(blocks)
    del blocks
    groups = broad_groups(vectors, count)
    labelled = zip(group_labels(words, vectors, groups), groups, strict=True)
    return [(label, [ids[at] for at in members]) for label, members in labelled]


def _store(connection: Connection, kind: ClusterKind, found: Members) -> None:
    old = select(clusters.c.id).where(clusters.c.kind == kind)
    connection.execute(delete(cluster_members).where(cluster_members.c.cluster_id.in_(old)))
    connection.execute(delete(clusters).where(clusters.c.kind == kind))
    known = set(connection.scalars(select(records.c.id)))
    for label, ids in found:
        if not known.issuperset(ids):
            continue  # a member was forgotten meanwhile, and the label may name it
        row = {"kind": kind, "label": label}
        cluster_id = connection.execute(insert(clusters).returning(clusters.c.id), row).scalar_one()
        pairs = [{"cluster_id": cluster_id, "record_id": record_id} for record_id in ids]
        connection.execute(insert(cluster_members), pairs)
