"""Records, sightings and changes, and the pages that a run could not read."""

from alembic import op
from sqlalchemy import Boolean, Column, Double, Integer, column, select, table, text, update

from whodoes.catalog.schema.checks import URL_INDEXES, unread_pages
from whodoes.catalog.schema.columns import Id, Json, SortedText, required
from whodoes.catalog.sql import among

_BATCH = 500


def upgrade() -> None:
    op.add_column("records", required("delisted", Boolean, "0"))
    for added in (
        required("kind", SortedText, "card"),
        required("first_run_id", Id, "0"),
        Column("missed_since", Double),
        Column("missed_at", Double),
        required("misses", Integer, "0"),
        Column("remnant", Json),
    ):
        op.add_column("sightings", added)
    missed = text("missed_since IS NOT NULL")
    op.create_index(
        "ix_sightings_missed",
        "sightings",
        ["page_id"],
        sqlite_where=missed,
        postgresql_where=missed,
    )
    _fill_kinds()
    op.add_column("changes", Column("matches_before", Json))
    op.add_column("changes", Column("matches_after", Json))
    op.create_index("ix_changes_record", "changes", ["record_id"])
    unread_pages.create(op.get_bind())
    for index in URL_INDEXES:
        index.create(op.get_bind())


def _fill_kinds() -> None:
    """Copy each sighting's kind from its JSON, which PostgreSQL cannot always parse itself."""
    connection = op.get_bind()
    sightings = table(
        "sightings", *map(column, ("page_id", "record_id", "kind")), column("fields", Json)
    )
    page = sightings.c.page_id
    page_ids = connection.scalars(select(page).distinct()).all()
    for start in range(0, len(page_ids), _BATCH):
        batch = select(sightings).where(among(page, page_ids[start : start + _BATCH]))
        for row in connection.execute(batch).all():
            if (kind := row.fields.get("kind", "card")) != "card":
                it = (page == row.page_id) & (sightings.c.record_id == row.record_id)
                connection.execute(update(sightings).where(it).values(kind=kind))
