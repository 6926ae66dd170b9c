"""Facets: counts of the hits by concept, place, site and score."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from sqlalchemy import Connection, select

from whodoes.catalog.entries import read_entries
from whodoes.catalog.schema import sites
from whodoes.search.fulltext import Ids
from whodoes.search.shards import towns_of
from whodoes.search.snapshot import Snapshot
from whodoes.search.words import split_words

MAX_VALUES = 20
"""The most values in the place facet and in the site facet."""

_SCORES = (0.9, 0.8, 0.7, 0.6, 0.5, 0.0)


@dataclass(frozen=True, slots=True)
class FacetValue:
    value: str
    """The filter value that selects these records."""
    label: str
    records: int


@dataclass(frozen=True, slots=True)
class Facets:
    """Each facet lists its most frequent values first. Scores run from the highest."""

    concepts: tuple[FacetValue, ...] = ()
    """A concept's count includes its descendants' records, each once."""
    places: tuple[FacetValue, ...] = ()
    sites: tuple[FacetValue, ...] = ()
    scores: tuple[FacetValue, ...] = ()
    """The records whose best match has at least that score."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def count_hits(connection: Connection, snapshot: Snapshot, ids: Ids) -> Facets:
    return Facets(
        _concepts(snapshot, ids),
        _places(connection, snapshot, ids),
        _sites(connection, snapshot, ids),
        _scores(snapshot, ids),
    )


def _concepts(snapshot: Snapshot, ids: Ids) -> tuple[FacetValue, ...]:
    ontology, is_hit = snapshot.ontology, snapshot.mask_of(ids)
    below = defaultdict(list)
    for leaf in ontology.leaves:
        members = snapshot.records_in(leaf.id)
        if (members := members[is_hit[members]]).size:
            for concept in (leaf, *ontology.ancestors(leaf.id)):
                below[concept.id].append(members)
    counts = [
        FacetValue(key, ontology[key].label, _distinct(snapshot, parts))
        for key, parts in below.items()
    ]
    return tuple(sorted(counts, key=lambda count: (-count.records, count.label)))


def _distinct(snapshot: Snapshot, parts: list[Ids]) -> int:
    if len(parts) == 1:
        return len(parts[0])
    return int(np.count_nonzero(snapshot.mask_of(np.concatenate(parts))))


def _places(connection: Connection, snapshot: Snapshot, ids: Ids) -> tuple[FacetValue, ...]:
    """A record counts once in each town where it has an office."""
    offices = snapshot.offices[snapshot.mask_of(ids)[snapshot.offices["record"]]]
    ids = ids[snapshot.towns[ids] > 0]
    digests = np.concatenate([snapshot.towns[ids], offices["town"]])
    ids = np.concatenate([ids, offices["record"]])
    towns, sizes = np.unique(digests, return_counts=True)
    largest = np.argsort(-sizes, kind="stable")[:MAX_VALUES]
    # The snapshot holds only a digest of each town, so read one of its records for the name.
    samples = [int(ids[np.argmax(digests == towns[n])]) for n in largest]
    names: dict[int, str] = {}
    for entry in read_entries(connection, samples):
        names = towns_of(entry.record) | names
    named = [(names.get(int(towns[n]), ""), int(sizes[n])) for n in largest]
    return tuple(FacetValue(town, town, size) for town, size in named if split_words(town))


def _sites(connection: Connection, snapshot: Snapshot, ids: Ids) -> tuple[FacetValue, ...]:
    sizes = np.bincount(snapshot.sites[ids])
    largest = [int(n) for n in np.argsort(-sizes, kind="stable")[:MAX_VALUES] if sizes[n]]
    query = select(sites.c.id, sites.c.name).where(sites.c.id.in_(largest))
    names = {row.id: row.name for row in connection.execute(query)}
    return tuple(FacetValue(names[key], names[key], int(sizes[key])) for key in largest)


def _scores(snapshot: Snapshot, ids: Ids) -> tuple[FacetValue, ...]:
    best = snapshot.best_scores[ids]
    sizes = [0, *(int(np.count_nonzero(best >= least)) for least in _SCORES)]
    return tuple(
        FacetValue(f"{least:g}", f"{least:g} or more", size)
        for least, (above, size) in zip(_SCORES, pairwise(sizes), strict=True)
        if size > above
    )
