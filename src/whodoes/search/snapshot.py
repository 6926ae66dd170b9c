"""An in-memory snapshot of a catalog's shards, joined into arrays indexed by record id."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, select, true

from whodoes.catalog.entries import read_entries
from whodoes.catalog.schema import records
from whodoes.catalog.shards import SHARD_SIZE
from whodoes.ontology import Ontology
from whodoes.search import fulltext
from whodoes.search.contacts import Contact
from whodoes.search.embeddings import CODE_WORDS
from whodoes.search.filters import (
    Filters,
    concept_ids,
    id_lists,
    needs_match,
    place_spellings,
    site_id,
)
from whodoes.search.fulltext import Ids
from whodoes.search.shards import MATCH, OFFICE, POSITION, Shard, digest
from whodoes.text.vectors import Matrix

Mask = NDArray[np.bool_]

_MAX_BITMAPS = 200
_CLOSED = select(records.c.id).where(records.c.closed == true())


class Snapshot:
    def __init__(self, ontology: Ontology, shards: Mapping[int, Shard]) -> None:
        self.ontology = ontology
        self.shards = shards
        self.size = (max(shards, default=0) + 1) * SHARD_SIZE
        self.sites, self.towns, self.names, lengths = np.zeros((4, self.size), np.uint32)
        self.codes = np.zeros((CODE_WORDS, self.size), np.uint64)
        for number, shard in shards.items():
            span, own = slice(number * SHARD_SIZE, (number + 1) * SHARD_SIZE), shard.summaries
            self.sites[span], self.towns[span] = own["site"], own["town"]
            self.names[span], lengths[span] = own["name"], own["length"]
            self.codes[:, span] = own["code"].T
        self.offices = np.frombuffer(b"".join(s.offices.tobytes() for s in shards.values()), OFFICE)
        self.live: Mask = self.sites > 0
        self.count = int(self.live.sum())
        mean = np.float32(max(1, lengths.sum() / max(1, self.count)))
        self.lengths: Matrix = lengths.astype(np.float32) / mean
        """Each record's number of terms, as a multiple of the mean."""

        matches = np.frombuffer(b"".join(s.matches.tobytes() for s in shards.values()), MATCH)
        # NumPy uses a fast radix sort for integers of up to 16 bits.
        concepts = matches["concept"].astype(np.min_scalar_type(len(ontology)))
        order = np.argsort(concepts, kind="stable")
        self.match_records = matches["record"][order].astype(np.intp)
        self.match_scores = matches["score"][order]
        starts = np.searchsorted(concepts[order], np.arange(len(ontology) + 1)).tolist()
        self._spans = {c.id: slice(*starts[n : n + 2]) for n, c in enumerate(ontology)}
        self._matched = self.mask_of(self.match_records)
        self._bitmaps: dict[tuple[str | None, ...], NDArray[np.uint8]] = {}
        self._places: dict[tuple[str, ...], NDArray[np.uint8]] = {}

    def updated(self, shards: Mapping[int, Shard]) -> "Snapshot":
        """Return a copy with these shards replaced.

        The vocabulary, which is slow to load, is reused.
        """
        newer = Snapshot(self.ontology, {**self.shards, **shards})
        if "words" in vars(self):
            newer.words = self.words.union(*(shard.words for shard in shards.values()))
        return newer

    @cached_property
    def words(self) -> set[str]:
        """The vocabulary of all records, unstemmed. It may include words of removed records."""
        return set().union(*(shard.words for shard in self.shards.values()))

    @cached_property
    def positions(self) -> NDArray[np.void]:
        """One for each office that has one."""
        parts = (shard.positions.tobytes() for shard in self.shards.values())
        return np.frombuffer(b"".join(parts), POSITION)

    @cached_property
    def providers(self) -> Ids:
        """Each record's provider."""
        providers = np.arange(self.size)
        for members in (shard.members for shard in self.shards.values()):
            providers[members["record"]] = members["provider"]
        return providers

    @cached_property
    def best_scores(self) -> NDArray[np.float64]:
        """The score of each record's best match, or -1."""
        best = np.full(self.size, -1.0)
        np.maximum.at(best, self.match_records, self.match_scores)
        return best

    def best_scores_in(self, chosen: Collection[str]) -> NDArray[np.float64]:
        """Return each record's best score for these concepts, or for any if none is chosen."""
        if not chosen:
            return self.best_scores
        best = np.full(self.size, -1.0)
        for span in map(self._spans.__getitem__, chosen):
            np.maximum.at(best, self.match_records[span], self.match_scores[span])
        return best

    def mask_of(self, ids: Ids) -> Mask:
        mask = np.zeros(self.size, np.bool_)
        mask[ids[ids < self.size]] = True
        return mask

    def records_with(
        self, connection: Connection, phrases: Sequence[str], column: str | None = None
    ) -> Ids:
        """Return the records with any of these phrases, leaving out those newer than the snapshot.

        Frequent words are the slowest to look up and recur in many queries, so their results are
        cached as bitmaps.
        """
        if (bits := self._bitmaps.get(key := (column, *phrases))) is not None:
            return np.flatnonzero(np.unpackbits(bits).view(np.bool_))
        ids = fulltext.records_with(connection, phrases, column)
        if len(ids) > self.size // 10 and len(self._bitmaps) < _MAX_BITMAPS:
            self._bitmaps[key] = np.packbits(self.mask_of(ids))
        return ids[ids < self.size]

    def records_with_contact(self, connection: Connection, contact: Contact) -> list[int]:
        digests = list(map(digest, contact.keys))
        candidates = {
            key
            for own in (shard.contacts for shard in self.shards.values())
            for wanted in digests
            for key in own["record"][own["key"] == wanted].tolist()
        }
        entries = read_entries(connection, sorted(candidates))
        return [entry.id for entry in entries if contact.belongs_to(entry.record)]

    def at_place(self, connection: Connection, place: str) -> Mask:
        there = (self._with_place_words(connection, words) for words in place_spellings(place))
        return reduce(np.logical_or, there)

    def _with_place_words(self, connection: Connection, words: Sequence[str]) -> Mask:
        """Return the records whose place has all these words. Facets often repeat them."""
        if (bits := self._places.get(key := tuple(words))) is None:
            masks = (self.mask_of(self.records_with(connection, [w], "place")) for w in words)
            bits = np.packbits(reduce(np.logical_and, masks))
            if len(self._places) < _MAX_BITMAPS:
                self._places[key] = bits
        return np.unpackbits(bits).view(np.bool_)

    def records_in(self, leaf_id: str, min_score: float | None = None) -> Ids:
        ids = self.match_records[span := self._spans[leaf_id]]
        return ids if min_score is None else ids[self.match_scores[span] >= min_score]

    def spread(self, weights: Mapping[str, float]) -> Matrix:
        """Give each record the highest weight among its concepts, scaled by the match's score."""
        spread = np.zeros(self.size, np.float32)
        for concept_id, weight in weights.items():
            if (ids := self.records_in(concept_id)).size:
                confidence = 0.5 + 0.5 * self.match_scores[self._spans[concept_id]].clip(0, 1)
                spread[ids] = np.maximum(spread[ids], weight * confidence)
        return spread

    def passing(self, connection: Connection, filters: Filters) -> Mask:
        """Return the live records that `record_condition` selects, without a scan of the table.

        The circle is left to `Nearness`.
        """
        mask = self.live & (not filters.only_doubtful)
        if filters.unplaced:
            mask[self.positions["record"]] = False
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
        if not filters.include_unmatched:
            mask &= ~self.mask_of(np.fromiter(connection.scalars(_CLOSED), np.intp))
        if site := site_id(connection, filters):
            mask &= self.sites == site
        if filters.place:
            there = (self.at_place(connection, place) for place in filters.places)
            mask &= reduce(np.logical_or, there)
        for query in id_lists(connection, filters):
            mask &= self.mask_of(np.fromiter(connection.scalars(query), np.intp))
        return mask
