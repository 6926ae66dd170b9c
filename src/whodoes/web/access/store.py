"""The file that holds accounts, sessions and tokens. It keeps hashes only, never a secret."""

import sqlite3
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Self

from sqlalchemy import Column, Connection, Double, ForeignKey, Integer, MetaData, Table, Text
from sqlalchemy.exc import DBAPIError

from whodoes.catalog.sqlite import SqliteFile
from whodoes.errors import FileError

metadata = MetaData()

users = Table(
    "users",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("role", Text, nullable=False),
    Column("password_hash", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    sqlite_autoincrement=True,
)

keys = Table(
    "keys",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("user_id", ForeignKey(users.c.id, ondelete="CASCADE"), nullable=False),
    Column("kind", Text, nullable=False),
    Column("digest", Text, nullable=False, unique=True),
    Column("label", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("used_at", Double),
    Column("expires_at", Double, nullable=False),
    sqlite_autoincrement=True,
)

attempts = Table(
    "attempts",
    metadata,
    Column("name", Text, nullable=False),
    Column("address", Text, nullable=False),
    Column("made_at", Double, nullable=False),
)


class AccountStore:
    """Always SQLite, in a folder that only its owner can read."""

    def __init__(self, folder: Path, *, create: bool = True) -> None:
        path = folder / "accounts.db"
        if not (create or path.exists()):
            raise FileError(
                f"There are no accounts in {folder}. Add one with `whodoes user add`, "
                "or check --db and --state."
            )
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
        except OSError as error:
            raise FileError(
                f"Cannot keep accounts in {folder}: {error.strerror}. Give --state another folder."
            ) from error
        self._file = SqliteFile(path)
        try:
            self._file.prepare()
            with self.writing() as connection:
                metadata.create_all(connection)
        except (DBAPIError, sqlite3.Error) as error:
            self.close()
            reason = getattr(error, "orig", error)
            raise FileError(
                f"Cannot use {path}: {reason}. Move it away to start with no accounts."
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.reader.dispose()

    def reading(self) -> Connection:
        return self._file.reader.connect()

    def writing(self) -> AbstractContextManager[Connection]:
        return self._file.writing(None)
