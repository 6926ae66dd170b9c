"""Clustering a catalog, and storing each cluster with its label and its nearest concept."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from sqlalchemy import Connection, delete, insert, select

from whodoes.catalog import Catalog
from whodoes.catalog.entries import is_matched
from whodoes.catalog.schema import cluster_members, clusters, concepts, records
from whodoes.errors import Setting, UsageError
from whodoes.registry import Registry
from whodoes.search.similar.features import live_records, words_of
from whodoes.search.similar.groups import MAX_GROUPS, broad_groups, group_labels
from whodoes.search.similar.incidence import Incidence
from whodoes.text.wordvectors import word_vectors

ClusterKind = Literal["group", "duplicates"]

_EXAMPLES = 5
Members = list[tuple[str, list[int]]]
"""Labels with the ids of their records, the most typical first."""
SIMILARITY_FLOOR = 0.75
"""`min_similarity` must be above this."""


@dataclass(frozen=True, slots=True)
class Clustering:
    """A plugin that clusters records, given a minimum similarity."""

    find: Callable[[Connection, float | None], Members]


CLUSTERINGS = Registry("clustering", "whodoes.clusterings", Clustering, {})


@dataclass(frozen=True, slots=True)
class Cluster:
    id: int
    kind: ClusterKind
    label: str
    record_ids: tuple[int, ...]
    """Its members."""
    examples: tuple[str, ...]
    """The names of the most typical ones."""
    concept_id: str | None
    """The leaf that its members come nearest to, even if none of them matches."""
    concept_label: str | None
    matched: int
    """How many members match any concept."""

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "kind": self.kind,
            "label": self.label,
            "concept_id": self.concept_id,
            "concept_label": self.concept_label,
            "size": len(self.record_ids),
            "matched": self.matched,
            "examples": list(self.examples),
            "record_ids": list(self.record_ids),
        }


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
        with catalog.writing() as connection:
            return _store(connection, "duplicates" if duplicates else "group", found)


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
    found = []
    for label, members in zip(group_labels(words, groups), groups, strict=True):
        typical = np.argsort(-vectors[members] @ vectors[members].mean(axis=0), kind="stable")
        found.append((label, [ids[members[at]] for at in typical.tolist()]))
    return found


def _store(connection: Connection, kind: ClusterKind, found: Members) -> list[Cluster]:
    old = select(clusters.c.id).where(clusters.c.kind == kind)
    connection.execute(delete(cluster_members).where(cluster_members.c.cluster_id.in_(old)))
    connection.execute(delete(clusters).where(clusters.c.kind == kind))
    known = select(concepts.c.id, concepts.c.label).where(~concepts.c.background)
    labels = {row.id: row.label for row in connection.execute(known)}
    about = select(*records.c["id", "name", "ranking"], is_matched.label("matched"))
    rows = {row.id: row for row in connection.execute(about)}
    stored = []
    for label, ids in found:
        if not all(record_id in rows for record_id in ids):
            continue  # a member was forgotten meanwhile, and the label may name it
        members = [rows[record_id] for record_id in ids]
        concept_id = _nearest([member.ranking or () for member in members])
        row = {"kind": kind, "label": label, "concept_id": concept_id}
        cluster_id = connection.execute(insert(clusters).returning(clusters.c.id), row).scalar_one()
        pairs = [{"cluster_id": cluster_id, "record_id": record_id} for record_id in ids]
        connection.execute(insert(cluster_members), pairs)
        examples = tuple(dict.fromkeys(member.name for member in members))[:_EXAMPLES]
        concept = concept_id, labels.get(concept_id)
        matched = sum(member.matched for member in members)
        stored.append(Cluster(cluster_id, kind, label, tuple(ids), examples, *concept, matched))
    return stored


def _nearest(rankings: Sequence[Sequence[tuple[str, float]]]) -> str | None:
    """Return the concept with the highest total score. Ranks decide when all scores are near 0."""
    totals: dict[str, float] = defaultdict(float)
    for ranking in rankings:
        for rank, (concept_id, score) in enumerate(ranking, 1):
            totals[concept_id] += score + 0.001 / rank
    return max(totals, key=totals.__getitem__, default=None)
