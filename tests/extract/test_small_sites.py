"""The row that a small company's site gives, in the forms that several countries use."""

# ruff: noqa: E501

import json

import pytest

from tests.extract.pages import page, read
from tests.extract.test_fields import first
from tests.extract.test_sites import PROFILE, SITE, own_page
from whodoes.extract.values.emails import find_emails
from whodoes.extract.values.places import parse_address


def company(content, region="GB"):
    html = own_page("Contact", f"<h1>Contact us</h1><p>We deliver pallets overnight.</p>{content}")
    (record,) = read(html, f"{SITE}/contact", region=region).records
    return record


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("12 rue de la Paix, 44003 Nantes Cedex 1", "Nantes||44003|"),
        ("12 rue de la Paix 75002 Paris France", "Paris||75002|FR"),
        ("12 rue de la Paix, 95700 Roissy en France", "Roissy en France||95700|"),
        ("12 rue du 8 Mai 1945, Rennes", "Rennes|||"),
        ("Rue du 1 Mars, 2000 Neuchâtel", "Neuchâtel||2000|"),
        ("Calle Mayor 5, 35001 Las Palmas de Gran Canaria", "Las Palmas de Gran Canaria||35001|"),
        ("Calle Mayor 5, 28901 Getafe (Madrid)", "Getafe|Madrid|28901|"),
        ("Hauptstraße 5, 06108 Halle (Saale)", "Halle (Saale)||06108|"),
        ("Hauptstr. 5, Fürth, Bayern 90762, Germany", "Fürth|Bayern|90762|DE"),
        ("Hauptstr. 5, Esslingen, 73728, DE", "Esslingen||73728|DE"),
        ("5 Main St, Dover, DE 19901", "Dover|DE|19901|US"),
        ("Kerkstraat 5, NL-1017 GC Amsterdam", "Amsterdam||NL-1017 GC|NL"),
        ("Kerkstraat 5, 5211 AB ’s-Hertogenbosch", "’s-Hertogenbosch||5211 AB|NL"),
        ("4 Mill Road, Watford, Herts WD17 2AB", "Watford|Herts|WD17 2AB|GB"),
        ("4 Mill Road, Naas, Co Kildare, W91 X285", "Naas|Co Kildare|W91 X285|IE"),
        ("4 Mill Road, Leeds, England, LS1 2AB, United Kingdom", "Leeds||LS1 2AB|GB"),
        ("4 Mill Road, Leeds LS1 2AB, Free Parking", "Leeds||LS1 2AB|GB"),
        ("100 Main St, New York, NY 10001, US", "New York|NY|10001|US"),
        ("100 King St W, Toronto, ON M5X 1A9, CA", "Toronto|ON|M5X 1A9|CA"),
    ],
)
def test_the_town_is_told_from_what_stands_beside_it(text, parts):
    found = parse_address(text)
    told = (found.locality, found.region, found.postcode, found.country)
    assert "|".join(part or "" for part in told) == parts


@pytest.mark.parametrize(
    "line",
    [
        "Registered office: {}. Company No. 01234567",
        "Kestrel Haulage Ltd. Registered in England No. 1234567. Registered Office: {}",
        "{}, VAT No: GB 123 4567 89",
        "{}, Lic. 123456",
        "© 2024 Kestrel Haulage Ltd, {}. All Rights Reserved.",
        "© 2024 Kestrel Haulage - {} - Privacy Policy",
        "{} <a href=/map>Get Directions</a>",
    ],
)
def test_small_print_is_no_part_of_an_address(line):
    address = "1 King Street, Manchester M2 6AW"
    assert company(f"<p>{line.format(address)}<p>Tel: 01228 600123").address.text == address


@pytest.mark.parametrize("street", ["C/ Dos de Mayo, 5", "C/ Mayor s/n", "Gran Vía, 5, 1ª planta"])
def test_a_spanish_street_stays_with_its_town(street):
    record = first(f"<p>{street}<br>28013 Madrid</p><p>+34 915 123 456</p>")
    assert record.address.text == f"{street}, 28013 Madrid"


@pytest.mark.parametrize(
    "html",
    [
        "<p>Telefonnummer: {}<br>Faxnummer: {}",
        "<p>Tél. {} - Télécopie : {}",
        "<p>{} (p) | {} (f)",
        "<p>Tél./Fax : {}<br>Fax : {}",
        "<table><tr><td>Telefon:<br>Telefax:<br>Inhaber:<td>{}<br>{}<br>Hans Berger</table>",
    ],
)
def test_a_fax_is_told_from_a_phone(html):
    record = company(html.format("0711 234567", "0711 234568"), "DE")
    assert (record.phones, record.faxes) == (("+49711234567",), ("+49711234568",))


def test_a_post_box_in_the_same_town_is_no_branch():
    html = "<p>Kerkstraat 5<br>1017 GC Amsterdam<p>Postbus 123<br>1000 AB Amsterdam<p>T 020 1234567"
    record = company(html, "NL")
    assert (record.address.postcode, record.offices) == ("1017 GC", ())


def test_a_declared_country_is_no_region():
    address = {"streetAddress": "12 rue Haute", "addressLocality": "Rezé", "postalCode": "44400", "addressCountry": "FR"}  # fmt: skip
    item = {"@type": "LocalBusiness", "name": "Kestrel Haulage", "address": address}
    found = company(f"<script type=application/ld+json>{json.dumps(item)}</script><p>Tel: 02 40 12 34 56", "FR").address  # fmt: skip
    assert (found.region, found.country) == (None, "FR")


def test_a_site_builders_samples_are_not_read():
    html = "<p>500 Terry Francine Street<br>San Francisco, CA 94158<p>Tel: 01228 600123"
    assert company(html).address is None
    assert find_emails("info@mysite.com, ihre@email.de, nom@exemple.fr") == []


@pytest.mark.parametrize(
    "line", ["© 2023 par {}. Créé avec Wix.com", "© 2010-present {}", "© 2024 {} Privacy Policy"]
)
def test_a_copyright_line_gives_the_bare_name(line):
    html = f"<title>Mon site</title><h1>Contact</h1><footer>{line.format('Toiture Morel')}</footer>"
    names = read(html, f"{SITE}/").evidence.names
    assert {x.text for x in names if x.source in ("copyright", "title")} == {"Toiture Morel"}


@pytest.mark.parametrize("heading", ["Other information", "Weitere Informationen"])
def test_a_profile_goes_on_under_a_heading_of_more_details(heading):
    html = PROFILE.replace("<dl>", f"<p>Open all year<p>Family run<h2>{heading}</h2><dl>")
    (record,) = read(page(html, "Blue Heron | Pine Coast Guide")).records
    assert record.phones == ("+12075550152",)
