"""What people have asked to be forgotten, and the imports that they can take back."""

from sqlalchemy import BigInteger, Column, Index, Table

from whodoes.catalog.schema.columns import metadata, ref

# Digests only, so that the list does not keep what it was meant to remove.
forgotten = Table("forgotten", metadata, Column("key", BigInteger, primary_key=True))

imports = Table(  # the pages that each imported file gave
    "imports",
    metadata,
    Column("file", BigInteger, primary_key=True),  # a digest of its path, which may name someone
    ref("page_id", "pages", key=True),
    Index("ix_imports_page", "page_id"),
)
