"""Searching the text of pages. Their index is updated lazily, by the first search that needs it."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import zstandard
from sqlalchemy import ColumnElement, Connection, delete, func, insert, select

from whodoes.catalog import Catalog
from whodoes.catalog.properties import get_property, set_property
from whodoes.catalog.schema import indexed_pages, pages, runs, urls
from whodoes.catalog.sql import page_index
from whodoes.crawl.states import State
from whodoes.model import without_folders
from whodoes.search import fulltext
from whodoes.search.embeddings import embed
from whodoes.search.expansion import RELATIVE, SYNONYM, ConceptLabels, Expansion
from whodoes.search.snapshot import Snapshot
from whodoes.search.spelling import corrections
from whodoes.search.words import key_words
from whodoes.text.terms import terms

log = logging.getLogger(__name__)

_BATCH = 500
_STAMP = "page_index"

_SEARCHABLE = (
    select(pages.c.id)
    .join_from(pages, urls)
    .where(pages.c.text.is_not(None), ~pages.c.noindex, urls.c.state != State.DUPLICATE)
)


@dataclass(frozen=True, slots=True)
class PageText:
    id: int
    url: str
    title: str
    text: str

    def to_json(self) -> dict[str, Any]:
        return {"url": without_folders(self.url), "title": self.title}


def update_page_index(catalog: Catalog) -> None:
    """Index new and refetched pages, and remove those that are no longer searchable."""
    wanted = _SEARCHABLE.add_columns(pages.c.fetched_at)
    with catalog.reading() as connection:
        if (stamp := _stamp(connection)) == get_property(connection, _STAMP):
            return
        searchable = set(map(tuple, connection.execute(wanted)))
        indexed = set(map(tuple, connection.execute(select(indexed_pages))))
    stale = sorted({page_id for page_id, _ in searchable ^ indexed})
    if len(stale) > 4 * _BATCH:
        log.info("Preparing %s pages for search.", f"{len(stale):,}")
    for ids in _batches(stale):
        with catalog.writing() as connection:
            _index(connection, ids)
            connection.execute(delete(indexed_pages).where(indexed_pages.c.id.in_(ids)))
            now = wanted.where(pages.c.id.in_(ids))
            connection.execute(insert(indexed_pages).from_select(["id", "fetched_at"], now))
    with catalog.writing() as connection:
        set_property(connection, _STAMP, stamp)


def forget_page_index(connection: Connection) -> None:
    """Make the next page search rebuild the whole index."""
    connection.execute(delete(indexed_pages))
    set_property(connection, _STAMP, None)


def index_pages_temporarily(catalog: Catalog, connection: Connection) -> None:
    """Build a temporary index for a read-only catalog. It lasts as long as this transaction."""
    catalog.storage.create_text_index(connection, page_index, temporary=True)
    for ids in _batches(connection.scalars(_SEARCHABLE).all()):
        _index(connection, ids)


def read_texts(connection: Connection, ids: Sequence[int]) -> Iterator[PageText]:
    query = _SEARCHABLE.add_columns(urls.c.url, pages.c.title, pages.c.text)
    for batch in _batches(ids):
        rows = {row.id: row for row in connection.execute(query.where(pages.c.id.in_(batch)))}
        for row in filter(None, map(rows.get, batch)):
            yield PageText(row.id, row.url, row.title, zstandard.decompress(row.text).decode())


def score_pages(
    connection: Connection, snapshot: Snapshot, concept_labels: ConceptLabels, query: str
) -> tuple[dict[int, float], Expansion]:
    """Score pages by BM25 on the query's words, plus its expansions at lower weights."""
    has = partial(fulltext.has_page_with, connection)
    typed = key_words(query)
    fixed = corrections(
        [word for word in typed if not concept_labels.using(word)],
        lambda: [*snapshot.words, *concept_labels.words],
        has,
    )
    words = [fixed.get(word, word) for word in typed]
    label_matches = concept_labels.named(words)
    near = concept_labels.near(embed([terms(" ".join(words))])[0])
    phrases = {
        concept_labels.ontology[key].label.lower(): RELATIVE for key in near if not label_matches
    }
    phrases |= concept_labels.phrases(label_matches)
    missing = tuple(word for word in words if not has(word))
    expansion = Expansion(fixed, missing, phrases=phrases)

    own = [*words, " ".join(words)] if 2 * len(missing) < len(words) else []
    scores: Counter[int] = Counter()
    groups = {1.0: own, 0.8: expansion.weighing(SYNONYM), 0.2: expansion.weighing(RELATIVE)}
    for weight, group in groups.items():
        if group:
            scores.update(
                {k: weight * s for k, s in fulltext.page_scores(connection, group).items()}
            )
    return dict(scores), expansion


def pages_where(connection: Connection, condition: ColumnElement[bool]) -> Sequence[int]:
    return connection.scalars(_SEARCHABLE.where(condition)).all()


def order_pages(
    connection: Connection, scores: Mapping[int, float], condition: ColumnElement[bool]
) -> list[int]:
    """Return the pages that meet a condition: by score, then PageRank, then URL."""
    query = _SEARCHABLE.add_columns(pages.c.pagerank, urls.c.url).where(condition)
    rows = [
        (-float(f"{scores[page_id]:.9g}"), -rank, url, page_id)
        for ids in _batches(sorted(scores))
        for page_id, rank, url in connection.execute(query.where(pages.c.id.in_(ids)))
    ]
    return [row[-1] for row in sorted(rows)]


def _stamp(connection: Connection) -> list[int]:
    """Return a value that changes whenever a page does, since some run counts every such change."""
    totals = func.count(), func.count(runs.c.ended_at), func.sum(runs.c.pages + runs.c.failures)
    return list(connection.execute(select(*totals)).one())


def _index(connection: Connection, ids: Sequence[int]) -> None:
    texts = {page.id: (page.title, page.text) for page in read_texts(connection, ids)}
    fulltext.index_pages(connection, {page_id: texts.get(page_id) for page_id in ids})


def _batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH))
