"""A step of format 2: the history, and format 1 decisions as their authors meant them.

Format 1 logged one row for each concept that a command accepted or rejected, and nothing of the
command. The rows of one command were written within moments, and their pattern tells which it was:

- Rejections and then acceptances were a reassignment, and mean "only these".
- "Belongs nowhere" rejected the record's matches and its three best leaves: "nothing fits".
- Any other row means what it says.

They hold for the whole provider, unless that would take a match from a record that was not named.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from whodoes.catalog.decisions import ConceptDecisions, read_decisions
from whodoes.catalog.field_edits import PERSON
from whodoes.catalog.matches import reapply_decisions
from whodoes.catalog.merging import merge
from whodoes.catalog.schema import (
    concepts,
    decisions,
    history,
    matches,
    overruled_records,
    records,
    sightings,
)
from whodoes.catalog.serialization import dump, load_record
from whodoes.extract.values.places import parse_address
from whodoes.model import FIELDS

_RANKED = 3
_MOMENT = 0.25
"""In seconds. Rows that are further apart are of two commands."""
_ON_CONCEPTS = ("accept", "reject")

_Rows = Sequence[sa.Row[Any]]


def upgrade_decisions(connection: sa.Connection) -> None:
    known = connection.execute(sa.select(concepts).where(~concepts.c.background)).all()
    labels = {row.id: row.label for row in known}
    leaves = labels.keys() - {parent for row in known for parent in row.fields.get("parents", ())}
    rows = connection.execute(
        sa.select(decisions, *records.c["provider_id", "ranking"])
        .outerjoin_from(decisions, records, records.c.id == decisions.c.record_id)
        .order_by(decisions.c.id)
    ).all()
    for command in _commands(rows):
        _add_steps(connection, command, labels, len(leaves))
    _keep_uncorrected(connection, rows)
    _apply_to_providers(connection, rows)


def _commands(rows: _Rows) -> Iterator[_Rows]:
    command: list[sa.Row[Any]] = []
    for row in rows:
        if command and not _goes_on(command, row):
            yield command
            command = []
        command.append(row)
    if command:
        yield command


def _goes_on(command: _Rows, row: sa.Row[Any]) -> bool:
    last = command[-1]
    if row.made_at - last.made_at > _MOMENT:
        return False
    if row.verdict in _ON_CONCEPTS:
        is_in_order = last.verdict in ("reject", row.verdict)
        is_new = all(row.subject != other.subject for other in command)
        return is_in_order and is_new and row.record_id == last.record_id
    is_alike = row.verdict == last.verdict and row.provider_id == last.provider_id
    is_new = all(row.record_id != other.record_id for other in command)
    return is_new and (
        (is_alike and (row.subject, row.value) == (last.subject, last.value))
        or row.verdict == last.verdict == "group"
    )


def _add_steps(
    connection: sa.Connection, command: _Rows, labels: dict[str, str], leaves: int
) -> None:
    def add(rows: _Rows, kind: str, subject: str = "", **texts: Sequence[str]) -> None:
        first, values = rows[0], {name: list(each) or None for name, each in texts.items()}
        step = {"made_at": first.made_at, "record_id": first.record_id, "subject": subject}
        added = sa.insert(history).values(kind=kind, **step, **values).returning(history.c.id)
        theirs = sa.update(decisions).where(decisions.c.id.in_([row.id for row in rows]))
        connection.execute(theirs.values(step_id=connection.execute(added).scalar_one()))
        if kind == "only":
            rejections = theirs.where(decisions.c.verdict == "reject")
            connection.execute(rejections.values(verdict="only", subject=""))

    first = command[0]
    if first.verdict in _ON_CONCEPTS:
        accepted, rejected = (
            [labels.get(row.subject, row.subject) for row in command if row.verdict == verdict]
            for verdict in _ON_CONCEPTS
        )
        offered = min(max(2, len(first.ranking or ()) or _RANKED), _RANKED, leaves)
        if rejected and (accepted or len(rejected) >= offered):
            add(command, "only", before=rejected * bool(accepted), after=accepted)
        elif rejected:
            add(command, "reject", before=rejected)
        else:
            add(command, "accept", after=accepted)
    elif first.verdict == "correct":
        value = first.value["text"] if isinstance(first.value, dict) else first.value
        texts = value if isinstance(value, list) else [value] * bool(value)
        add(command, "edit", FIELDS[first.subject].key, after=texts)
    elif first.verdict == "group":
        groups = sorted({int(row.subject) for row in command})
        add(command, "split" if groups[1:] else "merge", after=[f"provider {n}" for n in groups])
    else:
        add(command, first.verdict, first.subject, after=[first.value] * bool(first.value))


def _keep_uncorrected(connection: sa.Connection, rows: _Rows) -> None:
    """Store what the sites said of corrected records, and read the parts of typed addresses."""
    corrections = [row for row in rows if row.verdict == "correct"]
    for record_id in sorted({row.record_id for row in corrections}):
        query = sa.select(sightings).where(sightings.c.record_id == record_id)
        seen = connection.execute(query.order_by(sightings.c.page_id)).all()
        if shown := [row for row in seen if not row.gone] or seen:
            fields = dump(merge([load_record(row.fields) for row in shown]))
            connection.execute(
                sa.insert(overruled_records).values(record_id=record_id, fields=fields)
            )
    for row in corrections:
        if row.subject == "address" and row.value and row.value.keys() == {"text"}:
            address = dump(parse_address(row.value["text"])) | row.value
            connection.execute(
                sa.update(decisions).where(decisions.c.id == row.id).values(value=address)
            )
            it = records.c.id == row.record_id
            fields = connection.scalar(sa.select(records.c.fields).where(it))
            if fields and fields.get("address") == row.value:
                read = {"fields": fields | {"address": address}, "to_index": True}
                connection.execute(sa.update(records).where(it).values(read))


def _apply_to_providers(connection: sa.Connection, rows: _Rows) -> None:
    by_provider = defaultdict(list)
    for row in rows:
        if row.verdict in _ON_CONCEPTS:
            by_provider[row.provider_id or row.record_id].append(row)
    for provider_id, said in by_provider.items():
        belongs = (records.c.provider_id == provider_id) | (records.c.id == said[0].record_id)
        members = connection.scalars(sa.select(records.c.id).where(belongs)).all()
        rejecting = {row.record_id for row in said if row.verdict == "reject"}
        decided = read_decisions(connection, members)
        standing = sa.select(matches).join(records).where(belongs, ~records.c.vanished)
        if any(
            _is_lost(match, decided[match.record_id].concepts)
            for match in connection.execute(standing)
            if match.record_id in decided
            and (match.record_id not in rejecting or match.matcher == PERSON)
        ):
            theirs = decisions.c.id.in_([row.id for row in said])
            connection.execute(sa.update(decisions).where(theirs).values(local=True))
        reapply_decisions(connection, members)


def _is_lost(match: sa.Row[Any], said: ConceptDecisions) -> bool:
    is_shut_out = said.complete and match.concept_id not in said.accepted
    return is_shut_out or match.concept_id in said.rejected
