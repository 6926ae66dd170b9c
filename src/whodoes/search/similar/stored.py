"""Reading back the clusters that a catalog holds."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, and_, func, select

from whodoes.catalog.schema import cluster_members, clusters, concepts, records
from whodoes.search.similar.clusters import ClusterKind

_EXAMPLES = 4


@dataclass(frozen=True, slots=True)
class StoredCluster:
    id: int
    label: str
    size: int
    concept_id: str | None
    concept_label: str | None
    examples: Sequence[str]
    """The names of its oldest members."""


def count_clusters(connection: Connection, kind: ClusterKind) -> int:
    return connection.execute(select(func.count()).where(clusters.c.kind == kind)).scalar_one()


def stored_clusters(
    connection: Connection, kind: ClusterKind, offset: int, limit: int
) -> list[StoredCluster]:
    """Return one page of the stored clusters, the largest first."""
    size = select(func.count()).where(cluster_members.c.cluster_id == clusters.c.id)
    query = (
        select(
            clusters.c.id, clusters.c.label, size.scalar_subquery(), concepts.c.id, concepts.c.label
        )
        .outerjoin_from(
            clusters, concepts, and_(concepts.c.id == clusters.c.concept_id, ~concepts.c.background)
        )
        .where(clusters.c.kind == kind)
        .order_by(clusters.c.id)
    )
    names = select(records.c.name).join(cluster_members).order_by(cluster_members.c.record_id)
    found = []
    for key, label, members, concept_id, concept in connection.execute(
        query.offset(offset).limit(limit)
    ).all():
        first = names.where(cluster_members.c.cluster_id == key).limit(_EXAMPLES)
        examples = list(dict.fromkeys(connection.scalars(first)))
        found.append(StoredCluster(key, label, members, concept_id, concept, examples))
    return found
