"""Comparing street addresses, however they are written."""

import re
from enum import StrEnum
from typing import NamedTuple

from whodoes.model import Address
from whodoes.providers.names import plain_words, within_one_typo
from whodoes.text.memo import memoised

_POST_BOXES = frozenset(["po", "gpo", "pobox", "bag", "postfach", "postbus", "bp", "apartado"])
_UNIT_WORDS = frozenset(
    """
    unit suite ste level lvl floor shop flat apt office room bldg lot
    """.split()  # noqa: SIM905
)
_STREET_WORDS = _UNIT_WORDS | frozenset(
    """
    street road avenue ave drive lane way highway hwy boulevard blvd the north south east west
    rue calle avenida via rua strasse str
    """.split()  # noqa: SIM905
)
_ORDINALS = (
    *("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"),
    *("tenth", "eleventh", "twelfth"),
)
_NUMBERED_STREET = re.compile(
    rf"""\b(\d+)[a-z]?,?\s (?:(?:[nsew]\.?|north|south|east|west){{1,2}}\s)?
    (?: (\d+)(?:st|nd|rd|th) | ({"|".join(_ORDINALS)}) ) \s
    (?:st|street|ave?|avenue|rd|road|pl|place|ter|terrace|ct|court|dr|drive|ln|lane|way)\b""",
    re.VERBOSE,
)
_STATES = {
    spelling: names.partition(":")[0]
    for names in """
    al:alabama ak:alaska az:arizona ar:arkansas ca:california co:colorado ct:connecticut
    de:delaware dc fl:florida ga:georgia hi:hawaii id:idaho il:illinois in:indiana ia:iowa ks:kansas
    ky:kentucky la:louisiana me:maine md:maryland ma:massachusetts mi:michigan mn:minnesota
    ms:mississippi mo:missouri mt:montana ne:nebraska nv:nevada nh:newhampshire nj:newjersey
    nm:newmexico ny:newyork nc:northcarolina nd:northdakota oh:ohio ok:oklahoma or:oregon
    pa:pennsylvania ri:rhodeisland sc:southcarolina sd:southdakota tn:tennessee tx:texas ut:utah
    vt:vermont va:virginia wa:washington wv:westvirginia wi:wisconsin wy:wyoming
    nsw qld:queensland sa:southaustralia tas:tasmania vic:victoria
    """.split()  # noqa: SIM905
    for spelling in names.split(":")
}
"""The codes of the states of the US and Australia, where many towns share a name."""


class Place(NamedTuple):
    """The parts of an address that its spellings share. Any of them may be empty."""

    number: str
    street: str
    """The first word of its name, other than one like "north" or "avenue"."""
    town: str
    postcode: str
    words: tuple[str, ...]
    state: str = ""


class Nearness(StrEnum):
    """How close two addresses are."""

    SAME = "one building"
    TOWN = "one town, and a street is missing"
    UNKNOWN = "nothing to compare"
    APART = "other streets or towns"


def place_of(text: str, locality: str | None = None, postcode: str | None = None) -> Place:
    if postcode:  # it would pass for a house number
        before, _, after = text.rpartition(postcode)
        text = f"{before} {after}"
    words = plain_words(text)
    if not postcode and len(words) > 1 and words[-1].isdigit() and len(words[-1]) > 3:
        postcode = words.pop()
    number, street = _building(words) if _POST_BOXES.isdisjoint(words[:3]) else ("", "")
    if found := _NUMBERED_STREET.search(text.lower()):  # the 5 of "5th Ave" is no house number
        number, street = found[1], found[2] or str(_ORDINALS.index(found[3]) + 1)
    if locality:
        town = _town(locality)
    else:  # with no street, an address starts with its town
        town = "" if number else next((w for w in words if len(w) > 3 and w.isalpha()), "")
    postcode = (postcode or "").replace(" ", "").upper()
    return Place(number, street, town, postcode, tuple(words), _state_after(town, words))


def _state_after(town: str, words: list[str]) -> str:
    _, found, rest = f" {' '.join(words)} ".rpartition(f" {town} ")
    after = rest.split() if found else []
    return _STATES.get("".join(after[:2])) or _STATES.get("".join(after[:1]), "")


@memoised(10_000)
def _town(locality: str) -> str:
    return " ".join(plain_words(locality))


def _building(words: list[str]) -> tuple[str, str]:
    """The house number is the last before the street's name, or else the first after it."""
    number = street = ""
    for word in words:
        if word.isdigit():
            number = word
        elif not street and word not in _STREET_WORDS and (len(word) > 2 or not word.isascii()):
            street = word.removesuffix("strasse").removesuffix("str")
        if number and street:
            return number, street
    return "", ""


def nearness(one: Place | None, other: Place | None) -> Nearness:
    if not (one and other):
        return Nearness.UNKNOWN
    if one.number and other.number:
        # A street's name may stand later, after that of a building or an estate.
        named = _mentions(one, other.number, other.street) or _mentions(
            other, one.number, one.street
        )
        return Nearness.SAME if named and _same_town(one, other) is not False else Nearness.APART
    if (in_town := _same_town(one, other)) is None:
        return Nearness.UNKNOWN
    return Nearness.TOWN if in_town else Nearness.APART


def same_address(one: Address | None, other: Address | None) -> bool | None:
    """Whether two addresses are one, perhaps abbreviated or cut short. None if one is missing.

    This is stricter than being in one building: two suites or post boxes are two addresses.
    """
    if not (one and other):
        return None
    words = plain_words(one.text), plain_words(other.text)
    short, long = sorted(map(set, words), key=len)
    if short <= long or _is_within(*sorted(map("".join, words), key=len)):
        return True
    places = [place_of(each.text, each.locality, each.postcode) for each in (one, other)]
    found = nearness(*places)
    if found is Nearness.SAME:
        ours, theirs = (set(filter(str.isdigit, place.words)) for place in places)
        return ours <= theirs or theirs <= ours
    if found is Nearness.TOWN and (_is_only_a_town(one) or _is_only_a_town(other)):
        return True
    if found is Nearness.APART or any(map(str.isdigit, short - long)):
        return False
    return len(short & long) >= 0.75 * len(short)


def _is_only_a_town(address: Address) -> bool:
    parts = (address.locality, address.region, address.postcode, address.country)
    return set(plain_words(address.text)) <= set(plain_words(" ".join(filter(None, parts))))


def _is_within(part: str, whole: str) -> bool:
    """Whether one text is in another with its numbers intact. It suits scripts without spaces."""
    before, after = (r"(?<!\d)" * part[:1].isdigit(), r"(?!\d)" * part[-1:].isdigit())
    return part in whole and bool(re.search(before + re.escape(part) + after, whole))


def _mentions(place: Place, number: str, street: str) -> bool:
    return number in place.words and (
        within_one_typo(street, place.street)
        or (street in place.words and street not in place.town)
    )


def _same_town(one: Place, other: Place) -> bool | None:
    if one.postcode and one.postcode == other.postcode:
        return True
    if one.state and other.state and one.state != other.state:
        return False
    for ours, theirs in ((one, other), (other, one)):
        if ours.town and all(map(theirs.words.__contains__, ours.town.split())):
            return True
    if (one.postcode and other.postcode) or (one.town and other.town):
        return False
    return None
