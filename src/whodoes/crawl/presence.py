"""Which process leads the latest crawl. Leases show that only for as long as it fetches."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection, delete

from whodoes.catalog import Catalog
from whodoes.catalog.properties import get_property, set_property
from whodoes.catalog.retry import Retry
from whodoes.catalog.schema import properties
from whodoes.crawl.leases import lives_here, own_name
from whodoes.errors import CatalogError

_NAME = "leader"


@contextmanager
def leading(catalog: Catalog, run_id: int) -> Iterator[None]:
    """The note is taken down however the block ends, since a notebook's process lives on."""
    note = [run_id, own_name()]

    def put_up() -> None:
        with catalog.writing() as connection:
            set_property(connection, _NAME, note)

    Retry()(put_up)
    try:
        yield
    finally:
        with suppress(CatalogError), catalog.committing() as connection:
            if get_property(connection, _NAME) == note:
                connection.execute(delete(properties).where(properties.c.name == _NAME))


def led_run(connection: Connection) -> int | None:
    """Return the run that a living process of this machine leads."""
    note = get_property(connection, _NAME)
    return int(note[0]) if note and lives_here(note[1]) else None
