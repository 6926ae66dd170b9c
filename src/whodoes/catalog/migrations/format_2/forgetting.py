"""Imported files, earlier ontologies, and the index of pages."""

import sqlalchemy as sa
from alembic import op

from whodoes.catalog.schema.columns import Id, Json, SortedText


def upgrade() -> None:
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
