"""The index that the filters on qualifying fields read."""

from sqlalchemy import BigInteger, Column, Double, Index, Table

from whodoes.catalog.schema.columns import metadata, ref

qualifications = Table(  # derived: see search/qualifications.py
    "qualifications",
    metadata,
    ref("record_id", "records", key=True),
    Column("key", BigInteger, primary_key=True),  # a digest of a field, or of one with a word
    Column("value", Double),  # of a field that has one value
    Column("rank", Double),  # among a provider's records, the highest gives that value
    Index("ix_qualifications_key", "key", "value"),
    sqlite_with_rowid=False,
)
