import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.directory import PLUMBING, card, listing, name, page
from tests.support.server import Reply, redirect
from whodoes import FetchSettings
from whodoes.crawl.normalise import clean, url_key
from whodoes.crawl.scope import Pattern
from whodoes.errors import CrawlError
from whodoes.urls import resolve


def meta_refresh(url):
    return page(head=f'<meta http-equiv="refresh" content="0; url={url}">')


def test_another_port_of_an_address_is_another_site(serve, work):
    other = serve({"/": page()})
    work.crawl(serve({"/": page(links=[other.url])}))
    assert other.hits == []


@pytest.mark.parametrize("send", [redirect, meta_refresh])
def test_a_redirect_out_of_bounds_or_against_robots_is_not_followed(serve, work, send):
    other = serve({"/": page()})
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/": page(links=["/out", "/in", "/moved"]),
            "/out": send(other.url),
            "/in": send("/private"),
            "/moved": send("/new"),
            "/new": listing([0, 1]),
        }
    )
    work.crawl(site)
    assert other.hits == []
    assert sorted(site.paths) == ["/", "/in", "/moved", "/new", "/out"]
    assert work.report(site).refused == {
        "forbidden by robots.txt": 1,
        "redirect outside the boundary": 1,
    }
    assert work.record(name(0))["url"] == site.url + "new"


def test_a_seed_that_redirects_moves_its_boundary_also_when_resumed(serve, work):
    old = serve({"/stay": page()})
    new = serve({"/": page(links=["/a", "/b", old.url + "stay"]), "*": page()})
    old.pages["/"] = redirect(new.url, 301)
    work.crawl(old, max_pages=3)
    work.crawl(old)
    assert [hit.path for hit in old.hits] == ["/robots.txt", "/"]
    assert new.paths == ["/", "/a", "/b"]


def test_a_seed_cannot_lead_to_a_private_address_that_was_not_given(serve, work):
    inside = serve({"/": listing([0, 1])}, host="127.0.0.2")
    site = serve({"/": redirect(inside.url)})
    with pytest.raises(CrawlError, match="private address"):
        work.crawl(site)
    assert inside.hits == []
    assert work.crawl(site, allow=("127.0.0.2",)).counts.records == 2


def test_secrets_stay_with_the_seed_and_out_of_the_catalog(serve, work, caplog):
    other = serve({"/": page(links=["/a"]), "/a": page()})
    site = serve({"/": redirect(other.url)})
    seed = site.url.replace("//", "//reader:hunter2@")
    work.crawl(seed, fetch=FetchSettings(headers={"X-Key": "open-sesame"}))
    assert site.hits[-1].headers["X-Key"] == "open-sesame"
    assert site.hits[-1].headers["Authorization"].startswith("Basic ")
    assert other.paths == ["/", "/a"]
    assert not any("X-Key" in hit.headers or "Authorization" in hit.headers for hit in other.hits)
    kept = work.stored_bytes() + caplog.text.encode()
    assert b"hunter2" not in kept
    assert b"open-sesame" not in kept


def test_allow_widens_the_boundary_even_after_the_links_were_seen(serve, work):
    other = serve({"/members/a": page(links=["/members/b", "/shop"]), "*": page()})
    site = serve({"/": page(links=[other.url + "members/a"])})
    work.crawl(site)
    work.crawl(site, allow=(other.url + "members/",))
    assert other.paths == ["/members/a", "/members/b"]


def test_the_longer_pattern_wins_and_a_lifted_ban_frees_its_pages(serve, work):
    site = serve({"/": page(links=["/members/a", "/members/b?sort=up", "/news"]), "*": page()})
    work.crawl(site, deny=("*", "/members/*sort="), allow=("/members/",))
    assert site.paths == ["/", "/members/a"]
    work.crawl(site)
    assert len(site.paths) == 4


@pytest.mark.parametrize(
    ("pattern", "url", "matches", "by_host"),
    [
        ("example.com", "https://www.example.com/a", True, True),
        ("*.Example.com", "https://a.example.com:8443/", True, True),
        ("example.com", "https://badexample.com/", False, False),
        ("example.com", "https://example.com.evil.test/", False, False),
        ("example.com", "https://evil.test/?from=example.com", True, False),
        ("example.com/shop", "http://example.com/shop/1", True, True),
        ("example.com/shop", "http://example.com/news", False, False),
        ("bücher.example", "https://xn--bcher-kva.example/", True, True),
        ("/shop", "http://example.com/a/shop", False, False),
        ("shop", "http://example.com/a/shop", True, False),
        ("*.php$", "http://example.com/a.php?x", False, False),
        ("10.0.0.0/8", "http://10.1.2.3:81/", True, True),
        ("10.0.0.0/8", "http://11.1.2.3/", False, False),
        ("::1", "http://[::1]:81/", True, True),
    ],
)
def test_patterns(pattern, url, matches, by_host):
    assert Pattern(pattern).matches(url) == matches
    assert Pattern(pattern).matches_host_and_path(url) == by_host


@given(st.text(alphabet="ab/?&=;%41@#.(S) é", max_size=30))
def test_cleaning_a_url_keeps_its_identity_and_needs_no_second_pass(tail):
    url = resolve("http://user@example.com/", f"/x{tail}")
    assert clean(clean(url)) == clean(url)
    assert url_key(clean(url)) == url_key(url)
    assert clean(url).startswith("http://example.com/")


def test_only_matched_providers_are_visited_and_only_for_a_few_pages(serve, work):
    links = [*(f"/blog/{number}" for number in range(10)), "/services"]
    links += [*(f"/services/{number}" for number in range(5)), "/contact"]
    carrier, plumber = (serve({"/": page("Welcome", links), "*": page()}) for _ in range(2))
    cards = [card(0, website=carrier.url), card(1, PLUMBING, website=plumber.url), 2]
    site = serve({"/": listing(cards)})
    assert work.crawl(site, visit_providers=True).outcome == "finished"
    work.crawl(site, visit_providers=True)
    assert carrier.paths[:3] == ["/", "/contact", "/services"]
    assert len(carrier.paths) == 5
    assert plumber.hits == []


def test_copies_of_a_page_are_counted_and_give_no_second_record(serve, work):
    canonical = '<link rel="canonical" href="/">'
    site = serve({"/print": listing([0, 1], head=canonical), "/2": listing([2, 3], head=canonical)})
    site.pages["/"] = site.pages["/index.html"] = listing([0, 1], ["/index.html", "/print", "/2"])
    work.crawl(site)
    assert work.names() == sorted(map(name, range(4)))
    assert work.report(site).duplicates == 2


def test_a_canonical_link_out_of_bounds_is_ignored(serve, work):
    other = serve({"/": listing([0, 1])})
    site = serve({"/": listing([0, 1], head=f'<link rel="canonical" href="{other.url}">')})
    work.crawl(site)
    assert other.hits == []
    assert (work.report(site).records, work.report(site).duplicates) == (2, 0)


def test_a_redirect_loop_fails_and_a_cookie_check_passes(serve, work):
    def gate(handler):
        if "seen=1" in handler.headers.get("Cookie", ""):
            return listing([0, 1])
        return Reply(status=302, headers={"Location": "/gate", "Set-Cookie": "seen=1"})

    loop = {"/a": redirect("/b"), "/b": redirect("/a")}
    site = serve({"/": page(links=["/a", "/gate"]), "/gate": gate} | loop)
    assert work.crawl(site).counts.records == 2
    assert work.report(site).failed == {"too many redirects": 1}
    assert site.paths.count("/a") + site.paths.count("/b") == 11
