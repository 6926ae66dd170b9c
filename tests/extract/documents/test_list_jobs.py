"""Lists of businesses in a crawl, an import and `extract`."""

import bz2
import csv
import gzip
import io
import json

import pytest

from tests.support.firms import FIRMS
from tests.support.pdf_files import pdf, text
from tests.support.server import Reply
from whodoes import export_catalog, import_pages, search_catalog
from whodoes.catalog import Catalog
from whodoes.catalog.providers.queries import read_providers
from whodoes.crawl.member_lists import listed_documents
from whodoes.errors import FileError
from whodoes.model import Link
from whodoes.pipeline import long_lists
from whodoes.search import Filters
from whodoes.tables.writing import write_xlsx


def typed(body, content_type, **headers):
    return Reply(body, headers={"Content-Type": content_type, **headers})


def as_json(firms, **beside):
    return json.dumps({"results": [{"name": f.name, "phone": f.phone} for f in firms], **beside})


def as_pdf(firms):
    rows = [("Company", "Phone"), *((firm.name, firm.phone) for firm in firms)]
    return pdf(
        [
            text(30 + 300 * x, 50 + 12 * y, cell)
            for y, row in enumerate(rows)
            for x, cell in enumerate(row)
        ]
    )


def test_a_crawl_reads_member_lists_and_no_brochures(serve, work):
    write_xlsx(
        [("Company", "Phone"), *((f.name, f.phone) for f in FIRMS[3:6])], book := io.BytesIO()
    )
    vcards = "".join(f"BEGIN:VCARD\nORG:{f.name}\nTEL:{f.phone}\nEND:VCARD\n" for f in FIRMS[6:8])
    links = {
        "/files/a.pdf": "Member directory (PDF)",
        "/get?id=2": "List of suppliers",
        "/members.vcf": "Download",
        "/api": "Data",
        "/brochure.pdf": "Our brochure",
        "/files/b.pdf": "Membership application form",
        "/get?id=3": "Annual report",
    }
    site = serve(
        {
            "/": "".join(f'<p><a href="{path}">{anchor}</a></p>' for path, anchor in links.items()),
            "/files/a.pdf": Reply("", status=302, headers={"Location": "/stored/1.pdf"}),
            "/stored/1.pdf": typed(as_pdf(FIRMS[:3]), "application/pdf"),
            "/get?id=2": typed(book.getvalue(), "application/force-download"),
            "/members.vcf": typed(vcards, "text/x-vcard"),
            "/api": typed(as_json(FIRMS[8:9], next="/api?page=2"), "application/json"),
            "/api?page=2": typed(
                as_json(FIRMS[9:10]), "application/json", Link='</api?page=3>; rel="next"'
            ),
            "/api?page=3": typed(f"[{as_json(FIRMS[10:11])}]", "text/html"),
            "/get?id=3": typed(as_pdf(FIRMS), "application/pdf"),
        }
    )
    work.crawl(site, ontology="transport")
    assert work.names() == [firm.name for firm in FIRMS[:11]]
    assert not {"/brochure.pdf", "/files/b.pdf"} & set(site.paths)


@pytest.mark.parametrize(
    ("name", "anchor", "context", "is_read"),
    [
        ("Mitgliederliste_2024.pdf", "hier", "", True),
        ("a.xlsx", "Approved contractors", "", True),
        ("a.pdf", "Download (PDF, 2 MB)", "Our list of members: Download", True),
        ("ExhibitorList.pdf", "", "", True),
        ("a.pdf", "List of members in alphabetical order", "", True),
        ("a.pdf", "Directory of advertising agencies", "", True),
        ("a.pdf", "Advertise in the directory", "", False),
        ("a.pdf", "Order the directory", "", False),
        ("a.pdf", "Dealer price list", "", False),
        ("a.pdf", "Member benefits", "", False),
        ("a.pdf", "Mitgliedschaft", "", False),
        ("a.pdf", "Company profile", "", False),
        ("a.pdf", "Download", "Data sheet", False),
        ("jo.vcf", "vCard", "", False),
    ],
)
def test_which_links_announce_a_list(name, anchor, context, is_read):
    link = Link(f"https://a.example/{name}", anchor, context=context)
    assert bool(listed_documents([link], "Downloads", is_company=False)) == is_read


def place(name, n, status="open"):
    properties = {
        "names": {"primary": name},
        "categories": {"primary": "towing_service"},
        "websites": [f"https://{name.split()[0]}.example/"],
        "addresses": [{"freeform": f"{n} Main Street", "locality": "Dayton", "country": "US"}],
        "operating_status": status,
    }
    return {"type": "Feature", "geometry": {"coordinates": [n, 40]}, "properties": properties}


def write_places(path, places, pack=bytes):
    path.write_bytes(pack("\n".join(map(json.dumps, places)).encode()))


def test_closed_places_are_shown_only_on_request_and_licences_are_exported(tmp_path, work):
    places = [
        place("Heron Towing", 1, "permanently_closed"),
        place("Heron Towing", 2),
        place("Gone Towing", 3, "permanently_closed"),
    ]
    write_places(file := tmp_path / "places.gz", places, gzip.compress)
    status = import_pages(file, "transport", work.db, matcher="fast").status
    assert (status.matched, status.top_concepts[0][1]) == (1, 1)
    assert [(r["name"], r["longitude"]) for r in work.records(unmatched=False)] == [
        ("Heron Towing", 2)
    ]
    assert sorted(r["closed"] for r in work.records()) == [False, True, True]
    assert len(search_catalog("towing", work.db)) == 1
    assert len(search_catalog("towing", work.db, filters=Filters(include_unmatched=True))) == 3
    with Catalog(work.db) as catalog, catalog.reading() as connection:
        [heron] = read_providers(connection, [1])
    assert (len(heron.entries), len(heron.branches), heron.record.closed) == (2, 1, False)
    export_catalog(sheet := io.BytesIO(), work.db, format="csv", by="provider")
    [row] = csv.DictReader(io.StringIO(sheet.getvalue().decode("utf-8-sig")))
    assert row["licences"] == "Overture Maps Foundation (CDLA-Permissive-2.0)"

    write_places(file, [place("Gone Towing", 3)])
    import_pages(file, db=work.db)
    assert work.names(unmatched=False) == ["Gone Towing"]


def test_a_long_list_is_stored_in_batches_and_replaced_as_a_whole(tmp_path, work, monkeypatch):
    monkeypatch.setattr(long_lists, "MAX_WHOLE", 3)
    monkeypatch.setattr(long_lists, "BATCH", 2)
    chain = [place("Heron Towing", n) for n in range(1, 10)]
    for branch in chain:  # so that only their positions tell them apart
        del branch["properties"]["addresses"]
    places = [*(place(firm.name, 20 + n) for n, firm in enumerate(FIRMS)), *chain]
    write_places(file := tmp_path / "places", places, bz2.compress)
    counts = import_pages(file, "transport", work.db, matcher="fast").counts
    ids = {record["longitude"]: record["id"] for record in work.records()}
    assert (counts.pages, counts.records, len(ids)) == (1, 21, 21)

    file.write_text("\n".join(map(json.dumps, places[:8])) + '\n{"cut": ')
    with pytest.raises(FileError):
        import_pages(file, db=work.db)
    assert len(work.records()) == 21

    write_places(file, places[2:-1][::-1])
    import_pages(file, db=work.db)
    assert {r["longitude"]: r["id"] for r in work.records()} == {
        x: ids[x] for x in ids.keys() - {20, 21, 9}
    }


def test_a_packed_bomb_is_refused(tmp_path, work, caplog):
    (file := tmp_path / "a.geojson.gz").write_bytes(gzip.compress(b"[" + b" " * 40 * 2**20))
    with pytest.raises(FileError):
        import_pages(file, "transport", work.db, matcher="fast")
    assert "unpacks to over 33,554,432 bytes" in caplog.text


def test_extract_prints_a_file_with_its_next_page(tmp_path, cli):
    (tmp_path / "a.json").write_text(as_json(FIRMS, next="?page=2"))
    found = json.loads(cli("extract", "a.json", "--url", "https://a.example/api").stdout)
    assert [record["name"] for record in found["records"]] == [firm.name for firm in FIRMS]
    assert found["next"] == "https://a.example/api?page=2"
