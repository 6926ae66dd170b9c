"""Running the statements of each crawled page directly on the database driver, for speed.

SQLite executes them in less time than SQLAlchemy takes to prepare them. Values are not converted:
JSON must be given as text, and rows are plain tuples.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any

from sqlalchemy import Connection, Insert, Select, Table, Update
from sqlalchemy.dialects import sqlite

from whodoes.catalog.dialect import is_sqlite

_ROWS_PER_STATEMENT = 500

Statement = Select[*tuple[Any, ...]] | Insert | Update
"""It must be a module-level constant, because its compiled form is cached for ever."""
Values = Mapping[str, Any]
Rows = Sequence[Sequence[Any]]


def read(connection: Connection, query: Statement, values: Values) -> Rows:
    """Run a query and return all its rows."""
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
    text = f"INSERT INTO {table.name} VALUES {_placeholders(connection, len(table.c))}"
    if is_sqlite(connection):
        _driver(connection).executemany(text, rows)
    else:
        connection.exec_driver_sql(text, list(rows))


def insert_numbered(
    connection: Connection, table: Table, columns: Sequence[str], rows: Rows
) -> list[int]:
    """Insert rows of these columns, and return the id that each was given."""
    head = f"INSERT INTO {table.name} ({', '.join(columns)}) VALUES "
    placeholders = _placeholders(connection, len(columns))
    if is_sqlite(connection):
        cursor = _driver(connection).cursor()
        return [cursor.execute(head + placeholders, row).lastrowid for row in rows]
    ids: list[int] = []
    for start in range(0, len(rows), _ROWS_PER_STATEMENT):
        batch = rows[start : start + _ROWS_PER_STATEMENT]
        added = connection.exec_driver_sql(
            f"{head}{', '.join([placeholders] * len(batch))} RETURNING id",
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


def _placeholders(connection: Connection, count: int) -> str:
    return f"({', '.join(['?' if is_sqlite(connection) else '%s'] * count)})"
