"""Vendor lists as accounting programs and address books export them."""

import pytest

from tests.support.documents import read as read_document

OWN, POSTAL = "10 Main St,Saco,04072", "PO Box 1,Chicago,60601"


def read(*lines):
    return read_document("\n".join(lines), "list.csv", "text/csv", None)


@pytest.mark.parametrize(
    ("header", "is_second"),
    [
        ("Bill-to Street,Bill-to City,Bill-to Zip,Ship-to Street,Ship-to City,Ship-to Zip", True),
        ("Home Street,Home City,Home Zip,Business Street,Business City,Business Zip", True),
        ("Billing Address,City,Zip,Shipping Address,City,Zip", True),
        ("Billing Street,Billing City,Billing Zip,Mailing Street,Mailing City,Mailing Zip", True),
        ("Straße (Rechnung),Ort (Rechnung),PLZ (Rechnung),Straße,Ort,PLZ", True),
        ("Address 1 - Street,Address 1 - City,Zip,Address 2 - Street,Address 2 - City,Zip", False),
    ],
)
def test_two_addresses_are_not_mixed(header, is_second):
    row = f"{POSTAL},{OWN}" if is_second else f"{OWN},{POSTAL}"
    [record] = read(f"Company,{header}", f"Alder LLC,{row}")
    assert record.address.text == "10 Main St, Saco, 04072"


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Address,City,Zip,Physical Address", f"{OWN},2 Elm St"),
        ("Mailing Address,Physical Address,City,Zip", "10 Main St,Same as mailing,Saco,04072"),
        ("Addr1,Addr2,City,Zip", f"Alder LLC,{OWN}"),
        ("Address,City,Zip", f"Alder LLC {OWN}"),
        ("ADRNR,STRAS,ORT01,PSTLZ", f"0000012345,{OWN}"),
        ("Address 1 - Label,Address 1 - Street,City,Zip", f"Work,{OWN}"),
        ("Street,City,Zip,Office Location", f"{OWN},Room 4"),
        ("Street,City,Zip,Estado", f"{OWN},Activo"),
    ],
)
def test_an_address_takes_in_nothing_else(header, cells):
    [record] = read(f"Company,{header}", f"Alder LLC,{cells}")
    assert record.address.text == "10 Main St, Saco, 04072"


def test_a_second_line_goes_with_the_street_before_it():
    [record] = read("Name,Shipping Address,Address 2,City", "Alder LLC,10 Main St,Suite 4,Saco")
    assert record.address.text == "10 Main St, Suite 4, Saco"


def test_the_position_of_another_address_is_not_taken():
    [record] = read(
        "Name,BillingStreet,BillingLatitude,BillingLongitude,ShippingStreet",
        "Alder LLC,2 Elm St,41.8781,-87.6298,10 Main St",
    )
    assert (record.address.text, record.latitude) == ("10 Main St", None)


def test_an_italian_province_is_no_american_state():
    milan, detroit = read(
        "Name,Address,City,State,Zip",
        "Rossi Srl,Via Roma 5,Milano,MI,20121",
        "Alder LLC,1 Main St,Detroit,MI,48201",
    )
    assert milan.address.country != "US" == detroit.address.country


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("*ContactName,FirstName,LastName,LegalName", "Alder LLC,John,Smith,"),
        ("Contact Name,First Name,Last Name", "Alder LLC,John,Smith"),
        ("Supplier Name,Account Name", "Alder LLC,J Okafor"),
        ("Name,Account Name", "Alder LLC,Office Supplies"),
    ],
)
def test_the_name_is_that_of_the_supplier(header, cells):
    [record] = read(f"{header},Phone", f"{cells},207-774-0110")
    assert record.name == "Alder LLC"


def test_each_of_datevs_columns_of_names_is_read():
    records = read(
        "Name (Adressattyp Unternehmen);Name (Adressattyp natürl. Person);"
        "Vorname (Adressattyp natürl. Person);Name (Adressattyp keine Angabe);Ort",
        *("Müller GmbH;;;;Bonn", ";Meier;Hans;;Ulm", ";;;Hansa AG;Kiel"),
    )
    assert [record.name for record in records] == ["Müller GmbH", "Hans Meier", "Hansa AG"]


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Account", "2077740110"),
        ("N° compte", "0123456780"),
        ("TELFX", "207-774-0110"),
        ("Account Owner Email", "jo@buyer.example"),
        ("Contract Manager Phone", "207-774-0110"),
        ("Account Type", "Expense"),
        ("Type", "Prospect"),
        ("Service Area", "Adult Social Care"),
    ],
)
def test_the_buyers_own_columns_say_nothing_of_the_supplier(heading, cell):
    [record] = read(f"Supplier,City,{heading}", f"Alder LLC,Saco,{cell}")
    assert not any((record.phones, record.emails, record.tags, record.area_served))


@pytest.mark.parametrize(
    "footer",
    [
        ['"Monday, January 15, 2024 10:15 AM GMT-08:00"'],
        ["(2 rows affected)"],
        ["Confidential Information - Do Not Distribute", "Copyright © 2024 Acme"],
        ["My vendors", '"Copyright (c) 2000-2024 salesforce.com, inc."', "Buyer Inc"],
    ],
)
def test_a_reports_footer_is_no_business(footer):
    records = read("Vendor,Phone", "Alder LLC,207-774-0110", "Birch Inc,", *footer)
    assert [record.name for record in records] == ["Alder LLC", "Birch Inc"]
