"""The few pieces of SQL that the two databases spell differently. The rest is SQLAlchemy Core."""

import json
from collections.abc import Iterable
from typing import Any

from sqlalchemy import ColumnElement, Connection, Double, Table, Text, bindparam, literal, sql
from sqlalchemy.dialects import postgresql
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
