"""Documents in a crawl, an import and `extract`."""

import gzip
import json

import pytest

from tests.support.documents import OPENAPI, TURTLE, wsdl
from tests.support.server import Reply
from whodoes import import_pages, reclassify
from whodoes.extract import is_worth_downloading
from whodoes.fetch.body import Body
from whodoes.fetch.response import FetchError, Request

SCREENED = Request("https://files.example/data", screen=is_worth_downloading)
TOWING = wsdl("TowTruckDispatchService", ["brokenDownVehicle"], ["towTruck"])


def typed(body, content_type, **headers):
    return Reply(body, headers={"Content-Type": content_type, **headers})


def test_a_crawl_reads_each_kind_and_follows_nothing_in_them(serve, work):
    importing = TOWING.replace("<message", '<import location="/more.wsdl"/><message', 1)
    packed = gzip.compress(OPENAPI.encode())
    documents = {
        "/tow?wsdl": typed(importing, "text/xml"),
        "/api.yaml": typed(packed, "application/yaml", **{"Content-Encoding": "gzip"}),
        "/about.ttl": typed(TURTLE, "text/turtle"),
        "/members.csv": typed("Company,Phone\nHook Up,+61 8 9321 0001", "text/csv"),
        "/broken.wsdl": typed(TOWING[:100], "application/wsdl+xml"),
        "/data.json": typed('{"users": []}', "application/json"),
    }
    site = serve({"/": "".join(f'<a href="{path}">x</a>' for path in documents), **documents})
    work.crawl(site, ontology="transport")
    assert work.names() == [
        "Acme Removals",
        "Cold Chain API",
        "Hook Up",
        "Piano moving",
        "TowTruckDispatchService",
    ]
    assert sorted(site.paths) == sorted(["/", *documents])
    assert "tow" in work.record("TowTruckDispatchService")["concepts"][0]["label"].lower()


@pytest.mark.parametrize(
    ("content_type", "opening", "filling"),
    [
        ("application/json", '{"users": [', '{"openapi": 1},'),
        ("application/json", '[{"id": 1},', '{"id": 1},'),
        ("application/json", "[", "1, "),
        ("application/json", '{"info": {"note": "' + "x" * 3000 + '"}, "rows": [', "1, "),
        ("application/xml", "<urlset>", "<url/>"),
        ("application/rss+xml", "<rss>", "<item/>"),
        ("application/yaml", "kind: List\nitems:\n", "- a\n"),
        ("text/csv", "year,total\n", "2020,4\n"),
        ("text/plain", "", "Just some words. "),
    ],
    ids=range(9),
)
def test_other_data_is_dropped_after_its_first_bytes(content_type, opening, filling):
    data = (opening + filling * 5000).encode()
    body = Body(SCREENED, 200, {"content-type": content_type})
    with pytest.raises(FetchError, match="not a page"):
        all(body.feed(data[at : at + 512]) for at in range(0, 4096, 512))


def test_a_download_goes_on_while_it_may_be_openapi():
    data = json.dumps({"definitions": {"a": "x" * 50_000}, "swagger": "2.0"}).encode()
    body = Body(SCREENED, 200, {"content-type": "application/json"})
    assert all(body.feed(data[at : at + 999]) for at in range(0, len(data), 999))
    assert body.finish() == data


def test_files_with_one_service_name_are_records_of_their_own(tmp_path, work):
    files = [tmp_path / "one.wsdl", tmp_path / "two 2.wsdl"]
    for file in files:
        file.write_text(TOWING)
    import_pages(files, "transport", work.db, matcher="fast")
    files[0].write_text(TOWING.replace("towTruck", "arrivalTime"))
    import_pages(files, db=work.db)
    reclassify(work.db, extract=True)
    assert [(r["url"], r["operations"][0]["outputs"]) for r in work.records()] == [
        ("file:one.wsdl", ["arrivalTime"]),
        ("file:two%202.wsdl", ["towTruck"]),
    ]


def test_the_commands(tmp_path, cli):
    (folder := tmp_path / "apis").mkdir()
    for name, text in {"a.wsdl": TOWING[:100], "b.wsdl": TOWING, "c.yaml": OPENAPI}.items():
        (folder / name).write_text(text)
    done = cli("import", "apis", "--ontology", "transport", "--matcher", "fast")
    assert "a.wsdl, line 2: not valid XML" in done.stderr
    assert "2 new records, 1 error" in done.stdout
    found = cli("search", "broken down vehicle", "--json").stdout.splitlines()
    assert json.loads(found[0])["name"] == "TowTruckDispatchService"
    [record] = json.loads(cli("extract", "apis/c.yaml").stdout)["records"]
    assert record["operations"][0]["name"] == "bookLoad"
    assert "None of these files" in cli("import", "apis/a.wsdl", exit_code=1).stderr
