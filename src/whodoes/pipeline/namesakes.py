"""Telling a business's own site from that of a namesake in another place."""

from whodoes.catalog import Entry
from whodoes.catalog.providers import Provider
from whodoes.geo import km_between
from whodoes.model import Record
from whodoes.model.position import Position
from whodoes.providers.contacts import email_key, share_a_phone
from whodoes.providers.numbers import numbers_of

SAME_AREA_KM = 50


def own_sites(provider: Provider | None) -> list[Entry]:
    """Return the records that a provider's own sites gave."""
    entries = provider.entries if provider else ()
    return [entry for entry in entries if entry.record.kind == "company"]


def is_elsewhere(provider: Provider | None, business: Record, position: Position | None) -> bool:
    """Whether a provider's own sites have no contact of a business, and are all far from it."""
    sites = own_sites(provider)
    return bool(position and sites and all(_is_far(site, business, position) for site in sites))


def _is_far(site: Entry, ours: Record, here: Position) -> bool:
    theirs = site.record
    numbers = {x for x in numbers_of(ours.register_numbers) if x.is_unique}
    if (
        share_a_phone(ours.phones, theirs.phones)
        or not {*map(email_key, ours.emails)}.isdisjoint(map(email_key, theirs.emails))
        or not numbers.isdisjoint(numbers_of(theirs.register_numbers))
    ):
        return False
    offices = list(filter(None, site.positions))
    return bool(offices) and all(km_between(here, office) > SAME_AREA_KM for office in offices)
