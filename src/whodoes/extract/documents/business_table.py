"""A table with one business a row, as people save it or as `whodoes export` writes it."""

import re
from collections.abc import Iterator

from whodoes.extract.columns import read_tables
from whodoes.extract.columns.header_rows import known_fields
from whodoes.extract.documents.places.tabular import is_foursquare_csv, read_foursquare_csv
from whodoes.extract.documents.signatures import JSON_OPENING
from whodoes.extract.reader import MAX_STREAMED, DocumentHead, RawDocument, Reader
from whodoes.model import Record
from whodoes.tables import HEADER_SEARCH_ROWS, is_workbook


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
    if is_foursquare_csv(document):
        yield from read_foursquare_csv(document)
        return
    seen = set()  # hashes, since the records of a large table do not fit in memory
    for row, record in read_tables(document):
        if record and (key := hash(row.cells)) not in seen:
            seen.add(key)
            yield record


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
