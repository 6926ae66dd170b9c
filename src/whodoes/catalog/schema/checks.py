"""What runs could not read, the indexes by which a site is settled, and lists' last checks."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, Table, literal_column

from whodoes.catalog.schema.columns import (
    Id,
    Json,
    SortedText,
    metadata,
    partial_index,
    ref,
    required,
)
from whodoes.catalog.schema.frontier import urls

unread_pages = Table(  # `forget` may remove a URL or a site, so neither is a foreign key
    "unread_pages",
    metadata,
    ref("run_id", "runs", key=True),
    Column("url_id", Id, primary_key=True),
    required("site_id", Id),
    required("reason", SortedText),
    required("pages", Integer),  # one row stands for all that are still queued
    required("whole_site", Boolean),  # nothing else of its site was read either
    required("latest", Boolean),  # no later run has worked on its site
    Index("ix_unread_pages_site", "site_id"),
)

was_requested = urls.c.checked_at.is_not(None)
is_start = urls.c.depth == literal_column("0")
URL_INDEXES = (
    partial_index("ix_urls_requested", urls.c.host_id, where=was_requested),
    partial_index("ix_urls_start", urls.c.host_id, where=is_start),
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
