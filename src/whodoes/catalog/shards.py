"""Invalidating shards: search's cached data, stored for each range of record ids."""

from collections.abc import Iterable

from sqlalchemy import Connection

from whodoes.catalog.schema import shards
from whodoes.catalog.sql import upsert

SHARD_SIZE = 2048

_EMPTIED = dict.fromkeys(("stamp", "summaries", "matches", "words"))
_OUTDATE = upsert(shards).on_conflict_do_update(
    index_elements=["number"], set_={"revision": shards.c.revision + 1, **_EMPTIED}
)


def outdate_shards(connection: Connection, record_ids: Iterable[int]) -> None:
    """Empty the shards of these records. The next search builds them again."""
    if numbers := {record_id // SHARD_SIZE for record_id in record_ids}:
        connection.execute(_OUTDATE, [{"number": number} for number in numbers])
