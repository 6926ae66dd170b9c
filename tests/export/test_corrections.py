import csv
import io
import json

import pytest
import xlsxwriter

from tests.support.directory import COLD, MOVING, card, cold, listing, name
from whodoes import export_catalog, import_corrections
from whodoes.errors import FileError
from whodoes.tables import read_sheets


@pytest.fixture
def sheet(filled, tmp_path):
    """Export, and return the rows by id."""

    def export(by="record", ending="csv"):
        export_catalog(tmp_path / f"out.{ending}", filled.db, by=by)
        header, *rows = read_sheets(tmp_path / f"out.{ending}")[0].rows
        return {int(row.cells[0]): dict(zip(header.cells, row.cells, strict=True)) for row in rows}

    return export


@pytest.fixture
def save(filled, tmp_path):
    """Save rows as Excel does, the last first, and import them."""

    def send(rows, form=("utf-8-sig", ","), **options):
        grid = [list(rows[1]), *(list(row.values()) for row in reversed(rows.values()))]
        path = tmp_path / "edited"
        if form == "xlsx":
            with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
                page = book.add_worksheet()
                for number, row in enumerate(grid):
                    page.write_row(number, 0, [int(c) if c.isdecimal() else c for c in row])
        else:
            with path.open("w", encoding=form[0], errors="replace", newline="") as file:
                csv.writer(file, delimiter=form[1]).writerows(grid)
        return [(c.id, c.column) for c in import_corrections(path, filled.db, **options)]

    return send


def providers(work):
    file = io.BytesIO()
    export_catalog(file, work.db, by="provider")
    return {found["id"]: found for found in map(json.loads, file.getvalue().splitlines())}


@pytest.mark.parametrize(
    ("by", "form"),
    [
        ("provider", "xlsx"),
        ("record", ("utf-8-sig", ",")),
        ("provider", ("cp1252", ";")),
        ("record", ("utf-16", "\t")),
    ],
)
def test_only_the_changed_cell_is_taken_over(filled, plant, sheet, save, by, form):
    odd = {"name": "=Łódź 物流 Café;-)", "introduction": "'t is  so"}
    plant(3, **odd, address={"postcode": "0800"})
    rows = sheet(by, "xlsx" if form == "xlsx" else "csv")
    rows[2]["website"] = "https://new.example/"
    rows[2]["phones"] = "61255500001"  # its apostrophe was deleted
    rows[5] |= {"id": "5.00", "postcode": "2,992"}  # given a number format
    filled.sites[0].pages["/"] = listing([0, card(1, MOVING), *cold(2)])
    filled.crawl(filled.sites[0], refresh=True)
    plant(3, **odd, address={"postcode": "0800"})  # the refresh has read its card again
    assert save(rows, form) == [(2, "website")]
    assert save(rows, form) == []
    assert filled.sql("SELECT count(*) FROM decisions") == [(1,)]
    found = filled.record(name(1))
    assert (found["website"], found["description"]) == ("https://new.example/", MOVING)


def test_every_kind_of_cell_is_corrected_and_lasts(filled, sheet, save):
    rows = sheet()
    rows[2] |= {"name": "Renamed", "phones": "255509999", "emails": "a@b.example; c@d.example"}
    rows[2] |= {"concepts": "vehicle towing", "description": "One | Two", "postcode": "2000"}
    rows[2]["country"] = "nz"
    rows[3] |= {"address": "5 Kiln Road, Yarn Crossing NSW", "phones": ""}
    listed = save(rows, dry_run=True)
    assert {(2, "address"), (3, "locality"), (3, "postcode")} < set(listed)  # which follow
    assert filled.sql("SELECT * FROM decisions") == []
    assert save(rows) == listed
    filled.sites[0].pages["/"] = listing(
        [card(n, f"Chilled freight to port {n}.") for n in range(3)]
    )
    filled.crawl(filled.sites[0], refresh=True)
    second, third = filled.record("Renamed"), filled.record(name(2))
    assert (second["phones"], second["emails"]) == (
        ["+61255509999"],
        ["a@b.example", "c@d.example"],
    )
    assert [concept["id"] for concept in second["concepts"]] == ["towing"]
    assert (second["description"], second["country"]) == ("One | Two", "NZ")
    assert (second["address"], second["locality"]) == (
        "2 Wharf Street, Fable Bay NSW 2000",
        "Fable Bay",
    )
    assert [third[key] for key in ("phones", "locality", "region")] == [[], "Yarn Crossing", "NSW"]


def test_a_providers_cell_is_corrected_in_the_records_that_gave_it(filled, sheet, save):
    rows = sheet("provider")
    rows[1] |= {"phones": "'+61270100000 | (02) 5550 7777", "name": "Amber", "description": COLD}
    rows[1] |= {"note": "Ring Jo", "shortlisted": "x", "concepts": "Household removals"}
    assert len(save(rows)) == 6
    found = providers(filled)[1]
    assert (found["name"], found["note"], found["shortlisted"]) == ("Amber", "Ring Jo", True)
    assert ([c["id"] for c in found["concepts"]], found["description"]) == (["moving"], COLD)
    phones = [record["phones"] for record in filled.records() if record["provider_id"] == 1]
    assert phones == [["+61255507777"], ["+61270100000"]]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"phones": "6,12555E+10"}, "line 5: The spreadsheet turned phones"),
        ({"phones": "-5488"}, "after an apostrophe"),
        ({"name": ""}, "needs a name"),
        ({"concepts": "Vehicle towin"}, "Did you mean 'Vehicle towing'"),
        ({"id": "3"}, "sorted apart"),
    ],
)
def test_one_bad_cell_stops_the_whole_import(filled, sheet, save, cells, message):
    rows = sheet()
    rows[5]["name"] = "Fine"
    rows[2] |= cells
    with pytest.raises(FileError, match=message):
        save(rows)
    assert filled.sql("SELECT * FROM decisions") == []


def test_letters_lost_in_saving_are_not_stored(plant, sheet, save):
    plant(2, name="物流 Freight")
    rows = sheet()
    rows[2]["name"] += " Ltd"
    with pytest.raises(FileError, match="CSV UTF-8"):
        save(rows, ("cp1252", ","))


@pytest.mark.sqlite
def test_a_check_of_another_version_is_read_but_a_cut_one_is_refused(sheet, save):
    rows = sheet()
    rows[2]["name"], released = "Renamed", rows[2]["check"][:69]
    for check in (released, rows[2]["check"] + "AAAA"):
        rows[2]["check"] = check
        assert save(rows, dry_run=True) == [(2, "name")]
    rows[2]["check"] = released[:-4]
    with pytest.raises(FileError, match="does not fit the check"):
        save(rows)


@pytest.mark.sqlite
def test_a_changed_accent_is_an_edit_in_utf_8_without_a_byte_order_mark(plant, sheet, save):
    plant(2, name="Müller Freight")
    rows = sheet()
    rows[2]["name"] = "Möller Freight"
    assert save(rows, ("utf-8", ","), dry_run=True) == [(2, "name")]


def test_another_catalogs_file_is_refused(filled, sheet, save):
    rows = sheet()
    filled.sql("UPDATE runs SET started_at = 1")
    with pytest.raises(FileError, match="another catalog"):
        save(rows)


def test_the_command_shows_changes_and_skips_forgotten_and_added_rows(sheet, cli, tmp_path):
    sheet()
    text = (tmp_path / "out.csv").read_text("utf-8").replace(" Ltd", " Limited")
    (tmp_path / "out.csv").write_text(text + ",Newcomer\n", "utf-8")
    cli("forget", 1, "--yes")
    done = cli("correct", "out.csv")
    assert f"name: {name(1)} → Basalt Arch Limited" in done.stdout
    assert "Stored 3 corrections" in done.stdout
    assert "forgotten" in done.stdout
    assert "left out: 1" in done.stderr
    (tmp_path / "other.csv").write_text("name,phone\nA,1\n")
    assert "whodoes export" in cli("correct", "other.csv", exit_code=1).stderr
