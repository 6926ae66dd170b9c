"""Passing a corrected contact or address on to the records that join its provider later.

Another site often repeats a wrong value. If its record gives that value for the same branch, it
gets a copy of the edit, under the same step. The copy goes when the two records part.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, Select, delete, insert, select, update

from whodoes.catalog.decisions import ON_FIELDS, FieldEdit, source_of
from whodoes.catalog.field_edits import PER_OFFICE, Premises, edited, edited_premises
from whodoes.catalog.records import rebuild_records, uncorrected
from whodoes.catalog.schema import decisions, records
from whodoes.catalog.serialization import dump, load_record
from whodoes.catalog.sql import among
from whodoes.model import Address, Record
from whodoes.providers.contacts import same_phone, share_a_phone
from whodoes.providers.places import same_address

INHERITED = ("address", "phones", "faxes", "emails")
"""The fields of which a provider shows every record's value. Of the others, a person's wins."""


def inherit_edits(connection: Connection, provider_ids: Select[Any]) -> None:
    """Bring the copies of edits up to date for these providers, and rebuild what that changes."""
    logs = defaultdict(list)
    for row in connection.execute(
        select(decisions, records.c.provider_id)
        .join_from(decisions, records, records.c.id == decisions.c.record_id)
        .where(records.c.provider_id.in_(provider_ids), decisions.c.verdict.in_(ON_FIELDS))
        .where(decisions.c.subject.in_(INHERITED))
        .order_by(decisions.c.id)
    ):
        logs[row.provider_id].append(row)
    changed = {key for owner, log in logs.items() for key in _update(connection, owner, log)}
    if changed:
        queued = select(records.c.id).where(among(records.c.id, changed), records.c.to_classify)
        classified = among(records.c.id, changed.difference(connection.scalars(queued)))
        rebuild_records(connection, changed, None)
        connection.execute(update(records).where(classified).values(to_classify=False))


def copy_decision(connection: Connection, row: Row[Any], record_id: int, value: Any) -> None:
    """Log a decision against another record, under the same step."""
    same = {name: getattr(row, name) for name in ("made_at", "verdict", "subject", "step_id")}
    connection.execute(insert(decisions).values(record_id=record_id, value=value, **same))


def _update(connection: Connection, provider_id: int, log: Sequence[Row[Any]]) -> Iterator[int]:
    """Yield the records that have gained or lost a copy."""
    query = select(*records.c["id", "fields", "vanished"])
    members = connection.execute(query.where(records.c.provider_id == provider_id)).all()
    ids = {member.id for member in members}
    parted = [row for row in log if source_of(row) not in (None, *ids)]
    if parted:
        connection.execute(delete(decisions).where(among(decisions.c.id, (x.id for x in parted))))
        yield from (row.record_id for row in parted)
        log = [row for row in log if row not in parted]

    named = {(row.step_id, row.record_id) for row in log}
    due = [
        (row, member.id)
        for row in log
        if row.verdict == "edit" and not row.undone and not source_of(row)
        for member in members
        if not member.vanished
        and (row.step_id, member.id) not in named
        and member.id not in row.value["members"]
    ]
    if not due:
        return
    shown = {member.id: load_record(member.fields) for member in members}
    found = shown | uncorrected(connection, ids)
    edits = defaultdict(list)
    for row in log:
        if not row.undone:
            edits[row.record_id].append(FieldEdit(row.verdict, row.subject, row.value))
    for row, key in due:
        seen = [shown[other] for other in row.value["members"] if other in shown]
        theirs = [found[row.record_id].address, shown[row.record_id].address]
        for value in _copies(row.subject, row.value, theirs, seen, found[key], edits[key]):
            copy_decision(connection, row, key, value | {"source": row.record_id})
            edits[key].append(FieldEdit("edit", row.subject, value))
            yield key


def _copies(
    name: str,
    edit: Mapping[str, Any],
    addresses: Sequence[Address | None],
    seen: Sequence[Record],
    found: Record,
    earlier: Sequence[FieldEdit],
) -> list[dict[str, Any]]:
    """Return what an edit comes to for another record, which its site gives as `found`.

    `addresses` are those of the edited record, and `seen` the provider's records at the time.
    """
    if name in PER_OFFICE:
        office = edit["office"]
        origin = office["address"] and Address(**office["address"])
        addresses = [origin, *addresses] if office["is_head"] else [origin]
    places = edited_premises(found, earlier)
    if name == "address":
        return [
            {"address": edit["address"], "replaced": dump(place.address), "office": place.origin}
            for place in places
            if edit["replaced"]
            and place.address
            and same_address(Address(**edit["replaced"]), place.address)
            and share_a_phone(office["phones"], _phones(place)) is not False
        ]

    def is_in(value: str, values: Collection[str]) -> bool:
        return value in values or (name != "emails" and any(same_phone(value, x) for x in values))

    removed = [value for value in edit["old"] if not is_in(value, edit["new"])]
    added = [value for value in edit["new"] if value not in edit["old"]]
    kept = [value for record in seen for value in getattr(record, name)]
    copies = []
    for place in places if name == "phones" else places[:1]:
        old = place.phones if name == "phones" else getattr(edited(found, earlier), name)
        verdicts = {same_address(address, place.address) for address in addresses}
        if False in verdicts and True not in verdicts:
            continue
        # With no address to go by, a value that another branch still has may be that branch's.
        wrong = [x for x in old if is_in(x, removed) and (True in verdicts or not is_in(x, kept))]
        if wrong:
            new = dict.fromkeys(x for value in old for x in (added if value in wrong else [value]))
            copy: dict[str, Any] = {"old": list(old), "new": list(new)}
            copies.append(copy | {"office": place.origin} if name == "phones" else copy)
    return copies


def _phones(place: Premises) -> list[str]:
    """Return a place's phones, with those that its site gives and a person has replaced."""
    return [*place.phones, *(place.origin or {}).get("phones", ())]
