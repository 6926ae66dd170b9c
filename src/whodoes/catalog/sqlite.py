"""A catalog in an SQLite file, where writers take turns."""

import os
import sqlite3
import time
from contextlib import AbstractContextManager, closing, nullcontext
from functools import cache
from pathlib import Path

from sqlalchemy import Connection, QueuePool, TableClause, create_engine, event
from sqlalchemy.engine import ExceptionContext

from whodoes.catalog.sql import TEXT_INDEXES
from whodoes.catalog.storage import BUSY_SECONDS, DAMAGED, ENGINE_OPTIONS, FULL, LOCKED
from whodoes.errors import CatalogError, UnavailableError

_OLDEST = (3, 35)  # for RETURNING
_FLUSH_SECONDS = 5

_ADVICE = {
    "IOERR": "the disk failed or is full. Nothing committed is lost: mend that and run again",
    "READONLY": "it is read-only. Copy it to a place where you can write",
    "CANTOPEN": "it cannot be opened. Check that its folder exists and that you may use it",
    "NOTADB": "it is not a whodoes catalog. Choose another file",
}
_FAULTS = {name: (CatalogError, advice) for name, advice in _ADVICE.items()}
_FAULTS |= {"FULL": FULL, "BUSY": LOCKED, "CORRUPT": DAMAGED}


class SqliteFile:
    def __init__(self, path: Path, *, foreign_keys: bool = True) -> None:
        _check_library()
        self.path: Path | None = path
        # A reader of a WAL file must create a -shm file, which a read-only folder forbids.
        immutable = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
        # Otherwise no URI, because SQLite refuses one that names a share of another machine.
        whole = path.resolve()
        self._name = f"{whole.as_uri()}?immutable=1" if immutable and path.exists() else str(whole)
        self._foreign_keys = foreign_keys
        self.reader = create_engine(
            "sqlite://", creator=self._connect, poolclass=QueuePool, **ENGINE_OPTIONS
        )
        event.listen(self.reader, "begin", _begin)
        event.listen(self.reader, "handle_error", _keep_connection)
        self._writer = self.reader.execution_options(writes=True)

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._name,
            uri=True,
            timeout=BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            connection.execute(f"PRAGMA foreign_keys = {int(self._foreign_keys)}")
            connection.execute("PRAGMA synchronous = NORMAL")
            # A commit touches index pages all over the file; rarer checkpoints write each once.
            connection.execute("PRAGMA wal_autocheckpoint = 8000")
            connection.execute("PRAGMA cache_size = -8000")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def writing(self, site_id: int | None) -> AbstractContextManager[Connection]:
        return self._writer.begin()

    def prepare(self) -> None:
        """Turn on write-ahead logging, so that readers do not block a writer. It persists."""
        self._run_outside_transaction("PRAGMA journal_mode = WAL")

    def create_text_index(
        self, connection: Connection, index: TableClause, *, temporary: bool = False
    ) -> None:
        connection.exec_driver_sql(
            f"CREATE VIRTUAL TABLE {'temp.' * temporary}{index.name} USING fts5"
            f"({', '.join(index.c.keys()[1:])}, tokenize = 'porter unicode61 remove_diacritics 2')"
        )

    def last_ids(self, connection: Connection) -> dict[str, int]:
        rows = connection.exec_driver_sql("SELECT name, seq FROM sqlite_sequence")
        return {row.name: row.seq for row in rows}

    def skip_ids(self, connection: Connection, table: str, last: int) -> None:
        connection.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = ?", (table,))
        connection.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, last))

    def back_up(self, target: Path) -> None:
        self._run_outside_transaction("VACUUM INTO ?", str(target))

    def attending(self, run_id: int) -> AbstractContextManager[None]:
        """A file is used from one machine, where a process can be looked for."""
        return nullcontext()

    def is_attended(self, connection: Connection, run_id: int) -> bool:
        return False

    def flush(self, *, wait: bool) -> None:
        """SQLite does this itself only when the last connection closes, and `serve` keeps one.

        A reader of an older snapshot holds a checkpoint up. A FULL one would stop writers while it
        waited, so a PASSIVE one is repeated.
        """
        deadline = time.monotonic() + _FLUSH_SECONDS * wait
        target = None
        with self.reader.connect() as connection:
            cursor = connection.connection.cursor()
            while True:
                cursor.execute("PRAGMA wal_checkpoint(PASSIVE)")
                [(busy, written, moved)] = cursor.fetchall()
                if not busy:
                    target = written if target is None else min(target, written)
                if (target is not None and moved >= target) or time.monotonic() >= deadline:
                    return
                time.sleep(0.02)

    def scrub(self) -> None:
        for index in TEXT_INDEXES:
            self._run_outside_transaction(
                f"INSERT INTO {index.name}({index.name}) VALUES ('optimize')"
            )
        self._run_outside_transaction("VACUUM")
        self._run_outside_transaction("PRAGMA wal_checkpoint(TRUNCATE)")

    def fault(self, error: BaseException) -> tuple[type[CatalogError], str] | None:
        name = getattr(error, "sqlite_errorname", "")
        return _FAULTS.get(name.removeprefix("SQLITE_").partition("_")[0])

    def _run_outside_transaction(self, statement: str, *parameters: object) -> None:
        with self.reader.connect() as connection:
            connection.connection.cursor().execute(statement, parameters)


@cache
def _check_library() -> None:
    """On Linux, Python uses the system's SQLite, which may be old or cut down."""
    try:
        with closing(sqlite3.connect(":memory:")) as probe:
            probe.execute("CREATE VIRTUAL TABLE probe USING fts5(text)")
            probe.execute("SELECT * FROM json_each('[]')")
        if sqlite3.sqlite_version_info >= _OLDEST:
            return
    except sqlite3.OperationalError:
        pass
    raise UnavailableError(
        f"A catalog needs SQLite {_OLDEST[0]}.{_OLDEST[1]} or later with FTS5 and JSON, which this "
        f"Python lacks (it has {sqlite3.sqlite_version}). Use one from python.org, uv or conda."
    )


def _begin(connection: Connection) -> None:
    # A transaction that turns from reading to writing fails at once if another wrote between.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")


def _keep_connection(context: ExceptionContext) -> None:
    """Roll back after Ctrl-C, where SQLAlchemy would close the connection.

    Closed with a query unfinished, it would keep the write lock for as long as the traceback lives.
    """
    if not isinstance(context.original_exception, Exception):
        context.is_disconnect = False
