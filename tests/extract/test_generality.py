"""Pages unlike those that the weights were set on."""

import pytest

from tests.extract.address_forms import FORMS, NAMES, PLACES, listing
from tests.extract.directories import DIRECTORIES, directory
from tests.extract.other_things import OTHER_THINGS, other_things
from tests.extract.pages import CARD, US, layout, names, page, read
from whodoes.demo.site import build_site
from whodoes.extract import extract
from whodoes.extract.lexicon import words


@pytest.mark.parametrize("place", PLACES)
def test_most_forms_of_address_are_read_whole_wherever_they_stand(place):
    missed = []
    for form, addresses in FORMS.items():
        found = {r.name: r.address.text for r in read(listing(form, place)).records if r.address}
        pairs = zip(NAMES, addresses, strict=True)
        missed += [text for name, text in pairs if words(found.get(name, "")) != words(text)]
    assert len(missed) <= 0.14 * len(FORMS) * len(NAMES), missed


@pytest.mark.parametrize("kind", DIRECTORIES)
def test_directories_of_many_kinds(kind):
    html, listed = directory(kind)
    assert names(html) == listed


@pytest.mark.parametrize("kind", OTHER_THINGS)
def test_other_things_with_towns_ratings_or_trades_give_nothing(kind):
    assert names(other_things(kind)) == []


@pytest.mark.parametrize("count", [2, 5])
@pytest.mark.parametrize("phone", ["Phone: 555-010{n}", "555-010{n}", "Tel. (02) 5550 123{n}"])
@pytest.mark.parametrize("name", ["Carrier 1{n}", "Company {n}"])
@pytest.mark.parametrize(
    "card",
    [
        "<div class=card><h2>{name}</h2><p>{about}</p><p>{phone}</p></div>",
        "<li><b>{name}</b> {about} {phone}</li>",
        "<li>{name} - {about} - {phone}</li>",
        "<table><tr><td>{name}<td>{about}<td>{phone}</table>",
    ],
)
def test_plain_listings_with_one_description_for_all(card, name, phone, count):
    about = "We move refrigerated freight by road across the state."
    row = card.format(name=name, about=about, phone=phone)
    html = "<title>Page 3</title>" + "".join(row.format(n=n) for n in range(count))
    records = read(html).records
    assert [record.name for record in records] == [name.format(n=n) for n in range(count)]
    assert {(len(r.phones), r.description, r.address) for r in records} == {(1, about, None)}


@pytest.mark.parametrize("count", [2, 5])
def test_a_page_of_results_needs_no_contacts(count):
    cards = (
        f"<div><h2>Carrier {n}</h2><p>We move freight by road.</p></div>" for n in range(count)
    )
    assert len(names("<title>Page 3</title>" + "".join(cards))) == count


def test_a_shared_trade_is_kept_and_a_shared_notice_is_not():
    cards = layout(
        "<div><h3>{name}</h3><p>Road freight</p><p>{phone}</p><a href='/x/{n}'>Näytä lisää</a>"
        "<p>This listing has not been verified by its owner.</p></div>"
    )
    records = read(page(cards(US))).records
    assert {(record.description, record.address) for record in records} == {("Road freight", None)}


@pytest.mark.parametrize("line", ["Plumber in Leeds", "Plumber - Leeds", "Plumber · Leeds"])
def test_a_trade_on_the_line_of_the_town(line):
    cards = layout(f"<div><h3>{{name}}</h3><p>{line}</p><p>{{phone}}</p></div>")
    records = read(page(cards(US))).records
    assert {(record.tags, record.address.text) for record in records} == {(("Plumber",), "Leeds")}


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("“They came on time and took care of everything.”", False),
        ("I was very happy with the crew and would recommend them.", False),
        ("I am a piano mover and I love difficult staircases.", True),
    ],
)
def test_reviews_stay_out_of_descriptions(text, is_kept):
    cards = layout(f"<div><h3>{{name}}</h3><p>{text}</p><p>{{phone}}</p></div>")
    assert read(page(cards(US))).records[0].descriptions == ((text,) if is_kept else ())


@pytest.mark.parametrize(
    ("row", "address"),
    [
        ("<td>Tartu<td>{phone}<td>Estonia", "Tartu, Estonia"),
        ("<td>We are a haulier based in Tartu, and drive daily.<td>{phone}", "Tartu"),
    ],
)
def test_a_town_apart_from_its_country_or_inside_a_sentence(row, address):
    table = layout("<tr><td><b>{name}</b>" + row, "<table>{}</table>")
    assert {record.address.text for record in read(page(table(US))).records} == {address}


def test_a_lone_advertisement_is_a_record_and_a_help_line_is_not():
    advert = "<section><i>Sponsored</i><br><b>Quoll Couriers</b><p>(207) 555-0122</section>"
    help_line = "<div><h4>Reader Desk</h4>(207) 555-0133</div>"
    found = names(page(f"<h1>Movers</h1>{advert}<div>{CARD(US)}</div>{help_line}"))
    assert found == ["Quoll Couriers", *(business.name for business in US)]


@pytest.mark.parametrize(("link", "count"), [("Add your business", 0), ("Staff Directory", 1)])
def test_a_contact_page_is_a_company_unless_the_site_has_listings(link, count):
    content = f"<h1>Contact us</h1><p>Call (207) 555-0100<p><a href='/x'>{link}</a>"
    assert len(names(page(content, "Contact | Pine Coast Guide"))) == count


def test_each_page_of_the_demo_gives_exactly_its_businesses():
    site = build_site()
    template, placed = None, set()
    for path, html in site.pages.items():
        found = extract(html.encode(), f"http://127.0.0.1{path}", template=template)
        template = found.template
        shown = {business.name for business in site.businesses if path in business.paths}
        assert {record.name for record in found.records} == shown, path
        placed |= {r.name for r in found.records if r.address and r.address.postcode}
    assert len(placed) == len(site.businesses)
