"""The stage that gives each new or changed record its provider."""

from sqlalchemy import select, update

from whodoes.catalog import Catalog
from whodoes.catalog.schema import records


def update_providers(catalog: Catalog) -> None:
    """Work through the queue. With nothing queued it writes nothing."""
    with catalog.reading() as connection:
        if connection.scalar(select(records.c.id).where(records.c.to_merge).limit(1)) is None:
            return
    with catalog.writing() as connection:
        queued = update(records).where(records.c.to_merge)
        connection.execute(queued.values(provider_id=records.c.id, to_merge=False))
