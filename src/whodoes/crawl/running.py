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
        with catalog.storage.attending(run_id):
            yield
    finally:
        with suppress(CatalogError), catalog.committing() as connection:
            if get_property(connection, _NAME) == marker:
                connection.execute(delete(properties).where(properties.c.name == _NAME))


def coordinated_run(catalog: Catalog, connection: Connection) -> int | None:
    """Return the run that a live process on any machine is coordinating, if any."""
    if not (marker := get_property(connection, _NAME)):
        return None
    run_id, process = int(marker[0]), marker[1]
    is_alive = lives_here(process) or catalog.storage.is_attended(connection, run_id)
    return run_id if is_alive else None
