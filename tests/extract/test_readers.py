"""Choosing a reader, and readers from other packages."""

import io
import json

import pytest

from tests.support.documents import OPENAPI, TURTLE, wsdl
from tests.support.server import Reply
from whodoes import extract_page, import_pages, reclassify
from whodoes.errors import FileError
from whodoes.extract import extract, find_reader

WSDL = wsdl("Towing", ["vehicle"], ["truck"])
TABLE = "Company,Services,Phone\nHook Up,Tow truck and vehicle recovery,+61 8 9321 0001\n"
LATE_MARKER = json.dumps({"name": "Acme", "note": "x" * 9000, "@context": "https://schema.org"})
PLUGIN = """
from whodoes import Record
from whodoes.extract import Reader

READER = Reader(
    label="name list",
    media_types=("text/x-names",),
    suffixes=(".names",),
    recognise=lambda head: head.text.startswith("NAMES"),
    read=lambda document: (Record(line) for line in document.text.splitlines()[1:]),
    max_bytes=100,
)
"""


@pytest.mark.parametrize(
    ("text", "name", "content_type", "label"),
    [
        (WSDL, "service", None, "WSDL"),
        (f"<?xml version='1.0'?><!--{'x' * 9000}-->{WSDL}", "service", "text/html", "WSDL"),
        (WSDL, "misnamed.csv", None, "WSDL"),
        ("# licence\n" * 900 + OPENAPI, "api", "text/plain", "OpenAPI"),
        ("# licence\n" * 900 + TURTLE, "about", "text/plain", "Turtle"),
        (LATE_MARKER, "about.json", "application/json", "JSON-LD"),
        (TABLE, "members", None, "table"),
        ("Company\nHook Up", "members.CSV.gz", None, "table"),
        ("Company\nHook Up", "members", "text/csv; charset=utf-8", "table"),
        ("<p>Please log in", "members.csv", "text/html", "HTML"),
        (TABLE, "members.csv", "text/html", "HTML"),
        ('{"users": []}', "data.json", "application/json", "JSON"),
        ("<urlset><url/></urlset>", "map.xml", "text/xml", None),
    ],
    ids=range(13),
)
def test_the_format_is_told_by_content_type_and_name(text, name, content_type, label):
    reader = find_reader(io.BytesIO(text.encode()), f"https://a.example/{name}", content_type)
    assert (reader and reader.label) == label


def test_a_large_file_is_told_from_its_start():
    file = io.BytesIO(TABLE.encode() * 10_000)
    assert find_reader(file, "file:///members").label == "table"
    assert file.tell() == 2048


@pytest.mark.parametrize("start", [b"#", b"<!--"])
def test_endless_comments_are_not_searched_to_their_end(start):
    file = io.BytesIO(start + b" x\n#" * 2**18)
    find_reader(file, "file:///notes")
    assert file.tell() == 2**18


def test_a_format_without_a_reader_is_not_read_as_html():
    with pytest.raises(FileError, match="application/msword"):
        extract(b"\xd0\xcf", "https://a.example/list", content_type="application/msword")


@pytest.mark.parametrize("body", [TABLE, TABLE.encode()])
def test_extract_page_reads_other_formats(body):
    found = extract_page(body, "https://a.example/members", content_type="text/csv")
    assert [record.name for record in found.records] == ["Hook Up"]


@pytest.mark.parametrize("again", [False, True])
def test_an_imported_table_keeps_its_topic_when_classified_again(tmp_path, work, again):
    (tmp_path / "members.csv").write_text(TABLE)
    import_pages(tmp_path / "members.csv", "transport", work.db, matcher="fast")
    [on_import] = work.sql("SELECT topic, concept_id FROM pages")
    assert on_import[0] == 1
    reclassify(work.db, "mining")
    assert work.sql("SELECT topic, concept_id FROM pages") != [on_import]
    reclassify(work.db, "transport", extract=again)
    assert work.sql("SELECT topic, concept_id FROM pages") == [on_import]


def test_a_reader_from_another_package(tmp_path, cli, serve, work):
    (about := tmp_path / "site" / "name_list-1.0.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: name-list\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text("[whodoes.readers]\nnames = name_list:READER\n")
    (about.parent / "name_list.py").write_text(PLUGIN)
    installed = {"PYTHONPATH": str(about.parent)}
    listed = Reply("NAMES\nHook Up Towing", headers={"Content-Type": "text/x-names"})
    site = serve({"/": '<a href="/list">Members</a>', "/list": listed})
    options = ("--ontology", "transport", "--matcher", "fast")
    cli("crawl", site.url, "--delay", 0, *options, env=installed)
    (tmp_path / "few").write_text("NAMES\nBolt Couriers")
    (tmp_path / "many.names").write_text("NAMES\n" + "Acme\n" * 99)
    assert "over 100 bytes" in cli("import", "few", "many.names", env=installed).stderr
    assert work.names() == ["Bolt Couriers", "Hook Up Towing"]
    reclassify(work.db, "mining", extract=True)  # here the package is not installed
    assert work.names() == ["Bolt Couriers", "Hook Up Towing"]
