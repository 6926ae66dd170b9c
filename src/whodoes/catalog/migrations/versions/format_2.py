"""Format 2.

New tables and indexes are created from today's schema, and the decisions are applied by today's
code. So a later format that changes one of those must first spell out its old form here.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

from whodoes.catalog.migrations.decisions_of_format_1 import upgrade_decisions
from whodoes.catalog.schema import metadata
from whodoes.catalog.schema.columns import Id, Json, SortedText, required
from whodoes.catalog.sql import among, is_sqlite
from whodoes.urls import subdomain_site

revision = "2"
down_revision = "1"

_BATCH = 500
_NEW_TABLES = (
    *("history", "imports", "list_rows", "next_answers", "ontologies", "opinions"),
    *("overruled_matches", "overruled_records", "page_evidence", "positions", "qualifications"),
    *("replaced_pages", "site_kinds", "unread_pages"),
)
_NEW_INDEXES = (
    *("ix_changes_record", "ix_decisions_step", "ix_hosts_covers", "ix_hosts_name"),
    *("ix_record_keys_record", "ix_records_closed", "ix_records_doubtful", "ix_records_held"),
    *("ix_records_to_locate", "ix_sightings_missed", "ix_urls_requested", "ix_urls_start"),
    *("ix_boundaries_site", "ix_records_to_align"),
)


def upgrade() -> None:
    connection = op.get_bind()
    _alter_tables(connection)
    for name in _NEW_TABLES:
        metadata.tables[name].create(connection)
    indexes = {str(each.name): each for table in metadata.sorted_tables for each in table.indexes}
    for name in _NEW_INDEXES:
        indexes[name].create(connection)

    _keep_hosts_in_their_sites(connection)
    _fill_kinds(connection)
    op.execute(  # `SetsCookie.UNKNOWN`, so that a stopped crawl gets its session back
        "UPDATE urls SET sets_cookie = -1 WHERE kind = 'page' AND checked_at IS NOT NULL "
        "AND state != 'failed' AND host_id IN (SELECT host_id FROM urls WHERE state = 'queued')"
    )
    if not is_sqlite(connection):
        # The next search indexes the pages again, with the phrases that long ones lacked.
        op.execute("UPDATE indexed_pages SET fetched_at = 0")
        op.execute("UPDATE properties SET value = NULL WHERE name = 'page_index'")
    upgrade_decisions(connection)


def _alter_tables(connection: sa.Connection) -> None:
    """By these defaults, every record counts as sure until it is read again, and awaits a position.

    The columns are in the schema's order, on which `insert_rows` relies.
    """
    added: dict[str, list[sa.Column[Any]]] = {
        "boundaries": [required("to_settle", sa.Boolean, "0")],
        "changes": [sa.Column("matches_before", Json), sa.Column("matches_after", Json)],
        "courses": [sa.Column("sample", sa.Text)],
        "decisions": [
            required("step_id", Id, "0"),
            required("undone", sa.Boolean, "0"),
            required("local", sa.Boolean, "0"),
        ],
        "hosts": [required("covers", SortedText, ""), required("has_twin", sa.Boolean, "0")],
        "matches": [required("rank", sa.Integer, "0")],
        "records": [
            required("delisted", sa.Boolean, "0"),
            required("held", sa.Boolean, "0"),
            required("probability", sa.Double, "1"),
            required("doubtful", sa.Boolean, "0"),
            sa.Column("judged", Json),
            required("closed", sa.Boolean, "0"),
            required("to_locate", sa.Boolean, "1"),
            required("to_align", sa.Boolean, "0"),
        ],
        "sightings": [
            required("kind", SortedText, "card"),
            required("first_run_id", Id, "0"),
            sa.Column("missed_since", sa.Double),
            sa.Column("missed_at", sa.Double),
            required("misses", sa.Integer, "0"),
            sa.Column("remnant", Json),
        ],
        "urls": [required("sets_cookie", sa.Integer, "0")],
    }
    for table, columns in added.items():
        for column in columns:
            op.add_column(table, column)
    op.drop_column("clusters", "concept_id")  # now computed from the members' present matches

    never_reusing_ids = {"sqlite_autoincrement": True}
    with op.batch_alter_table("hosts", table_kwargs=never_reusing_ids) as hosts:
        hosts.drop_constraint("uq_hosts_name", type_="unique")
    if is_sqlite(connection):
        with op.batch_alter_table("sites", recreate="always", table_kwargs=never_reusing_ids):
            pass


def _keep_hosts_in_their_sites(connection: sa.Connection) -> None:
    """Each stays until `split_tenants` has read the pages that show its owner."""
    stored = "SELECT hosts.id, hosts.name, sites.name FROM hosts JOIN sites ON sites.id = site_id"
    for host_id, host, site in connection.execute(sa.text(stored)).all():
        if host != site and (covers := subdomain_site(host)) != site:
            connection.execute(
                sa.text("UPDATE hosts SET covers = :covers WHERE id = :id"),
                {"covers": covers, "id": host_id},
            )


def _fill_kinds(connection: sa.Connection) -> None:
    """Copy each sighting's kind from its JSON, which PostgreSQL cannot always parse itself."""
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
