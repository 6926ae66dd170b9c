"""Rebuilding stored records from their sightings and corrections, and logging the changes."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, exists, insert, select, update

from whodoes.catalog.change_log import log_as_found, log_change
from whodoes.catalog.decisions import RecordDecisions, read_decisions
from whodoes.catalog.field_edits import edited
from whodoes.catalog.history import blank_history
from whodoes.catalog.merging import merge
from whodoes.catalog.runs import Counts, add_counts
from whodoes.catalog.schema import (
    blocks,
    decisions,
    history,
    matches,
    metadata,
    overruled_records,
    records,
    sightings,
)
from whodoes.catalog.serialization import dump, load_record
from whodoes.catalog.shards import outdate_shards
from whodoes.catalog.sql import among, among_given, listed, record_index
from whodoes.model import LIKELY, Record

_STORED = select(records).where(among_given(records.c.id, "ids"))
_SIGHTED = (
    select(sightings.c.record_id, sightings.c.fields)
    .where(among_given(sightings.c.record_id, "ids"), ~sightings.c.gone)
    .order_by(sightings.c.page_id)
)
_OVERRULED = select(overruled_records).where(among_given(overruled_records.c.record_id, "ids"))
_REWRITE = (
    update(records)
    .where(records.c.id == bindparam("record"))
    .values(revision=records.c.revision + 1, to_classify=True, to_merge=True, to_index=True)
    .values(to_locate=True)
)
_EXTEND = _REWRITE.where(
    records.c.first_run_id == bindparam("run"),
    records.c.judged.is_(None),
    ~exists().where(decisions.c.record_id == records.c.id),
)


def extend_new_record(connection: Connection, record_id: int, record: Record, run_id: int) -> bool:
    """Store a record as given, if this run found it and nothing has been decided about it.

    That is for a company, whose pages would otherwise all be merged again after each of them.
    """
    values = {"record": record_id, "run": run_id, "name": record.name}
    return bool(connection.execute(_EXTEND, values | {"fields": dump(record)}).rowcount)


def rebuild_records(connection: Connection, ids: Collection[int], run_id: int | None) -> None:
    """Merge these records again. One that is delisted, held, doubtful or on no page is vanished.

    Changes are logged under `run_id`, if there is one.
    """
    chosen = {"ids": listed(ids)}
    sighted = defaultdict(list)
    for record_id, fields in connection.execute(_SIGHTED, chosen):
        sighted[record_id].append(fields)
    decided = read_decisions(connection, ids)
    overruled = {row.record_id: row for row in connection.execute(_OVERRULED, chosen)}
    if (decided or overruled) and not run_id:
        log_as_found(connection, among(records.c.id, {*decided, *overruled}))
    for row in connection.execute(_STORED, chosen).all():
        old, is_gone = load_record(row.fields), row.delisted or row.held or row.id not in sighted
        said, earlier = decided.get(row.id), overruled.get(row.id)
        if is_gone:
            new = load_record(earlier.fields) if earlier and earlier.fields else old
        else:
            new = merge(list(map(load_record, [row.judged] if row.judged else sighted[row.id])))
        probability = row.probability
        if said or earlier:
            new, probability = _overrule(connection, row, new, said, earlier)
        doubtful = not is_gone and probability < LIKELY
        vanished = is_gone or doubtful
        values = {"name": new.name, "fields": dump(new), "vanished": vanished, "doubtful": doubtful}
        values["closed"] = new.closed
        if (new, new.found_by, vanished) == (old, old.found_by, row.vanished):
            if (new.probability, doubtful) != (old.probability, row.doubtful):
                connection.execute(update(records).where(records.c.id == row.id).values(values))
            continue
        if doubtful != row.doubtful and not is_gone and row.first_run_id == run_id:
            _count(connection, [row.id], -1 if doubtful else 1)
        connection.execute(_REWRITE, {"record": row.id, **values})
        if run_id and run_id != row.first_run_id and not (vanished and row.vanished):
            before = None if row.vanished else row.fields
            after = None if vanished else dump(new)
            log_change(connection, run_id, row.id, before, after)


def _overrule(
    connection: Connection,
    row: Row[Any],
    found: Record,
    said: RecordDecisions | None,
    earlier: Row[Any] | None,
) -> tuple[Record, float]:
    """Return a record and its probability as decided. Keep what that overrules, for an undo."""
    edits, is_business = (said.edits, said.is_business) if said else ([], None)
    estimate = row.probability
    if earlier and earlier.probability is not None and estimate in (0, 1):  # still a person's
        estimate = earlier.probability
    probability = estimate if is_business is None else float(is_business)
    if probability != row.probability:
        this = records.c.id == row.id
        connection.execute(update(records).where(this).values(probability=probability))
    kept = {
        "fields": dump(found) if edits else None,
        "probability": None if probability == estimate else estimate,
    }
    if earlier:
        connection.execute(delete(overruled_records).where(overruled_records.c.record_id == row.id))
    if edits or probability != estimate:
        connection.execute(insert(overruled_records).values(record_id=row.id, **kept))
    return edited(found, edits) if edits else found, probability


def revisions_of(connection: Connection, ids: Collection[int]) -> dict[int, int]:
    """Return what tells a stage whether these records have changed since it read them."""
    query = select(*records.c["id", "revision"]).where(among(records.c.id, ids))
    return {row.id: row.revision for row in connection.execute(query)}


def uncorrected(connection: Connection, ids: Collection[int]) -> dict[int, Record]:
    """Return those of these records that people have edited, as they would be without that."""
    rows = connection.execute(_OVERRULED, {"ids": listed(ids)})
    return {row.record_id: load_record(row.fields) for row in rows if row.fields}


def as_sighted(connection: Connection, ids: Collection[int]) -> dict[int, Record]:
    """Return records as the site last showed them, without people's corrections."""
    live, gone = defaultdict(list), {}
    query = select(sightings).where(among(sightings.c.record_id, ids)).order_by(sightings.c.run_id)
    for row in connection.execute(query):
        if row.gone:
            gone[row.record_id] = load_record(row.fields)
        else:
            live[row.record_id].append(load_record(row.fields))
    return gone | {key: merge(forms) for key, forms in live.items()}


def retract_records(connection: Connection, ids: Collection[int]) -> None:
    """Delete records that have turned out not to be new businesses, and uncount them."""
    counted = select(records.c.id).where(among(records.c.id, ids), ~records.c.doubtful)
    _count(connection, connection.scalars(counted).all(), -1)
    blank_history(connection, ids)
    # `blocks` has no index by record, and holds only those that have been merged.
    merged = select(records.c.id).where(among(records.c.id, ids), records.c.provider_id > 0)
    spared = (decisions, history) if connection.scalar(merged) else (decisions, history, blocks)
    for table in metadata.tables.values():
        if "record_id" in table.c and table not in spared:
            connection.execute(delete(table).where(among(table.c.record_id, ids)))
    connection.execute(delete(record_index).where(among(record_index.c.rowid, ids)))
    outdate_shards(connection, ids)
    connection.execute(delete(records).where(among(records.c.id, ids)))


def _count(connection: Connection, ids: Collection[int], step: int) -> None:
    """Add records to the totals of the runs that found them, or with -1 take them off."""
    matched = exists().where(matches.c.record_id == records.c.id)
    found = select(records.c.first_run_id, matched).where(among(records.c.id, ids))
    for run_id, has_match in connection.execute(found).all():
        add_counts(connection, run_id, Counts(records=step, matches=step * has_match))
