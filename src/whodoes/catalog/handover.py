"""Keeping what people said of a provider when only some of its records are deleted.

A decision is logged against the records that a provider had at the time. Those that joined later
only inherit it, so one of them takes over the log of the records that go.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, select, update

from whodoes.catalog.decisions import ON_CONCEPTS, ON_FIELDS, FieldEdit, read_decisions, source_of
from whodoes.catalog.field_edits import PER_OFFICE, edited, edited_premises
from whodoes.catalog.inheriting import INHERITED, copy_decision
from whodoes.catalog.matches import reapply_decisions
from whodoes.catalog.providers.edits import stands
from whodoes.catalog.records import rebuild_records, uncorrected
from whodoes.catalog.schema import decisions, history, records
from whodoes.catalog.serialization import load_record
from whodoes.catalog.sql import among
from whodoes.model import FIELDS, Address, Record
from whodoes.providers.places import same_address

_Rows = Sequence[Row[Any]]


def hand_over_decisions(connection: Connection, ids: Collection[int]) -> None:
    """Pass the decisions on these records, which are about to go, to their providers' others."""
    decided = select(records.c.provider_id).where(
        among(records.c.id, ids), records.c.id.in_(select(decisions.c.record_id))
    )
    query = select(records).where(records.c.provider_id.in_(decided))
    by_provider = defaultdict(list)
    for row in connection.execute(query.order_by(*records.c["doubtful", "vanished", "id"])).all():
        by_provider[row.provider_id].append(row)
    going = set(ids)
    for members in by_provider.values():
        if staying := [member for member in members if member.id not in going]:
            _hand_over(connection, [member.id for member in members if member.id in going], staying)


def _hand_over(connection: Connection, gone: Sequence[int], staying: _Rows) -> None:
    heir, others = staying[0], [member.id for member in staying]
    said = read_decisions(connection, [heir.id]).get(heir.id)
    is_business = said.is_business if said else None
    if heir.doubtful and is_business is None:
        return  # the decisions would make a business of it
    everyone = among(decisions.c.record_id, [*gone, *others])
    query = select(decisions).where(everyone, ~decisions.c.local).order_by(decisions.c.id)
    log, standing = connection.execute(query).all(), connection.execute(query.where(stands)).all()
    own = [row for row in log if row.record_id == heir.id]

    moved = [*ON_CONCEPTS, "note", "shortlist"]
    if is_business is False and not any(row.verdict == "deny" for row in own):
        moved += ["confirm", "deny"]
    if not any(row.verdict == "group" for row in own):
        moved += ["group"]
    _move(connection, [x for x in log if x.record_id in gone and x.verdict in moved], heir.id, own)
    _repeat_notes(connection, standing, heir.id, everyone)
    if said:  # in one log, "only these" also ends what was accepted for the other record
        now = read_decisions(connection, [heir.id]).get(heir.id)
        lost = set(said.concepts.accepted).difference(now.concepts.accepted if now else ())
        latest = {(row.verdict, row.subject): row for row in log if not row.undone}
        for concept in (concept for concept in said.concepts.accepted if concept in lost):
            for verdict in ("accept", "main")[: 1 + (concept == said.concepts.main)]:
                if row := latest.get((verdict, concept)):
                    copy_decision(connection, row, heir.id, row.value)
    reapply_decisions(connection, others)
    if _keep_typed_values(connection, log, gone, staying):
        rebuild_records(connection, others, None)


def _move(connection: Connection, rows: _Rows, heir: int, own: _Rows) -> None:
    """Give the heir each of these decisions once. They keep their ids, and so their order."""
    had = {(row.step_id, row.verdict, row.subject) for row in own}
    new = {
        key: row.id for row in rows if (key := (row.step_id, row.verdict, row.subject)) not in had
    }
    moved = among(decisions.c.id, new.values())
    connection.execute(update(decisions).where(moved).values(record_id=heir))
    connection.execute(delete(decisions).where(among(decisions.c.id, (x.id for x in rows)), ~moved))
    steps = among(history.c.id, {row.step_id for row in rows})
    named = among(history.c.record_id, {row.record_id for row in rows})
    connection.execute(update(history).where(steps, named).values(record_id=heir))


def _repeat_notes(connection: Connection, stood: _Rows, heir: int, everyone: Any) -> None:
    """Say again what a later note or word on the shortlist now hides in the heir's log."""
    now = connection.execute(select(decisions).where(everyone, stands)).all()
    listed = [row for row in stood if (row.verdict, row.subject) == ("shortlist", "yes")]
    if listed and not any((row.verdict, row.subject) == ("shortlist", "yes") for row in now):
        copy_decision(connection, listed[-1], heir, None)
    notes = [row for row in stood if row.verdict == "note" and row.value]
    elsewhere = {row.value for row in now if row.verdict == "note" and row.record_id != heir}
    if {row.value for row in notes} - {row.value for row in now if row.verdict == "note"}:
        texts = dict.fromkeys(row.value for row in notes if row.value not in elsewhere)
        copy_decision(connection, notes[-1], heir, " | ".join(texts))


def _keep_typed_values(
    connection: Connection, log: _Rows, gone: Sequence[int], staying: _Rows
) -> bool:
    """Copy the values that people typed, but none that the site gave. Return whether any was."""
    edits = [row for row in log if row.verdict in ON_FIELDS]
    for row in edits:
        if source_of(row) in gone:  # the copy now stands by itself
            value = row.value | {"source": None, "members": [member.id for member in staying]}
            connection.execute(
                update(decisions).where(decisions.c.id == row.id).values(value=value)
            )
    steps = select(*history.c["id", "detail"]).where(
        among(history.c.id, (x.step_id for x in edits))
    )
    spared = {key for key, detail in connection.execute(steps) if detail and detail.get("is_same")}
    spared.update(row.step_id for row in edits if row.record_id not in gone)
    ids = [member.id for member in staying if member.vanished == staying[0].vanished]
    found = {member.id: load_record(member.fields) for member in staying if member.id in ids}
    found |= uncorrected(connection, ids)
    query = select(*records.c["id", "fields"]).where(among(records.c.id, gone))
    addresses = {key: load_record(fields).address for key, fields in connection.execute(query)}
    has_copied = False
    for row in edits:
        if row.undone or row.step_id in spared:
            continue
        if row.verdict == "edit":
            if not _add_values(connection, row, addresses[row.record_id], found):
                continue
        elif row.subject in PER_OFFICE or FIELDS[row.subject].many:
            continue  # format 1 gave a whole list, with the site's values in it
        elif any(x.subject == row.subject and x.record_id in ids and not x.undone for x in edits):
            continue
        else:
            copy_decision(connection, row, ids[0], row.value)
        spared.add(row.step_id)
        has_copied = True
    return has_copied


def _add_values(
    connection: Connection, row: Row[Any], address: Address | None, found: dict[int, Record]
) -> bool:
    """Apply a list's edit to the first record of the same branch. Return whether there is one."""
    name, edit = row.subject, row.value
    if name == "address":
        return False
    if name == "phones" and not edit["office"]["is_head"]:
        address = edit["office"]["address"] and Address(**edit["office"]["address"])
    decided = read_decisions(connection, found)
    for key, record in found.items():
        earlier: Sequence[FieldEdit] = decided[key].edits if key in decided else ()
        value: dict[str, Any] = {"members": list(found)} if name in INHERITED else {}
        old = getattr(edited(record, earlier), name)
        if name == "phones":
            places = edited_premises(record, earlier)
            there = [x for x in places if same_address(address, x.address) is not False]
            if not there:
                continue
            old, value["office"] = there[0].phones, there[0].origin
        kept = [x for x in old if x in edit["new"] or x not in edit["old"]]
        new = list(dict.fromkeys([*kept, *(x for x in edit["new"] if x not in edit["old"])]))
        if new != list(old):
            copy_decision(connection, row, key, value | {"old": list(old), "new": new})
        return True
    return False
