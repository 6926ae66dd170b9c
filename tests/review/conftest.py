import shutil
from pathlib import Path

import pytest

from tests.support.catalogs import Workspace
from tests.support.reviewed import first_page, second_page
from tests.support.server import Site
from whodoes import ProviderEditor, copy_catalog
from whodoes.catalog import Catalog


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """One crawl serves a module. Each test gets a copy of its catalog."""
    sites = Site({"/": first_page()}), Site({"/": second_page()})
    try:
        work = Workspace(tmp_path_factory.mktemp("crawled"))
        for site in sites:
            work.crawl(site)
        yield work.db, sites
    finally:
        for site in sites:
            site.close()


@pytest.fixture
def filled(crawled, work):
    """`filled.recrawl(first=..., second=...)` refreshes the sites, with these pages."""
    db, sites = crawled
    (shutil.copyfile if isinstance(work.db, Path) else copy_catalog)(db, work.db)

    def recrawl(first=None, second=None):
        sites[0].pages["/"], sites[1].pages["/"] = first or first_page(), second or second_page()
        work.sql("UPDATE pages SET digest = 0, etag = NULL, last_modified = NULL")
        work.crawl(*sites, refresh=True)

    work.recrawl, work.sites = recrawl, sites
    return work


@pytest.fixture
def editor(filled):
    with Catalog(filled.db) as catalog:
        yield ProviderEditor(catalog, "ann")
