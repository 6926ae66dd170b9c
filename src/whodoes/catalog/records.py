"""Rebuilding stored records from their sightings and corrections, and logging the changes."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, bindparam, delete, exists, select, update

from whodoes.catalog.change_log import log_as_found, log_change
from whodoes.catalog.decisions import read_decisions
from whodoes.catalog.matches import PERSON
from whodoes.catalog.merging import merge
from whodoes.catalog.runs import Counts, add_counts
from whodoes.catalog.schema import decisions, matches, metadata, records, sightings
from whodoes.catalog.serialization import dump, load_record
from whodoes.catalog.shards import outdate_shards
from whodoes.catalog.sql import among, among_given, listed, record_index
from whodoes.model import LIKELY, Office, Record, is_empty

_STORED = select(records).where(among_given(records.c.id, "ids"))
_SIGHTED = (
    select(sightings.c.record_id, sightings.c.fields)
    .where(among_given(sightings.c.record_id, "ids"), ~sightings.c.gone)
    .order_by(sightings.c.page_id)
)
_REWRITE = (
    update(records)
    .where(records.c.id == bindparam("record"))
    .values(revision=records.c.revision + 1, to_classify=True, to_merge=True, to_index=True)
)


def rebuild_records(connection: Connection, ids: Collection[int], run_id: int | None) -> None:
    """Merge these records again. One that is delisted, held, doubtful or on no page is vanished.

    Changes are logged under `run_id`, if there is one.
    """
    chosen = {"ids": listed(ids)}
    sighted = defaultdict(list)
    for record_id, fields in connection.execute(_SIGHTED, chosen):
        sighted[record_id].append(load_record(fields))
    decided = read_decisions(connection, ids)
    if decided and not run_id:
        log_as_found(connection, among(records.c.id, decided))
    for row in connection.execute(_STORED, chosen).all():
        old, is_gone = load_record(row.fields), row.delisted or row.held or row.id not in sighted
        new = old if is_gone else load_record(row.judged) if row.judged else merge(sighted[row.id])
        if row.id in decided:
            new = _corrected(new, decided[row.id].fields)
        is_confirmed = row.id in decided and decided[row.id].is_confirmed
        is_denied = row.id in decided and decided[row.id].is_denied
        doubtful = not (is_gone or is_confirmed) and (is_denied or row.probability < LIKELY)
        vanished = is_gone or doubtful
        values = {"name": new.name, "fields": dump(new), "vanished": vanished, "doubtful": doubtful}
        if (is_confirmed or is_denied) and row.probability != is_confirmed:
            certain = update(records).values(probability=int(is_confirmed))
            connection.execute(certain.where(records.c.id == row.id))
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
    for table in metadata.tables.values():
        if "record_id" in table.c and table is not decisions:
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


def _corrected(record: Record, corrections: Mapping[str, Any]) -> Record:
    stored = {**dump(record), **corrections}
    fields = {name: value for name, value in stored.items() if not is_empty(value)}
    fields["found_by"] = {**record.found_by, **dict.fromkeys(corrections, PERSON)}
    return _with_corrected_offices(load_record(fields))


def _with_corrected_offices(record: Record) -> Record:
    """Make the offices agree with the address and the phones, which a person may have set."""
    if not record.offices:
        return record
    others = [
        replace(office, phones=tuple(phone for phone in office.phones if phone in record.phones))
        for office in record.offices[1:]
    ]
    theirs = {phone for office in others for phone in office.phones} - {*record.offices[0].phones}
    own = tuple(phone for phone in record.phones if phone not in theirs)
    head = Office(record.address or record.offices[0].address, own)
    return replace(record, offices=(head, *others))
