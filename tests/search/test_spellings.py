"""Names, trades and towns that are typed in another form than the record has."""

import pytest

from whodoes import Filters, import_pages, search_catalog
from whodoes.catalog import Catalog
from whodoes.catalog.entries import entries_where
from whodoes.model import Concept
from whodoes.ontology import Ontology
from whodoes.search.filters import record_condition

TABLE = """\
Name,Services,Address
OBrien Roofing,Roofing,"2 Park Road, St Albans AL1 3JE"
O'Connor Roofing,Roofing,"3 Mill Lane, Saint Ives TR26 1AA"
A.B.C. Roofing,Roofing,"4 Albans St, Hull HU1 1AA"
QuickFit Roofing,Roofing. We are in Leeds,"5 Station Road, Leeds LS2 1AA"
Joe's Plumbing,Plumbing,"1 High Road, Leeds LS1 4AB"
Fixit,Plumbing by local plumbers,"6 Kiln Road, Derby DE1 1AA"
"""


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spellings")
    (folder / "firms.csv").write_text(TABLE, encoding="utf-8")
    trades = Ontology("trades", [Concept(x, x) for x in ("Roofing", "Plumbing")])
    import_pages([folder / "firms.csv"], trades, folder / "firms.db", matcher="fast")
    return folder / "firms.db"


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("O'Brien", "OBrien Roofing"),
        ("OConnor", "O'Connor Roofing"),
        ("ABC", "A.B.C. Roofing"),
        ("Quick Fit", "QuickFit Roofing"),
        ("LS14AB", "Joe's Plumbing"),
        ("plumbers in Leeds", "Joe's Plumbing"),
    ],
)
def test_another_form_of_a_word_finds_the_business_first(db, query, name):
    assert [hit.record.name for hit in search_catalog(query, db, limit=1)] == [name]


@pytest.mark.parametrize(
    ("place", "name"), [("Saint Albans", "OBrien Roofing"), ("St. Ives", "O'Connor Roofing")]
)
def test_a_town_is_found_in_full_or_abbreviated(db, place, name):
    filters = Filters(place=place)
    assert [hit.record.name for hit in search_catalog("", db, filters=filters)] == [name]
    with Catalog(db) as catalog, catalog.reading() as connection:
        exported = entries_where(connection, record_condition(connection, filters))
        assert [entry.record.name for entry in exported] == [name]
