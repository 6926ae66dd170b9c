import csv
import io
import json

import pytest
import zstandard
from selectolax.lexbor import LexborHTMLParser

from tests.support.directory import card, listing
from whodoes import search_catalog
from whodoes.catalog.forgetting import forget_business
from whodoes.cli.display import show_entries
from whodoes.export import EXPORTERS
from whodoes.pipeline.provider_editor import ProviderEditor
from whodoes.search import Filters, Searcher

QUERY = "refrigerated freight"


def read(client, address):
    answer = client.get(address)
    assert answer.status_code == 200, answer.text
    return LexborHTMLParser(answer.text)


def names(page):
    return [link.text() for link in page.css(".hits h2 a")]


def link(page, text):
    return next(a.attributes["href"] for a in page.css("a") if a.text().strip().startswith(text))


def test_the_api_finds_what_the_command_line_finds(app, viewer):
    found = viewer.get("/api/search", params={"q": QUERY, "limit": 5}).json()["results"]
    expected = [entry.to_json() for entry in search_catalog(QUERY, app.db, limit=5)]
    assert len(found) == 5
    assert [{key: hit[key] for key in expected[0]} for hit in found] == expected


def test_filters_add_up_in_the_address_and_come_off_one_by_one(viewer):
    page = read(viewer, "/?q=freight")
    page = read(viewer, page.css_first(".facets a[href*='place=']").attributes["href"])
    page = read(viewer, page.css_first(".facets a[href*='concept=']").attributes["href"])
    without_concept, without_place = (a.attributes["href"] for a in page.css(".summary a"))
    assert without_concept.startswith("/?q=freight&place=")
    assert without_place.startswith("/?q=freight&concept=")
    assert {"place", "concept"} < {i.attributes["name"] for i in page.css(".searchbox input")}


def test_paging_shows_each_provider_once_and_a_download_holds_the_same(viewer):
    page = read(viewer, "/?q=freight")
    download, total, shown = link(page, "CSV"), page.css_first(".summary strong").text(), []
    while True:
        shown += names(page)
        if not (more := page.css_first("a[rel=next]")):
            break
        page = read(viewer, more.attributes["href"])
    answer = viewer.get(download)
    assert answer.headers["Content-Disposition"] == 'attachment; filename="providers.csv"'
    rows = list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))
    assert [row["name"] for row in rows] == shown
    assert total == f"{len(shown)} providers"
    assert len(shown) > 20


@pytest.mark.parametrize("name", EXPORTERS.names())
def test_every_format_can_be_downloaded(viewer, name):
    answer = viewer.get("/api/export", params={"q": QUERY, "format": name})
    assert answer.headers["Content-Type"].startswith(EXPORTERS[name].media_type)
    assert len(answer.content) > 1000


def test_a_download_leaves_out_what_a_mailer_added_to_the_address(viewer):
    page = LexborHTMLParser(viewer.get("/?q=freight&utm_source=mail").text)
    assert viewer.get(link(page, "CSV")).status_code == 200


def test_the_api_refuses_a_mistyped_name(reviewer):
    assert "Did you mean 'concept'?" in reviewer.get("/api/search?concepts=rail").text
    assert "takes no parameters" in reviewer.get("/api/providers/1?provider_id=2").text
    upload = {"files": {"file": ("a.csv", "")}, "data": {"dryrun": "true"}}
    assert "'dry_run'?" in reviewer.post("/api/review/corrections", **upload).text
    decision = {"verdict": "reject", "concept": "rail"}
    assert reviewer.post("/api/records/987654/decisions", json=decision).status_code == 422


def test_a_download_of_nothing_is_empty(viewer):
    assert viewer.get("/api/export?q=zzyzzyx").content == b""


@pytest.mark.parametrize(
    ("address", "status", "words"),
    [
        ("/?q=refrigerated+frieght", 200, "Read “frieght” as freight"),
        ("/?q=zzyzzyx", 200, "Nothing found"),
        ("/?q=02+7010+0713&place=yarn", 200, "Without them, there is 1 record."),
        ("/?q=freight&by=page", 200, "pages"),
        ("/?shortlisted=1", 200, "The shortlist is empty"),
        ("/?page=400", 200, "end before this page"),
        ("/?q=%22+OR+*+NEAR(&place=%27;--&concept=", 200, "Nothing found"),
        ("/?concept=cold-storag", 400, "Did you mean"),
        ("/?page=0", 422, "page: "),
        ("/?q=a%00", 400, "not text"),
        ("/providers/999999", 404, "no provider"),
        (f"/providers/{10**30}", 422, "provider_id: "),
        ("/static/..%2fapp.py", 404, "nothing at this address"),
        ("/reference", 200, "GET /api/search"),
    ],
)
def test_odd_addresses_get_a_page_that_explains(viewer, address, status, words):
    answer = viewer.get(address)
    assert answer.status_code == status
    assert words in LexborHTMLParser(answer.text).css_first("main").text()


@pytest.mark.sqlite
def test_an_empty_catalog_says_what_to_do_and_shows_a_crawl_at_once(start_app, serve, work):
    client = start_app().client("reviewer")
    assert "Ask an administrator" in client.get("/").text
    assert "Nothing to review" in client.get("/review").text
    work.crawl(serve({"/": listing([0, 1, card(2, "Refrigerated freight.", name="Zephyr Cold")])}))
    assert names(read(client, "/?q=zephyr")) == ["Zephyr Cold"]
    exported = [json.loads(line) for line in client.get("/api/export").text.splitlines()]
    assert sorted(exported, key=lambda row: row["id"]) == work.records(unmatched=False)


@pytest.mark.sqlite
def test_a_lagging_searcher_answers_from_its_last_refresh(start_app, serve, work):
    catalog = start_app().backend.catalog
    searcher = Searcher(catalog, may_lag=lambda: True)
    assert searcher.records("").total == 0
    work.crawl(serve({"/": listing([0, 1, 2])}))
    assert searcher.records("freight").total == 0
    searcher.refresh()
    assert searcher.records("").total == 3


@pytest.mark.sqlite
def test_the_stored_vocabulary_follows_corrections_and_forgetting(start_app, serve, work):
    work.crawl(serve({"/": listing([0, 1, card(2, "Quokkamatic chilled freight.")])}))
    backend = start_app().backend

    def words():
        backend.searcher.refresh()
        [(packed,)] = work.sql("SELECT words FROM shards")
        return set(zstandard.decompress(packed).decode().split())

    assert "quokkamatic" in words()
    ProviderEditor(backend.catalog).correct(3, "name", ["Zephyr"])
    assert {"zephyr", "amber"} < words()
    assert backend.searcher.records("zephir", Filters(include_unmatched=True)).hits[0].found.id == 3
    with backend.catalog.writing() as connection:
        forget_business(connection, [3])
    assert words().isdisjoint({"quokkamatic", "zephyr"})


@pytest.mark.sqlite
def test_a_closed_place_is_marked_among_the_results(work, serve, start_app, capsys):
    work.crawl(serve({"/": listing([0, 1])}))
    work.plant(2, closed=True)
    assert start_app().client("viewer").get("/?all=1").text.count("Closed for good") == 1
    show_entries(search_catalog("", work.db))
    assert capsys.readouterr().out.count("Closed for good") == 1
