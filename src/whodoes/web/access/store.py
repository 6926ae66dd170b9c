"""The file that holds accounts, sessions and tokens. It keeps hashes only, never a secret."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from sqlalchemy import Column, Connection, Double, ForeignKey, Integer, MetaData, Table, Text
from sqlalchemy.exc import DBAPIError

from whodoes.catalog import dialect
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

    def __init__(self, folder: Path) -> None:
        self.path = folder / "accounts.db"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
        except OSError as error:
            raise FileError(
                f"Cannot keep accounts in {folder}: {error.strerror}. Give --state another folder."
            ) from error
        self._engine = dialect.sqlite_engine(self.path)
        self._writer = self._engine.execution_options(writes=True)
        try:
            with self.writing() as connection:
                metadata.create_all(connection)
        except DBAPIError as error:
            self.close()
            raise FileError(
                f"Cannot use {self.path}: {error.orig}. Move it away to start with no accounts."
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._writer.begin() as connection:
            yield connection
