"""Lines that hold more than a name, and pages that only look like businesses."""

# ruff: noqa: E501

import pytest

from tests.extract.lookalikes import (
    ARTICLES,
    NAMED_AMONG_WORDS,
    NOT_BUSINESSES,
    PEOPLE,
    article,
    lookalike,
)
from tests.extract.pages import CARD, US, layout, names, page, read


@pytest.mark.parametrize("row", NAMED_AMONG_WORDS)
def test_a_name_among_other_words(row):
    assert names(page(f"<h1>Suppliers</h1>{layout(row)(US)}")) == [b.name for b in US]


def test_a_listing_in_plain_text():
    rows = layout("{name}\n{street}\n{town}\n{phone}\n\n", "<pre>{}</pre>")
    assert names(page(rows(US))) == [business.name for business in US]


@pytest.mark.parametrize(
    ("row", "address"),
    [
        ("<p>{about} We like it well. Am Anger 4, 88316 Isny", "Am Anger 4, 88316 Isny"),
        ("<p>{about}<p>4 Mill Road, Hexham NE46 1AB. Open daily 9am-5pm.", "4 Mill Road, Hexham NE46 1AB"),
        ("<p>{about}<p>Adresse : Am Anger 4 - 88316 Isny - Tél. : {phone}", "Am Anger 4 - 88316 Isny"),
        ("<p>{about}<p>2210 US-1<br>Wells, ME 04090", "2210 US-1, Wells, ME 04090"),
        ("<p>{about}<p>Street: 4 Mill Road<p>Fax: {phone}<p>Owner: Ada<p>City: Wells<p>State: ME<p>Zip: 04090", "4 Mill Road, Wells, ME, 04090"),
        ("<p>{about}<p>📌 Isny", "Isny"),
        ("<p>{about}<p title=Location>Isny", "Isny"),
        ("<p>{about}<p><a href=/city/isny/>Isny</a>", "Isny"),
        ("<p>{about}<p>Based in Isny", "Isny"),
    ],
)  # fmt: skip
def test_an_address_among_other_words(row, address):
    cards = layout(f"<div><h3>{{name}}</h3>{row}<p>{{phone}}</div>")
    record = read(page(cards(US))).records[0]
    assert record.address.text == address
    assert record.description.startswith(US[0].about)


@pytest.mark.parametrize(("row", "texts", "heading"), NOT_BUSINESSES)
def test_people_headlines_and_towns_are_no_businesses(row, texts, heading):
    assert names(lookalike(row, texts, heading)) == []


def test_members_who_trade_under_their_own_names_are_businesses():
    row = "<div><h3>{text}</h3><p>Piano tuner<p>(207) 555-010{n}</div>"
    assert names(lookalike(row, PEOPLE, "Members")) == PEOPLE


@pytest.mark.parametrize(("title", "body"), ARTICLES)
def test_a_directorys_article_is_no_profile(title, body):
    html = article(title, body)
    assert names(html) == names(html, template=read(page(CARD(US))).template) == []


def test_a_heading_over_cards_completes_their_addresses():
    cards = layout("<p><b>{name}</b><br>{street}<br>{phone}</p>")
    bare = layout("<p><b>{name}</b><br>{phone}</p>")
    content = f"<h1>Stockists</h1><h2>Portland</h2>{cards(US[:1])}{bare(US[1:2])}<h2>Bangor</h2>{cards(US[2:3])}<h2>Online</h2>{bare(US[3:])}"
    found = [record.address and record.address.text for record in read(page(content)).records]
    assert found == [
        "12 Dock Street, Portland",
        "Portland",
        "7 Mill Road, Bangor",
        None,
        None,
        None,
    ]


@pytest.mark.parametrize(
    "address",
    ["Lindenstraße 4, 80331 München", "14 rue des Lilas, Rennes", "Via della Scala 7, Roma"],
)
def test_a_foreign_address_inside_a_sentence(address):
    row = f"<div><h3>{{name}}</h3><p>You will find them at {address} on most days of the week.<p>{{phone}}</div>"
    assert read(page(layout(row)(US))).records[0].address.text == address
