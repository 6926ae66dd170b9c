"""Records which process coordinates the latest crawl. Leases show that only during fetching."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection, delete

from whodoes.catalog import Catalog
from whodoes.catalog.properties import get_property, set_property
from whodoes.catalog.retry import Retry
from whodoes.catalog.schema import properties
from whodoes.crawl.leases import lives_here, process_name
from whodoes.errors import CatalogError

_NAME = "leader"


@contextmanager
def coordinating(catalog: Catalog, run_id: int) -> Iterator[None]:
    """Mark this process as the run's coordinator while the block runs.

    The mark is removed even on an error, since the process may live on, as in a notebook.
    """
    marker = [run_id, process_name()]

    def store() -> None:
        with catalog.writing() as connection:
            set_property(connection, _NAME, marker)

    Retry()(store)
    try:
        yield
    finally:
        with suppress(CatalogError), catalog.committing() as connection:
            if get_property(connection, _NAME) == marker:
                connection.execute(delete(properties).where(properties.c.name == _NAME))


def coordinated_run(connection: Connection) -> int | None:
    """Return the run that a live process on this machine is coordinating, if any."""
    marker = get_property(connection, _NAME)
    return int(marker[0]) if marker and lives_here(marker[1]) else None
