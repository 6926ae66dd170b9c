"""What people have asked to be forgotten."""

from sqlalchemy import (
    BigInteger,
    Column,
    Table,
)

from whodoes.catalog.schema.columns import metadata

# Digests only, so that the list does not keep what it was meant to remove.
forgotten = Table("forgotten", metadata, Column("key", BigInteger, primary_key=True))
