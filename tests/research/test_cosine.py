import pytest

from tests.support.directory import PLUMBING, card, listing, name
from whodoes import Concept, Ontology
from whodoes.catalog import Catalog
from whodoes.research.cosine_ranking import cosine, expand
from whodoes.search import Searcher

ONTOLOGY = Ontology(
    "example",
    [
        Concept("transport", "transport"),
        Concept("rail", "rail", ("transport",)),
        Concept("air", "air", ("transport",), alt_labels=("cargo",)),
    ],
)


def test_the_worked_example():
    query = expand("air", ONTOLOGY)
    assert query == {"air": 1, "carg": 1, "transport": 0.5}
    texts = ("transport rail", "transport air cargo", "transport", "mining")
    scores = [cosine(query, text) for text in texts]
    assert scores == pytest.approx([0.2357, 0.9623, 0.3333, 0], abs=5e-5)


def test_a_term_keeps_its_highest_weight():
    assert expand("transport rail", ONTOLOGY) == {
        "transport": 1,
        "rail": 1,
        "air": 0.5,
        "carg": 0.5,
    }


@pytest.fixture
def searcher(serve, work):
    texts = ("Chilled trucking of flowers.", PLUMBING, "Tow trucks and vehicle towing.")
    work.crawl(serve({"/": listing([card(number, text) for number, text in enumerate(texts)])}))
    with Catalog(work.db) as catalog:
        yield Searcher(catalog)


def test_it_ranks_records_and_pages_and_omits_zeros(searcher):
    results = searcher.records("tow trucks", ranking="cosine")
    assert [hit.found.record.name for hit in results.hits] == [name(2), name(0)]
    assert searcher.pages("tow trucks", ranking="cosine").total == 1
    assert searcher.pages("zeppelin", ranking="cosine").total == 0
