"""The comparators, and that a page, a site and the whole catalog all answer through them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.directory import card, listing
from whodoes import extract_page
from whodoes.catalog.serialization import dump
from whodoes.model import Address, Record
from whodoes.providers.contacts import distinct_emails, distinct_phones, same_phone, website_key
from whodoes.providers.names import name_words
from whodoes.providers.places import same_address
from whodoes.providers.same_site import Namesakes
from whodoes.providers.traits import KEYS_VERSION, traits_of

KILN = "12 Kiln Road, Fable Bay NSW 2992"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("The Acme Freight Co. Pty. Ltd.", "acme freight"),
        ("Acme P/L", "acme"),
        ("Acme Ltd (Leeds)", "acme leeds"),
        ("Müller GmbH & Co. KG", "muller"),
        ("Rossi S.p.A.", "rossi"),
        ("Kowalski Sp. z o.o.", "kowalski"),
        ("SARL Dupont", "dupont"),
        ("ООО «Вектор»", "вектор"),
        ("㈱山田", "山田"),
        ("A.B.C. Bros", "abc brothers"),
        ("Lotus Spa", "lotus spa"),
        ("Acme U.S.A.", "acme usa"),
        ("AB Freight", "ab freight"),
        ("Company Cars", "company cars"),
        ("Limited", "limited"),
        ("सीता टेलर", "सीता टेलर"),
    ],
)
def test_a_name_loses_its_legal_form_and_nothing_else(name, words):
    assert " ".join(name_words(name)) == words


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("+61255500001", "(02) 5550 0001", True),
        ("+61 (0)2 5550 0001", "+61255500001", True),
        ("+74955550001", "8 (495) 555-00-01", True),
        ("+13125550142", "555-0142", True),
        ("(312) 555-0142", "(812) 555-0142", False),
        ("1-800-FLOWERS", "1-800-MOVERS", False),
    ],
)
def test_phones(one, other, same):
    assert same_phone(one, other) is same_phone(other, one) is same
    assert len(distinct_phones([one, other])) == 2 - same


def test_the_fullest_spelling_of_a_phone_stands_in_the_place_of_the_first():
    phones = ["555-0142", "+18005550199", "+13125550142", "(312) 555-0142"]
    assert distinct_phones(phones) == ("+13125550142", "+18005550199")


def test_emails_and_websites():
    assert distinct_emails(["Jo@Acme.example", "jo@acme.example"]) == ("Jo@Acme.example",)
    assert website_key("https://WWW.acme.example/index.html") == website_key("acme.example")
    assert website_key("https://host.example/acme/") != website_key("https://host.example/zenith/")


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (KILN, "12 Kiln Rd", True),
        (KILN, "Fable Bay", True),
        ("Am Tabor 1-3, 1020 Wien", "Am Tabor 1-3, Wien, 1020", True),
        ("上海市浦东新区张江路100号", "浦东新区张江路100号", True),
        (KILN, "12 Wharf Road, Fable Bay NSW 2992", False),
        (KILN, "2 Kiln Road, Fable Bay NSW 2992", False),
        (f"Suite 1, {KILN}", f"Suite 2, {KILN}", False),
        ("PO Box 1234, Fable Bay", "PO Box 5678, Fable Bay", False),
        ("100 5th Ave, New York", "200 5th Ave, New York", False),
        ("Medical centres, Mill Lane, Leeds", "Medical centres, High Street, York", False),
    ],
)
def test_addresses(one, other, same):
    pair = Address(one), Address(other)
    assert same_address(*pair) is same_address(*pair[::-1]) is same


def test_a_town_is_the_same_however_its_region_is_written():
    short, long = (
        Address(f"Louisville, {each}", "Louisville", each) for each in ("KY", "Kentucky")
    )
    assert same_address(short, long)
    assert same_address(short, None) is None


texts = st.text("ab 12.,/é路", min_size=1, max_size=12)


@given(texts, texts)
def test_any_two_values_compare_the_same_in_either_order(one, other):
    assert same_phone(one, other) == same_phone(other, one)
    pair = Address(one), Address(other)
    assert same_address(*pair) == same_address(*pair[::-1])
    assert same_address(pair[0], pair[0])


@pytest.mark.parametrize(
    ("address", "phone", "same"),
    [
        ("12 Kiln Rd, Fable Bay", "+61 2 5550 0001", True),
        ("12 Wharf Road, Fable Bay NSW 2992", "(03) 5550 0001", False),
    ],
)
def test_a_page_a_site_and_the_catalog_agree(shelf, address, phone, same):
    details = [(KILN, "(02) 5550 0001"), (address, phone)]
    cards = [card(0, name="Acme Freight", address=a, phone=p) for a, p in details]
    page = extract_page(listing([*cards, 2, 3]), "https://list.example/")
    assert [record.name for record in page.records].count("Acme Freight") == 2 - same
    one, other = (Record("Acme Freight", address=Address(a), phones=(p,)) for a, p in details)
    assert (Namesakes({1: one}).find(other, taken=(), seen_here=()) == 1) is same
    assert len(set(shelf.add(one, other))) == 2 - same


def test_blocking_keys_change_only_with_their_version():
    record = Record(
        "The Müller Bros. S.A. Fable Bay",
        address=Address(KILN, "Fable Bay", postcode="2992"),
        phones=("+61255500001",),
        emails=("Jo@mail.example",),
        website="https://www.muller.example/",
    )
    keys = {"55500001", "jo@mail.example", "mail.example", "muller.example", "m 12 kiln"}
    assert (KEYS_VERSION, traits_of(dump(record)).keys) == (5, {*keys, "mullerbrothers fable bay"})


def test_an_index_from_other_comparators_is_rebuilt(shelf, work):
    acme = Record("Acme", phones=("+61255500001",))
    shelf.add(acme)
    work.sql("UPDATE blocks SET key = 1")
    work.sql("DELETE FROM properties WHERE name = 'blocking_keys'")
    assert shelf.add(acme) == [1, 1]
    assert work.sql("SELECT * FROM blocks WHERE key = 1") == []
