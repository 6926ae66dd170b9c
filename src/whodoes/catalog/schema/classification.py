"""Concepts and matches, and what search derives from the records."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    Table,
)

from whodoes.catalog.schema.columns import Id, Json, SortedText, id_column, metadata, ref, required

concepts = Table(
    "concepts",
    metadata,
    Column("id", SortedText, primary_key=True),
    Column("background", Boolean, primary_key=True),
    required("position", Integer),
    required("label", SortedText),
    required("fields", Json),
)

ontologies = Table(  # those that the catalog used before, to be chosen again
    "ontologies",
    metadata,
    id_column(),
    required("name", SortedText),
    required("fingerprint", SortedText),
    required("replaced_at", Double),
    required("concepts", Json),
    required("background", Json),
    sqlite_autoincrement=True,
)

matches = Table(
    "matches",
    metadata,
    ref("record_id", "records", key=True),
    Column("concept_id", SortedText, primary_key=True),
    required("score", Double),
    required("matcher", SortedText),
    required("evidence", Json),
    required("rank", Integer, "0"),  # see `Match.rank`
    Index("ix_matches_concept", "concept_id"),
)

next_answers = Table(  # those for a new ontology, kept apart until every record has one
    "next_answers",
    metadata,
    ref("record_id", "records", key=True),
    required("choices", BigInteger),  # a digest of the ontology, the matcher and its examples
    required("digest", BigInteger),  # of the record as it was classified
    required("answer", Json),
)

clusters = Table(  # derived: `whodoes cluster` replaces all those of one kind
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

shards = Table(  # derived, for search: see catalog/shards.py
    "shards",
    metadata,
    Column("number", Id, primary_key=True, autoincrement=False),
    required("revision", Integer, "0"),
    Column("stamp", SortedText),  # the version, model and ontology that it was built with
    Column("summaries", LargeBinary),
    Column("matches", LargeBinary),
    Column("words", LargeBinary),
)

indexed_pages = Table(  # derived: the copy of each page that its text index holds
    "indexed_pages", metadata, id_column(), required("fetched_at", Double)
)
