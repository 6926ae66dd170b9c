import gzip
import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from tests.support.directory import listing, name, page
from tests.support.server import Reply, redirect
from whodoes import FetchSettings, __version__, run_crawl
from whodoes.catalog import Catalog
from whodoes.catalog.pages import all_pages
from whodoes.errors import CrawlError

pytestmark = pytest.mark.slow

THREE = {"/": page(links=["/a", "/b"]), "/a": page("a"), "/b": page("b")}


def gaps(site):
    return [later.time - earlier.time for earlier, later in pairwise(site.hits)]


def in_turn(*replies):
    """Give these replies one after another, and then the last for good."""
    queue = list(replies)
    return lambda handler: queue.pop(0) if len(queue) > 1 else queue[0]


def test_by_default_a_host_gets_one_request_a_second(serve, work):
    site = serve({"/": page()})
    run_crawl(site.url, "transport", work.db, matcher="fast")
    assert [hit.path for hit in site.hits] == ["/robots.txt", "/", "/sitemap.xml"]
    assert min(gaps(site)) >= 1


def test_crawl_delay_binds_even_without_a_delay_and_across_runs(serve, work):
    site = serve(THREE | {"/robots.txt": "User-agent: *\nCrawl-delay: 0.7"})
    work.crawl(site, max_pages=2)
    work.crawl(site, sitemaps=False, max_pages=1)
    assert len(site.hits) == 4
    assert min(gaps(site)) >= 0.69


def test_a_crawl_delay_too_long_to_sit_out_parks_the_host(serve, work):
    site = serve(THREE | {"/robots.txt": "User-agent: *\nCrawl-delay: 900"})
    with pytest.raises(CrawlError, match="set the delay to 900"):
        work.crawl(site)
    assert site.paths == []


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_pauses_the_whole_host(serve, work, as_date):
    def busy_once(handler):
        site.pages["/a"] = page("a")
        wait = formatdate(time.time() + 3, usegmt=True) if as_date else "2"
        return Reply(status=429, headers={"Retry-After": wait})

    site = serve(THREE | {"/a": busy_once})
    work.crawl(site, sitemaps=False)
    assert sorted(site.paths) == ["/", "/a", "/a", "/b"]
    assert gaps(site)[[hit.path for hit in site.hits].index("/a")] >= 2


def test_a_long_retry_after_parks_the_host_and_binds_the_next_run_too(serve, work):
    site = serve(THREE | {"/a": Reply(status=503, headers={"Retry-After": "3600"})})
    work.crawl(site)
    work.crawl(site)
    assert site.paths == ["/", "/a"]
    assert "stay away" in str(work.report(site).parked)


def test_the_pace_slows_when_the_host_does(serve, work):
    def slow(handler):
        time.sleep(0.8)
        return page("slow")

    site = serve(THREE | {"/a": slow})
    work.crawl(site, sitemaps=False)
    assert site.paths == ["/", "/a", "/b"]
    assert gaps(site)[-1] >= 0.8 + 0.39


def test_forbidden_pages_are_not_requested_and_the_reason_is_kept(serve, work):
    rules = "User-agent: who\nDisallow: /\n\nUser-agent: whodoes/1.0\nDisallow: /*s=\nDisallow: /a"
    site = serve(THREE | {"/robots.txt": rules, "/b": page(links=["/?s=x"])})
    work.crawl(site)
    assert site.paths == ["/", "/b"]
    assert work.report(site).refused == {"forbidden by robots.txt": 2}


def test_a_byte_order_mark_does_not_hide_a_ban(serve, work):
    site = serve(THREE | {"/robots.txt": "\ufeffUser-agent: *\nDisallow: /"})
    with pytest.raises(CrawlError, match=r"forbidden by robots\.txt"):
        work.crawl(site)
    assert [hit.path for hit in site.hits] == ["/robots.txt"]
    assert work.report(site).why_empty == "robots"


def test_rules_reached_by_a_redirect_bind_only_the_site_that_asked(serve, work):
    other = serve(THREE | {"/rules": "User-agent: *\nDisallow: /a"})
    site = serve(THREE | {"/robots.txt": redirect(other.url + "rules")})
    work.crawl(site, other)
    assert site.paths == ["/", "/b"]
    assert "/a" in other.paths


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply(status=500), "500"),
        (Reply(status=429), "429"),
        (lambda handler: time.sleep(1), "timed out"),
    ],
)
def test_nothing_is_fetched_until_robots_txt_can_be_read(serve, work, reply, reason):
    site = serve(THREE | {"/robots.txt": reply})
    with pytest.raises(CrawlError, match=rf"robots\.txt.*{reason}"):
        work.crawl(site, fetch=FetchSettings(timeout=0.5))
    assert site.paths == []
    del site.pages["/robots.txt"]
    work.crawl(site)
    assert site.paths == ["/", "/a", "/b"]
    assert not work.report(site).parked


def test_robots_txt_is_kept_for_a_day_if_it_forbade_nothing(serve, work):
    site = serve(THREE | {"/robots.txt": "User-agent: *\nDisallow: /unlinked"})
    work.crawl(site)
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /a"
    work.crawl(site, refresh=True)
    work.sql("UPDATE robots SET fetched_at = fetched_at - 24 * 3600 - 1")
    work.crawl(site, refresh=True)
    assert site.paths.count("/a") == 2
    assert [hit.path for hit in site.hits].count("/robots.txt") == 2


def test_nofollow_is_obeyed_in_all_three_forms(serve, work):
    site = serve(
        {
            "/": page('<a rel="sponsored nofollow" href="/no1">Ad</a>', ["/meta", "/header"]),
            "/meta": page(links=["/no2"], head='<meta name="ROBOTS" content="index, NOFOLLOW">'),
            "/header": Reply(page(links=["/no3"]), headers={"X-Robots-Tag": "nofollow"}),
        }
    )
    work.crawl(site, strategy="breadth")
    assert site.paths == ["/", "/meta", "/header"]


@pytest.mark.parametrize("strict", [False, True])
def test_a_noindex_page_gives_its_records_unless_told_otherwise(serve, work, strict):
    head = '<meta name="robots" content="noindex">'
    site = serve({"/": listing([0, 1], ["/b"], head), "/b": listing([2, 3])})
    work.crawl(site, strict_noindex=strict)
    assert work.names() == sorted(map(name, [2, 3] if strict else range(4)))
    with Catalog(work.db) as catalog, catalog.reading() as connection:
        assert [p.noindex for p in all_pages(connection)] == ([False] if strict else [True, False])


def test_the_user_agent_names_the_tool_and_the_contact(serve, work):
    site = serve({"/": page()})
    work.crawl(site, fetch=FetchSettings(contact="crawl@example.org"))
    agents = {hit.headers["User-Agent"] for hit in site.hits}
    assert agents == {f"whodoes/{__version__} (+crawl@example.org)"}


def test_sitemaps_lead_to_pages_that_nothing_links_to(serve, work):
    site, outside = serve({"/": page(), "*": page()}), serve({})
    urlset = (
        f"<urlset><url><loc>{site.url}x</loc></url><url><loc>{outside.url}</loc></url></urlset>"
    )
    index = "".join(f"<sitemap><loc>{site.url}{f}</loc></sitemap>" for f in ("1.gz", "2", "index"))
    site.pages |= {
        "/robots.txt": "Sitemap: /index",
        "/index": Reply(
            f"<sitemapindex>{index}</sitemapindex>", headers={"Content-Type": "text/xml"}
        ),
        "/1.gz": Reply(
            gzip.compress(urlset.encode()), headers={"Content-Type": "application/gzip"}
        ),
        "/2": Reply(f"{site.url}y\n", headers={"Content-Type": "text/plain"}),
    }
    assert work.crawl(site, max_pages=3).counts.pages == 3
    assert sorted(site.paths) == ["/", "/1.gz", "/2", "/index", "/x", "/y"]
    assert outside.hits == []


def test_a_passing_fault_is_retried_and_a_lasting_one_given_up(serve, work):
    flaky = in_turn(Reply(status=503), listing([0, 1]))
    site = serve(THREE | {"/a": flaky, "/b": Reply(status=500)})
    summary = work.crawl(site)
    assert (site.paths.count("/a"), site.paths.count("/b")) == (2, 3)
    assert (summary.counts.records, summary.counts.failures) == (2, 1)
    assert work.report(site).failed == {"HTTP 500": 1}
    site.pages["/b"] = listing([2, 3])
    assert work.crawl(site).counts.records == 2


def test_a_host_that_keeps_failing_is_parked_and_tried_again_by_the_next_run(serve, work):
    paths = [f"/{number}" for number in range(30)]
    site = serve({"/": page(links=paths), "*": lambda handler: None})
    healthy = serve(THREE)
    work.crawl(site, healthy)
    assert len(set(site.paths)) < 10
    assert "keeps failing" in str(work.report(site).parked)
    assert healthy.paths == ["/", "/a", "/b"]
    site.pages["*"] = lambda handler: page(handler.path)
    work.crawl(site, healthy)
    assert work.report(site).fetched == 31
