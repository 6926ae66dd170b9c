"""What search derives follows the catalog, and can be made again."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from sqlalchemy import select, update
from sqlalchemy.dialects import sqlite

from tests.support.directory import MOVING, PLUMBING, card, listing, name, page
from tests.support.filled_catalogs import fill
from whodoes import Concept, Filters, Ontology, Record, reclassify
from whodoes.catalog import Catalog
from whodoes.catalog.forgetting import forget_business, forget_site
from whodoes.catalog.schema import records
from whodoes.pipeline.reviewer import reviewing
from whodoes.search import Searcher


def names(searcher, query, **filters):
    return [hit.found.record.name for hit in searcher.records(query, Filters(**filters)).hits]


def paths(searcher, query, **filters):
    hits = searcher.pages(query, Filters(**filters)).hits
    return ["/" + hit.found.url.rpartition("/")[2] for hit in hits]


def test_a_searcher_follows_recrawls_and_reviews(site, searcher, work):
    assert names(searcher, "quokkamatic") == [name(4)]
    assert paths(searcher, "quokkamatic") == ["/"]
    site.pages["/"] = listing([card(0), card(1), card(9, f"{MOVING} Harpsichords too.")])
    work.crawl(site, refresh=True)
    assert (
        names(searcher, "quokkamatic", include_unmatched=True)
        == paths(searcher, "quokkamatic")
        == []
    )
    assert names(searcher, "harpsicords") == [name(9)]
    assert paths(searcher, "harpsichords") == ["/"]
    with reviewing(work.db) as review:
        review.reassign(work.record(name(9))["id"], ["towing"])
        assert names(searcher, "", concepts=["towing"]) == [name(9)]


@pytest.mark.sqlite
def test_a_common_word_finds_the_same_again_until_a_record_changes(work):
    found = [(Record(f"{'Amber' if n % 3 else 'Birch'} {n}"), ()) for n in range(600)]
    with Catalog(work.db, create=True) as catalog:
        fill(catalog, Ontology("some", [Concept("c", "Cranes")]), found)
        ids = partial(Searcher(catalog).ids, "amber", Filters(include_unmatched=True))
        first = ids()
        assert (len(first), ids()) == (400, first)
        with catalog.writing() as connection:
            renamed = {"fields": {"name": "Cedar"}, "revision": 1, "to_index": True}
            connection.execute(update(records).where(records.c.id == 2).values(renamed))
        assert set(ids()) == set(first) - {2}


def test_a_searcher_follows_a_new_ontology(searcher, work):
    assert names(searcher, "plumbers") == []
    reclassify(work.db, Ontology("new", [Concept("p", "Plumbers", descriptions=(PLUMBING,))]))
    assert names(searcher, "plumbers") == [name(3)]


def test_nothing_derived_keeps_what_was_forgotten(site, searcher, work):
    assert names(searcher, "quokkamatik") == [name(4)]
    assert paths(searcher, "quokkamatic")
    with Catalog(work.db) as catalog:
        with catalog.writing() as connection:
            forget_business(connection, [work.record(name(4))["id"]])
        catalog.scrub()
        assert b"quokkamat" not in work.stored_bytes().lower()
        assert work.sql("SELECT words, summaries FROM shards") == [(None, None)]
        assert searcher.records("quokkamatik").expansion.corrections == {}
        assert paths(searcher, "quokkamatic") == []
        with catalog.writing() as connection:
            forget_site(connection, work.report(site).name)
    assert names(searcher, "transport") == []


def test_shards_are_built_by_the_first_search_and_again_for_another_model(site, work, searcher_of):
    assert work.sql("SELECT stamp FROM shards") == [(None,)]
    before = names(searcher_of(), "chilled")
    [(stamp,)] = work.sql("SELECT stamp FROM shards")
    work.sql("UPDATE shards SET stamp = 'another', summaries = ?", b"0")
    assert names(searcher_of(), "chilled") == before
    assert work.sql("SELECT stamp FROM shards") == [(stamp,)] != [(None,)]


@pytest.mark.sqlite
def test_a_read_only_catalog_is_searched(site, work, searcher_of, monkeypatch):
    before = work.stored_bytes()
    monkeypatch.setattr("os.access", lambda *_: False)  # permissions do not bind a superuser
    searcher = searcher_of()
    for _ in range(2):
        assert names(searcher, "folwers") == [name(0)]
        assert paths(searcher, "flowers") == ["/"]
    assert work.sql("SELECT stamp FROM shards") == [(None,)]
    assert work.stored_bytes() == before


def test_threads_share_a_searcher(searcher):
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: names(searcher, "flowers"), range(12)))
    assert answers == [[name(0)]] * 12


def test_page_search_leaves_out_noindex_duplicate_and_vanished_pages(serve, work, searcher_of):
    story = page("<p>A history of the zeppelin.</p>")
    hidden = page("<p>Zeppelin notes.</p>", head='<meta name="robots" content="noindex">')
    titled = page("<p>Airships, and the zeppelin above all.</p>", title="Zeppelins")
    home = listing([0, 1, card(2, MOVING)], ["/story", "/twin", "/hidden", "/titled"])
    site = serve({"/": home, "/story": story, "/twin": story, "/hidden": hidden, "/titled": titled})
    work.crawl(site)
    searcher = searcher_of()
    best, original = paths(searcher, "zeppelin")
    assert best == "/titled"
    assert original in ("/story", "/twin")  # whichever the crawl came to first
    assert paths(searcher, "movers") == paths(searcher, "", concepts=["moving"]) == ["/"]
    assert paths(searcher, "zeppelin", concepts=["moving"]) == []
    del site.pages["/titled"]
    work.crawl(site, refresh=True)
    assert paths(searcher, "zeppelin") == [original]
    assert "airship" not in str(work.sql("SELECT * FROM page_index")).lower()


@pytest.mark.sqlite
def test_looking_for_new_records_does_not_scan_the_table(site, work):
    query = select(records.c.id).where(records.c.to_index).compile(dialect=sqlite.dialect())
    assert "ix_records_to_index" in str(work.sql(f"EXPLAIN QUERY PLAN {query}"))
