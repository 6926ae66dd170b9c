import pytest
from sqlalchemy import select

from tests.support.directory import page
from whodoes.catalog import Catalog
from whodoes.catalog.schema import pages, urls


def stored_ranks(work):
    with Catalog(work.db) as catalog, catalog.reading() as connection:
        rows = connection.execute(select(urls.c.url, pages.c.pagerank).join(pages))
        return {url.rpartition("/")[2]: rank for url, rank in rows}


def test_a_crawl_leaves_each_page_its_pagerank(serve, work):
    graph = {"a": "bcca", "b": "c", "c": "ad", "d": ""}
    site = serve({f"/{name}": page(name, list(links)) for name, links in graph.items()})
    work.crawl(site.url + "a")
    expected = {"a": 0.2340, "b": 0.1867, "c": 0.3453, "d": 0.2340}
    assert stored_ranks(work) == pytest.approx(expected, abs=5e-5)
