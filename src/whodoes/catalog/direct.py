"""The statements that every page runs, handed to the driver with as little in between as can be.

SQLite answers them in less time than Core takes to ask. The price is that values go as they are:
JSON must be text, and rows are plain tuples.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any

from sqlalchemy import Connection, Insert, Select, Table, Update
from sqlalchemy.dialects import sqlite

from whodoes.catalog.dialect import is_sqlite

_ROWS_A_STATEMENT = 500

Statement = Select[*tuple[Any, ...]] | Insert | Update
"""A constant of its module, since it is compiled once and kept."""
Values = Mapping[str, Any]
Rows = Sequence[Sequence[Any]]


def read(connection: Connection, query: Statement, values: Values) -> Rows:
    if not (is_sqlite(connection) and connection.in_transaction()):
        return connection.execute(query, values).all()
    text, constants = _compiled(query, tuple(values))
    rows: Rows = _driver(connection).execute(text, {**constants, **values}).fetchall()
    return rows


def write(connection: Connection, change: Statement, *rows: Values) -> int:
    """Run a change once for each set of values, and return the number of rows that it touched."""
    if not rows:
        return 0
    if not is_sqlite(connection):
        return connection.execute(change, rows).rowcount
    text, constants = _compiled(change, tuple(rows[0]))
    return int(_driver(connection).executemany(text, [{**constants, **r} for r in rows]).rowcount)


def insert_rows(connection: Connection, table: Table, rows: Rows) -> None:
    """Insert rows that have every column, in the table's order."""
    if not rows:
        return
    text = f"INSERT INTO {table.name} VALUES {_marks(connection, len(table.c))}"
    if is_sqlite(connection):
        _driver(connection).executemany(text, rows)
    else:
        connection.exec_driver_sql(text, list(rows))


def insert_numbered(
    connection: Connection, table: Table, columns: Sequence[str], rows: Rows
) -> list[int]:
    """Insert rows of these columns, and return the id that each was given."""
    head = f"INSERT INTO {table.name} ({', '.join(columns)}) VALUES "
    marks = _marks(connection, len(columns))
    if is_sqlite(connection):
        cursor = _driver(connection).cursor()
        return [cursor.execute(head + marks, row).lastrowid for row in rows]
    ids: list[int] = []
    for start in range(0, len(rows), _ROWS_A_STATEMENT):
        batch = rows[start : start + _ROWS_A_STATEMENT]
        added = connection.exec_driver_sql(
            f"{head}{', '.join([marks] * len(batch))} RETURNING id",
            tuple(chain.from_iterable(batch)),
        )
        # Ids rise with the rows, in whatever order the server returns them.
        ids += sorted(added.scalars().all())
    return ids


@cache
def _compiled(statement: Statement, names: tuple[str, ...]) -> tuple[str, Values]:
    compiled = statement.compile(dialect=sqlite.dialect(paramstyle="named"), column_keys=names)
    return str(compiled), {k: v for k, v in (compiled.params or {}).items() if k not in names}


def _driver(connection: Connection) -> Any:
    return connection.connection.dbapi_connection


def _marks(connection: Connection, count: int) -> str:
    return f"({', '.join(['?' if is_sqlite(connection) else '%s'] * count)})"
