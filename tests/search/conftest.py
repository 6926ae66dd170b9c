import pytest

from tests.support.directory import MOVING, PLUMBING, card, listing
from whodoes.catalog import Catalog
from whodoes.search import Searcher

CARDS = [
    card(0, "Refrigerated freight, and chilled trucking of flowers."),
    card(1, "Reefer trucks for chilled and frozen refrigerated loads."),
    card(2, MOVING, address="9 Rue Émile, Mockingvale NSW 2998"),
    card(3, PLUMBING),
    card(4, "Vehicle towing by day and night, in a Quokkamatic tilt tray."),
    card(5, "Household removals, packing and pianos.", name="Refrigerated Freight Pty Ltd"),
]


@pytest.fixture
def searcher_of(work):
    """Open the test's catalog: `searcher_of()`."""
    opened = []

    def start():
        opened.append(Catalog(work.db))
        return Searcher(opened[-1])

    yield start
    for catalog in opened:
        catalog.close()


@pytest.fixture
def site(serve, work):
    site = serve({"/": listing(CARDS)})
    work.crawl(site)
    return site


@pytest.fixture
def searcher(site, searcher_of):
    return searcher_of()
