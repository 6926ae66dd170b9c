"""A view of the search page agrees with the links that lead to it, and with its download."""

import json
import random
import shutil
from urllib.parse import urlencode

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.catalogs import Workspace
from tests.support.web import running

VIEWS = (
    *("", "q=freight", "q=moving+house&all=1", "q=cheap+flights&by=record", "min_score=0.65"),
    *(
        "place=Mockingvale",
        "place=nsw&q=storage",
        "concept=road-freight&min_score=0.7",
        "doubtful=1",
    ),
    *("concept=rail&concept=cold-storage", "only_doubtful=1&by=record"),
)
FILTERS = {"concepts": "concept", "places": "place", "sites": "site", "scores": "min_score"}


def read(client, address):
    return LexborHTMLParser(client.get(address).raise_for_status().text)


def total(page):
    return int(page.css_first(".summary strong").text().split()[0])


def downloaded(client, page):
    link = page.css_first("a[href$='format=jsonl']").attributes["href"]
    return [json.loads(line) for line in client.get(link).text.splitlines()]


DOUBT = "UPDATE records SET doubtful = 1, vanished = 1, probability = 0.3, to_index = 1"


@pytest.fixture(scope="module")
def demo(demo_db, tmp_path_factory):
    """The demo's results, with some records made doubtful."""
    work = Workspace(tmp_path_factory.mktemp("views"))
    shutil.copy(demo_db, work.db)
    work.sql(f"{DOUBT} WHERE id % 23 = 0")
    return work


@pytest.fixture(scope="module")
def reviewer(demo):
    with running(demo.db, demo.folder / "state") as app:
        yield app.client("reviewer")


@pytest.fixture(scope="module")
def views(reviewer):
    return {view: read(reviewer, f"/?{view}") for view in VIEWS}


def test_each_count_on_a_page_is_what_its_link_shows(reviewer, views):
    for view, page in views.items():
        links = page.css(".facets a:has(small)")
        assert links, view
        for link in random.Random(0).sample(links, min(4, len(links))):
            address = link.attributes["href"]
            assert total(read(reviewer, address)) == int(link.css_first("small").text()), address


def test_each_count_in_the_api_is_the_total_with_its_filter(reviewer):
    for view in VIEWS:
        asked = [tuple(pair.split("=")) for pair in view.replace("+", " ").split("&") if pair]
        counts = reviewer.get(f"/api/search?{view}&counts=1&limit=0").json()["counts"]
        for facet, name in FILTERS.items():
            for count in random.Random(0).sample(counts[facet], min(3, len(counts[facet]))):
                query = urlencode([*(p for p in asked if p[0] != name), (name, count["value"])])
                found = reviewer.get(f"/api/search?{query}&limit=0").json()["total"]
                assert found == count["records"], query


def test_each_download_holds_its_view_in_order(reviewer, views):
    for view, page in views.items():
        rows = downloaded(reviewer, page)
        assert len(rows) == total(page), view
        for row, hit in zip(rows, page.css(".hits > li"), strict=False):
            assert hit.id == f"hit-{row['id']}", view
            assert (row["address"] or "") in hit.text(), view
            if phone := hit.css_first("a[href^='tel:']"):
                assert phone.attributes["href"] == f"tel:{row['phones'][0]}", view


def test_the_shortlist_holds_unmatched_and_doubtful_providers(demo, reviewer):
    everyone = downloaded(reviewer, read(reviewer, "/?all=1"))
    matched, *_, unmatched, doubtful = (row for row in everyone if len(row["sources"]) == 1)
    assert not unmatched["concepts"]
    chosen = [row["id"] for row in (matched, unmatched, doubtful)]
    for key in chosen:
        reviewer.put(f"/api/providers/{key}/shortlist", json={"shortlisted": True})
    demo.sql(f"{DOUBT} WHERE id = ?", doubtful["id"])
    page = read(reviewer, "/?shortlisted=1")
    assert (total(page), [row["id"] for row in downloaded(reviewer, page)]) == (3, chosen)
