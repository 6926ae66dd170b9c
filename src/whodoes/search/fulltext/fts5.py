"""A text index in SQLite's FTS5."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, TableClause, Text, func, literal_column, select

from whodoes.search.fulltext.protocol import IndexRow, Phrase


class Fts5:
    def __init__(self, connection: Connection, table: TableClause) -> None:
        self._connection = connection
        self._table = table
        self._whole_row = literal_column(table.name, Text)

    def add(self, rows: Sequence[IndexRow]) -> None:
        columns = self._table.c.keys()
        marks = ", ".join("?" * len(columns))
        self._connection.exec_driver_sql(
            f"INSERT INTO {self._table.name}({', '.join(columns)}) VALUES ({marks})",
            list(rows),
        )

    def has_any(self, phrases: Sequence[Phrase]) -> ColumnElement[bool]:
        return self._whole_row.match(" OR ".join(map(_quoted, phrases)))

    def has_all(self, phrases: Sequence[Phrase]) -> ColumnElement[bool]:
        return self._whole_row.match(" AND ".join(map(_quoted, phrases)))

    def bm25(self, phrases: Sequence[Phrase], first_weight: float) -> dict[int, float]:
        scored = select(self._table.c.rowid, -func.bm25(self._whole_row, first_weight))
        return dict(self._connection.execute(scored.where(self.has_any(phrases))).all())


def _quoted(phrase: Phrase) -> str:
    text = phrase.text.replace('"', " ").replace("\0", " ")
    return f'{phrase.column}: "{text}"' if phrase.column else f'"{text}"'
