"""The kinds of column that the tables share."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Text,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
    }
)

# SQLite numbers rows only through a key whose type is spelt INTEGER.
Id = BigInteger().with_variant(Integer, "sqlite")
# Text sorts by code point on both databases, whatever the locale of a server.
SortedText = Text().with_variant(Text(collation="C"), "postgresql")
Json = JSON(none_as_null=True)


def id_column() -> Column[int]:
    return Column("id", Id, primary_key=True)


def ref(name: str, table: str, *, optional: bool = False, key: bool = False) -> Column[int]:
    return Column(name, Id, ForeignKey(f"{table}.id"), nullable=optional, primary_key=key)


def required(name: str, kind: Any, default: str | None = None) -> Column[Any]:
    return Column(name, kind, nullable=False, server_default=default)


def partial_index(name: str, *columns: Any, where: Any) -> Index:
    return Index(name, *columns, sqlite_where=where, postgresql_where=where)
