"""Searching by phone, email or website, and the branch that a hit is shown by."""

import csv
import io
import json
from contextlib import closing

import pytest

from tests.support.catalogs import Workspace
from tests.support.directory import COLD, PLUMBING, TRADES
from whodoes import (
    Filters,
    copy_catalog,
    export_catalog,
    import_corrections,
    import_pages,
    search_catalog,
)
from whodoes.catalog import Catalog
from whodoes.search import Searcher

TABLE = f"""\
Name,Services,Phone,Fax,Email,Website,Town
Alder Cold,{COLD},+61 2 5550 1234,+61 2 5550 9999,jo.o'neil@alder.example,https://www.alder.example/,Fable Bay
Birch Cold,{COLD},+44 20 7946 0958,,birch@mail.example,https://social.example/birchcold,Leeds
Cedar Cold,{COLD},+1 312 555 0142,,cedar@mail.example,https://social.example/cedarcold,Chicago
Dell Cold,{COLD},+1 773 555 0142,,,https://kühl.example/,Chicago
Elm Plumbing,"{PLUMBING}",+49 7121 123456,,post@elm.example,,Reutlingen
Fir Cold,{COLD} After hours: 0491 570 156.,+61 3 5550 7777,,,,Mockingvale
"""  # noqa: E501
BRANCHES = f"""\
Name,Services,Phone,Email,Website,Address,Town
Gum Cold,{COLD},+61 2 5550 0001,bay@gum.example,https://gum.example/,1 Mockingvale Road,Fable Bay
Gum Cold,{COLD},+61 3 5550 0002,vale@gum.example,https://gum.example/,22 Kiln Street,Mockingvale
"""


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    work = Workspace(folder := tmp_path_factory.mktemp("contacts"))
    for name, text in (("firms.csv", TABLE), ("branches.csv", BRANCHES)):
        (folder / name).write_text(text, encoding="utf-8")
    import_pages(sorted(folder.glob("*.csv")), TRADES, work.db, matcher="fast")
    return work


@pytest.fixture(scope="module")
def searcher(imported):
    with closing(Catalog(imported.db)) as catalog:
        yield Searcher(catalog)


QUERIES = {
    "Alder": [
        *("+61255501234", "(02) 5550 1234", "0255501234", "02-5550-1234", "5550 1234"),
        *("+61 (0)2 5550 1234", "+61 02 5550 1234", "0061 2 5550 1234", "011 61 2 5550 1234"),
        *("tel:+61-2-5550-1234", "Phone: 02 5550 1234 ext. 12", "02.5550.1234", "61255501234"),
        *("\u202a+61\xa02\xa05550\u20111234\u202c", "\uff10\uff12 5550 1234", "02 5550 9999"),
        *("Jo.O'Neil@Alder.example", "mailto:jo.o'neil@alder.example", "<jo.o'neil@alder.example>"),
        *("alder.example", "WWW.ALDER.EXAMPLE", "http://alder.example/services?a=1"),
        "@alder.example",
    ],
    "Birch": [
        *("020 7946 0958", "0011 44 20 7946 0958", "birch@mail.example"),
        "social.example/birchcold/",
    ],
    "Cedar": ["(312) 555-0142", "1-312-555-0142", "https://social.example/cedarcold/reviews"],
    "Cedar Dell": ["555-0142"],
    "Dell": ["kühl.example", "xn--khl-hoa.example"],
    "Elm": ["07121/123456", "post@elm.example", "elm.example"],
    "Fir": ["0491 570 156"],
    "": [
        *("03 5550 1234", "+64 2 5550 1234", "cold@mail.example"),
        "https://social.example/cold",
    ],
}


def test_a_contact_finds_its_business_and_no_other(searcher):
    for wanted, queries in QUERIES.items():
        for query in queries:
            found = [hit.found.name.split()[0] for hit in searcher.providers(query).hits]
            assert sorted(found) == wanted.split(), query


def test_a_contact_among_words_comes_first_and_filters_still_apply(imported, searcher):
    results = searcher.records("refrigerated freight 020 7946 0958")
    assert results.hits[0].found.record.name == "Birch Cold"
    assert (results.total > 1, results.expansion.missing) == (True, ())
    assert search_catalog("020 7946 0958", imported.db, filters=Filters(place="Chicago")) == []


@pytest.mark.parametrize(
    ("query", "place", "town", "phone", "email"),
    [
        ("gum", None, "Fable Bay", "+61255500001", "bay@gum.example"),
        ("gum", "mockingvale", "Mockingvale", "+61355500002", "vale@gum.example"),
        ("gum mockingvale", None, "Mockingvale", "+61355500002", "vale@gum.example"),
        ("03 5550 0002", None, "Mockingvale", "+61355500002", "vale@gum.example"),
    ],
)
def test_a_provider_is_shown_by_the_branch_asked_for(searcher, query, place, town, phone, email):
    shown = searcher.providers(query, Filters(place=place)).hits[0].to_json()
    assert (shown["locality"], shown["phones"][0], shown["emails"][0]) == (town, phone, email)
    assert len(shown["branches"]) == len(shown["phones"]) == 2


def test_an_export_lists_it_by_that_branch_too(imported):
    file = io.BytesIO()
    export_catalog(file, imported.db, by="provider", filters=Filters(place="kiln"))
    row = json.loads(file.getvalue())
    assert (row["locality"], row["phones"][0]) == ("Mockingvale", "+61355500002")


def test_edits_of_such_a_row_reach_that_branch(imported, tmp_path):
    db, sheet = tmp_path / "copy.db", tmp_path / "gum.csv"
    copy_catalog(imported.db, db)
    export_catalog(sheet, db, by="provider", filters=Filters(place="kiln"))
    with sheet.open(encoding="utf-8-sig") as file:
        [row] = csv.DictReader(file)
    row["phones"] = row["phones"].replace("0002", "0003")
    for address in ("5 Oak Street, Mockingvale", "6 Oak Street, Mockingvale"):
        with sheet.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows([row, (row | {"address": address}).values()])
        import_corrections(sheet, db)
        with Catalog(db) as catalog:
            first, second = Searcher(catalog).providers("gum").hits[0].found.branches
        assert (first.address.locality, first.phones) == ("Fable Bay", ("+61255500001",))
        assert (second.address.text, second.phones) == (address, ("+61355500003",))
