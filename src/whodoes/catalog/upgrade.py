"""Bringing a catalog of an older format up to date, without ever losing it."""

import logging
import time
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection, func, inspect, select, table

from whodoes.catalog import dialect, schema
from whodoes.errors import CatalogError

log = logging.getLogger(__name__)

MIGRATIONS = Path(__file__).with_name("migrations")


def upgrade(path: Path, migrations: Path = MIGRATIONS) -> None:
    """Back up, then run the migrations in one transaction that is checked before it commits."""
    backup = path.with_name(f"{path.name}.{time.strftime('%Y%m%d-%H%M%S')}.backup")
    # To alter a table, SQLite copies it and drops the old one, which foreign keys would act on.
    engine = dialect.sqlite_engine(path, foreign_keys=False)
    try:
        dialect.run_alone(engine, "VACUUM INTO ?", str(backup))
        with engine.execution_options(writes=True).begin() as connection:
            before = _row_counts(connection)
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(migrations).replace("%", "%%"))
            command.upgrade(config, "head")
            _check(connection, before, path)
    finally:
        engine.dispose()
    log.info("Upgraded %s to the current format. The old version is kept as %s.", path, backup)


def _row_counts(connection: Connection) -> dict[str, int]:
    names = set(inspect(connection).get_table_names()) & set(schema.metadata.tables)
    return {
        name: connection.execute(select(func.count()).select_from(table(name))).scalar_one()
        for name in names
    }


def _check(connection: Connection, before: dict[str, int], path: Path) -> None:
    after = _row_counts(connection)
    harmed = {name for name, count in before.items() if after.get(name, 0) < count}
    harmed.update(row[0] for row in connection.exec_driver_sql("PRAGMA foreign_key_check"))
    if harmed:
        raise CatalogError(
            f"Upgrading {path} would harm its {', '.join(sorted(harmed))}, so it is unchanged. "
            "Please report this, and open it with the version that made it."
        )
