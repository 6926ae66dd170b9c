import pytest
from sqlalchemy import select

from tests.support.filled_catalogs import add_records, new_catalog
from whodoes.catalog.history import HistoryWriter
from whodoes.catalog.providers import read_provider, update_providers
from whodoes.catalog.schema import records


class Shelf:
    """A catalog that takes records as they are, with no pages behind them."""

    def __init__(self, catalog):
        self.catalog = catalog

    def add(self, *found, batch=5000):
        """Return the provider of every record so far."""
        add_records(self.catalog, [(0, record) for record in found])
        update_providers(self.catalog, batch)
        with self.catalog.reading() as connection:
            return connection.scalars(select(records.c.provider_id).order_by(records.c.id)).all()

    def provider(self, any_id):
        with self.catalog.reading() as connection:
            return read_provider(connection, any_id)

    def decide(self, decision, *arguments):
        with self.catalog.writing() as connection:
            return decision(HistoryWriter(connection, "test"), *arguments)


@pytest.fixture
def shelf(work):
    with new_catalog(work.db) as catalog:
        yield Shelf(catalog)
