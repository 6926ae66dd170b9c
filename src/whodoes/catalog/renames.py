"""Giving a renamed business its old record back, with its id and people's decisions."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain

from sqlalchemy import ColumnElement, Connection, delete, select, update

from whodoes.catalog.records import as_sighted, rebuild_records, retract_records
from whodoes.catalog.schema import decisions, history, record_keys, records, sightings
from whodoes.catalog.serialization import load_record
from whodoes.catalog.sightings import NOT_MISSED
from whodoes.catalog.sql import among, upsert
from whodoes.model import Record
from whodoes.providers.renames import have_alike_names, own_words, pair_renamed

_BATCH = 500
_is_likely = ~records.c.vanished | records.c.held


def restore_renamed(
    connection: Connection,
    site_id: int,
    run_id: int,
    since_run: int,
    leaving: Collection[int],
    unsure: Collection[int],
) -> bool:
    """Fold the site's records that are new since a run into those that they were. Return if any.

    The `leaving` are missing from a listing that was read in full. An `unsure` record may be on a
    page that was not read, so its name or its text must have stayed, as for one that had vanished.
    """
    on_site = records.c.site_id == site_id
    is_new = _is_new(since_run)
    vanished = connection.scalars(
        select(records.c.id).where(on_site, records.c.vanished, ~records.c.doubtful, ~is_new)
    )
    if not (absent := {*leaving, *unsure, *vanished}):
        return False
    fresh = select(records.c.id).where(on_site, is_new)
    likely = as_sighted(connection, connection.scalars(fresh.where(_is_likely)).all())
    doubtful = as_sighted(connection, connection.scalars(fresh.where(records.c.doubtful)).all())
    if not (new := likely | doubtful):
        return False
    missing = as_sighted(connection, absent - new.keys())
    rest = select(records.c.id).where(
        on_site, ~is_new, ~records.c.doubtful, ~among(records.c.id, absent)
    )

    def others() -> Iterator[Record]:
        for ids in _batches(connection.scalars(rest).all()):
            fields = select(records.c.fields).where(among(records.c.id, ids))
            yield from map(load_record, connection.scalars(fields).all())

    found = pair_renamed(missing, likely, others())
    # The site is judged later, and may then show a doubtful record to be a business.
    still_missing = {key: missing[key] for key in missing if key in leaving and key not in found}
    found |= pair_renamed(
        still_missing, doubtful, chain(others(), likely.values()) if doubtful else ()
    )
    pairs = {
        old: key
        for old, key in found.items()
        if old in leaving or _is_plainly_the_same(missing[old], new[key])
    }
    if pairs:
        # An old profile page may stay online, and its name would go before the new one.
        moved = [
            old for old, key in pairs.items() if missing[old].profile_url != new[key].profile_url
        ]
        outdated = among(sightings.c.record_id, moved) & (sightings.c.kind == "profile")
        connection.execute(update(sightings).where(outdated).values(gone=True, **NOT_MISSED))
        _fold(connection, pairs)
        rebuild_records(connection, pairs, run_id)
    return bool(pairs)


def hold_renamed(
    connection: Connection, site_id: int, run_id: int, since_run: int, unconfirmed: Collection[int]
) -> None:
    """Hold back the new records that may be what became of the `unconfirmed`. Release the others.

    A held record stays new for later runs, so that it can be folded when the old one has left.
    """
    on_site = select(records.c.id).where(records.c.site_id == site_id)
    were_held, held = set(connection.scalars(on_site.where(records.c.held))), set()
    fresh = on_site.where(_is_new(since_run), _is_likely)
    if unconfirmed and (new := as_sighted(connection, connection.scalars(fresh).all())):
        older = set(connection.scalars(on_site.where(~_is_new(since_run), ~records.c.vanished)))
        missing = as_sighted(connection, older.intersection(unconfirmed))
        rest = _batches(sorted(older.difference(unconfirmed)))
        others = (record for ids in rest for record in as_sighted(connection, ids).values())
        held = set(pair_renamed(missing, new, others).values())
    if changed := held ^ were_held:
        chosen = update(records).where(among(records.c.id, changed))
        connection.execute(chosen.values(held=~records.c.held))
        rebuild_records(connection, changed, run_id)


def _batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    """All the records of a large site would not fit in memory."""
    return (ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH))


def _is_new(since_run: int) -> ColumnElement[bool]:
    return (records.c.first_run_id >= since_run) | records.c.held


def _is_plainly_the_same(old: Record, new: Record) -> bool:
    return have_alike_names(old, new) or own_words(old) == own_words(new) != []


def _fold(connection: Connection, pairs: Mapping[int, int]) -> None:
    """Move the sightings, keys and decisions of each new record to its old one, and delete it."""
    superseded = among(sightings.c.record_id, pairs) & sightings.c.missed_since.is_not(None)
    connection.execute(update(sightings).where(superseded).values(gone=True, **NOT_MISSED))
    connection.execute(update(records).where(among(records.c.id, pairs)).values(delisted=False))
    for old, new in pairs.items():
        its = sightings.c.record_id == new
        pages = connection.scalars(select(sightings.c.page_id).where(its)).all()
        replaced = (sightings.c.record_id == old) & among(sightings.c.page_id, pages)
        connection.execute(delete(sightings).where(replaced))
        connection.execute(update(sightings).where(its).values(record_id=old))
        for log in (decisions, history):
            connection.execute(update(log).where(log.c.record_id == new).values(record_id=old))
    old_ids = {new: old for old, new in pairs.items()}
    keys = connection.execute(select(record_keys).where(among(record_keys.c.record_id, old_ids)))
    if moved := [{"key": row.key, "record_id": old_ids[row.record_id]} for row in keys]:
        connection.execute(upsert(record_keys).on_conflict_do_nothing(), moved)
    retract_records(connection, old_ids)
