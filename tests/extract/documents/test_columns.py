"""Telling a table's columns by their headings and their values."""

import csv
import io
import logging
import random
from itertools import count, islice
from pathlib import Path

import pytest
import xlsxwriter

from tests.support.documents import read as read_document
from whodoes.errors import FileError, UsageError
from whodoes.extract.columns import (
    find_tables,
    parse_choices,
    plan_columns,
    plan_items,
    read_items,
    with_choices,
)
from whodoes.extract.reader import RawDocument

CELLS = {
    "name": ["Alder Plumbing LLC", "Birch Freight Inc", "Cedar Roofing", "Dogwood Bakery"],
    "phone": ["(207) 555-0110", "207-555-0131", "207.555.0172", "+1 207 555 0193"],
    "email": ["info@alder.example", "hi@birch.example", "a@cedar.example", "b@dogwood.example"],
    "website": ["www.alder.example", "https://birch.example/", "cedar.example", "dogwood.example"],
    "address": ["10 Main St", "2 Elm Street", "44 Ocean Ave", "7 Mill Road"],
    "locality": ["Portland", "Boston", "Chicago", "Denver"],
    "place": ["Portland, ME", "Boston, MA", "Chicago, IL", "Denver, CO"],
    "person": ["John Smith", "Mary Jones", "David Brown", "Susan Miller"],
    "id": ["100234", "100235", "100871", "102210"],
    "long id": ["2075550110", "2075550131", "2075550172", "2075550193"],
    "date": ["2024-01-15", "03/04/2023", "2022-11-30", "01.02.2021"],
    "flag": ["Yes", "No", "Yes", "Yes"],
    "trade": ["Plumbing", "Freight", "Roofing", "Bakery"],
    "form": ["LLC", "Corporation", "Sole proprietor", "Partnership"],
    "degrees": ["43.6591", "42.3601", "41.8781", "39.7392"],
    "amount": ["1,200.50", "13,000.00", "999.99", "12,345,678.00"],
    "picture": [f"https://cdn.example/{n}.png" for n in range(4)],
    "profile": [f"https://fair.example/exhibitors/{n}" for n in range(4)],
}


def read(text, fields=(), region=None):
    return read_document(text, "list.csv", with_choices("text/csv", parse_choices(fields)), region)


def fields_of(*columns):
    """Each column is a heading and the kind of its cells."""
    rows = list(zip(*(CELLS[kind] for _, kind in columns), strict=True))
    return [each.field for each in plan_columns([h for h, _ in columns], rows).columns]


def table(headings, kinds):
    text = io.StringIO()
    csv.writer(text).writerows([headings, *zip(*(CELLS[kind] for kind in kinds), strict=True)])
    return text.getvalue()


@pytest.mark.parametrize(
    "header",
    [
        "Supplier Name|Supplier Phone|Supplier Email|Supplier Website|Supplier Address|Town",
        "VENDOR_NM|PHONE_NO|EMAIL_ADDR|WEB_URL|ADDR1|CITY_NAME",
        "businessName|contact:phone|contacts.0.email|links.website|address.street|addr:city",
        "Firma Adı|Telefon Numarası|E-Posta|Web Sitesi|Adres|Şehir",
        "Firmenname|Telefonnummer|E-Mail-Adresse|Internetadresse|Straße|Ort",
        "Наименование организации|Телефон|Эл. почта|Сайт|Адрес|Город",
        "企业名称|联系电话|电子邮箱|网址|详细地址|城市",
        "Jina|Simu|Barua pepe|Tovuti|Anwani|Mji",
        "Who|Number|Write to|Online|Where|Based",
        "A|B|C|D|E|F",
    ],
)
def test_columns_in_any_language_and_order(header):
    kinds = ["name", "phone", "email", "website", "address", "locality"]
    columns = list(zip(header.split("|"), kinds, strict=True))
    expected = read(table(["Name", "Phone", "Email", "Website", "Address", "City"], kinds))
    assert (expected[0].phones, expected[0].address.text) == (
        ("+12075550110",),
        "10 Main St, Portland",
    )
    for seed in range(4):
        random.Random(seed).shuffle(columns)
        assert read(table(*zip(*columns, strict=True))) == expected


@pytest.mark.parametrize(
    ("heading", "kind", "field"),
    [
        ("Number", "phone", "phone"),
        ("Number", "long id", "phone"),
        ("Contact", "phone", "phone"),
        ("Contact", "email", "email"),
        ("Phone", "email", "email"),
        ("Telefax", "phone", "fax"),
        ("City, State", "place", "place"),
        ("Location", "place", "place"),
        ("Location", "address", "address"),
        ("Type of business", "trade", "tags"),
        ("URL", "profile", "profile_url"),
        ("Contact", "person", "other"),
        ("Contact name", "person", "other"),
        ("Parent company", "name", "other"),
        ("Vendor number", "long id", "other"),
        ("NPI", "long id", "register_numbers"),
        ("Number", "id", "other"),
        ("Since", "date", "other"),
        ("Spend", "amount", "other"),
        ("Website", "flag", "other"),
        ("Mobile", "flag", "other"),
        ("Business type", "form", "other"),
        ("Logo", "picture", "other"),
        ("Attachment", "picture", "other"),
        ("Insurance agent phone", "phone", "other"),
        ("State of incorporation", "locality", "other"),
        ("Category", "id", "other"),
        ("Licence type", "trade", "tags"),
        ("Licence type", "person", "other"),
        ("Company profile", "trade", "description"),
        ("RegAddress.PostTown", "locality", "locality"),
        ("Long description", "trade", "description"),
    ],
)
def test_heading_and_values_decide_together(heading, kind, field):
    assert fields_of(("Company", "name"), (heading, kind)) == ["name", field]


@pytest.mark.parametrize(
    "columns",
    [
        [("Vendor", "id"), ("Name 1", "name"), ("Street", "address")],
        [("Name", "person"), ("Company", "name")],
        [("Name", "person"), ("Outfit", "name")],
        [("Operator", "name"), ("Name", "trade")],
        [("Name", "person"), ("Employer", "trade")],
        [("Company", "person"), ("Name", "name")],
        [("Programme", "trade"), ("Name", "person")],
        [("alt_name", "name"), ("name", "trade")],
        [("Supplier", "id"), ("", "name")],
        [("Title", "trade"), ("Name", "name")],
        [("Company size", "form"), ("Pharmacy name", "name")],
        [("First name", "person"), ("Service provider", "name")],
    ],
)
def test_the_column_of_names(columns):
    found = fields_of(*columns)
    assert (found.index("name"), found.count("name")) == (1, 1)


def test_a_trading_name_stands_in_and_is_otherwise_kept():
    both, one = read("Business name,DBA,Contact name\nAB Holdings,Alder,Jo\n,Birch,Al")
    assert (both.name, one.name) == ("AB Holdings", "Birch")
    assert both.extra == {"DBA": "Alder", "Contact name": "Jo"}


@pytest.mark.parametrize(
    ("heading", "closed", "trading"),
    [
        ("date_closed", "2019-08-22", ""),
        ("Closed", "yes", "Sundays"),
        ("business_status", "CLOSED_PERMANENTLY", "CLOSED_TEMPORARILY"),
        ("Status", "Dissolved", "Closed"),
        ("Status", "Dissolved", "1"),
    ],
)
def test_a_closed_business_is_marked(heading, closed, trading):
    assert [x.closed for x in read(f"Name,{heading}\nAlder,{closed}\nBirch,{trading}")] == [
        True,
        False,
    ]


def test_a_list_of_sole_traders():
    [record] = read("First name,Surname,Phone\nJo,Alder,207-555-0110")
    assert record.name == "Jo Alder"


def test_a_table_with_no_header_loses_no_row():
    text = table(["x"] * 3, ["name", "phone", "place"]).partition("\n")[2]
    assert [each.name for each in read(text)] == CELLS["name"]
    assert (read(text)[0].address.locality, read(text)[0].address.region) == ("Portland", "ME")


def test_a_header_of_two_rows_and_a_second_table():
    first, second = read(
        "Company,Address,,Phone\n,Street,City,\nAlder,10 Main St,Portland,207-555-0110\n\n"
        "Phone,Vendor,City\n207-555-0131,Birch,Boston"
    )
    assert (first.address.text, first.phones) == ("10 Main St, Portland", ("+12075550110",))
    assert (second.name, second.phones) == ("Birch", ("+12075550131",))


def test_each_row_takes_one_whole_address():
    both, mailed = read(
        "Company,Mailing Address,Mailing City,Physical Address,Physical City\n"
        "Alder,PO Box 1,Boston,10 Main St,Portland\nBirch,PO Box 2,Denver,,"
    )
    assert (both.address.text, mailed.address.text) == ("10 Main St, Portland", "PO Box 2, Denver")
    assert both.extra == {"Mailing Address": "PO Box 1", "Mailing City": "Boston"}


@pytest.mark.parametrize(
    ("text", "address"),
    [
        (
            "Firma;Straße;Nr.;PLZ;Ort\nA;Hauptstraße;5;01067;Dresden",
            "Hauptstraße 5, Dresden, 01067",
        ),
        ("Name,Street,City,State,Zip\nA,1 Elm St,Saco,ME,4072.0", "1 Elm St, Saco, ME, 04072"),
        ("Name,Street,City\nA,1 Boston Road,Boston", "1 Boston Road, Boston"),
        ('Name,Street,Address,City\nA,1 Elm St,"1 Elm St, Saco ME",Saco', "1 Elm St, Saco ME"),
        ('Name,Address\nA,"Weg 2, 91126 Schwabach Germany"', "Weg 2, 91126 Schwabach, Germany"),
        ("Exhibitor,Country\nA,Germany", "Germany"),
    ],
)
def test_the_parts_of_an_address_are_joined(text, address):
    assert read(text)[0].address.text == address


def test_openstreetmap_columns():
    [record] = read(
        "@id,name,craft,contact:phone,contact:website,addr:housenumber,addr:street,addr:city,"
        "addr:postcode,@lat,@lon,shop\n"
        "7,Alder,plumber,(207) 555-0110,http://alder.example/,10,Main St,Portland,04101,43.6,-70.2,"
        "bathroom_furnishing"
    )
    assert (record.name, record.tags) == ("Alder", ("plumber", "bathroom furnishing"))
    assert (record.phones, record.website) == (("+12075550110",), "http://alder.example/")
    assert (record.address.text, record.extra) == ("10 Main St, Portland, 04101", {"@id": "7"})
    assert (record.latitude, record.longitude) == (43.6, -70.2)


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Latitude;Longitude", "43,5;-70,25"),
        ("X;Y", "-70.2500;43.5000"),
        ("X_COORD;Y_COORD", "-70.2500;43.5000"),
        ("Lat;Lng", "43.5;(70.25)"),
        ("Lat;Long", "43°30'N;70°15'W"),
        ("Location", "(43.5, -70.25)"),
        ("the_geom", "POINT (-70.25 43.5)"),
        ("lon_lat", "-70.25, 43.5"),
    ],
)
def test_coordinates(heading, cell):
    [record] = read(f"Name;{heading}\nAlder;{cell}")
    assert (record.latitude, record.longitude) == (43.5, -70.25)


@pytest.mark.parametrize(
    ("headings", "cells", "tags"),
    [
        ("NAICS", '"484110 - Trucking, local\n561730 - Lawns"', ("Trucking, local", "Lawns")),
        ("NAICS codes", '"484110 Trucking, 561730 Lawns"', ("Trucking", "Lawns")),
        ("SIC code,SIC description", "4212,Trucking", ("Trucking",)),
        ("NACE", "Trucking (49.41)", ("Trucking",)),
        ("Industry", "4212: Trucking", ("Trucking",)),
        ("NAICS", '"484110, 561730"', ("NAICS 484110", "NAICS 561730")),
        ("Categories", "\"['Retail > Bakery', '24 hour towing']\"", ("Bakery", "24 hour towing")),
    ],
)
def test_trade_codes_and_titles(headings, cells, tags):
    assert read(f"Company,{headings}\nAlder,{cells}")[0].tags == tags


@pytest.mark.parametrize(
    "row",
    ["Total,,350", "TOTAL:,,", "Grand Total,,9", "Summe,,9", "2 vendors,,", "Source: our books,,"],
)
def test_a_total_or_a_remark_is_left_out_and_reported(row, caplog):
    rows = "Total,207-555-0110,1\nTotal Plumbing,,2"
    assert [x.name for x in read(f"Name,Phone,Spend\n{rows}\n{row}")] == ["Total", "Total Plumbing"]
    assert "line 4 is a" in caplog.text


def test_a_trade_alone_on_a_row_is_the_heading_of_the_rows_below(caplog):
    rows = "PLUMBERS,\nElm Ltd,207-555-0110\nRoofing,\nOak Ltd,207-555-0111\nFir Roofing,"
    assert [(x.name, x.context) for x in read(f"Name,Phone\n{rows}")] == [
        ("Elm Ltd", "PLUMBERS"),
        ("Oak Ltd", "Roofing"),
        ("Fir Roofing", "Roofing"),
    ]
    assert "line 2 is a heading" in caplog.text


@pytest.mark.parametrize(
    "later", ["D,Elm St,x", '"D",Elm St,x', 'D,"Elm St, Saco",x', 'D 12",Elm St,x']
)
def test_an_unclosed_quotation_mark_is_an_error_with_its_line(later):
    with pytest.raises(FileError, match="line 3: a quotation mark is never closed"):
        read(f'Name,Address,Note\nA,Elm St,x\n"B,Elm St,x\nC,Elm St,x\n{later}\nE,Elm St,x\n')


def test_a_row_with_too_many_cells_is_mended_or_reported(caplog):
    mended, _ = read("Name,Phone\nAlder, Inc.,207-555-0110\nBirch,Inc.,207-555-0131")
    assert (mended.name, mended.phones) == ("Alder, Inc.", ("+12075550110",))
    assert "line 3 has more cells than the header" in caplog.text


def test_a_cell_that_cannot_be_read_is_kept_and_reported(caplog):
    _, record = read("Name,Phone\nAlder,207-555-0110\nBirch,ask Bob")
    assert (record.phones, record.extra) == ((), {"Phone": "ask Bob"})
    assert "line 3 has no phone number in its cell under 'Phone'" in caplog.text


def test_the_report_names_every_column(caplog):
    with caplog.at_level(logging.INFO, "whodoes"):
        text = table(["Vendor", "Name 1", "Number", "Spend"], ["id", "name", "phone", "amount"])
        read(text, ["ignore=Spend"])
    assert caplog.messages[1:] == [
        "  name: 'Name 1'",
        "  phone: 'Number' (by its values)",
        "  kept as they are: 'Vendor'",
        "  left out: 'Spend'",
    ]


@pytest.mark.parametrize("column", ["Owner", "owner ", "2", "B"])
def test_a_choice_overrules(column):
    text = "Company,Owner,Phone,Fax\nAlder,Jo,207-555-0110,207-555-0131"
    [record] = read(text, [f"name={column}", "phones=Fax"])
    assert (record.name, record.phones, record.faxes) == ("Jo", ("+12075550131",), ())
    assert record.extra == {"Company": "Alder", "Phone": "207-555-0110"}


@pytest.mark.parametrize(
    ("field", "error", "message"),
    [
        ("name", UsageError, "FIELD=COLUMN"),
        ("phon=Name", UsageError, "Did you mean 'phone'"),
        ("phone=Tel", FileError, "'Tel', but the columns are 'Name', 'Phone'"),
        ("name=", FileError, "no column of business names"),
    ],
)
def test_a_wrong_choice_is_refused(field, error, message):
    with pytest.raises(error, match=message):
        read("Name,Phone\nAlder,207-555-0110", [field])


def test_a_choice_is_about_the_sheets_that_have_its_column():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for rows in ([("Name", "Shop"), ("Jo", "Alder")], [("Name", "City"), ("Birch", "Saco")]):
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    found = read(file.getvalue(), ["description=Shop"])
    assert [(x.name, x.description) for x in found] == [("Jo", "Alder"), ("Birch", None)]


def test_every_row_comes_back_in_order_and_untouched():
    body = b"Name,Phone\nAlder,n/a\n,207-555-0110\nAlder,n/a\nTotal,\n"
    pairs = list(next(find_tables(io.BytesIO(body), Path("a.csv"))).read())
    assert [row.cells for row, _ in pairs] == [
        tuple(x.split(",")) for x in body.decode().split()[1:]
    ]
    assert [record and record.name for _, record in pairs] == ["Alder", None, "Alder", None]


def test_text_is_read_only_as_far_as_it_is_needed():
    file = io.BytesIO(b"Name,Phone\n" + "Café Alder,207-555-0110\n".encode() * 100_000)
    table = next(find_tables(file, Path("a.csv")))
    assert len(list(islice(table.read(), 300))) == 300
    assert file.tell() < len(file.getvalue()) / 5


def test_an_accent_far_down_decides_the_encoding():
    body = ("Name,Note\n" + f"Alder,{'x' * 1000}\n" * 1100 + "Müller Café,x").encode("cp1252")
    assert read(body)[-1].name == "Müller Café"


def test_keys_of_nested_items():
    item = {"id": "7", "names.primary": "Alder", "brand.names.primary": "Acme"}
    item |= {"categories.0.name": "Bakery", "owner.name": "Jo", "phones.0.type": "office"}
    item |= {"addresses.0.freeform": "1 Elm St", "addresses.1.freeform": "2 Oak St"}
    record = plan_items([item]).record(item)
    assert (record.name, record.tags, record.address.text) == ("Alder", ("Bakery",), "1 Elm St")


def test_a_key_that_the_sample_lacked_is_still_read():
    late = {"phone": "207-555-0110", "owner": "Jo"}
    items = ({"name": f"Shop {n}", **(late if n == 300 else {})} for n in count())
    _, record = next(islice(read_items(items, RawDocument(b"", "file:///a.json")), 300, None))
    assert (record.phones, record.extra) == (("+12075550110",), {"owner": "Jo"})


def test_any_cells_give_records_or_a_clear_error():
    chance = random.Random(1)
    pieces = [x for cells in CELLS.values() for x in cells[:1]]
    pieces += [
        "",
        "",
        "[",
        "[]",
        "['",
        "Name",
        "Phone",
        "Zip",
        "Lat",
        "NAICS",
        "1.2.3°N",
        "²³",
        "URL",
    ]
    pieces += ["Street", "City", "Country", "Geo", "http://[", "POINT (a b)", "Total", "-", "<b>"]
    for _ in range(150):
        text = io.StringIO()
        rows = (chance.choices(pieces, k=chance.randint(1, 5)) for _ in range(5))
        csv.writer(text).writerows([["Name", *chance.choices(pieces, k=4)], *rows])
        try:
            names = [record.name for record in read(text.getvalue())]
        except FileError as error:
            names = [str(error)]
        assert all(names)


@pytest.mark.parametrize(
    ("cell", "tags"),
    [
        ("24-Hour Towing", ("24-Hour Towing",)),
        ("488410 - 24-Hour Towing", ("24-Hour Towing",)),
        ("484110-General freight", ("General freight",)),
        ("Children&#39;s Clothing; Caf&eacute; supplies", ("Children's Clothing", "Café supplies")),
        ("Bar &amp;#038; Grill", ("Bar & Grill",)),
    ],
)
def test_a_category_stays_whole(cell, tags):
    assert read(f"Name,Category\nAlder Ltd,{cell}")[0].tags == tags


@pytest.mark.parametrize(
    ("first", "second", "text"),
    [
        ("12 Mill Road", "Mill Road Trading Estate", "12 Mill Road, Mill Road Trading Estate"),
        ("Unit 5 Moor Lane Estate", "12 Moor Lane", "Unit 5 Moor Lane Estate, 12 Moor Lane"),
        ("12 Moor Ln", "12 Moor Lane Leeds", "12 Moor Lane Leeds"),
    ],
)
def test_only_a_repeated_address_line_is_left_out(first, second, text):
    [record] = read(f"Name,Address 1,Address 2\nAlder Ltd,{first},{second}")
    assert record.address.text == text


@pytest.mark.parametrize("line", ["Unit 4, Leeds Road", "Unit 4, Leeds Road, Leeds"])
def test_a_street_named_after_its_town_does_not_replace_the_town(line):
    [record] = read(f'Name,Address,Town\nAlder Ltd,"{line}",Leeds')
    assert record.address.text == "Unit 4, Leeds Road, Leeds"
