import pytest

from tests.support.directory import page
from whodoes.catalog import Catalog
from whodoes.search.fulltext import page_scores
from whodoes.search.pages import update_page_index


@pytest.mark.parametrize("uses", [300, 9000])
def test_a_phrase_is_found_late_in_a_long_page(serve, work, uses):
    text = "cold beer " * uses + "and cold storage units"
    work.crawl(serve({"/": page(f"<p>{text}</p>")}))
    with Catalog(work.db) as catalog:
        update_page_index(catalog)
        with catalog.reading() as connection:
            for phrase in ("cold storage", "and cold storage units", "beer cold"):
                assert page_scores(connection, [phrase])[1] > 0
            for phrase in ("storage cold", "cold units", "beer storage units"):
                assert page_scores(connection, [phrase]) == {}
