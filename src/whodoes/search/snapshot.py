"""A catalog's shards at one moment, joined into arrays that a record's id indexes."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from whodoes.catalog.shards import SHARD_SIZE
from whodoes.ontology import Ontology
from whodoes.search import fulltext
from whodoes.search.filters import Filters, concept_ids, id_lists, needs_match, place_words, site_id
from whodoes.search.fulltext import Ids
from whodoes.search.meaning import CODE_WORDS
from whodoes.search.shards import MATCH, Shard
from whodoes.text.vectors import Matrix

Mask = NDArray[np.bool_]

_MAX_COMMON = 200


class Snapshot:
    def __init__(self, ontology: Ontology, shards: Mapping[int, Shard]) -> None:
        self.ontology = ontology
        self.shards = shards
        self.size = (max(shards, default=0) + 1) * SHARD_SIZE
        self.sites, self.towns, self.names, lengths = np.zeros((4, self.size), np.uint32)
        self.codes = np.zeros((CODE_WORDS, self.size), np.uint64)
        for number, shard in shards.items():
            run, own = slice(number * SHARD_SIZE, (number + 1) * SHARD_SIZE), shard.summaries
            self.sites[run], self.towns[run] = own["site"], own["town"]
            self.names[run], lengths[run] = own["name"], own["length"]
            self.codes[:, run] = own["code"].T
        self.live: Mask = self.sites > 0
        self.count = int(self.live.sum())
        mean = np.float32(max(1, lengths.sum() / max(1, self.count)))
        self.lengths: Matrix = lengths.astype(np.float32) / mean
        """As a multiple of the mean."""

        matches = np.frombuffer(b"".join(s.matches.tobytes() for s in shards.values()), MATCH)
        # Numbers of two bytes get a radix sort.
        concepts = matches["concept"].astype(np.min_scalar_type(len(ontology)))
        order = np.argsort(concepts, kind="stable")
        self.match_records = matches["record"][order].astype(np.intp)
        self.match_scores = matches["score"][order]
        starts = np.searchsorted(concepts[order], np.arange(len(ontology) + 1)).tolist()
        self._spans = {c.id: slice(*starts[n : n + 2]) for n, c in enumerate(ontology)}
        self._matched = self.mask_of(self.match_records)
        self._common: dict[tuple[str | None, ...], NDArray[np.uint8]] = {}

    def updated(self, shards: Mapping[int, Shard]) -> "Snapshot":
        """Return this with some new shards. The words, which are slow to read, carry over."""
        newer = Snapshot(self.ontology, {**self.shards, **shards})
        if "words" in vars(self):
            newer.words = self.words.union(*(shard.words for shard in shards.values()))
        return newer

    @cached_property
    def words(self) -> set[str]:
        """Every word of every record, as it is spelt, and perhaps some that have gone."""
        return set().union(*(shard.words for shard in self.shards.values()))

    @cached_property
    def best_scores(self) -> NDArray[np.float64]:
        """The score of each record's best match, or -1."""
        best = np.full(self.size, -1.0)
        np.maximum.at(best, self.match_records, self.match_scores)
        return best

    def mask_of(self, ids: Ids) -> Mask:
        mask = np.zeros(self.size, np.bool_)
        mask[ids[ids < self.size]] = True
        return mask

    def records_with(
        self, connection: Connection, phrases: Sequence[str], column: str | None = None
    ) -> Ids:
        """Ask the text index, which may be ahead of the snapshot.

        A trade's commonest words are the slowest to look up and come back in query after query,
        so their records are kept, as one bit each.
        """
        if (bits := self._common.get(key := (column, *phrases))) is not None:
            return np.flatnonzero(np.unpackbits(bits).view(np.bool_))
        ids = fulltext.records_with(connection, phrases, column)
        if len(ids) > self.size // 10 and len(self._common) < _MAX_COMMON:
            self._common[key] = np.packbits(self.mask_of(ids))
        return ids[ids < self.size]

    def records_in(self, leaf_id: str) -> Ids:
        return self.match_records[self._spans[leaf_id]]

    def spread(self, weights: Mapping[str, float]) -> Matrix:
        """Give each record the highest weight of its concepts, less where the match is unsure."""
        spread = np.zeros(self.size, np.float32)
        for concept_id, weight in weights.items():
            if (ids := self.records_in(concept_id)).size:
                sureness = 0.5 + 0.5 * self.match_scores[self._spans[concept_id]].clip(0, 1)
                spread[ids] = np.maximum(spread[ids], weight * sureness)
        return spread

    def passing(self, connection: Connection, filters: Filters) -> Mask:
        """Return the records that `record_condition` would select, without a scan of the table."""
        mask = self.live.copy()
        if filters.concepts:
            chosen = np.zeros(len(self.match_records), np.bool_)
            for concept_id in concept_ids(self.ontology, filters):
                chosen[self._spans[concept_id]] = True
            if filters.min_score is not None:
                chosen &= self.match_scores >= filters.min_score
            mask &= self.mask_of(self.match_records[chosen])
        elif needs_match(filters):
            mask &= self._matched
            if filters.min_score is not None:
                mask &= self.best_scores >= filters.min_score
        if site := site_id(connection, filters):
            mask &= self.sites == site
        if filters.place:
            for word in place_words(filters.place):
                mask &= self.mask_of(self.records_with(connection, [word], "place"))
        for query in id_lists(connection, filters):
            mask &= self.mask_of(np.fromiter(connection.scalars(query), np.intp))
        return mask
