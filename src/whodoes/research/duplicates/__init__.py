"""Near-duplicate services, by the published clustering rule."""

from collections import Counter

from sqlalchemy import Connection

from whodoes.research.duplicates.components import THRESHOLD, near_duplicates
from whodoes.research.duplicates.rule import signature_of
from whodoes.search.similar.clusters import Clustering, Members
from whodoes.search.similar.features import live_records


def _duplicates(connection: Connection, threshold: float | None) -> Members:
    ids, names, signatures = [], [], []
    for batch in live_records(connection):
        for record_id, record in batch.items():
            ids.append(record_id)
            names.append(record.name)
            signatures.append(signature_of(record))
    return [
        (Counter(names[at] for at in members).most_common(1)[0][0], [ids[at] for at in members])
        for members in (near_duplicates(signatures, threshold or THRESHOLD) if ids else ())
    ]


CLUSTERING = Clustering(_duplicates)
