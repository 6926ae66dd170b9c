import asyncio
import base64
import json
import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.server import Reply, redirect
from whodoes.fetch.addresses import AddressGuard
from whodoes.fetch.http import HttpFetcher
from whodoes.fetch.response import Cause, Response
from whodoes.fetch.robots import Robots, RobotsUnavailable, read_robots
from whodoes.fetch.settings import FetchSettings

ALL = "User-agent: *\n"
CLOSED = ALL + "Disallow: /\n"


def allows(text, path):
    return Robots(text).allows(f"http://a.test{path}")


def read(site, **settings):
    async def run():
        async with HttpFetcher(FetchSettings(**settings), [], AddressGuard([site.url])) as fetcher:
            return await read_robots(fetcher.fetch, site.origin)

    return asyncio.run(run())


def test_the_standard_cases(outside_data):
    async def verdict(case):
        async def fetch(request):
            return Response(request.url, 200, body=base64.b64decode(case["robotstxt_b64"]))

        return Robots(await read_robots(fetch, "http://a.test"), case["agent"]).allows(case["url"])

    cases = json.loads((outside_data / "robots" / "cases.json").read_bytes())
    standard = [case for case in cases if not case["google_specific"]]
    assert len(standard) == 124
    assert [case for case in standard if asyncio.run(verdict(case)) != case["allowed"]] == []


@pytest.mark.parametrize(
    ("text", "path", "allowed"),
    [
        ("", "/", True),
        (CLOSED, "/robots.txt", True),
        (ALL + "Disallow:\n", "/", True),
        (ALL + "Disallow: /*s=", "/?s=x", False),
        (ALL + "Disallow: /*?", "/list?", False),
        (ALL + "Disallow: *.pdf$", "/a.pdf", False),
        (ALL + "Disallow: /a\nAllow: /a", "/a", True),
        (ALL + "Allow: /\nDisallow: /a # private", "/a", False),
        ("User-agent: who\nDisallow: /", "/", True),
        ("User-agent: whodoes-news\nDisallow: /", "/", True),
        ("User-agent: WhoDoes/1.0\nDisallow: /", "/", False),
        (CLOSED + "User-agent: whodoes\nDisallow:", "/", True),
        ("User-agent: whodoes\nSitemap: /s.xml\nUser-agent: b\nDisallow: /", "/", False),
        (ALL + "Crawl-delay: 1\n\nUser-agent: b\nDisallow: /", "/", False),
        ("user agent : *\rdissallow /", "/", False),
        (ALL + "Disallow: /café", "/caf%c3%a9", False),
        (ALL + "Disallow: /~ann", "/%7Eann", False),
        (ALL + "Disallow: /%7eann", "/~ann", False),
        (ALL + "Disallow: /my files", "/my%20files", False),
        (ALL + "Disallow: /a%2A", "/a*", False),
        (ALL + "Disallow: /a%2A", "/ab", True),
        (ALL + "Disallow: /a/b", "/a%2Fb", True),
        (ALL + "Disallow: /a$b", "/a$b", False),
    ],
)
def test_rules(text, path, allowed):
    assert allows(text, path) == allowed


@given(st.text("ab*", max_size=6), st.booleans(), st.text("ab", max_size=7))
def test_patterns_match_as_the_equivalent_regular_expression(pattern, anchored, path):
    pattern += "$" * anchored
    matches = re.match(pattern.replace("*", ".*"), path)
    assert allows(f"{ALL}Disallow: /{pattern}", f"/{path}") == (not matches)


def test_a_pattern_made_for_backtracking_is_decided():
    assert allows(ALL + "Disallow: /" + "*a" * 500 + "*b$", "/" + "a" * 2000)


@given(st.text(), st.text())
def test_any_text_can_be_read(text, path):
    assert allows(f"{ALL}Disallow: {text}", f"/{path}") in (True, False)


@pytest.mark.parametrize(
    ("text", "delay"),
    [
        (ALL + "Crawl-delay: 5", 5),
        (ALL + "Crawl-delay: 0.5 seconds", 0.5),
        (ALL + "Crawl-delay: 9\nUser-agent: whodoes\nCrawl-delay: 2", 2),
        ("User-agent: b\nCrawl-delay: 9", None),
        (ALL + "Crawl-delay: -1\nCrawl-delay: inf", None),
    ],
)
def test_crawl_delay(text, delay):
    assert Robots(text).crawl_delay == delay


def test_sitemaps_belong_to_no_group():
    text = "Sitemap: http://a.test/1.xml\nUser-agent: b\nsitemap:http://a.test/2.xml\n"
    assert Robots(text).sitemaps == ("http://a.test/1.xml", "http://a.test/2.xml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_byte_order_mark_hides_no_rule(serve, encoding):
    assert read(serve({"/robots.txt": Reply(CLOSED.encode(encoding))})) == CLOSED


def test_a_rule_in_another_encoding_still_binds(serve):
    text = read(serve({"/robots.txt": Reply(f"{ALL}Disallow: /café".encode("latin-1"))}))
    assert not allows(text, "/caf%E9")


@pytest.mark.parametrize("status", [401, 403, 404, 410])
def test_a_client_error_means_no_rules(serve, status):
    assert read(serve({"/robots.txt": Reply(CLOSED, status)})) == ""


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_server_error_forbids_for_now(serve, status):
    with pytest.raises(RobotsUnavailable, match=str(status)) as raised:
        read(serve({"/robots.txt": Reply("", status)}))
    assert raised.value.cause is None


def test_a_timeout_forbids_for_now(serve):
    with pytest.raises(RobotsUnavailable, match="timed out") as raised:
        read(serve({"/robots.txt": lambda handler: time.sleep(1)}), timeout=0.1)
    assert raised.value.cause == Cause.TIMEOUT


@pytest.mark.parametrize(("redirects", "text"), [(5, CLOSED), (6, "")])
def test_five_redirects_are_followed_even_to_another_site(serve, redirects, text):
    other = serve({"/1": CLOSED} | {f"/{n}": redirect(f"/{n - 1}") for n in range(2, 7)})
    assert read(serve({"/robots.txt": redirect(f"{other.url}{redirects}")})) == text


def test_a_crawl_delay_does_not_end_a_group():
    rules = Robots("User-agent: *\nCrawl-delay: 1\nUser-agent: X\nCrawl-delay: 99\nDisallow: /")
    assert not rules.allows("http://a.test/page")
    assert rules.crawl_delay == 1
