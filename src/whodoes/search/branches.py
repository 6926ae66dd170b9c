"""Showing a business with several addresses by the one that a search asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self, TypeVar

from whodoes.catalog import Entry
from whodoes.catalog.providers import Provider
from whodoes.catalog.providers.provider import Branch
from whodoes.model import Address, Office, Record
from whodoes.search.contacts import Contact, contacts_in, without
from whodoes.search.filters import Filters, place_words
from whodoes.search.words import address_text, has_words, key_words

Business = TypeVar("Business", bound=Entry | Provider)


@dataclass(frozen=True, slots=True)
class BranchChoice:
    """What chooses a branch: the place filter, then a phone number, then the query's words."""

    places: Sequence[Sequence[str]] = ()
    contacts: Sequence[Contact] = ()
    words: Sequence[str] = ()

    @classmethod
    def of(cls, query: str, filters: Filters) -> Self:
        contacts = contacts_in(query)
        places = list(map(place_words, filters.places))
        return cls(places, contacts, key_words(without(query, contacts)))

    def applied_to(self, found: Business) -> Business:
        if not (self.places or self.contacts or self.words):
            return found
        branches = found.branches if isinstance(found, Provider) else found.record.offices
        if len(branches) < 2:
            return found
        fits = [self._fit(branch.address, branch.phones) for branch in branches]
        best = fits.index(max(fits))
        return at_branch(found, branches[best]) if best else found

    def _fit(self, address: Address, phones: Sequence[str]) -> tuple[float, bool, int, int]:
        text, town = address_text(address), address.locality or ""
        words = [*chain(*self.places), *self.words]
        return (
            max((_count(text, place) / len(place) for place in self.places), default=0),
            any(contact.is_among(phones) for contact in self.contacts),
            _count(town, words),  # a street may be named after another town
            _count(text, self.words),
        )


def at_branch(found: Business, branch: Branch | Office) -> Business:
    """Return a business with a branch's address, and with that branch's contacts first."""
    record, own = found.record, Record("")
    if isinstance(found, Provider):
        own = next((e.record for e in found.entries if e.record.address == branch.address), own)
    shown = replace(
        record,
        address=branch.address,
        phones=_starting_with(branch.phones, record.phones),
        faxes=_starting_with(own.faxes, record.faxes),
        emails=_starting_with(own.emails, record.emails),
        latitude=own.latitude,
        longitude=own.longitude,
    )
    return replace(found, record=shown)


def later_branch_shown(found: Entry | Provider) -> tuple[int, int] | None:
    """Return the record and its office's number, if `at_branch` has replaced the first address."""
    if isinstance(found, Provider):
        later = [(branch.address, branch.places[0]) for branch in found.branches[1:]]
    else:
        later = [(x.address, (found.id, n)) for n, x in enumerate(found.record.offices) if n]
    return next((place for address, place in later if address == found.record.address), None)


def _count(text: str, words: Sequence[str]) -> int:
    return sum(has_words(text, [word]) for word in words)


def _starting_with(first: Sequence[str], values: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted(values, key=lambda value: value not in first))
