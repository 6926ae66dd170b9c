"""Keeping the records' full-text index up to date. Embeddings are left to `shards`."""

import logging
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, func, select, update

from whodoes.catalog import Catalog
from whodoes.catalog.positions import update_positions
from whodoes.catalog.schema import records
from whodoes.catalog.shards import outdate_shards
from whodoes.errors import CatalogError, Command, UnavailableError
from whodoes.search.fulltext import RecordText, index_records
from whodoes.search.languages import with_english
from whodoes.search.qualifications import IndexRow, index_qualifications, index_rows
from whodoes.search.words import record_texts

log = logging.getLogger(__name__)

_UNINDEXED = (
    select(*records.c["id", "fields", "vanished"])
    .where(records.c.to_index)
    .order_by(records.c.id)
    .limit(2000)
)


def update_index(catalog: Catalog) -> None:
    """Locate and index the records that are new or have changed. With none, it writes nothing."""
    try:
        update_positions(catalog)
    except UnavailableError as error:
        log.warning("The newest records have no positions yet. %s", error)
    with catalog.reading() as connection:
        if connection.scalar(_UNINDEXED.limit(1)) is None:
            return
    while True:
        with catalog.writing() as connection:
            texts: dict[int, RecordText | None] = {}
            qualifying: dict[int, list[IndexRow]] = {}
            for rows in connection.execute(_UNINDEXED).partitions(100):
                for key, fields, vanished in rows:
                    texts[key] = None if vanished else text_of(fields)
                    qualifying[key] = index_rows(key, fields)
            if not texts:
                return
            index_records(connection, texts)
            index_qualifications(connection, qualifying)
            outdate_shards(connection, texts)
            done = records.c.to_index & records.c.id.between(min(texts), max(texts))
            connection.execute(update(records).where(done).values(to_index=False))


def update_index_if_writable(catalog: Catalog) -> None:
    """Index what a stopped or running crawl left unindexed, if the catalog is writable."""
    try:
        update_index(catalog)
    except CatalogError as error:
        log.warning("The newest records are not searched. %s", error)


def warn_of_unclassified(connection: Connection) -> None:
    """Say if a change of ontology has left records without their matches."""
    unranked = records.c.to_classify & records.c.ranking.is_(None) & ~records.c.vanished
    if waiting := connection.scalar(select(func.count()).where(unranked)):
        log.warning(
            "%s records are not yet classified by the new ontology, so results may be missing. "
            "If no job is running, run %s.",
            f"{waiting:,}",
            Command("reclassify"),
        )


def text_of(fields: Mapping[str, Any]) -> RecordText:
    """Return the searchable text of a record in its stored form."""
    name, about, place = record_texts(fields)
    return RecordText(name, with_english(name, about), place)
