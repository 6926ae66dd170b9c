"""Storing the records of one page. A sighting is what one page says about one record."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Text,
    bindparam,
    case,
    cast,
    exists,
    func,
    select,
    update,
)

from whodoes.catalog.evidence import drop_evidence
from whodoes.catalog.identification import FoundRecord, identify, look_up, possible_renames
from whodoes.catalog.matches import insert_matches, ranking_of
from whodoes.catalog.merging import merge
from whodoes.catalog.records import extend_new_record, rebuild_records
from whodoes.catalog.runs import VISIT, Counts
from whodoes.catalog.schema import page_evidence, pages, record_keys, records, runs, sightings
from whodoes.catalog.serialization import dump, from_json, load_record, to_json
from whodoes.catalog.sql import (
    Now,
    among,
    insert_numbered,
    insert_rows,
    read,
    upsert,
    write,
)
from whodoes.model import Record
from whodoes.providers.renames import details_of
from whodoes.providers.stand_ins import could_replace, is_remnant

NOT_MISSED = {"missed_since": None, "missed_at": None, "misses": 0, "remnant": None}

_SEEN_HERE = (
    select(sightings.c.record_id, cast(sightings.c.fields, Text), records.c.doubtful)
    .join_from(sightings, records)
    .where(sightings.c.page_id == bindparam("page"), ~sightings.c.gone)
)
_RUN = select(runs).where(runs.c.id == bindparam("run"))
_SETTINGS = _RUN.with_only_columns(cast(runs.c.settings, Text))
_NEW_RECORD = (
    *("site_id", "first_run_id", "to_classify", "name", "fields", "ranking"),
    *("probability", "doubtful", "vanished", "closed"),
)
_ADD_KEYS = upsert(record_keys).on_conflict_do_nothing()
_UPSERT_SIGHTING = upsert(sightings)
_UPSERT_SIGHTING = _UPSERT_SIGHTING.on_conflict_do_update(
    index_elements=["page_id", "record_id"],
    set_={
        "run_id": _UPSERT_SIGHTING.excluded.run_id,
        "fields": _UPSERT_SIGHTING.excluded.fields,
        "kind": _UPSERT_SIGHTING.excluded.kind,
        "first_run_id": case(
            (sightings.c.gone, _UPSERT_SIGHTING.excluded.first_run_id),
            else_=sightings.c.first_run_id,
        ),
        "gone": False,
        **NOT_MISSED,
    },
)


@dataclass(frozen=True, slots=True)
class PageRef:
    """Where and when records were seen."""

    site_id: int
    page_id: int
    run_id: int
    is_part: bool = False
    """Whether they are one batch of a long list, which holds all its records of their names."""


@dataclass(frozen=True, slots=True)
class StoredRecords:
    """What a page added to the catalog."""

    new: tuple[FoundRecord, ...] = ()
    completed: tuple[FoundRecord, ...] = ()
    """Known records to which it added a value."""
    is_stand_in: bool = False
    """Whether the page shows next to nothing of what it showed, as an error page would."""
    adds_contacts: bool = False
    """Whether it gave a known record a new phone, email or address."""

    @property
    def counts(self) -> Counts:
        return Counts(1, 0, len(self.new), sum(bool(find.answer.matched) for find in self.new))


def store_page_records(
    connection: Connection, place: PageRef, finds: Sequence[FoundRecord], *, final: bool
) -> StoredRecords:
    """Store the page's records, and queue them to be classified unless the answers are final.

    Those that it no longer shows are only marked as missed: the settle stage decides about them.
    """
    by_key, vanished = look_up(connection, finds)
    if place.is_part:
        namesakes = {key for group in by_key.values() for key in group}
        earlier = on_page(place.page_id, namesakes) & (sightings.c.run_id != place.run_id)
        here: list[Any] = list(
            connection.execute(_SEEN_HERE.where(earlier), {"page": place.page_id})
        )
    else:
        here = list(read(connection, _SEEN_HERE, {"page": place.page_id}))
    before = {record_id: load_record(from_json(fields)) for record_id, fields, _ in here}
    known, new = identify(connection, finds, by_key, before)
    stored = before | {key: record for group in by_key.values() for key, record in group.items()}
    seen = {key: merge([find.record for find in group]) for key, group in known.items()}
    # Any page of a company's site is read as the company's, even a parking or maintenance page.
    new = [find for find in new if find.is_named]
    for key in [key for key, group in known.items() if not any(f.is_named for f in group)]:
        if details_of(seen[key]).isdisjoint(details_of(before.get(key, stored[key]))):
            del seen[key]
    is_stand_in = False
    if before and _is_trusted(connection, place, finds):
        _mark_gone(connection, place.page_id, before.keys() - seen.keys())
    elif before:
        sure = {key: before[key] for key, _, is_doubtful in here if not is_doubtful}
        _mark_gone(connection, place.page_id, before.keys() - sure.keys() - seen.keys())
        remnants = {k: seen.pop(k) for k in sure if k in seen and is_remnant(sure[k], seen[k])}
        if is_stand_in := bool(sure) and _is_stand_in(sure, seen, new):
            seen, new = {}, []
        _mark_missed(connection, place.page_id, sure.keys() - seen.keys(), remnants)
        for key in sure.keys() & seen.keys():  # a listing that shrinks is no less of a listing
            likeliest = max(sure[key].probability, seen[key].probability)
            seen[key] = replace(seen[key], probability=likeliest)
    merged = {key: merge([stored[key], seen[key]]) for key in seen}
    completed = [key for key in seen if merged[key] != stored[key]]
    altered = [key for key in seen if key in before and before[key] != seen[key]]

    added = _add_records(connection, place, new, final)
    likely = {key: find.record for key, find in added.items() if find.is_likely}
    if likely and (before or _is_refresh(connection, place.run_id)):
        held = possible_renames(connection, place.site_id, likely, stored, seen)
        until_settled = update(records).values(held=True, vanished=True)
        connection.execute(until_settled.where(among(records.c.id, held)))
    _update_sightings(connection, place, seen, {key: known[key] for key in seen})
    rescored = [k for k in seen if seen[k].probability != before.get(k, stored[k]).probability]
    rescored = [k for k in rescored if k in before or seen[k].probability > stored[k].probability]
    stale = {*completed, *altered, *rescored, *(vanished & seen.keys())}
    for key in stale - before.keys() - vanished:
        is_company = seen[key].kind == stored[key].kind == "company"
        if is_company and extend_new_record(connection, key, merged[key], place.run_id):
            stale.remove(key)
    if stale:
        rebuild_records(connection, stale, place.run_id)
    return StoredRecords(
        tuple(find for find in new if find.is_likely),
        tuple(known[key][0] for key in completed if known[key][0].is_likely),
        is_stand_in,
        any(not _contacts(seen[key]) <= _contacts(stored[key]) for key in completed),
    )


def finish_parts(connection: Connection, place: PageRef) -> None:
    """Take off a page the records that none of this run's batches showed."""
    unseen = (sightings.c.page_id == place.page_id) & (sightings.c.run_id != place.run_id)
    unseen &= ~sightings.c.gone
    left = records.c.id.in_(select(sightings.c.record_id).where(unseen))
    connection.execute(update(records).where(left).values(to_settle=True))
    connection.execute(update(sightings).where(unseen).values(gone=True, **NOT_MISSED))


def has_records(connection: Connection, page_id: int) -> bool:
    return connection.scalar(_SEEN_HERE.where(~records.c.doubtful), {"page": page_id}) is not None


def has_only_missed(connection: Connection, page_id: int) -> bool:
    """Whether a page had records, and showed none of them when it was last requested."""
    here = select(sightings.c.missed_since).where(sightings.c.page_id == page_id, ~sightings.c.gone)
    missed = connection.scalars(here).all()
    return bool(missed) and all(missed)


def mark_page_gone(connection: Connection, page_id: int) -> None:
    """Note that a URL no longer gives its page. It is read in full if it comes back."""
    here = connection.execute(_SEEN_HERE, {"page": page_id}).all()
    record_ids = [row.record_id for row in here if not row.doubtful]
    _mark_gone(connection, page_id, [row.record_id for row in here if row.doubtful])
    _mark_missed(connection, page_id, record_ids, {})
    expire_pages(connection, [page_id], drop_copies=not record_ids)


def retire_pages(connection: Connection, site_id: int, page_ids: Collection[int]) -> None:
    """Have some pages no longer speak for their site, which is then judged again."""
    if not page_ids:
        return
    for page_id in page_ids:
        here = connection.execute(_SEEN_HERE, {"page": page_id}).all()
        _mark_gone(connection, page_id, [row.record_id for row in here])
    expire_pages(connection, page_ids, drop_copies=True)
    its_pages = update(page_evidence).where(page_evidence.c.site_id == site_id)
    connection.execute(its_pages.values(to_judge=True))


def expire_pages(connection: Connection, page_ids: Collection[int], *, drop_copies: bool) -> None:
    """Have these pages processed at their next fetch, even if they have not changed."""
    blank = dict.fromkeys(("etag", "last_modified", *(("body", "text") if drop_copies else ())))
    connection.execute(update(pages).where(among(pages.c.id, page_ids)).values(digest=0, **blank))
    if drop_copies:
        drop_evidence(connection, page_ids)


def on_page(page_id: int, record_ids: Collection[int]) -> ColumnElement[bool]:
    return (sightings.c.page_id == page_id) & among(sightings.c.record_id, record_ids)


def _is_refresh(connection: Connection, run_id: int) -> bool:
    [[settings]] = read(connection, _SETTINGS, {"run": run_id})
    return bool(from_json(settings).get("refresh"))


def _is_trusted(connection: Connection, place: PageRef, finds: Sequence[FoundRecord]) -> bool:
    """Whether the user chose this reading: by an import, by extracting a stored page again, or
    by turning `strict_noindex` on. A visit has itself checked that a company's page is no notice.
    """
    run = connection.execute(_RUN, {"run": place.run_id}).one()
    if run.command == "import":
        return bool(finds)
    if run.command == VISIT and any(find.record.kind == "company" for find in finds):
        return True
    here = (sightings.c.page_id == place.page_id) & ~sightings.c.gone
    if run.command == "extract":
        missed = exists().where(here, sightings.c.missed_since.is_not(None))
        return not connection.scalar(select(missed))
    if finds or not connection.scalar(select(pages.c.noindex).where(pages.c.id == place.page_id)):
        return False
    then = connection.scalar(select(runs.c.settings).join(sightings).where(here).limit(1)) or {}
    return bool(run.settings.get("strict_noindex")) and not then.get("strict_noindex")


def _is_stand_in(
    before: Mapping[int, Record], seen: Mapping[int, Record], new: Sequence[FoundRecord]
) -> bool:
    """Whether a page shows none of its businesses, and none that could have taken their place."""
    if any(key in before or record.kind != "company" for key, record in seen.items()):
        return False
    return not could_replace(before.values(), [find.record for find in new if find.is_likely])


def _mark_missed(
    connection: Connection,
    page_id: int,
    record_ids: Collection[int],
    remnants: Mapping[int, Record],
) -> None:
    if not record_ids:
        return
    missed = update(sightings).where(on_page(page_id, record_ids))
    since = func.coalesce(sightings.c.missed_since, Now())
    connection.execute(missed.values(missed_since=since, remnant=None))
    for record_id, record in remnants.items():
        connection.execute(
            missed.where(sightings.c.record_id == record_id).values(remnant=dump(record))
        )


def _mark_gone(connection: Connection, page_id: int, record_ids: Collection[int]) -> None:
    """Mark sightings as gone. The records may be on another page, so a later stage decides."""
    if record_ids:
        here = on_page(page_id, record_ids)
        connection.execute(update(sightings).where(here).values(gone=True, **NOT_MISSED))
        left = among(records.c.id, record_ids)
        connection.execute(update(records).where(left).values(to_settle=True))


def _contacts(record: Record) -> set[object]:
    places = (record.address, *(office.address for office in record.offices))
    return {*record.phones, *record.emails, *(place.text for place in places if place)}


def _add_records(
    connection: Connection, place: PageRef, finds: Sequence[FoundRecord], final: bool
) -> dict[int, FoundRecord]:
    fields = [to_json(dump(find.record)) for find in finds]
    origin = place.site_id, place.run_id
    rows = [
        (
            *origin,
            not final or find.record.kind == "company",  # which is classified once it is judged
            find.record.name,
            text,
            to_json(ranking_of(find.answer)),
            find.probability,
            *[not find.is_likely] * 2,
            find.record.closed,
        )
        for find, text in zip(finds, fields, strict=True)
    ]
    added = dict(zip(insert_numbered(connection, records, _NEW_RECORD, rows), finds, strict=True))
    insert_matches(connection, {key: find.answer.matched for key, find in added.items()})
    run, unmissed = place.run_id, tuple(NOT_MISSED.values())
    sighted = [
        (place.page_id, record_id, run, text, False, find.record.kind, run, *unmissed)
        for (record_id, find), text in zip(added.items(), fields, strict=True)
    ]
    insert_rows(connection, sightings, sighted)
    keys = [(key, record_id) for record_id, find in added.items() for key in find.keys]
    insert_rows(connection, record_keys, keys)
    return added


def _update_sightings(
    connection: Connection,
    place: PageRef,
    seen: Mapping[int, Record],
    finds: Mapping[int, Sequence[FoundRecord]],
) -> None:
    if not seen:
        return
    where: dict[str, object] = {
        "page_id": place.page_id,
        "run_id": place.run_id,
        "first_run_id": place.run_id,
    }
    rows = [
        where | {"record_id": key, "fields": dump(record), "kind": record.kind}
        for key, record in seen.items()
    ]
    connection.execute(_UPSERT_SIGHTING, rows)
    keys = [
        {"key": key, "record_id": record_id}
        for record_id, group in finds.items()
        for find in group
        for key in find.keys
    ]
    write(connection, _ADD_KEYS, *keys)
