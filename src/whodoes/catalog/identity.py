"""Knowing a record again, on another page of its site or in a later run."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice

from whodoes.catalog.keys import key_of
from whodoes.model import Address, Record
from whodoes.text.tokens import words

MAX_NAMESAKES = 50

_ARTICLES = frozenset({"the", "la", "le", "el", "die", "der", "das", "de"})


def name_key(site_id: int, record: Record) -> int:
    """A company writes its own name in several ways, so only its first word is trusted."""
    name = words(record.name)
    if record.kind == "company":
        first = next((word for word in name if word not in _ARTICLES), "")
        return key_of(f"{site_id} company {first}")
    if record.kind == "service":  # each document has its own, whatever it calls them
        return key_of(f"{site_id} service {record.url} {record.name}")
    return key_of(f"{site_id} name {''.join(name)}")


def profile_key(site_id: int, url_key: int) -> int:
    return key_of(f"{site_id} profile {url_key}")


def traits(record: Record) -> list[int]:
    """Return digests that mark this business on any site, without revealing it."""
    name = "".join(words(record.name))
    marks = [*map(_digits, record.phones), *record.emails]
    if record.address:
        marks.append("".join(words(record.address.text)))
    if record.profile_url:
        marks.append(record.profile_url)
    if record.kind == "service" and record.url:
        marks.append(record.url)
    return [key_of(f"business {name} {mark}") for mark in marks or [""]]


class Namesakes:
    """The stored records of one name. A chain has too many to compare each with each."""

    def __init__(self, stored: Mapping[int, Record]) -> None:
        self._stored = stored
        self._by_mark: dict[str, list[int]] = defaultdict(list)
        for record_id, record in stored.items() if len(stored) > MAX_NAMESAKES else ():
            for mark in _marks(record):
                self._by_mark[mark].append(record_id)

    def free_for(self, record: Record, taken: Collection[int]) -> dict[int, Record]:
        """Return those not taken. Of many, only some with its address or its phone."""
        marked = (key for mark in _marks(record) for key in self._by_mark.get(mark, ()))
        free = (key for key in (marked if self._by_mark else self._stored) if key not in taken)
        return {key: self._stored[key] for key in islice(free, MAX_NAMESAKES)}


def _marks(record: Record) -> list[str]:
    place = ["".join(words(record.address.text))] if record.address else []
    return [*place, *map(_digits, record.phones)] or [record.description or ""]


def pick_namesake(
    record: Record, namesakes: Mapping[int, Record], seen_here: Collection[int]
) -> int | None:
    """Return the id of the stored record of the same name that is this one, if any.

    `seen_here` holds those that an earlier visit found on the same page. They may have changed
    their details, while on another page different details mean another branch.
    """
    best, best_fit = None, 0
    for record_id, other in namesakes.items():
        fit = _fit(record, other, record_id in seen_here, alone=len(namesakes) == 1)
        if fit > best_fit:
            best, best_fit = record_id, fit
    return best


def _fit(record: Record, other: Record, seen_here: bool, alone: bool) -> int:
    if record.kind == "service":
        return 1 + (record == other)
    phone = _share(map(_digits, record.phones), map(_digits, other.phones))
    if record.kind == "company":
        return int(bool(phone) or _nested(words(record.name), words(other.name)))
    address = _same_place(record.address, other.address)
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


def _digits(phone: str) -> str:
    """The end of a number is the same with or without its country's code."""
    return re.sub(r"\D", "", phone)[-8:]


def _share(these: Iterable[str], those: Iterable[str]) -> bool | None:
    """Return None when one side has nothing to compare."""
    ours, theirs = set(these), set(those)
    return bool(ours & theirs) if ours and theirs else None


def _same_place(one: Address | None, other: Address | None) -> bool | None:
    if not one or not other:
        return None
    short, long = sorted((set(words(one.text)), set(words(other.text))), key=len)
    numbers_agree = all(word in long for word in short if word[0].isdigit())
    return numbers_agree and len(short & long) >= 0.75 * len(short)


def _nested(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two names differ only as "Acme Freight" and "Acme Freight Ltd" do."""
    short, long = sorted((set(one), set(other)), key=len)
    return len(short & long) > len(short) / 2
