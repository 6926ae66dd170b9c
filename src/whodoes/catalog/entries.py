"""Reading records back, with their ids and matches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, exists, func, select

from whodoes.catalog.digests import key_of
from whodoes.catalog.schema import concepts, matches, positions, records, sites
from whodoes.catalog.serialization import load_record
from whodoes.catalog.sql import among
from whodoes.errors import Command, NotFoundError
from whodoes.model import Match, Record
from whodoes.model.position import Distance, Position, distance_json, given_position, position_json

_BATCH = 500

is_live = ~records.c.vanished
is_doubtful = records.c.doubtful & (records.c.probability >= 0.05)
"""Less probable records are kept, since their site may be judged anew. Only a name finds them."""
is_unclassified = records.c.to_classify & (~records.c.doubtful | is_doubtful)
"""Less probable ones keep their provisional matches, and stay queued until they are listed."""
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
    positions: tuple[Position | None, ...] = ()
    """Those of its offices, as far as they are known."""
    position: Position | None = None
    """That of the address in `record`: its own coordinates, or else its town's."""
    distance: Distance | None = None
    """Set by a search near a place."""

    def position_of(self, office: int) -> Position | None:
        return self.positions[office] if office < len(self.positions) else None

    def to_json(self) -> dict[str, Any]:
        found = [match.to_json() | {"matcher": match.matcher} for match in self.matches]
        place = {"site": self.site, "provider_id": self.provider_id}
        where = position_json(self.position) | distance_json(self.distance)
        return {"id": self.id, **self.record.to_json(), **where, **place, "concepts": found}


def position_basis(record: Record) -> int:
    """Return a digest that tells whether stored positions are those of an earlier address."""
    addresses = record.address, *(office.address for office in record.offices)
    return key_of(ascii((addresses, record.latitude, record.longitude)))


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
    placed: dict[int, dict[int, Position]] = defaultdict(dict)
    stored = select(positions).where(among(positions.c.record_id, ids))
    bases = {}
    for key, office, *position, basis in connection.execute(stored):
        placed[key][office], bases[key] = Position(*position), basis
    query = select(
        *records.c["id", "fields", "provider_id", "probability", "to_locate"], sites.c.name
    ).join_from(records, sites)
    found = {}
    for row in connection.execute(query.where(among(records.c.id, ids))):
        record = load_record({**row.fields, "probability": row.probability})
        is_outdated = row.to_locate and bases.get(row.id) != position_basis(record)
        own = {0: given_position(record)} if is_outdated else placed[row.id]
        at = tuple(map(own.get, range(max(own, default=0) + 1)))
        found[row.id] = Entry(
            row.id, row.name, record, tuple(matched[row.id]), row.provider_id, at, at[0]
        )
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
