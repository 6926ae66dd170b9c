"""What people said of a provider holds for records that join it, and outlasts those that go."""

import pytest

from tests.support.directory import MOVING, TRADES, card
from tests.support.reviewed import (
    BRANCH,
    CHAIN,
    FIRST,
    KILN,
    SECOND,
    WHARF,
    branches,
    concepts,
    providers,
    second_page,
)
from whodoes import edit_catalog, import_pages, reclassify
from whodoes.catalog import Catalog
from whodoes.pipeline.forgetting import find_removal, remove

MOVER, JOINED = 2, 7
WRONG, NEW, OTHER = "+61255500001", "+61255509876", "+61270104321"
HOME, MILL = "2 Wharf Street, Fable Bay NSW 2992", "5 Mill Lane, Elmwick NSW 2994"


def list_the_mover_again(filled, **fields):
    filled.recrawl(second=second_page(card(1, MOVING, **fields)))


def forget_first_site(filled):
    with Catalog(filled.db) as catalog:
        remove(catalog, find_removal(catalog, filled.sites[0].url))


def test_a_replaced_value_does_not_come_back_with_another_record(filled, editor):
    editor.correct(MOVER, "phones", [OTHER])
    editor.correct(MOVER, "phones", [NEW])
    editor.correct(MOVER, "address", [MILL])
    list_the_mover_again(filled)
    found = providers(filled.db)[MOVER]
    assert (len(found["sources"]), found["phones"]) == (2, [NEW])
    assert branches(found) == [(MILL, [NEW])]
    assert filled.sql("SELECT id FROM records WHERE to_classify OR to_merge") == []
    assert editor.provider(MOVER).entries[1].record.probability < 1  # nobody vouched for it

    kept, taken = editor.split([JOINED])
    assert branches(kept.to_json()) == [(MILL, [NEW])]
    assert branches(taken.to_json()) == [(HOME, [WRONG])]
    editor.undo(editor.steps[-1])
    assert branches(providers(filled.db)[MOVER]) == [(MILL, [NEW])]
    for step in editor.steps[:3]:
        editor.undo(step)
    assert branches(providers(filled.db)[MOVER]) == [(HOME, [WRONG])]


@pytest.mark.sqlite
def test_a_value_is_added_to_a_record_that_is_shown_and_not_to_a_closed_one(work):
    path = work.folder / "firms.csv"
    path.write_text(
        "Name,Phone,Closed\nAcme Haulage,+61 2 5550 1234,yes\nBolt Freight,+61 2 5550 4321,"
    )
    import_pages(path, TRADES, work.db, matcher="fast")
    with edit_catalog(work.db) as editor:
        assert [entry.record.closed for entry in editor.merge([1, 2]).entries] == [True, False]
        assert editor.correct(1, "emails", ["a@bolt.example"]).record.emails == ("a@bolt.example",)


@pytest.mark.sqlite
def test_the_branch_whose_number_it_really_is_keeps_it(filled, editor):
    editor.correct(MOVER, "phones", [NEW])
    list_the_mover_again(filled, address=MILL)
    merged = editor.merge([MOVER, JOINED])
    assert branches(merged.to_json()) == [(HOME, [NEW]), (MILL, [WRONG])]


def test_forgetting_a_site_keeps_what_was_said_of_a_provider_that_stays(filled, editor):
    editor.keep_only(MOVER, ["towing"])
    editor.note(MOVER, "Ask for Kim")
    editor.shortlist(MOVER, True)
    editor.correct(MOVER, "name", ["Quokka Movers"])
    editor.correct(MOVER, "emails", ["kim@quokka.example"])
    editor.correct(MOVER, "phones", [NEW])
    list_the_mover_again(filled)
    before = providers(filled.db)[MOVER]
    forget_first_site(filled)
    filled.crawl(filled.sites[1], refresh=True)
    after = editor.provider(JOINED).to_json()
    assert [source["id"] for source in after["sources"]] == [JOINED]
    for part in ("name", "emails", "phones", "concepts", "note", "shortlisted"):
        assert after[part] == before[part], part
    only = editor.history(JOINED)[-1]
    assert (only.after, only.name) == (["Vehicle towing"], "Quokka Movers")
    editor.undo(only.id)
    reclassify(filled.db)
    assert concepts(editor.provider(JOINED).to_json()) == ["moving"]


@pytest.mark.parametrize("is_business", [True, False])
@pytest.mark.sqlite
def test_what_was_rejected_stays_out_when_its_first_site_is_forgotten(filled, editor, is_business):
    if is_business:
        editor.keep_only(MOVER, [])
    else:
        editor.set_business(MOVER, False)
    list_the_mover_again(filled)
    forget_first_site(filled)
    filled.sites[1].pages["/"] = second_page(card(1, "Tow trucks"))
    filled.crawl(filled.sites[1], refresh=True)
    found = [concepts(record) for record in filled.records() if record["id"] == JOINED]
    assert found == [[]] * is_business


@pytest.mark.sqlite
def test_merged_providers_keep_both_their_decisions_when_one_is_forgotten(filled, editor):
    editor.add_services(6, ["cold"])
    editor.note(6, "Slow")
    editor.keep_only(MOVER, ["towing"])
    editor.note(MOVER, "Cheap")
    editor.shortlist(MOVER, True)
    editor.shortlist(6, True)
    editor.shortlist(6, False)
    editor.merge([MOVER, 6])
    editor.correct(CHAIN, "phones", [FIRST, NEW], branch=WHARF)
    forget_first_site(filled)
    left = editor.provider(6)
    assert set(concepts(left.to_json())) == {"cold", "towing"}
    assert (left.note, left.shortlisted) == ("Slow | Cheap", True)
    assert branches(editor.provider(BRANCH).to_json()) == [(KILN, [SECOND])]
    assert FIRST.encode() not in filled.stored_bytes()
