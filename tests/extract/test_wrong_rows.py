"""Readings that gave wrong rows on real sites, shown on invented pages that are not trained on."""

# ruff: noqa: E501

from dataclasses import replace

import pytest

from tests.extract.pages import CARD, FULL, US, layout, names, page, read
from tests.extract.test_fields import first
from tests.extract.test_sites import HOME, SITE, own_page
from whodoes.extract.models import fitted_models
from whodoes.extract.site.identity import is_site_of, names_agree
from whodoes.extract.site.judgment import judge_site
from whodoes.extract.site.placeholders import Placeholder, find_placeholder
from whodoes.extract.values.places import parse_address
from whodoes.model import Record

EVERYONE = [business.name for business in US]


def test_a_profile_under_the_title_of_its_directory():
    html = """<title>Coastal Makers Guild</title><p><a href="/find">Back to search results</a>
    <h1>Tern Glassworks</h1><p>9 Quay Street<br>Bath, ME 04530<p>Phone: (207) 555-0171
    <p>hello@terns.example<p><a href="https://terns.example">terns.example</a>"""
    assert names(html, "https://guild.example/show?id=7") == ["Tern Glassworks"]


@pytest.mark.parametrize(
    "name", ["Tern Events and Party Hire", "Tern Boat Repair Services", "Land and Sea"]
)
def test_the_words_of_a_name_are_not_the_subject_of_its_profile(name):
    html = page(f"<h1>{name}</h1><p>9 Quay Street, Bath, ME 04530<p>(207) 555-0171", name)
    url = f"https://guide.example/businesses/{'-'.join(name.lower().split())}"
    assert [(x.name, x.kind) for x in read(html, url).records] == [(name, "profile")]


def test_a_job_advert_is_no_profile():
    title = "Evening Cleaner Wanted"
    html = page(f"<h1>{title}</h1><p>Part time<p>Bath, ME<p>(207) 555-0171", f"{title} | Business Directory")  # fmt: skip
    assert names(html, "https://guide.example/ads/81") == []


@pytest.mark.parametrize("shape", ["cards", "table with headers", "bare paragraphs"])
def test_a_last_page_with_one_card_is_a_listing_without_the_pages_before(shape):
    records = read(page(FULL[shape](US[:1])), "https://guide.example/list?page=4").records
    assert [(x.name, x.kind) for x in records] == [(US[0].name, "card")]


def test_the_fields_of_a_lone_card_are_no_businesses():
    html = page(f"<h1>Members</h1>{FULL['a paragraph a line'](US[5:])}")
    assert set(names(html)) <= {US[5].name}


def test_a_heading_among_the_entries_is_left_out():
    row = layout("<div><h3>{name}</h3><p>{street}, {town}<p>{phone}</div>", "{}")
    more = "<div><h3>View all our suppliers</h3><p>There are many more of them.</div>"
    assert names(page(f"<h1>Suppliers</h1><div>{row(US)}{more}</div>")) == EVERYONE


def test_the_filters_beside_a_listing_are_no_businesses():
    kinds = "Alpine Basque Bavarian Creole Danish Fusion Goan Hunan Isan Jain Keralan Levantine"
    links = "".join(f"<li><a href='/restaurants/{x}'>{x}</a>" for x in kinds.split())
    assert names(page(f"<h1>Restaurants</h1>{CARD(US)}<ul>{links}</ul>")) == EVERYONE


@pytest.mark.parametrize("name", ["Okafor (Leeds) Ltd", "2150.vc"])
def test_a_name_is_not_cut_at_its_own_punctuation(name):
    listed = [replace(US[0], name=name), *US[1:]]
    rows = layout("<li>{name}, {street}, {town}, {phone}", "<ul>{}</ul>")(listed)
    assert names(page(f"<h1>Members</h1>{rows}")) == [name, *EVERYONE[1:]]


def test_names_in_capitals_end_where_their_trades_begin():
    listed = [replace(x, name=x.name.upper()) for x in US]
    rows = layout("<li>{name} Snack Bar {phone}", "<ul>{}</ul>")(listed)
    assert names(page(f"<h1>Members</h1>{rows}")) == [x.name for x in listed]


@pytest.mark.parametrize(
    ("inner", "address"),
    [
        ("<p>Am Anger 4, 88316, Pizzeria, Jo Brandt", "Am Anger 4, 88316"),
        ("<p>Kornfeld 4, 5281, Cafeteria, Jo Brandt", "Kornfeld 4, 5281"),
        ("<p>4 Mill Road, Nampa, Idaho, MC#879475, USDOT 2414797", "4 Mill Road, Nampa, Idaho"),
        ("<p>(Takeaway), 4 Mill Road, Hexham NE46 1AB", "4 Mill Road, Hexham NE46 1AB"),
        ("<div class=location><span>Hauptsitz</span><h4>Werk Nord</h4><p>Kornweg 1<br>83064 Raubling</div>", "Kornweg 1, 83064 Raubling"),
        ("<p>Lake Heights, Kate Rd, Pune, Lake Heights, Kate Road, Pune 411033", "Lake Heights, Kate Road, Pune 411033"),
    ],
)  # fmt: skip
def test_an_address_holds_nothing_else(inner, address):
    assert first(inner).address.text == address


def test_a_state_in_small_letters():
    address = parse_address("1422 Elm St, Seattle Wa. 98112")
    assert (address.locality, address.region, address.country) == ("Seattle", "WA", "US")


@pytest.mark.parametrize(
    ("footer", "address"),
    [
        ("Kestrel Haulage, 4 Mill Road, Carlisle CA1 2AB", "4 Mill Road, Carlisle CA1 2AB"),
        ("Kestrel Haulage 4 Mill Road, Carlisle CA1 2AB", "4 Mill Road, Carlisle CA1 2AB"),
        ("Kestrel Building - Copyright ©2014 - All rights reserved - Contact Us", None),
    ],
)
def test_a_companys_address_is_without_its_name(footer, address):
    (record,) = read(HOME.replace("</footer>", f"<p>{footer}</footer>"), f"{SITE}/").records
    assert (record.address and record.address.text) == address


@pytest.mark.parametrize(
    ("lines", "phone"),
    [
        ("Tel: 18683462376", "+18683462376"),
        ("电话: 18683462376", "+8618683462376"),
        ("28 Martin Drive, Harare<p>Tel: 0772739518", "+263772739518"),
    ],
)
def test_a_phone_on_a_site_of_no_known_country(lines, phone):
    html = own_page("Contact", f"<h1>Contact us</h1><p>We offer haulage services.<p>{lines}")
    assert read(html, f"{SITE}/contact").records[0].phones == (phone,)


def test_a_parking_page_is_not_the_remembered_companys():
    template = read(HOME, f"{SITE}/").template
    assert template["company"] == "Kestrel Haulage"
    parked = "<title>Buy this domain</title><h1>This domain is for sale</h1><p>Make us an offer for it today, and it can be yours within the week."
    assert names(parked, f"{SITE}/", template=template) == []


def test_a_members_name_and_mail_do_not_make_it_the_owner():
    def evidence(path, title, content):
        html = f"<title>{title} | Valley Chamber</title><main>{content}</main>"
        return read(html, f"https://vcc.example{path}").evidence

    firms = ["Sable", "Tern", "Wren", "Larch", "Osier", "Quill", "Rowan", "Teal"]
    pages = [evidence("/", "Home", "<h1>Welcome</h1>")] + [
        evidence(f"/m/{x}", f"{x} Contracting Ltd", f"<h1>{x} Contracting Ltd</h1><p>info@{x.lower()}contracting.example")
        for x in firms
    ]  # fmt: skip
    assert judge_site(pages, fitted_models()).owner.name == "Valley Chamber"


def test_a_sites_own_phone_is_known_in_its_national_form():
    def evidence(n):
        html = own_page(f"Depot {n}", "<p>We haul pallets.</p><p>Call +44 1228 600123</p>")
        return read(html, f"{SITE}/{n}").evidence

    site = judge_site([evidence(n) for n in range(8)], fitted_models())
    own, national, other = (
        site.revised(Record("Company Profile", kind="profile", phones=(phone,), probability=0.9))
        for phone in ("+441228600123", "01228 600123", "01539 600124")
    )
    assert own == national < other


@pytest.mark.parametrize("name", ["Photo Express Ltd", "Picture Perfect Weddings", "Logo Wear"])
def test_a_name_may_begin_with_a_word_for_a_picture(name):
    assert names(page(CARD(US)).replace(US[2].name, name))[2] == name


def test_a_pictures_text_names_a_business_after_the_word_logo():
    cards = layout('<div><img src=l.png alt="Logo {name}"><p>{street}</p><p>{phone}</p></div>')
    assert names(page(cards(US))) == EVERYONE


def test_a_superscript_in_a_menu_does_not_lose_the_page():
    assert names(page(CARD(US) + "<select><option>Price per m²</option></select>")) == EVERYONE


def test_a_last_page_does_not_lead_back():
    links = "".join(f'<a class=inactive href="?page={n}">{n}</a> ' for n in (1, 2))
    html = page(f"{CARD(US)}<div class=pagination>{links}<span class=current>3</span></div>")
    assert read(html, "https://guide.example/list?page=3").next_url is None


def front_page(title, holder="", host="tern", text="We serve customers all over Yorkshire."):
    html = f"""<title>{title}</title><h1>{title}</h1><p>{text}<p>Tel: 0113 496 0100
    <p>5 High Street, Leeds LS1 1AB</p><footer>© 2024 {holder}</footer>"""
    return read(html, f"https://www.{host}.example/")


@pytest.mark.parametrize(
    ("title", "holder", "host", "name"),
    [
        ("Tern Funeral Home", "", "tfh", "Tern Funeral Home"),
        ("Welcome to Sunrise Care Home", "Sunrise Care Home", "sunrisecare", "Sunrise Care Home"),
        ("Contact Electrical Ltd", "Contact Electrical Ltd", "cel", "Contact Electrical Ltd"),
        ("Eye Contact", "", "eyecontact", "Eye Contact"),
        ("Contact Eye Contact", "", "eyecontact", "Eye Contact"),
        ("1066 Removals Ltd", "1066 Removals Ltd", "movers", "1066 Removals Ltd"),
        ("Tern, Jones & Brown LLP", "Tern, Jones & Brown LLP", "tjb", "Tern, Jones & Brown LLP"),
        ("Acme Home", "", "acme", "Acme"),
        ("Contact Acme", "", "acme", "Acme"),
        ("Acme Home", "Acme <a href='/contact'>Contact</a>", "acme", "Acme"),
    ],
)
def test_an_owners_name_keeps_its_own_words_and_no_others(title, holder, host, name):
    assert front_page(title, holder, host).evidence.company.name == name


@pytest.mark.parametrize("name", ["Sunrise Care Home", "Contact Electrical Ltd"])
def test_a_profiles_name_keeps_a_word_for_a_page(name):
    html = page(f"<h1>{name}</h1><p>9 Quay Street, Bath, ME 04530<p>(207) 555-0171", f"{name} | Business Directory")  # fmt: skip
    html += f'<script type="application/ld+json">{{"@type": "LocalBusiness", "name": "{name}"}}</script>'
    assert names(html, "https://guide.example/businesses/81") == [name]


@pytest.mark.parametrize(
    ("text", "is_parked"),
    [
        ("Vehicles can be parked free of charge.", False),
        ("Your car is parked by our insured drivers.", False),
        ("Les vins du domaine en vente au caveau.", False),
        ("Wir helfen beim Domain kaufen.", False),
        ("This web page is parked free, courtesy of a registrar.", True),
        ("tern.example is for sale.", True),
        ("Ce domaine est en vente.", True),
    ],
)
def test_only_wording_about_the_domain_makes_a_page_with_an_address_parked(text, is_parked):
    assert (find_placeholder(front_page("Tern", text=text)) is Placeholder.PARKED) is is_parked


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("1200 NW Main St, Portland, OR", ("Portland", "OR", None, "US")),
        ("1500 NE Broadway, Portland, OR", ("Portland", "OR", None, "US")),
        ("Damrak 1, 1012 NW Amsterdam, NL", ("Amsterdam", None, "1012 NW", "NL")),
        ("PO Box 1234, Dallas, TX", ("Dallas", "TX", None, "US")),
        ("Suite 1200, Dallas, TX 75201", ("Dallas", "TX", "75201", "US")),
        ("Unit 1200, Leeds", ("Leeds", None, None, None)),
        ("Postfach, 8001 Zürich", ("Zürich", None, "8001", None)),
        ("Hauptstr. 1, 10115 Berlin, DE", ("Berlin", None, "10115", "DE")),
        ("Hauptstr. 1, 35037 Marburg, DE", ("Marburg", None, "35037", "DE")),
        ("12 Main St, Wilmington, DE 19801", ("Wilmington", "DE", "19801", "US")),
        ("Via Roma 1, 09124 Cagliari, CA", ("Cagliari", "CA", "09124", None)),
        ("64000 Monterrey, NL", ("Monterrey", "NL", "64000", None)),
    ],
)
def test_a_postcode_and_a_country_are_not_read_into_other_parts(text, parts):
    found = parse_address(text)
    assert (found.locality, found.region, found.postcode, found.country) == parts


@pytest.mark.parametrize(
    ("host", "known", "is_its"),
    [
        ("walterroofing", {}, False),
        ("walterroofing", {"address": parse_address("2 Quay Road, Bristol BS1 4DJ")}, False),
        ("walterroofing", {"address": parse_address("2 Quay Road, Leeds LS9 4DJ")}, True),
        ("walterroofing", {"phones": ("+441134960100",)}, True),
        ("walterroofing", {"emails": ("jo@walterroofing.example",)}, True),
        ("walkerroofing", {}, True),
    ],
)
def test_a_name_with_one_other_letter_needs_a_second_sign(host, known, is_its):
    pages = [front_page("Walter Roofing", "Walter Roofing", host).evidence]
    site = judge_site(pages, fitted_models(), "company")
    assert is_site_of(Record("Walker Roofing", **known), pages, site) is is_its


@pytest.mark.parametrize(
    ("other", "agree"),
    [("Walter Roofing", False), ("Walker's Roofing", True), ("Walker Rofing", True)],
)
def test_names_agree_by_their_own_words(other, agree):
    assert names_agree("Walker Roofing", other) is agree
