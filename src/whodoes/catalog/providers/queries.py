"""Reading providers back."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from operator import itemgetter

from sqlalchemy import ColumnElement, Connection, func, select

from whodoes.catalog.decisions import OWNER
from whodoes.catalog.entries import read_entries
from whodoes.catalog.providers.edits import provider_of, stands
from whodoes.catalog.providers.provider import Provider, assemble
from whodoes.catalog.schema import decisions, records
from whodoes.catalog.sql import among

_BATCH = 500


def read_providers(connection: Connection, ids: Sequence[int]) -> list[Provider]:
    """Return these providers in this order, each once.

    The id of any record stands for its provider, so an id that was merged away redirects.
    """
    owners = select(records.c.id, records.c.provider_id).where(among(records.c.id, ids))
    current = {row.id: row.provider_id for row in connection.execute(owners)}
    wanted = list(dict.fromkeys(current.get(key) or key for key in ids))
    waiting = [key for key, provider_id in current.items() if provider_id is None]
    belongs = among(records.c.provider_id, wanted)

    live = defaultdict(list, {key: [key] for key in waiting})
    vanished: dict[int, list[int]] = defaultdict(list)
    members = select(*records.c["id", "provider_id", "vanished"]).where(belongs)
    for row in connection.execute(members.order_by(records.c.id)):
        (vanished if row.vanished else live)[row.provider_id].append(row.id)
    shown = {key: found for key in wanted if (found := live[key] or vanished[key])}
    record_ids = [record_id for found in shown.values() for record_id in found]
    entries = {entry.id: entry for entry in read_entries(connection, record_ids)}
    notes, shortlist = _notes_and_shortlist(connection, belongs)
    return [
        assemble(key, [entries[member] for member in found], notes.get(key), key in shortlist)
        for key, found in shown.items()
    ]


def read_provider(connection: Connection, any_id: int) -> Provider:
    return read_providers(connection, [provider_of(connection, any_id)])[0]


def providers_where(
    connection: Connection, condition: ColumnElement[bool]
) -> Iterator[tuple[Provider, set[int]]]:
    """Yield providers by id, each with those of its records that meet a condition, if any do."""
    chosen = select(OWNER, records.c.id).where(condition).order_by(OWNER)
    rows = connection.execute(chosen.execution_options(yield_per=_BATCH))
    groups = ((key, {row.id for row in group}) for key, group in groupby(rows, itemgetter(0)))
    while batch := dict(islice(groups, _BATCH)):
        for provider in read_providers(connection, list(batch)):
            yield provider, batch[provider.id]


def count_providers(connection: Connection, condition: ColumnElement[bool]) -> int:
    return connection.execute(select(func.count(OWNER.distinct())).where(condition)).scalar_one()


def _notes_and_shortlist(
    connection: Connection, belongs: ColumnElement[bool]
) -> tuple[dict[int, str], set[int]]:
    """Return the notes and the shortlist. Providers that became one keep all their notes."""
    notes: dict[int, dict[str, None]] = defaultdict(dict)
    shortlist = set()
    for row in connection.execute(
        select(records.c.provider_id, *decisions.c["verdict", "subject", "value"])
        .join_from(records, decisions, records.c.id == decisions.c.record_id)
        .where(belongs, decisions.c.verdict.in_(("note", "shortlist")), stands)
        .order_by(decisions.c.id)
    ):
        if row.verdict == "note" and row.value:
            notes[row.provider_id][row.value] = None
        elif row.subject == "yes":
            shortlist.add(row.provider_id)
    return {key: " | ".join(texts) for key, texts in notes.items()}, shortlist
