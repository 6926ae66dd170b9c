"""What is particular to PostgreSQL: its URLs, its text index, and copies to and from it."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from tests.support.catalogs import Workspace
from tests.support.directory import MOVING, PLUMBING, card, listing, page
from tests.support.postgresql import PASSWORD, free_port
from whodoes import copy_catalog, search_catalog
from whodoes.catalog import Catalog, schema
from whodoes.catalog.forgetting import forget_business
from whodoes.errors import CatalogError, UsageError
from whodoes.location import shown, split_secrets
from whodoes.search import Searcher, fulltext

on_postgresql = pytest.mark.parametrize("work", ["postgresql"], indirect=True)


@given(st.text("ab@:/?#&= é", min_size=1))
def test_a_pasted_password_is_taken_whole_and_never_shown(password):
    url = f"postgresql://crawler:{password}@db.example:5432/trades?sslmode=require"
    bare = "postgresql://crawler@db.example:5432/trades?sslmode=require"
    assert split_secrets(url) == (bare, {"password": password})


def test_a_password_among_the_parameters_is_never_shown():
    url = "postgres://db.example:5432/trades?password=a%26b@c&sslmode=require&sslpassword=d"
    assert shown(url) == "postgres://db.example:5432/trades?sslmode=require"
    assert split_secrets(url)[1] == {"password": "a&b@c", "sslpassword": "d"}


@on_postgresql
def test_a_wrong_url_is_one_clear_line_without_the_password(work, postgresql):
    for url, cause in (
        (work.db, "There is no catalog at postgresql://crawler@127.0.0.1"),
        (work.db.replace(PASSWORD, f"{PASSWORD}@2"), "password authentication failed"),
        (postgresql.url("absent"), "createdb"),
        (work.db.replace(str(postgresql.port), str(free_port())), "refused"),
        (f"{work.db}?colour=red", "colour"),
        (work.db.replace("postgresql", "mysql"), "starts with postgresql://"),
    ):
        with pytest.raises((CatalogError, UsageError), match=cause) as refusal:
            Catalog(url)
        assert PASSWORD not in str(refusal.value)
        assert "\n" not in str(refusal.value)
    work.sql("CREATE TABLE invoices (id integer)")
    with pytest.raises(CatalogError, match="an empty database"):
        Catalog(work.db, create=True)


def contents(db):
    derived = (schema.shards, schema.indexed_pages, schema.properties)
    with Catalog(db) as catalog, catalog.reading() as connection:
        return {
            table.name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for table in schema.metadata.sorted_tables
            if table not in derived
        }


@on_postgresql
def test_a_copy_goes_there_and_back_whole(serve, work, cli, tmp_path):
    local = Workspace(tmp_path, tmp_path / "first.db")
    cards = [0, card(1, MOVING), card(2, PLUMBING), 3]
    site = serve({"/": listing(cards, ["/about"]), "/about": page("<p>Zeppelins for hire")})
    local.crawl(site)
    with Catalog(local.db) as catalog:
        assert Searcher(catalog).pages("zeppelin").total == 1
        with catalog.writing() as connection:
            forget_business(connection, [4])

    said = cli("copy", local.db, work.db).stdout
    assert said.startswith("Copied 2 pages, 3 records")
    assert PASSWORD not in said
    back = Workspace(tmp_path, tmp_path / "back.db")
    copy_catalog(work.db, back.db)
    assert contents(local.db) == contents(work.db) == contents(back.db)
    with pytest.raises(UsageError, match="holds a catalog already"):
        copy_catalog(back.db, work.db)

    newcomer = serve({"/": listing([7, 8])})
    for copy in (work, back):
        assert search_catalog("furniture", copy.db) == search_catalog("furniture", local.db) != []
        with Catalog(copy.db) as catalog:
            assert Searcher(catalog).pages("zeppelin").total == 1
        copy.crawl(newcomer, ontology=None)
        assert [record["id"] for record in copy.records()] == [1, 2, 3, 5, 6]  # 4 is not reused
        assert PASSWORD.encode() not in copy.stored_bytes()


@on_postgresql
def test_both_text_indexes_find_and_score_alike(work, tmp_path):
    chance = random.Random(3)
    words = [
        "truck",
        "trucks",
        "trucking",
        "cold",
        "chain",
        "café",
        "cafe",
        "o'brien",
        "24x7",
        "货运",
        "物流",
        "storage",
        "and",
        "of",
    ]
    words += [f"filler{n}" for n in range(100)]

    def text(most):
        return " ".join(chance.choices(words, k=chance.randint(1, most)))

    records = {n: fulltext.RecordText(text(3), text(60), text(3)) for n in range(1, 200)}
    pages = {n: (text(4), text(60)) for n in range(1, 200)}
    queries = [["trucked"], ["cold chain"], ["Café", "o'brien"], ["货运"], ["' | ! \\"], ["24x7"]]
    answers = []
    for db in (tmp_path / "other.db", work.db):
        with Catalog(db, create=True) as catalog, catalog.writing() as connection:
            fulltext.index_records(connection, records)
            fulltext.index_pages(connection, pages)
            found = [
                sorted(fulltext.records_with(connection, query, column))
                for query in queries
                for column in (None, "name", "place")
            ]
            answers.append((found, [fulltext.page_scores(connection, q) for q in queries]))
    (ours, our_scores), (theirs, their_scores) = answers
    assert ours == theirs
    assert sum(map(bool, ours)) > 10
    assert their_scores == [pytest.approx(scores) for scores in our_scores]


def test_no_text_is_too_long_or_too_odd_to_store_and_find(serve, work):
    many = " ".join(f"w{n:x}q" for n in range(150_000))
    body = f"<p>Zeppelins {'x' * 5000} {many}"
    data = '{"@type": "LocalBusiness", "name": "Null\\u0000 Freight", "telephone": "+61270100001"}'
    head = f'<script type="application/ld+json">{data}</script>'
    work.crawl(serve({"/": page(body, ["/firm"]), "/firm": page("Hello", head=head)}))
    assert len(work.records()) == 1
    with Catalog(work.db) as catalog:
        assert Searcher(catalog).pages("zeppelin\0").total == 1
