"""Full-text indexes of records and pages, on SQLite and PostgreSQL.

User input is always quoted, and never parsed as query syntax.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Select, TableClause, Text, cast, delete, func, select

from whodoes.catalog.sql import is_sqlite, page_index, record_index
from whodoes.search.fulltext.fts5 import Fts5
from whodoes.search.fulltext.protocol import IndexRow, Phrase, TextIndex
from whodoes.search.fulltext.tsvector import Tsvector
from whodoes.search.words import as_indexed, spaced

Ids = NDArray[np.intp]

_TITLE_WEIGHT = 3.0
"""How much more a page's title counts than its text."""


class RecordText(NamedTuple):
    name: str
    about: str
    place: str


def index_records(connection: Connection, texts: Mapping[int, RecordText | None]) -> None:
    """Replace these records in the index. None removes one."""
    _replace(connection, record_index, texts)


def index_pages(connection: Connection, texts: Mapping[int, tuple[str, str] | None]) -> None:
    """Replace these pages' titles and texts. None removes one."""
    _replace(connection, page_index, texts)


def records_with(connection: Connection, phrases: Sequence[str], column: str | None = None) -> Ids:
    """Return the records that have any of these phrases, in one column or in any."""
    has = _index(connection, record_index).has_any(_phrases(phrases, column))
    # Aggregated into one string, since fetching a row for each id takes ten times as long.
    key = record_index.c.rowid if is_sqlite(connection) else cast(record_index.c.rowid, Text)
    listed = select(func.aggregate_strings(key, ",")).where(has)
    return np.fromstring(connection.scalar(listed) or "", np.intp, sep=",")


def records_at(connection: Connection, words: Iterable[str]) -> Select[int]:
    """Return a query for the records whose place has all of these words."""
    has = _index(connection, record_index).has_all(_phrases(words, "place"))
    return select(record_index.c.rowid).where(has)


def page_scores(connection: Connection, phrases: Sequence[str]) -> dict[int, float]:
    """Return the BM25 score of each page that has any of these phrases."""
    whole = _phrases([phrase for phrase in phrases if not phrase.isascii()], "words")
    return _index(connection, page_index).bm25([*_phrases(phrases), *whole], _TITLE_WEIGHT)


def has_page_with(connection: Connection, word: str) -> bool:
    has = _index(connection, page_index).has_any(_phrases([word]))
    return connection.scalar(select(page_index.c.rowid).where(has).limit(1)) is not None


def _index(connection: Connection, table: TableClause) -> TextIndex:
    return Fts5(connection, table) if is_sqlite(connection) else Tsvector(connection, table)


def _phrases(texts: Iterable[str], column: str | None = None) -> list[Phrase]:
    return [Phrase(text if column == "words" else spaced(text), column) for text in texts]


def _replace(
    connection: Connection, table: TableClause, texts: Mapping[int, Sequence[str] | None]
) -> None:
    # Ids above the highest indexed one are new. Skipping their deletion saves a tenth of the time.
    last = connection.scalar(select(table.c.rowid).order_by(table.c.rowid.desc()).limit(1))
    if known := [key for key in texts if key <= (last or 0)]:
        connection.execute(delete(table).where(table.c.rowid.in_(known)))
    rows: list[IndexRow] = [(key, *as_indexed(text)) for key, text in texts.items() if text]
    if rows:
        _index(connection, table).add(rows)
