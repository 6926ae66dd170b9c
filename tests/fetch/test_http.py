import asyncio
import gzip
import socket
import struct
import threading
import time
import tracemalloc
import zlib

import pytest

from tests.support.server import Reply, redirect
from whodoes import __version__
from whodoes.fetch.addresses import AddressGuard
from whodoes.fetch.body import MAX_BODY
from whodoes.fetch.http import HttpFetcher
from whodoes.fetch.response import Cause, Request
from whodoes.fetch.settings import FetchSettings

PAGE = b"<!doctype html><title>Hauliers</title>" + b"<p>Tippers for hire" * 300
OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


def raw(first, *later):
    def send(handler):
        handler.wfile.write(first)
        for data in later:
            time.sleep(0.05)
            handler.wfile.write(data)

    return send


def endless(head, chunk, pause=0.0):
    def send(handler):
        handler.wfile.write(head)
        while True:
            handler.wfile.write(chunk)
            time.sleep(pause)

    return send


def reset_half_way(handler):
    handler.wfile.write(OK + b"Content-Length: 999\r\n\r\n<p>half")
    time.sleep(0.5)
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    handler.rfile.close()
    handler.connection.close()


def test_a_page_comes_with_its_headers_and_the_crawler_names_itself(serve, fetch):
    site = serve({"/": Reply(PAGE, headers={"ETag": '"v1"'})})
    response = fetch(site.url, contact="mailto:me@example.org")
    assert (response.status, response.body, response.headers["etag"]) == (200, PAGE, '"v1"')
    assert site.hits[0].headers["User-Agent"] == f"whodoes/{__version__} (+mailto:me@example.org)"


@pytest.mark.parametrize("path", ["/a%2Fb/%7ec?x=%2b+y&z=[1]", "/list?", "//a;b=c", "/%E9?q=100%"])
def test_the_url_is_sent_as_given(serve, fetch, path):
    site = serve({"*": lambda handler: handler.requestline})
    assert fetch(site.origin + path).body == f"GET {path} HTTP/1.1".encode()


def test_a_redirect_is_returned_and_not_followed(serve, fetch):
    site = serve({"/": redirect("/caf\xe9 bar")})
    assert fetch(site.url).headers["location"] == "/caf%E9%20bar"
    assert site.paths == ["/"]


def test_a_conditional_request(serve, fetch):
    site = serve({"/": Reply(status=304)})
    date = "Mon, 01 Jan 2024 00:00:00 GMT"
    assert fetch(Request(site.url, etag='"v1"', last_modified=date)).status == 304
    sent = site.hits[0].headers
    assert (sent["If-None-Match"], sent["If-Modified-Since"]) == ('"v1"', date)


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        ("gzip", gzip.compress(PAGE)),
        ("x-gzip", gzip.compress(PAGE[:99]) + gzip.compress(PAGE[99:]) + b"\n"),
        ("deflate", zlib.compress(PAGE)),
        ("deflate", zlib.compress(PAGE, wbits=-15)),
        ("gzip", PAGE),
        ("UTF-8", PAGE),
    ],
    ids=["gzip", "two members", "zlib", "bare deflate", "not packed after all", "a charset"],
)
def test_bodies_are_inflated(serve, fetch, coding, body):
    site = serve({"/": Reply(body, headers={"Content-Encoding": coding})})
    assert fetch(site.url).body == PAGE


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (raw(OK + b"Content-Length: 999\r\n\r\n<p>half"), Cause.TRUNCATED),
        (raw(OK + b"Transfer-Encoding: chunked\r\n\r\n3\r\n<p>\r\n"), Cause.TRUNCATED),
        (raw(OK + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(PAGE)[:50]), Cause.TRUNCATED),
        (raw(OK + b"Content-Encoding: gzip\r\n\r\n\x1f\x8b" + b"junk" * 9), Cause.MALFORMED),
        (raw(OK + b"Content-Encoding: compress\r\n\r\njunk"), Cause.MALFORMED),
        (reset_half_way, Cause.TRUNCATED),
        (raw(OK + b"Content-Length: 3\r\nContent-Length: 4\r\n\r\n<p>a"), Cause.MALFORMED),
        (endless(OK + b"X-Long: ", b"x" * 9999), Cause.MALFORMED),
        (raw(PAGE), Cause.MALFORMED),
        (Reply("<p>half", 206), Cause.TRUNCATED),
        (raw(b"SSH-2.0-OpenSSH\r\n\r\n"), Cause.MALFORMED),
        (endless(OK, b"X-More: headers\r\n"), Cause.MALFORMED),
        (raw(b""), Cause.CONNECTION),
        (raw(OK + b"Content-Length: 99999999999\r\n\r\n"), Cause.TOO_LARGE),
        (endless(OK + b"\r\n", b"<p>more" * 9999), Cause.TOO_LARGE),
    ],
)
def test_a_fault_is_named_and_not_retried(serve, fetch, reply, cause):
    site = serve({"/": reply})
    assert fetch(site.url, timeout=5).cause == cause
    assert site.paths == ["/"]


def test_a_broken_chunk_is_malformed(serve, fetch):
    site = serve({"/": raw(OK + b"Transfer-Encoding: chunked\r\n\r\n3\r\n<p>\r\n", b"?!")})
    assert fetch(site.url).cause == Cause.MALFORMED


SLOPPY = {
    "bare line feeds": b"HTTP/1.1 200 OK\nContent-Type: text/html\n\n<p>Hi",
    "empty lines first": b"\r\n\r\n" + OK + b"\r\n<p>Hi",
    "early hints": b"HTTP/1.1 103 Hints\r\nLink: </a>\r\n\r\n" + OK + b"\r\n<p>Hi",
    "a folded line": OK + b"X-A: b\r\n\tc\x01\r\n\r\n<p>Hi",
    "a long line": OK + b"Content-Security-Policy: " + b"a" * 60_000 + b"\r\n\r\n<p>Hi",
    "many lines": OK + b"X-A: b\r\n" * 200 + b"\r\n<p>Hi",
}


@pytest.mark.parametrize("fault", SLOPPY)
def test_an_unusual_response_is_read(serve, fetch_all, fault):
    whole, middle = SLOPPY[fault], SLOPPY[fault].index(b"\n<p>")
    site = serve({"/": raw(whole), "/parts": raw(whole[:3], whole[3:middle], whole[middle:])})
    answers = fetch_all(site.url, site.url + "parts")
    assert [getattr(answer, "body", answer) for answer in answers] == [b"<p>Hi", b"<p>Hi"]


@pytest.mark.parametrize("head", [OK + b"\r\n", OK + b"X-Slow: "])
def test_the_time_limit_covers_the_whole_request(serve, fetch, head):
    site = serve({"/": endless(head, b"x", pause=0.02)})
    assert fetch(site.url, timeout=0.3).cause == Cause.TIMEOUT


def test_a_gigabyte_of_gzip_is_refused_in_flat_memory(serve, fetch):
    packer = zlib.compressobj(wbits=31)
    first, more = (packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    site = serve({"/": Reply(first + more * 1023, headers={"Content-Encoding": "gzip"})})
    tracemalloc.start()
    try:
        assert fetch(site.url).cause == Cause.TOO_LARGE
        assert tracemalloc.get_traced_memory()[1] < 40 * 2**20
    finally:
        tracemalloc.stop()


def test_the_size_limit_is_exact_and_a_sitemap_may_be_larger(serve, fetch_all):
    packed = {"Content-Encoding": "gzip"}
    site = serve({f"/{n}": Reply(gzip.compress(bytes(MAX_BODY + n)), 200, packed) for n in (0, 1)})
    fits, over = site.url + "0", site.url + "1"
    page, refusal, sitemap = fetch_all(fits, over, Request(over, "sitemap"))
    assert (len(page.body), len(sitemap.body)) == (MAX_BODY, MAX_BODY + 1)
    assert refusal.cause == Cause.TOO_LARGE


@pytest.mark.parametrize(
    "start",
    [
        b"Content-Type: application/pdf\r\n\r\n",
        b"Content-Type: application/json\r\n\r\n",
        b"Content-Type: application/octet-stream\r\n\r\nPK\x03\x04\0",
        b"Content-Type: text/xml\r\n\r\n<?xml version='1.0'?><rss><title>News</title>",
        b"\r\n%PDF-1.7 <a>",
    ],
)
def test_what_is_not_a_page_is_not_downloaded(serve, fetch, start):
    site = serve({"/": endless(b"HTTP/1.1 200 OK\r\n" + start, b"x" * 4096, pause=0.05)})
    assert fetch(site.url).cause == Cause.NOT_A_PAGE


@pytest.mark.parametrize(
    ("header", "body"),
    [
        (b"", b"<p>Tippers"),
        (b"", "<html><p>Tippers".encode("utf-16")),
        (b"Content-Type: text/plain\r\n", PAGE),
        (b"Content-Type: TEXT/HTML;charset=gbk\r\n", b"Tippers"),
    ],
)
def test_a_page_is_recognised_without_a_proper_type(serve, fetch, header, body):
    site = serve({"/": raw(b"HTTP/1.0 200 OK\r\n" + header + b"\r\n" + body)})
    assert fetch(site.url).body == body


@pytest.mark.parametrize("pause", [0, 0.1])
def test_the_status_of_an_error_survives_an_endless_body(serve, fetch, pause):
    head = b"HTTP/1.1 429 Slow down\r\nRetry-After: 7\r\n\r\n"
    response = fetch(serve({"/": endless(head, b"wait " * 99, pause)}).url, timeout=0.8)
    assert (response.status, response.headers["retry-after"]) == (429, "7")
    assert 0 < len(response.body) <= 64 * 1024


def test_robots_txt_is_cut_after_the_last_whole_line_within_500_kib(serve, fetch):
    line = b"Allow: /abcdefghijklm\n"
    site = serve({"/": endless(b"HTTP/1.1 200 OK\r\n\r\n", line * 999)})
    assert fetch(Request(site.url, "robots")).body == line * (500 * 1024 // len(line))


def test_an_unknown_host_and_a_closed_port(fetch):
    assert fetch("http://nowhere.test/").cause == Cause.DNS
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
    assert fetch(f"http://127.0.0.1:{port}/").cause == Cause.CONNECTION


def test_a_connection_that_went_stale_is_replaced(serve, fetch_all):
    replies = iter(["<p>one", None, "<p>two"])
    site = serve({"/": lambda handler: next(replies)})
    assert [response.body for response in fetch_all(site.url, site.url)] == [b"<p>one", b"<p>two"]


def test_hundreds_of_hosts_do_not_queue_for_connections():
    hosts = 500
    everyone_is_here = asyncio.Barrier(hosts)

    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        await everyone_is_here.wait()
        writer.write(OK + b"\r\n<p>Hello")
        writer.close()

    async def loopback(host):
        return ["127.0.0.1"]

    async def crawl():
        guard = AddressGuard([], ["127.0.0.1"], loopback)
        async with (
            await asyncio.start_server(answer, "127.0.0.1", backlog=hosts) as server,
            HttpFetcher(FetchSettings(), [], guard) as fetcher,
        ):
            port = server.sockets[0].getsockname()[1]
            requests = (Request(f"http://host{n}.test:{port}/") for n in range(hosts))
            return await asyncio.gather(*map(fetcher.fetch, requests))

    assert {response.body for response in asyncio.run(crawl())} == {b"<p>Hello"}


def test_a_script_may_post(fetch):
    def echo(listener):
        with listener, listener.accept()[0] as peer:
            received = b""
            while not received.endswith(b"page=2"):
                received += peer.recv(4096)
            peer.sendall(OK + b"\r\n" + received)

    listener = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/api"
    threading.Thread(target=echo, args=(listener,), daemon=True).start()
    sent = fetch(Request(url, "resource", method="POST", headers={"x-key": "k"}, body=b"page=2"))
    assert sent.body.startswith(b"POST /api ")
    assert b"X-Key: k\r\n" in sent.body
