"""People's decisions about providers: merges, splits, notes and the shortlist.

Each is logged against every record of the provider, so it follows the records into any other.
A merge or a split fixes groups of records. Automatic merging may add to such a group, but never
splits one and never joins two.
"""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, Row, exists, insert, select, update

from whodoes.catalog.decisions import Verdict
from whodoes.catalog.opinions import discard_shared
from whodoes.catalog.records import rebuild_records
from whodoes.catalog.schema import decisions, records
from whodoes.catalog.sql import Now, among
from whodoes.errors import Command, NotFoundError, UsageError

_later, _member = decisions.alias("later"), records.alias("member")

stands = ~exists().where(
    _later.c.record_id == decisions.c.record_id,
    _later.c.verdict == decisions.c.verdict,
    _later.c.id > decisions.c.id,
)
"""A condition on `decisions`: it is its record's latest of that kind."""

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


def merge_providers(connection: Connection, ids: Collection[int]) -> int:
    """Make these one provider permanently. Return its id, which is the oldest of theirs."""
    providers = sorted({provider_of(connection, any_id) for any_id in ids})
    if len(set(ids)) < 2:
        raise UsageError("Give the ids of at least two providers to merge.")
    members = [record_id for key in providers for record_id in members_of(connection, key)]
    _fix_group(connection, members, providers[0])
    return providers[0]


def split_provider(connection: Connection, record_ids: Collection[int]) -> tuple[int, int]:
    """Take records out of their provider permanently, as a provider of their own.

    Return the ids of what remains and of what was taken out. The older part keeps the id.
    """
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
    _fix_group(connection, rest, kept)
    _fix_group(connection, taken, new)
    discard_shared(connection, rest, taken)
    return kept, new


def set_note(connection: Connection, any_id: int, note: str) -> int:
    """Replace a provider's note; an empty one removes it. Return the provider's id."""
    provider_id = provider_of(connection, any_id)
    _log_for_provider(connection, provider_id, "note", "", note.strip() or None)
    return provider_id


def set_shortlisted(connection: Connection, any_id: int, shortlisted: bool) -> int:
    provider_id = provider_of(connection, any_id)
    answer = "yes" if shortlisted else "no"
    _log_for_provider(connection, provider_id, "shortlist", answer)
    return provider_id


def manual_groups(connection: Connection) -> Sequence[Row[int, int, str]]:
    """Return each record that a person placed, with its provider and the label of its group."""
    return connection.execute(
        select(records.c.id, records.c.provider_id, decisions.c.subject)
        .join_from(decisions, records, records.c.id == decisions.c.record_id)
        .where(decisions.c.verdict == "group", stands)
    ).all()


def _fix_group(connection: Connection, members: Sequence[int], provider_id: int) -> None:
    _log(connection, members, "group", str(provider_id))
    placed = update(records).where(among(records.c.id, members))
    connection.execute(placed.values(provider_id=provider_id))


def _log_for_provider(
    connection: Connection, provider_id: int, verdict: Verdict, subject: str, value: Any = None
) -> None:
    """A decision makes a record a business, so it spares doubtful ones unless all are doubtful."""
    members = members_of(connection, provider_id)
    query = select(records.c.id).where(among(records.c.id, members), ~records.c.doubtful)
    sure = connection.scalars(query.order_by(records.c.id)).all()
    _log(connection, sure or members, verdict, subject, value)
    if not sure:
        rebuild_records(connection, members, None)


def _log(
    connection: Connection,
    members: Sequence[int],
    verdict: Verdict,
    subject: str,
    value: Any = None,
) -> None:
    said = insert(decisions).values(made_at=Now(), verdict=verdict, subject=subject, value=value)
    connection.execute(said, [{"record_id": record_id} for record_id in members])
