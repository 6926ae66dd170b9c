"""Ontologies, and what a matcher or a language model says of the records."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    Table,
)

from whodoes.catalog.schema.columns import Json, SortedText, id_column, metadata, ref, required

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


def match_columns() -> list[Column[Any]]:
    return [
        ref("record_id", "records", key=True),
        Column("concept_id", SortedText, primary_key=True),
        required("score", Double),
        required("matcher", SortedText),
        required("evidence", Json),
    ]


matches = Table(
    "matches",
    metadata,
    *match_columns(),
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

opinions = Table(  # what a language model answered. No server's address is stored
    "opinions",
    metadata,
    ref("record_id", "records", key=True),
    Column("question", SortedText, primary_key=True),  # a digest; a provider's records share it
    required("concepts_key", BigInteger),  # digests of the ontology and of this record's text
    required("text_key", BigInteger),
    Column("answer", Json),  # none if the question was asked in vain
    required("chosen", Boolean, "0"),  # the latest answer about the record under this ontology
)
