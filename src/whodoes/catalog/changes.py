"""What is new, changed or gone since some time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, false, func, select

from whodoes.catalog.entries import Entry, entries_where, is_live, read_entry
from whodoes.catalog.runs import Outcome
from whodoes.catalog.schema import changes, records, runs
from whodoes.catalog.serialization import load_record
from whodoes.model import ADDRESS_PARTS, FIELDS

_NOT_REPORTED = (*ADDRESS_PARTS, *(spec.key for spec in FIELDS.values() if not spec.in_changes))


@dataclass(frozen=True, slots=True)
class Change:
    kind: Literal["new", "changed", "vanished"]
    entry: Entry
    fields: Mapping[str, tuple[Any, Any]]
    """The old and the new value of each changed field."""

    def to_json(self) -> dict[str, Any]:
        fields = {name: {"old": old, "new": new} for name, (old, new) in self.fields.items()}
        return {"change": self.kind, **self.entry.to_json(), "changed": fields}


def list_changes(connection: Connection, since: float | None = None) -> Iterator[Change]:
    """Yield the net changes since a time; by default, those of the latest crawl or import."""
    is_new, others = split_changes(connection, since)
    for entry in entries_where(connection, is_new):
        yield Change("new", entry, {})
    yield from others


def split_changes(
    connection: Connection, since: float | None = None
) -> tuple[ColumnElement[bool], Iterator[Change]]:
    """Return a condition for the records first found since then, and the older ones' changes.

    The former may be millions, which can thus be counted without being read.
    """
    if (first := _first_run(connection, since)) is None:
        return false(), iter(())
    return is_live & (records.c.first_run_id >= first), _of_older_records(connection, first)


def _of_older_records(connection: Connection, first: int) -> Iterator[Change]:
    logged = (
        select(changes)
        .join(records)
        .where(changes.c.run_id >= first, records.c.first_run_id < first)
        .order_by(changes.c.record_id, changes.c.run_id)
    )
    for record_id, group in groupby(connection.execute(logged), lambda row: row.record_id):
        rows = list(group)
        before, after = rows[0].before, rows[-1].after
        if bool(before) != bool(after):
            yield Change("new" if after else "vanished", read_entry(connection, record_id), {})
        elif before and (fields := _differences(before, after)):
            yield Change("changed", read_entry(connection, record_id), fields)


def _first_run(connection: Connection, since: float | None) -> int | None:
    adds_records = runs.c.command.in_(("crawl", "import"))
    first = select(func.min(runs.c.id)).where(adds_records)
    if since is not None:
        found: int | None = connection.scalar(first.where(runs.c.started_at >= since))
        return found
    # A crawl that was stopped and resumed counts as one, unless a refresh began in between.
    latest = None
    for run in connection.execute(
        select(runs).where(adds_records).order_by(runs.c.id.desc())
    ).all():
        if latest and (
            run.outcome == Outcome.FINISHED or _refresh_start(run) != _refresh_start(latest)
        ):
            break
        latest = run
    return latest.id if latest else None


def _refresh_start(run: Any) -> Any:
    return run.settings.get("due_before")


def _differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    old, new = load_record(before).to_json(), load_record(after).to_json()
    return {
        name: (old[name], new[name])
        for name in old
        if name not in _NOT_REPORTED and old[name] != new[name]
    }
