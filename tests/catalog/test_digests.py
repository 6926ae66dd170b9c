"""The digests that format 1 catalogs hold, as the first release computed them. Never edit these."""

import pytest

from whodoes.catalog.digests import (
    business_keys,
    core_name,
    key_of,
    name_key,
    profile_key,
    site_key,
)
from whodoes.catalog.forgotten import identifying, naming
from whodoes.model import Address, Record

CARD = Record(
    "Müller & Söhne_Straße GmbH",
    phones=("+44 (0)20 7946 0958", "555-0142"),
    emails=("Jo@mueller.example",),
    address=Address("3/12 Kiln Rd., Fable Bay"),
    profile_url="https://list.example/7",
)
CARD_KEYS = [
    8639511995934856125,
    -6164616567255207331,
    -5006687920745221919,
    -8533748441777265744,
    5150643323628223179,
]
SERVICE = Record("Rates API", kind="service", url="https://acme.example/api.json")


@pytest.mark.parametrize(
    ("record", "name", "business"),
    [
        (CARD, 2418687857883966829, CARD_KEYS),
        (
            Record("The Acme Freight Co.", kind="company"),
            6776328148362699243,
            [-2885009828587754011],
        ),
        (SERVICE, -1068629667512893413, [427749677919716486]),
        (Record("顺达物流有限公司 हिंदी"), -1603333925806887713, [5290309740293316703]),
    ],
)
def test_a_record_keeps_its_digests(record, name, business):
    assert (name_key(7, record), business_keys(record)) == (name, business)


def test_sites_profiles_and_plain_values_keep_their_digests():
    assert site_key("acme.example") == 2678220787666778000
    assert profile_key(7, -12) == -6435534200998862550
    assert key_of("whodoes") == 6584177511001453546
    assert key_of(b"\xff") == -6399915402472931439
    assert key_of("\ud800é") == -3876757892527297935


@pytest.mark.parametrize(
    ("name", "core"),
    [
        ("The Müller & Söhne GmbH & Co. KG", ["muller", "sohne"]),
        ("Birch Freight Pty. Ltd.", ["birch", "freight"]),
        ("SARL Dupont et Fils", ["dupont", "fils"]),
        ("Norte S.A. de C.V.", ["norte"]),
        ("顺达物流有限公司", ["顺", "达", "物", "流"]),
        ("Limited", ["limited"]),
    ],
)
def test_format_2_keeps_its_core_names(name, core):
    assert core_name(name) == core


def test_format_2_keeps_its_statements():
    record = Record(
        "Birch Freight Ltd",
        phones=("+61 2 5550 0142",),
        address=Address("12 Kiln Rd., Fable Bay"),
        website="https://www.Birch.example/",
        profile_url="https://list.example/p?utm_source=x&id=7",
    )
    clues = ("phone 255500142", "website birch.example", "listed birchfreight on 7")
    assert identifying([(record, 7)]) == {
        *("a business", "page list.example/p?id=7", "under birch.example"),
        *(f"named birchfreight with {detail}" for detail in (*clues[:2], "street 12 kiln")),
        *(clue + end for clue in clues for end in ("", " has a street", " at 12 kiln")),
    }
    assert list(naming(["birch", "freight"], [7])) == [
        *("starts birch", "starts birchfreight", "name birchfreight on 7", "name birchfreight")
    ]
