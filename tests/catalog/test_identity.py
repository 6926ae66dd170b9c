"""One business is one record of its site, however many pages show it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.directory import COLD, MOVING, card, listing, name, page
from tests.support.server import redirect
from whodoes.catalog.merging import merge
from whodoes.model import Address, Record


def profile(number):
    data = {
        "@context": "https://schema.org",
        "@type": "LocalBusiness",
        "name": name(number),
        "description": f"{COLD} {MOVING}",
        "email": "hello@carrier.example",
        "telephone": "(02) 5550 7777",
    }
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    body = f"<h1>{name(number)}</h1><p>{data['description']}</p><p>{data['telephone']}</p>"
    return page(body, head=script, title=f"{name(number)} | Trade directory")


@pytest.mark.parametrize("way", ["card first", "profile first", "redirected"])
def test_a_profile_page_completes_its_card(serve, work, way):
    cards = [card(number, profile=f"/firm/{number}") for number in range(3)]
    site = serve({"/": listing(cards), "/firm/0": profile(0)})
    if way == "profile first":
        work.crawl(site.url + "firm/0")
    if way == "redirected":
        site.pages |= {"/firm/0": redirect("/firm/amber"), "/firm/amber": profile(0)}
    work.crawl(site)
    record = work.record(name(0))
    assert record["description"] == f"{COLD} {MOVING}"
    assert record["phones"] == ["+61255507777", "+61255500000"]
    assert record["emails"] == ["hello@carrier.example"]
    assert "Wharf Street" in record["address"]
    assert {concept["id"] for concept in record["concepts"]} == {"cold", "moving"}


def test_a_business_in_two_categories_is_one_record_and_its_branch_another(serve, work):
    branch = card(0, address="9 Kiln Road, Mockingvale NSW 2998")
    site = serve(
        {
            "/": listing([0, 1], ["/movers", "/north"]),
            "/movers": listing([card(0, MOVING), 2]),
            "/north": listing([branch, 3]),
        }
    )
    work.crawl(site)
    namesakes = [record for record in work.records() if record["name"] == name(0)]
    assert [record["description"] for record in namesakes] == [f"{COLD} | {MOVING}", COLD]


def test_the_pages_of_a_company_make_one_provider(serve, work):
    def company(title, body):
        menu = (
            '<a href="/">Home</a> <a href="/services">Services</a> <a href="/contact">Contact</a>'
        )
        return (
            f'<html lang="en-AU"><title>{title} | Heron Carriers</title>'
            '<header><a href="/"><img alt="Heron Carriers logo" src="/logo.png"></a>'
            f"<nav>{menu}</nav></header>"
            f"<main>{body}</main><footer>© 2026 Heron Carriers Pty Ltd</footer>"
        )

    services = (
        "<h1>Our services</h1><h2>Refrigerated freight</h2><p>We carry chilled and frozen goods "
        "overnight in our own reefer trucks.</p><h2>Furniture removals</h2><p>Our movers pack and "
        "move households of any size.</p>"
    )
    contact = "<h1>Contact us</h1><p>Phone (02) 5550 1234</p><p>4 Kiln Road, Fable Bay NSW 2992</p>"
    home = "<h1>Welcome</h1><p>We are a family business and have served Fable Bay since 1971.</p>"
    pages = {
        "/": ("Home", home),
        "/services": ("Services", services),
        "/contact": ("Contact", contact),
    }
    work.crawl(serve({path: company(*parts) for path, parts in pages.items()}))
    [record] = work.records()
    assert record["name"].startswith("Heron Carriers")
    assert record["phones"] == ["+61255501234"]
    assert "Kiln Road" in record["address"]
    assert {concept["id"] for concept in record["concepts"]} == {"cold", "moving"}


texts = st.lists(st.sampled_from(["air", "air cargo", "Air cargo…", "sea", "rail"]), unique=True)
sightings = st.builds(
    Record,
    name=st.just("Acme"),
    kind=st.sampled_from(["card", "profile"]),
    descriptions=texts.map(tuple),
    tags=texts.map(tuple),
)


def test_a_town_that_a_card_took_for_a_tag_goes_once_the_address_is_known():
    address = Address("1 Kiln Road, Elmwick NSW 2993", locality="Elmwick")
    seen = [Record("Ash", tags=("Couriers", "Elmwick")), Record("Ash", address=address)]
    assert merge(seen).tags == ("Couriers",)


@given(st.lists(sightings, min_size=2, max_size=4))
def test_merging_loses_no_tag_and_gains_nothing_from_a_repeat(seen):
    merged = merge(seen)
    assert set(merged.tags) == {tag for record in seen for tag in record.tags}
    assert all(merge([merged, record]) == merged for record in seen)
