"""Uploading a sheet: stale rows, later versions of one sheet, what is ignored, and undoing it."""

import pytest

from tests.support.directory import MOVING, card
from tests.support.reviewed import (
    BRANCH,
    CHAIN,
    FIRST,
    KILN,
    SECOND,
    WHARF,
    Sheet,
    branches,
    concepts,
    first_page,
    providers,
)
from whodoes import Filters
from whodoes.catalog import Catalog
from whodoes.errors import FileError
from whodoes.pipeline.sheet_import import store_corrections

NEW, MILL = "+61255509876", "5 Mill Lane, Elmwick NSW 2994"


@pytest.fixture
def upload(filled):
    def store(sheet, name=None, author="ann", dry_run=False, overwrite=False):
        with Catalog(filled.db) as catalog:
            return store_corrections(
                catalog, sheet.save(name), author=author, dry_run=dry_run, overwrite=overwrite
            )

    return store


def changed(result):
    return [(change.id, change.column) for change in result]


def conflicts(result):
    return [(each.column, each.current, each.yours) for each in result.conflicts]


@pytest.mark.sqlite
def test_the_second_branchs_phone_is_replaced_and_nothing_else(filled, upload):
    sheet = Sheet(filled)
    sheet[CHAIN]["phones"] = sheet[CHAIN]["phones"].replace(SECOND, "02 5550 9876, ext 5")
    [change] = upload(sheet)
    assert change.branches == (KILN,)
    assert branches(providers(filled.db)[CHAIN]) == [(WHARF, [FIRST]), (KILN, [NEW])]


@pytest.mark.sqlite
def test_an_added_phone_goes_to_the_branch_that_the_row_shows(filled, upload):
    sheet = Sheet(filled, filters=Filters(place="Sample Creek"))
    sheet[CHAIN]["phones"] += f" | {NEW}"
    upload(sheet)
    assert branches(providers(filled.db)[CHAIN]) == [(WHARF, [FIRST]), (KILN, [SECOND, NEW])]


@pytest.mark.parametrize("has_record_ids", [True, False])
@pytest.mark.sqlite
def test_a_row_that_was_merged_away_changes_its_own_records(filled, editor, upload, has_record_ids):
    sheet, before = Sheet(filled), providers(filled.db)
    editor.merge([2, 4])
    sheet[4].update(phones=NEW, address=MILL, name="Zephyr", concepts="Refrigerated trucking")
    for row in () if has_record_ids else sheet.rows.values():
        del row["record_ids"]
    assert [column for column, _, _ in conflicts(upload(sheet))] == ["concepts"]
    editor.split([4])
    after = providers(filled.db)
    assert after[2] == before[2]
    assert (after[4]["name"], branches(after[4])) == ("Zephyr", [(MILL, [NEW])])


@pytest.mark.sqlite
def test_a_row_that_was_split_since_changes_the_record_with_that_value(filled, editor, upload):
    sheet = Sheet(filled)
    editor.split([BRANCH])
    sheet[CHAIN]["phones"] = f"{FIRST} | {NEW}"
    upload(sheet)
    assert [providers(filled.db)[key]["phones"] for key in (CHAIN, BRANCH)] == [[FIRST], [NEW]]


@pytest.mark.parametrize("name", ["sheet.csv", "mended.csv"])
def test_cells_that_are_typed_back_are_restored(filled, editor, upload, name):
    sheet, before = Sheet(filled), providers(filled.db)
    original = dict(sheet[CHAIN])
    sheet[CHAIN].update(phones=FIRST, name="Oops", address=MILL, concepts="", note="x")
    wrong = upload(sheet)
    assert (upload(sheet), upload(sheet).conflicts) == ([], [])
    sheet[CHAIN].update(original)
    restored = upload(sheet, name)
    assert changed(restored) == changed(wrong)
    assert providers(filled.db) == before
    editor.undo(restored.step_id)
    assert providers(filled.db)[CHAIN]["name"] == "Oops"


@pytest.mark.sqlite
def test_a_later_version_of_a_sheet_replaces_its_own_values(filled, upload):
    sheet = Sheet(filled)
    sheet[2].update(name="Zefyr", note="Ring Jo")
    upload(sheet, "first.csv")
    sheet[2]["name"] = "Zephyr"
    assert [(c.old, c.new) for c in upload(sheet, "second.csv")] == [("Zefyr", "Zephyr")]


@pytest.mark.parametrize(("name", "author"), [("sheet.csv", "bob"), ("copy.csv", "ann")])
@pytest.mark.sqlite
def test_another_copy_of_the_export_takes_nothing_back(filled, upload, name, author):
    ours, theirs = Sheet(filled), Sheet(filled)
    ours[2].update(name="Zephyr", note="Ring Jo")
    theirs[2].update(phones=NEW, note="Too dear")
    upload(ours)
    result = upload(theirs, name, author)
    assert changed(result) == [(2, "phones")]
    assert conflicts(result) == [("note", "Ring Jo", "Too dear")]
    assert [item.column for item in result.ignored] == ["name"]


@pytest.mark.sqlite
def test_a_newer_edit_is_a_conflict_until_it_is_overwritten(filled, editor, upload):
    sheet = Sheet(filled)
    sheet[2].update(name="Zephyr", phones=NEW)
    upload(sheet)
    editor.correct(2, "name", ["Zenith"])
    editor.correct(2, "phones", ["+61255500001"])  # as it was exported
    editor.add_services(4, ["cold"])
    sheet[4]["concepts"] = "Household removals"
    sheet[6]["note"] = "Fine"
    result = upload(sheet)
    assert changed(result) == [(6, "note")]
    assert conflicts(result) == [
        ("name", "Zenith", "Zephyr"),
        ("phones", "+61255500001", NEW),
        ("concepts", "Vehicle towing | Refrigerated trucking", "Household removals"),
    ]
    assert changed(upload(sheet, overwrite=True)) == [(2, "name"), (2, "phones"), (4, "concepts")]
    assert concepts(providers(filled.db)[4]) == ["moving"]


@pytest.mark.sqlite
def test_a_cell_that_a_crawl_has_changed_is_a_conflict(filled, upload):
    sheet = Sheet(filled)
    filled.recrawl(first_page(mover=card(1, MOVING, phone="(02) 7010 4321")))
    sheet[2].update(phones=NEW, name="Zephyr")
    result = upload(sheet)
    assert (changed(result), conflicts(result)) == (
        [(2, "name")],
        [("phones", "+61270104321", NEW)],
    )


@pytest.mark.sqlite
def test_all_that_has_no_effect_is_listed(filled, upload):
    sheet = Sheet(filled)
    sheet[CHAIN].update(branches=MILL, phones=f"{SECOND} | {FIRST}", score="0.01")
    sheet[2].update(concept_ids="cold", phones="02 5550 0001", called="yes")
    sheet[4]["score"] = f"{float(sheet[4]['score']):.4f}".replace(".", ",")  # only its format
    for result in (upload(sheet, dry_run=True), upload(sheet)):
        assert (result, result.step_id) == ([], None)
        assert sorted(item.column for item in result.ignored) == [
            *("branches", "called", "concept_ids", "phones", "phones", "score")
        ]
    assert filled.sql("SELECT * FROM history") == []


@pytest.mark.sqlite
def test_the_concepts_cell_adds_removes_and_sets_the_main_activity(filled, editor, upload):
    sheet = Sheet(filled)
    main, other = concepts(providers(filled.db)[3])
    sheet[CHAIN]["concepts"] += " | towing"
    sheet[2]["concepts"] = ""
    sheet[3]["concepts"] = f"{other} | {main}"
    sheet[4]["concepts"] = "cold"
    upload(sheet)
    found = providers(filled.db)
    assert [concepts(found[key]) for key in (1, 2, 3, 4)] == [
        *(["cold", "towing"], [], [other, main], ["cold"])
    ]
    kinds = [[event.kind for event in editor.history(key)] for key in (1, 2, 3, 4)]
    assert kinds == [["accept"], ["only"], ["main", "accept"], ["accept", "reject"]]


@pytest.mark.sqlite
def test_the_main_activity_cell_says_just_that(filled, editor, upload):
    sheet, before = Sheet(filled), providers(filled.db)
    main, other = concepts(before[3])
    sheet[2]["main_activity"], sheet[3]["main_activity"] = "vehicle towing", other
    sheet[4]["main_activity"], sheet[6]["main_activity"] = "", "cold"
    editor.set_main(6, "towing")
    result = upload(sheet)
    found = providers(filled.db)
    assert [concepts(found[key]) for key in (2, 3)] == [["towing", "moving"], [other, main]]
    assert [event.kind for event in editor.history(2)] == ["main"]
    assert changed(result) == [(key, x) for key in (2, 3) for x in ("concepts", "main_activity")]
    assert conflicts(result) == [("main_activity", "Vehicle towing", "cold")]
    assert ([x.column for x in result.ignored], found[4]) == (["main_activity"], before[4])

    sheet[2]["main_activity"] = "Household removals"  # typed back
    upload(sheet)
    assert providers(filled.db)[2] == before[2]
    sheet[2]["main_activity"] = "cold | towing"
    with pytest.raises(FileError, match="Write one concept"):
        upload(sheet)


@pytest.mark.sqlite
def test_a_records_row_lists_the_other_rows_that_it_changes(filled, upload):
    sheet = Sheet(filled, by="record")
    sheet[BRANCH]["concepts"] += " | towing"
    assert changed(upload(sheet, dry_run=True)) == [(BRANCH, "concepts"), (CHAIN, "concepts")]
    sheet[CHAIN]["concepts"] += " | moving"
    upload(sheet)
    assert concepts(providers(filled.db)[CHAIN]) == ["cold", "moving", "towing"]


@pytest.mark.sqlite
def test_two_rows_that_were_merged_do_not_overwrite_each_others_note(filled, editor, upload):
    sheet = Sheet(filled)
    editor.merge([2, 4])
    sheet[2]["note"], sheet[4]["note"] = "Ring Jo", "Too dear"
    assert conflicts(upload(sheet)) == [("note", "Ring Jo", "Too dear")]


@pytest.mark.sqlite
def test_a_row_that_stands_twice_with_two_values_is_refused(filled, upload):
    sheet = Sheet(filled)
    sheet.rows[99] = sheet[2] | {"name": "Zenith"}
    sheet[2]["name"] = "Zephyr"
    with pytest.raises(FileError, match="different values"):
        upload(sheet)


def test_a_whole_sheet_is_undone_and_later_edits_stay(filled, editor, upload):
    sheet, before = Sheet(filled), providers(filled.db)
    sheet[CHAIN].update(phones=f"{FIRST} | {NEW}", concepts="towing", shortlisted="yes")
    sheet[2].update(address=MILL, description="Pianos.", name="Zephyr")
    step = upload(sheet).step_id
    editor.correct(2, "name", ["Zenith"])
    after = providers(filled.db)
    undoing = editor.undo(step).undone_by
    found = providers(filled.db)
    assert found[2].pop("name") == "Zenith"
    for key in ("address", "description", "concepts"):
        assert found[2][key] == before[2][key]
    assert found | {2: None} == before | {2: None}
    editor.undo(undoing)
    assert providers(filled.db) == after


def test_the_command_shows_conflicts_and_what_it_ignored(filled, editor, cli):
    sheet = Sheet(filled)
    editor.note(2, "Ring Jo")
    sheet[2].update(note="Too dear", urls="x")
    done = cli("correct", sheet.save())
    assert all(text in done.stdout for text in ("now: Ring Jo", "has: Too dear", "urls: it cannot"))
    assert "--overwrite" in done.stderr
    told = cli("correct", sheet.path, "--overwrite").stderr
    [(step,)] = filled.sql("SELECT id FROM history WHERE kind = 'sheet'")
    assert f"whodoes undo {step}" in told
