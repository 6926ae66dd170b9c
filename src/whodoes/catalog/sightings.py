"""Storing the records of one page. A sighting is what one page says about one record."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, Text, bindparam, cast, select, update

from whodoes.catalog.matches import insert_matches, ranking_of
from whodoes.catalog.merging import merge
from whodoes.catalog.records import rebuild_records
from whodoes.catalog.runs import Counts
from whodoes.catalog.schema import pages, record_keys, records, sightings
from whodoes.catalog.serialization import dump, from_json, load_record, to_json
from whodoes.catalog.sql import (
    among,
    among_given,
    insert_numbered,
    insert_rows,
    listed,
    read,
    upsert,
)
from whodoes.classify import Classification
from whodoes.model import Record
from whodoes.providers.same_site import Namesakes

_KNOWN = (
    select(record_keys.c.key, records.c.id, cast(records.c.fields, Text), records.c.vanished)
    .join_from(record_keys, records)
    .where(among_given(record_keys.c.key, "keys"))
    .order_by(records.c.id)
)
_SEEN_HERE = select(sightings.c.record_id, cast(sightings.c.fields, Text)).where(
    sightings.c.page_id == bindparam("page"), ~sightings.c.gone
)
_NEW_RECORD = ("site_id", "first_run_id", "to_classify", "name", "fields", "ranking")
_ADD_KEYS = upsert(record_keys).on_conflict_do_nothing()
_UPSERT_SIGHTING = upsert(sightings)
_UPSERT_SIGHTING = _UPSERT_SIGHTING.on_conflict_do_update(
    index_elements=["page_id", "record_id"],
    set_={
        "run_id": _UPSERT_SIGHTING.excluded.run_id,
        "fields": _UPSERT_SIGHTING.excluded.fields,
        "gone": False,
    },
)


@dataclass(frozen=True, slots=True)
class FoundRecord:
    """A record on a page, with its identity digests and a first classification."""

    record: Record
    name_key: int
    profile_keys: tuple[int, ...]
    answer: Classification

    @property
    def keys(self) -> set[int]:
        return {self.name_key, *self.profile_keys}


@dataclass(frozen=True, slots=True)
class PageRef:
    """Where and when records were seen."""

    site_id: int
    page_id: int
    run_id: int


@dataclass(frozen=True, slots=True)
class StoredRecords:
    """What a page added to the catalog."""

    new: tuple[FoundRecord, ...] = ()
    completed: tuple[FoundRecord, ...] = ()
    """Known records to which it added a value."""

    @property
    def counts(self) -> Counts:
        return Counts(1, 0, len(self.new), sum(bool(find.answer.matched) for find in self.new))


def store_page_records(
    connection: Connection, place: PageRef, finds: Sequence[FoundRecord], *, final: bool
) -> StoredRecords:
    """Replace the page's records. Queue them to be classified, unless the answers are final."""
    before = {
        record_id: load_record(from_json(fields))
        for record_id, fields in read(connection, _SEEN_HERE, {"page": place.page_id})
    }
    by_key, vanished = _look_up(connection, finds)
    known, new = _identify(finds, by_key, before)
    stored = {key: record for group in by_key.values() for key, record in group.items()}
    seen = {key: merge([find.record for find in group]) for key, group in known.items()}
    completed = [key for key in seen if _adds_values(seen[key], stored[key])]
    altered = [key for key in seen if key in before and before[key] != seen[key]]

    _add_records(connection, place, new, final)
    _update_sightings(connection, place, seen, known)
    _mark_gone(connection, place.page_id, before.keys() - seen.keys())
    if stale := {*completed, *altered, *(vanished & seen.keys())}:
        rebuild_records(connection, stale, place.run_id)
    return StoredRecords(tuple(new), tuple(known[key][0] for key in completed))


def has_records(connection: Connection, page_id: int) -> bool:
    return connection.scalar(_SEEN_HERE, {"page": page_id}) is not None


def mark_page_gone(connection: Connection, page_id: int) -> None:
    """Note that a page no longer exists. Its copy goes, so nothing reads its records back in."""
    _mark_gone(connection, page_id, connection.scalars(_SEEN_HERE, {"page": page_id}).all())
    blank = dict.fromkeys(("body", "text", "etag", "last_modified"))
    connection.execute(update(pages).where(pages.c.id == page_id).values(digest=0, **blank))


def _mark_gone(connection: Connection, page_id: int, record_ids: Collection[int]) -> None:
    """Mark sightings as gone. The records may be on another page, so a later stage decides."""
    if record_ids:
        here = (sightings.c.page_id == page_id) & among(sightings.c.record_id, record_ids)
        connection.execute(update(sightings).where(here).values(gone=True))
        left = among(records.c.id, record_ids)
        connection.execute(update(records).where(left).values(to_settle=True))


def _look_up(
    connection: Connection, finds: Sequence[FoundRecord]
) -> tuple[dict[int, dict[int, Record]], set[int]]:
    """Return the stored records under each key, and the ids of those that had vanished."""
    keys = {key for find in finds for key in find.keys}
    by_key: dict[int, dict[int, Record]] = defaultdict(dict)
    vanished = set()
    for key, record_id, fields, has_vanished in read(connection, _KNOWN, {"keys": listed(keys)}):
        by_key[key][record_id] = load_record(from_json(fields))
        if has_vanished:
            vanished.add(record_id)
    return dict(by_key), vanished


def _identify(
    finds: Sequence[FoundRecord],
    by_key: Mapping[int, Mapping[int, Record]],
    seen_here: Collection[int],
) -> tuple[dict[int, list[FoundRecord]], list[FoundRecord]]:
    """Split finds into the known, by their record's id, and the new."""
    known: dict[int, list[FoundRecord]] = {}
    if not by_key:
        return known, list(finds)
    namesakes = {key: Namesakes(stored) for key, stored in by_key.items()}
    # Records whose details still agree are paired first, and then those that have changed.
    for may_have_changed in ((), seen_here):
        new = []
        for find in finds:
            profiled = (key for profile in find.profile_keys for key in by_key.get(profile, ()))
            record_id = next(profiled, None)
            if not record_id and (others := namesakes.get(find.name_key)):
                record_id = others.find(find.record, taken=known, seen_here=may_have_changed)
            if record_id:
                known.setdefault(record_id, []).append(find)
            else:
                new.append(find)
        finds = new
    return known, list(finds)


def _adds_values(sighted: Record, stored: Record) -> bool:
    return merge([stored, sighted]) != stored


def _add_records(
    connection: Connection, place: PageRef, finds: Sequence[FoundRecord], final: bool
) -> None:
    fields = [to_json(dump(find.record)) for find in finds]
    origin = place.site_id, place.run_id, not final
    rows = [
        (*origin, find.record.name, text, to_json(ranking_of(find.answer)))
        for find, text in zip(finds, fields, strict=True)
    ]
    added = dict(zip(insert_numbered(connection, records, _NEW_RECORD, rows), finds, strict=True))
    insert_matches(connection, {key: find.answer.matched for key, find in added.items()})
    sighted = [
        (place.page_id, record_id, place.run_id, text, False)
        for record_id, text in zip(added, fields, strict=True)
    ]
    insert_rows(connection, sightings, sighted)
    keys = [(key, record_id) for record_id, find in added.items() for key in find.keys]
    insert_rows(connection, record_keys, keys)


def _update_sightings(
    connection: Connection,
    place: PageRef,
    seen: Mapping[int, Record],
    finds: Mapping[int, Sequence[FoundRecord]],
) -> None:
    if not seen:
        return
    where = {"page_id": place.page_id, "run_id": place.run_id}
    rows = [where | {"record_id": key, "fields": dump(record)} for key, record in seen.items()]
    connection.execute(_UPSERT_SIGHTING, rows)
    keys = [
        {"key": key, "record_id": record_id}
        for record_id, group in finds.items()
        for find in group
        for key in find.keys
    ]
    connection.execute(_ADD_KEYS, keys)
