import json

import pytest

from tests.support.documents import read, wsdl
from whodoes import Record, cluster_catalog, copy_catalog, find_similar, import_pages
from whodoes.catalog import Catalog
from whodoes.errors import UsageError
from whodoes.search.similar.stored import cluster_ids, read_clusters

SERVICES = [
    ("BookAuthor", ["book"], ["author"]),
    ("AuthorBook", ["author"], ["book"]),
    ("NovelAuthor", ["novel"], ["author"]),
    ("BookAuthorService", ["book"], ["author"]),
]
BUSINESSES = """\
Company,Services,Phone
Hook Up Towing,Tow trucks and accident towing,+61 8 9321 0001
Hook Up Towing Ltd,Tow trucks and accident towing,+61 8 9321 0002
Night Owl,Towing of broken down cars by tow truck,+61 8 9321 0003
Blue Ferries,Passenger ferry to the islands,+61 8 9321 0004
Harbour Hopper,Ferry crossings for passengers,+61 8 9321 0005
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("services")
    for number, service in enumerate(SERVICES):
        (folder / f"{number}.wsdl").write_text(wsdl(*service))
    (folder / "trades.csv").write_text(BUSINESSES)
    db = tmp_path_factory.mktemp("catalog") / "whodoes.db"
    import_pages([folder], "transport", db, matcher="fast")
    return db


@pytest.fixture
def db(built, work):
    copy_catalog(built, work.db)
    return work.db


def names(hits):
    return [hit.entry.record.name for hit in hits]


def test_meaning_and_direction_both_count(db):
    [wanted] = read(wsdl("Lookup", ["novel"], ["writer"]))
    hits = find_similar(wanted, db)
    assert names(hits)[:4] == ["NovelAuthor", "BookAuthor", "BookAuthorService", "AuthorBook"]
    assert len(hits) == 9


def test_a_record_given_by_its_id_is_left_out(db, work):
    hits = find_similar(work.record("Blue Ferries")["id"], db)
    assert (names(hits)[0], len(hits)) == ("Harbour Hopper", 8)
    assert [hit.similarity for hit in find_similar(Record("?"), db, limit=2)] == [0, 0]


def test_groups_have_labels_and_concepts(db):
    books, towing, ferries = cluster_catalog(db, groups=3)
    assert (len(books.record_ids), books.matched, books.label) == (4, 0, "author, book")
    assert (len(towing.record_ids), towing.matched) == (3, 3)
    assert "tow" in towing.label
    assert "tow" in towing.concept_label.lower()
    assert "ferr" in ferries.concept_label.lower()
    assert sum(len(group.record_ids) for group in cluster_catalog(db, groups=500)) == 9


def test_each_kind_replaces_only_its_own_clusters(db, work):
    cluster_catalog(db, groups=2)
    twins = cluster_catalog(db, duplicates=True)
    cluster_catalog(db, groups=3)
    assert [twin.examples for twin in twins] == [
        ("BookAuthor", "BookAuthorService"),
        ("Hook Up Towing", "Hook Up Towing Ltd"),
    ]
    kinds = work.sql("SELECT kind, count(*) FROM clusters GROUP BY kind ORDER BY kind")
    assert kinds == [("duplicates", 2), ("group", 3)]


@pytest.mark.parametrize(
    "settings",
    [{"min_similarity": 0.9}, {"duplicates": True, "min_similarity": 0.5}, {"groups": 0}],
)
def test_wrong_settings_are_refused(db, settings):
    with pytest.raises(UsageError):
        cluster_catalog(db, **settings)


def test_the_commands(db, work, cli, tmp_path):
    (tmp_path / "wanted.wsdl").write_text(wsdl(*SERVICES[1]))
    best = json.loads(cli("similar", "wanted.wsdl", "--json", "--limit", 1).stdout)
    assert (best["name"], best["similarity"]) == ("AuthorBook", 1)
    assert "no record 99" in cli("similar", "#99", exit_code=2).stderr
    twins = json.loads(cli("cluster", "--duplicates", "--json").stdout.splitlines()[1])
    found = cli("export", "--in-cluster", twins["id"], "--format", "jsonl").stdout.splitlines()
    assert sorted(json.loads(line)["id"] for line in found) == twins["record_ids"]
    cli("forget", twins["record_ids"][0], "--yes")
    assert work.sql("SELECT label FROM clusters") == [("BookAuthor",)]


def test_a_cluster_is_described_by_its_members_as_they_are_now(db, work):
    def described():
        with Catalog(db) as catalog, catalog.reading() as connection:
            return read_clusters(connection, cluster_ids(connection, "group"))

    books, towing, ferries = cluster_catalog(db, groups=3)
    assert books.concept_id is None
    assert towing.examples[-1] == "Night Owl"
    work.sql("UPDATE records SET vanished = true WHERE name LIKE 'Hook%'")
    work.sql("DELETE FROM matches WHERE record_id = ?", ferries.record_ids[0])
    _, ferries, towing = described()
    assert (towing.examples, len(towing.record_ids), towing.matched) == (("Night Owl",), 1, 1)
    assert (ferries.matched, ferries.concept_id) == (1, None)
