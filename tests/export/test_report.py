"""The spreadsheet for people, and the corrections that come back from it."""

import csv
import io
import json
import shutil
import zipfile
from datetime import date

import pytest
from openpyxl import Workbook, load_workbook

from tests.support.catalogs import Workspace
from tests.support.directory import COLD, MOVING, TRADES
from tests.support.web import running
from whodoes import (
    Filters,
    edit_catalog,
    export_catalog,
    import_corrections,
    import_pages,
)
from whodoes.catalog import Catalog
from whodoes.catalog.providers import read_providers
from whodoes.errors import FileError, UsageError
from whodoes.export.columns import REPORT_COLUMNS, choose_columns
from whodoes.export.report import Report
from whodoes.model import FIELDS
from whodoes.tables import name_key, read_sheets, styled

LONG = COLD + " We are a family firm." * 12 + " The end."
TABLE = f"""\
Name,Services,Phone,Email,Website,Address,Town,Booth
Alder Cold,{LONG},+61 2 5550 1234; +61 2 5550 1235,jo@alder.example,https://alder.example/,7 Quay Road,Leeds,007
Birch Moves,{MOVING} Tow trucks.,+44 20 7946 0958,,,3 Mill Lane,York,
Gum Cold,{COLD},+61 2 5550 0001,bay@gum.example,https://gum.example/,1 Wharf Road,Fable Bay,
Gum Cold,{COLD},+61 3 5550 0002,vale@gum.example,https://gum.example/,22 Kiln Street,Mockingvale,
"""  # noqa: E501
ALDER, BIRCH, GUM = "Alder Cold", "Birch Moves", "Gum Cold"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("report"))
    (table := work.folder / "fair.csv").write_text(TABLE)
    import_pages([table], TRADES, work.db, matcher="fast")
    with edit_catalog(work.db) as editor:
        editor.keep_only(work.record(BIRCH)["id"], ["moving", "towing"])
        editor.set_main(work.record(BIRCH)["id"], "moving")
    return work


@pytest.fixture
def fair(original, tmp_path):
    shutil.copy(original.db, (work := Workspace(tmp_path)).db)
    return work


def report(work, **options):
    export_catalog(path := work.folder / "report.xlsx", work.db, report=True, **options)
    return load_workbook(path)


def rows(sheet):
    """The cells by heading, of each row by its first cell."""
    top, *others = sheet.iter_rows()
    return {row[0].value: {h.value: c for h, c in zip(top, row, strict=True)} for row in others}


def upload(work, book, edits=(), **options):
    for name, cells in dict(edits).items():
        row = rows(book.active)[name]
        for heading, value in cells.items():
            row[heading].value = value
    book.save(path := work.folder / "edited.xlsx")
    return import_corrections(path, work.db, learn=False, **options)


def provider(work, name):
    export_catalog(file := io.BytesIO(), work.db, by="provider")
    return next(x for x in map(json.loads, file.getvalue().splitlines()) if x["name"] == name)


def test_a_report_has_plain_headings_links_branches_and_a_summary(original):
    book = report(original, query="trucking", filters=Filters(concepts="cold"))
    assert book.sheetnames == ["Providers", "Branches", "Summary"]
    alder = rows(book.active)[ALDER]
    assert list(alder)[:6] == ["Name", "Main activity", "About", "Phone", "Email", "Website"]
    links = [alder[name].hyperlink.target for name in ("Phone", "Email", "Website")]
    assert links == ["tel:+61255501234", "mailto:jo@alder.example", "https://alder.example/"]
    assert (alder["Phone"].value, alder["Booth"].value) == ("+61 2 5550 1234", "007")
    assert len(alder["About"].value) <= 201
    assert alder["About"].value.endswith("…")
    assert (alder["Source"].value, alder["Source"].hyperlink) == ("fair.csv", None)
    assert isinstance(alder["Last seen"].value, date)
    assert "Rating out of 5" not in alder  # no row has one
    assert book.active.column_dimensions[alder["whodoes check"].column_letter].hidden
    towns = [row[:3:2] for row in book["Branches"].iter_rows(min_row=2, values_only=True)]
    assert towns == [(GUM, "Fable Bay"), (GUM, "Mockingvale")]
    summary = {row[0]: row[1] for row in book["Summary"].iter_rows(values_only=True)}
    assert (summary["Search"], summary["Service"]) == ("trucking", "Refrigerated trucking")
    assert (summary["In all"], summary["With several branches"], summary["fair.csv"]) == (2, 1, 2)


def test_crawled_text_stays_text_and_credit_stays(fair):
    formula, credit = '=HYPERLINK("http://x.example")', "© Some mappers (ODbL-1.0)"
    odd = {"website": "file://server/share", "phones": ["=1+1"], "emails": ["a@b.example?bcc=c"]}
    fair.plant(fair.record(ALDER)["id"], name=formula, licences=[credit], **odd)
    fair.plant(fair.record(BIRCH)["id"], name="#N/A", descriptions=["a\x0b_x000B_\uffff"])
    book = report(fair, columns=["name,About", "phone,email,website"])
    row = rows(book.active)[formula]
    assert list(row)[:7] == ["Name", "About", "Phone", "Email", "Website", "Data from", "ID"]
    assert [cell.hyperlink for cell in row.values()] == [None] * len(row)
    assert row["Data from"].value == credit
    assert credit in [cell.value for cell in book["Summary"]["A"]]
    with zipfile.ZipFile(path := fair.folder / "report.xlsx") as archive:
        assert b"<f>" not in archive.read("xl/worksheets/sheet1.xml")
    assert read_sheets(path)[0].rows[2].cells[:2] == ("#N/A", "a _x000B_")
    assert import_corrections(path, fair.db) == []


def test_links_stop_at_the_most_that_excel_opens(original, monkeypatch):
    monkeypatch.setattr(styled, "MAX_LINKS", 2)
    cells = [row["Phone"] for row in rows(report(original, columns=["name,phone"]).active).values()]
    assert [bool(cell.hyperlink) for cell in cells] == [True, True, False]
    assert all(cell.value for cell in cells)


def test_every_field_of_sheets_has_a_column_and_no_two_share_a_name():
    assert {spec.key for spec in FIELDS.values() if spec.in_sheets} <= REPORT_COLUMNS.keys()
    names = [{name_key(c.key), name_key(c.heading)} for c in REPORT_COLUMNS.values()]
    assert len(set().union(*names)) == sum(map(len, names))


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("a.xlsx", {"columns": ["name,phnoe"]}, "Did you mean 'phone'"),
        ("a.xlsx", {"columns": ["note"], "by": "record"}, "by record has no column"),
        ("a.xlsx", {"columns": [","]}, "No column"),
        ("a.jsonl", {"report": True}, "Write xlsx or CSV"),
    ],
)
def test_a_wrong_choice_is_refused(original, tmp_path, target, options, message):
    with pytest.raises(UsageError, match=message):
        export_catalog(tmp_path / target, original.db, **options)
    assert not (tmp_path / target).exists()


@pytest.mark.parametrize("ending", ["xlsx", "csv"])
@pytest.mark.parametrize("by", ["record", "provider"])
def test_an_untouched_report_corrects_nothing(original, tmp_path, ending, by):
    export_catalog(path := tmp_path / f"all.{ending}", original.db, by=by, columns=["all"])
    result = import_corrections(path, original.db, dry_run=True)
    assert (result, result.ignored, result.conflicts) == ([], [], [])


@pytest.mark.parametrize("columns", [None, ["name,latitude"]])
def test_digits_that_a_spreadsheet_drops_are_no_correction(fair, columns):
    fair.plant(fair.record(ALDER)["id"], latitude=19.11473697218831)
    export_catalog(path := fair.folder / "places.xlsx", fair.db, columns=columns)
    result = import_corrections(path, fair.db)  # it is read with 15 digits, as Excel keeps
    assert (result, result.ignored) == ([], [])


def test_an_edit_of_a_part_keeps_the_rest_and_can_be_undone(fair):
    before, book = provider(fair, ALDER), report(fair)
    about = rows(book.active)[ALDER]["About"].value.replace("chilled", "frozen")
    edits = {
        ALDER: {"Phone": "02 5550 9999", "About": about, "Note": "Call", "Confidence": 0.11},
        BIRCH: {"Main activity": "Vehicle towing", "Other services": "Household removals"},
        GUM: {"Email": None, "Other services": "Vehicle towing"},
    }
    book["Branches"]["B2"] = "9 Other Road"
    result = upload(fair, book, edits)
    alder, birch, gum = (provider(fair, name) for name in (ALDER, BIRCH, GUM))
    assert (alder["phones"], alder["note"]) == (["+61255509999", "+61255501235"], "Call")
    assert alder["introduction"] == LONG.replace("chilled", "frozen")
    assert [concept["id"] for concept in birch["concepts"]] == ["towing", "moving"]
    assert [concept["id"] for concept in gum["concepts"]] == ["cold", "towing"]
    assert gum["emails"] == ["vale@gum.example"]
    assert [item.column for item in result.ignored[:2]] == ["Confidence", ""]
    assert "Branches" in result.ignored[1].place
    assert rows(report(fair).active)[ALDER]["About"].value[:60] == about[:60]
    assert upload(fair, book) == []  # the same sheet again
    assert provider(fair, GUM)["emails"] == gum["emails"]
    with edit_catalog(fair.db) as editor:
        editor.undo(result.step_id)
    assert {**provider(fair, ALDER), "concepts": 0} == {**before, "concepts": 0}


def test_a_cell_that_changed_since_is_a_conflict(fair):
    book = report(fair)
    with edit_catalog(fair.db) as editor:
        editor.correct(fair.record(ALDER)["id"], "phones", ["+61 2 5550 7777"])
        editor.add_services(provider(fair, GUM)["id"], ["moving"])
    edits = {ALDER: {"Phone": "+61 2 5550 9999"}, GUM: {"Other services": "Vehicle towing"}}
    result = upload(fair, book, edits)
    assert result == []
    assert [c.current for c in result.conflicts] == ["+61 2 5550 7777", "Household removals"]
    upload(fair, book, overwrite=True)
    assert provider(fair, ALDER)["phones"] == ["+61255509999"]
    assert [concept["id"] for concept in provider(fair, GUM)["concepts"]] == ["cold", "towing"]


def test_a_row_that_shows_a_later_branch_corrects_that_branch(fair):
    book = report(fair, filters=Filters(place="mockingvale"))
    upload(fair, book, {GUM: {"Phone": "+61 3 5550 0009", "Address": "5 Kiln Street, Mockingvale"}})
    first, second = provider(fair, GUM)["branches"]
    assert (first["phones"], second["phones"]) == (["+61255500001"], ["+61355500009"])
    assert second["address"].startswith("5 Kiln")


def test_a_csv_report_is_corrected_too(fair):
    export_catalog(path := fair.folder / "report.csv", fair.db, report=True)
    path.write_text(path.read_text("utf-8").replace("Birch Moves", "Birch Removals"), "utf-8")
    assert [(c.column, c.new) for c in import_corrections(path, fair.db, learn=False)] == [
        ("name", "Birch Removals")
    ]


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({ALDER: {"Name": "Gum  Cold"}, GUM: {"Name": ALDER}}, "sorted apart"),
        ({ALDER: {"ID": 99}}, "another catalog"),
        ({ALDER: {"Phone": "+61255500003", "Phones": "+61255500004"}}, "Change only one"),
    ],
)
def test_a_muddled_report_stores_nothing(original, edits, message):
    with pytest.raises(FileError, match=message):
        upload(original, report(original, columns=["default,phones"]), edits)


def test_its_columns_stand_beside_a_users_own(fair):
    book = Workbook()
    for row in [["Name", "Phone", "Postcode"], ["alder", "0123", "0800"], ["unknown"]]:
        book.active.append(row)
    book.create_sheet("Summary")
    with Catalog(fair.db) as catalog, catalog.reading() as connection:
        items = [*read_providers(connection, [fair.record(ALDER)["id"]]), None]
        beside = [cell.value for cell in book.active[1]]
        with Report(connection, items, choose_columns("name,phone"), beside=beside) as ours:
            styled.add_columns(book.active, 4, 1, ours.headings, enumerate(ours.rows(), 2))
            ours.add_sheets(book, "Vendors")
    assert book.sheetnames == ["Sheet", "Summary", "Summary1"]
    result = upload(fair, book, {"alder": {"Phone": "0999", "Name (found)": "Alder Ltd"}})
    assert ([(c.column, c.new) for c in result], result.ignored) == ([("name", "Alder Ltd")], [])


def test_search_saves_all_that_it_finds_in_its_order(original, cli, tmp_path):
    def saved(*options):
        cli("search", "trucking", "mockingvale", "--db", original.db, "-o", "a.csv", *options)
        return list(csv.DictReader(io.StringIO((tmp_path / "a.csv").read_text("utf-8-sig"))))

    shown = cli("search", "trucking", "mockingvale", "--db", original.db, "--json").stdout
    assert [int(row["id"]) for row in saved()] == [json.loads(x)["id"] for x in shown.splitlines()]
    [row] = saved("--limit", "1", "--columns", "name,town")
    assert (row["Name"], row["Town"]) == (GUM, "Mockingvale")


def test_the_web_app_downloads_a_report(original):
    with running(original.db, original.folder / "state") as app:
        client = app.client("viewer")
        assert "report=true&amp;format=xlsx" in client.get("/").text
        answer = client.get("/api/export?place=york&place=leeds&report=true&format=xlsx")
        refused = client.get("/api/export?format=csv&columns=nmae")
    assert rows(load_workbook(io.BytesIO(answer.content)).active).keys() == {ALDER, BIRCH}
    assert "Did you mean 'name'" in refused.text
