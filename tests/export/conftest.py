import pytest

from tests.support.directory import MOVING, card, cold, listing


@pytest.fixture
def filled(serve, work):
    """Records 1 to 3 on one site. On another, 4 is a twin of 1, and 5 stands alone."""
    twin = card(0, MOVING, phone="(02) 7010 0000")
    work.sites = [serve({"/": listing([0, *cold(1, 2)])}), serve({"/": listing([twin, 3])})]
    for site in work.sites:
        work.crawl(site)
    return work


@pytest.fixture
def plant(filled):
    return filled.plant
