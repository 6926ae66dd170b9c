import asyncio
import time

import pytest

from tests.support.directory import COLD, PLUMBING, TRADES, card, listing, name, page
from whodoes import Classification, CrawlSettings, Match, run_crawl
from whodoes.catalog import Catalog
from whodoes.catalog.pages import all_pages
from whodoes.errors import UsageError


def chain(length):
    return {f"/{n or ''}": listing([2 * n, 2 * n + 1], [f"/{n + 1}"]) for n in range(length)}


def test_a_directory_becomes_classified_records(serve, work):
    site = serve({"/": listing([0, 1, card(2, PLUMBING)], ["/b"]), "/b": listing([3, 4])})
    summary = work.crawl(site)
    assert (summary.counts.pages, summary.counts.records, summary.outcome) == (2, 5, "finished")
    assert work.names(unmatched=False) == sorted(map(name, [0, 1, 3, 4]))
    record = work.record(name(3))
    assert record["phones"] == ["+61255500003"]
    assert record["description"] == COLD
    assert record["url"] == site.url + "b"
    assert [(c["id"], c["matcher"]) for c in record["concepts"]] == [("cold", "fast")]


def test_pages_are_kept_whole_with_their_text_and_parent(serve, work):
    site = serve({"/": page("<p>Héllo</p><script>hidden()</script>", ["/b"]), "/b": page("Bye")})
    work.crawl(site)
    with Catalog(work.db) as catalog, catalog.reading() as connection:
        home, child = all_pages(connection)
    assert home.body == site.pages["/"].encode()
    assert "Héllo" in home.text
    assert "hidden" not in home.text
    assert (home.parent_url, child.parent_url) == (None, site.url)


def test_each_url_is_requested_once_however_it_is_spelt(serve, work):
    spellings = [
        "/list?b=2&a=1",
        "/list?a=1&b=2",
        "/x/../list?b=2&a=1#top",
        "/list?b=2&utm_source=mail&a=1&fbclid=x",
        "/list;jsessionid=A1B2?b=2&a=1&PHPSESSID=77",
        "/%6Cist?b=2&a=1",
    ]
    site = serve({"/": page(links=[*spellings, "/", "#"]), "*": page("list", ["/"])})
    work.crawl(site)
    assert site.paths == ["/", "/list?b=2&a=1"]


def test_a_parameter_that_only_looks_like_a_session_is_kept(serve, work):
    site = serve({"/": page(links=["/s?sid=1", "/s?sid=2"]), "*": page()})
    work.crawl(site)
    assert sorted(site.paths) == ["/", "/s?sid=1", "/s?sid=2"]


def test_the_next_page_goes_before_other_links(serve, work):
    first = listing([0, 1], next_url="/2").replace("<h1>", '<a href="/about">About</a><h1>')
    site = serve({"/": first, "/2": listing([2, 3], next_url="/3"), "*": page()})
    work.crawl(site)
    assert site.paths == ["/", "/2", "/3", "/about"]


def test_a_seed_has_depth_zero_and_a_higher_limit_goes_on(serve, work):
    site = serve(chain(5))
    work.crawl(site, max_depth=2)
    assert site.paths == ["/", "/1", "/2"]
    assert work.report(site).refused == {"too deep": 1}
    work.crawl(site, max_depth=3)
    assert site.paths == ["/", "/1", "/2", "/3"]


def test_depth_is_the_shortest_way_even_if_a_longer_one_is_taken_first(serve, work):
    site = serve(
        {
            "/": listing([0, 1], ["/side"], next_url="/2"),
            "/2": listing([2, 3], next_url="/3"),
            "/3": listing([4, 5], next_url="/4"),
            "/4": listing([6, 7], ["/deep"]),
            "/side": page(links=["/4"]),
            "/deep": page(links=["/deeper"]),
        }
    )
    work.crawl(site, max_depth=3)
    assert sorted(site.paths) == ["/", "/2", "/3", "/4", "/deep", "/side"]


def test_the_page_limit_holds_across_sites_and_the_same_command_goes_on(serve, work):
    sites = [serve(chain(4)) for _ in range(3)]
    assert work.crawl(*sites, max_pages=7).outcome == "page limit"
    assert sum(len(site.paths) for site in sites) == 7
    work.crawl(*sites, max_pages=7)
    assert work.crawl(*sites, max_pages=7).outcome == "finished"
    assert all(site.paths == ["/", "/1", "/2", "/3", "/4"] for site in sites)


def test_each_site_has_its_own_limit(serve, work):
    sites = [serve(chain(4)) for _ in range(2)]
    work.crawl(*sites, max_pages_per_site=2)
    assert [site.paths for site in sites] == [["/", "/1"]] * 2


def test_the_time_limit_ends_a_crawl_that_could_go_on(serve, work):
    site = serve(chain(100))
    assert work.crawl(site, delay=0.2, max_time=1).outcome == "time limit"
    assert len(site.paths) < 10


def test_several_sites_are_fetched_at_once(serve, work):
    def waits_for_the_other(handler):
        deadline = time.monotonic() + 20
        while not all(site.paths for site in sites) and time.monotonic() < deadline:
            time.sleep(0.01)
        met.append(all(site.paths for site in sites))
        return page()

    met, sites = [], [serve({"/": waits_for_the_other}) for _ in range(2)]
    work.crawl(*sites)
    assert met == [True, True]


def test_a_run_works_only_on_its_own_seeds(serve, work):
    old, new = serve(chain(4)), serve(chain(1))
    work.crawl(old, max_pages=1)
    work.crawl(new)
    assert old.paths == ["/"]


def test_bad_links_and_scripts_do_not_disturb_the_good_links(serve, work):
    script = "<script>var routes = ['/api/secret', \"/admin.html\"]</script>"
    head = '<!-- <base href="/wrong/"> ' + "x" * 5000 + '--><base href="/right/">'
    site = serve({"/": page(script, ["http://[website", "good", "/logo.png"], head), "*": page()})
    work.crawl(site)
    assert site.paths == ["/", "/right/good"]


def test_a_matcher_of_ones_own_has_the_last_word(serve, work):
    class AllTowing:
        name = "mine"

        def classify(self, records, top=5):
            match = Match("towing", "Vehicle towing", 0.5, self.name)
            return [Classification((match,), (match,)) for _ in records]

    work.crawl(serve({"/": listing([0, 1])}), matcher=AllTowing())
    assert [(c["id"], c["matcher"]) for c in work.record(name(0))["concepts"]] == [
        ("towing", "mine")
    ]


def test_a_crawl_runs_inside_another_event_loop(serve, work):
    site = serve({"/": listing([0, 1])})

    async def notebook():
        return run_crawl(site.url, TRADES, work.db, settings=CrawlSettings(delay=0), matcher="fast")

    assert asyncio.run(notebook()).counts.records == 2


@pytest.mark.parametrize(
    "wrong",
    [{"max_pages": -1}, {"delay": float("nan")}, {"max_depth": 10**30}, {"older_than": 3}],
)
def test_a_senseless_setting_is_refused(wrong):
    with pytest.raises(UsageError):
        CrawlSettings(**wrong)
