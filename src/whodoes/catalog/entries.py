"""Reading records back, with their ids and matches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, exists, func, select

from whodoes.catalog.schema import concepts, matches, records, sites
from whodoes.catalog.serialization import load_record
from whodoes.catalog.sql import among
from whodoes.errors import Command, NotFoundError
from whodoes.model import Match, Record

_BATCH = 500

is_live = ~records.c.vanished
is_doubtful = records.c.doubtful & (records.c.probability >= 0.05)
"""Less probable records are kept, since their site may be judged anew. Only a name finds them."""
is_matched = and_(is_live, ~records.c.closed, exists().where(matches.c.record_id == records.c.id))
MAIN_FIRST = matches.c.rank.desc(), matches.c.score.desc(), matches.c.concept_id
"""The order of a record's matches, as `main_first` gives it."""


@dataclass(frozen=True, slots=True)
class Entry:
    """A record in a catalog."""

    id: int
    site: str
    record: Record
    matches: tuple[Match, ...]
    """The main activity first."""
    provider_id: int | None = None
    """None until the record has been merged."""

    def to_json(self) -> dict[str, Any]:
        found = [match.to_json() | {"matcher": match.matcher} for match in self.matches]
        place = {"site": self.site, "provider_id": self.provider_id}
        return {"id": self.id, **self.record.to_json(), **place, "concepts": found}


def read_entries(connection: Connection, ids: Sequence[int]) -> list[Entry]:
    """Return the records with these ids, in this order."""
    matched = defaultdict(list)
    for row in connection.execute(
        select(matches, concepts.c.label)
        .join(concepts, and_(concepts.c.id == matches.c.concept_id, ~concepts.c.background))
        .where(among(matches.c.record_id, ids))
        .order_by(*MAIN_FIRST)
    ):
        match = Match(
            row.concept_id, row.label, row.score, row.matcher, row.evidence, rank=row.rank
        )
        matched[row.record_id].append(match)
    query = select(
        *records.c["id", "fields", "provider_id", "probability"], sites.c.name
    ).join_from(records, sites)
    found = {
        row.id: Entry(
            row.id,
            row.name,
            load_record({**row.fields, "probability": row.probability}),
            tuple(matched[row.id]),
            row.provider_id,
        )
        for row in connection.execute(query.where(among(records.c.id, ids)))
    }
    return [found[record_id] for record_id in ids if record_id in found]


def read_entry(connection: Connection, record_id: int) -> Entry:
    if not 0 < record_id < 2**63 or not (found := read_entries(connection, [record_id])):
        raise NotFoundError(
            "There is no record %s. See %s for the ids.", record_id, Command("search")
        )
    return found[0]


def entries_where(connection: Connection, condition: ColumnElement[bool]) -> Iterator[Entry]:
    """Yield the records that meet a condition, by id, in constant memory."""
    query = select(records.c.id).where(condition).order_by(records.c.id).limit(_BATCH)
    after = 0
    while ids := connection.scalars(query.where(records.c.id > after)).all():
        yield from read_entries(connection, ids)
        after = ids[-1]


def count_where(connection: Connection, condition: ColumnElement[bool]) -> int:
    return connection.execute(
        select(func.count()).select_from(records).where(condition)
    ).scalar_one()
