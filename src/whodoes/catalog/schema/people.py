"""People's decisions. They outlive the records and concepts that they name."""

from sqlalchemy import (
    Column,
    Double,
    Index,
    Table,
)

from whodoes.catalog.schema.columns import Id, Json, SortedText, id_column, metadata, required

decisions = Table(  # append-only; of two about the same thing, the later counts
    "decisions",
    metadata,
    id_column(),
    required("made_at", Double),
    required("record_id", Id),
    required("verdict", SortedText),
    required("subject", SortedText),  # a concept's id, a field's name, a group's id, yes or no
    Column("value", Json),
    Index("ix_decisions_record", "record_id"),
    sqlite_autoincrement=True,
)

learned_descriptions = Table(
    "learned_descriptions",
    metadata,
    id_column(),
    required("concept_id", SortedText),
    required("phrase", SortedText),
    required("learner", SortedText),
    required("state", SortedText),
    required("sources", Json),  # record ids
    Index("ix_learned_descriptions_phrase", "concept_id", "phrase", unique=True),
    sqlite_autoincrement=True,
)
