"""Crawls that meet sessions, dead links, lifted bans, plain HTTP and sitemaps elsewhere."""

import ssl

import pytest
import trustme

from tests.support.directory import listing, page
from tests.support.named_hosts import requested, through
from tests.support.server import Reply
from whodoes import FetchSettings
from whodoes.errors import CrawlError


def sitemap(*urls, root="urlset"):
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    body = f'<?xml version="1.0"?><{root}>{entries}</{root}>'
    return Reply(body, headers={"Content-Type": "application/xml"})


@pytest.mark.parametrize("changes", [False, True])
def test_a_resumed_crawl_gets_its_session_back_and_stores_no_cookie(serve, work, changes):
    def numbered(handler):
        n = int(handler.path[1:] or 0)
        if n and f"token=opensesame{(n - 1) * changes}" not in handler.headers.get("Cookie", ""):
            return page("<p>Your session has expired.</p>")
        cookie = {"Set-Cookie": f"token=opensesame{n * changes}"} if changes or not n else {}
        return Reply(listing(range(4 * n, 4 * n + 4), [f"/{min(n + 1, 3)}"]), headers=cookie)

    site = serve(dict.fromkeys(["/", "/1", "/2", "/3"], numbered))
    work.crawl(site, max_pages=2)
    assert b"opensesame" not in work.stored_bytes()
    work.crawl(site)
    assert len(work.names()) == 16


@pytest.mark.slow
@pytest.mark.parametrize("good", [10, 30])
def test_links_that_drop_the_connection_do_not_end_a_healthy_host(serve, work, monkeypatch, good):
    monkeypatch.setattr("whodoes.crawl.rate_limit._MIN_SECONDS", 0.01)
    pages = {f"/a{n}": lambda handler: None for n in range(6)}
    pages |= {f"/b{n}": listing(range(3 * n, 3 * n + 3)) for n in range(1, good + 1)}
    site = serve({"/": listing([0, 1, 2], list(pages))} | pages)
    counts = work.crawl(site, strategy="breadth").counts
    assert (counts.records, counts.failures) == (3 + 3 * good, 6)
    assert not work.report(site).parked


def test_a_lifted_ban_is_seen_in_the_next_run(serve, work):
    site = serve({"/": listing([0, 1], ["/a", "/b"]), "/a": listing([2, 3]), "/b": listing([4, 5])})
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /"
    with pytest.raises(CrawlError, match="robots"):
        work.crawl(site)
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /a\nDisallow: /b"
    assert work.crawl(site).counts.records == 2
    del site.pages["/robots.txt"]
    assert work.crawl(site).counts.records == 4


def test_a_seed_with_no_scheme_is_read_over_http_and_refreshed(serve, work):
    web = serve({"http://old.example/": listing([0, 1])})  # it refuses CONNECT
    work.crawl("old.example", fetch=through(web))
    web.pages["http://old.example/"] = listing([0, 1, 2])
    work.crawl("https://old.example/", fetch=through(web), refresh=True)
    assert len(work.names()) == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seed", "headers"), [("https://old.example", {}), ("old.example", {"X-Key": "secret"})]
)
def test_http_is_not_tried_if_https_was_asked_for_or_with_headers(serve, work, seed, headers):
    web = serve({"http://old.example/": listing([0, 1])})
    with pytest.raises(CrawlError):
        work.crawl(seed, fetch=through(web, headers=headers))
    assert web.hits == []


def test_http_is_tried_after_plain_text_but_not_after_a_bad_certificate(serve, work):
    from whodoes.crawl.seeds import SchemeGuessed

    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    secure, plain = serve({"/": page()}, tls=tls), serve({"/": listing([0, 1])})
    guessed = SchemeGuessed(plain.url.replace("http", "https"))
    with pytest.MonkeyPatch.context() as patch:  # a typed IP address would get http:// at once
        patch.setattr("whodoes.crawl.seeds.parse_address", SchemeGuessed)
        with pytest.raises(CrawlError, match=r"^Cannot read https\S+ robots.txt: TLS failed"):
            work.crawl(secure.url)
        assert work.crawl(guessed, fetch=FetchSettings(timeout=2)).counts.records == 2


def test_a_sitemap_on_another_domain_is_read_for_the_pages_in_scope(serve, work):
    pages = {
        "http://x.example/": page(),
        "http://cdn.example/index.xml": sitemap("http://cdn.example/1.xml", root="sitemapindex"),
        "http://cdn.example/1.xml": sitemap("http://x.example/a", "http://cdn.example/b"),
        "http://x.example/a": listing([0, 1]),
    }
    web = serve(pages | {"http://x.example/robots.txt": "Sitemap: http://cdn.example/index.xml"})
    work.crawl("http://x.example/", fetch=through(web))
    assert requested(web) == [*pages]
    assert len(work.names()) == 2


@pytest.mark.parametrize("path", ["/sitemaps/companies.xml", "/sitemap.xml?page=2", "/feed.php"])
def test_a_seed_may_be_a_sitemap_of_any_name(serve, work, path):
    site = serve({"/a": listing([0, 1])})
    site.pages[path] = sitemap(site.url + "a")
    assert work.crawl(site.origin + path).counts.records == 2


@pytest.mark.parametrize("value", ["0; url=/a", "3,URL='/a'", "0;/a"])
@pytest.mark.parametrize("body", ["", "<p>One moment"])
@pytest.mark.sqlite
def test_the_refresh_header_is_a_redirect(serve, work, value, body):
    site = serve({"/": Reply(body, headers={"Refresh": value}), "/a": listing([0, 1])})
    assert work.crawl(site).counts.records == 2
    assert work.report(site).redirected == 1


@pytest.mark.sqlite
def test_a_page_that_leaves_when_its_session_ends_is_read(serve, work):
    index = Reply(page(links=["/a"]), headers={"Refresh": "1800; url=/timeout"})
    assert work.crawl(serve({"/": index, "/a": listing([0, 1])})).counts.records == 2
