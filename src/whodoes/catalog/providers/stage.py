"""The stage that gives each new or changed record its provider.

A batch is compared with the records that share a key with it, so the work for a record and the
memory in use do not grow with the catalog.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from typing import Any

from sqlalchemy import Connection, Select, bindparam, select, update

from whodoes.catalog import Catalog
from whodoes.catalog.providers.blocking import (
    MAX_BLOCK,
    Block,
    candidate_pairs,
    file_records,
    filed_under,
    reindex_if_outdated,
)
from whodoes.catalog.providers.edits import follow_decisions, manual_groups
from whodoes.catalog.schema import overruled_records, records
from whodoes.catalog.sql import among
from whodoes.providers.evidence import MERGE_WEIGHT, Sharing, is_outlet, sharing_among, weigh
from whodoes.providers.grouping import Groups
from whodoes.providers.traits import Traits, traits_of

BATCH = 1000
"""Where all blocks are full, each record brings dozens of others into memory."""

_RECORDS = select(*records.c["id", "provider_id", "fields"])
_QUEUED = _RECORDS.where(records.c.to_merge).order_by(records.c.id)
_UNCORRECTED = (
    select(*records.c["id", "provider_id"], overruled_records.c.fields)
    .join_from(records, overruled_records)
    .where(overruled_records.c.fields.is_not(None))
)
_ASSIGN = (
    update(records)
    .where(records.c.id == bindparam("record"))
    .values(provider_id=bindparam("provider"), to_merge=False, to_locate=True)
)
_ABSORB = (
    update(records)
    .where(records.c.provider_id == bindparam("old"))
    .values(provider_id=bindparam("new"), to_locate=True)
)


def update_providers(catalog: Catalog, batch: int = BATCH) -> None:
    """Work through the queue. With nothing queued, it takes no lock and writes nothing."""
    while True:
        with catalog.reading() as connection:
            if not connection.execute(_QUEUED.limit(1)).first():
                return
        with catalog.writing() as connection:
            _assign_providers(connection, _QUEUED.limit(batch))


def place_records(connection: Connection, ids: Collection[int]) -> None:
    """Merge these new records now, so that a person can decide about them during a crawl."""
    chosen = _QUEUED.where(among(records.c.id, ids), records.c.provider_id.is_(None))
    if connection.execute(chosen).first():
        _assign_providers(connection, chosen)


def regroup(connection: Connection, ids: Collection[int]) -> None:
    """Decide again on these records' providers, after a merge or a split has been undone."""
    _assign_providers(connection, _RECORDS.where(among(records.c.id, ids)))


def _assign_providers(connection: Connection, chosen: Select[int, int, Any]) -> None:
    reindex_if_outdated(connection)
    if franchises := _merge(connection, chosen):
        _merge(connection, _RECORDS.where(among(records.c.provider_id, franchises)))


def _merge(connection: Connection, chosen: Select[int, int, Any]) -> set[int]:
    """Give some records their providers. Return the providers that turn out to be franchises."""
    batch, before = _read(connection, chosen)
    # A changed record may no longer belong, so its whole provider is decided again.
    reopened = _RECORDS.where(among(records.c.provider_id, set(before.values())))
    siblings, before = _read(connection, reopened)
    batch |= siblings

    blocks = file_records(connection, batch)
    met = {record_id for block in blocks.values() for record_id in block.members} - batch.keys()
    traits, owners = _read(connection, _RECORDS.where(among(records.c.id, met)))
    traits = _with_own_numbers(connection, traits | batch)

    groups = Groups()
    for record_id, provider_id in owners.items():
        groups.join(record_id, provider_id)
    for provider_id, members in _by_provider(before).items():
        blocks[f"provider {provider_id}"] = Block(members[: MAX_BLOCK - 1], members)
        if provider_id not in batch:  # its oldest record was forgotten, but the id lives on
            groups.join(members[0], provider_id)
    _keep_manual_groups(connection, groups, batch)

    sharing = _sharing_in(blocks, traits)
    pairs = list(_likely_pairs(blocks, traits, before, sharing))
    if found := _read(connection, _UNCORRECTED.where(among(records.c.id, traits)))[0]:
        # A correction must not part a record from those that agree with it as its site gives it.
        theirs = {key: b for key, b in blocks.items() if not found.keys().isdisjoint(b.members)}
        # But a person's word on a number holds, since a wrong one would keep them apart.
        found = traits | {key: x._replace(numbers=traits[key].numbers) for key, x in found.items()}
        pairs += _likely_pairs(theirs, found, before, _sharing_in(blocks, found))
    for record_id in {record_id for pair in pairs for record_id in pair[1:]} | owners.keys():
        groups.describe(record_id, traits[record_id], outlet=is_outlet(traits[record_id], sharing))
    groups.link(pairs)
    _store(connection, groups, batch, set(owners.values()))
    follow_decisions(connection, batch)

    territories = defaultdict(set)
    for record_id in owners:
        if traits[record_id].territory and is_outlet(traits[record_id], sharing):
            territories[groups.find(record_id)].add(traits[record_id].territory)
    return {provider_id for provider_id, towns in territories.items() if len(towns) > 1}


def _with_own_numbers(connection: Connection, traits: dict[int, Traits]) -> dict[int, Traits]:
    """Drop the numbers that unrelated businesses give, as they may a directory's or an agency's.

    Such a number is evidence neither for a merge nor against one.
    """
    if not (keys := {number.key for each in traits.values() for number in each.numbers}):
        return traits
    common = {key: ids for key, ids in filed_under(connection, keys).items() if ids[2:]}
    unread = {record_id for ids in common.values() for record_id in ids} - traits.keys()
    known = _read(connection, _RECORDS.where(among(records.c.id, unread)))[0] | traits
    public = {
        key
        for key, ids in common.items()
        if sharing_among(known[x] for x in ids if x in known) is not Sharing.PRIVATE
    }
    return {
        record_id: each._replace(numbers=tuple(x for x in each.numbers if x.key not in public))
        for record_id, each in traits.items()
    }


def _sharing_in(
    blocks: Mapping[str, Block], traits: Mapping[int, Traits]
) -> Callable[[str], Sharing]:
    @cache
    def sharing(key: str) -> Sharing:
        members = blocks[key].members if key in blocks else ()
        return sharing_among(traits[record_id] for record_id in members)

    return sharing


def _read(
    connection: Connection, query: Select[int, int, Any]
) -> tuple[dict[int, Traits], dict[int, int]]:
    """Return the traits of some records, and the providers of those that have one."""
    traits, providers = {}, {}
    for rows in connection.execute(query).partitions(100):
        for record_id, provider_id, fields in rows:
            traits[record_id] = traits_of(fields)
            if provider_id:
                providers[record_id] = provider_id
    return traits, providers


def _by_provider(providers: Mapping[int, int]) -> dict[int, list[int]]:
    members = defaultdict(list)
    for record_id in sorted(providers):
        members[providers[record_id]].append(record_id)
    return members


def _keep_manual_groups(connection: Connection, groups: Groups, batch: Collection[int]) -> None:
    first: dict[str, int] = {}
    for record_id, provider_id, label in manual_groups(connection):
        member = record_id if record_id in batch else provider_id
        groups.join(first.setdefault(label, member), member)
        groups.mark_manual(member)


def _likely_pairs(
    blocks: Mapping[str, Block],
    traits: Mapping[int, Traits],
    before: Mapping[int, int],
    sharing: Callable[[str], Sharing],
) -> Iterator[tuple[float, int, int]]:
    # These may have been put together by a website that has turned out to be a namesake's.
    doubted = {provider_id for key, provider_id in before.items() if traits[key].disowned}
    for one, other in candidate_pairs(blocks.values(), traits):
        together = one in before and before[one] == before.get(other) and before[one] not in doubted
        weight = weigh(traits[one], traits[other], sharing, merged_before=together)
        if weight >= MERGE_WEIGHT:
            yield weight, one, other


def _store(
    connection: Connection, groups: Groups, batch: Collection[int], neighbours: Collection[int]
) -> None:
    absorbed = [{"old": old, "new": new} for old in neighbours if (new := groups.find(old)) != old]
    if absorbed:
        connection.execute(_ABSORB, absorbed)
    providers = {record_id: groups.find(record_id) for record_id in batch}
    oldest = among(records.c.id, (key for key, new in providers.items() if key == new))
    connection.execute(
        update(records)
        .where(oldest)
        .values(provider_id=records.c.id, to_merge=False, to_locate=True)
    )
    if joined := [{"record": key, "provider": new} for key, new in providers.items() if key != new]:
        connection.execute(_ASSIGN, joined)
