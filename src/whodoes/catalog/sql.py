"""SQL that the two databases spell differently, and statements run directly on the driver.

SQLite executes the statements of each crawled page in less time than SQLAlchemy takes to prepare
them. Run directly, values are not converted: JSON is given as text, and rows are plain tuples.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    Insert,
    Select,
    Table,
    Text,
    Update,
    bindparam,
    literal,
    sql,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.expression import FunctionElement


def is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


class Now(FunctionElement[float]):
    """The database's clock, which all workers share."""

    type = Double()
    inherit_cache = True


@compiles(Now, "sqlite")
def _sqlite_now(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


@compiles(Now, "postgresql")
def _postgresql_now(*_: Any, **__: Any) -> str:
    return "date_part('epoch', statement_timestamp())"


def upsert(table: Table) -> postgresql.Insert:
    """Return an INSERT that takes an ON CONFLICT clause. SQLite has adopted the same one."""
    return postgresql.insert(table)


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among, "sqlite")
def _sqlite_among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, numbers = (compiler.process(clause, **options) for clause in element.clauses)
    return f"({column} IN (SELECT value FROM json_each({numbers})))"


@compiles(_Among, "postgresql")
def _postgresql_among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, numbers = (compiler.process(clause, **options) for clause in element.clauses)
    return f"({column} IN (SELECT json_array_elements_text(CAST({numbers} AS json))::bigint))"


def among(column: ColumnElement[int], numbers: Iterable[int]) -> ColumnElement[bool]:
    """Return `column IN numbers` with one parameter: quicker, and for any number of them."""
    return _Among(column, literal(listed(numbers), Text))


def among_given(column: ColumnElement[int], name: str) -> ColumnElement[bool]:
    """The same, for numbers that come later as the `listed` value of a parameter."""
    return _Among(column, bindparam(name, type_=Text))


def listed(numbers: Iterable[int]) -> str:
    """Return the value for a parameter of `among_given`."""
    return json.dumps(sorted(numbers))


# The text indexes. `words` holds what a segmenter makes of the Chinese in the other columns.
# On PostgreSQL those after `rowid` are packed into one `tsvector`.
record_index = sql.table(
    "record_index", *map(sql.column, ("rowid", "name", "about", "place", "words"))
)
page_index = sql.table("page_index", *map(sql.column, ("rowid", "title", "text", "words")))
TEXT_INDEXES = (record_index, page_index)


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
