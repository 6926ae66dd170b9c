"""What search derives from the records and the pages. All of it can be built again."""

from sqlalchemy import BigInteger, Column, Double, Index, Integer, LargeBinary, Table

from whodoes.catalog.schema.columns import Id, SortedText, id_column, metadata, ref, required

clusters = Table(  # `whodoes cluster` replaces all those of one kind
    "clusters",
    metadata,
    id_column(),
    required("kind", SortedText),  # "group" or "duplicates"; a record is in at most one of each
    required("label", SortedText),
    sqlite_autoincrement=True,
)

cluster_members = Table(
    "cluster_members",
    metadata,
    ref("cluster_id", "clusters", key=True),
    ref("record_id", "records", key=True),
    Index("ix_cluster_members_record", "record_id"),
    sqlite_with_rowid=False,
)

shards = Table(  # see catalog/shards.py
    "shards",
    metadata,
    Column("number", Id, primary_key=True, autoincrement=False),
    required("revision", Integer, "0"),
    Column("stamp", SortedText),  # the version, model and ontology that it was built with
    Column("summaries", LargeBinary),
    Column("matches", LargeBinary),
    Column("words", LargeBinary),
)

indexed_pages = Table(  # the copy of each page that its text index holds
    "indexed_pages", metadata, id_column(), required("fetched_at", Double)
)

qualifications = Table(  # see search/qualifications.py
    "qualifications",
    metadata,
    ref("record_id", "records", key=True),
    Column("key", BigInteger, primary_key=True),  # a digest of a field, or of one with a word
    Column("value", Double),  # of a field that has one value
    Column("rank", Double),  # among a provider's records, the highest gives that value
    Index("ix_qualifications_key", "key", "value"),
    sqlite_with_rowid=False,
)
