"""What the catalog remembers of the files that were imported or enriched."""

from sqlalchemy import BigInteger, Column, Double, Index, Table

from whodoes.catalog.schema.columns import Json, metadata, ref, required

imports = Table(  # the pages that each imported file gave
    "imports",
    metadata,
    Column("file", BigInteger, primary_key=True),  # a digest of its path, which may name someone
    ref("page_id", "pages", key=True),
    Index("ix_imports_page", "page_id"),
)

list_rows = Table(  # what `enrich` last found for each row of a list
    "list_rows",
    metadata,
    Column("row_key", BigInteger, primary_key=True),  # digests of the row, and of the headings
    Column("list_key", BigInteger, primary_key=True),
    ref("record_id", "records", optional=True),
    required("seen_at", Double),
    required("found", Json),
    Index("ix_list_rows_record", "record_id"),
)
