"""Answering a query from the full-text index."""

import logging
import re
from pathlib import Path
from unicodedata import normalize

from sqlalchemy import Text, func, literal_column, select

from whodoes.catalog import Catalog, Entry
from whodoes.catalog.entries import is_live, is_matched, read_entries
from whodoes.catalog.schema import records
from whodoes.errors import CatalogError
from whodoes.search.index import record_index, update_index

log = logging.getLogger(__name__)

MAX_WORDS = 64

_WEIGHTS = (2.0, 1.0, 1.0, 1.0)  # name, description, concepts, place


def search_catalog(
    query: str, db: str | Path = "whodoes.db", *, limit: int = 20, unmatched: bool = False
) -> list[Entry]:
    """Return the records that fit any typed text best. Those with all of its words go first."""
    # Quoted, nothing that a person types is read as an operator.
    quoted = [f'"{word}"' for word in re.findall(r"[^\W_]+", normalize("NFC", query))[:MAX_WORDS]]
    index = literal_column(record_index.name, Text)
    ranked = (
        select(records.c.id)
        .join_from(record_index, records, records.c.id == record_index.c.rowid)
        .where(is_live if unmatched else is_matched)
        .order_by(func.bm25(index, *_WEIGHTS), records.c.id)
        .limit(min(limit, 2**31))
    )
    with Catalog(db) as catalog:
        try:
            update_index(catalog)  # a crawl may have been stopped, or may still be running
        except CatalogError as error:
            log.warning("The newest records are not searched. %s", error)
        with catalog.reading() as connection:
            ids: dict[int, None] = {}
            for operator in (" AND ", " OR ") if quoted else ():
                if len(ids) < limit:
                    found = connection.scalars(ranked.where(index.match(operator.join(quoted))))
                    ids |= dict.fromkeys(found)
            return read_entries(connection, list(ids)[:limit])
