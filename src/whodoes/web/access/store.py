"""The file that holds accounts, sessions and tokens. It keeps hashes only, never a secret."""

from pathlib import Path

from sqlalchemy import Column, Double, ForeignKey, Integer, MetaData, Table, Text

from whodoes.catalog.state_file import StateFile
from whodoes.errors import Command, FileError, Setting

FORMAT = 1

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


class AccountStore(StateFile):
    def __init__(self, folder: Path, *, create: bool = True) -> None:
        path = folder / "accounts.db"
        if not (create or path.exists()):
            raise FileError(
                "There are no accounts in %s. Add one with %s, or check %s and %s.",
                folder,
                Command("user add"),
                Setting("db"),
                Setting("state"),
            )
        super().__init__(path, metadata, FORMAT)
