"""Rebuilding stored records from their sightings and corrections, and logging the changes."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import Connection, bindparam, select, update

from whodoes.catalog.decisions import read_decisions
from whodoes.catalog.matches import PERSON
from whodoes.catalog.merging import merge
from whodoes.catalog.schema import changes, records, sightings
from whodoes.catalog.serialization import dump, load_record
from whodoes.catalog.sql import among_given, listed, upsert
from whodoes.model import Record, is_empty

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
_LOG_CHANGE = upsert(changes)
_LOG_CHANGE = _LOG_CHANGE.on_conflict_do_update(
    index_elements=["run_id", "record_id"], set_={"after": _LOG_CHANGE.excluded.after}
)


def rebuild_records(connection: Connection, ids: Collection[int], run_id: int | None) -> None:
    """Merge these records again. One that no page shows any more is marked as vanished.

    Changes are logged under `run_id`, if there is one.
    """
    chosen = {"ids": listed(ids)}
    sighted = defaultdict(list)
    for record_id, fields in connection.execute(_SIGHTED, chosen):
        sighted[record_id].append(load_record(fields))
    decided = read_decisions(connection, ids)
    for row in connection.execute(_STORED, chosen).all():
        old, vanished = load_record(row.fields), row.id not in sighted
        new = old if vanished else merge(sighted[row.id])
        if row.id in decided:
            new = _corrected(new, decided[row.id].fields)
        if (new, new.found_by, vanished) == (old, old.found_by, row.vanished):
            continue
        values = {"name": new.name, "fields": dump(new), "vanished": vanished}
        connection.execute(_REWRITE, {"record": row.id, **values})
        if run_id not in (None, row.first_run_id):
            before = None if row.vanished else row.fields
            after = None if vanished else values["fields"]
            connection.execute(
                _LOG_CHANGE,
                {"run_id": run_id, "record_id": row.id, "before": before, "after": after},
            )


def _corrected(record: Record, corrections: Mapping[str, Any]) -> Record:
    stored = {**dump(record), **corrections}
    fields = {name: value for name, value in stored.items() if not is_empty(value)}
    fields["found_by"] = {**record.found_by, **dict.fromkeys(corrections, PERSON)}
    return load_record(fields)
