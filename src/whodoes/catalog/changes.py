"""What some runs found to be new, changed or gone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, exists, false, select

from whodoes.catalog.entries import Entry, entries_where, is_live, read_entries
from whodoes.catalog.providers import is_shortlisted
from whodoes.catalog.runs import run_chains
from whodoes.catalog.schema import changes, records, runs
from whodoes.catalog.serialization import load_record
from whodoes.catalog.sql import among
from whodoes.model import ADDRESS_PARTS, FIELDS, QUALIFYING, Match

_BATCH = 200
_NOT_REPORTED = (*ADDRESS_PARTS, *(spec.key for spec in FIELDS.values() if not spec.in_changes))


@dataclass(frozen=True, slots=True)
class Change:
    kind: Literal["new", "changed", "vanished"]
    entry: Entry
    """The record as the runs left it or, if it vanished, as they found it."""
    fields: Mapping[str, tuple[Any, Any]]
    """The old and the new value of each changed field."""
    was_listed: bool = False
    """Whether it was on the list before: live, and with a match."""
    shortlisted: bool = False

    @property
    def is_listed(self) -> bool:
        return self.kind != "vanished" and bool(self.entry.matches)

    @property
    def move(self) -> Literal["entered", "left"] | None:
        if self.was_listed == self.is_listed:
            return None
        return "left" if self.was_listed else "entered"

    @property
    def group(self) -> str:
        """Its kind or, for a changed record that entered or left the list, its move."""
        return (self.kind == "changed" and self.move) or self.kind

    def to_json(self) -> dict[str, Any]:
        fields = {name: {"old": old, "new": new} for name, (old, new) in self.fields.items()}
        marks = {"list": self.move, "shortlisted": self.shortlisted}
        return {"change": self.kind, **self.entry.to_json(), "changed": fields, **marks}


def runs_since(connection: Connection, since: float | None = None) -> list[int]:
    """Return the runs since a time; by default, those of the latest crawl or import."""
    if since is None:
        return [run.id for chain in run_chains(connection)[:1] for run in chain]
    later = select(runs.c.id).where(runs.c.started_at >= since).order_by(runs.c.id)
    return list(connection.scalars(later))


def list_changes(connection: Connection, since: float | None = None) -> Iterator[Change]:
    """Yield the net changes since a time; by default, those of the latest crawl or import."""
    return changes_of_runs(connection, runs_since(connection, since))


def changes_of_runs(connection: Connection, run_ids: Sequence[int]) -> Iterator[Change]:
    is_new, others = split_changes(connection, run_ids)
    yield from new_records(connection, is_new)
    yield from others


def split_changes(
    connection: Connection, run_ids: Sequence[int]
) -> tuple[ColumnElement[bool], Iterator[Change]]:
    """Return a condition for the runs' new records that are not in the log, and the other changes.

    The former may be millions, which can thus be counted without being read.
    """
    if not run_ids:
        return false(), iter(())
    unlogged = ~exists().where(changes.c.record_id == records.c.id)
    is_new = is_live & among(records.c.first_run_id, run_ids) & unlogged
    return is_new, _logged_changes(connection, run_ids)


def new_records(connection: Connection, is_new: ColumnElement[bool]) -> Iterator[Change]:
    shortlist = _shortlist(connection)
    for entry in entries_where(connection, is_new):
        yield Change("new", entry, {}, shortlisted=entry.id in shortlist)


def _logged_changes(connection: Connection, run_ids: Sequence[int]) -> Iterator[Change]:
    is_new = among(records.c.first_run_id, run_ids)
    logged = (
        select(changes, is_new.label("is_new"))
        .join(records)
        .where(changes.c.run_id >= min(run_ids), is_new | among(changes.c.run_id, run_ids))
        .order_by(records.c.first_run_id < min(run_ids), changes.c.record_id, changes.c.run_id)
    )
    shortlist, ours = _shortlist(connection), set(run_ids)
    groups = groupby(connection.execute(logged), lambda row: row.record_id)
    while batch := {key: list(rows) for key, rows in islice(groups, _BATCH)}:
        for entry in read_entries(connection, list(batch)):
            if change := _net_change(entry, batch[entry.id], ours):
                yield replace(change, shortlisted=entry.id in shortlist)


def _net_change(entry: Entry, rows: Sequence[Row[Any]], run_ids: set[int]) -> Change | None:
    if own := [row for row in rows if row.run_id in run_ids]:
        after, matches_after = own[-1].after, own[-1].matches_after
    else:  # they found it, and a later run logged how they had left it
        after, matches_after = rows[0].before, rows[0].matches_before
    before = None if rows[0].is_new else own[0].before
    if not before:
        return Change("new", _as_then(entry, after, matches_after), {}) if after else None
    earlier = _as_then(entry, before, own[0].matches_before)
    if not after:
        return Change("vanished", earlier, {}, bool(earlier.matches))
    later = _as_then(entry, after, matches_after)
    change = Change("changed", later, _differences(before, after), bool(earlier.matches))
    return change if change.fields or change.move else None


def _as_then(entry: Entry, fields: Mapping[str, Any], matches: list[list[Any]] | None) -> Entry:
    found = entry.matches if matches is None else tuple(Match(*match) for match in matches)
    # The logged fields hold a page's own estimate, and not the judgment of the site.
    record = load_record({**fields, "probability": entry.record.probability})
    return replace(entry, record=record, matches=found)


def _shortlist(connection: Connection) -> set[int]:
    return set(connection.scalars(select(records.c.id).where(is_shortlisted)))


def _differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    old, new = load_record(before).to_json(), load_record(after).to_json()
    unread = QUALIFYING if _predates_qualifying_fields(before) else ()
    return {
        name: (old[name], new[name])
        for name in old
        if name not in _NOT_REPORTED and name not in unread and _differ(name, old[name], new[name])
    }


def _predates_qualifying_fields(fields: Mapping[str, Any]) -> bool:
    """Whether a record's main page was read before they existed, so that finding them is no news.

    Every page gives a language. A profile that has its card's has not been read again yet.
    """
    source = fields.get("found_by", {}).get("language")
    is_from_its_card = fields.get("kind") == "profile" and source == "repeated block"
    return is_from_its_card or fields.keys().isdisjoint(QUALIFYING)


def _differ(name: str, old: Any, new: Any) -> bool:
    if name == "custom":  # the user added or dropped the others
        return any(old[key] != new[key] for key in old.keys() & new.keys())
    return set(old) != set(new) if name in QUALIFYING and isinstance(old, list) else old != new
