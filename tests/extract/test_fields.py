import json

import pytest

from tests.extract.pages import CARD, US, layout, names, page, read, script
from whodoes.errors import UsageError
from whodoes.extract import check_region
from whodoes.model import Address


def first(inner, **options):
    """Return the first of three cards, which holds `inner`."""
    others = layout("<div><h3>{name}</h3><p>{street}</p><p>{phone}</p></div>")(US[1:3])
    html = f"<h1>Members</h1><div><h3>Acme Ltd</h3>{inner}</div>{others}"
    return read(html, **options).records[0]


def test_contacts_are_told_apart():
    record = first(
        "<p>Tel: 02 9374 4000 / 0412 345 678, Fax: 02 9374 4001</p><p>ABN 51 824 753 556</p>"
        '<p>sales [at] acme [dot] example</p><a href="https://facebook.com/acme">Facebook</a>'
        '<a href="/out?to=https%3A%2F%2Facme.example%2F">Website</a><p>Areas served: Illawarra</p>',
        region="au",
    )
    assert record.phones == ("+61293744000", "+61412345678")
    assert record.faxes == ("+61293744001",)
    assert record.emails == ("sales@acme.example",)
    assert record.website == "https://acme.example/"
    assert record.area_served == "Illawarra"
    assert record.description is None


def test_the_page_knows_its_country_better_than_the_user():
    record = first("<p>09 379 1234</p>", url="https://guide.co.nz/", region="AU")
    assert record.phones == ("+6493791234",)


def test_a_phone_of_no_known_country_is_kept_as_written():
    assert first("<p>(02) 9374 4000</p>").phones == ("(02) 9374 4000",)


def test_regions_are_checked():
    assert check_region(" uk ") == "GB"
    with pytest.raises(UsageError, match="two-letter"):
        check_region("Australia")


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("12 Dock Street, Denver, CO 80223", ("Denver", "CO", "80223", "US")),
        ("3 Bay Rd, Perth WA 6000", ("Perth", "WA", "6000", "AU")),
        ("3 Bay Rd, Perth WA 6000.", ("Perth", "WA", "6000", "AU")),
        ("Lindenstraße 4, 80331 München, Germany", ("München", None, "80331", "DE")),
        ("9 Mill Lane, Hexham, NE46 1AB", ("Hexham", None, "NE46 1AB", "GB")),
        ("Oak Brook, Illinois", ("Oak Brook", "Illinois", None, "US")),
    ],
)
def test_addresses_are_taken_apart(text, parts):
    assert first(f"<p>{text}</p>").address == Address(text.removesuffix("."), *parts)


def test_a_description_has_no_buttons_ratings_or_hours():
    record = first(
        "<p>4.8 (120 reviews)</p><p>We haul grain and fertiliser all year. Read more</p>"
        '<ul class="tags"><li>Bulk haulage<li>IT</ul><p>Mon-Fri 8:00-17:00</p>'
        "<button>Save it</button>"
    )
    assert record.descriptions == ("We haul grain and fertiliser all year.",)
    assert record.tags == ("Bulk haulage", "IT")


def test_a_profile_url_belongs_to_one_card():
    html = layout(
        '<div><h3>{name}</h3><a href="/trade/freight">Freight</a><p>{phone}</p>'
        '<a href="/e/{n}">Details</a></div>'
    )(US[:2])
    urls = [record.profile_url for record in read(page(html)).records]
    assert urls == ["https://www.guide.example/e/1", "https://www.guide.example/e/2"]


def test_a_name_that_is_cut_short_is_completed():
    html = layout('<div><h3><a title="{name}">{name:.6}…</a></h3><p>{phone}</p></div>')(US)
    assert names(page(html)) == [business.name for business in US]


def test_a_name_may_stand_only_in_an_attribute():
    html = layout('<div data-name="{name}"><p>{street}, {town}</p><p>{phone}</p></div>')(US)
    assert names(page(html)) == [business.name for business in US]


def test_advertisements_in_another_template_count():
    ads = layout("<li><b>{name}</b><br>{phone}<br>{street}", "<aside><ul>{}</ul></aside>")
    assert names(page(CARD(US[:4]) + ads(US[4:]))) == [business.name for business in US]


def test_branches_with_one_name_stay_apart():
    html = layout("<div><h3>Acme Ltd</h3><p>{street}, {town}</p><p>{phone}</p></div>")(US[:2])
    assert names(page(html + CARD(US[2:]).replace(' class="item"', ""))).count("Acme Ltd") == 2


def declared(business):
    address = {"@type": "PostalAddress", "streetAddress": business.street}
    return {
        "@type": "Plumber",
        "name": business.name,
        "telephone": business.phone,
        "address": address,
    }


def stored(business):
    return {"id": 1, "companyName": business.name, "store_phone": business.phone}


LISTED = json.dumps([stored(business) for business in US[:2]])
DATA = {
    "a graph": ("JSON-LD", script({"@graph": [declared(b) for b in US[:2]]})),
    "a trailing semicolon beside a broken block": (
        "JSON-LD",
        '<script type="application/ld+json">{"@type": "Store", "name": </script>'
        + script([declared(b) for b in US[:2]]).replace("</script>", ";</script>"),
    ),
    "microdata": (
        "microdata",
        layout(
            '<p itemscope itemtype="https://schema.org/LocalBusiness"><meta itemprop="name" '
            'content="{name}"><meta itemprop="telephone" content="{phone}"></p>'
        )(US[:2]),
    ),
    "RDFa": (
        "RDFa",
        layout(
            '<p typeof="schema:Store"><meta property="schema:name" content="{name}">'
            '<meta property="schema:telephone" content="{phone}"></p>'
        )(US[:2]),
    ),
    "microformats": (
        "microformat",
        layout(
            '<p class="h-card"><img class="p-name" alt="{name}">'
            '<a class="p-tel" href="tel:{phone}"></a></p>',
            "<nav>{}</nav>",
        )(US[:2]),
    ),
    "state": (
        "embedded JSON",
        f'<script>window.state = {{"page": {{"hits": {LISTED}}}}};</script>',
    ),
    "a string": ("embedded JSON", f"<script>push([1, {json.dumps('7:' + LISTED)}])</script>"),
    "an attribute": ("embedded JSON", f"<div id=map data-pins='{LISTED}'></div>"),
    "JavaScript": (
        "embedded JSON",
        layout("{{name: '{name}', phone: '{phone}',}},", "<script>var a = [{}]</script>")(US[:2]),
    ),
}


@pytest.mark.parametrize("case", DATA)
def test_data_alone_is_enough(case):
    source, html = DATA[case]
    records = read(page(html)).records
    assert [(r.name, r.phones) for r in records] == [
        ("Harbor Freightways Inc.", ("+12075550141",)),
        ("Blue Heron", ("+12075550152",)),
    ]
    assert records[0].found_by["phones"] == source


def test_partial_data_completes_the_cards_and_the_directory_is_left_out():
    site = {"@type": "Organization", "name": "Pine Coast", "url": "/", "telephone": "555 0100"}
    data = script([site, declared(US[1]) | {"email": "hi@heron.example"}])
    records = read(page(CARD(US), head=data)).records
    assert len(records) == len(US)
    assert records[1].emails == ("hi@heron.example",)
    assert (records[1].found_by["name"], records[1].found_by["emails"]) == (
        "repeated block",
        "JSON-LD",
    )


def test_an_employer_in_a_job_posting_is_not_advertised():
    jobs = [{"@type": "JobPosting", "hiringOrganization": declared(b)} for b in US]
    assert names(page(script(jobs))) == []


@pytest.mark.parametrize(
    ("row", "around"),
    [
        ("<tr><td>{name}<td>Isny", "<table><tr><td>Firma<td>Ort{}</table>"),
        ("<tr><td>{name}<td>Isny", "<table><tr><th colspan=2>2024<tr><th>Name<th>Town{}</table>"),
        (
            "<div><div>{name}</div><div>Isny</div></div>",
            "<div><div>Name</div><div>City</div></div>{}",
        ),
        ("<div><h4>{name}</h4><p><img src='/i/location.png'> Isny</p></div>", "{}"),
        ("<div><h4>{name}</h4><p><svg><use href='#pin'/></svg> Isny</p></div>", "{}"),
        ("<div><h4>{name}</h4><p><b>City</b> Isny</p></div>", "{}"),
    ],
)
def test_a_label_shows_that_an_unknown_word_is_a_town(row, around):
    records = read(page("<h1>Members</h1>" + layout(row, around)(US))).records
    assert [(r.name, r.address.text) for r in records] == [(b.name, "Isny") for b in US]


@pytest.mark.parametrize(
    "text", ["Scripts sent to your phone. Depot 123456{n}.", "For night orders, phone: 100002{n}"]
)
def test_a_number_in_a_sentence_does_not_displace_the_phone(text):
    cards = layout(f"<div><h3>{{name}}</h3><p>{text}</p><p>(02) 9100 002{{n}}</p></div>")
    assert read(page(cards(US)), region="AU").records[0].phones == ("+61291000021",)
