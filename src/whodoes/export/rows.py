"""Flat rows, in which each value is a text, a number, a flag or None; and Parquet and GeoJSON."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any, BinaryIO

from whodoes.catalog import Entry
from whodoes.catalog.providers import Provider
from whodoes.errors import missing_extra
from whodoes.export.exporter import By, Exporter, Selection
from whodoes.export.sheets import (
    COLUMNS,
    MAX_EXTRA_COLUMNS,
    SEPARATOR,
    SHARED_COLUMN,
    extra_heading,
    values_of,
)
from whodoes.export.spool import Spool
from whodoes.model import FIELDS
from whodoes.text.escaping import json_line, unsteered

FlatRow = dict[str, str | int | float | bool | None]

_ROW_GROUP = 10_000
_KINDS = {"number": float, "integer": int, "flag": bool}
_TYPES: dict[str, type] = {
    **{s.key: _KINDS[s.kind] for s in FIELDS.values() if s.kind in _KINDS and not s.many},
    "id": int,
    "provider_id": int,
    "score": float,
    "distance_km": float,
    "distance_mi": float,
    "shortlisted": bool,
}
_FIRST = ("id", "name", "main_activity", "main_activity_id", "score")
_COLUMNS: dict[By, dict[str, type]] = {
    by: {name: _TYPES.get(name, str) for name in (*_FIRST, *columns) if name != "check"}
    for by, columns in COLUMNS.items()
}


def flat_row(item: Entry | Provider) -> FlatRow:
    """Return the columns of a spreadsheet, typed and at full length, and any imported ones."""
    values = values_of(item)
    columns = _COLUMNS["provider" if isinstance(item, Provider) else "record"]
    row = {name: _flat(values.get(name), kind) for name, kind in columns.items()}
    others = item.record.other_columns.items()
    return row | {extra_heading(name): _flat(text, str) for name, text in others}


@contextmanager
def uniform_rows(selection: Selection) -> Iterator[tuple[Mapping[str, type], Iterator[FlatRow]]]:
    """Give the type of each column, and rows that all have those columns."""
    columns, seen = dict(_COLUMNS[selection.by]), dict[str, type]()
    with Spool() as waiting:
        for item in selection:
            waiting.add(row := flat_row(item))
            seen |= dict.fromkeys(islice(row, len(columns), None), str)
        columns |= islice(seen.items(), MAX_EXTRA_COLUMNS)
        shared = {SHARED_COLUMN: str} if len(seen) > MAX_EXTRA_COLUMNS else {}

        def completed(row: FlatRow) -> FlatRow:
            whole = {name: row.pop(name, None) for name in columns}
            rest = [f"{name}: {text}" for name, text in row.items()]
            return whole | dict.fromkeys(shared, _flat(rest, str))

        yield columns | shared, map(completed, waiting)


def _flat(value: Any, kind: type) -> Any:
    if kind is bool:
        return bool(value)
    if kind is not str:
        return None if value is None else kind(value)
    return unsteered(SEPARATOR.join(value) if isinstance(value, list) else value or "") or None


def _write_parquet(selection: Selection, file: BinaryIO) -> int:
    try:
        import pyarrow as pa
        from pyarrow.parquet import ParquetWriter
    except ImportError as error:
        raise missing_extra("Writing Parquet", "parquet") from error
    types = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
    with uniform_rows(selection) as (columns, rows):
        schema = pa.schema([(name, types[kind]) for name, kind in columns.items()])
        with ParquetWriter(file, schema) as writer:
            while group := list(islice(rows, _ROW_GROUP)):
                writer.write_table(pa.Table.from_pylist(group, schema))
    return selection.size


def _write_geojson(selection: Selection, file: BinaryIO) -> int:
    """A business with no known position is kept, with a null geometry (RFC 7946, 3.2)."""
    file.write(b'{"type": "FeatureCollection", "features": [')
    for number, item in enumerate(selection):
        row = flat_row(item)
        point = [row["longitude"], row["latitude"]]
        geometry = None if None in point else {"type": "Point", "coordinates": point}
        feature = {"type": "Feature", "id": item.id, "geometry": geometry}
        line = json_line(feature | {"properties": row})
        file.write(f"{',' * bool(number)}\n{line}".encode())
    file.write(b"\n]}\n")
    return selection.size


PARQUET = Exporter(
    "Parquet", "parquet", "application/vnd.apache.parquet", _write_parquet, is_binary=True
)
GEOJSON = Exporter("GeoJSON", "geojson", "application/geo+json", _write_geojson)
