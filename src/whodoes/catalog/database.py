"""Opening a catalog, and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, insert, inspect, select
from sqlalchemy.exc import DBAPIError

from whodoes.catalog import dialect, schema
from whodoes.errors import CatalogError, UsageError


class Catalog:
    """An open catalog. With `create`, a missing one is made; an older format is upgraded."""

    def __init__(self, db: str | Path, *, create: bool = False) -> None:
        if "://" in str(db):
            raise UsageError("A catalog is an SQLite file. Give --db a path, not a URL.")
        self.path = Path(db)
        if not create and not self.path.exists():
            raise CatalogError(
                f"There is no catalog at {db}. Make one with `whodoes crawl`, or check --db."
            )
        self._engine = dialect.sqlite_engine(self.path)
        self._writer = self._engine.execution_options(writes=True)
        try:
            self._check_format(create)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Read from one consistent snapshot, without holding up writers."""
        with self._explaining(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Commit everything in the block, or nothing."""
        with self._explaining(), self._writer.begin() as connection:
            yield connection

    def scrub(self) -> None:
        """Leave no trace of deleted rows in the file."""
        with self._explaining():
            dialect.scrub(self._engine)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, sqlite3.Error) as error:
            if advice := dialect.advice(getattr(error, "orig", error)):
                raise CatalogError(f"Cannot use {self.path}: {advice}.") from error
            raise

    def _check_format(self, create: bool) -> None:
        with self.reading() as connection:
            tables = inspect(connection).get_table_names()
            known = schema.catalog_format.name in tables
            version = connection.scalar(select(schema.catalog_format)) if known else None
        if create and not tables:
            self._create()
        elif not str(version).isdecimal():
            raise CatalogError(f"{self.path} is not a whodoes catalog. Give --db another path.")
        elif int(str(version)) > schema.FORMAT:
            raise CatalogError(
                f"{self.path} has format {version}, from a newer whodoes; this one reads up to "
                f"format {schema.FORMAT}. Upgrade whodoes."
            )
        elif int(str(version)) < schema.FORMAT:
            from whodoes.catalog.upgrade import upgrade

            with self._explaining():
                upgrade(self.path)

    def _create(self) -> None:
        with self._explaining():
            dialect.prepare_file(self._engine)
        with self.writing() as connection:
            if not inspect(connection).get_table_names():  # another process may have been first
                schema.metadata.create_all(connection, checkfirst=False)
                for index in dialect.TEXT_INDEXES:
                    dialect.create_text_index(connection, index)
                connection.execute(insert(schema.catalog_format), {"version_num": schema.FORMAT})
