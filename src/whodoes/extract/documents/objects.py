"""Nested objects as records: by their data set's schema, or as the rows of a table."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from whodoes.extract.columns import read_items
from whodoes.extract.documents.flat_rows import FlatRow, flattened
from whodoes.extract.documents.places.reading import read_places
from whodoes.extract.documents.places.rows import credits_of, flat_place, place_reader
from whodoes.extract.reader import RawDocument
from whodoes.extract.values.coordinates import NOWHERE
from whodoes.model import Record

log = logging.getLogger(__name__)

_SCHEMA_SAMPLE = 20


def read_objects(
    objects: Iterable[Mapping[str, Any]], document: RawDocument, *, is_mercator: bool = False
) -> Iterator[Record]:
    """Yield the records of like objects. `is_mercator` is about their geometries."""
    rest = iter(objects)
    sample = list(islice(rest, _SCHEMA_SAMPLE))
    every = chain(sample, rest)
    if read := place_reader(sample):
        return read_places(read, every, document)

    def row_of(item: Mapping[str, Any]) -> FlatRow:
        row = flattened(item, is_mercator=is_mercator)
        row.licences = credits_of(flat_place(item)) if is_credited else ()
        return row

    is_credited = any(credits_of(flat_place(item)) for item in sample)
    return _read_flat(map(row_of, every), document)


def _read_flat(rows: Iterable[FlatRow], document: RawDocument) -> Iterator[Record]:
    unplaced = 0
    for row, record in read_items(rows, document):
        if not record:
            continue
        if row.at != NOWHERE:
            record = replace(record, latitude=row.at[0], longitude=row.at[1])
        unplaced += row.has_shape and record.latitude is None
        yield replace(record, licences=row.licences) if row.licences else record
    if unplaced:
        log.warning(
            "%s: the geometry of %s is not in degrees. To keep it, save the file in WGS 84.",
            *(document.name, f"{unplaced:,} places" if unplaced > 1 else "1 place"),
        )
