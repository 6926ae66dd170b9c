"""Migrating a catalog of an older format, with a backup and a check that no rows are lost."""

import logging
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, inspect, select, table

from whodoes.catalog import schema, sql
from whodoes.catalog.backups import new_backup
from whodoes.catalog.sqlite import SqliteFile
from whodoes.catalog.storage import open_storage
from whodoes.errors import CatalogError
from whodoes.location import is_url, shown

log = logging.getLogger(__name__)

MIGRATIONS = Path(__file__).with_name("migrations")


def upgrade(db: str | Path, migrations: Path = MIGRATIONS) -> None:
    """Run the migrations in one transaction that is checked before it commits.

    An SQLite file is backed up first; a PostgreSQL database is not. Another process may be about
    to do the same, so the format is read again under the lock.
    """
    config = Config()
    config.set_main_option("script_location", str(migrations).replace("%", "%%"))
    newest = ScriptDirectory.from_config(config).get_current_head()
    # To alter a table, SQLite copies it and drops the old one, which foreign keys would act on.
    storage = open_storage(db) if is_url(db) else SqliteFile(Path(db), foreign_keys=False)
    backup = None
    try:
        with storage.writing(None) as connection:
            if connection.scalar(select(schema.catalog_format)) == newest:
                return
            if isinstance(storage, SqliteFile):
                storage.back_up(backup := new_backup(Path(db)))
            before = _row_counts(connection)
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
            _check(connection, before, shown(db))
    except Exception:
        if backup:  # the catalog is unchanged, and each attempt would leave another copy
            backup.unlink(missing_ok=True)
        raise
    finally:
        storage.reader.dispose()
    kept = f" The old version is kept as {backup}." if backup else ""
    log.info("Upgraded %s to the current format.%s", shown(db), kept)


def _row_counts(connection: Connection) -> dict[str, int]:
    names = set(inspect(connection).get_table_names()) & set(schema.metadata.tables)
    return {
        name: connection.execute(select(func.count()).select_from(table(name))).scalar_one()
        for name in names
    }


def _check(connection: Connection, before: dict[str, int], name: str) -> None:
    after = _row_counts(connection)
    harmed = {table for table, count in before.items() if after.get(table, 0) < count}
    if sql.is_sqlite(connection):
        harmed.update(row[0] for row in connection.exec_driver_sql("PRAGMA foreign_key_check"))
    if harmed:
        raise CatalogError(
            f"Upgrading {name} would harm its {', '.join(sorted(harmed))}, so it is unchanged. "
            "Please report this, and open it with the version that made it."
        )
