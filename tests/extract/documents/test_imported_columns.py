"""A list's columns on their way through an import, a crawl's seeds and the exports."""

import csv
import io
import json

from tests.support.catalogs import Workspace
from whodoes import export_catalog, import_corrections, import_pages, reclassify
from whodoes.catalog import Catalog
from whodoes.crawl.history.tree import read_node
from whodoes.crawl.seeds import read_seeds
from whodoes.tables import read_sheets

LIST = """Vendor,Name 1,Outfit,Services,Number,Score,Terms
100234,Alder,Alder Towing,Tow truck service,207-555-0110,A,=1+1
100235,Birch,Birch Taxis,Taxi service,207-555-0131,,Net 30
"""


def save(work, text=LIST):
    (path := work.folder / "vendors.csv").write_text(text, "utf-8")
    return path


def names(work):
    return sorted(record["name"] for record in work.records())


def test_other_columns_come_back_in_exports(work):
    import_pages(save(work), "transport", work.db, matcher="fast")
    for ending in ("csv", "xlsx", "jsonl"):
        export_catalog(work.folder / f"out.{ending}", work.db, by="provider")
    lines = (work.folder / "out.jsonl").read_text("utf-8").splitlines()
    extra = {"Vendor": "100234", "Outfit": "Alder Towing", "Score": "A", "Terms": "=1+1"}
    assert extra in [json.loads(line)["extra"] for line in lines]
    header, *rows = (row.cells for row in read_sheets(work.folder / "out.xlsx")[0].rows)
    alder = next(dict(zip(header, row, strict=True)) for row in rows if "Alder" in row)
    assert (alder["Vendor"], alder["Score (imported)"], alder["Terms"]) == ("100234", "A", "=1+1")
    with (work.folder / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["Terms"] for row in csv.DictReader(file)} == {"'=1+1", "Net 30"}
    untouched = import_corrections(work.folder / "out.xlsx", work.db)
    assert (list(untouched), list(untouched.ignored)) == ([], [])
    sheet = work.folder / "out.csv"
    sheet.write_bytes(sheet.read_bytes().replace(b"100234", b"100999"))
    [edit] = import_corrections(sheet, work.db).ignored
    assert (edit.column, edit.reason) == ("Vendor", "it cannot be corrected")


def test_rows_of_one_business_keep_all_their_values_until_the_list_drops_them(work):
    def numbers():
        export_catalog(file := io.BytesIO(), work.db, by="provider")
        return sorted(json.loads(line)["extra"]["Vendor"] for line in file.getvalue().splitlines())

    again = "100777,Alder,Alder Towing,Tow truck service,207-555-0110,A,\n"
    import_pages(save(work, LIST + again), "transport", work.db, matcher="fast")
    assert numbers() == ["100234 | 100777", "100235"]
    import_pages(save(work), db=work.db)
    assert numbers() == ["100234", "100235"]


def test_no_export_tells_the_folder_of_an_imported_file(work):
    import_pages(save(work), "transport", work.db, matcher="fast")
    for form in ("jsonl", "csv", "geojson", "turtle", "pages"):
        for by in ("record", "provider"):
            export_catalog(file := io.BytesIO(), work.db, format=form, by=by)
            assert b"file:vendors.csv" in file.getvalue()
            assert work.folder.name.encode() not in file.getvalue()
    with Catalog(work.db) as catalog, catalog.reading() as connection:
        assert read_node(connection, 1).url == "file:vendors.csv"  # as the web app shows it


def test_a_choice_takes_effect_on_an_unchanged_file_and_lasts(cli, tmp_path):
    work = Workspace(tmp_path)
    import_pages(path := save(work), "transport", work.db, matcher="fast")
    done = cli("import", path, "--db", work.db, "--field", "name=Outfit")
    assert "name: 'Outfit' (as chosen)" in done.stderr
    assert names(work) == ["Alder Towing", "Birch Taxis"]
    reclassify(work.db, extract=True)
    assert names(work) == ["Alder Towing", "Birch Taxis"]


def test_seeds_are_the_websites_that_an_import_reads(work):
    rows = (
        f"Firm {n},https://fair.example/{n},https://cdn{n}.example/a,f{n}.example" for n in range(4)
    )
    path = save(work, "\n".join(["Firma Adı,URL,Logo,Tedarikçi Web Sitesi", *rows]))
    assert read_seeds([path]) == [f"https://f{n}.example/" for n in range(4)]


def test_a_choice_holds_for_a_list_in_json(work):
    items = [{"name": name, "shop": f"{name} Towing", "phone": "207-555-0110"} for name in "AB"]
    (path := work.folder / "list.json").write_text(json.dumps(items), "utf-8")
    import_pages(path, "transport", work.db, matcher="fast", fields=["name=shop"])
    assert names(work) == ["A Towing", "B Towing"]
