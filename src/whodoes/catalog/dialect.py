"""All that depends on the database engine. The queries elsewhere are plain SQLAlchemy Core."""

import json
import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    Engine,
    QueuePool,
    Table,
    TableClause,
    create_engine,
    event,
    func,
    select,
    sql,
)
from sqlalchemy.dialects import sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

BUSY_SECONDS = 60


class Now(FunctionElement[float]):
    """The database's clock, which all workers share."""

    type = Double()
    inherit_cache = True


@compiles(Now, "sqlite")
def _sqlite_now(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


def upsert(table: Table) -> sqlite.Insert:
    """Return an INSERT that takes an ON CONFLICT clause."""
    return sqlite.insert(table)


def insert_tuples(connection: Connection, table: Table, rows: list[tuple[Any, ...]]) -> None:
    """Insert whole rows of plain values, at a third of the cost of going through Core."""
    if rows:
        marks = ", ".join("?" * len(table.c))
        connection.exec_driver_sql(f"INSERT INTO {table.name} VALUES ({marks})", rows)


def among(column: ColumnElement[int], numbers: Iterable[int]) -> ColumnElement[bool]:
    """Return `column IN numbers` with one parameter: quicker, and for any number of them."""
    listed = func.json_each(json.dumps(sorted(numbers))).table_valued("value")
    return column.in_(select(listed.c.value))


def sqlite_engine(path: Path, *, foreign_keys: bool = True) -> Engine:
    # A reader of a WAL file must create a companion, which a read-only folder forbids.
    frozen = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    uri = path.resolve().as_uri() + ("?immutable=1" if frozen and path.exists() else "")

    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(
            uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            connection.execute(f"PRAGMA foreign_keys = {int(foreign_keys)}")
            connection.execute("PRAGMA synchronous = NORMAL")
            # A commit touches index pages all over the file; rarer checkpoints write each once.
            connection.execute("PRAGMA wal_autocheckpoint = 8000")
            connection.execute("PRAGMA cache_size = -32000")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    engine = create_engine("sqlite://", creator=connect, poolclass=QueuePool, hide_parameters=True)

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A transaction that turns from reading to writing fails at once if another wrote between.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine


def run_alone(engine: Engine, statement: str, *parameters: object) -> None:
    """Run a statement that SQLite refuses inside a transaction."""
    with engine.connect() as connection:
        connection.connection.cursor().execute(statement, parameters)


def prepare_file(engine: Engine) -> None:
    """Let readers work beside a writer. The file remembers this."""
    run_alone(engine, "PRAGMA journal_mode = WAL")


# `words` holds what a segmenter makes of the Chinese in the other columns.
record_index = sql.table(
    "record_index", *map(sql.column, ("rowid", "name", "about", "place", "words"))
)
page_index = sql.table("page_index", *map(sql.column, ("rowid", "title", "text", "words")))
TEXT_INDEXES = (record_index, page_index)


def create_text_index(
    connection: Connection, index: TableClause, *, temporary: bool = False
) -> None:
    connection.exec_driver_sql(
        f"CREATE VIRTUAL TABLE {'temp.' * temporary}{index.name} USING fts5"
        f"({', '.join(index.c.keys()[1:])}, tokenize = 'porter unicode61 remove_diacritics 2')"
    )


def scrub(engine: Engine) -> None:
    """Rewrite the file, so that deleted rows cannot be read out of its free space."""
    for index in TEXT_INDEXES:
        run_alone(engine, f"INSERT INTO {index.name}({index.name}) VALUES ('optimize')")
    run_alone(engine, "VACUUM")
    run_alone(engine, "PRAGMA wal_checkpoint(TRUNCATE)")


def advice(error: BaseException | None) -> str | None:
    """Return the cause and the way out of a fault of the storage; None for any other error."""
    name = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").partition("_")[0]
    return {
        "FULL": "the disk is full. Nothing committed is lost: free some space and run this again",
        "IOERR": "the disk failed or is full. Nothing committed is lost: mend that and run again",
        "BUSY": f"another program has kept it locked for {BUSY_SECONDS} s. Close that program",
        "READONLY": "it is read-only. Copy it to a place where you can write",
        "CANTOPEN": "it cannot be opened. Check that its folder exists and that you may use it",
        "NOTADB": "it is not a whodoes catalog. Give --db another path",
        "CORRUPT": "the file is damaged. Restore a backup, or crawl into a new catalog",
    }.get(name)
