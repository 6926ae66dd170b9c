"""Reading places by their data set's schema, except for the fields that the user has chosen."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from whodoes.errors import FileError, Setting
from whodoes.extract.columns import Choices, Column, ColumnPlan
from whodoes.extract.columns.choices import choices_in
from whodoes.extract.columns.headings import ADDRESS_FIELDS
from whodoes.extract.documents.flat_rows import flattened
from whodoes.extract.documents.places.rows import Place, PlaceReader, flat_place
from whodoes.extract.reader import RawDocument
from whodoes.model import Record

log = logging.getLogger(__name__)

_POSITION = ("latitude", "longitude")
_ATTRIBUTES = {
    **dict.fromkeys(ADDRESS_FIELDS, ("address",)),
    **dict.fromkeys((*_POSITION, "point", "lon_lat"), _POSITION),
    **dict.fromkeys(("code", "ticked"), ("tags",)),
    **dict.fromkeys(("given_name", "family_name"), ("name",)),
    **dict.fromkeys(("ignore", "area_code"), ()),
    "description": ("descriptions",),
    "phone": ("phones",),
    "fax": ("faxes",),
    "email": ("emails",),
    "area": ("area_served",),
    "group": ("context",),
    "card": ("address", "phones", "faxes", "emails", "website"),
    "other": ("extra",),
}
"""Those of a record that a field fills, where they are not named as it is."""


def read_places(
    read: PlaceReader, places: Iterable[Place], document: RawDocument
) -> Iterator[Record]:
    choices, regions = choices_in(document.content_type), document.regions
    log.info(
        "%s: reading it by its data set's schema. Change it with %s.",
        *(document.name, Setting("fields")),
    )
    chosen = _Chosen(choices, document)
    for line in chosen.plan.describe():
        log.info("  %s", line)
    found = left_out = 0
    for place in places:
        if record := chosen.record(read, place) if choices else read(place, regions):
            found += 1
            yield record
        else:
            left_out += 1
    if chosen.unseen and found:
        raise FileError(
            "%s names the column %r, which no place in %s has.",
            *(Setting("fields"), min(chosen.unseen), document.name),
        )
    if not found and document.is_file:
        raise FileError(f"{document.name} has no named shop, craft, office or other business.")
    if left_out:
        log.info("%s: left out %s with no name or no business.", document.name, f"{left_out:,}")


class _Chosen:
    """The columns that the user has given a field. The schema no longer sees them."""

    def __init__(self, choices: Choices, document: RawDocument) -> None:
        columns = (Column(key, field, "choice", n) for n, (field, key) in enumerate(choices) if key)
        self.plan = ColumnPlan(tuple(columns), document.regions)
        self.unseen = {column.heading for column in self.plan.columns}
        """A map's tags are sparse, so a sample cannot tell whether a column exists."""
        self._attributes = {x for field, _ in choices for x in _ATTRIBUTES.get(field, (field,))}

    def record(self, read: PlaceReader, place: Place) -> Record | None:
        row = flat_place(place)
        tags = row.get("tags")
        row = {**row, **tags, "tags": None} if isinstance(tags, dict) else row
        cells = flattened(row)
        if not (whole := read(row, self.plan.regions)):
            return None
        for column in self.plan.columns:
            if column.heading in cells or column.heading in row:
                self.unseen.discard(column.heading)
            if column.field != "name":
                row = _without(row, column.heading)
        # A place stays a business, though the column that says so is left out.
        record = read(row, self.plan.regions) or replace(whole, tags=())
        country = whole.address.country if whole.address else None
        plan = replace(self.plan, regions=[country]) if country else self.plan
        given = plan.read(cells)
        record = replace(record, **{name: getattr(given, name) for name in self._attributes})
        return replace(record, name=record.name or whole.name, closed=whole.closed or given.closed)


def _without(value: Any, path: str) -> Any:
    if isinstance(value, list):
        return [_without(each, path) for each in value]
    if not isinstance(value, Mapping):
        return value
    outer, _, inner = path.partition(".")
    return {k: _without(v, inner) if k == outer else v for k, v in value.items() if k != path}
