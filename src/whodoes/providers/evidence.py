"""Weighing whether two records are one business.

Each agreement adds a weight and each conflict takes one away, after Fellegi and Sunter. A contact
detail that many businesses share, such as a call centre's number, weighs little.
"""

from collections.abc import Callable, Iterable
from enum import Enum

from whodoes.providers.names import Likeness, is_slip, likeness
from whodoes.providers.places import Nearness, nearness
from whodoes.providers.traits import Traits

ENOUGH = 6.0
"""The least weight that merges two records."""
LIKELY = 8.0
"""The least that joins two providers with no street or town in common."""
CERTAIN = 10.0
"""The least that joins two providers with different domains."""

STRANGERS = 3
"""A detail that is given under this many different names belongs to none of them."""
TERRITORIES = 3
"""Outlets that are mostly named for their towns, and for this many, are taken for a franchise."""


class Sharing(Enum):
    """Who gives a contact detail."""

    PRIVATE = "one business"
    BRAND = "outlets that are named for their territories, as in a franchise"
    PUBLIC = "strangers"


_NAME = {
    Likeness.SAME: 5.0,
    Likeness.NEAR: 4.5,
    Likeness.NESTED: 3.0,
    Likeness.KIN: -0.5,
    Likeness.UNLIKE: -5.0,
}
_PLACE = {Nearness.SAME: 4.5, Nearness.TOWN: 2.0, Nearness.UNKNOWN: 0.0, Nearness.APART: -1.5}
_PHONE = {Sharing.PRIVATE: 6.0, Sharing.BRAND: 0.5, Sharing.PUBLIC: 1.0}
_ONLINE = {Sharing.PRIVATE: 6.5, Sharing.BRAND: 0.0, Sharing.PUBLIC: 1.0}
_MISDIALLED, _OTHER_PHONES, _OTHER_DOMAINS = 2.0, -1.0, -3.0
_MERGED_BEFORE = 6.0


def sharing_among(holders: Iterable[Traits]) -> Sharing:
    named = [traits for traits in holders if traits.name]
    if len(named) < STRANGERS:
        return Sharing.PRIVATE
    placed = [traits.territory for traits in named if traits.place]
    if len(set(placed) - {""}) >= TERRITORIES and placed.count("") < 0.4 * len(placed):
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
            if len(different) == STRANGERS:
                return Sharing.PUBLIC
    return Sharing.PRIVATE


def is_outlet(traits: Traits, sharing: Callable[[str], Sharing]) -> bool:
    return any(sharing(key) is Sharing.BRAND for key in (*traits.domains, *traits.phones))


def weigh(
    one: Traits, other: Traits, sharing: Callable[[str], Sharing], *, merged_before: bool
) -> float:
    """`merged_before` keeps a provider whole when one of its sites lags behind a change."""
    name = _NAME[likeness(one.name, other.name)]
    weight = name + _PLACE[nearness(one.place, other.place)]
    if shared := [phone for phone in one.phones if phone in other.phones]:
        weight += max(_PHONE[sharing(phone)] for phone in shared)
    elif one.phones and other.phones:
        slip = any(is_slip(ours, theirs) for ours in one.phones for theirs in other.phones)
        weight += _MISDIALLED if slip and name > 0 else _OTHER_PHONES
    domains = [domain for domain in one.domains if domain in other.domains + other.hosts]
    domains += [host for host in one.hosts if host in other.domains]
    if not domains and one.domains and other.domains:
        weight += _OTHER_DOMAINS
    # A mailbox and its domain are one piece of evidence, not two.
    if online := domains + [handle for handle in one.handles if handle in other.handles]:
        weight += max(_ONLINE[sharing(key)] for key in online)
    return weight + _MERGED_BEFORE * (merged_before and name > 0)
