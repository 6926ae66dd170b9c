"""When the cause of a failure is mended, running the command again must be enough."""

import pytest

from tests.support.directory import listing, name, page
from tests.support.server import Reply, redirect
from whodoes import FetchSettings
from whodoes.catalog import Catalog
from whodoes.catalog.forgetting import forget_business
from whodoes.errors import CrawlError

CHECK = page("<h1>Checking your browser</h1><p>Verify you are human.</p>", title="Just a moment...")


@pytest.mark.parametrize("turn_away", [redirect("/login"), Reply(status=401), CHECK])
def test_a_seed_that_turned_us_away_is_asked_again(serve, work, turn_away):
    def members(handler):
        return listing([0, 1]) if handler.headers["X-Key"] else turn_away

    site = serve({"/": page(), "/members": members, "/login": page("Log in")})
    seeds = site.url, site.url + "members"
    assert work.crawl(*seeds).counts.records == 0
    assert work.crawl(*seeds, fetch=FetchSettings(headers={"X-Key": "1"})).counts.records == 2


def test_a_refresh_asks_a_seed_that_had_moved(serve, work):
    new = serve({"/": page()})
    site = serve({"/": redirect(new.url, 301)})
    work.crawl(site)
    site.pages["/"] = listing([0, 1])
    assert work.crawl(site, refresh=True).counts.records == 2


def test_a_mended_redirect_loop_is_not_held_against_a_seed(serve, work):
    site = serve({"/": redirect("/a"), "/a": redirect("/")})
    with pytest.raises(CrawlError, match="too many redirects"):
        work.crawl(site)
    site.pages["/a"] = listing([0, 1])
    assert work.crawl(site).counts.records == 2


def test_strict_noindex_can_be_turned_off_and_on(serve, work):
    site = serve({"/": listing([0, 1], head='<meta name="robots" content="noindex">')})
    for strict, records in ((True, 0), (False, 2), (True, 0)):
        work.crawl(site, strict_noindex=strict)
        assert len(work.names()) == records
    assert work.report(site).why_empty == "marked noindex"


def test_a_stopped_refresh_does_not_narrow_a_later_one(serve, work):
    site = serve({"/": listing([0, 1], ["/a", "/b"]), "*": page()})
    work.crawl(site, max_pages=1)
    work.crawl(site, refresh=True, older_than=28, max_pages=1)
    site.pages["/"] = listing([0, 1, 2])
    assert work.crawl(site, refresh=True).counts.records == 1


def test_a_missing_sitemap_that_redirects_home_costs_no_page(serve, work):
    site = serve({"/list": page(links=["/sitemap.xml"]), "/sitemap.xml": redirect("/")})
    site.pages["/"] = listing([0, 1])
    work.crawl(site.url + "list")
    assert work.names() == [name(0), name(1)]
    assert site.paths.count("/") == 1


def test_a_sitemap_is_a_seed_and_a_page_limit_holds_back_its_parts(serve, work):
    site = serve({"*": page()})
    text, xml = {"Content-Type": "text/plain"}, {"Content-Type": "text/xml"}
    parts = "".join(f"<sitemap><loc>{site.url}part{n}</loc></sitemap>" for n in range(20))
    site.pages["/sitemap.xml"] = Reply(f"<sitemapindex>{parts}</sitemapindex>", headers=xml)
    site.pages |= {f"/part{n}": Reply(f"{site.url}page{n}", headers=text) for n in range(20)}
    work.crawl(site.url + "sitemap.xml", max_pages=2)
    assert [path[:5] for path in site.paths] == ["/part", "/page"] * 2


def test_what_is_forgotten_during_a_crawl_stays_out(serve, work):
    def forget_then_answer(handler):
        with Catalog(work.db) as catalog, catalog.writing() as connection:
            forget_business(connection, [1])
        return listing([0, 2])

    work.crawl(serve({"/": listing([0, 1], ["/b"]), "/b": forget_then_answer}))
    assert work.names() == [name(1), name(2)]
