"""Recognising a record that its site has shown before, on another page or in an earlier run."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import islice
from math import cos, hypot, radians

from whodoes.model import Record
from whodoes.providers.contacts import phone_tail, share_a_phone
from whodoes.providers.names import name_words, plain_words, share_most_words
from whodoes.providers.places import same_address

MAX_NAMESAKES = 50
"""The most stored records that one record is compared with."""
_NEAR = 0.005
"""In degrees, about 500 m. Namesakes that are further apart are branches."""


class Namesakes:
    """A site's stored records of one name, by id. A chain has too many to compare all pairs."""

    def __init__(self, stored: Mapping[int, Record]) -> None:
        self._stored = stored
        self._by_key: dict[str, list[int]] = defaultdict(list)
        for record_id, record in stored.items() if len(stored) > MAX_NAMESAKES else ():
            for key in _lookup_keys(record):
                self._by_key[key].append(record_id)

    def find(
        self, record: Record, *, taken: Collection[int], seen_here: Collection[int]
    ) -> int | None:
        """Return the id of the stored record that is this one, unless it is `taken` already.

        `seen_here` holds those that an earlier visit found on the same page. They may have changed
        their details, while on another page different details mean another branch.
        """
        keyed = (found for key in _lookup_keys(record) for found in self._by_key.get(key, ()))
        free = (found for found in (keyed if self._by_key else self._stored) if found not in taken)
        candidates = {found: self._stored[found] for found in islice(free, MAX_NAMESAKES)}
        best, best_rank = None, (0, True)
        for record_id, other in candidates.items():
            fit = _fit(record, other, record_id in seen_here, alone=len(candidates) == 1)
            if (rank := (fit, record.address == other.address)) > best_rank:
                best, best_rank = record_id, rank
        return best


def _lookup_keys(record: Record) -> list[str]:
    address = ["".join(plain_words(record.address.text))] if record.address else []
    spot = record.latitude is not None and f"{record.latitude:.3f} {record.longitude or 0:.3f}"
    return [*address, *map(phone_tail, record.phones)] or [spot or record.description or ""]


def _are_apart(record: Record, other: Record) -> bool:
    if record.latitude is None or other.latitude is None:
        return False
    east = (record.longitude or 0) - (other.longitude or 0)
    return hypot(record.latitude - other.latitude, east * cos(radians(other.latitude))) > _NEAR


def _fit(record: Record, other: Record, seen_here: bool, alone: bool) -> int:
    """Rank the evidence that two namesakes are one record. Zero means that they are not."""
    if record.kind == "service":
        return 1 + (record == other)
    phone = share_a_phone(record.phones, other.phones)
    if record.kind == "company":
        return int(phone or share_most_words(name_words(record.name), name_words(other.name)))
    address = same_address(record.address, other.address)
    if not (address and phone) and not (seen_here and alone) and _are_apart(record, other):
        return 0
    if address and phone is not False:
        return 5
    if phone and address is None:
        return 4
    two_profiles = record.profile_url and other.profile_url
    if two_profiles and record.profile_url != other.profile_url:
        return 0
    if address:
        return 3
    if seen_here and (phone or alone):
        return 2
    return int(address is None and phone is None)
