"""An edit changes the thing that it names, and follows it through merges, splits and recrawls."""

from dataclasses import replace

import pytest

from tests.support.directory import MOVING, card, name
from tests.support.reviewed import (
    BRANCH,
    CHAIN,
    FIRST,
    KILN,
    SECOND,
    WHARF,
    branch_card,
    branches,
    chain_card,
    first_page,
    providers,
    second_page,
)
from tests.support.whole_sites import COMPANY, OFFICES, crawl_sites
from whodoes import Address, ConflictError, Record, edit_catalog
from whodoes.catalog import Catalog
from whodoes.catalog.records import rebuild_records
from whodoes.catalog.serialization import dump, to_json
from whodoes.errors import UsageError
from whodoes.model import FIELDS, Office
from whodoes.pipeline.reviewer import reviewing
from whodoes.review.typed_values import address_texts, read_address, read_values

NEW, OTHER = "+61255509876", "+61270104321"
SHOP = Record("Shop", phones=(FIRST,))


@pytest.mark.parametrize(
    ("values", "named", "expected"),
    [
        ([FIRST, NEW], {}, [[FIRST], [NEW]]),
        ([NEW, FIRST], {}, [[FIRST], [NEW]]),
        ([NEW, OTHER], {}, [[NEW], [OTHER]]),
        (["+61270100001", "+61255500009"], {}, [["+61255500009"], ["+61270100001"]]),
        ([FIRST, NEW, OTHER], {}, [[FIRST], [NEW, OTHER]]),
        ([FIRST, SECOND, NEW], {}, [[FIRST, NEW], [SECOND]]),
        ([SECOND], {}, [[], [SECOND]]),
        ([NEW], {"replacing": "02 7010 0000"}, [[FIRST], [NEW]]),
        ([FIRST], {"replacing": SECOND}, [[FIRST], [FIRST]]),
        ([SECOND, NEW], {"branch": "sample creek"}, [[FIRST], [SECOND, NEW]]),
        ([FIRST], {"branch": KILN}, [[FIRST], [FIRST]]),
    ],
)
@pytest.mark.sqlite
def test_a_phone_stays_with_its_branch(editor, values, named, expected):
    changed = editor.correct(CHAIN, "phones", values, **named).to_json()
    assert branches(changed) == list(zip((WHARF, KILN), expected, strict=True))


@pytest.mark.sqlite
def test_what_would_be_a_guess_is_refused(editor):
    for values, named, message in [
        ([NEW, OTHER, "+61299998888"], {}, "one branch at a time"),
        ([NEW], {"branch": "NSW"}, "several branches"),
        ([NEW], {"branch": "Perth"}, "no branch"),
        ([NEW], {"replacing": OTHER}, "not among"),
    ]:
        with pytest.raises(UsageError, match=message):
            editor.correct(CHAIN, "phones", values, **named)
    assert editor.history() == []


@pytest.mark.sqlite
def test_after_a_merge_and_a_split_each_business_has_its_own(filled, editor):
    before = providers(filled.db)
    merged = editor.merge([2, 4]).record
    editor.correct(2, "phones", [merged.phones[0], NEW])
    editor.correct(2, "description", [merged.descriptions[0], "Tilt trays."])
    editor.correct(2, "name", ["Zephyr"])
    editor.correct(2, "address", ["5 Mill Lane, Elmwick NSW 2994"], branch="4 Wharf")
    editor.split([4])
    filled.recrawl()
    keys = ("name", "phones", "description", "address")
    one, other = ([providers(filled.db)[key][x] for x in keys] for key in (2, 4))
    assert one == ["Zephyr", *(before[2][x] for x in keys[1:])]
    assert other == [name(3), [NEW], "Tilt trays.", "5 Mill Lane, Elmwick NSW 2994"]


@pytest.mark.sqlite
def test_a_replaced_phone_outlasts_the_sites_changes_and_hides_no_other(filled, editor):
    editor.correct(2, "phones", [NEW])
    filled.recrawl(first_page(mover=card(1, MOVING, phone="(02) 5550 0001, (02) 7010 4321")))
    assert editor.provider(2).record.phones == (NEW, OTHER)
    filled.recrawl(first_page(mover=card(1, MOVING, phone="(02) 7010 4321")))
    assert editor.provider(2).record.phones == (NEW,)
    editor.undo(editor.steps[0])
    assert editor.provider(2).record.phones == (OTHER,)


@pytest.mark.sqlite
def test_what_is_given_as_it_is_holds_against_the_site(filled, editor):
    editor.correct(CHAIN, "phones", [NEW], branch=KILN)
    editor.correct(CHAIN, "phones", [FIRST], branch=WHARF)
    editor.correct(CHAIN, "address", [KILN], branch=KILN)
    moved = branch_card(address="7 Mill Lane, Elmwick NSW 2994")
    filled.recrawl(first_page(chain_card(phone="(02) 7010 4321")), second_page(branch=moved))
    assert branches(providers(filled.db)[CHAIN]) == [(WHARF, [FIRST]), (KILN, [NEW])]


def test_a_corrected_record_is_known_again_when_its_site_changes_it(filled, editor):
    opened = branch_card(address="7 Mill Lane, Elmwick NSW 2994", phone="(02) 7010 4321")
    filled.recrawl(second=second_page(opened))  # a namesake, so the name alone does not tell
    editor.correct(CHAIN, "address", ["5 Elm Street, Geelong VIC 3220"], branch=KILN)
    filled.recrawl(second=second_page(opened, branch=branch_card(phone="(02) 5550 9876")))
    assert branches(providers(filled.db)[CHAIN])[1] == ("5 Elm Street, Geelong VIC 3220", [NEW])


@pytest.mark.sqlite
def test_a_correction_neither_splits_its_provider_nor_keeps_a_new_record_out(filled, editor):
    with reviewing(filled.db) as review:
        review.correct(BRANCH, "name", ["Zephyr"])
        review.correct(BRANCH, "website", [])
        review.correct(CHAIN, "name", ["Zenith"])
    opened = branch_card(address="7 Mill Lane, Elmwick NSW 2994", phone="(02) 7010 4321")
    filled.recrawl(second=second_page(opened, branch=branch_card(description=MOVING)))
    assert [entry.id for entry in editor.provider(CHAIN).entries] == [CHAIN, BRANCH, 7]


@pytest.mark.sqlite
def test_an_edit_follows_its_office_when_the_site_changes_its_offices(serve, work):
    crawl_sites(serve, work, COMPANY)
    key = work.record(COMPANY.owner["name"])["id"]
    (auburn, [_]), (_, [bangor_phone]), (dover, [dover_phone]) = OFFICES
    bangor, salem = "9 Pine Street, Bangor, ME 04401", "4 Elm Street, Salem, MA 01970"
    with reviewing(work.db) as review:
        review.correct(key, "phones", ["(207) 555-0111"])
        review.editor.correct(key, "address", [bangor], branch="Bangor")
        review.editor.correct(key, "phones", ["603 555 0139"], branch="Dover")
        record = review.entry(key).record
    expected = [(auburn, ["+12075550111"]), (bangor, [bangor_phone]), (dover, ["+16035550139"])]
    assert branches(providers(work.db)[key]) == expected

    def site_lists(*places):
        offices = tuple(Office(Address(text), tuple(phones)) for text, phones in places)
        phones = tuple(phone for office in offices for phone in office.phones)
        judged = replace(record, address=offices[0].address, phones=phones, offices=offices)
        work.sql("UPDATE records SET judged = ? WHERE id = ?", to_json(dump(judged)), key)
        with Catalog(work.db) as catalog, catalog.writing() as connection:
            rebuild_records(connection, [key], None)
        return branches(providers(work.db)[key])

    opened, respelt = (salem, ["+19785550100"]), ("260 Central Ave, Dover NH 03820", [dover_phone])
    assert site_lists(respelt, opened, OFFICES[0], OFFICES[1]) == [
        (respelt[0], ["+16035550139"]),
        opened,
        *expected[:2],
    ]
    assert site_lists(OFFICES[2], opened) == [expected[2], opened]  # two offices have closed
    with edit_catalog(work.db) as editor:
        editor.undo(editor.history(key)[0].id)
    assert branches(providers(work.db)[key]) == [OFFICES[2], opened]


@pytest.mark.sqlite
def test_an_edit_from_a_stale_view_is_a_conflict_with_both_values(editor):
    moved = "5 Mill Lane, Elmwick NSW 2994"
    editor.correct(CHAIN, "phones", [FIRST, NEW])
    editor.note(CHAIN, "Ring Jo", was="")
    editor.correct_branch(CHAIN, 1, {"address": moved}, was={"address": KILN})
    done = len(editor.steps)
    for stale, both in [
        (
            lambda: editor.correct(CHAIN, "phones", [OTHER], branch=moved, was=[SECOND]),
            (NEW, OTHER),
        ),
        (lambda: editor.note(CHAIN, "Too dear", was=""), ("Ring Jo", "Too dear")),
        (
            lambda: editor.correct_branch(CHAIN, 0, {"address": "2 Elm St"}, was={"address": KILN}),
            (moved, "2 Elm St"),
        ),
    ]:
        with pytest.raises(ConflictError) as raised:
            stale()
        assert (raised.value.current, raised.value.yours) == ([both[0]], [both[1]])
    editor.note(CHAIN, "Ring Jo", was="")  # a second click
    assert len(editor.steps) == done


@pytest.mark.sqlite
def test_a_branch_is_found_by_its_address_after_its_number_has_changed(editor):
    editor.merge([CHAIN, 2])
    changed = editor.correct_branch(CHAIN, 1, {}, [NEW], was={"address": KILN}, was_phones=[SECOND])
    assert branches(changed.to_json())[1:] == [
        ("2 Wharf Street, Fable Bay NSW 2992", ["+61255500001"]),
        (KILN, [NEW]),
    ]


def test_merges_and_splits_are_undone_in_order(filled, editor):
    before = providers(filled.db)
    editor.merge([2, 4])
    editor.merge([2, CHAIN])
    editor.split([BRANCH])
    first, second, third = editor.steps
    with pytest.raises(UsageError, match=f"Step {third} .* Undo it first"):
        editor.undo(first)
    after = providers(filled.db)
    undone = [editor.undo(step).undone_by for step in (third, second, first)]
    assert providers(filled.db) == before
    for step in reversed(undone):
        editor.undo(step)
    assert providers(filled.db) == after


@pytest.mark.sqlite
def test_a_sites_kind_is_undone(filled):
    before = filled.names()
    with reviewing(filled.db, author="ann") as review:
        review.decide_site(filled.sites[1].url, "neither")
    assert len(filled.names()) == 4
    with edit_catalog(filled.db) as editor:
        [step] = editor.history()
        assert (step.author, step.after) == ("ann", ["neither"])
        editor.undo(step.id)
    assert filled.names() == before


def test_forgetting_reaches_the_history_and_what_was_overruled(filled, editor, cli):
    editor.correct(2, "name", ["Quokka Movers"])
    editor.correct(2, "phones", [NEW])
    editor.correct(2, "address", ["5 Wombat Lane, Elmwick NSW 2994"])
    editor.note(2, "numbat")
    editor.keep_only(2, [])
    editor.undo(editor.steps[1])
    editor.note(4, f"Cheaper than {name(1)}")
    editor.note(4, "")
    cli("forget", 2, "--yes")
    stored = filled.stored_bytes()
    traces = (
        "Quokka",
        "Basalt Arch",
        "55509876",
        "55500001",
        "Wombat",
        "2 Wharf",
        "numbat",
        MOVING,
    )
    assert [text for text in traces if text.encode() in stored] == []
    for step in editor.history():
        if not step.undone_by and step.kind != "undo":
            editor.undo(step.id)
    assert 2 not in providers(filled.db)


@pytest.mark.parametrize(
    ("field", "typed", "expected"),
    [
        ("phones", "02 5550 1234, ext 5", ["+61255501234"]),
        ("phones", "(02) 5550 1234 x12; Tel: 02 7010 4321", ["+61255501234", OTHER]),
        ("phones", "02 5550 1234 / 02 7010 4321", ["+61255501234", OTHER]),
        ("phones", "+61 (0)2 5550 1234 | 0255501234", ["+61255501234"]),
        ("phones", "'61255501234", ["+61255501234"]),
        ("faxes", "０２ ５５５０ １２３４", ["+61255501234"]),
        ("phones", "abc", None),
        ("phones", "123", None),
        ("phones", "02 5550 1234, ask Bob", None),
        ("phones", "02 5550 1234 or 99", None),
        ("phones", "12.05.2024", None),
        ("emails", "a@x.example, B@X.example", ["a@x.example", "b@x.example"]),
        ("emails", "mailto:a@x.example b [at] x.example", ["a@x.example", "b@x.example"]),
        ("emails", "Ann <a@x.example>", ["a@x.example"]),
        ("emails", "a@x", None),
        ("emails", "a@x.example b@", None),
        ("website", "WWW.Firm.example/?utm_source=x", ["http://www.firm.example/"]),
        ("website", "https://firm.example", ["https://firm.example/"]),
        ("website", "javascript:alert(1)", None),
        ("website", "htp://firm.example", None),
        ("website", "a@firm.example", None),
        ("website", "ask Bob", None),
        ("website", "none", None),
        ("latitude", "-33.50", ["-33.5"]),
        ("latitude", "133", None),
    ],
)
def test_typed_values_are_read_as_crawled_ones_are(field, typed, expected):
    if expected is None:
        with pytest.raises(UsageError, match="Write"):
            read_values(FIELDS[field], [typed], SHOP)
    else:
        assert read_values(FIELDS[field], [typed], SHOP) == expected


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (
            {"address": "5 Kiln Road, Geelong VIC 3220"},
            "5 Kiln Road, Geelong VIC 3220|Geelong|VIC|3220|AU",
        ),
        ({"address": "9 High St, Leeds LS1 4AP"}, "9 High St, Leeds LS1 4AP|Leeds||LS1 4AP|GB"),
        ({"address": "5 Kiln Road"}, "5 Kiln Road||||AU"),
        ({"locality": "Ryde"}, "2144 Auburn Road, Ryde NSW 2144|Ryde|NSW|2144|AU"),
        ({"postcode": "2000"}, "2144 Auburn Road, Auburn NSW 2000|Auburn|NSW|2000|AU"),
        ({"country": "New Zealand"}, "2144 Auburn Road, Auburn NSW 2144|Auburn|NSW|2144|NZ"),
        ({"address": "", "locality": "Auburn"}, "||||"),
    ],
)
def test_the_parts_of_an_address_are_read_from_its_new_text(typed, expected):
    old = Address("2144 Auburn Road, Auburn NSW 2144", "Auburn", "NSW", "2144", "AU")
    assert "|".join(address_texts(read_address(old, typed)).values()) == expected
