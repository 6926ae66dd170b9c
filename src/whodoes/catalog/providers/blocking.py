"""The index of blocking keys, which finds the few records that a record is compared with."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, delete, select

from whodoes.catalog.digests import key_of
from whodoes.catalog.properties import get_property, set_property
from whodoes.catalog.schema import blocks, records
from whodoes.catalog.sql import among, insert_rows
from whodoes.providers.traits import KEYS_VERSION, Traits, traits_of

MAX_BLOCK = 32
"""The most records that are filed under one key."""

_REINDEX_BATCH = 2500


@dataclass(frozen=True, slots=True)
class Block:
    members: list[int]
    """The records that are filed under a key."""
    incoming: list[int]
    """Those of the batch that have the key, whether or not there was room for them."""

    @property
    def is_full(self) -> bool:
        return len(self.members) == MAX_BLOCK


def _name_prefix(traits: Traits) -> str:
    """Return what a record must share with another to be compared in a full block."""
    return "".join(traits.name)[:5]


def reindex_if_outdated(connection: Connection) -> None:
    """Rebuild the index if other comparators made its keys. No record changes its provider."""
    if get_property(connection, "blocking_keys") == KEYS_VERSION:
        return
    connection.execute(delete(blocks))
    merged = select(*records.c["id", "fields"]).where(records.c.provider_id.is_not(None))
    batch, after = merged.order_by(records.c.id).limit(_REINDEX_BATCH), 0
    while rows := connection.execute(batch.where(records.c.id > after)).all():
        file_records(connection, {row.id: traits_of(row.fields) for row in rows})
        after = rows[-1].id
    set_property(connection, "blocking_keys", KEYS_VERSION)


def file_records(connection: Connection, batch: Mapping[int, Traits]) -> dict[str, Block]:
    """Add records to the index. Return the blocks in which they met others, by key.

    A full block, such as a call centre's, overflows into one for each start of a name. When that
    is full too, as a chain's is, a record is compared with those in it but not added.
    """
    found = _file(connection, ((record_id, traits.keys) for record_id, traits in batch.items()))
    overflow = (
        (record_id, [f"{key}\n{_name_prefix(batch[record_id])}"])
        for key, block in found.items()
        if block.is_full
        for record_id in block.incoming
    )
    return found | _file(connection, overflow)


def filed_under(connection: Connection, keys: Iterable[str]) -> dict[str, list[int]]:
    """Return the records in the index under each of these keys."""
    by_digest, found = {key_of(key): key for key in keys}, defaultdict(list)
    for key, record_id in connection.execute(select(blocks).where(among(blocks.c.key, by_digest))):
        found[by_digest[key]].append(record_id)
    return found


def candidate_pairs(blocks: Iterable[Block], traits: Mapping[int, Traits]) -> list[tuple[int, int]]:
    pairs = set()
    for block in blocks:
        alike = defaultdict(list)
        for member in block.members if block.is_full else ():
            alike[_name_prefix(traits[member])].append(member)
        for record_id in block.incoming:
            for member in alike[_name_prefix(traits[record_id])] if alike else block.members:
                if record_id != member:
                    pairs.add((record_id, member) if record_id < member else (member, record_id))
    return sorted(pairs)


def _file(connection: Connection, keyed: Iterable[tuple[int, Iterable[str]]]) -> dict[str, Block]:
    first: dict[str, int] = {}  # most keys have one record, and need no list
    later = defaultdict(list)
    for record_id, keys in keyed:
        for key in keys:
            if first.setdefault(key, record_id) != record_id:
                later[key].append(record_id)
    by_digest = dict(zip(map(key_of, first), first, strict=True))
    digests = sorted(by_digest)  # so that the index is walked once, in order
    filed = defaultdict(list)
    known = select(blocks).where(among(blocks.c.key, digests))
    for digest, record_id in connection.execute(known).all():
        filed[digest].append(record_id)
    rows, found = [], {}
    for digest in digests:
        key = by_digest[digest]
        if digest not in filed and key not in later:
            rows.append((digest, first[key]))
            continue
        members, incoming = filed[digest], [first[key], *later[key]]
        unfiled = [record_id for record_id in incoming if record_id not in members]
        added = unfiled[: MAX_BLOCK - len(members)]
        rows += [(digest, record_id) for record_id in added]
        found[key] = Block(members + added, incoming)
    insert_rows(connection, blocks, rows)
    return found
