"""Inserting the many small rows of a page at a third of the cost of going through Core.

The values go to the driver as they are, so JSON must be text already.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from sqlalchemy import Connection, Table

from whodoes.catalog.dialect import is_sqlite

_ROWS_A_STATEMENT = 500

Rows = Sequence[Sequence[Any]]


def insert_rows(connection: Connection, table: Table, rows: Rows) -> None:
    """Insert rows that have every column, in the table's order."""
    if rows:
        values = _marks(connection, len(table.c))
        connection.exec_driver_sql(f"INSERT INTO {table.name} VALUES {values}", list(rows))


def insert_numbered(
    connection: Connection, table: Table, columns: Sequence[str], rows: Rows
) -> list[int]:
    """Insert rows of these columns, and return the id that each was given."""
    ids: list[int] = []
    for start in range(0, len(rows), _ROWS_A_STATEMENT):
        batch = rows[start : start + _ROWS_A_STATEMENT]
        values = ", ".join([_marks(connection, len(columns))] * len(batch))
        added = connection.exec_driver_sql(
            f"INSERT INTO {table.name} ({', '.join(columns)}) VALUES {values} RETURNING id",
            tuple(chain.from_iterable(batch)),
        )
        # Ids rise with the rows, in whatever order the database returns them.
        ids += sorted(added.scalars().all())
    return ids


def _marks(connection: Connection, count: int) -> str:
    return f"({', '.join(['?' if is_sqlite(connection) else '%s'] * count)})"
