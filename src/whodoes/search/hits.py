"""Reading a stretch of a ranking, as records or as providers."""

from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import Connection, select

from whodoes.catalog import Entry
from whodoes.catalog.dialect import among
from whodoes.catalog.entries import read_entries
from whodoes.catalog.providers import Provider, read_providers
from whodoes.catalog.providers.queries import OWNER
from whodoes.catalog.schema import records
from whodoes.catalog.serialization import dump
from whodoes.model import Record
from whodoes.search.index import text_of
from whodoes.search.order import Ranked, first
from whodoes.search.results import Hit
from whodoes.search.snippets import Snippet, snippet


def record_hits(
    connection: Connection, ranked: Ranked, stretch: slice, words: list[str]
) -> Iterator[Hit[Entry]]:
    ids = first(connection, ranked.ids, ranked.scores, stretch.stop)[stretch]
    for entry in read_entries(connection, ids):
        yield Hit(entry, float(ranked.scores[entry.id]), _snippet(entry.record, words))


def provider_hits(
    connection: Connection, ranked: Ranked, stretch: slice, words: list[str]
) -> Iterator[Hit[Provider]]:
    leaders = _leaders(connection, ranked, stretch.stop)
    for provider in read_providers(connection, list(leaders.values())[stretch]):
        key = leaders[provider.id]
        best = next((e.record for e in provider.entries if e.id == key), provider.record)
        yield Hit(provider, float(ranked.scores[key]), _snippet(best, words))


def _leaders(connection: Connection, ranked: Ranked, number: int) -> dict[int, int]:
    """Return at least this many of the first providers, each with its best record."""
    leaders: dict[int, int] = {}
    seen = 0
    while len(leaders) < number and seen < len(ranked.ids):
        ids = first(connection, ranked.ids, ranked.scores, 2 * max(seen, number))[seen:]
        query = select(records.c.id, OWNER).where(among(records.c.id, ids))
        owners = dict(connection.execute(query).all())
        for key in filter(owners.__contains__, ids):
            leaders.setdefault(owners[key], key)
        seen += len(ids)
    return leaders


def _snippet(record: Record, words: list[str]) -> Snippet:
    """The heading of its listing is shown only where the record's own words do not explain it."""
    own = snippet(text_of(dump(replace(record, context=None))).about, words)
    if own.marks or not record.context:
        return own
    whole = snippet(text_of(dump(record)).about, words)
    return whole if whole.marks or not own.text else own
