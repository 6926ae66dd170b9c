"""Records, their sightings and changes, and the indexes that recognise them."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    Table,
    true,
)

from whodoes.catalog.schema.columns import (
    Id,
    Json,
    SortedText,
    id_column,
    metadata,
    partial_index,
    ref,
    required,
)

records = Table(
    "records",
    metadata,
    id_column(),
    ref("site_id", "sites"),
    ref("first_run_id", "runs"),
    required("name", SortedText),
    required("fields", Json),  # all live sightings merged, with people's corrections on top
    Column("ranking", Json),  # the best leaves, matched or not, as [id, score]
    Column("provider_id", Id),  # its provider's oldest record; none until it has been merged
    required("vanished", Boolean, "0"),
    required("revision", Integer, "0"),  # tells a stage that the record changed under it
    required("to_settle", Boolean, "0"),  # the queues of the stages
    required("to_classify", Boolean, "1"),
    required("to_merge", Boolean, "1"),
    required("to_index", Boolean, "1"),
    required("delisted", Boolean, "0"),  # it has left the listing, though its profile may remain
    required("held", Boolean, "0"),  # it is new, but may be a renamed record. Also `vanished`
    required("probability", Double, "1"),  # that it is a business, as its site was last judged
    required("doubtful", Boolean, "0"),  # a page shows it, but it is improbable. Also `vanished`
    Column("judged", Json),  # a company as its whole site shows it; stands in for its sightings
    required("closed", Boolean, "0"),  # as in `fields`, so that filters need not read those
    required("to_locate", Boolean, "1"),
    required("to_align", Boolean, "0"),  # located, but not yet as its provider's other records are
    Index("ix_records_site", "site_id"),
    sqlite_autoincrement=True,
)
for _queue in records.c["to_settle", "to_classify", "to_merge", "to_index", "to_align"]:
    # Spelt as a query on the bare column is, or SQLite would not use the index.
    partial_index(f"ix_records_{_queue.name}", records.c.id, where=_queue == true())
partial_index(
    "ix_records_provider", records.c.provider_id, where=records.c.provider_id.is_not(None)
)

partial_index(
    "ix_records_to_locate", *records.c["site_id", "id"], where=records.c.to_locate == true()
)
partial_index("ix_records_doubtful", records.c.probability, where=records.c.doubtful == true())
partial_index("ix_records_closed", records.c.id, where=records.c.closed == true())
partial_index("ix_records_held", records.c.site_id, where=records.c.held == true())

blocks = Table(  # derived: digests of contact details, to find a record's duplicates on any site
    "blocks",
    metadata,
    Column("key", BigInteger, primary_key=True),
    Column("record_id", Id, primary_key=True),
    sqlite_with_rowid=False,
)

positions = Table(  # derived: where each office of a record is, if that is known
    "positions",
    metadata,
    ref("record_id", "records", key=True),
    Column("office", Integer, primary_key=True, autoincrement=False),  # 0 for the first or only one
    required("latitude", Double),
    required("longitude", Double),
    required("precision", SortedText),
    Column("place", SortedText),  # the town whose centre it is
    required("basis", BigInteger),  # a digest of the addresses and coordinates that it follows from
    sqlite_with_rowid=False,
)

record_keys = Table(  # digests of names and profile URLs, to recognise a record
    "record_keys",
    metadata,
    Column("key", BigInteger, primary_key=True),
    ref("record_id", "records", key=True),
    Index("ix_record_keys_record", "record_id"),
    sqlite_with_rowid=False,
)

sightings = Table(
    "sightings",
    metadata,
    ref("page_id", "pages", key=True),
    ref("record_id", "records", key=True),
    ref("run_id", "runs"),
    required("fields", Json),
    required("gone", Boolean, "0"),
    required("kind", SortedText, "card"),
    required("first_run_id", Id, "0"),  # since when the page has shown it
    # The page no longer shows it. It still counts until the settle stage marks it as gone.
    Column("missed_since", Double),
    Column("missed_at", Double),  # the latest check that is counted in `misses`
    required("misses", Integer, "0"),
    Column("remnant", Json),  # what the page still says about it, if that is next to nothing
    Index("ix_sightings_record", "record_id"),
)
partial_index(
    "ix_sightings_missed", sightings.c.page_id, where=sightings.c.missed_since.is_not(None)
)

changes = Table(  # a record before and after a run; no value where it was not listed
    "changes",
    metadata,
    ref("run_id", "runs", key=True),
    ref("record_id", "records", key=True),
    Column("before", Json),
    Column("after", Json),
    Column("matches_before", Json),  # as [concept id, label, score, matcher]; none in format 1
    Column("matches_after", Json),  # none until the record has been classified
    Index("ix_changes_record", "record_id"),
)
