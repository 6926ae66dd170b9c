"""Phones, emails, websites, addresses and coordinates that a buyer can trust."""

import json
from base64 import b64encode

import pytest

from tests.extract.pages import CARD, US, layout, page, read, script
from tests.extract.test_fields import first
from whodoes.extract import extract
from whodoes.extract.html.records import completed
from whodoes.extract.values.places import parse_address
from whodoes.model import Record

PHONE = "<p>(207) 555-0199</p>"


@pytest.mark.parametrize(
    ("text", "region", "phones"),
    [
        ("0044 (0)20 7946 0958", None, ["+442079460958"]),
        ("0049 (0)7121/123456", "DE", ["+497121123456"]),
        ("022-23456789/90", "IN", ["+912223456789", "+912223456790"]),
        ("+91 22 28246841 / 42", None, ["+912228246841", "+912228246842"]),
        ("13 11 14", "AU", ["+61131114"]),
        ("Call 13 11 14 today", "AU", ["+61131114"]),
        ("(312) 555-0142 or (800) 555-0142", "US", ["+13125550142", "+18005550142"]),
        ("020 7946 0958<br>+44 20 7946 0958", "GB", ["+442079460958"]),
        ("Valparaiso, IN 46383 (219) 555-0139", "US", ["+12195550139"]),
        ("10115 (030) 1234567", "DE", ["+49301234567"]),
        ("٠٢٠ ٧٩٤٦ ٠٩٥٨", "GB", ["+442079460958"]),
        ("電話０３－３４５６－７８９１", "JP", ["+81334567891"]),
        ("Tel.-Nr. 07121 123456", "DE", ["+497121123456"]),
        *(
            (f"Tel: 020 7946 0958 {remark}", "GB", ["+442079460958"])
            for remark in ("(24 hours)", "/ 24 hrs", "24/7", "(2 lines)", "9am-5pm", "8:30-17:00")
        ),
        ("+44 20 7946 0958 (3 depots)", None, ["+442079460958"]),
        ("Tel. 07121 1234 11 am Montag", "DE", ["+497121123411"]),
        ("1-800-FLOWERS", "US", ["+18003569377"]),
        ("Phone: 555-0142", "US", ["555-0142"]),
        ("Tel. 22123456 99123456", "CY", ["+35722123456", "+35799123456"]),
        ("Phone: +18(0)443456", "US", []),
        ("Phone: 999-999-9999", "US", []),
        ("Phone: 004420794609581", "GB", []),
        ("Phone: 555-0142 / 555-0143", "US", ["555-0142", "555-0143"]),
        ("C.F. e P.I. 06123450963", "IT", []),
        ("CVR-nr.: 28 45 67 12", "DK", []),
        ("Org.nr. 912 34 567", "NO", []),
        ("DE89 3704 0044 0532 0130 00", "DE", []),
        ("Steuernummer 07121/12345", "DE", []),
        ("80331 (2. Stock)", "DE", []),
        ("Product code 0207-946-0958", "GB", []),
        ("XR-0207-946-0958", "GB", []),
        ("BS970:1991 2080A15", "GB", []),
        ("07.12.2024", "DE", []),
        ("Your IP: 88.128.82.151", "DE", []),
        ("4929 1234 5678 9012", "DK", []),
    ],
)
def test_phones(text, region, phones):
    assert list(first(f"<p>{text}</p>", region=region).phones) == phones


def test_a_domain_that_is_sold_worldwide_names_no_country():
    record = first("<p>(312) 555-0142</p>", url="https://guide.carrd.co/", region="US")
    assert record.phones == ("+13125550142",)


def cloudflare(email):
    return bytes([0x5A, *(byte ^ 0x5A for byte in email.encode())]).hex()


def base64(text):
    return b64encode(text.encode()).decode()


@pytest.mark.parametrize(
    "html",
    [
        'info@kestrel<span style="display:none">REMOVE</span>.co.uk',
        "<style>.x9{display: none}</style>info@<b class=x9>no</b>kestrel.co.uk",
        "<style>.x8{DISPLAY: NONE}</style>info@<b class=x8>no</b>kestrel.co.uk",
        'info<span style="font-size:0">no</span>@kestrel.co.uk',
        "<span>info</span><span>@</span><span>kestrel</span><span>.co.uk</span>",
        "&#105;nfo&#64;kestrel.co.uk",
        "info {at} kestrel (dot) co [.] uk",
        "info at kestrel dot co dot uk",
        '<span style="unicode-bidi: bidi-override; direction: rtl">ku.oc.lertsek@ofni</span>',
        f'<a data-cfemail="{cloudflare("info@kestrel.co.uk")}">[email&#160;protected]</a>',
        f'<a href="/cdn-cgi/l/email-protection#{cloudflare("info@kestrel.co.uk")}">Email</a>',
        """<span id="cloak7">This email address is being protected from spambots.</span><script>
        document.getElementById('cloak7').innerHTML = ''; var addy7 = '&#105;nfo' + '&#64;';
        addy7 = addy7 + 'kestrel' + '&#46;' + 'co' + '&#46;' + 'uk';
        document.getElementById('cloak7').innerHTML += '<a href="mailto:' + addy7 + '">' + addy7
        </script>""",
        f'<joomla-hidden-mail first="{base64("info")}" last="{base64("kestrel.co.uk")}">'
        "This email address is being protected.</joomla-hidden-mail>",
        "<script>var u = 'info', d = 'kestrel.co.uk'; document.write(u + '\\x40' + d)</script>",
        f"<script>document.write(atob('{base64('info@kestrel.co.uk')}'))</script>",
        """<a href="javascript:linkTo_UnCryptMailto('nbjmup+jogpAlftusfm/dp/vl');">Email</a>""",
        '<a href="#" data-user="info" data-domain="kestrel.co.uk">Email</a>',
        'info@kestrel.co.uk logo@2x.png <a hidden href="mailto:trap@kestrel.co.uk">trap</a>',
    ],
)
def test_cloaked_emails(html):
    record = first(f"{PHONE}<p>{html}</p>")
    assert (record.emails, record.description) == (("info@kestrel.co.uk",), None)


def test_an_apostrophe_is_part_of_an_email():
    assert first("<p>Write to 'sean.o'hara@kestrel.ie'</p>").emails == ("sean.o'hara@kestrel.ie",)


@pytest.mark.parametrize("text", ["Follow us @ kestrel.com", "Order @ www.kestrel.com"])
def test_an_at_sign_before_a_website_makes_no_email(text):
    assert first(f"{PHONE}<p>{text}</p>").emails == ()


@pytest.mark.parametrize("town", ["Telford", "Webster", "Telluride"])
def test_a_town_that_begins_like_a_label_stays_in_the_address(town):
    record = first(f"<p>12 Main St, {town} 207-555-0199</p>")
    assert (record.address.text, record.phones) == (f"12 Main St, {town}", ("+12075550199",))


@pytest.mark.parametrize(
    ("url", "is_own"),
    [
        ("https://sites.google.com/view/acme", True),
        ("https://www.line.co.uk/", True),
        ("https://line.me/acme", False),
        ("https://www.google.co.uk/search?q=acme", False),
    ],
)
def test_which_links_to_platforms_are_websites(url, is_own):
    assert first(f'{PHONE}<a href="{url}">Website</a>').website == (url if is_own else None)


def test_a_website_without_its_scheme_is_no_profile():
    record = first(f'{PHONE}<p><a href="www.acme.com">www.acme.com</a></p>')
    assert (record.website, record.profile_url) == ("http://www.acme.com/", None)
    items = [
        {"@type": "LocalBusiness", "name": x.name, "telephone": x.phone, "url": url}
        for x, url in zip(US, ["acme.de", "acme.html", "/c"], strict=False)
    ]
    data = f'<script type="application/ld+json">{json.dumps(items)}</script>'
    assert [(x.website, x.profile_url) for x in read(page(data)).records[:2]] == [
        ("http://acme.de/", None),
        (None, "https://www.guide.example/l/acme.html"),
    ]


def test_cards_filed_under_cookies_are_no_consent_dialogs():
    card = """<div class="post category-cookies"><h3>{name}</h3><p>{street}</p><p>{phone}</p>
    <p>We bake and accept orders for cookies.</p></div>"""
    assert [x.name for x in read(page(layout(card)(US))).records] == [x.name for x in US]


NOTICE = "We use cookies to improve your experience and to measure our audience."
OFFER = "We haul grain and fertiliser all year."


@pytest.mark.parametrize(
    "html",
    [
        f'<div id="onetrust-consent-sdk"><p>{NOTICE}</p></div>',
        f'<div role="dialog"><p>We value your privacy. {NOTICE}</p></div>',
        f'<div class="x1"><p>{NOTICE}</p><div><button>Accept all</button></div></div>',
        f"<p hidden>{NOTICE} (207) 555-0100</p>",
        f'<div class="d-none"><p>{NOTICE}</p></div>',
        f'<p style="position:absolute; left:-9999px">{NOTICE}</p>',
        f'<p style="visibility: hidden">{NOTICE}</p>',
    ],
)
def test_hidden_text_and_consent_dialogs_are_left_out(html):
    found = read(page(CARD(US).replace("</h3>", f"</h3>{html}", 1)))
    assert found.records == read(page(CARD(US))).records
    assert "cookies" not in found.text


@pytest.mark.parametrize(
    "html",
    [
        f'<div role="tabpanel" hidden>{PHONE}</div>',
        f'<div class="accordion-body" style="display:none">{PHONE}</div>',
        '<p><button>Show phone</button> <span style="display:none">(207) 555-0199</span></p>',
        f'<a href="#p1">Show phone</a><p>{OFFER}</p><div id="p1" hidden>{PHONE}</div>',
        f'<div class="d-none d-md-block">{PHONE}</div>',
        f"<style>@media print {{ .tel {{display:none}} }}</style><div class=tel>{PHONE}</div>",
        f'<div class="cookie-shop">{PHONE}<p>Cookies baked daily.</p></div>',
    ],
)
def test_what_a_visitor_can_see_or_open_is_read(html):
    assert first(html).phones == ("+12075550199",)


def test_a_page_that_is_hidden_until_a_script_runs_is_read():
    assert len(read(f'<div style="display:none">{page(CARD(US))}</div>').records) == len(US)


@pytest.mark.parametrize("column", [0, 1, 2])
def test_a_cell_that_spans_rows_belongs_to_each(column):
    def row(cells, town):
        return "<tr>" + "".join([*cells[:column], town, *cells[column:]])

    rows = [row(["<th>Company", "<th>Phone"], "<th>Town")]
    for n, business in enumerate(US[:6]):
        town = "" if n % 3 else f"<td rowspan=3>{'Isny' if n else 'Saco'}"
        rows.append(row([f"<td>{business.name}", f"<td>{business.phone}"], town))
    records = read(page(f"<h1>Members</h1><table>{''.join(rows)}</table>")).records
    assert [(r.name, r.address.text, len(r.phones)) for r in records] == [
        (business.name, "Saco" if n < 3 else "Isny", 1) for n, business in enumerate(US[:6])
    ]


def test_a_header_that_spans_columns_does_not_shift_the_others():
    rows = layout("<tr><td>{name}<td>{phone}<td>Isny")(US)
    html = f"<h1>Members</h1><table><tr><th colspan=2>Company<th>Town{rows}</table>"
    assert {record.address.text for record in read(page(html)).records} == {"Isny"}


@pytest.mark.parametrize(
    "link",
    [
        '<a href="https://atlas.example/dir?address={n}+Main+St">{street}, {town}</a>',
        '<a href="https://my.broker.example/partner/{slug}/quote">Get a quote</a>',
        '<a href="https://{slug}.booking.example/">Book</a>',
    ],
)
def test_a_site_that_serves_many_firms_is_the_website_of_none(link):
    html = layout(f"<div><h3>{{name}}</h3><p>{{phone}}</p>{link}</div>")(US)
    assert [record.website for record in read(page(html)).records] == [None] * len(US)


@pytest.mark.parametrize(
    "href",
    [
        "https://www.google.com/url?q=https://kite.example/&sa=D",
        "/go?id=4&url=https%253A%252F%252Fkite.example",
        "/out/https://kite.example/",
        f"/r?u={base64('https://kite.example/')}",
        "https://kite.example/?utm_source=https://www.guide.example/",
    ],
)
def test_redirects_are_unwrapped(href):
    assert first(f'{PHONE}<a href="{href}">Website</a>').website == "https://kite.example/"


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("No local or international moves, Not available in AK or HI", None),
        ("Our address is: 720 Brazos St, Austin, TX 78701", "720 Brazos St, Austin, TX 78701"),
        ("We are at 12 Dock Street, Denver, CO 80223 for you", "12 Dock Street, Denver, CO 80223"),
        ("Acme Limited, Gordon Road, Staines, TW18 3BG", "Gordon Road, Staines, TW18 3BG"),
    ],
)  # fmt: skip
def test_an_address_holds_no_prose(text, address):
    assert first(f"{PHONE}<p>{text}</p>").to_json()["address"] == address


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("4120 Clipper Court, Fremont CA 94538 USA", "Fremont|CA|94538|US"),
        ("3047 W Cermak Rd Chicago, IL 60623", "Chicago|IL|60623|US"),
        ("7901 4th St N, St. Petersburg, FL", "St. Petersburg|FL||US"),
        ("41 Pine Drive, Medford, 11763 NY, United States", "Medford|NY|11763|US"),
        ("1 Main St, Port Washington, NY 11050", "Port Washington|NY|11050|US"),
        ("5 Park Ave, New York, NY 10016", "New York|NY|10016|US"),
        ("8 Elm St, Bath, New Brunswick, Canada, E7L 1B2", "Bath|New Brunswick|E7L 1B2|CA"),
        ("1305 Welch St, North Vancouver, V7P 1B3, BC, Canada", "North Vancouver|BC|V7P 1B3|CA"),
        ("302 Swanston St, Carlton, 3053, VIC", "Carlton|VIC|3053|AU"),
        ("2 High St, Horsham, West Sussex, RH12 1AA", "Horsham|West Sussex|RH12 1AA|GB"),
        ("1 High St, Ryde, Isle of Wight, PO33 1AA", "Ryde|Isle of Wight|PO33 1AA|GB"),
        ("1 Hay St, Perth, WA", "Perth|WA||AU"),
        ("Via Roma 5, Milano, MI, 20121", "Milano|MI|20121|"),
        ("1 Elm St, Miami, Fla. 33101", "Miami|Fla.|33101|"),
        ("Main Street, Adare, Co. Limerick", "Adare|Co. Limerick||"),
        ("Via Verdi 12, 20121 Milano (MI)", "Milano|MI|20121|"),
        ("Rua Augusto, 60 - Blumenau - SC, CEP: 89070-630", "Blumenau|SC|89070-630|"),
        ("Plot 4, Juinagar, Navi Mumbai, Maharashtra 400705", "Navi Mumbai|Maharashtra|400705|IN"),
        ("6720 Szeged, Kárász u. 5.", "Szeged||6720|"),
        ("Germany, 80331 München, Lindenstraße 4", "München||80331|DE"),
    ],
)  # fmt: skip
def test_the_parts_of_an_address_come_in_any_usual_order(text, parts):
    found = parse_address(text)
    told = (found.locality, found.region, found.postcode, found.country)
    assert "|".join(part or "" for part in told) == parts


def test_a_full_stop_after_a_postcode_is_no_part_of_the_address():
    assert parse_address("9 Kiln Rd, Carlton VIC 3053.").text == "9 Kiln Rd, Carlton VIC 3053"
    assert parse_address("6720 Szeged, Kárász u. 5.").text.endswith("u. 5.")


FIRM = {"@type": "AutoDealer", "name": "Kestrel Motors", "telephone": "+44 20 7946 0958"}
PARTS = {"@type": "AutoPartsStore", "name": "Parts", "telephone": "+44 20 7946 0111"}
OFFICE = {"streetAddress": ["Unit 4", "9 Mill Lane"], "addressLocality": "Hexham"}
OTHER = {"@type": "Store", "name": "Blue Heron", "telephone": "+44 20 7946 0222"}


def declared(*items, escape=lambda html: html):
    data = escape(json.dumps({"@graph": [*items, OTHER]}))
    record, other = read(page(f'<script type="application/ld+json">{data}</script>')).records
    assert (record.name, other.name) == ("Kestrel Motors", "Blue Heron")
    return record


def test_json_ld_addresses_by_reference():
    office = {"@id": "#office", "@type": "PostalAddress", "addressCountry": "UK", **OFFICE}
    address = declared(FIRM | {"address": {"@id": "#office"}}, office).address
    assert (address.text, address.country) == ("Unit 4, 9 Mill Lane, Hexham, UK", "GB")


def test_json_ld_contact_points_all_count():
    points = [{"telephone": "+44 20 7946 0001"}, {"telephone": "+44 20 7946 0002"}]
    fax = {"contactType": "Fax", "telephone": "+44 20 7946 0003"}
    record = declared(FIRM | {"contactPoint": [*points, fax]})
    assert record.phones == ("+442079460958", "+442079460001", "+442079460002")
    assert record.faxes == ("+442079460003",)


@pytest.mark.parametrize(
    "items",
    [
        [FIRM | {"@type": "GolfCourse"}],
        [FIRM | {"@type": ["LocalBusiness", "Product"]}],
        [FIRM | {"department": [PARTS]}],
        [FIRM | {"department": {"@id": "#parts"}}, PARTS | {"@id": "#parts"}],
        [FIRM | {"branchOf": {"@type": "Organization", "name": "Kestrel Group"}}],
        [FIRM | {"@id": "#firm", "location": {"@id": "#firm"}}],
    ],
)
def test_json_ld_shapes_give_one_business(items):
    assert declared(*items).phones == ("+442079460958",)


def test_json_ld_with_escaped_quotes():
    assert declared(FIRM, escape=lambda text: text.replace('"', "&quot;")).phones


def test_json_ld_same_as_gives_the_firms_own_site():
    sites = ["https://www.wikidata.org/wiki/Q1", "https://register.example/1"]
    record = declared(FIRM | {"sameAs": [*sites, "https://kestrel.example/"]})
    assert record.website == "https://kestrel.example/"


def test_json_ld_coordinates():
    record = declared(FIRM | {"geo": {"latitude": "51.48", "longitude": 0}})
    assert (record.latitude, record.longitude, record.found_by["longitude"]) == (
        51.48, 0, "JSON-LD",
    )  # fmt: skip
    assert completed(Record("Kestrel"), record).longitude == 0


@pytest.mark.parametrize("phone", [True, False])
def test_the_pages_data_gives_emails_and_coordinates(phone):
    results = [
        {
            "name": business.name,
            "primaryEmail": f"office@{business.slug}.example",
            "callContactNumber": {"value": business.phone} if phone else None,
            "addressView": {"suburb": "Portland", "latitude": "43.66", "longitude": "-70.25"},
        }
        for business in US
    ]
    cards = layout("<div><h3>{name}</h3><p>{phone}</p></div>")(US)
    records = read(page(cards + script({"results": results}, "text/javascript"))).records
    assert [(r.emails, r.latitude, r.longitude) for r in records] == [
        ((f"office@{business.slug}.example",), 43.66, -70.25) for business in US
    ]


@pytest.mark.parametrize(
    ("html", "point"),
    [
        ('<i data-lat="43.66" data-lng="-70.25"></i>', (43.66, -70.25)),
        ('<a href="https://maps.google.com/?q=43.66%2C-70.25">Map</a>', (43.66, -70.25)),
        ('<iframe src="//google.com/maps/embed?pb=!2d-70.25!3d43.66"></iframe>', (43.66, -70.25)),
        ('<i data-lat="0" data-lng="0"></i>', (None, None)),
        ('<i data-lat="143.66" data-lng="nan"></i>', (None, None)),
    ],
)
def test_coordinates_on_a_card(html, point):
    record = first(PHONE + html)
    assert (record.latitude, record.longitude) == point


def test_a_query_is_sent_in_the_pages_encoding():
    html = '<meta charset="iso-8859-1"><a href="/städte?ort=München&x=&#19968;">München</a>'
    [link] = extract(html.encode("latin-1"), "https://guide.example/").links
    assert link.url == "https://guide.example/st%C3%A4dte?ort=M%FCnchen&x=%26%2319968%3B"


@pytest.mark.parametrize("before", ["⌂ ", "📍", "© 2026 Amber Arch Ltd. "])
def test_an_icon_or_a_copyright_is_no_part_of_an_address(before):
    address = "31 Foundry Road, Auburn, ME 04210"
    assert first(f"<p>{before}{address}</p>{PHONE}").address.text == address


def test_control_characters_are_no_part_of_an_address():
    record = first(f"{PHONE}<p>9 Quay Street\x03<br>Bath, ME 04530</p>")
    assert record.address.text == "9 Quay Street, Bath, ME 04530"
