import asyncio
import gzip
import subprocess
import sys

import pytest
from warcio.archiveiterator import ArchiveIterator

from tests.support.server import Reply, redirect
from whodoes.errors import FileError
from whodoes.fetch.addresses import AddressGuard
from whodoes.fetch.http import HttpFetcher
from whodoes.fetch.response import Cause, FetchError, Request, Response
from whodoes.fetch.settings import FetchSettings
from whodoes.fetch.warc import ArchivingFetcher, ReplayFetcher, read_warc

A = "http://a.test/"
both_kinds = pytest.mark.parametrize("name", ["crawl.warc", "crawl.warc.gz"])


class Echo:
    async def fetch(self, request):
        body = request.body or request.url.encode()
        return Response(request.url, 200, {"content-type": "text/html"}, body)


def archive(path, *requests):
    async def run():
        async with ArchivingFetcher(Echo(), path) as fetcher:
            for request in requests:
                await fetcher.fetch(Request(request) if isinstance(request, str) else request)

    asyncio.run(run())


def replay(path, request):
    async def run():
        async with ReplayFetcher([path]) as fetcher:
            return await fetcher.fetch(Request(request) if isinstance(request, str) else request)

    try:
        return asyncio.run(run())
    except FetchError as error:
        return error.cause


def checked_urls(path):
    """Read with another implementation, which verifies the digests."""
    with path.open("rb") as file:
        records = ArchiveIterator(file, check_digests="raise")
        urls = [record.rec_headers["WARC-Target-URI"] for record in records]
        assert records.err_count == 0
    return [url for url in urls if url]


def record(url, block, kind="response", fields=""):
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\n{fields}"
    return f"{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def http(body, status=200, headers=""):
    return f"HTTP/1.1 {status} X\r\nContent-Type: text/html\r\n{headers}\r\n".encode() + body


@both_kinds
def test_a_crawl_is_archived_without_secrets_and_replayed(serve, tmp_path, name):
    headers = {"Content-Encoding": "gzip", "Set-Cookie": "id=hush", "X-Town": "K\xf6ln"}
    site = serve({"/": Reply(gzip.compress(b"<p>Hi"), headers=headers), "/old": redirect("/")})
    urls, path = [site.url, site.url + "old", site.url + "gone"], tmp_path / name

    async def crawl():
        settings = FetchSettings(headers={"X-Key": "hush"})
        async with (
            HttpFetcher(settings, urls, AddressGuard(urls)) as live,
            ArchivingFetcher(live, path) as fetcher,
        ):
            return [await fetcher.fetch(Request(url)) for url in urls]

    for live in asyncio.run(crawl()):
        again = replay(path, live.url)
        assert (again.status, again.body) == (live.status, live.body)
        assert again.headers.get("location") == live.headers.get("location")
    assert checked_urls(path) == urls == [response.url for _, response in read_warc(path)]
    assert b"hush" not in (gzip.decompress if name.endswith("gz") else bytes)(path.read_bytes())
    check = "from warcio.cli import main; main()"
    subprocess.run([sys.executable, "-c", check, "check", path], check=True)


def test_what_is_missing(tmp_path):
    archive(path := tmp_path / "a.warc", A)
    assert replay(path, Request(A + "robots.txt", "robots")).status == 404
    assert replay(path, A + "other") == Cause.NOT_ARCHIVED


def test_posts_are_told_apart_by_their_bodies(tmp_path):
    posts = [Request(A, "resource", method="POST", body=body) for body in (b"p=1", b"p=2")]
    archive(path := tmp_path / "a.warc", A, *posts)
    assert [replay(path, request).body for request in (A, *posts)] == [A.encode(), b"p=1", b"p=2"]


@both_kinds
def test_a_run_resumes_after_a_kill_at_any_byte(tmp_path, name):
    archive(path := tmp_path / name, A + "1")
    first = path.stat().st_size
    archive(path, A + "2")
    whole = path.read_bytes()
    for size in {*range(0, len(whole), 23), 1, *range(first - 9, first + 12), len(whole) - 1}:
        path.write_bytes(whole[:size])
        archive(path, A + "3")
        assert checked_urls(path) == [A + "1"] * (size >= first) + [A + "3"], size


@pytest.mark.parametrize("content", [b"my notes", b"W", gzip.compress(b"my notes\n", mtime=0)])
def test_another_kind_of_file_is_left_alone(tmp_path, content):
    (path := tmp_path / "notes").write_bytes(content + b"ork\n" * (content == b"W"))
    before = path.read_bytes()
    with pytest.raises(FileError, match="not a WARC"):
        archive(path, A)
    with pytest.raises(FileError, match="not a WARC"):
        list(read_warc(path))
    assert path.read_bytes() == before


def test_two_crawls_cannot_write_one_archive(tmp_path):
    async def run():
        path = tmp_path / "a.warc"
        async with ArchivingFetcher(Echo(), path), ArchivingFetcher(Echo(), path):
            pass

    with pytest.raises(FileError, match="Another crawl"):
        asyncio.run(run())
    assert [path.name for path in tmp_path.iterdir()] == ["a.warc"]


@pytest.mark.skipif(sys.platform == "win32", reason="has no limit on file size to set")
@pytest.mark.sqlite
def test_a_full_disk_leaves_whole_records(tmp_path):
    import resource

    path, before = tmp_path / "a.warc", resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, before[1]))
    try:
        with pytest.raises(FileError, match="Cannot write"):
            archive(path, A, Request(A + "big", body=bytes(2**20)))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert checked_urls(path) == [A]


@pytest.mark.parametrize(
    "pack",
    [b"".join, lambda r: b"".join(map(gzip.compress, r)), lambda r: gzip.compress(b"".join(r))],
    ids=["plain", "packed by record", "packed as a whole"],
)
def test_other_tools_archives(tmp_path, pack):
    packed = gzip.compress(b"<p>wire")
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    codings = "Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n"
    digest = "WARC-Payload-Digest: sha1:ABC\r\n"
    records = [
        record("dns:a.test", b"a.test. IN A"),
        record(A + "wire", b"GET /wire HTTP/1.1\r\n\r\n", "request"),
        record(f"<{A}wire>", http(chunked, headers=codings), fields=digest),
        record(A + "same", http(b""), "revisit", digest),
        record(f"\r\n {A}bare", b"<p>bare", "resource", "Content-Type: text/html\r\n"),
        record(A + "joined", http(b"<p>joined", headers="Transfer-Encoding: chunked\r\n")),
        *(record(A, http(b"<p>%d" % n, status)) for n, status in enumerate([200, 200, 304, 503])),
    ]
    (path := tmp_path / "theirs").write_bytes(pack(records))
    bodies = [replay(path, A + name).body for name in ("wire", "same", "bare", "joined", "")]
    assert bodies == [b"<p>wire", b"<p>wire", b"<p>bare", b"<p>joined", b"<p>1"]


def test_bad_records_are_skipped_and_a_torn_end_is_reported(tmp_path, caplog):
    bomb = gzip.compress(bytes(2**20)) * 20
    records = [
        record(A + "bomb", http(bomb, headers="Content-Encoding: gzip\r\n")),
        record(A + "big", http(b"x" * 12 * 2**20)),
        record(A + "short", http(b"<p>", headers="Content-Length: 99\r\n")),
        record(A + "cut", http(b"<p>"), fields="WARC-Truncated: time\r\n"),
        record(A + "part", http(b"<p>"), fields="WARC-Segment-Number: 1\r\n"),
        record(A + "chunk", http(b"3\r\n<p>\r\n", headers="Transfer-Encoding: chunked\r\n")),
        record(A + "logo", b"HTTP/1.1 200 OK\r\nContent-Type: image/png\r\n\r\nPNG"),
        record(A + "good", http(b"<p>")),
        record(A + "torn", http(b"<p>a long page"))[:-9],
    ]
    (path := tmp_path / "a.warc").write_bytes(b"".join(records))
    assert [response.url for _, response in read_warc(path)] == [A + "good"]
    assert (caplog.text.count("too large"), caplog.text.count("cut short")) == (2, 4)
    assert "ends in the middle of a record" in caplog.text
