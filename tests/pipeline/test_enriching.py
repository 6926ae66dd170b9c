"""Enriching a list: its rows, its files, and a later run."""

import csv
import io
import json
import subprocess
import zipfile
from datetime import datetime
from shutil import which

import pytest
import xlsxwriter
from openpyxl import load_workbook
from openpyxl.comments import Comment

from tests.pipeline.test_forgetting import forget
from tests.support.chat_server import ChatServer, pick
from tests.support.directory import MOVING, TRADES, card, listing, name
from tests.support.named_hosts import home, through
from tests.support.programs import require
from tests.support.server import Reply
from tests.support.vendors import for_sale, phone, vendor_site
from whodoes import CrawlSettings, WhodoesError, enrich_list, import_corrections
from whodoes.errors import UnavailableError
from whodoes.extract.site.identity import names_agree
from whodoes.fetch.browser import Renderer

pytestmark = pytest.mark.usefixtures("quick_jobs")

ACME, ZENITH = "http://acmefreight.example/", "http://zenith.example/"


@pytest.fixture
def web(serve):
    return serve(
        vendor_site(ACME, "Acme Freight", 1)
        | vendor_site(ZENITH, "Zenith Movers", 2, MOVING)
        | {"http://sale.example/": for_sale("sale.example")}
    )


@pytest.fixture
def enrich(work, web):
    def run(source, output=None, **options):
        if isinstance(source, str):
            (path := work.folder / "list.csv").write_text(source, "utf-8", newline="")
            source = path
        settings = CrawlSettings(delay=0, region="AU", fetch=through(web))
        output = output and work.folder / output
        return enrich_list(
            source, TRADES, work.db, output=output, settings=settings, matcher="fast", **options
        )

    return run


def read_csv(path):
    return list(csv.reader(io.StringIO(path.read_text("utf-8-sig"), newline="")))


def table(sheet, header=1):
    top, *rows = sheet.iter_rows(min_row=header, values_only=True)
    return [dict(zip(top, row, strict=True)) for row in rows]


MESSY = """\
Approved vendors,,,,
No,Vendor,Website,Phone,What we buy
007, Acme Freight Pty Ltd ,www.acmefreight.example/contact,02 5550 0909,=cold
,,,,
008,Zenith Movers,info@zenith.example,,
009,ACME FREIGHT (Dubbo),acmefreight.example,02 5550 0101,
010,Oak & Sons,n/a,,furniture removals
011,Elm Towing,https://facebook.com/elmtowing,,
012,Yew Cargo,zenith.example,,
013,Sale Freight,sale.example,,
014,Oak and Sons Ltd,ask Bob,,
015,,http://zenith.example/,,
,Total,,,
"""


@pytest.mark.sqlite
def test_every_row_comes_back_in_order_with_its_own_cells(work, web, enrich):
    web.pages |= vendor_site("http://www.acmefreight.example/", "Acme Freight", 1)
    rows = enrich(MESSY, "out.csv").rows
    found = [(x.status, x.provider and x.provider.name, x.source) for x in rows]
    assert found == [
        ("read", "Acme Freight", "site"),
        ("read", "Zenith Movers", "site"),
        ("read", "Acme Freight", "site"),
        ("no website", None, "own words"),
        ("no website", None, rows[4].source),
        ("seems to be another business", None, rows[5].source),
        ("parked", None, rows[6].source),
        ("no website", None, None),
        ("read", "Zenith Movers", "site"),
        ("no website", None, None),
    ]
    assert {x.number: x.duplicate_of.number for x in rows if x.duplicate_of} == {6: 3, 11: 7, 12: 5}
    assert [x.number for x in rows if "phone" in x.differences] == [3]

    given, written = list(csv.reader(io.StringIO(MESSY))), read_csv(work.folder / "out.csv")
    assert [row[:5] for row in written] == given
    acme, _, _, _, oak, _, yew = (dict(zip(written[1], x, strict=False)) for x in written[2:9])
    assert (acme["Site status"], acme["Activity code"]) == ("read", "cold")
    assert acme["Differs from the list"] == "phone: +61 2 5550 0101, not +61 2 5550 0909"
    assert (oak["Main activity"], oak["ID"]) == ("Household removals", "")
    assert (yew["Phone (found)"], yew["Name"]) == ("", "")

    enrich(MESSY, "out.jsonl")
    lines = list(map(json.loads, (work.folder / "out.jsonl").read_text().splitlines()))
    assert [list(line["row"].values()) for line in lines] == [x for x in given[2:] if any(x)]
    assert lines[0]["provider"]["phones"] == [phone(1)]
    assert lines[3]["provider"]["concepts"][0]["id"] == "moving"
    assert [lines[at]["provider"] for at in (5, 6, 9)] == [None] * 3
    assert sorted(work.names()) == ["Acme Freight", "Zenith Movers"]


def test_a_row_with_no_website_is_looked_up_and_never_given_a_namesake(work, serve, enrich):
    elsewhere = {"name": name(3), "address": "9 Hill Road, Elmwick NSW 2993"}
    work.crawl(serve({"/": listing([*map(card, range(4)), card(7, **elsewhere)])}))
    cases = [
        (f"{name(0)},02 5550 0000,", name(0)),
        (f'{name(1).upper()},,"2 Wharf St, Fable Bay NSW 2992"', name(1)),
        (f"{name(2)},,", name(2)),
        (f"{name(3)},02 5550 0007,", name(3)),
        (f"{name(3)},,", None),
        (f'{name(0)},03 5550 9999,"5 High Street, Ballarat VIC 3350"', None),
        ("Quite Another Firm,02 5550 0001,", None),
    ]
    rows = enrich("Name,Phone,Address\n" + "\n".join(row for row, _ in cases)).rows
    assert [row.provider and row.provider.name for row in rows] == [wanted for _, wanted in cases]
    assert rows[3].provider.record.phones == ("+61255500007",)
    assert {row.status for row in rows} == {"no website"}


@pytest.mark.sqlite
def test_a_site_far_from_a_row_is_its_own_only_with_a_contact_of_it(web, enrich):
    web.pages[ACME] = home("Acme Freight", 1).replace("Fable Bay NSW 2992", "Perth WA 6000")
    far = f'Acme Freight,{ACME},"5 High Street, Ballarat VIC 3350"'
    rows = enrich(
        f"Name,Website,Address,Phone,Email\n{far},,\n{far},02 5550 0101,\n"
        f'{far},,ap@acmefreight.example\nAcme Freight,{ACME},"9 Hill Road, Fremantle WA 6160",,'
    ).rows
    assert [bool(row.provider) for row in rows] == [False, True, True, True]
    assert rows[0].status == "seems to be another business"
    assert "Perth" in rows[0].remark


@pytest.mark.sqlite
def test_numbers_and_domains_tell_namesakes_apart(web, enrich):
    own, other = "51 824 753 556", "53 004 085 616"
    web.pages[ACME] += f"<footer>ABN {own}</footer>"
    rows = enrich(
        "Name,Website,ABN,Email\n"
        f"J Smith Holdings,{ACME},{own},\n"
        f"Acme Freight,,{other},\n"
        "Acme Freight,,,sales@acmefreight-perth.example\n"
        "Acme Freight,http://acme-freight-wa.example/,,\n"
        f"Acme Freight,{ACME},{other},\n"
    ).rows
    assert [bool(row.provider) for row in rows] == [True, False, False, False, True]
    assert rows[4].differences == {"register number": ("ABN 53004085616", "ABN 51824753556")}


@pytest.mark.sqlite
@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_an_edit_that_cannot_be_stored_is_reported(work, enrich, caplog, ending):
    out = work.folder / f"out.{ending}"
    enrich("Name,Description\nOak,furniture removals\nElm,piano and furniture moves\nYew,\n", out)
    assert not import_corrections(out, work.db, learn=False).ignored
    if ending == "csv":
        out.write_text(out.read_text("utf-8").replace("Household removals", "Towing", 1), "utf-8")
    else:
        (book := load_workbook(out)).active["D2"] = "Towing"
        book.save(out)
    [ignored] = import_corrections(out, work.db, learn=False).ignored
    assert "has no ID" in str(ignored)
    enrich(out)
    assert "have edits (rows: 1," in caplog.text


@pytest.mark.sqlite
def test_a_users_column_is_never_taken_for_ours(work, enrich, caplog):
    given = [
        ["Name", "Website", "Site status", "Remark", "ID"],
        ["Acme", ACME, "moved", "Ann", "7"],
    ]
    enrich("\n".join(map(",".join, given)), out := work.folder / "out.csv")
    out.write_text(out.read_text("utf-8").replace(",read,", ",seen,"), "utf-8")
    enrich(out, "again.csv")
    again = read_csv(work.folder / "again.csv")
    assert [row[:5] for row in again] == given
    assert again[0] == read_csv(out)[0]
    assert "have edits (rows: 1," in caplog.text

    top, acme = out.read_text("utf-8-sig").splitlines()
    out.write_text(f"Email,{top}\nann@buyer.example,{acme}\n", "utf-8")
    import_corrections(out, work.db, learn=False)
    assert not work.record("Acme Freight").get("emails")
    enrich(out, "again.csv")
    assert read_csv(work.folder / "again.csv")[1][0] == "ann@buyer.example"


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ("Hill Freight (UK)", "UK Casinos", False),
        ("Hill Freight (UK)", "Lucky Casino (UK)", False),
        ("Hill Freight - old", "Old Mill Casino", False),
        ("Hill Freight (UK) Ltd", "Hill Freight", True),
        ("J Smith Holdings (Kestrel)", "Kestrel Ltd", True),
        ("J Smith Holdings t/a Kestrel", "Kestrel Removals", True),
    ],
)
def test_a_remark_after_a_name_is_no_name(one, other, agree):
    assert names_agree(one, other) is names_agree(other, one) is agree


def test_a_later_run_says_what_changed_until_the_business_is_forgotten(work, web, enrich):
    vendors = f"Name,Website\nAcme Freight,{ACME}\nZenith Movers,{ZENITH}\n"
    assert enrich(vendors).previous is None
    assert [row.changes for row in enrich(vendors).rows] == [{}, {}]
    web.pages |= vendor_site(ACME, "Acme Freight", 3) | {ZENITH: for_sale("zenith.example")}
    assert [row.changes for row in enrich(vendors).rows] == [
        {
            "phone": ("+61 2 5550 0101", "+61 2 5550 0303"),
            "address": tuple(f"{n} Wharf Street, Fable Bay NSW 2992" for n in (2, 4)),
        },
        {"status": ("read", "parked")},
    ]
    web.pages |= vendor_site(ZENITH, "Zenith Movers", 4, MOVING)
    assert list(enrich(vendors).rows[1].changes) == ["status", "phone", "address"]
    forget(work, "acmefreight.example")
    assert "0303" not in str(work.sql("SELECT found FROM list_rows"))
    acme, _ = enrich(vendors).rows
    assert (acme.status, acme.provider) == ("blocked", None)


def analysts_workbook(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Summary").write_formula("A1", "=SUM(Vendors!E4:E6)", None, 600)
        sheet = book.add_worksheet("Vendors")
        sheet.merge_range("A1:F1", "Vendors of 2026", book.add_format({"bold": True}))
        headings = ("Code", "Vendor", "Website", "Since", "Spend", "Double")
        sheet.add_table("A3:F6", {"columns": [{"header": text} for text in headings]})
        zeros, day = (book.add_format({"num_format": x}) for x in ("00000", "dd/mm/yyyy"))
        for n, title in enumerate(("Acme Freight", "Zenith Movers", "Acme Freight"), 3):
            sheet.write_number(n, 0, n, zeros)
            sheet.write(n, 1, title)
            sheet.write_url(n, 2, ZENITH if n == 4 else ACME, None, "Visit")
            sheet.write_datetime(n, 3, datetime(2020, 1, n), day)  # noqa: DTZ001
            sheet.write_number(n, 4, 100 * (n - 2))
            sheet.write_formula(n, 5, f"=2*E{n + 1}", None, 200 * (n - 2))
        sheet.set_column("D:XFD", 12)
        chart = book.add_chart({"type": "column"})
        chart.add_series({"values": "=Vendors!$E$4:$E$6"})
        sheet.insert_chart("A9", chart)
        payments = book.add_worksheet("Payments")
        for n, row in enumerate((("Vendor", "Description"), ("Acme Freight", "March invoice"))):
            payments.write_row(n, 0, row)
    return path


@pytest.mark.sqlite
def test_a_workbook_keeps_all_it_had_and_takes_corrections_and_a_second_run(work, web, enrich):
    given, out = analysts_workbook(work.folder / "in.xlsx"), work.folder / "out.xlsx"
    result = enrich(given, out)
    assert result.rows[0].cells["Code"] == "00003"
    with zipfile.ZipFile(given) as old, zipfile.ZipFile(out) as new:
        changed = {part for part in old.namelist() if old.read(part) != new.read(part)}
    assert not [part for part in changed if "chart" in part or "sheet1" in part or "sheet3" in part]
    for data_only in (True, False):
        old, new = (load_workbook(path, data_only=data_only) for path in (given, out))
        for cell in (cell for sheet in old for row in sheet.iter_rows() for cell in row):
            twin = new[cell.parent.title][cell.coordinate]
            assert (twin.value, twin.number_format) == (cell.value, cell.number_format)
    assert new.sheetnames == ["Summary", "Vendors", "Payments", "Summary1"]
    sheet, rows = new["Vendors"], table(new["Vendors"], 3)
    assert [row["Main activity"] for row in rows[:2]] == [
        TRADES[x].label for x in ("cold", "moving")
    ]
    assert rows[2]["Duplicate of"] == "row 4"
    columns = list(rows[0])
    assert sheet.tables["Table1"].column_names == columns
    assert sheet["C4"].hyperlink.target == ACME
    assert sheet.cell(4, columns.index("Phone") + 1).hyperlink.target == f"tel:{phone(1)}"

    sheet.cell(6, columns.index("Phone") + 1).value = "+61 2 5550 7777"
    sheet.cell(5, columns.index("Main activity") + 1).value = "Vehicle towing"
    sheet.cell(3, len(columns) + 1).value, sheet.cell(4, len(columns) + 1).value = "Country", "AU"
    new.save(out)
    import_corrections(out, work.db, learn=False)
    enrich(out, "again.xlsx")
    again = load_workbook(work.folder / "again.xlsx")
    assert again.sheetnames == new.sheetnames
    acme, zenith, _ = table(again["Vendors"], 3)
    assert list(acme) == [*columns, "Country"]
    assert (acme["Phone"], acme["Country"]) == ("+61 2 5550 7777", "AU")
    assert zenith["Main activity"] == "Vehicle towing"


@pytest.mark.sqlite
@pytest.mark.parametrize(("part", "note"), [("value", "Ask Ann"), ("comment", Comment("Ask", "A"))])
def test_a_note_on_an_added_sheet_outlasts_later_runs(work, enrich, part, note):
    enrich("Vendor,Website,Description\nOak & Sons,,furniture removals\n", "0.xlsx")
    book = load_workbook(work.folder / "0.xlsx")
    setattr(book["Summary"]["C3"], part, note)
    book.save(work.folder / "0.xlsx")
    for run in (0, 1):
        enrich(work.folder / f"{run}.xlsx", f"{run + 1}.xlsx")
    book = load_workbook(work.folder / "2.xlsx")
    assert book.sheetnames == ["List", "Summary", "Summary1"]
    assert getattr(book["Summary"]["C3"], part) == note
    assert book["Summary1"]["B3"].value == "1.xlsx"


@pytest.mark.sqlite
def test_several_sheets_merged_cells_and_no_headings(work, enrich):
    with xlsxwriter.Workbook(given := work.folder / "in.xlsx") as book:
        north, south = book.add_worksheet("North"), book.add_worksheet("South")
        north.write_row(0, 0, ("Company", "Web", "Item"))
        north.merge_range("A2:A3", "Acme Freight")
        north.merge_range("B2:B3", ACME)
        north.write_column("C2", ("Ice", "Fish"))
        north.autofilter("A1:C3")
        south.write_row(0, 0, ("Zenith Movers Ltd", ZENITH))
        south.write_row(1, 0, ("Acme Freight Ltd", ACME))
    rows = enrich(given, "out.xlsx").rows
    assert [(x.sheet, x.provider.name[:4]) for x in rows] == [
        *[("North", "Acme")] * 2,
        *(("South", "Zeni"), ("South", "Acme")),
    ]
    book = load_workbook(out := work.folder / "out.xlsx")
    assert book["North"].auto_filter.ref.endswith(f"{book['North'][1][-1].column_letter}3")
    assert book["South"].max_column == 2
    moved = book["South enriched"]
    assert table(moved)[1]["Duplicate of"] == "row 2 of North"
    moved.cell(2, list(table(moved)[0]).index("Email") + 2).value = "sales@zenith.example"
    book.save(out)
    import_corrections(out, work.db, learn=False)
    assert work.record("Zenith Movers")["emails"] == ["sales@zenith.example"]
    enrich(given, "out.csv")
    assert [row[0] for row in read_csv(work.folder / "out.csv")] == (
        ["Sheet", "North", "North", "South", "South"]
    )
    assert len(enrich(given, list_sheets=["south"]).rows) == 2


@pytest.mark.sqlite
@pytest.mark.slow
@pytest.mark.parametrize("ending", ["ods", "xls"])
def test_other_workbooks_come_back_with_their_values(work, enrich, ending):
    require(which("soffice"), "apt-get install libreoffice-calc")
    given = analysts_workbook(work.folder / "in.xlsx")
    profile = f"-env:UserInstallation={(work.folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", ending, given.name]
    subprocess.run(command, cwd=work.folder, check=True, capture_output=True, timeout=200)
    enrich(work.folder / f"in.{ending}", "out.xlsx")
    book = load_workbook(work.folder / "out.xlsx")
    acme = table(book["Vendors"], 3)[0]
    assert (acme["Code"], acme["Since"].day, acme["Spend"]) == ("00003", 3, 100)
    assert acme["Site status"] == "read"
    assert book["Payments"]["B2"].value == "March invoice"


@pytest.mark.sqlite
def test_a_list_with_semicolons_keeps_them(work, enrich):
    enrich("Vendor;Spend;Description\nOak & Sons;1,50;furniture removals,=1+1\n", "out.csv")
    top, row = (work.folder / "out.csv").read_text("utf-8-sig").splitlines()
    own = "Oak & Sons;1,50;furniture removals,=1+1;"
    assert top.startswith("Vendor;Spend;Description;")
    assert row.startswith(own)
    assert "furniture removals, =1+1" in row.removeprefix(own)


def test_a_list_of_websites_alone_and_chosen_columns(work, enrich):
    enrich("acmefreight.example\nzenith.example\n", "out.csv", columns="name,phone")
    top, acme, zenith = read_csv(work.folder / "out.csv")
    assert top[:4] == ["", "Site status", "Name", "Phone"]
    assert (acme[:3], zenith[2]) == (
        ["acmefreight.example", "read", "Acme Freight"],
        "Zenith Movers",
    )
    [row] = enrich(f"A,B\n{ACME},Yew Cargo\n", fields=["website=A", "name=B"]).rows
    assert row.status == "seems to be another business"


@pytest.mark.sqlite
def test_a_language_model_is_asked_about_sites_and_own_words(enrich):
    chat = ChatServer(pick("towing"))
    try:
        vendors = (
            f"Name,Website,Description\nAcme Freight,{ACME},\nOak,,piano and furniture moves\n"
        )
        rows = enrich(vendors, llm=chat.settings()).rows
    finally:
        chat.close()
    assert [(x.matches[0].concept_id, x.matches[0].matcher) for x in rows] == [
        ("towing", "llm")
    ] * 2


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (MESSY, {"output": "list.csv"}, "is the list itself"),
        (MESSY, {"output": "no/out.csv"}, "folder that exists"),
        (MESSY, {"output": "out.pdf"}, "format"),
        (MESSY, {"output": "out.xlsx", "format": "csv"}, "End it with .csv"),
        (MESSY, {"columns": "fone"}, "column"),
        (MESSY, {"fields": ["website=Web"]}, "names the column 'Web'"),
        ("Name,Website\n", {}, "no rows"),
        ("", {}, "no column of business names"),
        ("Amount,Tax\n12,3\n", {}, "no column of business names"),
    ],
)
def test_bad_input_is_refused_before_any_request(work, web, enrich, text, options, message):
    with pytest.raises(WhodoesError, match=message):
        enrich(text, **options)
    assert not web.hits
    assert not work.db.exists()
    assert (work.folder / "list.csv").read_text() == text


def test_the_command_writes_lines_to_standard_output(cli, web, tmp_path):
    rows = f"Name,Website\nAcme Freight,{ACME}\nHome Firm,127.0.0.1:{web.port}/\n"
    (tmp_path / "list.csv").write_text(rows)
    options = "--matcher", "fast", "--delay", 0, "--proxy", web.origin, "--format", "jsonl"
    done = cli("enrich", "list.csv", "--topic", "refrigerated freight", *options)
    assert [json.loads(x)["status"] for x in done.stdout.splitlines()] == ["read", "blocked"]
    assert "2 rows: 1 read, 1 blocked" in done.stderr
    assert "--allow" in done.stderr


def test_older_than_spares_the_sites_that_were_read_since(cli, web, work):
    (work.folder / "list.csv").write_text(f"Name,Website\nAcme Freight,{ACME}\n")

    def phones():
        options = "--matcher", "fast", "--delay", 0, "--proxy", web.origin, "--format", "jsonl"
        done = cli("enrich", "list.csv", "--topic", "freight", "--older-than", 7, *options)
        return json.loads(done.stdout)["provider"]["phones"], len(web.hits)

    first = phones()
    web.pages |= vendor_site(ACME, "Acme Freight", 2)
    assert phones() == first
    work.sql("UPDATE urls SET checked_at = checked_at - 8 * 86400")
    assert phones()[0] == [phone(2)]


def test_render_reads_a_site_that_a_script_builds(cli, web, work):
    try:
        Renderer.check()
    except UnavailableError:
        require(False, "apt-get install chromium")
    written = json.dumps(home("Acme Freight", 1))
    script = Reply(f"root.innerHTML = {written}", headers={"Content-Type": "text/javascript"})
    shell = '<title>Acme Freight</title><div id="root"></div><script src="/app.js"></script>'
    web.pages = {ACME: shell, f"{ACME}app.js": script}
    (work.folder / "list.csv").write_text(f"Name,Website\nAcme Freight,{ACME}\n")
    options = "--matcher", "fast", "--delay", 0, "--proxy", web.origin, "--format", "jsonl"
    assert "Try --render" in cli("enrich", "list.csv", "--topic", "freight", *options).stderr
    row = json.loads(cli("enrich", "list.csv", "--render", "auto", *options).stdout)
    assert (row["status"], row["provider"]["phones"]) == ("read", [phone(1)])


def test_two_firms_on_one_site_builder_stay_apart(web, enrich):
    acme, oak = (f"http://sites.google.com/view/{x}/" for x in ("acme", "acmemovers"))
    web.pages |= vendor_site(acme, "Acme Freight", 3) | vendor_site(oak, "Acme Movers", 4, MOVING)
    rows = enrich(f"Name,Website\nAcme Freight,{acme}\nAcme Movers,{oak}\n").rows
    assert [(x.provider.name, x.provider.record.phones, x.duplicate_of) for x in rows] == [
        ("Acme Freight", (phone(3),), None),
        ("Acme Movers", (phone(4),), None),
    ]


def test_only_columns_about_the_trade_describe_a_vendor(enrich):
    top = "Vendor,Buyer,Purchased by,WhatsApp,What we buy"
    [row] = enrich(f"{top}\nZorbex Ltd,Tom Courier,Jo Baker,ask Ann,pallets\n").rows
    assert row.business.descriptions == ("pallets",)


def test_a_row_with_no_name_is_not_found_by_a_phone_of_another_area(enrich):
    enrich(f"Name,Website\nAcme Freight,{ACME}\n")
    rows = enrich("Name,Phone\nOak Ltd,\n,02 5550 0101\n,03 5550 0101\n").rows
    assert [x.provider and x.provider.name for x in rows] == [None, "Acme Freight", None]
