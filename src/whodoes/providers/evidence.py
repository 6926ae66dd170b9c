"""Weighing whether two records are one business.

Each agreement adds a weight and each conflict takes one away, after Fellegi and Sunter. A contact
detail that many businesses share, such as a call centre's number, weighs little.
"""

import math
from collections.abc import Callable, Iterable
from enum import StrEnum
from itertools import product, starmap

from whodoes.providers.contacts import phone_tail, same_phone
from whodoes.providers.names import Likeness, is_part_of_a_word, likeness, within_one_typo
from whodoes.providers.numbers import are_two_entities, differing
from whodoes.providers.places import Nearness, nearness
from whodoes.providers.traits import Traits

MERGE_WEIGHT = 6.0
"""The least weight that merges two records."""
LIKELY_WEIGHT = 8.0
"""The least that joins two providers with no street or town in common."""
CERTAIN_WEIGHT = 10.0
"""The least that joins two providers with different domains."""

PUBLIC_NAMES = 3
"""A detail that is given under this many different names belongs to none of them."""
FRANCHISE_TOWNS = 3
"""Outlets that are mostly named for their towns, and for this many, are taken for a franchise."""


class Sharing(StrEnum):
    """Who gives a contact detail."""

    PRIVATE = "one business"
    BRAND = "outlets that are named for their territories, as in a franchise"
    PUBLIC = "unrelated businesses"


_NAME = {
    Likeness.SAME: 5.0,
    Likeness.NEAR: 4.5,
    Likeness.NESTED: 3.0,
    Likeness.SAME_START: -0.5,
    Likeness.UNLIKE: -5.0,
}
_PLACE = {Nearness.SAME: 4.5, Nearness.TOWN: 2.0, Nearness.UNKNOWN: 0.0, Nearness.APART: -1.5}
_PHONE = {Sharing.PRIVATE: 6.0, Sharing.BRAND: 0.5, Sharing.PUBLIC: 1.0}
_ONLINE = {Sharing.PRIVATE: 6.5, Sharing.BRAND: 0.0, Sharing.PUBLIC: 1.0}
_MISTYPED, _OTHER_PHONES, _OTHER_DOMAINS = 2.0, -1.0, -3.0
_MERGED_BEFORE = 6.0
_REGISTER, _SHARED_NUMBER, _OTHER_NUMBERS = 11.0, 6.0, -4.0


def sharing_among(holders: Iterable[Traits]) -> Sharing:
    """Judge a contact detail by the records that give it."""
    named = [traits for traits in holders if traits.name]
    if len(named) < PUBLIC_NAMES:
        return Sharing.PRIVATE
    placed = [traits.territory for traits in named if traits.place]
    if len(set(placed) - {""}) >= FRANCHISE_TOWNS and placed.count("") < 0.4 * len(placed):
        # The branches of one company give one mailbox, while franchisees have their own.
        boxes = {
            (box, t.territory) for t in named for box in t.handles if t.territory and "@" in box
        }
        if len({box for box, _ in boxes}) == len(boxes):
            return Sharing.BRAND
    different: list[tuple[str, ...]] = []
    for name in dict.fromkeys(traits.name for traits in named):
        if all(_NAME[likeness(name, other)] < 0 for other in different):
            different.append(name)
            if len(different) == PUBLIC_NAMES:
                return Sharing.PUBLIC
    return Sharing.PRIVATE


def is_outlet(traits: Traits, sharing: Callable[[str], Sharing]) -> bool:
    """Whether a record shares a domain or a phone with the outlets of a franchise."""
    keys = (*traits.domains, *map(phone_tail, traits.phones))
    return any(sharing(key) is Sharing.BRAND for key in keys)


def _of_numbers(one: Traits, other: Traits, alike: bool, *, contradicted: bool) -> float:
    """A register number joins even a trading name to a legal one, unless the contacts differ.

    Then it is more likely their web agency's. A number that a group may share needs a like name.
    """
    same_name = likeness(one.name, other.name) is Likeness.SAME
    if are_two_entities(one.numbers, other.numbers, same_name=same_name):
        return -math.inf
    shared = set(one.numbers).intersection(other.numbers)
    if any(number.is_unique for number in shared) and (alike or not contradicted):
        return _REGISTER
    if shared:
        return _SHARED_NUMBER * alike
    return _OTHER_NUMBERS * bool(differing(one.numbers, other.numbers, same_name=same_name))


def weigh(
    one: Traits, other: Traits, sharing: Callable[[str], Sharing], *, merged_before: bool
) -> float:
    """Return the weight of a pair, or just some figure below `MERGE_WEIGHT` if it falls short.

    `merged_before` keeps a provider whole when one of its sites lags behind a change.
    """
    names = likeness(one.name, other.name)
    if names is Likeness.NESTED and is_part_of_a_word(one.name, other.name):
        names = Likeness.SAME_START
    name = _NAME[names]
    weight = name + _MERGED_BEFORE * (merged_before and name > 0)
    phone = online = 0.0
    for pair in product(one.phones, other.phones):
        if same_phone(*pair):
            phone = max(phone, min(_PHONE[sharing(phone_tail(number))] for number in pair))
    if not phone and one.phones and other.phones:
        tails = product(map(phone_tail, one.phones), map(phone_tail, other.phones))
        phone = _MISTYPED if name > 0 and any(starmap(within_one_typo, tails)) else _OTHER_PHONES
    # A mailbox and its domain are one piece of evidence, not two.
    for key in one.handles:
        if key in other.handles:
            online = max(online, _ONLINE[sharing(key)])
    are_apart = bool(one.domains and other.domains)
    # "Denver Roofing" and "Denver Towing" may each have a page or a mailbox at denverchamber.org.
    are_tenants = (
        name < 0 and phone < 0 and all(x.handles and not x.is_own_site for x in (one, other))
    )
    for key in one.domains + one.hosts:
        if key in other.domains or (key in other.hosts and key in one.domains):
            shared = Sharing.PUBLIC if are_tenants else sharing(key)
            online, are_apart = max(online, _ONLINE[shared]), False
    weight += phone + online + _OTHER_DOMAINS * are_apart
    if one.numbers and other.numbers:
        weight += _of_numbers(one, other, name > 0, contradicted=are_apart or phone < 0)
    if weight + _PLACE[Nearness.SAME] < MERGE_WEIGHT:
        return weight  # no address could make up for it
    return weight + _PLACE[nearness(one.place, other.place)]
