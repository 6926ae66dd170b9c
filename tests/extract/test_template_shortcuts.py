"""Each shortcut gives the answer of the long way round."""

import random
import re

import phonenumbers
from ada_url import join_url
from hypothesis import given, settings
from hypothesis import strategies as st

from whodoes.extract.values.cues import LOCATED, PLACED, cues_of
from whodoes.extract.values.labels import split_label
from whodoes.extract.values.names import may_be_name, tidy
from whodoes.extract.values.phones import e164
from whodoes.extract.values.places import parse_address
from whodoes.extract.wrapper.glance import name_in, plain_address, plain_cues
from whodoes.urls import resolve, site_of

WORDS = (
    "We I recommend move heavy freight and pallets across the state, Acme Logo Pty Ltd Co "
    "Main Street Road May Phone Website Contact Us More Copyright "
    "Dubbo NSW & - 24 2830 days. www acme.com"
)


def test_phones_are_written_as_the_library_writes_them():
    chance = random.Random(1)
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        example = phonenumbers.example_number(region)
        for form in ("NATIONAL", "INTERNATIONAL"):
            text = phonenumbers.format_number(
                example, getattr(phonenumbers.PhoneNumberFormat, form)
            )
            text = text[:-4] + re.sub(r"\d", lambda _: str(chance.randrange(10)), text[-4:])
            number = phonenumbers.parse(text, region)
            expected = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
            assert e164(text, [region]) == expected, (region, text)


@settings(max_examples=300, derandomize=True)
@given(st.from_regex(r"https?://[ax1.-]{1,6}\.(com|0x1|12)/[a./~_%-]{0,8}", fullmatch=True))
def test_urls_are_resolved_as_the_standard_says(href):
    try:
        expected = join_url("https://a.example/", href)
    except ValueError:
        expected = None
    assert resolve("https://a.example/", href) == expected


def test_a_suffix_in_punycode_is_known():
    assert site_of("https://www.shop.xn--55qx5d.cn/") == "shop.xn--55qx5d.cn"


def test_a_glance_agrees_with_a_full_reading():
    chance, words, glanced = random.Random(2), WORDS.split(), 0
    for _ in range(2_000):
        name = " ".join(chance.choices(words, k=chance.randint(1, 4)))
        assert name_in(name) == (tidy(name) if may_be_name(tidy(name)) else None)
        prose = " ".join(chance.choices(words[: chance.randint(9, 32)], k=chance.randint(12, 40)))
        town = chance.choice(["Dubbo NSW 2830", "Portland, ME 04101", "Leeds LS1 4AP", "Dubbo"])
        phone = f"(0{chance.randrange(10)}) {chance.randrange(100, 9999)} 2020"
        for text in (f"{prose}.", f"{chance.randint(1, 999)} {name} Road, {town}", phone):
            if cues := plain_cues(text):
                glanced += 1
                telling = PLACED | {"prose", "phone", "email", "web"}
                telling |= {"i", "we", "offer", "praise"} if "prose" in cues else set()
                assert (cues & telling, split_label(text)[0]) == (cues_of(text) & telling, None)
                assert cues != LOCATED or plain_address(text) == parse_address(text)
    assert glanced > 2_000
