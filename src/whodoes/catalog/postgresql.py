"""A catalog in a PostgreSQL database, where workers commit pages of different sites at once.

One advisory lock keeps the rest as simple as on SQLite: workers share it, and any other writer
holds it exclusively.
"""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import psycopg
from psycopg.adapt import Dumper
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.json import set_json_loads
from sqlalchemy import Connection, Engine, TableClause, create_engine, func, select
from sqlalchemy.exc import DBAPIError

from whodoes.catalog.postgresql_watchdog import Connector
from whodoes.catalog.schema import metadata
from whodoes.catalog.serialization import from_json
from whodoes.catalog.sql import TEXT_INDEXES
from whodoes.catalog.storage import BUSY_SECONDS, DAMAGED, ENGINE_OPTIONS, FULL, LOCKED
from whodoes.errors import CatalogBusyError, CatalogError, UsageError
from whodoes.location import split_secrets

log = logging.getLogger(__name__)

FROZEN_SECONDS = BUSY_SECONDS // 2
"""A writer that is idle for this long in a transaction may be treated as frozen."""

_LOCK = int.from_bytes(b"whod")
_LOCK_EXCLUSIVE = f"SELECT pg_advisory_xact_lock({_LOCK})"
# The server ends a page's commit in which a worker has frozen, well before the others give up.
_LOCK_SHARED = (
    f"SELECT set_config('idle_in_transaction_session_timeout', '{FROZEN_SECONDS}s', true), "
    f"pg_advisory_xact_lock_shared({_LOCK})"
)
_LOCK_SITE = f"{_LOCK_SHARED}, pg_advisory_xact_lock({_LOCK}, %s)"
# That timeout does not run in the middle of an `executemany`, and would not suit other writers,
# which may compute for long. So these are ended only by a writer that timed out waiting for them.
_END_FROZEN = (
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() "
    "AND wait_event_type = 'Client' AND state_change < now() - make_interval(secs => %s) "
    "AND pid IN (SELECT pid FROM pg_locks "
    f"WHERE locktype = 'advisory' AND granted AND (classid, objid) = (0, {_LOCK}))"
)
_RUNS = int.from_bytes(b"runs")
_IS_ATTENDED = (
    "SELECT 1 FROM pg_locks JOIN pg_database ON pg_database.oid = database "
    f"WHERE datname = current_database() AND locktype = 'advisory' AND classid = {_RUNS} "
    "AND objid::bigint = %s"
)

_DEFAULTS = {
    "application_name": "whodoes",
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "5",
    "tcp_user_timeout": "75000",  # keepalives stand still while something sent is unacknowledged
}
_SESSION = (
    "SET jit = off; "  # compiling a plan takes longer than any of our queries
    f"SET lock_timeout = '{BUSY_SECONDS}s'; "
    # Or a machine that has lost its power would keep its locks for two hours.
    "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 5"
)
_COLLIDED = CatalogBusyError, "two workers wanted the same rows. Run this again"
_FAULTS = {  # by SQLSTATE
    "23505": _COLLIDED,
    "40001": _COLLIDED,
    "40P01": _COLLIDED,
    "55P03": LOCKED,
    "53100": FULL,
    "XX001": DAMAGED,
    "XX002": DAMAGED,
    "25006": (CatalogError, "it is read-only. Use the primary server, or a copy"),
    "42501": (CatalogError, "this user may not do that. Use one who owns the database"),
    "3F000": (CatalogError, "it has no schema for the tables. Create one, or check search_path"),
    "22P05": (CatalogError, "its encoding is not UTF8. Make one with `createdb --encoding UTF8`"),
}


class _TextDumper(Dumper):
    """Sends U+0000 as a space: a page may hold it, but PostgreSQL cannot."""

    def dump(self, obj: str) -> bytes:
        return obj.replace("\0", " ").encode()


class PostgresqlDatabase:
    path: Path | None = None

    def __init__(self, url: str) -> None:
        address, secrets = split_secrets(url.replace("+psycopg://", "://", 1))
        try:
            given = conninfo_to_dict(address)
        except psycopg.Error as error:  # the URL is not shown: `password` may be misspelt in it
            raise UsageError(f"Cannot read the database's URL: {_summary(error)}.") from None
        self._connector = Connector(_DEFAULTS | given | secrets | {"client_encoding": "utf8"})
        self._writer = create_engine(
            "postgresql+psycopg://",
            creator=self._connect,
            isolation_level="READ COMMITTED",
            pool_pre_ping=True,
            use_native_hstore=False,
            **ENGINE_OPTIONS,
        )
        self.reader: Engine = self._writer.execution_options(isolation_level="REPEATABLE READ")

    def _connect(self) -> psycopg.Connection[Any]:
        connection = self._connector.connect()
        connection.adapters.register_dumper(str, _TextDumper)
        set_json_loads(from_json, connection)
        connection.execute(_SESSION)
        connection.commit()
        return connection

    @contextmanager
    def writing(self, site_id: int | None) -> Iterator[Connection]:
        try:
            with self._writer.begin() as connection:
                if site_id:
                    connection.exec_driver_sql(_LOCK_SITE, (site_id,))
                else:
                    connection.exec_driver_sql(_LOCK_EXCLUSIVE if site_id is None else _LOCK_SHARED)
                yield connection
        except DBAPIError as error:
            if isinstance(error.orig, psycopg.errors.LockNotAvailable):
                self._end_frozen_writers()
            raise

    def _end_frozen_writers(self) -> None:
        with self._writer.connect() as connection:
            if connection.exec_driver_sql(_END_FROZEN, (FROZEN_SECONDS,)).first():
                log.warning("Another writer had frozen. Its transaction has been rolled back.")

    @contextmanager
    def attending(self, run_id: int) -> Iterator[None]:
        """The server drops a session's lock when its process or its machine has gone."""
        with ExitStack() as stack:
            with suppress(psycopg.OperationalError):  # no run should fail for the sake of a label
                session = stack.enter_context(closing(self._connect()))
                session.execute("SELECT pg_advisory_lock_shared(%s, %s::int)", (_RUNS, run_id))
                session.commit()
            yield

    def is_attended(self, connection: Connection, run_id: int) -> bool:
        return connection.exec_driver_sql(_IS_ATTENDED, (run_id,)).first() is not None

    def prepare(self) -> None:
        """An empty PostgreSQL database needs no preparation."""

    def create_text_index(
        self, connection: Connection, index: TableClause, *, temporary: bool = False
    ) -> None:
        connection.exec_driver_sql(
            f"CREATE {'TEMPORARY ' * temporary}TABLE {index.name} "
            "(rowid bigint PRIMARY KEY, length integer NOT NULL, terms tsvector NOT NULL); "
            f"CREATE INDEX ix_{index.name}_terms ON {index.name} USING gin (terms)"
        )

    def last_ids(self, connection: Connection) -> dict[str, int]:
        numbered = (t.name for t in metadata.sorted_tables if t.autoincrement_column is not None)
        return {
            table: last
            for table in numbered
            if (last := connection.scalar(select(func.pg_sequence_last_value(_sequence(table)))))
        }

    def skip_ids(self, connection: Connection, table: str, last: int) -> None:
        connection.execute(select(func.setval(_sequence(table), last)))

    def flush(self, *, wait: bool) -> None:
        """There is no file to copy."""

    def scrub(self) -> None:
        tables = ", ".join([*metadata.tables, *(index.name for index in TEXT_INDEXES)])
        with self._writer.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {tables}")

    def fault(self, error: BaseException) -> tuple[type[CatalogError], str] | None:
        if not isinstance(error, psycopg.Error):
            return None
        if known := _FAULTS.get(error.sqlstate or ""):
            return known
        if isinstance(error, psycopg.OperationalError) or error.sqlstate == "25P03":
            missing = "does not exist" in str(error) and "database" in str(error)
            way_out = "Make it with `createdb`" if missing else "Check the server and the URL"
            is_frozen = self._connector.found_frozen
            cause = "the server has stopped answering" if is_frozen else _summary(error)
            return CatalogBusyError, f"{cause}. {way_out}"
        return None


def _sequence(table: str) -> Any:
    column = metadata.tables[table].autoincrement_column
    assert column is not None
    return func.pg_get_serial_sequence(table, column.name)


def _summary(error: psycopg.Error) -> str:
    return str(error).partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL: ").strip()
