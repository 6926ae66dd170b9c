"""Each shortcut gives the answer of the long way round."""

import random
import re
import sys
from collections import Counter

import phonenumbers
from ada_url import join_url
from hypothesis import given, settings
from hypothesis import strategies as st

from whodoes.extract.values.cues import count_contacts, cues_of
from whodoes.extract.values.labels import split_label
from whodoes.extract.values.names import core, tidy
from whodoes.extract.values.phones import e164, find_numbers
from whodoes.urls import resolve, resolve_rooted, site_of

WORDS = (
    "We I recommend move heavy freight and pallets across the state, Acme Logo Pty Ltd Co "
    "Main Street Road May Phone Website Contact Us More Copyright "
    "Dubbo NSW & - 24 2830 days. www acme.com "
    "Inc. LLC O'Neil Door-to-Door 2019 800 5551234 12-3 AM Tel"
)
TOWNS = [
    "Dubbo NSW 2830",
    "Portland, ME 04101",
    "Perth WA 6000",
    "Del Mar, CA 2019",
    "Leeds LS1 4AP",
    "Dubbo",
    "Sydney",
]
PHONES = ["(0#) #### 20##", "(###) ###-####", "+1 ###.###.####", "+61 # #### ####", "0### ### ###"]
PATHS = st.from_regex(r"(https://a\.com)?/[a./~%?=&'2e]{0,8}", fullmatch=True)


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
@given(
    st.from_regex(r"https?://[ax1.-]{1,6}\.(com|0x1|12)(/[a./~_%-]{0,8})?", fullmatch=True) | PATHS
)
def test_urls_are_resolved_as_the_standard_says(href):
    try:
        expected = join_url("https://a.example/", href)
    except ValueError:
        expected = None
    assert resolve("https://a.example/", href) == expected
    assert resolve_rooted("https://a.example", href) == expected


def test_a_suffix_in_punycode_is_known():
    assert site_of("https://www.shop.xn--55qx5d.cn/") == "shop.xn--55qx5d.cn"


def lines(chance):
    words = WORDS.split()
    name = " ".join(chance.choices(words, k=chance.randint(1, 3)))
    prose = " ".join(chance.choices(words[: chance.randint(9, 42)], k=chance.randint(12, 40)))
    street = (
        f"{chance.randint(1, 10 ** chance.randint(1, 5))} {name} {chance.choice(['Road', 'St'])}"
    )
    town = chance.choice(TOWNS)
    phone = re.sub("#", lambda _: chance.choice("0123456789"), chance.choice(PHONES))
    return [prose, f"{prose}.", street, town, f"{street}, {town}", phone, f"{name}: {phone}"]


def test_contacts_are_counted_as_a_full_reading_finds_them():
    chance = random.Random(3)
    texts = [text for _ in range(1_000) for text in lines(chance)]
    found = Counter(cue for text in texts for cue in cues_of(text) & {"phone", "street", "legal"})
    assert count_contacts(texts) == found


def test_no_cache_keeps_a_very_long_line():
    line = " ".join(["Pallets from 12 depots."] * 200)
    references = sys.getrefcount(line)
    for read in (cues_of, core, find_numbers, split_label, tidy):
        read(line)
    assert sys.getrefcount(line) == references
