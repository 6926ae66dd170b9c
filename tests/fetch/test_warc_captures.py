"""Which capture of a URL counts, in archives that other tools wrote."""

import gzip
import zipfile

import brotli
import pytest
import zstandard

from tests.fetch.test_warc import A, replay
from whodoes.extract import find_reader, is_worth_downloading
from whodoes.fetch.response import Cause
from whodoes.fetch.saved import read_saved_by_file

NEW, OLD = b"<html><p>new", b"<html><p>old"


def record(kind, day, block, url=A, **fields):
    fields |= {"Type": kind, "Target_URI": url, "Date": f"2026-01-{day:02}T00:00:00Z"}
    head = "".join(f"WARC-{key.replace('_', '-')}: {value}\r\n" for key, value in fields.items())
    return f"WARC/1.1\r\n{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def answer(day, body, coding="identity", kind="response", **fields):
    head = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: {coding}\r\n\r\n"
    return record(kind, day, head.encode() + body, **fields)


def post(**fields):
    return record("request", 2, b"POST / HTTP/1.1\r\n\r\n", **fields)


def imported(*paths):
    return [page.body for _, page in read_saved_by_file(paths, find_reader, is_worth_downloading)]


CASES = {
    "out of order": [answer(2, NEW), answer(1, OLD)],
    "revisit by digest": [
        answer(1, NEW, Payload_Digest="sha1:N"),
        answer(2, OLD),
        answer(3, b"", kind="revisit", Payload_Digest="sha1:N"),
    ],
    "revisit by date": [
        answer(3, b"", kind="revisit", Refers_To_Date="2026-01-01T00:00:00Z"),
        answer(1, NEW),
        answer(2, OLD),
    ],
    "post after": [answer(1, NEW), answer(2, OLD, Record_ID="<a>"), post(Concurrent_To="<a>")],
    "post before": [answer(1, NEW), post(Record_ID="<a>"), answer(2, OLD, Concurrent_To="<a>")],
    "post unlinked": [answer(1, NEW), post(), answer(2, OLD)],
    "br": [answer(1, brotli.compress(NEW), "br")],
    "zstd": [answer(1, zstandard.compress(NEW[:5]) + zstandard.compress(NEW[5:]), "zstd")],
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("name", ["a.warc", "a.wacz"])
def test_the_latest_get_counts(tmp_path, case, name):
    path = tmp_path / name
    if name == "a.warc":
        path.write_bytes(b"".join(CASES[case]))
    else:
        with zipfile.ZipFile(path, "w") as wacz:
            wacz.writestr("archive/data.warc.gz", b"".join(map(gzip.compress, CASES[case])))
    assert replay(path, A).body == NEW
    assert imported(path) == [NEW]


def test_the_latest_capture_may_be_in_an_earlier_file(tmp_path):
    (tmp_path / "a.warc").write_bytes(answer(2, NEW))
    (tmp_path / "b.warc").write_bytes(answer(1, OLD))
    assert imported(tmp_path) == [NEW]


@pytest.mark.parametrize(
    ("coding", "pack"),
    [("br", lambda data: brotli.compress(data, quality=1)), ("zstd", zstandard.compress)],
)
def test_a_packed_body_that_is_huge_or_cut_is_refused(tmp_path, coding, pack):
    path = tmp_path / "a.warc"
    path.write_bytes(answer(1, pack(b" " * 30_000_000), coding))
    assert replay(path, A) == Cause.TOO_LARGE
    path.write_bytes(answer(1, pack(NEW * 50)[:-3], coding))
    assert replay(path, A) == Cause.TRUNCATED
