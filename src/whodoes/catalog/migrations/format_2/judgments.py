"""Probabilities and the judgments of sites. Older records count as sure until read again."""

from alembic import op
from sqlalchemy import Boolean, Column, Double

from whodoes.catalog.schema import page_evidence, records, site_kinds
from whodoes.catalog.schema.columns import Json, required


def upgrade() -> None:
    op.add_column("records", required("probability", Double, "1"))
    op.add_column("records", required("doubtful", Boolean, "0"))
    op.add_column("records", Column("judged", Json))
    [index] = (index for index in records.indexes if index.name == "ix_records_doubtful")
    for added in (index, page_evidence, site_kinds):
        added.create(op.get_bind())
