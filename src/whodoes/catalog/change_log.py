"""Logging what a run does to records, so that its changes read the same after any later run."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    and_,
    bindparam,
    delete,
    exists,
    func,
    insert,
    literal,
    select,
    update,
)

from whodoes.catalog.entries import MAIN_FIRST, is_unclassified
from whodoes.catalog.runs import Outcome
from whodoes.catalog.schema import changes, concepts, matches, records, runs
from whodoes.catalog.sql import among, upsert

Fields = Mapping[str, Any] | None
"""A record in its stored form. None where it was not listed."""

_BATCH = 500
_LOG = upsert(changes)
_LOG = _LOG.on_conflict_do_update(
    index_elements=["run_id", "record_id"],
    set_={"after": _LOG.excluded.after, "matches_after": None},
)
_ONE = (changes.c.run_id == bindparam("run")) & (changes.c.record_id == bindparam("record"))


def log_change(
    connection: Connection, run_id: int, record_id: int, before: Fields, after: Fields
) -> None:
    """Call before the record is classified again. A run's first `before` stands."""
    row = {"run_id": run_id, "record_id": record_id, "before": before, "after": after}
    connection.execute(_LOG, row | {"matches_before": _matches(connection, [record_id])[record_id]})


def watch_matches(connection: Connection, run_id: int, ids: Collection[int]) -> None:
    """Log older records that are about to be classified again: they may enter or leave the list."""
    older = among(records.c.id, ids) & (records.c.first_run_id < run_id) & ~records.c.vanished
    for row in connection.execute(select(records.c.id, records.c.fields).where(older)).all():
        log_change(connection, run_id, row.id, row.fields, row.fields)


def log_new_records(connection: Connection, run_id: int) -> None:
    """Log a run's new records as they are now. A first crawl is too large for that."""
    logged = exists().where(changes.c.record_id == records.c.id, changes.c.run_id >= run_id)
    new = select(literal(run_id), records.c.id, records.c.fields).where(
        records.c.first_run_id == run_id, ~records.c.vanished, ~logged
    )
    connection.execute(insert(changes).from_select(["run_id", "record_id", "after"], new))


def log_as_found(connection: Connection, chosen: ColumnElement[bool]) -> None:
    """Log records as their first run left them, before a person or another matcher alters them.

    Until then such a record needs no row, since it is its own history.
    """
    last_ended = select(func.max(runs.c.id)).where(runs.c.outcome != Outcome.PAUSED)
    unlogged = select(*records.c["id", "first_run_id", "fields", "vanished"]).where(
        chosen,
        records.c.first_run_id <= last_ended.scalar_subquery(),
        ~exists().where(changes.c.record_id == records.c.id),
    )
    batch, after = unlogged.order_by(records.c.id).limit(_BATCH), 0
    while rows := connection.execute(batch.where(records.c.id > after)).all():
        found, after = _matches(connection, [row.id for row in rows]), rows[-1].id
        logged = [
            {
                "run_id": row.first_run_id,
                "record_id": row.id,
                "after": None if row.vanished else row.fields,
                "matches_after": found[row.id],
            }
            for row in rows
        ]
        connection.execute(insert(changes), logged)


def complete_changes(connection: Connection) -> None:
    """Add the final matches to the changes whose records have been classified."""
    waiting = select(changes).join(records).where(changes.c.matches_after.is_(None))
    waiting = waiting.where(~is_unclassified).limit(_BATCH)
    while rows := connection.execute(waiting).all():
        found = _matches(connection, [row.record_id for row in rows])
        for row in rows:
            key, now = {"run": row.run_id, "record": row.record_id}, found[row.record_id]
            was_watched = row.matches_before is not None and row.before == row.after
            if was_watched and row.before and bool(row.matches_before) == bool(now):
                connection.execute(delete(changes).where(_ONE), key)
            else:
                connection.execute(update(changes).where(_ONE), key | {"matches_after": now})


def _matches(connection: Connection, ids: Collection[int]) -> dict[int, list[list[Any]]]:
    found = defaultdict(list)
    for record_id, *match, evidence in connection.execute(
        select(*matches.c["record_id", "concept_id"], concepts.c.label)
        .add_columns(*matches.c["score", "matcher", "evidence"])
        .join(concepts, and_(concepts.c.id == matches.c.concept_id, ~concepts.c.background))
        .where(among(matches.c.record_id, ids))
        .order_by(*MAIN_FIRST)
    ):
        # The rest of the evidence quotes the record, and no report shows it.
        kept = [{"sure": evidence["sure"]}] if "sure" in evidence else []
        found[record_id].append(match + kept)
    return found
