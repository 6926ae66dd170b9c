"""The interface that the SQLite and PostgreSQL backends implement, and what they share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol, Self

from sqlalchemy import Connection, Engine, TableClause

from whodoes.catalog.serialization import from_json, to_json
from whodoes.catalog.statement_cache import StatementCache
from whodoes.errors import CatalogBusyError, CatalogError, Setting, UsageError, missing_extra
from whodoes.location import is_url

BUSY_SECONDS = 60
"""How long a writer waits for another."""

ENGINE_OPTIONS: Mapping[str, Any] = {
    "execution_options": {"compiled_cache": StatementCache()},
    "hide_parameters": True,
    "json_serializer": to_json,
    "json_deserializer": from_json,
    "pool_use_lifo": True,  # the connection that was used last has the warm cache
    "max_overflow": 45,  # one for each thread of the web app, and some for those that need two
}


class Closable(ABC):
    """Closed at the end of a `with` block."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...


class Storage(Protocol):
    path: Path | None
    reader: Engine
    """Its transactions see one snapshot."""

    def writing(self, site_id: int | None) -> AbstractContextManager[Connection]:
        """Return a transaction: exclusive for None, else shared and locking that site, if not 0."""

    def attending(self, run_id: int) -> AbstractContextManager[None]:
        """Let other machines see that this process works on a run, for as long as it does."""

    def is_attended(self, connection: Connection, run_id: int) -> bool: ...

    def prepare(self) -> None:
        """Let readers and a writer work at once. It may be called any number of times."""

    def create_text_index(
        self, connection: Connection, index: TableClause, *, temporary: bool = False
    ) -> None: ...

    def last_ids(self, connection: Connection) -> Mapping[str, int]:
        """Return the highest id that each table has given out, though its row may be gone."""

    def skip_ids(self, connection: Connection, table: str, last: int) -> None:
        """Give out only higher ids from now on."""

    def flush(self, *, wait: bool) -> None:
        """Move what is committed into the catalog's own file, so that a copy of it is whole."""

    def scrub(self) -> None:
        """Rewrite the tables, so that deleted rows cannot be read out of their free space."""

    def fault(self, error: BaseException) -> tuple[type[CatalogError], str] | None:
        """Return the cause and the way out of a fault of the storage; None for any other error."""


def open_storage(db: str | Path) -> Storage:
    if not is_url(db):
        from whodoes.catalog.sqlite import SqliteFile

        return SqliteFile(Path(db))
    if not str(db).startswith(("postgresql://", "postgres://", "postgresql+psycopg://")):
        raise UsageError(
            "Give %s the path of a file, or a URL that starts with postgresql://.", Setting("db")
        )
    try:
        from whodoes.catalog.postgresql import PostgresqlDatabase
    except ImportError as error:
        raise missing_extra("PostgreSQL", "cluster") from error
    return PostgresqlDatabase(str(db))


LOCKED = (
    CatalogBusyError,
    f"another program has kept it locked for {BUSY_SECONDS} s. Close that program",
)
FULL = (
    CatalogError,
    "the disk is full. Nothing committed is lost: free some space and run this again",
)
DAMAGED = CatalogError, "it is damaged. Restore a backup, or crawl into a new catalog"
