"""Format 2. Each step changes one group of tables."""

import sqlalchemy as sa
from alembic import op

from whodoes.catalog.migrations.decisions_of_format_1 import upgrade_decisions
from whodoes.catalog.schema import (
    opinions,
    page_evidence,
    positions,
    qualifications,
    records,
    site_kinds,
)
from whodoes.catalog.schema.checks import URL_INDEXES, list_rows, unread_pages
from whodoes.catalog.schema.classification import next_answers
from whodoes.catalog.schema.columns import Id, Json, SortedText, required
from whodoes.catalog.sql import among
from whodoes.urls import subdomain_site

revision = "2"
down_revision = "1"

_BATCH = 500


def upgrade() -> None:
    _upgrade_frontier()
    _upgrade_businesses()
    _upgrade_forgetting()
    _upgrade_judgments()
    _upgrade_positions()
    op.drop_column("clusters", "concept_id")  # now computed from the members' present matches
    opinions.create(op.get_bind())
    next_answers.create(op.get_bind())
    list_rows.create(op.get_bind())
    qualifications.create(op.get_bind())
    upgrade_decisions()  # last, since it reads the other tables as they are now


def _upgrade_frontier() -> None:
    """Sites, hosts, URLs and pages.

    Every host stays in its site, until `split_tenants` has read the pages that show its owner.
    """
    op.add_column("urls", required("sets_cookie", sa.Integer, "0"))
    op.execute(  # `SetsCookie.UNKNOWN`, so that a stopped crawl gets its session back
        "UPDATE urls SET sets_cookie = -1 WHERE kind = 'page' AND checked_at IS NOT NULL "
        "AND state != 'failed' AND host_id IN (SELECT host_id FROM urls WHERE state = 'queued')"
    )
    with op.batch_alter_table("hosts") as hosts:
        hosts.add_column(required("covers", SortedText, ""))
        hosts.add_column(required("has_twin", sa.Boolean, "0"))
        hosts.drop_constraint("uq_hosts_name", type_="unique")
    op.create_index("ix_hosts_name", "hosts", ["name", "site_id", "covers"], unique=True)
    op.create_index("ix_hosts_covers", "hosts", ["covers"])
    op.create_index("ix_boundaries_site", "boundaries", ["site_id"])
    connection = op.get_bind()
    stored = "SELECT hosts.id, hosts.name, sites.name FROM hosts JOIN sites ON sites.id = site_id"
    for host_id, host, site in connection.execute(sa.text(stored)).all():
        if host != site and (covers := subdomain_site(host)) != site:
            connection.execute(
                sa.text("UPDATE hosts SET covers = :covers WHERE id = :id"),
                {"covers": covers, "id": host_id},
            )


def _upgrade_businesses() -> None:
    """Records, sightings and changes, and the pages that a run could not read."""
    op.add_column("records", required("delisted", sa.Boolean, "0"))
    op.add_column("records", required("held", sa.Boolean, "0"))
    [held] = (index for index in records.indexes if index.name == "ix_records_held")
    held.create(op.get_bind())
    for added in (
        required("kind", SortedText, "card"),
        required("first_run_id", Id, "0"),
        sa.Column("missed_since", sa.Double),
        sa.Column("missed_at", sa.Double),
        required("misses", sa.Integer, "0"),
        sa.Column("remnant", Json),
    ):
        op.add_column("sightings", added)
    missed = sa.text("missed_since IS NOT NULL")
    op.create_index(
        "ix_sightings_missed",
        "sightings",
        ["page_id"],
        sqlite_where=missed,
        postgresql_where=missed,
    )
    _fill_kinds()
    op.add_column("changes", sa.Column("matches_before", Json))
    op.add_column("changes", sa.Column("matches_after", Json))
    op.create_index("ix_changes_record", "changes", ["record_id"])
    op.create_index("ix_record_keys_record", "record_keys", ["record_id"])
    unread_pages.create(op.get_bind())
    for index in URL_INDEXES:
        index.create(op.get_bind())


def _fill_kinds() -> None:
    """Copy each sighting's kind from its JSON, which PostgreSQL cannot always parse itself."""
    connection = op.get_bind()
    sightings = sa.table(
        "sightings", *map(sa.column, ("page_id", "record_id", "kind")), sa.column("fields", Json)
    )
    page = sightings.c.page_id
    page_ids = connection.scalars(sa.select(page).distinct()).all()
    for start in range(0, len(page_ids), _BATCH):
        batch = sa.select(sightings).where(among(page, page_ids[start : start + _BATCH]))
        for row in connection.execute(batch).all():
            if (kind := row.fields.get("kind", "card")) != "card":
                it = (page == row.page_id) & (sightings.c.record_id == row.record_id)
                connection.execute(sa.update(sightings).where(it).values(kind=kind))


def _upgrade_forgetting() -> None:
    """Imported files, earlier ontologies, and the index of pages."""
    op.create_table(
        "imports",
        sa.Column("file", sa.BigInteger),
        sa.Column("page_id", Id),
        sa.PrimaryKeyConstraint("file", "page_id", name="pk_imports"),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], name="fk_imports_page_id"),
    )
    op.create_index("ix_imports_page", "imports", ["page_id"])
    op.create_table(
        "ontologies",
        sa.Column("id", Id),
        sa.Column("name", SortedText, nullable=False),
        sa.Column("fingerprint", SortedText, nullable=False),
        sa.Column("replaced_at", sa.Double, nullable=False),
        sa.Column("concepts", Json, nullable=False),
        sa.Column("background", Json, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_ontologies"),
        sqlite_autoincrement=True,
    )
    if op.get_bind().dialect.name == "postgresql":
        # The next search indexes the pages again, with the phrases that long ones lacked.
        op.execute("UPDATE indexed_pages SET fetched_at = 0")
        op.execute("UPDATE properties SET value = NULL WHERE name = 'page_index'")


def _upgrade_positions() -> None:
    """Every record is queued, so the next job, search or export gives it its position."""
    op.add_column("records", required("to_locate", sa.Boolean, "1"))
    op.add_column("records", required("to_align", sa.Boolean, "0"))
    for index in records.indexes:
        if index.name in ("ix_records_to_locate", "ix_records_to_align"):
            index.create(op.get_bind())
    positions.create(op.get_bind())


def _upgrade_judgments() -> None:
    """Probabilities and the judgments of sites. Older records count as sure until read again."""
    op.add_column("records", required("probability", sa.Double, "1"))
    op.add_column("records", required("doubtful", sa.Boolean, "0"))
    op.add_column("records", sa.Column("judged", Json))
    op.add_column("records", required("closed", sa.Boolean, "0"))
    indexes = {str(index.name): index for index in records.indexes}
    for added in (
        indexes["ix_records_doubtful"],
        indexes["ix_records_closed"],
        page_evidence,
        site_kinds,
    ):
        added.create(op.get_bind())
