import random
import re
from itertools import combinations

import pytest

from tests.support.directory import listing, name, page


def number_in(path):
    return int(re.search(r"\d+$", path)[0])


@pytest.mark.slow
def test_an_endless_calendar_is_given_up_and_the_rest_is_read(serve, work):
    def calendar(handler):
        year = number_in(handler.path)
        return page(f"<h1>No events in {year}</h1>", [f"?year={year + n}" for n in (-1, 1)])

    site = serve(
        {"/": page(links=["/?year=2000", "/list"]), "/list": listing([0, 1]), "*": calendar}
    )
    assert work.crawl(site).counts.records == 2
    assert len(site.paths) < 60
    assert work.report(site).refused["trap"]
    asked = len(site.paths)
    work.crawl(site)
    assert len(site.paths) == asked


@pytest.mark.slow
def test_facets_that_show_the_same_records_are_given_up(serve, work):
    def filtered(handler):
        chosen = set(re.findall(r"f(\d+)=", handler.path))
        more = [sorted(chosen | set(extra)) for extra in combinations(map(str, range(11)), 1)]
        links = ["/list?" + "&".join(f"f{facet}=on" for facet in facets) for facets in more]
        return listing([len(chosen) % 3, 3, 4], links)

    site = serve({"*": filtered})
    work.crawl(site.url + "list")
    assert len(site.paths) < 400  # of 2,048
    assert work.names() == sorted(map(name, range(5)))


@pytest.mark.slow
def test_long_pagination_with_new_records_is_no_trap(serve, work):
    pages = {f"/?page={n}": listing([2 * n, 2 * n + 1], [f"/?page={n + 1}"]) for n in range(70)}
    site = serve(pages)
    assert work.crawl(site.url + "?page=0").counts.records == 140


def test_a_folders_index_page_is_a_duplicate_unless_it_differs(serve, work):
    home = listing([0, 1], ["/index.html", "/old/", "/old/index.html"])
    pages = {"/": home, "/index.html": home, "/old/": page(), "/old/index.html": listing([2, 3])}
    work.crawl(site := serve(pages))
    assert work.report(site).duplicates == 1
    assert work.names() == sorted(map(name, range(4)))
    assert work.sql("SELECT count(*) FROM pages") == [(3,)]


def test_a_relative_link_that_keeps_growing_ends(serve, work):
    site = serve({"*": lambda handler: page(handler.path, ["docs/"])})
    work.crawl(site)
    assert site.paths[-1] == "/docs/docs/docs/"
    assert work.report(site).refused == {"repeating path": 1}


def test_an_overlong_url_is_refused(serve, work):
    site = serve({"*": page()})
    fits = "/" + "a" * (2000 - len(site.url))
    site.pages["/"] = page(links=[fits, fits + "a"])
    work.crawl(site)
    assert site.paths == ["/", fits]
    assert work.report(site).refused == {"URL too long": 1}


@pytest.mark.slow
def test_numbered_index_pages_are_no_trap(serve, work):
    hubs = {f"/area?code={n}": page(f"Postcode {n}", [f"/area?code={n}&list"]) for n in range(160)}
    lists = {f"/area?code={n}&list": listing([2 * n, 2 * n + 1]) for n in range(160)}
    site = serve({"/": page("Areas", ["/areas"]), "/areas": page("Areas", hubs)} | hubs | lists)
    assert work.crawl(site).counts.records == 320


@pytest.mark.slow
def test_a_plain_site_whose_pages_differ_only_in_numbers_is_read_whole(serve, work):
    def tree(handler):
        n = number_in(handler.path)
        return page(f"Page {n}", [f"/p/{child}" for child in (2 * n, 2 * n + 1) if child <= 300])

    assert work.crawl(serve({"*": tree}).url + "p/1").counts.pages == 300


@pytest.mark.slow
def test_a_chain_of_random_tokens_ends(serve, work):
    chance = random.Random(1)
    site = serve({"*": lambda handler: page("Welcome", [f"/{chance.randbytes(8).hex()}/home"])})
    work.crawl(site)
    assert len(site.paths) < 110


@pytest.mark.slow
def test_allow_overrules_the_suspicion(serve, work):
    chain = {f"/a?n={n}": page(f"Step {n}", [f"/a?n={n + 1}"]) for n in range(40)}
    site = serve({"/": page(links=["/a?n=0"]), "/a?n=40": listing([0, 1])} | chain)
    assert work.crawl(site).counts.records == 0
    assert work.crawl(site, allow=("/a?",)).counts.records == 2
