"""Opening a catalog, and its transactions."""

import sqlite3
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, insert, inspect, select
from sqlalchemy.exc import DBAPIError

from whodoes.catalog import schema, sql
from whodoes.catalog.storage import Closable, open_storage
from whodoes.errors import CatalogError, Command, Setting
from whodoes.location import is_url, shown


class MissingCatalogError(CatalogError):
    """Nothing has been stored at this address yet."""


class OlderFormatError(CatalogError):
    """The catalog needs an upgrade, and was opened only for reading."""


class Catalog(Closable):
    """An open catalog, in an SQLite file or at a PostgreSQL URL.

    With `create`, a missing one is made. An older format is upgraded. With `read_only`,
    nothing is written, not even an index.
    """

    def __init__(self, db: str | Path, *, create: bool = False, read_only: bool = False) -> None:
        self.address = str(db)
        """For opening it again. It may hold a password."""
        self.name = shown(db)
        self.storage = open_storage(db)
        self.path = self.storage.path
        self.is_busy = False
        """Whether a job writes so often that its commits reach the file only when it closes."""
        self._has_written = False
        self._read_only = read_only
        try:
            self._check_format(create)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self._has_written:
            self._has_written = False
            self._flush(wait=True)
        self.storage.reader.dispose()

    def _flush(self, *, wait: bool) -> None:
        with suppress(DBAPIError, sqlite3.Error):  # the commits are safe in the log all the same
            self.storage.flush(wait=wait)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Read from one consistent snapshot, without holding up writers."""
        with self._translating_errors(), self.storage.reader.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Commit everything in the block, or nothing. No one else writes meanwhile."""
        self._check_writable()
        _end_interrupted_blocks()
        with self._translating_errors(), self.storage.writing(None) as connection:
            yield connection
        self._has_written = True
        if not self.is_busy:
            self._flush(wait=False)

    @contextmanager
    def committing(self, site_id: int = 0) -> Iterator[Connection]:
        """Write concurrently with other workers, but hold the lock of the site, if one is named.

        A collision raises `CatalogBusyError`, and the block must then be run again.
        """
        self._check_writable()
        _end_interrupted_blocks()
        self._has_written = True
        with self._translating_errors(), self.storage.writing(site_id) as connection:
            yield connection

    def scrub(self) -> None:
        """Rewrite the tables' files, so that deleted rows cannot be recovered."""
        with self._translating_errors():
            self.storage.scrub()

    def _check_writable(self) -> None:
        if self._read_only:
            raise CatalogError(f"{self.name} is open only for reading.")

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, sqlite3.Error) as error:
            if fault := self.storage.fault(getattr(error, "orig", error)):
                kind, advice = fault
                raise kind(f"Cannot use {self.name}: {advice}.") from error
            raise

    def _check_format(self, create: bool) -> None:
        tables, version = [], None
        if not self.path or self.path.exists():
            with self.reading() as connection:
                tables = inspect(connection).get_table_names()
                if schema.catalog_format.name in tables:
                    version = connection.scalar(select(schema.catalog_format))
        if not tables and not create:
            raise MissingCatalogError(
                "There is no catalog at %s. Make one with %s, or check %s.",
                self.name,
                Command("crawl"),
                Setting("db"),
            )
        if not tables:
            self._create()
        elif not str(version).isdecimal():
            other = "an empty database" if is_url(self.address) else "another path"
            raise CatalogError(
                "%s is not a whodoes catalog. Give %s %s.", self.name, Setting("db"), other
            )
        elif int(str(version)) > schema.FORMAT:
            raise CatalogError(
                f"{self.name} has format {version}, from a newer whodoes; this one reads up to "
                f"format {schema.FORMAT}. Upgrade whodoes."
            )
        elif int(str(version)) < schema.FORMAT and self._read_only:
            raise OlderFormatError(
                "%s has an older format. To upgrade it, run %s.", self.name, Command("status")
            )
        elif int(str(version)) < schema.FORMAT:
            from whodoes.catalog.upgrade import upgrade

            with self._translating_errors():
                upgrade(self.address)
        # A backup has no write-ahead log, and without one a search waits for its own reader.
        if not self._read_only:
            with suppress(DBAPIError, sqlite3.Error):  # the file may be read-only
                self.storage.prepare()

    def _create(self) -> None:
        with self._translating_errors():
            self.storage.prepare()
        with self.writing() as connection:
            if not inspect(connection).get_table_names():  # another process may have been first
                schema.metadata.create_all(connection, checkfirst=False)
                for index in sql.TEXT_INDEXES:
                    self.storage.create_text_index(connection, index)
                stamp = {"version_num": str(schema.FORMAT)}
                connection.execute(insert(schema.catalog_format), stamp)


def open_existing(db: str | Path) -> Catalog | None:
    """Return None where nothing has been stored yet."""
    try:
        return Catalog(db)
    except MissingCatalogError:
        return None


def _end_interrupted_blocks() -> None:
    """Let go of a transaction that Ctrl-C left open, or a write that cleans up would wait for it.

    Ctrl-C can fall just before a block's `__exit__` runs. Only the traceback then keeps it alive.
    """
    if isinstance(error := sys.exception(), KeyboardInterrupt):
        traceback.clear_frames(error.__traceback__)
