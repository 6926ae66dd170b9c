"""The entry points of search: `Searcher` and `search_catalog`."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, overload

import numpy as np
from sqlalchemy import Connection, select

from whodoes.catalog import Catalog, Entry
from whodoes.catalog.entries import entries_where, is_live, read_entries
from whodoes.catalog.properties import get_property, stored_ontology
from whodoes.catalog.providers import Provider
from whodoes.catalog.schema import records, shards
from whodoes.catalog.serialization import dump
from whodoes.catalog.sql import among
from whodoes.errors import CatalogError, UsageError, unknown_name
from whodoes.ontology import Ontology
from whodoes.search import pages
from whodoes.search.branches import BranchChoice
from whodoes.search.contacts import contacts_in, without
from whodoes.search.expansion import SYNONYM, ConceptLabels, Expansion
from whodoes.search.facets import FacetCounter
from whodoes.search.filters import (
    Filters,
    concept_ids,
    doubtful_records,
    page_condition,
    record_condition,
)
from whodoes.search.index import text_of, update_index_if_writable, warn_of_unclassified
from whodoes.search.nearness import Nearness
from whodoes.search.pages import PageText
from whodoes.search.ranking import Query, Ranked, led_by, rank_by_mention
from whodoes.search.results import Found, Hit, Results, owners_of, provider_hits, record_hits
from whodoes.search.scan_ranking import INDEXED, RANKINGS
from whodoes.search.shards import load_shards
from whodoes.search.snapshot import Snapshot
from whodoes.search.snippets import snippet
from whodoes.search.words import MAX_QUERY, key_words

_MAX_COUNTED = 5000
"""Providers are counted only for up to this many records, which keeps it quick."""
_MAX_DOUBTFUL = 2000
"""Where a search has other hits, only so many doubtful records are searched for its notice."""
_NO_FILTERS = Filters()
_ALL, _UNITS = 2**53, ("record", "provider")


class _Options(TypedDict, total=False):
    limit: int
    offset: int
    ranking: str
    counts: bool


class Searcher:
    """Searches an open catalog, and follows its changes.

    Keep one for as long as the catalog is open, since it caches the search arrays. Threads may
    share it. A blank query lists everything that passes the filters.

    Each query first updates the index and the snapshot, which is slow during a crawl. While
    `may_lag` returns true, queries skip that, and the caller should call `refresh` periodically.
    """

    def __init__(self, catalog: Catalog, may_lag: Callable[[], bool] = lambda: False) -> None:
        self._catalog = catalog
        self._may_lag = may_lag
        self._latest: tuple[Snapshot, ConceptLabels] | None = None
        self._lock = threading.Lock()
        self._ontology_stamp: object = None
        self._concept_labels = ConceptLabels(Ontology("", ()))
        self._snapshot = Snapshot(self._concept_labels.ontology, {})

    def records(
        self, query: str, filters: Filters = _NO_FILTERS, **options: Unpack[_Options]
    ) -> Results[Entry]:
        return self._search(record_hits, query, filters, **options)

    def providers(
        self, query: str, filters: Filters = _NO_FILTERS, **options: Unpack[_Options]
    ) -> Results[Provider]:
        """A provider ranks as its best record. The total and the counts are of records."""
        return self._search(provider_hits, query, filters, **options)

    def pages(
        self,
        query: str,
        filters: Filters = _NO_FILTERS,
        *,
        limit: int = 20,
        offset: int = 0,
        ranking: str = INDEXED,
    ) -> Results[PageText]:
        _check(limit, offset, ranking)
        try:
            pages.update_page_index(self._catalog)
            is_indexed = True
        except CatalogError:
            is_indexed = False
        with self._reading() as (connection, snapshot, concept_labels):
            wanted = page_condition(connection, filters)
            if not query.strip():
                scores = dict.fromkeys(pages.pages_where(connection, wanted), 0.0)
                expansion = Expansion()
            elif ranking != INDEXED:
                scan = RANKINGS[ranking]
                weights = scan.expand(query[:MAX_QUERY], concept_labels.ontology)
                texts = pages.read_texts(connection, pages.pages_where(connection, wanted))
                scores = {p.id: score for p in texts if (score := scan.score(weights, p.text))}
                expansion = Expansion(phrases=weights)
            else:
                if not is_indexed:
                    pages.index_pages_temporarily(self._catalog, connection)
                scores, expansion = pages.score_pages(connection, snapshot, concept_labels, query)
            ids = pages.order_pages(connection, scores, wanted)
            words = _highlighted_words(query, expansion)
            found = pages.read_texts(connection, ids[offset : offset + limit])
            hits = [Hit(page, scores[page.id], snippet(page.text, words)) for page in found]
            return Results(hits, len(ids), expansion)

    def ids(
        self,
        query: str,
        filters: Filters = _NO_FILTERS,
        ranking: str = INDEXED,
        *,
        by_provider: bool = False,
    ) -> list[int]:
        """Return every record that is found, the best or the nearest first.

        With `by_provider`, a record is near a place if any branch of its provider is.
        """
        _check(0, 0, ranking)
        with self._reading() as (connection, snapshot, concept_labels):
            ranked = _rank(connection, snapshot, concept_labels, query, filters, ranking)
            if filters.circle:
                ranked = Nearness(snapshot, filters.circle, by_provider).within(ranked)
            if filters.include_doubtful:
                ranked = _followed_by(ranked, doubtful_records(connection, filters, query))
            return ranked.first(connection, len(ranked.ids))

    def refresh(self) -> None:
        """Update the index and the snapshot, so that no query has to."""
        with self._reading(catching_up=True) as (_, snapshot, _):
            _ = snapshot.positions, snapshot.providers, snapshot.words  # each is cached

    def _search(
        self,
        read: Callable[[Connection, Ranked, slice, list[str], BranchChoice], Iterator[Hit[Found]]],
        query: str,
        filters: Filters,
        *,
        limit: int = 20,
        offset: int = 0,
        ranking: str = INDEXED,
        counts: bool = False,
    ) -> Results[Found]:
        _check(limit, offset, ranking)
        with self._reading() as (connection, snapshot, concept_labels):
            sure = _rank(connection, snapshot, concept_labels, query, filters, ranking)
            near, unplaced = None, 0
            if filters.circle:
                near = Nearness(snapshot, filters.circle, by_provider=read is provider_hits)
                sure, unplaced = near.within(sure), near.count_unplaced(sure.ids)
            most = _MAX_DOUBTFUL if len(sure.ids) and not filters.include_doubtful else None
            doubtful = doubtful_records(connection, filters, query, most)
            apart = doubtful
            if read is provider_hits:
                apart = _of_other_providers(connection, doubtful, sure)
            ranked = _followed_by(sure, doubtful) if filters.include_doubtful else sure
            expansion = replace(sure.expansion, missing=()) if doubtful else sure.expansion
            words, branch = _highlighted_words(query, expansion), BranchChoice.of(query, filters)
            hits = list(read(connection, ranked, slice(offset, offset + limit), words, branch))
            results = Results(
                hits, len(ranked.ids), expansion, doubtful=len(apart), unplaced=unplaced
            )
            if not counts:
                return results
            owners = None
            if read is provider_hits and len(ranked.ids) <= _MAX_COUNTED:
                owners = owners_of(connection, ranked.ids.tolist())
            shown = read_entries(connection, list(doubtful)) if filters.include_doubtful else []
            facets = FacetCounter(connection, snapshot, filters, sure.ids, shown, owners).facets()
            providers = None if owners is None else len(set(owners.values()))
            spots = near.spots(sure.ids) if near else ()
            return replace(results, counts=facets, providers=providers, spots=spots)

    @contextmanager
    def _reading(
        self, catching_up: bool = False
    ) -> Iterator[tuple[Connection, Snapshot, ConceptLabels]]:
        """Yield a connection, a snapshot that may lag a little, and the concept labels."""
        latest = self._latest if not catching_up and self._may_lag() else None
        if not latest:
            update_index_if_writable(self._catalog)
        with self._catalog.reading() as connection:
            if not latest:
                with self._lock:
                    self._refresh(connection)
                    latest = self._latest = self._snapshot, self._concept_labels
            yield connection, *latest

    def _refresh(self, connection: Connection) -> None:
        if (stamp := get_property(connection, "ontology")) != self._ontology_stamp:
            self._concept_labels = ConceptLabels(stored_ontology(connection) or Ontology("", ()))
            self._snapshot = Snapshot(self._concept_labels.ontology, {})
            self._ontology_stamp = stamp
            warn_of_unclassified(connection)
        held, ontology = self._snapshot.shards, self._concept_labels.ontology
        stale = {
            number: revision
            for number, revision in connection.execute(select(shards.c.number, shards.c.revision))
            if number not in held or held[number].revision != revision
        }
        if stale:
            loaded = load_shards(self._catalog, connection, ontology, stale, held)
            self._snapshot = self._snapshot.updated(loaded)


@overload
def search_catalog(
    query: str,
    db: str | Path = ...,
    *,
    filters: Filters | None = ...,
    limit: int | None = ...,
    by: Literal["record"] = ...,
) -> list[Entry]: ...
@overload
def search_catalog(
    query: str,
    db: str | Path = ...,
    *,
    filters: Filters | None = ...,
    limit: int | None = ...,
    by: Literal["provider"],
) -> list[Provider]: ...
def search_catalog(
    query: str,
    db: str | Path = "whodoes.db",
    *,
    filters: Filters | None = None,
    limit: int | None = None,
    by: str = "record",
) -> list[Entry] | list[Provider]:
    """Return the records or providers that fit any typed text, the best first.

    A blank one lists them all.
    """
    if by not in _UNITS:
        raise unknown_name("unit", by, _UNITS)
    with Catalog(db) as catalog:
        searcher = Searcher(catalog)
        find = searcher.providers if by == "provider" else searcher.records
        results: Results[Any] = find(
            query, filters or _NO_FILTERS, limit=_ALL if limit is None else limit
        )
    return [hit.found for hit in results.hits]


def _check(limit: int, offset: int, ranking: str) -> None:
    if ranking != INDEXED and ranking not in RANKINGS:
        raise unknown_name("ranking", ranking, [INDEXED, *RANKINGS.names()])
    if limit < 0 or offset < 0:
        raise UsageError("A search's limit and offset cannot be negative. Give 0 or more.")


def _rank(
    connection: Connection,
    snapshot: Snapshot,
    concept_labels: ConceptLabels,
    query: str,
    filters: Filters,
    ranking: str,
) -> Ranked:
    """Rank the hits anywhere. The caller applies the circle."""
    filters = replace(filters, near=None)
    if not query.strip():
        ids = np.flatnonzero(snapshot.passing(connection, filters))
        best = snapshot.best_scores_in(concept_ids(snapshot.ontology, filters))
        return Ranked(ids, best.clip(0).astype(np.float32), Expansion())
    if ranking == INDEXED:
        return _rank_indexed(connection, snapshot, concept_labels, query, filters)
    scan = RANKINGS[ranking]
    weights = scan.expand(query[:MAX_QUERY], concept_labels.ontology)
    scores = np.zeros(snapshot.size, np.float32)
    for entry in entries_where(connection, is_live & record_condition(connection, filters)):
        if entry.id < snapshot.size:
            scores[entry.id] = scan.score(weights, " ".join(text_of(dump(entry.record))[:2]))
    return Ranked(np.flatnonzero(scores), scores, Expansion(phrases=weights))


def _rank_indexed(
    connection: Connection,
    snapshot: Snapshot,
    concept_labels: ConceptLabels,
    query: str,
    filters: Filters,
) -> Ranked:
    """The records with a contact in the query come first, whether or not they match a concept."""
    holders = {c: snapshot.records_with_contact(connection, c) for c in contacts_in(query)}
    known = [contact for contact, ids in holders.items() if ids]
    certain = [contact for contact, ids in holders.items() if ids or not contact.may_be_words]
    allowed = snapshot.passing(connection, filters)
    if certain and not key_words(without(query, certain)):
        ranked = rank_by_mention(connection, snapshot, query, allowed)
    else:
        wider = filters.without_facets()
        scope = allowed if wider == filters else snapshot.passing(connection, wider)
        words = Query(connection, snapshot, concept_labels, without(query, known))
        ranked = words.rank(scope, allowed)
    if not known:
        return ranked
    ids = np.unique([key for contact in known for key in holders[contact]])
    is_allowed = snapshot.passing(connection, replace(filters, include_unmatched=True))
    return led_by(ranked, ids[is_allowed[ids]])


def _followed_by(ranked: Ranked, doubtful: Mapping[int, float]) -> Ranked:
    """Add doubtful records, with scores below 0 so that they come last, the likeliest first."""
    if not doubtful:
        return ranked
    ids = np.fromiter(doubtful, np.intp)
    scores = np.pad(ranked.scores, (0, max(0, ids.max() + 1 - len(ranked.scores))))
    scores[ids] = [probability - 1 for probability in doubtful.values()]
    if (order := ranked.order) is not None:
        order = np.pad(order, (0, len(scores) - len(order)))
        order[ids] = order.min() - 1 + scores[ids]
    return Ranked(np.union1d(ranked.ids, ids), scores, ranked.expansion, order)


def _of_other_providers(
    connection: Connection, doubtful: dict[int, float], found: Ranked
) -> dict[int, float]:
    """Leave out the doubtful records whose provider is a hit through another record."""
    owners = owners_of(connection, doubtful)
    siblings = select(*records.c["id", "provider_id"]).where(
        is_live, among(records.c.provider_id, set(owners.values()))
    )
    rows = connection.execute(siblings).all()
    # With no type, an empty list makes NumPy sort all the hits.
    is_hit = np.isin(np.array([row.id for row in rows], np.intp), found.ids)
    shown = {row.provider_id for row, hit in zip(rows, is_hit, strict=True) if hit}
    return {key: doubtful[key] for key, owner in owners.items() if owner not in shown}


def _highlighted_words(query: str, expansion: Expansion) -> list[str]:
    synonyms = (word for phrase in expansion.weighing(SYNONYM) for word in key_words(phrase))
    return [*key_words(query), *expansion.corrections.values(), *synonyms]
