"""Parquet files of places or other businesses."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from whodoes.errors import FileError, missing_extra
from whodoes.extract.columns.planning import unique_titles
from whodoes.extract.documents.flat_rows import GEOMETRY_KEYS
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
_GEOMETRY_COLUMN = re.compile(r'"primary_column"\s*:\s*"([^"]+)"')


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
            rows = _rows(table, _column_names(table, geo), document)
            yield from read_objects(rows, document, is_mercator=is_mercator)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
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


def _column_names(table: Any, geo: str) -> list[str]:
    names, shapes = unique_titles(table.schema_arrow.names), _GEOMETRY_COLUMN.findall(geo)[:1]
    return names if "geometry" in names else ["geometry" if x in shapes else x for x in names]


def _rows(table: Any, names: list[str], document: RawDocument) -> Iterator[dict[str, Any]]:
    for batch in table.iter_batches(_BATCH, use_threads=False):
        if batch.nbytes > MAX_BATCH_BYTES:
            raise _too_wide(document)
        columns = map(_values, names, batch.columns)
        yield from (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))


def _values(name: str, column: Any) -> list[Any]:
    import pyarrow

    if name.lower() not in GEOMETRY_KEYS:
        for is_text in (False, True):
            with suppress(pyarrow.ArrowInvalid, pyarrow.ArrowNotImplementedError):
                if (kind := _plain_type(column.type, as_text=is_text)) != column.type:
                    column = column.cast(kind)
    return list(column.to_pylist(maps_as_pydicts="lossy"))


def _plain_type(kind: Any, *, as_text: bool) -> Any:
    """Return a type with no time zones, or `as_text` one with texts for dates, bytes and keys.

    Python's dates hold no nanoseconds and no year 0, and some programs do not mark bytes as text.
    """
    import pyarrow
    from pyarrow import types

    if types.is_struct(kind):
        return pyarrow.struct([x.with_type(_plain_type(x.type, as_text=as_text)) for x in kind])
    if types.is_map(kind):
        return pyarrow.map_(pyarrow.string(), _plain_type(kind.item_type, as_text=as_text))
    if types.is_list(kind) or types.is_large_list(kind):
        return pyarrow.list_(_plain_type(kind.value_type, as_text=as_text))
    if types.is_timestamp(kind) and not as_text:
        return pyarrow.timestamp(kind.unit)
    is_bytes = types.is_binary(kind) or types.is_large_binary(kind)
    return pyarrow.string() if as_text and (is_bytes or types.is_temporal(kind)) else kind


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
