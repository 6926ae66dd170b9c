"""Showing a business with several addresses by the one that a search asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Self, TypeVar

from whodoes.catalog import Entry
from whodoes.catalog.field_edits import premises_of
from whodoes.catalog.providers import Provider
from whodoes.catalog.providers.provider import Branch
from whodoes.geo import Circle, km_between
from whodoes.model import Address, Office, Record
from whodoes.model.position import Position
from whodoes.search.contacts import Contact, contacts_in, without
from whodoes.search.filters import Filters, place_words
from whodoes.search.words import address_text, has_words, key_words

Business = TypeVar("Business", bound=Entry | Provider)

_APART_KM = 25


@dataclass(frozen=True, slots=True)
class BranchChoice:
    """What chooses a branch: the distance, the place filter, a phone, then the query's words."""

    places: Sequence[Sequence[str]] = ()
    contacts: Sequence[Contact] = ()
    words: Sequence[str] = ()
    circle: Circle | None = None

    @classmethod
    def of(cls, query: str, filters: Filters) -> Self:
        contacts = [each for each in contacts_in(query) if each.kind != "number"]
        places = list(map(place_words, filters.places))
        return cls(places, contacts, key_words(without(query, contacts)), filters.circle)

    def applied_to(self, found: Business) -> Business:
        if self.circle:
            return self._nearest(found, self.circle)
        if not (self.places or self.contacts or self.words):
            return found
        branches = found.branches if isinstance(found, Provider) else found.record.offices
        if len(branches) < 2:
            return found
        fits = [self._fit(branch.address, branch.phones) for branch in branches]
        best = fits.index(max(fits))
        return at_branch(found, branches[best]) if best else found

    def _nearest(self, found: Business, circle: Circle) -> Business:
        def rank(each: tuple[Position, Branch | Office | None]) -> tuple[Any, ...]:
            position, branch = each
            fit = self._fit(branch.address, branch.phones) if branch else ()
            return -round(km_between(circle, position), 3), fit

        # A closed place is shown only if it is the reason that its provider was found.
        trading, closed = _located(found)
        inside = [each for each in trading if each[0] in circle]
        if not (choices := inside or trading + closed):
            return found
        position, branch = max(choices, key=rank)
        if branch and branch.address != found.record.address:
            found = at_branch(found, branch)
        elif not branch and found.position and km_between(position, found.position) > _APART_KM:
            found = replace(found, record=replace(found.record, address=None))  # it is far away
        return replace(found, position=position, distance=circle.distance_to(position))

    def _fit(self, address: Address, phones: Sequence[str]) -> tuple[float, bool, int, int]:
        text, town = address_text(address), address.locality or ""
        words = [*chain(*self.places), *self.words]
        return (
            max((_count(text, place) / len(place) for place in self.places), default=0),
            any(contact.is_among(phones) for contact in self.contacts),
            _count(town, words),  # a street may be named after another town
            _count(text, self.words),
        )


_Located = list[tuple[Position, Branch | Office | None]]


def _located(found: Entry | Provider) -> tuple[_Located, _Located]:
    """Return a business's open places and its closed ones. Some have only coordinates."""
    if isinstance(found, Entry):
        offices = (
            Office(own.address, own.phones) if own.address else None
            for own in premises_of(found.record)
        )
        return [(at, own) for n, own in enumerate(offices) if (at := found.position_of(n))], []
    trading: _Located = [(each.position, each) for each in found.branches if each.position]
    closed: _Located = []
    for entry in found.entries:
        if entry.record.closed:
            closed += _located(entry)[0]
        elif not entry.record.address:
            trading += _located(entry)[0]
    return trading, closed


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
    if isinstance(branch, Branch):
        return replace(found, record=shown, position=branch.position)
    offices = [office.address for office in record.offices]
    position = None
    if isinstance(found, Entry) and branch.address in offices:
        position = found.position_of(offices.index(branch.address))
    return replace(found, record=shown, position=position)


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
