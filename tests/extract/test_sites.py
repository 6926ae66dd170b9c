"""Pages about one business, and what one page of a site teaches about the next."""

import json
import re

import pytest

from tests.extract.example_sites import company_site
from tests.extract.pages import CARD, FULL, NEGATIVES, US, layout, names, page, read

SITE = "https://www.kestrelhaul.example"
PROFILE = """<h1>Blue Heron</h1><p>Same-day parcels by cargo bike across the peninsula.</p>
<dl><dt>Category<dd>Couriers<dt>Address<dd>480 Congress St, Portland, ME 04101
<dt>Phone<dd>(207) 555-0152</dl><a href="https://blueheron.example">Website</a>"""


def own_page(title, content):
    return f"""<title>{title} | Kestrel Haulage</title>
    <nav><a href="/">Home</a><a href="/services">Services</a><a href="/contact">Contact</a></nav>
    <main>{content}</main><footer>© 2024 Kestrel Haulage. All rights reserved.</footer>"""


HOME = own_page(
    "Home",
    "<h1>Freight you can rely on</h1><p>We are a family firm that has been serving Cumbria and "
    "Lancashire since 1962.</p><p>Call 01228 600123</p>",
)
SERVICES = own_page(
    "Services",
    "<h1>What we do</h1><h2>Pallet delivery</h2><p>Next-day pallets to any address in Britain.</p>"
    "<h2>Cold storage</h2><p>Chilled and frozen space, rented by the week.</p>",
)
CONTACT = own_page(
    "Contact",
    "<h1>Contact us</h1><h3>Head Office</h3><p>4 Mill Road<br>Carlisle CA1 2AB<br>01228 600123</p>"
    "<h3>Kendal Depot</h3><p>9 Shap Road<br>Kendal LA9 6NZ<br>01539 600124</p>",
)


@pytest.mark.parametrize("beside", ["", f"<h2>Similar businesses</h2>{CARD(US[2:])}"])
def test_a_profile_is_one_record(beside):
    (record,) = read(page(PROFILE + beside, "Blue Heron | Pine Coast Guide")).records
    assert (record.kind, record.name, record.phones) == ("profile", "Blue Heron", ("+12075550152",))
    assert (record.descriptions, record.tags) == ((US[1].about,), ("Couriers",))
    assert record.website == "https://blueheron.example/"


def test_a_profile_starts_at_its_headline_even_in_a_banner():
    _, about, details = (
        PROFILE.replace(">Website<", ">Blue Heron<").replace("</p>", "</h1>").split("</h1>")
    )
    html = f"""<title>Blue Heron | Pine Coast Guide</title><header><h1>Blue Heron</h1></header>
    <div>{about}</p><h2>Details</h2><p>Open all year</p>{details.replace("<a", "<p><a")}</div>"""
    (record,) = read(html).records
    assert (record.name, record.descriptions) == ("Blue Heron", (US[1].about,))


def test_a_home_page_introduces_its_company():
    (record,) = read(HOME, f"{SITE}/", region="GB").records
    assert (record.kind, record.name) == ("company", "Kestrel Haulage")
    assert record.introduction.startswith("We are a family firm")
    assert record.area_served == "Cumbria and Lancashire"
    assert (record.phones, record.website) == (("+441228600123",), f"{SITE}/")


@pytest.mark.parametrize("after_home", [True, False])
def test_a_services_page_gives_a_description_for_each_service(after_home):
    template = read(HOME, f"{SITE}/").template if after_home else None
    (record,) = read(SERVICES, f"{SITE}/services", template=template).records
    assert (record.kind, record.name) == ("company", "Kestrel Haulage")
    assert record.descriptions == (
        "Pallet delivery: Next-day pallets to any address in Britain.",
        "Cold storage: Chilled and frozen space, rented by the week.",
    )


def test_offices_are_not_a_listing():
    (record,) = read(CONTACT, f"{SITE}/contact").records
    assert (record.name, record.address.locality) == ("Kestrel Haulage", "Carlisle")
    assert record.phones == ("+441228600123", "+441539600124")


@pytest.mark.parametrize("place", [0, 2, 3])
def test_a_remembered_layout_loses_no_card_that_is_set_otherwise(place):
    row = "<div class=c><h3><a href=/m/{slug}>{name}</a></h3><p>{street}, {town}<p>{phone}</div>"
    cards = [layout(row)([each]) for each in US[:3]]
    template = read(page("".join(cards), "Members")).template
    cards.insert(place, layout(re.sub("</?a[^>]*>", "", row))(US[3:4]))
    found = read(page("".join(cards), "Members"), template=template)
    assert sorted(record.name for record in found.records) == sorted(x.name for x in US[:4])


def test_a_car_park_is_no_office():
    parking = "<h3>Getting here</h3><p>Car park, 20 Castle Street, Carlisle CA3 8SY</p></main>"
    (record,) = read(CONTACT.replace("</main>", parking), f"{SITE}/contact").records
    assert [office.address.locality for office in record.offices] == ["Carlisle", "Kendal"]


def test_a_disclaimer_is_no_introduction():
    notice = "<p>While we try to keep these pages current, we accept no liability for errors.</p>"
    (record,) = read(HOME.replace("</h1>", f"</h1>{notice}"), f"{SITE}/").records
    assert record.introduction.startswith("We are a family firm")
    for offer in (
        "We ensure the accuracy of your scales and gauges, in our workshop or on your site.",
        "We are not only responsible for your freight, but also clear it through customs.",
    ):
        (record,) = read(HOME.replace("</h1>", f"</h1><p>{offer}</p>"), f"{SITE}/").records
        assert offer in record.description


def test_a_directory_that_spoke_for_itself_first_still_has_profiles():
    def kind(template, name):
        profile = PROFILE.replace("Blue Heron", name).partition("<a ")[0]
        found = read(own_page(name, profile), f"{SITE}/p/1", template=template).records
        return [(record.kind, record.name) for record in found]

    as_company = read(HOME, f"{SITE}/").template
    assert kind(as_company, "Blue Heron") == [("company", "Kestrel Haulage")]
    assert kind(as_company, "Blue Heron LLC") == [("profile", "Blue Heron LLC")]
    listed = read(own_page("Couriers", CARD(US)), f"{SITE}/couriers", template=as_company).template
    assert kind(listed, "Blue Heron") == [("profile", "Blue Heron")]
    assert read(SERVICES, f"{SITE}/services", template=listed).records[0].kind == "company"


def test_services_that_repeat_one_phone_are_one_business():
    offers = ["Office Removal Services", "Piano Moving", "Packing & Crating", "Storage Solutions"]
    sections = "".join(
        f"<section><h2>{offer}</h2><p>Ring 01228 600123 and ask about {offer.lower()}.</section>"
        for offer in offers
    )
    found = read(own_page("Home", sections), f"{SITE}/", region="GB").records
    assert [(record.name, record.phones) for record in found] == [
        ("Kestrel Haulage", ("+441228600123",))
    ]


def test_an_imprint_gives_only_the_firms_own_contacts():
    site = company_site(0)
    (record,) = read(site.pages["/imprint"], f"{site.origin}/imprint").records
    assert (record.phones, list(record.emails)) == (("+12075550110",), site.owner["emails"])


def test_a_rank_is_no_part_of_a_name():
    row = "<h2><b>{n}</b><a href='https://{slug}.example/'><b>. {name}</b></a></h2><p>{about}</p>"
    html = page(f"<h1>The best couriers</h1>{layout(row)(US)}")
    assert names(html) == [business.name for business in US]


def learned(*contents):
    template = None
    for content in contents:
        template = json.loads(json.dumps(read(page(content), template=template).template))
    return template


def test_a_template_rescues_a_page_with_one_record():
    (record,) = read(page(CARD(US[5:])), template=learned(CARD(US[:5]))).records
    assert (record.kind, record.name, record.phones) == ("card", US[5].name, ("+12075550196",))


def test_a_template_of_the_first_release_still_serves():
    template = learned(CARD(US[:5]))
    wrapper = {"cards": ["div.card"], "frame": ["nav"], "steps": {"h3": "name"}, "failures": 0}
    found = read(page(CARD(US[5:])), template=template | {"version": 3, "wrapper": wrapper})
    assert [(record.kind, record.name) for record in found.records] == [("card", US[5].name)]
    assert found.template == template


def test_a_template_settles_with_several_layouts():
    contents = [CARD(US), FULL["table with headers"](US)] * 2
    assert learned(*contents) == learned(*contents, CARD(US[:3]), "<p>Nothing", *contents)


@pytest.mark.parametrize("template", [learned(CARD(US)), {"layouts": 3}, {}])
def test_a_stale_template_falls_back_to_detection(template):
    html = page(FULL["bare paragraphs"](US))
    assert names(html, template=template) == [business.name for business in US]


def test_a_template_does_not_hide_a_second_layout():
    html = page(CARD(US[:2]) + FULL["table with headers"](US[2:]))
    assert len(names(html, template=learned(CARD(US)))) == len(US)


@pytest.mark.parametrize("kind", NEGATIVES)
def test_a_template_makes_no_records_of_a_directorys_other_pages(kind):
    title, content = NEGATIVES[kind]
    assert names(page(content, title), template=learned(CARD(US))) == []


def test_a_directory_is_known_by_its_listings():
    contact = page("<h1>Contact us</h1><p>Call (207) 555-0100", "Contact | Pine Coast Guide")
    assert names(contact, template=learned(CARD(US))) == []


def test_a_profile_in_the_layout_of_the_cards_is_still_a_profile():
    cards = layout("<div><h2>{name}</h2><p>{about}</p><p>{street}, {town}</p><p>{phone}</p></div>")
    html = page(cards(US[1:2]), "Blue Heron | Pine Coast Guide")
    (record,) = read(html, template=learned(cards(US))).records
    assert (record.kind, record.name) == ("profile", "Blue Heron")
