"""Finding the stored records that a page's finds are, or may be."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection, Text, cast, func, select

from whodoes.catalog.digests import key_of
from whodoes.catalog.records import as_sighted
from whodoes.catalog.schema import blocks, overruled_records, record_keys, records, sightings
from whodoes.catalog.serialization import dump, from_json, load_record
from whodoes.catalog.sql import among, among_given, listed, read
from whodoes.classify import Classification
from whodoes.model import LIKELY, Record
from whodoes.providers.renames import continuity, have_alike_names, keeps_details
from whodoes.providers.same_site import Namesakes
from whodoes.providers.traits import traits_of

_UNCORRECTED = func.coalesce(overruled_records.c.fields, records.c.fields)
"""A page is compared with what its site said before, and not with people's corrections."""
_KNOWN = (
    select(record_keys.c.key, records.c.id, cast(_UNCORRECTED, Text), records.c.vanished)
    .join_from(record_keys, records)
    .outerjoin(overruled_records, overruled_records.c.record_id == records.c.id)
    .where(among_given(record_keys.c.key, "keys"))
    .order_by(records.c.id)
)


@dataclass(frozen=True, slots=True)
class FoundRecord:
    """A record on a page, with its identity digests and a first classification."""

    record: Record
    name_key: int
    profile_keys: tuple[int, ...]
    answer: Classification
    probability: float = 1
    """That it is a business, going by what is known of its site so far."""
    is_named: bool = True
    """False for a company that only the site's other pages name."""

    @property
    def is_likely(self) -> bool:
        return self.probability >= LIKELY

    @property
    def keys(self) -> set[int]:
        return {self.name_key, *self.profile_keys}


def look_up(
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


def identify(
    connection: Connection,
    finds: Sequence[FoundRecord],
    by_key: Mapping[int, Mapping[int, Record]],
    before: Mapping[int, Record],
) -> tuple[dict[int, list[FoundRecord]], list[FoundRecord]]:
    """Split finds into the known, by their record's id, and the new.

    A listing's entry that changed its name is new here. The settle stage pairs it with its old
    record, once the whole listing shows that this one is missing.
    """
    known: dict[int, list[FoundRecord]] = {}
    if not (by_key or before):
        return known, list(finds)
    namesakes = {key: Namesakes(stored) for key, stored in by_key.items()}

    def profiled(find: FoundRecord) -> dict[int, Record]:
        return {k: r for key in find.profile_keys for k, r in by_key.get(key, {}).items()}

    def by_profile_and_name(find: FoundRecord) -> int | None:
        alike = (k for k, r in profiled(find).items() if have_alike_names(r, find.record))
        return next(alike, None)

    def by_name(find: FoundRecord, seen_here: Collection[int] = ()) -> int | None:
        others = namesakes.get(find.name_key)
        return others.find(find.record, taken=known, seen_here=seen_here) if others else None

    def by_profile(find: FoundRecord) -> int | None:
        return next((k for k in profiled(find) if _may_be(connection, k, find.record)), None)

    def by_page(find: FoundRecord) -> int | None:
        if find.record.kind not in ("company", "profile"):
            return None
        ranks = {k: continuity(r, find.record) for k, r in before.items() if k not in known}
        return max((k for k in ranks if ranks[k]), key=ranks.__getitem__, default=None)

    def unnamed_by_page(find: FoundRecord) -> int | None:
        return None if find.is_named else by_page(find)

    # The surest evidence goes first, so that a changed record cannot take another's place.
    steps: list[Callable[[FoundRecord], int | None]] = [
        unnamed_by_page,
        by_profile_and_name,
        by_name,
        by_profile,
        partial(by_name, seen_here=before),
        by_page,
    ]
    for step in steps:
        new = []
        for find in finds:
            if record_id := step(find):
                known.setdefault(record_id, []).append(find)
            else:
                new.append(find)
        finds = new
    return known, list(finds)


def _may_be(connection: Connection, record_id: int, record: Record) -> bool:
    """Whether a record with another name may be this one, whose profile URL it has.

    A site may give the URL to another business. Only sightings of one kind are compared, because a
    card and its profile often differ.
    """
    same_kind = (sightings.c.record_id == record_id) & (sightings.c.kind == record.kind)
    earlier = list(
        map(load_record, connection.scalars(select(sightings.c.fields).where(same_kind)))
    )
    return not earlier or any(
        have_alike_names(old, record) or keeps_details(old, record) for old in earlier
    )


def possible_renames(
    connection: Connection,
    site_id: int,
    new: Mapping[int, Record],
    suspects: Collection[int],
    shown: Collection[int],
) -> list[int]:
    """Return the new records that may be live ones of the site, under a changed name or address.

    They are compared with the `suspects` and with those that share a blocking key, except for
    those that are `shown` beside them.
    """
    keys = {key_of(key) for record in new.values() for key in traits_of(dump(record)).keys}
    sharing = connection.scalars(select(blocks.c.record_id).where(among(blocks.c.key, keys)))
    candidates = {*suspects, *sharing}.difference(shown)
    live = select(records.c.id).where(
        among(records.c.id, candidates), records.c.site_id == site_id, ~records.c.vanished
    )
    older = as_sighted(connection, connection.scalars(live).all()) if candidates else {}
    return [
        key for key, record in new.items() if any(continuity(old, record) for old in older.values())
    ]
