"""Showing a business with several addresses by the one that a search asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from whodoes.catalog import Entry
from whodoes.catalog.providers import Provider
from whodoes.model import Address, Record
from whodoes.search.contacts import Contact, contacts_in, without
from whodoes.search.filters import Filters, place_words
from whodoes.search.words import address_text, has_words, key_words

Business = TypeVar("Business", bound=Entry | Provider)


@dataclass(frozen=True, slots=True)
class BranchChoice:
    """What chooses a branch: the place filter, then a phone number, then the query's words."""

    place: Sequence[str] = ()
    contacts: Sequence[Contact] = ()
    words: Sequence[str] = ()

    @classmethod
    def of(cls, query: str, filters: Filters) -> Self:
        contacts = contacts_in(query)
        place = place_words(filters.place) if filters.place else ()
        return cls(place, contacts, key_words(without(query, contacts)))

    def applied_to(self, found: Business) -> Business:
        """Return it with that branch's address, and with that branch's contacts first."""
        if not (self.place or self.contacts or self.words):
            return found
        record = found.record
        branches = found.branches if isinstance(found, Provider) else record.offices
        if len(branches) < 2:
            return found
        fits = [self._fit(branch.address, branch.phones) for branch in branches]
        if not (best := fits.index(max(fits))):
            return found
        branch, own = branches[best], Record("")
        if isinstance(found, Provider):
            there = (e.record for e in found.entries if e.record.address == branch.address)
            own = next(there, own)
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

    def _fit(self, address: Address, phones: Sequence[str]) -> tuple[int, bool, int, int]:
        text, town = address_text(address), address.locality or ""
        return (
            _count(text, self.place),
            any(contact.is_among(phones) for contact in self.contacts),
            _count(town, [*self.place, *self.words]),  # a street may be named after another town
            _count(text, self.words),
        )


def _count(text: str, words: Sequence[str]) -> int:
    return sum(has_words(text, [word]) for word in words)


def _starting_with(first: Sequence[str], values: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted(values, key=lambda value: value not in first))
