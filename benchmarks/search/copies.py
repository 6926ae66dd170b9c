"""Making a large SQLite catalog cheaply, from copies of a small one that has been searched."""

from dataclasses import replace

import numpy as np
from sqlalchemy import insert, select

from whodoes.catalog import Catalog, schema
from whodoes.catalog.shards import SHARD_SIZE
from whodoes.catalog.sql import record_index
from whodoes.search.shards import Shard

_IDS = ("id", "rowid", "record_id", "provider_id")


def multiply(catalog: Catalog, copies: int) -> None:
    """Repeat the records under new ids, with their rows in the text index and their shards."""
    tables = schema.records, schema.matches, schema.sightings, schema.positions, record_index
    with catalog.writing() as connection:
        shards = connection.execute(select(schema.shards)).all()
        span = len(shards) * SHARD_SIZE
        for copy in range(1, copies):
            for table in tables:
                key = next(table.c[name] for name in _IDS if name in table.c)
                moved = (c + copy * span if c.name in _IDS else c for c in table.c)
                rows = select(*moved).where(key < span)
                connection.execute(insert(table).from_select(table.c.keys(), rows))
            for row in shards:
                values = row._asdict() | _shifted(Shard.stored(row), copy * span).columns()
                values["number"] += copy * len(shards)
                connection.execute(insert(schema.shards).values(values))


def _shifted(shard: Shard, by: int) -> Shard:
    arrays = {}
    for name in ("matches", "offices", "contacts", "positions", "members"):
        arrays[name] = array = np.array(getattr(shard, name))
        for column in {"record", "provider"}.intersection(array.dtype.names):
            array[column] += by
    return replace(shard, **arrays)
