"""Parquet files of places or other businesses."""

from collections.abc import Iterator
from typing import Any, BinaryIO

from whodoes.errors import FileError, missing_extra
from whodoes.extract.documents.objects import read_objects
from whodoes.extract.documents.places.geometry import WEB_MERCATOR
from whodoes.extract.reader import MAX_STREAMED, RawDocument, Reader
from whodoes.model import Record

MAX_ROWS = 50_000_000
MAX_ROW_BYTES = 2**16
"""The mean size of a row once it is unpacked, in a row group of over `_SMALL_GROUP` bytes."""
MAX_BATCH_BYTES = 64 * 2**20
_SMALL_GROUP = 32 * 2**20
_BATCH = 256


def _read_parquet(document: RawDocument) -> Iterator[Record]:
    try:
        import pyarrow
    except ImportError as error:
        raise missing_extra("Reading Parquet", "parquet") from error
    try:
        with document.open() as file:
            table = _opened(file, document)
            geo = (table.metadata.metadata or {}).get(b"geo", b"").decode(errors="replace")
            is_mercator = bool(WEB_MERCATOR.search(geo))
            yield from read_objects(_rows(table, document), document, is_mercator=is_mercator)
    except (pyarrow.ArrowException, OSError, UnicodeError, OverflowError) as error:
        cause = " ".join(str(error).split())[:200].rstrip(".")
        raise FileError(f"{document.name} is not a whole Parquet file: {cause}.") from error


def _opened(file: BinaryIO, document: RawDocument) -> Any:
    from pyarrow.parquet import ParquetFile

    table = ParquetFile(file, buffer_size=2**20, pre_buffer=False)
    if table.metadata.num_rows > MAX_ROWS:
        raise FileError(f"{document.name} has over {MAX_ROWS:,} rows. Cut out an area first.")
    for group in map(table.metadata.row_group, range(table.num_row_groups)):
        if group.total_byte_size > max(_SMALL_GROUP, MAX_ROW_BYTES * group.num_rows):
            raise _too_wide(document)
    return table


def _rows(table: Any, document: RawDocument) -> Iterator[dict[str, Any]]:
    for batch in table.iter_batches(_BATCH, use_threads=False):
        if batch.nbytes > MAX_BATCH_BYTES:
            raise _too_wide(document)
        yield from batch.to_pylist(maps_as_pydicts="lossy")


def _too_wide(document: RawDocument) -> FileError:
    return FileError(
        f"{document.name} has rows of over {MAX_ROW_BYTES:,} bytes. Leave out the large columns."
    )


PARQUET = Reader(
    label="Parquet",
    media_types=("application/vnd.apache.parquet",),
    suffixes=(".parquet", ".geoparquet"),
    recognise=lambda head: head.data.startswith(b"PAR1"),
    read=_read_parquet,
    max_bytes=MAX_STREAMED,
    only_as_list=True,
    streams=True,
)
