"""The stage that gives each office of a new or changed record its position.

That is the record's own coordinates, or else its town's. Sites are located apart from each other,
so workers can divide them. Then the records of a provider are aligned: they get the best position
of each branch, so that a search and the row that it shows agree.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from sqlalchemy import Connection, delete, exists, select, update

from whodoes.catalog import Catalog, Entry
from whodoes.catalog.entries import count_where, is_live, position_basis, read_entries
from whodoes.catalog.field_edits import PERSON, premises_of
from whodoes.catalog.providers.provider import branches_of
from whodoes.catalog.records import uncorrected
from whodoes.catalog.schema import positions, records
from whodoes.catalog.shards import outdate_shards
from whodoes.catalog.shares import WHOLE, Share
from whodoes.catalog.sql import among, insert_rows
from whodoes.geo import Circle, km_between
from whodoes.geo.clues import Clues
from whodoes.geo.geocoding import Placed, geocode, needs_neighbours
from whodoes.model import Record
from whodoes.model.position import Position, given_position
from whodoes.providers.places import same_address

BATCH = 2000
NEIGHBOURS = 300
"""An address that is in doubt is compared with at least this many of its site's, if it has them."""
_SAME_TOWN_KM = 25

_is_invented = ContextVar("is_invented", default=False)
_STATE = select(*records.c["id", "revision", "provider_id", "site_id"])
_QUEUED = (  # site by site, so that an address meets its neighbours in its own batch
    _STATE.where(records.c.to_locate).order_by(*records.c["site_id", "id"])
)
_other = records.alias()
_sibling = exists().where(
    _other.c.provider_id == records.c.provider_id, _other.c.id != records.c.id
)
_TO_ALIGN = select(*records.c["id", "provider_id"]).where(records.c.to_align).limit(BATCH)

Found = dict[int, list[Position | None]]
"""By record id, a position for each of its offices."""


@contextmanager
def invented_addresses() -> Iterator[None]:
    """Within the block, only coordinates give a position, and the gazetteer is not needed."""
    token = _is_invented.set(True)
    try:
        yield
    finally:
        _is_invented.reset(token)


def update_positions(catalog: Catalog) -> None:
    """Work through the queues. With nothing queued, it takes no lock and writes nothing."""
    while queue_siblings(catalog):
        for _ in locate_records(catalog):
            pass
        while _align_batch(catalog):
            pass


def queue_siblings(catalog: Catalog) -> bool:
    """Queue the other records of the queued ones' providers. Return whether any record waits.

    Their positions may be those that a record gave them before it changed.
    """
    queues = [select(_other.c.provider_id).where(x) for x in _other.c["to_locate", "to_align"]]
    with catalog.reading() as connection:
        if not any(connection.execute(queue.limit(1)).first() for queue in queues):
            return False
    with catalog.writing() as connection:
        for queue in queues:
            done = records.c.provider_id.in_(queue), ~records.c.to_locate, ~records.c.to_align
            connection.execute(update(records).where(*done).values(to_locate=True))
    return True


def count_unlocated(connection: Connection) -> int:
    return count_where(connection, records.c.to_locate)


def locate_records(catalog: Catalog, share: Share = WHOLE) -> Iterator[None]:
    """Locate the queued records of a share of the sites, and yield after each batch."""
    queued, first_site = _QUEUED.where(share.has(records.c.site_id)).limit(BATCH), 0
    while True:
        # The gazetteer may have to be built first, which must not hold up other writers.
        with catalog.reading() as connection:
            states = connection.execute(queued.where(records.c.site_id >= first_site)).all()
            if not states:
                return
            first_site, last_site = states[0].site_id, states[-1].site_id
            if len(states) == BATCH and first_site != last_site:
                # Where a site is cut must not depend on which others are in the share.
                states = [state for state in states if state.site_id != last_site]
            before = {state.id: state for state in states}
            entries = read_entries(connection, list(before))
            found = _locate(connection, entries, {state.id: state.site_id for state in states})
            bases = {entry.id: position_basis(entry.record) for entry in entries}
        with catalog.writing() as connection:
            now = connection.execute(_STATE.where(among(records.c.id, found)))
            same = [state.id for state in now if before.get(state.id, state) == state]
            _store(connection, {key: found[key] for key in same}, bases)
            done = update(records).where(among(records.c.id, before.keys() & same))
            connection.execute(done.values(to_locate=False, to_align=_sibling))
        yield


def records_within(
    connection: Connection, circle: Circle, ids: Collection[int] | None = None
) -> set[int]:
    """Return the records, or those of some, that have an office in a circle."""
    query = select(*positions.c["record_id", "latitude", "longitude"])
    if ids is not None:
        query = query.where(among(positions.c.record_id, ids))
    return {
        row.record_id
        for west, south, east, north in circle.boxes
        for row in connection.execute(
            query.where(
                positions.c.latitude.between(south, north),
                positions.c.longitude.between(west, east),
            )
        )
        if row in circle
    }


def _locate(connection: Connection, entries: Sequence[Entry], sites: Mapping[int, int]) -> Found:
    """Return these records' positions, and any that they help others of their sites to."""
    moved = _moved(connection, entries)
    by_list = defaultdict(list)
    for entry in entries:
        by_list[sites[entry.id], _file_of(entry)].append(entry)
    found: Found = {entry.id: [None] * len(premises_of(entry.record)) for entry in entries}
    for (site_id, file), own in by_list.items():
        given = {e.id: None if e.id in moved else given_position(e.record) for e in own}
        asked, placed = _to_look_up(own, given)
        if len(own) < NEIGHBOURS and any(map(needs_neighbours, asked.values())):
            others = _neighbours(connection, site_id, sites, own[-1].id)
            others = [
                other for other in others if _file_of(other) == file and not other.record.offices
            ]
            unplaced, more = _to_look_up(others, {other.id: other.position for other in others})
            asked, placed = asked | unplaced, placed + more
        for (key, n), position in zip(asked, geocode(list(asked.values()), placed), strict=True):
            if position:
                found.setdefault(key, [None])[n] = position
        for key, exact in given.items():
            if exact and (office := _office_at(exact, found[key])) is not None:
                found[key][office] = exact
    return found


def _file_of(entry: Entry) -> str | None:
    """All imported files are one site, but each is a list of its own."""
    url = entry.record.url or ""
    return url.partition("#")[0] if url.startswith("file:") else None


def _to_look_up(
    entries: Sequence[Entry], known: Mapping[int, Position | None]
) -> tuple[dict[tuple[int, int], Clues], list[Placed]]:
    """Return the addresses that need a position, by record and office, and those that have one."""
    asked: dict[tuple[int, int], Clues] = {}
    placed = []
    for entry in entries:
        offices = _clues(entry)
        if (position := known[entry.id]) and len(offices) == 1:
            placed += [Placed(clues, position) for clues in offices if clues]
        else:
            asked |= {(entry.id, n): clues for n, clues in enumerate(offices) if clues}
    return asked, placed


def _clues(entry: Entry) -> list[Clues | None]:
    if _is_invented.get():
        return [None] * len(premises_of(entry.record))
    return [
        Clues.of(entry.record, own.address, own.phones, entry.site) if own.address else None
        for own in premises_of(entry.record)
    ]


def _moved(connection: Connection, entries: Sequence[Entry]) -> set[int]:
    """Return the records whose coordinates are those of an address that a person has replaced."""
    suspect: dict[int, Record] = {
        entry.id: entry.record
        for entry in entries
        if entry.record.found_by.get("address") == PERSON != entry.record.found_by.get("latitude")
        and not entry.record.offices
    }
    sighted = uncorrected(connection, suspect) if suspect else {}
    return {
        k for k, old in sighted.items() if same_address(old.address, suspect[k].address) is False
    }


def _neighbours(
    connection: Connection, site_id: int, batch: Collection[int], around: int
) -> list[Entry]:
    """Return located records of a site that were found just before or after this one."""
    key = records.c.id
    query = select(key).where(records.c.site_id == site_id, is_live, ~records.c.to_locate)
    before = query.where(key < around).order_by(key.desc()).limit(NEIGHBOURS)
    after = query.where(key > around).order_by(key).limit(NEIGHBOURS)
    ids = [other for query in (before, after) for other in connection.scalars(query)]
    ids = sorted((other for other in ids if other not in batch), key=lambda n: abs(n - around))
    return read_entries(connection, ids[:NEIGHBOURS]) if ids else []


def _office_at(exact: Position, towns: Sequence[Position | None]) -> int | None:
    """Return which office a record's coordinates belong to. A site's map may show any of them."""
    gaps = {n: km_between(exact, town) for n, town in enumerate(towns) if town}
    if near := [n for n, km in gaps.items() if km < _SAME_TOWN_KM]:
        return min(near, key=gaps.__getitem__)
    return None if towns[0] else 0


def _align_batch(catalog: Catalog) -> bool:
    """Return whether there were providers to align, and all their records had been located."""
    with catalog.writing() as connection:
        queued = connection.execute(_TO_ALIGN).all()
        theirs = among(records.c.provider_id, {row.provider_id or 0 for row in queued})
        unlocated = exists().where(theirs, records.c.to_locate | ~records.c.to_align)
        if not queued or connection.scalar(select(unlocated)):
            return False
        live = select(records.c.id).where(theirs, is_live).order_by(records.c.id)
        entries = read_entries(connection, connection.scalars(live).all())
        found = _aligned(entries)
        bases = {entry.id: position_basis(entry.record) for entry in entries if entry.id in found}
        _store(connection, found, bases)
        for done in (theirs, among(records.c.id, [x.id for x in queued if not x.provider_id])):
            connection.execute(update(records).where(done).values(to_align=False))
    return True


def _aligned(entries: Sequence[Entry]) -> Found:
    """Give all the records of a branch its best position, unless their own is exact.

    Return the positions of the records that this changes.
    """
    by_provider: dict[int | None, dict[int, Entry]] = defaultdict(dict)
    for entry in entries:
        if not entry.record.closed:
            by_provider[entry.provider_id][entry.id] = entry
    found: Found = {}
    for members in by_provider.values():
        for branch in branches_of(list(members.values())) if len(members) > 1 else ():
            for key, n in branch.places:
                own = members[key].position_of(n)
                if own != branch.position and not (own and own.is_exact):
                    offices = range(len(premises_of(members[key].record)))
                    its = found.setdefault(key, list(map(members[key].position_of, offices)))
                    its[n] = branch.position
    return found


def _store(connection: Connection, found: Found, bases: Mapping[int, int]) -> None:
    connection.execute(delete(positions).where(among(positions.c.record_id, found)))
    rows = [
        (key, n, at.latitude, at.longitude, at.precision, at.place, bases.get(key, 0))
        for key, own in found.items()
        for n, at in enumerate(own)
        if at
    ]
    insert_rows(connection, positions, rows)
    outdate_shards(connection, found)
