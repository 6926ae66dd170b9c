"""Directories that hide their members. Sites share a crawl, and so a browser, where they can."""

import json
from functools import partial
from itertools import pairwise

import pytest

from tests.support import hiding_sites as hiding
from tests.support.directory import listing, name
from tests.support.programs import require
from tests.support.server import Reply
from whodoes.crawl import exploring, worker
from whodoes.errors import UnavailableError
from whodoes.extract.barriers import Barrier
from whodoes.fetch.addresses import AddressGuard
from whodoes.fetch.browser import Renderer

AJAX = "/wp-admin/admin-ajax.php"


@pytest.fixture
def browser():
    try:
        Renderer.check()
    except UnavailableError:
        require(False, "apt-get install chromium")


def found(work, site):
    return sorted(x["name"] for x in work.records() if x["url"].startswith(site.url))


def names(members):
    return sorted(map(name, members))


@pytest.mark.slow
def test_a_browser_reaches_every_member_and_the_copy_is_read_again_without_one(
    browser, serve, work, cli
):
    members = list(range(13))
    kinds = {
        "load more": (hiding.wordpress(members, "Näytä lisää"), members),
        "postback": (hiding.webforms(members), members),
        "datatables": (hiding.datatables(members[:9]), members[:9]),
        "observer": (hiding.observer(members), members),
        "recycling": (hiding.recycling(members), members),
        "drop-down": (hiding.drop_down(members[:9]), members[:9]),
        "letters": (hiding.letters(lettered := [0, 12, 24, 1, 13, 2, 14, 3]), lettered),
    }
    sites = {kind: serve(pages) for kind, (pages, _) in kinds.items()}
    expected = {kind: names(its) for kind, (_, its) in kinds.items()}
    work.crawl(*sites.values())
    told = {kind: work.report(x).why_empty or work.report(x).more for kind, x in sites.items()}
    assert told == dict.fromkeys(
        ("load more", "postback", "letters", "drop-down"), Barrier.SCRIPT
    ) | {
        "datatables": "needs a browser",
        "recycling": "needs a browser",
        "observer": None,
    }
    work.crawl(*sites.values(), render="auto")
    assert {kind: found(work, site) for kind, site in sites.items()} == expected
    assert [work.report(site).more for site in sites.values()] == [None] * len(sites)
    assert "/join" not in sites["load more"].paths
    assert sites["load more"].paths.count(AJAX) == 4
    records = work.records()
    cli("reclassify", "--extract")
    assert work.records() == records


@pytest.mark.slow
def test_the_json_that_a_page_fetches_is_read(browser, serve, work):
    site = serve(hiding.map_only(range(5)))
    work.crawl(site, render="auto")
    assert found(work, site) == names(range(5))
    assert work.record(name(1))["phones"] == ["+61255500001"]


@pytest.mark.slow
def test_a_click_keeps_to_robots_scope_pace_and_the_limit(browser, serve, work, monkeypatch):
    monkeypatch.setattr(exploring, "MAX_REQUESTING_STEPS", 2)
    members = list(range(16))
    elsewhere = serve(hiding.wordpress(members))
    forbidden = serve(hiding.wordpress(members) | {"/robots.txt": "User-agent: *\nDisallow: /wp-"})
    outside = serve(hiding.wordpress(members, endpoint=elsewhere.origin + AJAX))
    acting = serve(hiding.wordpress(members, endpoint="/newsletter/subscribe"))
    slow = {"/robots.txt": "User-agent: *\nCrawl-delay: 2"}
    long = serve(hiding.wordpress(members) | slow)
    work.crawl(forbidden, outside, acting, long, render="auto", sitemaps=False)
    assert forbidden.paths == outside.paths == acting.paths == ["/", "/theme.js"]
    assert elsewhere.hits == []
    assert all(later.time - first.time >= 2 for first, later in pairwise(long.hits[1:]))
    assert [(work.report(x).records, work.report(x).more) for x in (forbidden, outside, long)] == [
        (4, Barrier.ROBOTS),
        (4, f"{Barrier.OUTSIDE}: {elsewhere.origin.partition('//')[2]}"),
        (12, Barrier.LIMIT),
    ]


@pytest.mark.slow
def test_a_click_reaches_no_private_address(browser, serve, work, monkeypatch):
    members = list(range(8))
    hidden, named = (serve(hiding.wordpress(members), host=f"127.0.0.{n}") for n in (2, 1))
    addresses = {"hidden.example": ["127.0.0.2"], "named.example": ["127.0.0.1"]}

    async def look_up(host):
        return addresses.get(host, [])

    monkeypatch.setattr(worker, "AddressGuard", partial(AddressGuard, resolver=look_up))
    hosts = [f"hidden.example:{hidden.port}", f"named.example:{named.port}"]
    refused, allowed = (
        serve(hiding.wordpress(members, endpoint=f"http://{x}{AJAX}")) for x in hosts
    )
    work.crawl(refused, allowed, render="auto", allow=hosts, sitemaps=False)
    assert hidden.hits == []
    assert (len(found(work, refused)), len(found(work, allowed))) == (4, 8)
    assert work.report(refused).more == f"{Barrier.OUTSIDE}: 127.0.0.2"


def test_a_menu_of_pages_and_a_hydra_collection_need_no_browser(serve, work):
    def collection(first, **view):
        items = [{"@type": "Member", **hiding.fields(n)} for n in range(first, first + 3)]
        body = {"@context": "/contexts/Member", "hydra:member": items, "hydra:view": view}
        return Reply(json.dumps(body), headers={"Content-Type": "application/ld+json"})

    menu = serve(hiding.drop_down(list(range(12)), by_address=True))
    api = serve({"/": collection(20, **{"hydra:next": "/?c=b"}), "/?c=b": collection(23)})
    work.crawl(menu, api)
    assert (found(work, menu), found(work, api)) == (names(range(12)), names(range(20, 26)))
    assert work.report(menu).more is None


def test_members_in_a_frame_are_read_or_reported(serve, work):
    def framing(url):
        video = '<iframe src="/video/player"></iframe><script>var x</script>'
        return {"/": hiding.directory(f'<iframe src="{url}" height=900></iframe>{video}')}

    service = serve({"/list": listing(range(4, 8))})
    own = serve(framing("/list") | {"/list": listing(range(4))})
    hosted, host = serve(framing(service.origin + "/list")), service.origin.partition("//")[2]
    work.crawl(own, hosted)
    assert (found(work, own), work.report(own).more) == (names(range(4)), None)
    assert (service.hits, work.report(hosted).more) == ([], f"{Barrier.OUTSIDE}: {host}")
    work.crawl(hosted, allow=[host])
    assert (found(work, service), work.report(hosted).more) == (names(range(4, 8)), None)


@pytest.mark.slow
def test_a_refresh_drops_those_who_left_and_none_that_it_did_not_reach(browser, serve, work):
    members = list(range(8))
    builders = hiding.wordpress, hiding.wordpress, hiding.wordpress, hiding.observer
    sites = well, down, moved, scrolling = [serve(build(members)) for build in builders]
    work.crawl(*sites, render="auto")
    members.remove(5)
    work.crawl(scrolling, refresh=True, render="never")
    assert found(work, scrolling) == names(range(8))
    assert work.report(scrolling).more == Barrier.SCRIPT
    down.pages[AJAX] = Reply(status=503)
    del moved.pages[AJAX]
    summary = work.crawl(*sites, refresh=True, render="auto")
    assert [len(found(work, site)) for site in sites] == [7, 8, 8, 7]
    assert [work.report(site).more for site in sites] == [None, *[Barrier.FAILED] * 2, None]
    assert len(summary.unread_sites) == 2
    assert name(5) not in found(work, well)


@pytest.mark.slow
def test_clicks_count_as_pages_and_short_runs_end_with_every_member(browser, serve, work):
    site = serve(hiding.wordpress(list(range(12))))
    first = work.crawl(site, render="auto", max_pages=2, sitemaps=False)
    assert (first.outcome, site.paths.count(AJAX), len(work.names())) == ("page limit", 1, 8)
    assert work.report(site).more == Barrier.STOPPED
    work.crawl(site, render="auto", max_pages=2, sitemaps=False)
    assert work.names() == names(range(12))
    assert (work.report(site).queued, work.report(site).more) == (0, None)


@pytest.mark.parametrize("stated", [False, True])
def test_a_member_pushed_out_of_reach_is_never_gone(serve, work, stated):
    members = list(range(12))
    site = serve(hiding.wordpress(members, "" if stated else "Load more", total=stated))
    work.crawl(site)
    members.insert(0, 20)
    for _ in range(4):
        assert work.crawl(site, refresh=True).unread_sites
        work.sql("UPDATE sightings SET missed_since = missed_since - 30 * 86400")
    assert work.names() == names([0, 1, 2, 3, 20])


def test_the_terminal_says_that_there_is_more_and_how_to_get_it(serve, work, cli):
    site = serve(hiding.wordpress(list(range(24)), total=True))
    summary = cli("crawl", site.url, "--ontology", "transport", "--matcher", "fast", "--delay", "0")
    for output in (summary.stdout, cli("status").stdout):
        said = " ".join(output.split())
        assert "states a total of 24, and has more than the 4 found" in said
        assert "crawl again with --render auto" in said


def test_a_next_page_that_robots_forbids_is_reported(serve, work):
    robots = "User-agent: *\nDisallow: /2"
    site = serve({"/robots.txt": robots, "/": listing([0, 1, 2], next_url="/2")})
    work.crawl(site)
    assert (work.report(site).records, work.report(site).more) == (3, Barrier.ROBOTS)


def test_members_that_were_reached_another_way_raise_no_alarm(serve, work):
    pages = hiding.wordpress(list(range(8)), total=True)
    site = serve(pages | {"/all": listing(range(8))})
    work.crawl(site, site.url + "all")
    assert (work.report(site).records, work.report(site).more) == (8, None)


def test_each_choice_of_a_search_form_is_tried_once_under_robots(serve, work):
    order = (
        '<form action="/cart"><select name=n><option>1<option>2</select><button>Go</button></form>'
    )
    pages = hiding.search_form(list(range(9)), order) | {"/sitemap.xml": Reply(status=404)}
    site = serve(pages)
    partly = serve(pages | {"/robots.txt": "User-agent: *\nDisallow: /*trade=2"})
    closed = serve(pages | {"/robots.txt": "User-agent: *\nDisallow: /results"})
    work.crawl(site, partly, closed)
    assert found(work, site) == names(range(9))
    assert sorted(site.paths[1:]) == sorted(f"/results?trade={x}&sort=name" for x in ("", 1, 2, 3))
    assert (work.report(partly).records, work.report(partly).more) == (6, Barrier.ROBOTS)
    assert (closed.paths, work.report(closed).why_empty) == (["/"], "robots")
