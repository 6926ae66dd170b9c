import io

import pytest
import xlsxwriter

from tests.support.documents import read
from whodoes import export_catalog, import_pages
from whodoes.errors import FileError

ROWS = [
    ["Our carriers"],
    [],
    ["Name", "Company Name", "Services", "Phone 1", "Phone (mobile)", "E-Mail", "Web"],
    [
        "Jo",
        "Müller Cargo",
        "Pallet freight",
        "08 9321 4567",
        "0412 345 678",
        "A@m.example",
        "m.example",
    ],
    ["Al", "Bare", "n/a", "6.18932E+10", "", "", "-"],
    ["Nobody", "", "Towing"],
]


def workbook():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet("Staff").write_column(0, 0, ["Name", "Jo"])
        sheet = book.add_worksheet("Carriers")
        for number, row in enumerate(ROWS):
            sheet.write_row(number, 0, row)
    return file.getvalue()


def delimited(separator, encoding):
    return "\r\n".join(map(separator.join, ROWS)).encode(encoding)


@pytest.mark.parametrize(
    "content",
    [delimited(",", "utf-8"), delimited(";", "cp1252"), delimited("\t", "utf-16"), workbook()],
    ids=["csv", "european", "unicode text", "xlsx"],
)
def test_a_table_as_people_save_it(content, caplog):
    full, bare = read(content, region="AU")
    assert (full.name, full.description) == ("Müller Cargo", "Pallet freight")
    assert full.phones == ("+61893214567", "+61412345678")
    assert (full.emails, full.website) == (("a@m.example",), "http://m.example/")
    assert (bare.description, bare.phones, bare.website) == (None, (), None)
    assert "6 has no usable name" in caplog.text
    assert "5 has a phone that a spreadsheet rounded" in caplog.text


def test_an_address_in_several_columns():
    [record] = read(
        "Vendor,Address 1,Address 2,City,State,ZIP\nA,1 Main St,Suite 2,Boston,MA,02110"
    )
    assert record.address.text == "1 Main St, Suite 2, Boston, MA, 02110"
    assert (record.address.locality, record.address.postcode) == ("Boston", "02110")


def test_a_table_without_names_is_refused():
    with pytest.raises(FileError, match="no column of business names"):
        read("year,total\n2020,4", content_type="text/csv")


def load(work, name, lines):
    path = work.folder / name
    path.write_text("\n".join(["Company,Services,Phone,Address", *lines]), encoding="utf-8")
    return import_pages([path], "transport", work.db, matcher="fast").counts.records


def test_importing_again_doubles_nothing_even_in_a_chain(work):
    rows = [f"Parcel Point,Parcel lockers,+61 1300 123 456,{n} Hay St" for n in range(1, 121)]
    assert load(work, "a.csv", [*rows, rows[0]]) == 120
    assert load(work, "a.csv", [*rows, rows[0]]) == 0
    assert load(work, "a.csv", ["Newcomer,Towing,,", *reversed(rows[1:])]) == 1
    assert load(work, "copy.csv", rows[1:]) == 0
    assert len(work.records()) == 120


def test_our_own_export_reads_back(work):
    load(work, "a.csv", ['=Best Movers,-Removals,+61 8 9321 4567,"1 Hay St, Darwin NT 0800"'])
    [before] = work.records()
    export_catalog(exported := work.folder / "out.csv", work.db)
    [after] = read(exported.read_bytes())
    for field in ("name", "description", "phones", "address", "postcode", "website"):
        assert after.to_json()[field] == before[field]
    assert after.name == "=Best Movers"
    assert before["position_precision"] == "town"
    assert after.latitude is None
    assert "latitude" not in after.extra
    export_catalog(exported, work.db, columns=["default,latitude,longitude,position_place"])
    [after] = read(exported.read_bytes())
    assert (after.description, after.latitude, after.extra) == ("-Removals", None, {})
    assert after.address.region == "NT"


def test_the_columns_that_enrich_added_are_told_from_the_users_own():
    [record] = read(
        b"Name,Position,Source,Site status,Latitude,Longitude,Position (found),ID,whodoes check\n"
        b"Best Movers,Owner,Ann,read,-12.46,130.84,town,7,x",
        "enriched.csv",
    )
    assert (record.latitude, record.extra) == (None, {"Position": "Owner", "Source": "Ann"})


@pytest.mark.parametrize("ending", ["", ", Australia"])
def test_a_countrys_code_is_neither_a_region_nor_said_twice(ending):
    row = f'Best Movers,"3 Kiln Road, Geelong VIC{ending}",Geelong,AU'
    [record] = read(f"Name,Address,Town,Country\n{row}".encode())
    assert record.address.text == f"3 Kiln Road, Geelong VIC{ending or ', AU'}"
    assert (record.address.region, record.address.country) == ("VIC", "AU")


@pytest.mark.parametrize(
    ("cell", "website"),
    [
        ("http://m.example/our fleet/", "http://m.example/our%20fleet/"),
        ("m.example/about us.html", "http://m.example/about%20us.html"),
        ("m.example/fleet (old site)", "http://m.example/fleet"),
        ("m.example/fleet or n.example/vans", "http://m.example/fleet"),
        ("http://m.example/fleet http://n.example/", "http://m.example/fleet"),
    ],
)
def test_a_space_ends_a_website_unless_its_path_goes_on(cell, website):
    (record,) = read(f"Company,Website\nMuller Cargo,{cell}", content_type="text/csv")
    assert record.website == website


def test_a_word_over_a_link_gives_the_link():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Company", "Website", "E-mail"])
        sheet.write("A2", "Ace")
        sheet.write_url("B2", "https://ace.example/", string="Visit")
        sheet.write_url("C2", "mailto:hi@ace.example?subject=Quote", string="Write")
    [record] = read(file.getvalue())
    assert (record.website, record.emails) == ("https://ace.example/", ("hi@ace.example",))
