"""The text indexes: all of search that depends on SQLite's FTS5.

Their columns are defined in `catalog.dialect`. Everything that a person types is quoted, so none
of it is read as an operator.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Select, TableClause, Text, delete, func, literal_column, select

from whodoes.catalog.dialect import create_text_index, page_index, record_index
from whodoes.search.words import chinese_words, spaced

Ids = NDArray[np.intp]

_TITLE = 3.0
"""How much more a page's title counts than its text."""

_RECORDS = literal_column(record_index.name, Text)
_PAGES = literal_column(page_index.name, Text)


class RecordText(NamedTuple):
    name: str
    about: str
    place: str


def index_records(connection: Connection, texts: Mapping[int, RecordText | None]) -> None:
    """Replace these records in the index. None removes one."""
    connection.execute(delete(record_index).where(record_index.c.rowid.in_(texts)))
    _add(connection, record_index, {key: text for key, text in texts.items() if text})


def index_pages(connection: Connection, texts: Mapping[int, tuple[str, str] | None]) -> None:
    """Replace these pages' titles and texts. None removes one."""
    connection.execute(delete(page_index).where(page_index.c.rowid.in_(texts)))
    _add(connection, page_index, {key: text for key, text in texts.items() if text})


def shadow_page_index(connection: Connection) -> None:
    """Hide the page index behind an empty one that lasts as long as the transaction."""
    create_text_index(connection, page_index, temporary=True)


def records_with(connection: Connection, phrases: Sequence[str], column: str | None = None) -> Ids:
    """Return the records that have any of these phrases, in one column or in any."""
    query = f"{column}: ({_any(phrases, column)})" if column else _any(phrases)
    # One string: a row for each id would take ten times as long.
    listed = select(func.group_concat(record_index.c.rowid)).where(_RECORDS.match(query))
    return np.fromstring(connection.scalar(listed) or "", np.intp, sep=",")


def records_at(words: Iterable[str]) -> Select[int]:
    """Return a query for the records whose place has all of these words."""
    query = " AND ".join(_quoted(spaced(word)) for word in words) or '""'
    return select(record_index.c.rowid).where(_RECORDS.match(f"place: ({query})"))


def page_scores(connection: Connection, phrases: Sequence[str]) -> dict[int, float]:
    """Return the BM25 score of each page that has any of these phrases."""
    whole = [_quoted(phrase) for phrase in phrases if not phrase.isascii()]
    query = " OR ".join([_any(phrases), *(f"words: {word}" for word in whole)])
    scored = select(page_index.c.rowid, -func.bm25(_PAGES, _TITLE)).where(_PAGES.match(query))
    return dict(connection.execute(scored).all())


def has_page_with(connection: Connection, word: str) -> bool:
    first = select(page_index.c.rowid).where(_PAGES.match(_any([word]))).limit(1)
    return connection.scalar(first) is not None


def _add(connection: Connection, index: TableClause, texts: Mapping[int, Sequence[str]]) -> None:
    rows = [(key, *map(spaced, text), chinese_words(" ".join(text))) for key, text in texts.items()]
    if rows:
        columns = index.c.keys()
        marks = ", ".join("?" * len(columns))
        connection.exec_driver_sql(
            f"INSERT INTO {index.name}({', '.join(columns)}) VALUES ({marks})", rows
        )


def _any(phrases: Iterable[str], column: str | None = None) -> str:
    return " OR ".join(_quoted(text if column == "words" else spaced(text)) for text in phrases)


def _quoted(phrase: str) -> str:
    return '"' + phrase.replace('"', " ").replace("\0", " ") + '"'
