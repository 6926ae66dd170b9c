"""Each decision about concepts means one thing, for the whole provider, whatever happens later."""

import pytest

from tests.support.directory import MOVING, card, name
from tests.support.reviewed import (
    BRANCH,
    CHAIN,
    branch_card,
    concepts,
    first_page,
    providers,
    second_page,
)
from tests.support.whole_sites import make_doubtful
from whodoes import ConflictError, Filters, MatcherSettings, reclassify
from whodoes.catalog import Catalog
from whodoes.catalog.changes import list_changes
from whodoes.catalog.properties import stored_ontology
from whodoes.pipeline.reviewer import Reviewer, reviewing
from whodoes.review.decisions import decided_examples

EAGER = MatcherSettings("fast", threshold=0.001)
NEW_BRANCH = branch_card(description=MOVING, address="7 Mill Lane, Elmwick NSW 2994", phone="")


def of_records(work, provider_id):
    return [concepts(r) for r in work.records() if r["provider_id"] == provider_id]


@pytest.mark.sqlite
def test_an_added_service_stands_beside_the_main_one_in_every_record(filled, editor):
    editor.add_services(BRANCH, ["towing"])
    editor.add_services(2, ["cold"])
    for _ in range(2):
        assert of_records(filled, CHAIN) == [["cold", "towing"]] * 2
        assert concepts(providers(filled.db)[CHAIN]) == ["cold", "towing"]
        assert concepts(providers(filled.db)[2]) == ["moving", "cold"]
        reclassify(filled.db)
    editor.undo(editor.steps[1])  # though the matcher has learned from it
    assert concepts(providers(filled.db)[2]) == ["moving"]


@pytest.mark.sqlite
def test_an_added_service_keeps_no_match_that_the_site_has_dropped(filled, editor):
    editor.add_services(2, ["towing"])
    filled.recrawl(first_page(mover=card(1, "Tow trucks and roadside recovery.")))
    assert concepts(providers(filled.db)[2]) == ["towing"]


@pytest.mark.sqlite
def test_an_added_service_leads_once_the_wrong_one_is_removed(filled, editor):
    main, other = concepts(providers(filled.db)[3])
    editor.add_services(3, ["towing"])
    assert concepts(editor.remove_services(3, [main]).to_json()) == ["towing", other]


def test_the_main_activity_goes_first_and_takes_nothing_away(filled, editor):
    editor.add_services(CHAIN, ["cold", "moving"])
    editor.set_main(CHAIN, "towing")
    main, other = concepts(providers(filled.db)[3])
    editor.set_main(3, other)
    editor.add_services(3, [main])
    reclassify(filled.db, matcher=EAGER)
    assert of_records(filled, CHAIN) == [["towing", "cold", "moving"]] * 2
    assert concepts(providers(filled.db)[3])[:2] == [other, main]
    assert concepts(editor.keep_only(CHAIN, ["moving", "towing"]).to_json()) == ["towing", "moving"]


@pytest.mark.sqlite
def test_nothing_fits_and_only_these_hold_for_concepts_that_come_later(filled, editor):
    with reviewing(filled.db) as review:
        review.reject(2)
        review.reassign(3, ["towing"])
        review.reject(4, ["towing"])
    reclassify(filled.db, "transport", matcher=EAGER)
    found = providers(filled.db)
    assert (concepts(found[2]), concepts(found[3])) == ([], ["towing"])
    assert concepts(found[4])  # to remove one service says nothing of others
    assert concepts(editor.provider(6).to_json())


@pytest.mark.parametrize(
    ("decide", "expected"),
    [
        (lambda editor: editor.keep_only(CHAIN, []), []),
        (lambda editor: editor.keep_only(CHAIN, ["towing"]), ["towing"]),
        (lambda editor: editor.set_main(CHAIN, "towing"), ["towing", "moving"]),
        (lambda editor: editor.remove_services(CHAIN, ["moving"]), []),
        (lambda editor: editor.set_business(CHAIN, False), None),
    ],
)
@pytest.mark.sqlite
def test_a_record_that_joins_later_is_decided_too(filled, editor, decide, expected):
    decide(editor)
    filled.recrawl(second=second_page(NEW_BRANCH))
    joined = [concepts(record) for record in filled.records() if record["id"] == 7]
    assert joined == ([] if expected is None else [expected])
    with Catalog(filled.db) as catalog, catalog.reading() as connection:
        logged = [concepts(c.to_json()) for c in list_changes(connection) if c.to_json()["id"] == 7]
    assert logged == joined
    with reviewing(filled.db) as review:
        assert {entry.id for entry in review.waiting(10)} == {2, 3, 4, 6}


@pytest.mark.sqlite
def test_merged_providers_keep_what_was_accepted_and_part_as_they_came(filled, editor):
    editor.keep_only(2, ["towing"])
    editor.keep_only(4, ["cold"])
    assert concepts(editor.merge([2, 4, 6]).to_json()) == ["towing", "cold"]
    editor.split([6])
    editor.split([4])
    found = providers(filled.db)
    assert [concepts(found[key]) for key in (2, 4, 6)] == [["towing"], ["cold"], ["moving"]]


def test_not_a_business_holds_until_a_person_says_otherwise(filled, editor):
    before = providers(filled.db)
    editor.set_business(BRANCH, False)
    editor.note(CHAIN, "A heading")
    editor.correct(CHAIN, "emails", ["a@b.example"])
    filled.recrawl()
    assert CHAIN not in providers(filled.db)
    editor.set_business(CHAIN, True)
    assert len(providers(filled.db)[CHAIN]["sources"]) == 2
    for step in reversed(editor.steps[:]):
        editor.undo(step)
    assert providers(filled.db) == before


@pytest.mark.sqlite
def test_examples_carry_just_what_was_said(filled, editor):
    editor.add_services(CHAIN, ["towing"])
    editor.keep_only(2, [])
    editor.remove_services(3, ["cold"])
    editor.keep_only(4, ["cold", "towing"])
    editor.set_main(4, "cold")
    editor.add_services(6, ["moving"])
    editor.set_business(6, False)
    with Catalog(filled.db) as catalog, catalog.reading() as connection:
        examples = decided_examples(connection, stored_ontology(connection))
    assert [(e.record.name, e.concepts, e.rejected, e.complete, e.main) for e in examples] == [
        (name(0), ("towing",), (), False, None),
        (name(1), (), (), True, None),
        (name(2), (), ("cold",), False, None),
        (name(3), ("towing", "cold"), (), True, "cold"),
    ]


@pytest.mark.sqlite
def test_accepting_after_nothing_fits_takes_that_back(filled, editor):
    with reviewing(filled.db) as review:
        review.reject(2)
    with reviewing(filled.db) as review:
        assert concepts(review.accept(2).to_json()) == ["moving"]
    steps = [(event.kind, bool(event.undone_by)) for event in editor.history(2)]
    assert steps == [("accept", False), ("undo", False), ("only", True)]


@pytest.mark.sqlite
def test_only_a_decision_that_would_overrule_a_newer_one_is_a_conflict(editor):
    editor.add_services(2, ["towing"])
    editor.add_services(2, ["towing"], seen=0)  # the same again
    editor.remove_services(2, ["moving"], seen=0)
    for stale in (editor.remove_services, editor.keep_only):
        with pytest.raises(ConflictError, match="Vehicle towing"):
            stale(2, ["towing"], seen=0)
    with pytest.raises(ConflictError):
        editor.set_business(2, False, seen=0)
    assert len(editor.history(2)) == 2


def test_the_terminal_makes_every_decision_and_undoes_it(filled, cli):
    keys = "+\ntowing\nm\ntowing\n-\ncold\nn\nu\nq\n"
    said = cli("review", "--author", "an assistant", stdin=keys).stdout
    assert "Undone: Said that it is not a business." in said
    [decided] = [
        found for found in providers(filled.db).values() if found["concepts"][0]["score"] == 1
    ]
    assert concepts(decided)[0] == "towing"
    assert "cold" not in concepts(decided)
    shown = cli("history", decided["id"]).stdout
    assert all(text in shown for text in ("an assistant", "Removed a service", "undone by step"))

    cli("review", "main", 6, "cold")
    assert concepts(providers(filled.db)[6])[0] == "cold"
    step = cli("review", "deny", 6).stderr.rpartition("whodoes undo ")[2].split()[0]
    assert 6 not in providers(filled.db)
    cli("undo", step)
    assert 6 in providers(filled.db, Filters())
    assert "undone already" in cli("undo", step, exit_code=2).stderr
    assert "no step" in cli("undo", 10**30, exit_code=2).stderr


@pytest.mark.sqlite
def test_a_vanished_record_gets_its_own_values_back(filled, editor):
    editor.correct(6, "name", ["Renamed"])
    filled.sql("UPDATE records SET delisted = true, vanished = true WHERE id = 6")
    editor.undo(editor.steps[0])
    assert editor.provider(6).name == name(5)


@pytest.mark.sqlite
def test_a_doubtful_record_beside_a_business_is_answered_for_alone(filled, editor):
    make_doubtful(filled, BRANCH)
    editor.set_business(BRANCH, False)
    editor.set_business(CHAIN, False)
    assert [entry.id for entry in editor.set_business(CHAIN, True).entries] == [CHAIN]


@pytest.mark.sqlite
def test_a_word_on_a_learned_description_is_undone(filled, editor):
    filled.sql(
        "INSERT INTO learned_descriptions VALUES (9, 'cold', 'reefers', 'x', 'learned', '[1]')"
    )
    with Catalog(filled.db) as catalog:
        Reviewer(catalog).judge_learned([9], "removed")
    editor.undo(editor.history()[0].id)
    assert filled.sql("SELECT state FROM learned_descriptions WHERE id = 9") == [("learned",)]
