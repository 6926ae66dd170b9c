"""People's decisions, their history, what they overrule, and what they asked to forget."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Table,
)

from whodoes.catalog.schema.classification import match_columns
from whodoes.catalog.schema.columns import Id, Json, SortedText, id_column, metadata, ref, required

# These two have no foreign keys, since they outlive the records and concepts that they name.
history = Table(  # one thing that a person did; see `Step`
    "history",
    metadata,
    id_column(),
    required("made_at", Double),
    Column("author", SortedText),  # none in format 1
    required("kind", SortedText),
    required("subject", SortedText),
    Column("record_id", Id),
    Column("before", Json),
    Column("after", Json),
    Column("detail", Json),
    Column("parent_id", Id),
    Column("undone_by", Id),
    Index("ix_history_parent", "parent_id"),
    sqlite_autoincrement=True,
)

decisions = Table(  # what a step says of each record; of two about one thing, the later counts
    "decisions",
    metadata,
    id_column(),
    required("made_at", Double),
    required("record_id", Id),
    required("verdict", SortedText),
    required("subject", SortedText),  # a concept's id, a field's name, a group's id, yes or no
    Column("value", Json),
    required("step_id", Id, "0"),
    required("undone", Boolean, "0"),
    required("local", Boolean, "0"),  # it holds for this record alone, and not for its provider
    Index("ix_decisions_record", "record_id"),
    Index("ix_decisions_step", "step_id"),
    sqlite_autoincrement=True,
)

# The matcher's matches that decisions hide or replace, for an undo.
overruled_matches = Table("overruled_matches", metadata, *match_columns())

overruled_records = Table(  # what a record would be without decisions, where that differs
    "overruled_records",
    metadata,
    ref("record_id", "records", key=True),
    Column("fields", Json),
    Column("probability", Double),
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

# What `forget` removed: digests only, so that the list does not keep it.
forgotten = Table("forgotten", metadata, Column("key", BigInteger, primary_key=True))
