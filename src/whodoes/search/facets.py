"""Facets: counts of the hits by concept, place, site and score.

Each count is what the same search finds with that value as its filter. So a value never widens a
filter that is already set.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from sqlalchemy import Connection, select

from whodoes.catalog import Entry
from whodoes.catalog.entries import read_entries
from whodoes.catalog.schema import sites
from whodoes.catalog.serialization import dump
from whodoes.search.filters import Filters, concept_ids, place_words
from whodoes.search.fulltext import Ids
from whodoes.search.shards import towns_of
from whodoes.search.snapshot import Snapshot
from whodoes.search.words import has_words, record_texts, split_words

MAX_VALUES = 20
"""The most values in the place facet and in the site facet."""

_SCORES = (0.9, 0.8, 0.7, 0.6, 0.5, 0.0)


@dataclass(frozen=True, slots=True)
class FacetValue:
    value: str
    """The filter value that selects these records."""
    label: str
    records: int
    providers: int | None = None
    """How many providers those records make. Set only if the search counts its providers."""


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


class FacetCounter:
    """Counts the hits `ids` in the snapshot, and the `doubtful` hits, which it does not hold.

    `owners` maps each hit to its provider, if providers are to be counted too.
    """

    def __init__(
        self,
        connection: Connection,
        snapshot: Snapshot,
        filters: Filters,
        ids: Ids,
        doubtful: Sequence[Entry],
        owners: Mapping[int, int] | None,
    ) -> None:
        self._connection, self._snapshot, self._filters = connection, snapshot, filters
        self._ids, self._doubtful, self._owners = ids, doubtful, owners
        self._is_hit = snapshot.mask_of(ids)
        self._chosen = concept_ids(snapshot.ontology, filters)

    def facets(self) -> Facets:
        return Facets(self._concepts(), self._places(), self._sites(), self._scores())

    def _concepts(self) -> tuple[FacetValue, ...]:
        snapshot, least = self._snapshot, self._filters.min_score or -np.inf
        ontology = snapshot.ontology
        of_doubtful = defaultdict(list)
        for entry in self._doubtful:
            for match in entry.matches:
                if match.score >= least:
                    of_doubtful[match.concept_id].append(entry.id)
        below: dict[str, list[Ids]] = defaultdict(list)
        doubtful_below: dict[str, set[int]] = defaultdict(set)
        for matched in ontology:
            members = snapshot.records_in(matched.id, self._filters.min_score)
            if (members := members[self._is_hit[members]]).size or matched.id in of_doubtful:
                for concept in (matched, *ontology.ancestors(matched.id)):
                    below[concept.id].append(members)
                    doubtful_below[concept.id].update(of_doubtful.get(matched.id, ()))
        return _largest_first(
            self._value(key, ontology[key].label, self._distinct(parts), doubtful_below[key])
            for key, parts in below.items()
            if key in self._chosen or not self._chosen
        )

    def _distinct(self, parts: list[Ids]) -> Ids:
        if len(parts) == 1:
            return parts[0]
        return np.flatnonzero(self._snapshot.mask_of(np.concatenate(parts)))

    def _places(self) -> tuple[FacetValue, ...]:
        """The towns are those of the hits' offices. The filter also reads the area served."""
        texts = {entry.id: record_texts(dump(entry.record))[2] for entry in self._doubtful}
        values: list[FacetValue] = []
        for town in filter(split_words, self._towns()):
            within = [_narrowed(place, town) for place in self._filters.places] or [town]
            values += _largest_first(self._place(value, town, texts) for value in within)[:1]
        return _largest_first(values)

    def _place(self, value: str, town: str, doubtful: Mapping[int, str]) -> FacetValue:
        words = place_words(value)
        there = self._is_hit & self._snapshot.at_place(self._connection, value)
        others = [key for key, text in doubtful.items() if has_words(text, words)]
        return self._value(value, town, np.flatnonzero(there), others)

    def _towns(self) -> list[str]:
        """Return the towns in which the most hits have an office."""
        snapshot = self._snapshot
        offices = snapshot.offices[self._is_hit[snapshot.offices["record"]]]
        ids = self._ids[snapshot.towns[self._ids] > 0]
        doubtful = [(e.id, town) for e in self._doubtful for town in towns_of(e.record)]
        others = np.concatenate([offices, np.array(doubtful, offices.dtype)])
        digests = np.concatenate([snapshot.towns[ids], others["town"]])
        ids = np.concatenate([ids, others["record"]])
        towns, sizes = np.unique(digests, return_counts=True)
        largest = towns[np.argsort(-sizes, kind="stable")[:MAX_VALUES]].tolist()
        # The snapshot holds only a digest of each town, so read one of its records for the name.
        samples = [int(ids[np.argmax(digests == town)]) for town in largest]
        names: dict[int, str] = {}
        for entry in read_entries(self._connection, samples):
            names = towns_of(entry.record) | names
        return [names.get(town, "") for town in largest]

    def _sites(self) -> tuple[FacetValue, ...]:
        own = self._snapshot.sites[self._ids]
        sizes = np.bincount(own)
        largest = [int(n) for n in np.argsort(-sizes, kind="stable")[:MAX_VALUES] if sizes[n]]
        query = select(sites.c.name, sites.c.id).where(sites.c.id.in_(largest))
        found = {name: self._ids[own == key] for name, key in self._connection.execute(query)}
        doubtful = defaultdict(list)
        for entry in self._doubtful:
            doubtful[entry.site].append(entry.id)
        if len(largest) < MAX_VALUES:  # so any other site has only doubtful hits
            found = dict.fromkeys(doubtful, self._ids[:0]) | found
        values = (self._value(name, name, ids, doubtful[name]) for name, ids in found.items())
        return _largest_first(values)[:MAX_VALUES]

    def _scores(self) -> tuple[FacetValue, ...]:
        best = self._snapshot.best_scores_in(self._chosen)[self._ids]

        def reaches(least: float) -> Callable[[Entry], bool]:
            return lambda entry: any(
                match.score >= least and (match.concept_id in self._chosen or not self._chosen)
                for match in entry.matches
            )

        steps = dict.fromkeys(max(least, self._filters.min_score or 0) for least in _SCORES)
        values = [
            self._value(
                str(least).removesuffix(".0"),
                f"{least:g} or more",
                self._ids[best >= least],
                [entry.id for entry in filter(reaches(least), self._doubtful)],
            )
            for least in steps
        ]
        pairs = pairwise([FacetValue("", "", 0), *values])
        return tuple(value for above, value in pairs if value.records > above.records)

    def _value(self, value: str, label: str, ids: Ids, doubtful: Iterable[int]) -> FacetValue:
        others = list(doubtful)
        providers = None
        if self._owners is not None:
            providers = len({self._owners.get(key, key) for key in (*ids.tolist(), *others)})
        return FacetValue(value, label, len(ids) + len(others), providers)


def _narrowed(place: str, town: str) -> str:
    """Return a place filter that asks for a town as well as for what it asked before."""
    before, added = set(split_words(place)), set(split_words(town))
    return place if added <= before else town if before <= added else f"{town}, {place}"


def _largest_first(values: Iterable[FacetValue]) -> tuple[FacetValue, ...]:
    found = (value for value in values if value.records)
    return tuple(
        sorted(found, key=lambda value: (-(value.providers or value.records), value.label))
    )
