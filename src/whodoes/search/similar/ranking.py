"""Ranking a catalog's records by their similarity to a given one."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import Connection

from whodoes.catalog import Catalog, Entry
from whodoes.catalog.entries import read_entries, read_entry
from whodoes.errors import UsageError
from whodoes.model import Record
from whodoes.search.similar.features import Words, live_records, words_of
from whodoes.text.vectors import Matrix
from whodoes.text.wordvectors import word_vectors

_WEIGHTS = (2, 1, 1)
"""The weights of all words, inputs and outputs. The last two tell book → price from the reverse."""


@dataclass(frozen=True, slots=True)
class Similar:
    entry: Entry
    similarity: float
    """1 for the same words, and about 0 for unrelated ones."""

    def to_json(self) -> dict[str, Any]:
        return self.entry.to_json() | {"similarity": round(self.similarity, 4)}


def find_similar(
    like: Record | int, db: str | Path = "whodoes.db", *, limit: int = 20
) -> list[Similar]:
    """Return the records most similar to a record or id, matched or not.

    The id itself is left out.
    """
    if limit < 0:
        raise UsageError("The limit cannot be negative. Give 0 or more.")
    with Catalog(db) as catalog, catalog.reading() as connection:
        record = read_entry(connection, like).record if isinstance(like, int) else like
        scored = (pair for pair in _scored(connection, words_of(record)) if pair[0] != like)
        best = dict(heapq.nlargest(limit, scored, key=lambda pair: pair[1]))
        return [Similar(entry, best[entry.id]) for entry in read_entries(connection, list(best))]


def _scored(connection: Connection, wanted: Words) -> Iterator[tuple[int, float]]:
    for batch in live_records(connection):
        scores = similarities(wanted, list(map(words_of, batch.values())))
        yield from zip(batch, scores.tolist(), strict=True)


def similarities(wanted: Words, others: Sequence[Words]) -> Matrix:
    """Average the cosines of word vectors over the parts that `wanted` has."""
    embed = word_vectors().embed
    parts = [part for part, words in enumerate(wanted) if words] or [0]
    cosines = [embed([words[p] for words in others]) @ embed([wanted[p]])[0] for p in parts]
    mean: Matrix = np.average(cosines, axis=0, weights=[_WEIGHTS[part] for part in parts])
    return mean.round(5)  # so that equal records tie, and stay in the order of their ids
