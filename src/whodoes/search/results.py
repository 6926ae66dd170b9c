"""Search results, and reading one page of hits as records or providers."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from sqlalchemy import Connection, select

from whodoes.catalog import Entry
from whodoes.catalog.decisions import OWNER
from whodoes.catalog.entries import read_entries
from whodoes.catalog.providers import Provider, read_providers
from whodoes.catalog.schema import records
from whodoes.catalog.serialization import dump
from whodoes.catalog.sql import among
from whodoes.model import Record
from whodoes.model.position import Position
from whodoes.search.branches import BranchChoice
from whodoes.search.expansion import Expansion
from whodoes.search.facets import Facets
from whodoes.search.index import text_of
from whodoes.search.pages import PageText
from whodoes.search.ranking import Ranked
from whodoes.search.snippets import Snippet, snippet

Found = TypeVar("Found", Entry, Provider, PageText)


@dataclass(frozen=True, slots=True)
class Hit(Generic[Found]):
    found: Found
    relevance: float
    """Comparable only within one search."""
    snippet: Snippet

    def to_json(self) -> dict[str, Any]:
        about = {"relevance": round(self.relevance, 4), "snippet": self.snippet.text or None}
        return self.found.to_json() | about


@dataclass(frozen=True, slots=True)
class Results(Generic[Found]):
    hits: list[Hit[Found]]
    """The requested page of hits, the best first."""
    total: int
    """How many records or pages were found in all."""
    expansion: Expansion
    counts: Facets | None = None
    providers: int | None = None
    """The total number of providers. Set only by a provider search with counts and few records."""
    doubtful: int = 0
    """How many records fit too, but are probably no businesses. They are hits only if asked for."""
    unplaced: int = 0
    """Near a place: how many records fit the rest of the search, but have no position."""
    spots: Sequence[Position] = ()
    """Near a place, and with counts: where all the hits are, for a map."""


def record_hits(
    connection: Connection, ranked: Ranked, window: slice, words: list[str], branch: BranchChoice
) -> Iterator[Hit[Entry]]:
    ids = ranked.first(connection, window.stop)[window]
    for entry in read_entries(connection, ids):
        yield Hit(
            branch.applied_to(entry), _relevance(ranked, entry.id), _snippet(entry.record, words)
        )


def provider_hits(
    connection: Connection, ranked: Ranked, window: slice, words: list[str], branch: BranchChoice
) -> Iterator[Hit[Provider]]:
    best_records = _best_records(connection, ranked, window.stop)
    for provider in read_providers(connection, list(best_records.values())[window]):
        key = best_records[provider.id]
        # A row of a list may have only a category, where another record describes the business.
        described = (entry for entry in provider.entries if entry.record.descriptions)
        best = next((entry.record for entry in described if entry.id == key), provider.record)
        yield Hit(branch.applied_to(provider), _relevance(ranked, key), _snippet(best, words))


def owners_of(connection: Connection, ids: Collection[int]) -> dict[int, int]:
    """Return the provider of each of these records."""
    query = select(records.c.id, OWNER).where(among(records.c.id, ids))
    return dict(connection.execute(query).all())


def _relevance(ranked: Ranked, record_id: int) -> float:
    return max(0.0, float(ranked.scores[record_id]))  # a doubtful record's score only orders it


def _best_records(connection: Connection, ranked: Ranked, number: int) -> dict[int, int]:
    """Map the top `number` or more providers to the id of their best-ranked record."""
    best_records: dict[int, int] = {}
    seen = 0
    while len(best_records) < number and seen < len(ranked.ids):
        ids = ranked.first(connection, 2 * max(seen, number))[seen:]
        owners = owners_of(connection, ids)
        for key in filter(owners.__contains__, ids):
            best_records.setdefault(owners[key], key)
        seen += len(ids)
    return best_records


def _snippet(record: Record, words: list[str]) -> Snippet:
    """Return a record's snippet. Its listing heading is used only if its own text has no match."""
    own = snippet(text_of(dump(replace(record, context=None))).about, words)
    if own.marks or not record.context:
        return own
    whole = snippet(text_of(dump(record)).about, words)
    return whole if whole.marks or not own.text else own
