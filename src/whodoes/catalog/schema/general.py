"""The catalog's format and properties, and its runs."""

from sqlalchemy import (
    Boolean,
    Column,
    Double,
    Integer,
    Table,
)

from whodoes.catalog.schema.columns import Json, SortedText, id_column, metadata, required

# Alembic keeps its revision here.
catalog_format = Table(
    "catalog_format", metadata, Column("version_num", SortedText, primary_key=True)
)

properties = Table(
    "properties", metadata, Column("name", SortedText, primary_key=True), Column("value", Json)
)

runs = Table(
    "runs",
    metadata,
    id_column(),
    required("command", SortedText),
    required("settings", Json),
    required("started_at", Double),
    Column("ended_at", Double),
    Column("outcome", SortedText),
    Column("budget", Integer),  # page requests left, shared by all workers
    required("stopping", Boolean, "0"),  # tells all its workers, wherever they are
    required("pages", Integer, "0"),
    required("failures", Integer, "0"),
    required("records", Integer, "0"),
    required("matches", Integer, "0"),
)
