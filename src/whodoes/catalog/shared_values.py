"""Taking a directory's own numbers and social profiles off the businesses that it lists.

One page does not show whose they are if its footer is not marked as one. The whole site does.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, select, update

from whodoes.catalog.schema import sightings
from whodoes.catalog.serialization import dump, load_record
from whodoes.catalog.sql import among
from whodoes.model import Record
from whodoes.providers.evidence import PUBLIC_NAMES
from whodoes.providers.names import name_words

MAX_REMEMBERED = 20
_FIELDS = ("register_numbers", "social_profiles")


class SharedValues:
    """Finds the values that a site shows for several unrelated businesses."""

    def __init__(self, known: Collection[str]) -> None:
        """`known` were found before, and are no longer on the records that have not changed."""
        self._known = known
        self._holders: dict[str, dict[int, tuple[str, ...]]] = defaultdict(dict)

    def add(self, record_id: int, record: Record) -> None:
        for value in (value for name in _FIELDS for value in getattr(record, name)):
            self._holders[value][record_id] = name_words(record.name)[:1]  # branches share it

    def values(self) -> tuple[str, ...]:
        new = (x for x, names in self._holders.items() if len({*names.values()}) >= PUBLIC_NAMES)
        return tuple(dict.fromkeys([*self._known, *new]))

    def remove(self, connection: Connection) -> set[int]:
        """Take them out of the sightings. Return the records that must be rebuilt."""
        shared = set(self.values())
        ids = {record_id for value in shared for record_id in self._holders.get(value, ())}
        showing = select(sightings).where(among(sightings.c.record_id, ids))
        for row in connection.execute(showing).all() if ids else ():
            record = load_record(row.fields)
            kept: dict[str, Any] = {
                x: tuple(v for v in getattr(record, x) if v not in shared) for x in _FIELDS
            }
            sources = {x: how for x, how in record.found_by.items() if kept.get(x, True)}
            this = update(sightings).filter_by(page_id=row.page_id, record_id=row.record_id)
            connection.execute(this.values(fields=dump(replace(record, **kept, found_by=sources))))
        return ids
