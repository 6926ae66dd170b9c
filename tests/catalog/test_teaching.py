"""Decisions, learned descriptions and reclassification."""

import logging
from dataclasses import replace

import pytest

from tests.support.directory import COLD, MOVING, PLUMBING, TRADES, card, listing, name
from whodoes import Concept, Example, Ontology, Record, reclassify, search_catalog
from whodoes.catalog import Catalog
from whodoes.errors import CatalogError, UsageError
from whodoes.pipeline.reviewer import reviewing
from whodoes.review.learned import list_learned

PIANOS = "Pianos tuned, crated and hoisted."
RULES = "[[site]]\nurl = '*'\nrecord = '.card'\nname = 'h3'\ndescription = '.where'"


def concepts(work, number):
    return [(c["id"], c["matcher"]) for c in work.record(name(number))["concepts"]]


def record_id(work, number):
    return work.record(name(number))["id"]


@pytest.fixture
def site(serve, work):
    cards = [0, card(1, MOVING), card(2, PLUMBING), card(3, PIANOS), card(4, PIANOS)]
    site = serve({"/": listing(cards)})
    work.crawl(site)
    return site


def test_decisions_outrank_the_machine_through_recrawls_and_reclassification(site, work):
    with reviewing(work.db) as review:
        review.reject(record_id(work, 0))
        review.reassign(record_id(work, 1), ["vehicle TOWING"])
        review.correct(record_id(work, 1), "phone", ["+61 2 5550 1111"])
        review.correct(record_id(work, 1), "address", [])
    site.pages["/"] = listing([card(0, COLD + " Call now."), card(1, MOVING + " Call now."), 2])
    work.crawl(site, refresh=True)
    reclassify(work.db, extract=True)
    assert concepts(work, 0) == []
    assert concepts(work, 1) == [("towing", "person")]
    record = work.record(name(1))
    assert (record["phones"], record["address"]) == (["+61255501111"], None)
    assert record["description"].endswith("Call now.")
    assert record["found_by"]["phones"] == "person"
    assert [entry.record.name for entry in search_catalog("tow trucks", work.db, limit=1)] == [
        name(1)
    ]


def test_a_decision_teaches_the_matcher_at_once_and_a_later_one_overrules_it(site, work):
    assert concepts(work, 4) == []
    with reviewing(work.db) as review:
        review.accept(record_id(work, 3), ["moving"])
    assert concepts(work, 4) == [("moving", "fast")]
    with reviewing(work.db) as review:
        review.reject(record_id(work, 3))
    assert concepts(work, 3) == concepts(work, 4) == []


def test_rejecting_one_of_two_matches_leaves_the_other(serve, work):
    work.crawl(serve({"/": listing([card(0, "Refrigerated freight; furniture removals"), 1, 2])}))
    assert sorted(concepts(work, 0)) == [("cold", "fast"), ("moving", "fast")]
    with reviewing(work.db) as review:
        review.reject(record_id(work, 0), ["cold"])
    assert concepts(work, 0) == [("moving", "fast")]


def test_a_catalog_remembers_its_examples(site, work):
    reclassify(work.db, examples=[Example(Record("", descriptions=(PIANOS,)), ("moving",))])
    reclassify(work.db)
    assert concepts(work, 4) == [("moving", "fast")]


def test_the_queue_leaves_out_what_is_decided(site, work):
    with reviewing(work.db) as review:
        shown = [review.reject(entry.id).id for entry in review.one_by_one(3)]
        assert sorted(shown + [entry.id for entry in review.waiting(10)]) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("decide", "message"),
    [
        (lambda review: review.accept(99), "no record 99"),
        (lambda review: review.accept(3), "no match to accept"),
        (lambda review: review.accept(1, ["towng"]), "Did you mean 'towing'"),
        (lambda review: review.accept(1, ["transport"]), "Only leaves"),
        (lambda review: review.correct(1, "adress", ["x"]), "Did you mean 'address'"),
        (lambda review: review.correct(1, "name", [" "]), "needs a name"),
    ],
)
def test_a_wrong_decision_is_explained_and_not_stored(site, work, decide, message):
    with pytest.raises(UsageError, match=message), reviewing(work.db) as review:
        decide(review)
    assert work.sql("SELECT * FROM decisions") == []


def test_a_new_ontology_needs_no_fetch_and_keeps_the_decisions_that_still_fit(site, work, caplog):
    with reviewing(work.db) as review:
        review.reassign(record_id(work, 1), ["towing"])
        review.accept(record_id(work, 0))
    plumbing = Concept("plumbing", "Plumbing", descriptions=("blocked drains", "hot water systems"))
    changed = Ontology("wider", [*(c for c in TRADES if c.id != "towing"), plumbing])
    site.hits.clear()
    with caplog.at_level(logging.WARNING):
        reclassify(work.db, changed)
    assert "towing (1)" in caplog.text
    assert [concepts(work, n) for n in range(3)] == [
        [("cold", "person")],
        [],
        [("plumbing", "fast")],
    ]
    reclassify(work.db, TRADES)
    assert concepts(work, 1) == [("towing", "person")]
    assert site.hits == []


def test_matches_are_not_stored_against_an_ontology_that_was_replaced(site, work):
    renamed = Ontology("other", [replace(c, label=c.label.upper()) for c in TRADES])

    def review_while_it_changes():
        with reviewing(work.db) as review:
            reclassify(work.db, renamed)
            review.accept(1)

    with pytest.raises(CatalogError, match="changed this catalog's ontology"):
        review_while_it_changes()


def test_stored_pages_are_read_again_under_new_rules(site, work, tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text(RULES)
    site.hits.clear()
    reclassify(work.db, rules=rules)
    assert work.record(name(0))["description"] == "1 Wharf Street, Fable Bay NSW 2992"
    assert record_id(work, 0) == 1
    assert site.hits == []
    with pytest.raises(UsageError, match=r"rules\.toml"):
        reclassify(work.db, extract=True)


@pytest.mark.parametrize("is_large", [False, True])
def test_a_phrase_that_providers_share_is_learned_until_a_person_removes_it(
    serve, work, monkeypatch, is_large
):
    if is_large:  # such a job frees its matchers before it classifies with what it has learned
        monkeypatch.setattr("whodoes.pipeline.stages._MANY_RECORDS", 0)

    def learned():
        with Catalog(work.db) as catalog, catalog.reading() as connection:
            return {item.phrase.lower(): item for item in list_learned(connection)}

    texts = ["Refrigerated freight", "Refrigerated trucking", "Refrigerated freight trucking"]
    cards = [card(n, f"{texts[n % 3]}; frozen pallet haulage") for n in range(6)]
    work.crawl(serve({"/": listing(cards)}))
    item = learned()["frozen pallet haulage"]
    assert (item.concept_id, item.state, sorted(item.sources)) == (
        "cold",
        "learned",
        [*range(1, 7)],
    )
    with reviewing(work.db) as review:
        review.judge_learned([item.id], "removed")
    reclassify(work.db)
    assert "frozen pallet haulage" not in learned()
