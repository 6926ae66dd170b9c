from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.search.conftest import CARDS
from tests.support.catalogs import Workspace
from tests.support.directory import COLD, card, listing, name
from tests.support.server import Site
from whodoes import Filters, Record, import_pages, search_catalog
from whodoes.catalog import Catalog
from whodoes.catalog.serialization import dump
from whodoes.model import Address, Operation
from whodoes.search import Searcher, words
from whodoes.search.index import text_of
from whodoes.search.snippets import LENGTH, snippet
from whodoes.search.words import as_indexed

ALL = Filters(include_unmatched=True)
REUSING = settings(max_examples=25)


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def crawled(request, tmp_path_factory):
    """One catalog for the tests that only read."""
    is_file = request.param == "sqlite"
    db = None if is_file else request.getfixturevalue("postgresql").new_database()
    work = Workspace(tmp_path_factory.mktemp("ranking"), db)
    with closing(Site({"/": listing(CARDS)})) as site:
        work.crawl(site)
    return work


@pytest.fixture(scope="module")
def searcher(crawled):
    with Catalog(crawled.db) as catalog:
        yield Searcher(catalog)


def names(results):
    return [hit.found.record.name for hit in results.hits]


def test_records_are_found_by_their_words_places_and_concepts(searcher, crawled):
    assert names(searcher.records("FLOWER")) == [name(0)]
    assert names(searcher.records("emile")) == names(searcher.records("2998")) == [name(2)]
    assert names(searcher.records("movers mockingvale"))[0] == name(2)
    assert {name(n) for n in (0, 1, 2, 4)} <= set(names(searcher.records("transport")))
    [best] = search_catalog("chilled flowers", crawled.db, limit=1)
    assert best.record.name == name(0)


def test_an_exact_name_or_a_rare_word_comes_first(searcher):
    assert names(searcher.records("refrigerated freight", ALL))[0] == "Refrigerated Freight Pty Ltd"
    assert names(searcher.records("chilled quokkamatic"))[0] == name(4)


def test_synonyms_and_relatives_widen_a_query_and_are_shown(searcher):
    results = searcher.records("movers")
    assert name(2) in names(results)
    assert results.expansion.concepts[0][0].id == "moving"
    expected = {"household removals": 1, "furniture removals": 1, "transport": 0.5}
    assert results.expansion.phrases == expected


def test_meaning_finds_what_shares_no_word(searcher):
    assert name(1) in names(searcher.records("fridge freezer"))


def test_cold_chain_finds_refrigerated_trucking(serve, work):
    cards = [card(0), card(1, "Tow trucks with chain lifts and winches."), card(2, "Taxi cabs.")]
    work.crawl(serve({"/": listing(cards)}), ontology="transport")
    assert search_catalog("cold chain", work.db)[0].record.name == name(0)


@pytest.mark.parametrize("query", ["zzxqj", "wedding photographer", "?!", "ballet lessons by day"])
def test_a_query_about_nothing_in_the_catalog_finds_nothing(searcher, query):
    assert searcher.records(query, ALL).total == 0


def test_small_typos_are_forgiven_but_real_trades_are_not_typos(searcher):
    results = searcher.records("refrigiratted folwers")
    assert results.expansion.corrections == {"refrigiratted": "refrigerated", "folwers": "flowers"}
    assert names(results)[0] == name(0)
    assert searcher.records("parking").expansion.corrections == {}  # not "packing"


def test_records_that_match_nothing_are_left_out_unless_asked_for(searcher):
    assert names(searcher.records("drains")) == []
    assert names(searcher.records("drains", ALL)) == [name(3)]


@REUSING
@given(st.lists(st.sampled_from([*"\"'*^:()-+{}\0", "AND", "NOT", "name:", "\ud800"])))
def test_punctuation_and_operators_are_only_text(searcher, noise):
    assert name(0) in names(searcher.records(" ".join([*noise, "chilled flowers", *noise])))


@REUSING
@given(st.text())
def test_any_text_is_a_query_or_a_place(searcher, text):
    assert searcher.records(text, Filters(place=text), counts=True).total <= 6
    assert searcher.pages(text).total <= 1


def test_pagerank_breaks_ties(serve, work, searcher_of):
    def twins(*numbers):
        return listing(
            [card(n, f"{COLD} Since 199{n}.", name=f"Acme Haulage {n}") for n in numbers]
        )

    work.crawl(serve({"/": listing([], ["/a", "/b"]), "/a": twins(1, 2, 3), "/b": twins(4, 5, 6)}))
    for page, first in (("/a", 1), ("/b", 4)):
        work.sql(
            "UPDATE pages SET pagerank = (SELECT count(*) FROM urls u "
            "WHERE u.id = pages.id AND url LIKE ?)",
            f"%{page}",
        )
        assert names(searcher_of().records("chilled"))[0] == f"Acme Haulage {first}"


def test_pages_of_results_join_up(serve, work, searcher_of, monkeypatch):
    monkeypatch.setattr("whodoes.search.ranking.TIES", 7)
    monkeypatch.setattr("whodoes.search.ranking.DEPTH", 4)
    work.crawl(serve({"/": listing([card(n, f"{COLD} Since 19{n:02}.") for n in range(30)])}))
    searcher = searcher_of()
    parts = [names(searcher.records("chilled", limit=4, offset=n)) for n in range(0, 32, 4)]
    whole = names(searcher.records("chilled", limit=100))
    assert [found for part in parts for found in part] == whole
    assert sorted(whole) == sorted(map(name, range(30)))


@pytest.mark.parametrize("indexed_with", [True, False])
@pytest.mark.parametrize("searched_with", [True, False])
def test_chinese_is_found_with_or_without_the_segmenter(
    serve, work, searcher_of, monkeypatch, indexed_with, searched_with
):
    segment = words.segmenter()
    assert segment
    texts = ["我们提供各种产品和服务", "本店出售日本和服", "专业冷链物流运输公司"]
    head = '<meta charset="utf-8">'
    monkeypatch.setattr(words, "segmenter", lambda: segment if indexed_with else None)
    work.crawl(
        serve({"/": listing([card(n, f"{COLD} {t}") for n, t in enumerate(texts)], head=head)})
    )
    monkeypatch.setattr(words, "segmenter", lambda: segment if searched_with else None)
    searcher = searcher_of()
    assert names(searcher.records("冷链物流", ALL))[0] == name(2)
    assert names(searcher.records("链", ALL)) == [name(2)]
    if indexed_with:  # the first text has these two characters, but not this word
        assert names(searcher.records("和服", ALL)) == [name(1), name(0)]


def test_the_names_of_operations_are_indexed_whole_and_in_parts():
    service = Record("CarPriceService", kind="service", operations=(Operation("getVINQuote"),))
    assert text_of(dump(service)).about == "Car Price Service | getVINQuote | get VIN Quote"


def test_a_snippet_shows_the_heading_only_if_the_query_is_there(searcher):
    [hit] = searcher.records("flowers").hits
    heading = hit.found.record.context
    assert hit.snippet.text == hit.found.record.description
    assert heading in searcher.records(heading).hits[0].snippet.text


def test_a_providers_snippet_describes_it_though_its_best_record_does_not(
    work, searcher_of, site, tmp_path
):
    listed = tmp_path / "listed.csv"
    listed.write_text(f"Name,Phone,Category\n{name(0)},+61255500000,Tulips\n")
    import_pages([listed], db=work.db, matcher="fast")
    [hit] = searcher_of().providers("tulips", ALL).hits
    assert len(hit.found.entries) == 2
    assert "chilled trucking of flowers" in hit.snippet.text


def test_italy_is_not_information_technology():
    text = text_of(dump(Record("Rossi IT", address=Address("Via Roma 1", country="IT"))))
    assert as_indexed(text)[:3] == ("Rossi information technology", "", "via roma 1 | it")


def test_a_snippet_is_the_stretch_with_the_most_words():
    text = "Trucks. " + "Filler text. " * 50 + "Café deliveries by truck. " + "More text. " * 50
    cut = snippet(text, ["truck", "cafe"])
    assert [cut.text[start:end] for start, end in cut.marks] == ["Café", "truck"]
    assert cut.text[0] == cut.text[-1] == "…"
    assert len(cut.text) <= LENGTH + 4
