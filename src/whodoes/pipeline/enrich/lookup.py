"""Finding in the catalog the businesses whose own sites could not be read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection, select

from whodoes.catalog.digests import key_of
from whodoes.catalog.entries import is_live
from whodoes.catalog.providers import Provider, read_providers
from whodoes.catalog.schema import blocks, records
from whodoes.catalog.serialization import dump
from whodoes.catalog.sql import among
from whodoes.crawl.ids import stored_site
from whodoes.extract.values.names import is_a_kind
from whodoes.model import Record
from whodoes.providers.contacts import share_a_phone
from whodoes.providers.evidence import MERGE_WEIGHT, Sharing, sharing_among, weigh
from whodoes.providers.names import Name, name_words, plain_words
from whodoes.providers.numbers import differing
from whodoes.providers.places import Nearness, nearness
from whodoes.providers.traits import Traits, traits_of

_MAX_NAMESAKES = 200
_CLEAR_LEAD = 1.0
"""By so much the best provider must outweigh the next."""


class Found(NamedTuple):
    provider: Provider | None
    remark: str = ""


def look_up(connection: Connection, businesses: Sequence[Record]) -> list[Found]:
    """Find each business by the same evidence that merges records, but for its website."""
    wanted = [traits(replace(business, website=None)) for business in businesses]
    namesakes = _namesakes(connection, {each.name for each in wanted if each.name})
    found = []
    for business, own in zip(businesses, wanted, strict=True):
        sharing_a_key = select(blocks.c.record_id).where(among(blocks.c.key, map(key_of, own.keys)))
        live = select(records.c.id).where(is_live, records.c.id.in_(sharing_a_key))
        ids = [*connection.scalars(live), *namesakes.get(own.name, ())[:_MAX_NAMESAKES]]
        # What a site showed before it went dead, or shows of another owner, is no second source.
        site = business.website and stored_site(connection, business.website)
        candidates = (
            [x for x in read_providers(connection, ids) if x.sites != [site]] if ids else []
        )
        found.append(_choose(business, own, candidates))
    return found


def traits(record: Record) -> Traits:
    return traits_of(dump(record))


def _choose(business: Record, own: Traits, candidates: Sequence[Provider]) -> Found:
    forms = [list(_forms(provider)) for provider in candidates]

    def sharing(key: str) -> Sharing:
        return sharing_among(form for its in forms for form in its if key in form.keys)

    weights = (max(weigh(own, x, sharing, merged_before=False) for x in its) for its in forms)
    ranked = sorted(zip(weights, candidates, strict=True), key=lambda pair: -pair[0])
    likely = [pair for pair in ranked if pair[0] >= MERGE_WEIGHT]
    if likely[1:] and likely[0][0] - likely[1][0] < _CLEAR_LEAD:
        return Found(None, "the catalog has several businesses like it")
    if likely:
        return Found(likely[0][1], "found in the catalog")
    if not own.name:
        having = [x for x in candidates if share_a_phone(own.phones, x.record.phones)]
        if len(having) != 1:
            return Found(None)
        return Found(having[0], "found in the catalog by its phone")
    named = [
        (provider, its)
        for provider, its in zip(candidates, forms, strict=True)
        if any(form.name == own.name for form in its)
    ]
    if named[1:]:
        return Found(None, "the catalog has several businesses of this name")
    if not named or is_a_kind(business.name):
        return Found(None)
    [(provider, its)] = named
    if are_namesakes_apart(traits(business), its):
        return Found(None, "the catalog's business of this name has other contacts")
    return Found(provider, "found in the catalog by its name alone")


def are_namesakes_apart(own: Traits, forms: Sequence[Traits]) -> bool:
    """Whether a phone, a place, a domain or a number says that one name is two businesses'."""
    phones = [phone for form in forms for phone in form.phones]
    domains = {domain for form in forms for domain in form.domains}
    numbers = (number for form in forms for number in form.numbers)
    return (
        share_a_phone(own.phones, phones) is False
        or {nearness(own.place, form.place) for form in forms if form.place} == {Nearness.APART}
        or (bool(own.domains and domains) and domains.isdisjoint(own.domains))
        or bool(differing(own.numbers, numbers, same_name=True))
    )


def _forms(provider: Provider) -> Iterator[Traits]:
    """Yield each of a provider's records, and the provider at each of its branches."""
    yield from (traits(entry.record) for entry in provider.entries)
    for branch in provider.branches if provider.branches[1:] else ():
        phones = branch.phones or provider.record.phones
        yield traits(replace(provider.record, address=branch.address, phones=phones))


def _namesakes(connection: Connection, names: set[Name]) -> dict[Name, list[int]]:
    """No index holds names alone, so all are read once, and most are dismissed by their words."""
    found: dict[Name, list[int]] = defaultdict(list)
    words = {word[:3] for name in names for word in name[:2]}
    query = select(records.c.id, records.c.name).where(is_live).execution_options(yield_per=5000)
    for key, name in connection.execute(query) if names else ():
        may_be = any(word[:3] in words or len(word) < 3 for word in plain_words(name)[:4])
        if may_be and (own := name_words(name)) in names:
            found[own].append(key)
    return found
