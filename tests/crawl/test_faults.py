import gzip
import socket
import time

import pytest

from tests.support.directory import card, listing, name, page
from tests.support.server import Reply
from whodoes import Classification, FetchSettings, catalog_status
from whodoes.errors import CrawlError

pytestmark = pytest.mark.slow

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


def endless(handler):
    handler.wfile.write(HEAD + b"\r\n")
    for _ in range(2000):
        handler.wfile.write(b"<p>" * 20_000)


def drip(handler):
    handler.wfile.write(HEAD + b"\r\n")
    for _ in range(100):
        handler.wfile.write(b"x")
        time.sleep(0.1)


def cut_short(handler):
    handler.wfile.write(HEAD + b"Content-Length: 99999\r\n\r\n" + listing([8, 9]).encode())


def bomb(handler):
    return Reply(gzip.compress(b" " * 30_000_000, 1), headers={"Content-Encoding": "gzip"})


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (endless, "too large"),
        (bomb, "too large"),
        (drip, "timed out"),
        (cut_short, "body cut short"),
        (Reply(b"%PDF-1.4", headers={"Content-Type": "application/pdf"}), "not a page"),
        (Reply(status=404), "HTTP 404"),
        (Reply(status=302), "HTTP 302 without a usable target"),
    ],
)
def test_one_bad_page_is_recorded_and_the_crawl_goes_on(serve, work, reply, cause):
    site = serve({"/": page(links=["/bad", "/good"]), "/bad": reply, "/good": listing([0, 1])})
    work.crawl(site, fetch=FetchSettings(timeout=1 if reply is drip else 30))
    assert work.report(site).failed == {cause: 1}
    assert work.names() == [name(0), name(1)]


@pytest.mark.parametrize(
    ("encoding", "declared", "text"),
    [
        ("utf-8-sig", "text/html; charset=windows-1251", "Грузовые перевозки"),
        ("gbk", "text/html", "上海市冷链物流运输有限公司，提供全国冷藏货物运输和仓储服务"),
        ("cp1252", "text/html; charset=iso-8859-1", "Déménagements à Genève"),
    ],
)
def test_text_is_decoded_as_a_browser_would(serve, work, encoding, declared, text):
    body = listing([card(0, text), card(1, text + ".")]).encode(encoding)
    work.crawl(serve({"/": Reply(body, headers={"Content-Type": declared})}))
    assert work.record(name(0))["description"] == text


def test_bytes_that_no_database_likes_do_not_stop_a_crawl(serve, work):
    data = (
        '{"@type": "LocalBusiness", "name": "Odd \\ud800\\u0000 Ltd", "telephone": "0255500001"};'
    )
    odd = page(f'<script type="application/ld+json">{data}</script><h1>Odd Ltd</h1>')
    junk = Reply(b"<html>" + bytes(range(256)) * 50, headers={"ETag": '"\xff"'})
    site = serve({"/": page(links=["/odd", "/junk", "/ok"]), "/odd": odd, "/junk": junk})
    site.pages["/ok"] = listing([0, 1])
    assert work.crawl(site).counts.pages == 4
    assert {name(0), name(1)} <= set(work.names())


@pytest.fixture
def dead_url():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}/"


def test_an_unreachable_seed_is_reported_and_recorded(serve, work, dead_url, caplog):
    work.crawl(dead_url, serve({"/": listing([0, 1])}))
    assert f"Cannot read {dead_url}: robots.txt: connection failed" in caplog.text
    assert [site.why_empty for site in catalog_status(work.db).sites] == [None, "unreachable"]


def test_a_crawl_fails_when_no_seed_can_be_read_and_tries_them_again(serve, work):
    site = serve({})
    with pytest.raises(CrawlError, match="HTTP 404"):
        work.crawl(site)
    site.pages["/"] = listing([0, 1])
    assert work.crawl(site).counts.records == 2


@pytest.mark.parametrize(
    ("pages", "why"),
    [
        ({"/": page("<p>Welcome to our village.</p>")}, "nothing recognised"),
        ({"/": page(links=["/a"]), "/a": Reply(status=403)}, "blocked"),
        (
            {"/": '<title>Members</title><div id="root"></div><script src="/app.js"></script>'},
            "needs a browser",
        ),
        (
            {
                "/": page(
                    '<h1>Find a member</h1><form action="/results"><input name="name">'
                    '<select name="trade"><option>Any</select><button>Search</button></form>'
                )
            },
            "behind a search form",
        ),
    ],
)
def test_a_site_without_records_says_why(serve, work, pages, why):
    site = serve(pages)
    work.crawl(site)
    assert work.report(site).why_empty == why


def test_the_size_that_a_directory_states_stands_beside_what_was_found(serve, work):
    site = serve(
        {"/": listing([0, 1, 2]).replace("</h1>", "</h1><p>Showing 1-3 of 120 results</p>")}
    )
    work.crawl(site)
    assert (work.report(site).records, work.report(site).stated_total) == (3, 120)


def test_a_library_that_panics_on_one_page_costs_only_that_page(serve, work):
    class Panic(BaseException):
        pass

    class Panicking:
        name = "fast"  # so that it runs on each page as it comes

        def classify(self, records, top=5):
            if any(record.name == name(2) for record in records):
                raise Panic
            return [Classification((), ()) for _ in records]

    site = serve({"/": listing([0, 1], ["/bad"]), "/bad": listing([2, 3])})
    work.crawl(site, matcher=Panicking())
    assert work.names() == sorted([name(0), name(1)])
    assert work.report(site).failed == {"unreadable page": 1}
