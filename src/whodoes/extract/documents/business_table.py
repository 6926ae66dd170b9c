"""A table with one business a row, as people save it or as `whodoes export` writes it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice

from whodoes.extract.columns import BusinessTable, business_tables, find_tables
from whodoes.extract.columns.choices import choices_in
from whodoes.extract.columns.header_rows import known_fields
from whodoes.extract.documents.places.reading import read_places
from whodoes.extract.documents.places.rows import PlaceReader, credits_of, place_reader
from whodoes.extract.documents.signatures import JSON_OPENING
from whodoes.extract.reader import MAX_STREAMED, DocumentHead, RawDocument, Reader
from whodoes.model import Record
from whodoes.tables import HEADER_SEARCH_ROWS, Row, is_workbook


def _is_delimited(head: DocumentHead) -> bool:
    """Whether text has a header row with a column of names and one of contacts."""
    if head.text.startswith("<") or JSON_OPENING.match(head.text):
        return False
    for line in head.text[:10_000].splitlines()[:HEADER_SEARCH_ROWS]:
        fields = known_fields(re.split("[\t,;|]", line))
        if "name" in fields and fields & {"phone", "email", "address"}:
            return True
    return False


def _read(document: RawDocument) -> Iterator[Record]:
    choices, path = choices_in(document.content_type), document.name
    with document.open() as file:
        tables = find_tables(file, path, document.regions, choices, document.content_type)
        first = list(islice(tables, 1))
        if first and (read := _own_schema(first[0])):
            places = (_keyed(table, row) for table in chain(first, tables) for row in table.rows())
            yield from read_places(read, places, document)
            return
        seen = set()  # hashes, since the records of a large table do not fit in memory
        for table in business_tables(chain(first, tables), path):
            is_credited = any(credits_of(_keyed(table, row)) for row in table.sample[:1])
            for row, record in table.read():
                if record and (key := hash(row.cells)) not in seen:
                    seen.add(key)
                    licences = credits_of(_keyed(table, row)) if is_credited else ()
                    yield replace(record, licences=licences) if licences else record


def _own_schema(table: BusinessTable) -> PlaceReader | None:
    """OpenStreetMap's tags are read as any headings are, so that the unknown ones are kept."""
    sample = [_keyed(table, row) for row in table.sample[:20]]
    is_known = any(key.startswith(("fsq_", "names")) for row in sample[:1] for key in row)
    return place_reader(sample) if is_known else None


def _keyed(table: BusinessTable, row: Row) -> dict[str, str]:
    """Return a row under its headings as they are written, and as a data set would write them."""
    pairs = list(zip((column.heading for column in table.plan.columns), row.cells, strict=False))
    return dict(pairs) | {_as_key(heading): cell for heading, cell in pairs}


@lru_cache(maxsize=1_000)
def _as_key(heading: str) -> str:
    return re.sub(r"[ -]+", "_", heading.lower())


CSV = Reader(
    label="table",
    media_types=("text/csv", "text/tab-separated-values"),
    suffixes=(".csv", ".tsv", ".tab"),
    recognise=_is_delimited,
    read=_read,
    max_bytes=MAX_STREAMED,
    streams=True,
)
WORKBOOK = Reader(
    label="table",
    media_types=(
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        "application/vnd.oasis.opendocument.spreadsheet",
        "application/vnd.ms-excel",
    ),
    recognise=lambda head: is_workbook(head.data),
    read=_read,
    only_as_list=True,
)
