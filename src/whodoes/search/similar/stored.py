"""Reading back the stored clusters, each described by its members as they are now."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from sqlalchemy import Connection, exists, func, select

from whodoes.catalog import Entry
from whodoes.catalog.entries import count_where, is_live, is_matched, read_entries
from whodoes.catalog.properties import stored_ontology
from whodoes.catalog.schema import cluster_members, clusters, records
from whodoes.catalog.sql import among
from whodoes.model import Concept
from whodoes.ontology import Ontology
from whodoes.search.similar.features import words_of
from whodoes.text.wordvectors import word_vectors

ClusterKind = Literal["group", "duplicates"]

SAMPLE = 100
"""A larger cluster's examples and concept come from so many evenly spaced members."""

_EXAMPLES = 5
_BATCH = 100
_MEMBERS = cluster_members.join(records).join(clusters)


@dataclass(frozen=True, slots=True)
class Cluster:
    id: int
    kind: ClusterKind
    label: str
    record_ids: tuple[int, ...]
    """Its members, less those that have vanished since."""
    examples: tuple[str, ...]
    """The names of the most typical ones."""
    concept_id: str | None
    """The narrowest concept that more than half of them match, if there is one."""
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


def cluster_ids(connection: Connection, kind: ClusterKind) -> Sequence[int]:
    """Return the stored clusters that still have enough members to be one, the largest first."""
    return connection.scalars(
        select(clusters.c.id)
        .select_from(_MEMBERS)
        .where(clusters.c.kind == kind, is_live)
        .group_by(clusters.c.id)
        .having(func.count() >= (2 if kind == "duplicates" else 1))
        .order_by(func.count().desc(), clusters.c.id)
    ).all()


def count_ungrouped(connection: Connection) -> int:
    """Return how many records are in no broad group, such as those that were added since."""
    members = cluster_members.c
    groups = select(clusters.c.id).where(clusters.c.kind == "group")
    is_grouped = exists().where(members.record_id == records.c.id, members.cluster_id.in_(groups))
    return count_where(connection, is_live & ~is_grouped)


def read_clusters(connection: Connection, ids: Sequence[int]) -> list[Cluster]:
    ontology = stored_ontology(connection) or Ontology("", ())
    batches = (ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH))
    return [cluster for batch in batches for cluster in _read(connection, ontology, batch)]


def _read(connection: Connection, ontology: Ontology, ids: Sequence[int]) -> Iterator[Cluster]:
    is_wanted = among(clusters.c.id, ids)
    about = {row.id: row for row in connection.execute(select(clusters).where(is_wanted))}
    members: dict[int, list[int]] = defaultdict(list)
    matched: Counter[int] = Counter()
    query = select(clusters.c.id, records.c.id, is_matched).select_from(_MEMBERS)
    for key, record_id, has_match in connection.execute(
        query.where(is_wanted, is_live).order_by(records.c.id)
    ):
        members[key].append(record_id)
        matched[key] += has_match
    samples = {key: own[:: -(-len(own) // SAMPLE)] for key, own in members.items()}
    sampled = [record_id for sample in samples.values() for record_id in sample]
    entries = {entry.id: entry for entry in read_entries(connection, sampled)}
    for key in filter(members.__contains__, ids):
        sample = [entries[record_id] for record_id in samples[key]]
        concept = _shared_concept(ontology, sample)
        yield Cluster(
            key,
            about[key].kind,
            about[key].label,
            tuple(members[key]),
            _typical_names(sample),
            concept.id if concept else None,
            concept.label if concept else None,
            matched[key],
        )


def _typical_names(entries: Sequence[Entry]) -> tuple[str, ...]:
    """Return the names of the records that are nearest to the mean of their word vectors."""
    vectors = word_vectors().embed([words_of(entry.record).everything for entry in entries])
    order = np.argsort(-(vectors @ vectors.mean(axis=0)).round(4), kind="stable")
    return tuple(dict.fromkeys(entries[at].record.name for at in order.tolist()))[:_EXAMPLES]


def _shared_concept(ontology: Ontology, entries: Sequence[Entry]) -> Concept | None:
    counts: Counter[str] = Counter()
    for entry in entries:
        own = {match.concept_id for match in entry.matches}
        counts.update(own | {above.id for key in own for above in ontology.ancestors(key)})
    shared = {key for key, count in counts.items() if 2 * count > len(entries)}
    if len(ontology.roots) == 1 and len(ontology) > 1:  # a sole root says nothing
        shared.discard(ontology.roots[0].id)
    narrowest = shared - {above.id for key in shared for above in ontology.ancestors(key)}
    return ontology[max(sorted(narrowest), key=counts.__getitem__)] if narrowest else None
