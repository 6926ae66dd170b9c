from dataclasses import replace
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.filled_catalogs import pairs
from tests.support.noisy_businesses import World
from whodoes.catalog.providers.blocking import MAX_BLOCK
from whodoes.catalog.serialization import dump
from whodoes.model import Address, Office, Record
from whodoes.providers.evidence import Sharing, weigh
from whodoes.providers.traits import traits_of

PHONE, OTHER_PHONE = "+61255500001", "+61270109876"
KILN, WHARF = "12 Kiln Road, Fable Bay NSW 2992", "7 Wharf St, Sample Creek NSW 2993"
TOWNS = ["Fable Bay", "Sample Creek", "Figment Ridge", "Yarn Crossing", "Mockingvale"]


def ad(name, address=None, phone=None, email=None, website=None, **more):
    town = next((town for town in TOWNS if town in (address or "")), None)
    return Record(
        name,
        address=address and Address(address, town),
        phones=(phone,) * bool(phone),
        emails=(email,) * bool(email),
        website=website,
        **more,
    )


def api(name, endpoint):
    return ad(name, website=f"https://{endpoint}", kind="service")


@pytest.mark.slow  # the cases differ only in what Python compares
@pytest.mark.parametrize(
    ("one", "other"),
    [
        (ad("Acme Freight Pty. Ltd.", phone=PHONE), ad("ACME FREIGHT", phone="(02) 5550 0001")),
        (ad("Müller & Söhne GmbH", phone=PHONE), ad("Mueller und Soehne", phone=PHONE)),
        (
            ad("Acme Freight", KILN, PHONE),
            ad("Amce Freight", "3/12 Kiln Rd, Fable Bay", OTHER_PHONE),
        ),
        (ad("Acme Freight", KILN), ad("The Acme Freight Co", "Fable Bay NSW")),
        (ad("Jamnik", "Münchner Straße 487, 6100 Seefeld"), ad("Jamnik", "Münchner Str. 487")),
        (ad("上海顺达物流有限公司", phone="+862155550001"), ad("顺达物流", phone="021-5555 0001")),
        (
            ad("Acme", KILN, email="jo@acme.example"),
            ad("Acme", WHARF, website="http://acme.example"),
        ),
        (
            ad("Acme Freight Fable Bay", KILN, PHONE, website="https://www.acme.example/north"),
            ad("Acme Freight (Sample Creek)", WHARF, OTHER_PHONE, website="https://acme.example/"),
        ),
        (
            ad("J Smith Holdings", phone=PHONE, email="speedy@mail.example"),
            ad("Speedy Couriers", phone=PHONE, email="speedy@mail.example"),
        ),
        (
            ad("Acme", website="https://acme.example/"),
            ad("Acme Tracking API", website="https://api.acme.example/v2", kind="service"),
        ),
        (ad("Acme", website="https://acme.example/"), api("Acme Rates", "rates.acme.example")),
        (api("Acme Rates", "api.acme.example/rates"), api("Acme Tracking", "acme.example/track")),
        (api("Rates", "host.example/jo/rates"), api("Rates", "host.example/jo/rates")),
    ],
)
def test_twins_are_one_provider(shelf, one, other):
    assert shelf.add(one, other) == [1, 1]


@pytest.mark.slow  # the cases differ only in what Python compares
@pytest.mark.parametrize(
    ("one", "other"),
    [
        (ad("City Towing"), ad("City Towing")),
        (ad("City Towing", KILN, PHONE), ad("City Towing", WHARF, OTHER_PHONE)),
        (ad("Acme Freight", KILN, PHONE), ad("Zenith Freight", KILN, PHONE)),
        (ad("Smith Plumbing", KILN, PHONE), ad("Smith Transport", KILN, OTHER_PHONE)),
        (ad("Sydney Couriers", phone=PHONE), ad("Sydney Towing", phone=PHONE)),
        (ad("A & B Cranes", KILN), ad("A & R Cranes", KILN)),
        (ad("City Towing", email="a@isp.example"), ad("City Towing", email="b@isp.example")),
        (
            ad("City Towing", website="https://social.example/p?id=1"),
            ad("City Towing", website="https://social.example/p?id=2"),
        ),
        (
            ad("City Towing", website="https://citytow1.sites.example/"),
            ad("City Towing", website="https://citytow2.sites.example/"),
        ),
        (ad("Acme Freight", KILN, PHONE), ad("Acme Freight", kind="service")),
        (api("PriceService", "host.example/"), api("PriceService", "host.example/")),
        (api("Weather", "localhost:8080/api"), api("Weather", "localhost:8080/api")),
        (api("Orders", "api.example.com/v1"), api("Orders", "api.example.com/v1")),
        (api("Cloud Rates", "a.cloudy.example"), api("Cloud Tracker", "b.cloudy.example")),
    ],
)
def test_strangers_stay_apart(shelf, one, other):
    assert shelf.add(one, other) == [1, 2]


def listed(name, phone, address="Macon, GA", town="Macon", **more):
    return Record(name, address=Address(address, town), phones=(phone,), **more)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Portland, OR", "Portland, ME", False),
        ("100 Main St, Portland, Oregon", "100 Main St, Portland, Maine", False),
        ("Portland, OR", "Portland, Oregon, US", True),
        ("150 5th Ave, Portland", "1420 5th Ave, Portland", False),
        ("150 SW 14th St, Portland", "150 SW 15th St, Portland", False),
        ("150 5th Ave, Portland", "2nd Floor, 150 Fifth Avenue, Portland", True),
    ],
)
def test_namesakes_are_told_apart_by_state_and_numbered_street(shelf, one, other, same):
    pair = listed("Ace", PHONE, one, "Portland"), listed("Ace", OTHER_PHONE, other, "Portland")
    assert shelf.add(*pair) == [1, 2 - same]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Mart Inc", "Martinez Law", False),
        ("Costa", "Costco", False),
        ("Costa", "Costa Coffee", True),
        ("Walmart", "Wal Mart Pharmacy", True),
    ],
)
def test_a_part_of_a_word_does_not_join_neighbours(shelf, one, other, same):
    pair = listed(one, PHONE, KILN), listed(other, OTHER_PHONE, KILN)
    assert shelf.add(*pair) == [1, 2 - same]


@pytest.mark.parametrize(
    ("one", "other", "website"),
    [
        ("Face Art", "Face Art", "https://www.facebook.com/{}"),
        ("Macon Roofing", "Macon Towing", "https://maconchamber.example/members/{}"),
        ("Best Cleaners", "Best Cleaners", "https://sites.google.com/view/best{}"),
    ],
)
def test_pages_on_one_host_do_not_join_their_owners(shelf, one, other, website):
    first = listed(one, PHONE, website=website.format(1))
    second = listed(other, OTHER_PHONE, "Atlanta" if "face" in website else "Macon", None)
    assert shelf.add(first, replace(second, website=website.format(2))) == [1, 2]


def test_a_mail_provider_that_two_names_spell_does_not_join_them(shelf):
    pair = ad("Bell Cabs", email="a@bellsouth.net"), ad("Bell Roofing", email="b@bellsouth.net")
    assert shelf.add(*pair) == [1, 2]


@pytest.mark.parametrize("batch", [7, 5000])
def test_a_call_centre_merges_only_the_twins_among_its_clients(shelf, batch):
    world = World(5)
    names = list({r.name[:4].lower(): r.name for *_, r in islice(world.advertisements(), 900)})
    names = [f"{name}{n * 37 % 100} {n}" for n, name in enumerate(names[: 2 * MAX_BLOCK])]
    clients = [ad(name, phone=PHONE) for name in names]
    assert len(clients) > MAX_BLOCK
    assert shelf.add(*clients, *clients, batch=batch) == [*range(1, len(clients) + 1)] * 2


def test_franchisees_stay_apart_and_find_their_own_twins(shelf):
    brand = {"phone": PHONE, "website": "https://mowers.example/"}
    outlets = [ad(f"Mowers {t}", f"{n + 1} High St, {t}", **brand) for n, t in enumerate(TOWNS)]
    bare = ad("Mowers", "2 High Street, Sample Creek", **brand)
    assert shelf.add(*outlets, bare) == [1, 2, 3, 4, 5, 2]


def test_outlets_are_parted_once_a_third_shows_the_franchise(shelf):
    brand = {"website": "https://mowers.example/"}
    outlets = [ad(f"Mowers {t}", f"{n + 1} High St, {t}", **brand) for n, t in enumerate(TOWNS)]
    assert shelf.add(*outlets[:2]) == [1, 1]
    assert shelf.add(outlets[2]) == [1, 2, 3]


def test_branches_that_share_a_mailbox_are_no_franchise(shelf):
    mail = "info@acme.example"
    branches = [ad(f"Acme {t}", f"{n + 1} High St, {t}", email=mail) for n, t in enumerate(TOWNS)]
    assert set(shelf.add(*branches)) == {1}


def test_a_companys_offices_stay_apart_though_they_have_no_house_numbers(shelf):
    streets = ["Kiln Road", "Wharf Street"]
    offices = tuple(Office(Address(f"{street}, Fable Bay", "Fable Bay")) for street in streets)
    shelf.add(Record("Acme", kind="company", address=offices[0].address, offices=offices))
    assert [x.address for x in shelf.provider(1).branches] == [x.address for x in offices]


def test_a_chain_is_one_provider_and_fills_only_bounded_blocks(shelf, work):
    shops = [ad("Acme", f"{n} High St", website="https://acme.example/") for n in range(1, 301)]
    assert set(shelf.add(*shops, batch=50)) == {1}
    assert len(shelf.provider(1).branches) == 300
    assert work.sql("SELECT max(n) FROM (SELECT count(*) n FROM blocks GROUP BY key) sizes") == [
        (MAX_BLOCK,)
    ]


def test_a_vague_record_does_not_bridge_two_namesakes(shelf):
    other_street = "90 Foundry Lane, Fable Bay NSW 2992"
    namesakes = ad("City Towing", KILN, PHONE), ad("City Towing", other_street, OTHER_PHONE)
    assert shelf.add(*namesakes, ad("City Towing", "Fable Bay"))[:2] == [1, 2]


def test_a_late_record_joins_two_providers_and_the_younger_id_redirects(shelf):
    assert shelf.add(ad("Acme", phone=PHONE), ad("Acme", WHARF)) == [1, 2]
    assert shelf.add(ad("Acme Ltd", WHARF, PHONE)) == [1, 1, 1]
    assert shelf.provider(2).id == 1


def test_a_provider_pools_its_records(shelf):
    site = "https://acme.example/"
    shelf.add(
        ad("ACME", "Fable Bay", "(02) 5550 0001", descriptions=("Pallets",)),
        ad("Acme Ltd", KILN, PHONE, website=site, descriptions=("Parcels",)),
        ad("Acme Ltd", WHARF, OTHER_PHONE, website=site),
        ad("Acme", "12 Kiln Rd, Fable Bay"),
    )
    found = shelf.provider(1).to_json()
    assert (found["name"], found["address"]) == ("Acme Ltd", KILN)
    assert (found["phones"], found["description"]) == ([PHONE, OTHER_PHONE], "Pallets | Parcels")
    keys = "address", "phones", "record_ids"
    assert [{key: branch[key] for key in keys} for branch in found["branches"]] == [
        {"address": KILN, "phones": [PHONE], "record_ids": [1, 2, 4]},
        {"address": WHARF, "phones": [OTHER_PHONE], "record_ids": [3]},
    ]


def test_noisy_duplicates_are_found(shelf):
    adverts = list(islice(World(7).advertisements(), 3000))
    truth, found = [advert[0] for advert in adverts], shelf.add(*(a[3] for a in adverts))
    right = pairs(zip(truth, found, strict=True))
    assert right / pairs(found) > 0.98
    assert right / pairs(truth) > 0.88


_text = st.text("ab 1.@/-é公司()#?", max_size=10)
_ads = st.builds(ad, _text, *[st.none() | _text.filter(bool)] * 4)


@given(_ads, _ads)
def test_any_two_records_weigh_the_same_in_either_order(one, other):
    traits = [traits_of(dump(record)) for record in (one, other)]
    forth, back = (
        weigh(*pair, lambda _: Sharing.PRIVATE, merged_before=False)
        for pair in (traits, traits[::-1])
    )
    assert forth == back
