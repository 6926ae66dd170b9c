import re
from itertools import combinations

from tests.support.directory import listing, name, page


def number_in(path):
    return int(re.search(r"\d+$", path)[0])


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


def test_facets_that_show_the_same_records_are_given_up(serve, work):
    def filtered(handler):
        chosen = set(re.findall(r"f(\d+)=", handler.path))
        more = [sorted(chosen | set(extra)) for extra in combinations(map(str, range(16)), 1)]
        links = ["/list?" + "&".join(f"f{facet}=on" for facet in facets) for facets in more]
        return listing([len(chosen) % 3, 3, 4], links)

    site = serve({"*": filtered})
    work.crawl(site.url + "list")
    assert len(site.paths) < 120
    assert work.names() == sorted(map(name, range(5)))


def test_long_pagination_with_new_records_is_no_trap(serve, work):
    pages = {f"/?page={n}": listing([2 * n, 2 * n + 1], [f"/?page={n + 1}"]) for n in range(70)}
    site = serve(pages)
    assert work.crawl(site.url + "?page=0").counts.records == 140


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
