"""People's decisions about providers: merges, splits, notes and the shortlist.

Each is logged against every record of the provider, so it follows the records into any other.
A merge or a split fixes groups of records. Automatic merging may add to such a group, but never
splits one and never joins two.
"""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, Connection, Row, Table, exists, select, update

from whodoes.catalog.decisions import ON_CONCEPTS, read_decisions
from whodoes.catalog.field_edits import PERSON
from whodoes.catalog.history import HistoryWriter
from whodoes.catalog.inheriting import inherit_edits
from whodoes.catalog.matches import reapply_decisions
from whodoes.catalog.records import rebuild_records
from whodoes.catalog.schema import decisions, matches, overruled_matches, overruled_records, records
from whodoes.catalog.sql import among
from whodoes.errors import Command, NotFoundError, UsageError
from whodoes.model import LIKELY

_later, _member = decisions.alias("later"), records.alias("member")

stands = ~decisions.c.undone & ~exists().where(
    _later.c.record_id == decisions.c.record_id,
    _later.c.verdict == decisions.c.verdict,
    _later.c.id > decisions.c.id,
    ~_later.c.undone,
)
"""A condition on `decisions`: it is its record's latest of that kind that is in force."""

is_shortlisted = records.c.provider_id.in_(
    select(_member.c.provider_id)
    .join_from(decisions, _member, _member.c.id == decisions.c.record_id)
    .where(decisions.c.verdict == "shortlist", decisions.c.subject == "yes", stands)
)
"""A condition on `records`: its provider is on the shortlist."""


def provider_of(connection: Connection, any_id: int) -> int:
    """Return the provider that an id stands for now, be it a record's or a former provider's."""
    for column in (records.c.id, records.c.provider_id) if 0 < any_id < 2**63 else ():
        row = connection.execute(select(records.c.provider_id).where(column == any_id)).first()
        if row:
            return int(row.provider_id or any_id)
    raise NotFoundError(
        "There is no provider or record %s. See %s for the ids.", any_id, Command("search")
    )


def members_of(connection: Connection, provider_id: int) -> list[int]:
    """Return the ids of its records, with those that have vanished."""
    members = select(records.c.id).where(records.c.provider_id == provider_id)
    return sorted(connection.scalars(members)) or [provider_id]


def merge_providers(log: HistoryWriter, ids: Collection[int]) -> int:
    """Make these one provider permanently. Return its id, which is the oldest of theirs."""
    connection = log.connection
    providers = sorted({provider_of(connection, any_id) for any_id in ids})
    if len(set(ids)) < 2:
        raise UsageError("Give the ids of at least two providers to merge.")
    members = {key: members_of(connection, key) for key in providers}
    first = members[providers[0]][0]
    log.step("merge", record_id=first, before=_named(*providers), after=_named(providers[0]))
    for key, its_records in members.items():
        _fix_group(log, its_records, key, providers[0])
    follow_decisions(connection, [key for its_records in members.values() for key in its_records])
    return providers[0]


def split_provider(log: HistoryWriter, record_ids: Collection[int]) -> tuple[int, int]:
    """Take records out of their provider permanently, as a provider of their own.

    Return the ids of what remains and of what was taken out. The older part keeps the id.
    """
    connection = log.connection
    providers = {provider_of(connection, record_id) for record_id in record_ids}
    if len(providers) != 1:
        raise UsageError(
            "Give records of one provider. See %s for their ids.", Command("provider show")
        )
    [provider_id] = providers
    members = members_of(connection, provider_id)
    taken = [record_id for record_id in members if record_id in record_ids]
    rest = [record_id for record_id in members if record_id not in record_ids]
    if not (taken and rest):
        raise UsageError(
            f"Provider {provider_id} has the records {', '.join(map(str, members[:20]))}. "
            "Name some of them, and leave at least one."
        )
    kept, new = (provider_id, taken[0]) if rest[0] < taken[0] else (rest[0], provider_id)
    log.step("split", record_id=members[0], before=_named(provider_id), after=_named(kept, new))
    _fix_group(log, rest, provider_id, kept)
    _fix_group(log, taken, provider_id, new)
    follow_decisions(connection, members)
    return kept, new


def set_note(log: HistoryWriter, any_id: int, note: str, *, old: str | None = None) -> None:
    """Replace a provider's note, which is `old`. An empty one removes it."""
    members = decidable(log.connection, provider_of(log.connection, any_id))
    log.step("note", record_id=members[0], before=[old] if old else [], after=[note] * bool(note))
    log.decide(members, "note", "", note or None)
    rebuild_if_doubtful(log.connection, members)


def set_shortlisted(log: HistoryWriter, any_id: int, shortlisted: bool) -> None:
    members = decidable(log.connection, provider_of(log.connection, any_id))
    answer = "yes" if shortlisted else "no"
    log.step("shortlist", answer, record_id=members[0])
    log.decide(members, "shortlist", answer)
    rebuild_if_doubtful(log.connection, members)


def decidable(connection: Connection, provider_id: int) -> list[int]:
    """Return the records that a decision about a provider is logged against.

    It would make a business of an undecided doubtful record, so those are spared unless all are so.
    """
    members = members_of(connection, provider_id)
    query = select(*records.c["id", "doubtful", "vanished"]).where(among(records.c.id, members))
    rows = connection.execute(query).all()
    doubtful = {row.id for row in rows if row.doubtful}
    if not doubtful or all(row.vanished for row in rows):
        return members
    decided = read_decisions(connection, doubtful)
    spared = {key for key in doubtful if key not in decided or decided[key].is_business is None}
    return [key for key in members if key not in spared]


def rebuild_if_doubtful(connection: Connection, record_ids: Collection[int]) -> None:
    doubtful = select(records.c.id).where(among(records.c.id, record_ids), records.c.doubtful)
    rebuild_records(connection, connection.scalars(doubtful).all(), None)


def follow_decisions(connection: Connection, record_ids: Collection[int]) -> None:
    """After records have changed providers, apply the decisions that now hold for those."""
    owners = select(_member.c.provider_id).where(among(_member.c.id, record_ids))
    members = select(records.c.id).where(records.c.provider_id.in_(owners))

    def decided_by(*verdicts: str) -> set[int]:
        theirs = decisions.c.verdict.in_(verdicts) & decisions.c.record_id.in_(members)
        on_record = _member.c.id == decisions.c.record_id
        chosen = select(_member.c.provider_id).join_from(decisions, _member, on_record)
        query = select(records.c.id).where(records.c.provider_id.in_(chosen.where(theirs)))
        return set(connection.scalars(query))

    def overruled_in(table: Table, *where: ColumnElement[bool]) -> set[int]:
        query = select(table.c.record_id).where(table.c.record_id.in_(members), *where)
        return set(connection.scalars(query))

    if connection.scalar(select(decisions.c.id).limit(1)) is None:
        return
    accepted = overruled_in(matches, matches.c.matcher == PERSON)
    reapply_decisions(
        connection, decided_by(*ON_CONCEPTS) | accepted | overruled_in(overruled_matches)
    )
    denied = overruled_in(overruled_records, overruled_records.c.probability >= LIKELY)
    rebuild_records(connection, decided_by("deny") | denied, None)
    inherit_edits(connection, owners)


def manual_groups(connection: Connection) -> Sequence[Row[int, int, str]]:
    """Return each record that a person placed, with its provider and the label of its group."""
    return connection.execute(
        select(records.c.id, records.c.provider_id, decisions.c.subject)
        .join_from(decisions, records, records.c.id == decisions.c.record_id)
        .where(decisions.c.verdict == "group", stands)
    ).all()


def _fix_group(log: HistoryWriter, members: Sequence[int], old: int, new: int) -> None:
    log.decide(members, "group", str(new), old)
    placed = update(records).where(among(records.c.id, members))
    log.connection.execute(placed.values(provider_id=new, to_locate=True))


def _named(*provider_ids: int) -> list[str]:
    return [f"provider {key}" for key in provider_ids]
