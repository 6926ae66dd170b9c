"""The small SQLite files in the web app's state folder: its accounts, and its jobs."""

import sqlite3
from contextlib import AbstractContextManager
from pathlib import Path

from sqlalchemy import Connection, MetaData, inspect
from sqlalchemy.exc import DBAPIError

from whodoes.catalog.sqlite import SqliteFile
from whodoes.catalog.storage import Closable
from whodoes.errors import FileError, Setting


class StateFile(Closable):
    """Only its owner can read it. SQLite's `user_version` holds the number of its format.

    A release that changes the tables raises that number, and must upgrade the older formats.
    """

    def __init__(self, path: Path, tables: MetaData, version: int) -> None:
        self.path = path
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():  # closing any handle on an open database would drop its locks
                path.touch(mode=0o600)
        except OSError as error:
            raise FileError(
                "Cannot write in %s: %s. Give %s another folder.",
                path.parent,
                error.strerror,
                Setting("state"),
            ) from error
        self._file = SqliteFile(path)
        try:
            self._open(tables, version)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._file.reader.dispose()

    def reading(self) -> Connection:
        return self._file.reader.connect()

    def writing(self) -> AbstractContextManager[Connection]:
        return self._file.writing(None)

    def _open(self, tables: MetaData, version: int) -> None:
        try:
            with self.writing() as connection:
                found = connection.exec_driver_sql("PRAGMA user_version").scalar_one()
                if found > version:
                    raise FileError(
                        f"{self.path} has format {found}, and this whodoes reads up to {version}. "
                        "Upgrade whodoes."
                    )
                if not (names := inspect(connection).get_table_names()):
                    tables.create_all(connection)
                    connection.exec_driver_sql(f"PRAGMA user_version = {version}")
                elif found != version or set(names) != set(tables.tables):
                    raise self._unusable("whodoes did not make it")
            self._file.prepare()
        except (DBAPIError, sqlite3.Error) as error:
            raise self._unusable(getattr(error, "orig", error)) from error

    def _unusable(self, reason: object) -> FileError:
        return FileError(
            f"Cannot use {self.path}: {reason}. Move it away to start with no {self.path.stem}."
        )
