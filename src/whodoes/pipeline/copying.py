"""Copying a whole catalog to another file or database."""

from pathlib import Path

from sqlalchemy import Connection, Table, func, insert, select, update

from whodoes.catalog import Catalog, schema
from whodoes.crawl import leases
from whodoes.errors import CatalogError, UsageError
from whodoes.search.index import update_index
from whodoes.search.pages import forget_page_index

_BATCH = 200

_TABLES = [table for table in schema.metadata.sorted_tables if table is not schema.catalog_format]


def copy_catalog(source: str | Path, target: str | Path) -> dict[str, int]:
    """Copy a consistent snapshot of a catalog, keeping its ids. Return each table's row count.

    The target must be new or empty, and stays so unless the copy is complete.
    """
    with Catalog(source) as old, Catalog(target, create=True) as new:
        with old.reading() as reader, new.writing() as writer:
            if any(writer.execute(select(table).limit(1)).first() for table in _TABLES):
                raise UsageError(
                    f"{new.name} holds a catalog already. Give a new file or an empty database."
                )
            counts = {table.name: _copy(reader, writer, table, new) for table in _TABLES}
            used_ids = old.storage.last_ids(reader)
            for table in _TABLES:
                if (column := table.autoincrement_column) is not None:
                    highest = writer.scalar(select(func.max(column))) or 0
                    if last := max(highest, used_ids.get(table.name, 0)):
                        new.storage.skip_ids(writer, table.name, last)
            _reset_leases_and_index(writer)
        update_index(new)
    return counts


def _copy(reader: Connection, writer: Connection, table: Table, target: Catalog) -> int:
    rows = reader.execute(select(table), execution_options={"yield_per": _BATCH})
    for batch in rows.partitions():
        writer.execute(insert(table), [row._asdict() for row in batch])
    count = select(func.count()).select_from(table)
    if (copied := writer.execute(count).scalar_one()) != reader.scalar(count):
        raise CatalogError(f"{target.name} did not take all of {table.name}. Please report this.")
    return copied


def _reset_leases_and_index(writer: Connection) -> None:
    """Release the copied leases, and queue everything for the target's own full-text index."""
    leases.release_all(writer)
    writer.execute(update(schema.records).values(to_index=True))
    forget_page_index(writer)
