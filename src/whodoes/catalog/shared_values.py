"""Taking a directory's own numbers and social profiles off the businesses that it lists.

One page does not show whose they are if its footer is not marked as one. The whole site does.
"""

from array import array
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from sqlalchemy import Connection, select, update

from whodoes.catalog.schema import sightings
from whodoes.catalog.serialization import dump, load_record
from whodoes.catalog.sql import among
from whodoes.model import Record
from whodoes.providers.evidence import PUBLIC_NAMES
from whodoes.providers.names import name_words

MAX_REMEMBERED = 20
_FIELDS = ("register_numbers", "social_profiles")
_BATCH = 500


class SharedValues:
    """Finds the values that a site shows for several unrelated businesses."""

    def __init__(self, known: Collection[str]) -> None:
        """`known` were found before, and are no longer on the records that have not changed."""
        self._values = dict.fromkeys(known)
        # The hashes of a value and of a name, and a record's id: a site may have millions.
        self._held = array("q")

    def add(self, record_id: int, record: Record) -> None:
        for value in (value for name in _FIELDS for value in getattr(record, name)):
            brand = name_words(record.name)[:1]  # branches share it
            self._held.extend((hash(value), hash(brand), record_id))

    def values(self) -> tuple[str, ...]:
        """Return the known values, and those that `remove` has found."""
        return tuple(self._values)

    def remove(self, connection: Connection) -> list[int]:
        """Take them out of the sightings. Return the records that must be rebuilt."""
        if not self._held:
            return []
        held = np.frombuffer(self._held, np.int64).reshape(-1, 3)
        hashes, brands = np.unique(np.unique(held[:, :2], axis=0)[:, 0], return_counts=True)
        shared = {*hashes[brands >= PUBLIC_NAMES].tolist(), *map(hash, self._values)}
        ids: list[int] = np.unique(held[np.isin(held[:, 0], list(shared)), 2]).tolist()
        showing = select(sightings).order_by(*sightings.c["record_id", "page_id"])
        for start in range(0, len(ids), _BATCH):
            batch = showing.where(among(sightings.c.record_id, ids[start : start + _BATCH]))
            for row in connection.execute(batch).all():
                record = self._without(shared, load_record(row.fields))
                this = update(sightings).filter_by(page_id=row.page_id, record_id=row.record_id)
                connection.execute(this.values(fields=dump(record)))
        return ids

    def _without(self, shared: Collection[int], record: Record) -> Record:
        kept: dict[str, Any] = {}
        for name in _FIELDS:
            self._values |= dict.fromkeys(x for x in getattr(record, name) if hash(x) in shared)
            kept[name] = tuple(x for x in getattr(record, name) if hash(x) not in shared)
        sources = {name: how for name, how in record.found_by.items() if kept.get(name, True)}
        return replace(record, **kept, found_by=sources)
