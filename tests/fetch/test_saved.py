import gzip
import plistlib

import pytest

from whodoes.cli.extract import saved_file
from whodoes.errors import FileError
from whodoes.extract import find_reader, is_worth_downloading
from whodoes.fetch import saved

URL = "https://a.test/list?page=2"
MHTML = f"""From: <Saved by Blink>
Snapshot-Content-Location: {URL}
MIME-Version: 1.0
Content-Type: multipart/related;
\ttype="text/html";
\tboundary="--cut--"

----cut--
Content-Type: text/html; charset=utf-8
Content-Transfer-Encoding: quoted-printable
Content-Location: {URL}

<html><p class=3D"a">Caf=C3=A9 sup=
plies
----cut--
Content-Type: text/html
Content-Location: https://ads.test/frame

<html><p>Advertisement
----cut----
"""


def read_saved(paths):
    return (page for _, page in saved.read_saved_by_file(paths, find_reader, is_worth_downloading))


@pytest.mark.parametrize(
    "head",
    [
        f"<!-- saved from url=(0026){URL} -->\n<link rel=canonical href=https://a.test/>",
        f"<!--\n Page saved with SingleFile \n url: {URL} \n saved date: today\n-->",
        f"<!-- Mirrored from {URL} by HTTrack Website Copier/3.x -->",
        f"<!-- saved from url=(0014)about:internet --><LINK REL='Canonical' HREF='{URL}#top'>",
        f"<link rel=canonical href=/list><meta property='og:url' content='{URL}'>",
        f"<base href='{URL.replace('//', '//ann:hush@')}'>",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_page_is_known_by_the_address_that_it_states(tmp_path, head, encoding):
    body = f"<!DOCTYPE html>{head}<p>Tippers".encode(encoding)
    (tmp_path / "page").write_bytes(body)
    assert [(page.url, page.body) for page in read_saved([tmp_path / "page"])] == [(URL, body)]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_mhtml(tmp_path, newline):
    (tmp_path / "page.html").write_text(MHTML, newline=newline)
    [page] = read_saved([tmp_path])
    assert (page.url, page.body.decode()) == (URL, '<html><p class="a">Café supplies')
    assert page.headers == {"content-type": "text/html; charset=utf-8"}


def test_a_folder(tmp_path, caplog):
    files = {
        "a b.html": b"<b>A fragment</b>",
        "a b_files/frame.html": b"<html>Advertisement",
        ".git/x.html": b"<html>",
        "deep/packed.gz": gzip.compress(b"<html>Packed"),
        "app.js": b"document.write('<html>')",
        "photo.html": b"\x89PNG\0<",
        "empty.html": b"",
        "torn.html.gz": gzip.compress(b"<html>Torn")[:-9],
        "bomb.html.gz": gzip.compress(b"<html>" * 200_000) * 900,
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    assert {page.url: page.body for page in read_saved([tmp_path])} == {
        (tmp_path / "a b.html").as_uri(): b"<b>A fragment</b>",
        (tmp_path / "deep/packed.gz").as_uri(): b"<html>Packed",
    }
    assert [message.rpartition(": ")[2] for message in caplog.messages] == [
        "not a page, nor a document in a format that can be read.",
        "too large (over 10,485,760 bytes).",
        "not a page, nor a document in a format that can be read.",
        "not a page, nor a document in a format that can be read.",
        "its gzip data is damaged.",
    ]


def test_different_pages_that_state_one_address_stay_apart(tmp_path):
    for name in "12":
        (tmp_path / f"{name}.html").write_text(f"<link rel=canonical href='{URL}'><p>{name}")
    assert [page.url for page in read_saved([tmp_path])] == [URL, (tmp_path / "2.html").as_uri()]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: gzip.compress(data)[:-4]])
def test_of_an_archive_only_the_pages_are_read(tmp_path, pack):
    records = b""
    for path, status in [("robots.txt", 200), ("gone", 404), ("", 200)]:
        block = f"HTTP/1.1 {status} X\r\nContent-Type: text/html\r\n\r\n<p>Hello"
        head = f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: http://a.test/{path}\r\n"
        records += f"{head}Content-Length: {len(block)}\r\n\r\n{block}\r\n\r\n".encode()
    (tmp_path / "download").write_bytes(pack(records))
    assert [page.url for page in read_saved([tmp_path])] == ["http://a.test/"]


def test_a_wrong_path_is_reported_before_anything_is_read(tmp_path):
    (tmp_path / "a.html").write_text("<p>Hello")
    with pytest.raises(FileError, match="typo"):
        next(read_saved([tmp_path, tmp_path / "typo"]))


def test_a_page_saved_by_safari(tmp_path, caplog):
    page = {"WebResourceData": b"<p>Caf\xe9", "WebResourceTextEncodingName": "ISO-8859-1"}
    whole = plistlib.dumps(
        {"WebMainResource": page | {"WebResourceURL": URL}}, fmt=plistlib.FMT_BINARY
    )
    (tmp_path / "a.webarchive").write_bytes(whole)
    (tmp_path / "b.webarchive").write_bytes(whole[:-20])
    [found] = read_saved([tmp_path])
    assert (found.url, found.body) == (URL, b"<p>Caf\xe9")
    assert found.headers["content-type"] == "text/html; charset=ISO-8859-1"
    assert "b.webarchive: not a whole web archive" in caplog.text


def test_one_saved_file_is_extracted_as_it_would_be_imported(tmp_path):
    (tmp_path / "a.mhtml").write_text(MHTML)
    found = saved_file(tmp_path / "a.mhtml", None)
    assert (found.url, found.body.decode()) == (URL, '<html><p class="a">Café supplies')


def test_a_wildcard_that_no_shell_expanded_names_its_files(tmp_path):
    for name in ("a.html", "b.html", "c.htm"):
        (tmp_path / name).write_text(f"<html><p>{name}")
    pages = read_saved([tmp_path / "*.html"])
    assert [page.url.rpartition("/")[2] for page in pages] == ["a.html", "b.html"]
    with pytest.raises(FileError, match="no file or folder"):
        list(read_saved([tmp_path / "*.mht"]))
