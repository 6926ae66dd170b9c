"""A round of learning is shown before it is applied, and can be undone for good."""

import pytest

from tests.support.directory import card, listing
from whodoes import Example, Record, edit_catalog, reclassify
from whodoes.catalog import Catalog
from whodoes.pipeline.learning import learn, preview_learning
from whodoes.pipeline.learning_preview import describe
from whodoes.pipeline.matching import stored_matching
from whodoes.pipeline.progress import ignore
from whodoes.pipeline.reviewer import reviewing
from whodoes.review.history import read_history

TEXTS = ["Gondola rides on the lake"] * 3 + ["Violins and cellos repaired"] * 2


@pytest.fixture
def unmatched(serve, work):
    work.crawl(serve({"/": listing([card(n, text) for n, text in enumerate(TEXTS)])}))
    assert matched(work) == {}
    return work


def matched(work):
    return {r["id"]: [c["id"] for c in r["concepts"]] for r in work.records() if r["concepts"]}


def rounds(work):
    with Catalog(work.db) as catalog, catalog.reading() as connection:
        return [event for event in read_history(connection)[0] if event.kind == "learning"]


def test_the_preview_stores_nothing_and_tells_what_applying_does(unmatched):
    with reviewing(unmatched.db, learn=False) as review:
        review.accept(1, ["towing"])
    preview = preview_learning(unmatched.db)
    (change,) = preview.concepts
    assert (preview.pending, preview.records, preview.changed) == (1, 4, 2)
    assert (change.concept_id, change.gained_examples, change.lost) == ("towing", [2, 3], 0)
    assert f"    {change.label}: 0 → 2 (+2)" in describe(preview)
    assert (list(matched(unmatched)), rounds(unmatched)) == ([1], [])

    with Catalog(unmatched.db) as catalog:
        assert learn(catalog, "ann", ignore) == preview
    assert matched(unmatched) == {key: ["towing"] for key in (1, 2, 3)}
    (step,) = rounds(unmatched)
    assert (step.author, step.after) == ("ann", [f"{change.label}: 2"])
    assert preview_learning(unmatched.db).pending == 0


def test_an_undone_round_stays_undone_until_it_is_brought_back(unmatched):
    with edit_catalog(unmatched.db) as editor:
        editor.add_services(1, ["towing"])
    with edit_catalog(unmatched.db) as editor:
        editor.undo(rounds(unmatched)[0].id)
    assert matched(unmatched) == {1: ["towing"]}

    with edit_catalog(unmatched.db) as editor:
        editor.add_services(4, ["cold"])
    reclassify(unmatched.db)
    assert matched(unmatched) == {1: ["towing"], 4: ["cold"], 5: ["cold"]}

    with edit_catalog(unmatched.db) as editor:
        editor.undo(rounds(unmatched)[-1].undone_by)
    assert list(matched(unmatched)) == [1, 2, 3, 4, 5]


def test_reclassifying_learns_from_waiting_decisions_in_a_round_of_its_own(unmatched, caplog):
    with reviewing(unmatched.db, learn=False) as review:
        review.accept(1, ["towing"])
    with caplog.at_level("INFO", "whodoes"):
        reclassify(unmatched.db)
    assert "0 → 2 (+2)" in caplog.text
    assert rounds(unmatched)[0].after[0].endswith(": 2")
    assert list(matched(unmatched)) == [1, 2, 3]
    with edit_catalog(unmatched.db) as editor:
        editor.undo(rounds(unmatched)[0].id)
    assert list(matched(unmatched)) == [1]


@pytest.mark.sqlite
def test_the_terminal_shows_the_change_before_it_is_applied(unmatched, cli):
    cli("review", "accept", "1", "towing", "--no-learn", "--db", str(unmatched.db))
    assert "0 → 2 (+2)" in cli("learned", "preview", "--db", str(unmatched.db)).stdout
    assert list(matched(unmatched)) == [1]
    cli("learned", "apply", "--db", str(unmatched.db))
    assert list(matched(unmatched)) == [1, 2, 3]


def test_a_catalog_keeps_all_that_its_examples_say(unmatched):
    example = Example(Record("Avon Boats"), ("towing",), complete=False, main="towing")
    reclassify(unmatched.db, examples=[example])
    with Catalog(unmatched.db) as catalog, catalog.reading() as connection:
        assert stored_matching(connection).examples == [example]
