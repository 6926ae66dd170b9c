"""The index of blocking keys, which finds the few records that a record is compared with."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, select

from whodoes.catalog.dialect import among
from whodoes.catalog.direct import insert_rows
from whodoes.catalog.keys import key_of
from whodoes.catalog.schema import blocks
from whodoes.providers.traits import Traits

MAX_BLOCK = 32


@dataclass(frozen=True, slots=True)
class Block:
    members: list[int]
    """The records that are filed under a key."""
    seekers: list[int]
    """Those of the batch that have the key, whether or not there was room for them."""

    @property
    def is_full(self) -> bool:
        return len(self.members) == MAX_BLOCK


def _start_of(traits: Traits) -> str:
    """Return what a record must share with another to be compared in a full block."""
    return "".join(traits.name)[:5]


def file_records(connection: Connection, batch: Mapping[int, Traits]) -> dict[str, Block]:
    """Add records to the index. Return the blocks in which they met others, by key.

    A full block, such as a call centre's, overflows into one for each start of a name. When that
    is full too, as a chain's is, a record is compared with those in it but not added.
    """
    found = _file(connection, ((record_id, traits.keys) for record_id, traits in batch.items()))
    overflow = (
        (record_id, [f"{key}\n{_start_of(batch[record_id])}"])
        for key, block in found.items()
        if block.is_full
        for record_id in block.seekers
    )
    return found | _file(connection, overflow)


def candidate_pairs(blocks: Iterable[Block], traits: Mapping[int, Traits]) -> list[tuple[int, int]]:
    pairs = set()
    for block in blocks:
        alike = defaultdict(list)
        for member in block.members if block.is_full else ():
            alike[_start_of(traits[member])].append(member)
        for seeker in block.seekers:
            for member in alike[_start_of(traits[seeker])] if alike else block.members:
                if seeker != member:
                    pairs.add((seeker, member) if seeker < member else (member, seeker))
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
        members, seekers = filed[digest], [first[key], *later[key]]
        added = [seeker for seeker in seekers if seeker not in members][: MAX_BLOCK - len(members)]
        rows += [(digest, seeker) for seeker in added]
        found[key] = Block(members + added, seekers)
    insert_rows(connection, blocks, rows)
    return found
