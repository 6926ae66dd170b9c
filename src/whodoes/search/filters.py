"""Filters for searches and exports, and their SQL conditions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from sqlalchemy import ColumnElement, Connection, Select, and_, exists, false, or_, select, true

from whodoes.catalog.entries import is_doubtful, is_live
from whodoes.catalog.positions import records_within
from whodoes.catalog.properties import stored_ontology
from whodoes.catalog.providers import is_shortlisted
from whodoes.catalog.schema import (
    cluster_members,
    clusters,
    hosts,
    matches,
    pages,
    positions,
    records,
    sightings,
    sites,
    urls,
)
from whodoes.catalog.serialization import load_record
from whodoes.catalog.sql import among
from whodoes.crawl.ids import stored_site
from whodoes.errors import Command, Setting, UsageError, unknown_name
from whodoes.geo.circle import Circle, parse_distance
from whodoes.geo.lookup import circle_around
from whodoes.ontology import Ontology
from whodoes.ontology.loading import find_concept
from whodoes.search.contacts import contacts_in
from whodoes.search.fulltext import records_at
from whodoes.search.qualifications import check, qualified_records, texts_of
from whodoes.search.words import MAX_WORDS, has_words, key_words, record_texts, split_words
from whodoes.urls import resolve

MAX_PLACES = 100

_SHORT = {"saint": "st", "mount": "mt", "fort": "ft"}
_OTHER_SPELLING = _SHORT | {short: long for long, short in _SHORT.items()}


@dataclass(frozen=True, slots=True, kw_only=True)
class Filters:
    """Which records count. A record must pass every filter that is set."""

    concepts: Sequence[str] = ()
    """Ids or labels, of which a record must match one. Each includes its descendants."""
    place: str | Sequence[str] | None = None
    """Words that are all in the address or the area served. Of several places, any will do."""
    near: Circle | str | None = None
    """A town as in "Leeds, GB", or "LATITUDE,LONGITUDE". It becomes a `Circle`."""
    within: str | None = None
    """How far from `near`, such as "30mi". By default 50 km. It becomes the circle's radius."""
    unplaced: bool = False
    """Whether only the records with no position count, which `near` can never find."""
    site: str | None = None
    """A site's name, or any address on it."""
    min_score: float | None = None
    """The minimum score of a match. If `concepts` is set, the match must be with one of them."""
    shortlisted: bool = False
    """Whether only the providers on the shortlist count, even unmatched or doubtful ones."""
    cluster: int | None = None
    """The id of a stored cluster, whose unmatched members count too."""
    include_unmatched: bool = False
    """Whether records that match no concept, and closed places, count too."""
    include_doubtful: bool = False
    """Whether the records that are probably not businesses count too, matched or not."""
    only_doubtful: bool = False
    """Whether those are the only ones that count."""
    certified: str | Sequence[str] = ()
    """Certifications or licences. This and the following filters test a record's provider."""
    has: str | Sequence[str] = ()
    """Qualifying or custom fields that must have a value, or kinds of number such as "VAT"."""
    founded_by: int | None = None
    """The latest year of its founding."""
    min_rating: float | None = None
    """Out of 5."""
    in_language: str | None = None
    """A code such as "de"."""
    custom: str | Sequence[str] = ()
    """Texts such as "Fleet=tanker": words that are all in a field that a rules file adds."""

    def __post_init__(self) -> None:
        names = [self.concepts] if isinstance(self.concepts, str) else self.concepts
        object.__setattr__(self, "concepts", tuple(names))
        if not isinstance(self.place, str | None):
            object.__setattr__(self, "place", tuple(filter(None, self.place)) or None)
        if len(self.places) > MAX_PLACES:
            raise UsageError(f"A filter takes up to {MAX_PLACES} places. Name a wider area.")
        object.__setattr__(self, "near", _circle(self.near, self.within))
        object.__setattr__(self, "within", None)
        if self.near and self.unplaced:
            raise UsageError("Give %s or %s, not both.", Setting("near"), Setting("unplaced"))
        for name in ("certified", "has", "custom"):
            object.__setattr__(self, name, tuple(filter(str.strip, texts_of(getattr(self, name)))))
        check(self)
        if self.shortlisted or self.cluster is not None:
            object.__setattr__(self, "include_unmatched", True)
        if self.shortlisted or self.only_doubtful:
            object.__setattr__(self, "include_doubtful", True)

    @property
    def places(self) -> tuple[str, ...]:
        if not self.place:
            return ()
        return (self.place,) if isinstance(self.place, str) else tuple(self.place)

    @property
    def circle(self) -> Circle | None:
        return self.near if isinstance(self.near, Circle) else None

    @property
    def needs_index(self) -> bool:
        limits = (self.founded_by, self.min_rating)
        listed = self.place or self.certified or self.has or self.in_language or self.custom
        return bool(listed) or limits != (None, None)

    def without_facets(self) -> "Filters":
        return replace(self, concepts=(), place=None, site=None, min_score=None)


def _circle(near: Circle | str | None, within: str | None) -> Circle | None:
    if isinstance(near, str):
        return circle_around(near, within)
    if within and not near:
        raise UsageError("%s needs %s, such as 'Leeds, GB'.", Setting("within"), Setting("near"))
    if near and within:
        km, unit = parse_distance(within)
        return replace(near, km=km, unit=unit)
    return near


def record_condition(connection: Connection, filters: Filters) -> ColumnElement[bool]:
    """Return the filters as a condition on `records`. Unknown names are refused.

    If it `needs_index`, call `index.update_index_if_writable` first.
    """
    sure = false() if filters.only_doubtful else is_live & _passing(connection, filters)
    if not filters.include_doubtful:
        return sure
    return sure | among(records.c.id, doubtful_records(connection, filters))


def doubtful_records(
    connection: Connection, filters: Filters, query: str = "", most: int | None = None
) -> dict[int, float]:
    """Return the doubtful records that have the query's words or contacts, with probabilities.

    They are in no index, so the texts of the `most` likeliest are searched here. One that is too
    improbable to be listed is found by its whole name or a contact, for a request for removal.
    """
    wanted, there = key_words(query), list(map(place_words, filters.places))
    if query.strip() and not wanted:
        return {}
    passing = _passing(connection, replace(filters, place=None, near=None, include_unmatched=True))
    rows = select(records.c.id, records.c.probability, records.c.fields, is_doubtful)
    rows = rows.where(records.c.doubtful == true() if wanted else is_doubtful, passing)
    rows = rows.order_by(records.c.probability.desc(), records.c.id).limit(most)
    found, contacts = {}, contacts_in(query)
    for record_id, probability, fields, is_listed in connection.execute(rows):
        has_contact = contacts and any(c.belongs_to(load_record(fields)) for c in contacts)
        if is_listed or has_contact or key_words(fields.get("name", "")) == wanted:
            name, about, place = record_texts(fields)
            fits = has_contact or has_words(f"{name} {about} {place}", wanted)
            if fits and (not there or any(has_words(place, words) for words in there)):
                found[record_id] = probability
    if filters.circle:
        inside = records_within(connection, filters.circle, found)
        return {key: probability for key, probability in found.items() if key in inside}
    return found


def _passing(connection: Connection, filters: Filters) -> ColumnElement[bool]:
    wanted = [true(), *(records.c.id.in_(ids) for ids in id_lists(connection, filters))]
    if not filters.include_unmatched:
        wanted.append(~records.c.closed)
    if needs_match(filters):
        match = exists().where(matches.c.record_id == records.c.id)
        if filters.concepts:
            ids = concept_ids(stored_ontology(connection) or Ontology("", ()), filters)
            match = match.where(matches.c.concept_id.in_(sorted(ids)))
        if filters.min_score is not None:
            match = match.where(matches.c.score >= filters.min_score)
        wanted.append(match.correlate(records))
    if site := site_id(connection, filters):
        wanted.append(records.c.site_id == site)
    if filters.place:
        forms = chain.from_iterable(map(place_spellings, filters.places))
        there = (records_at(connection, phrases) for phrases in forms)
        wanted.append(or_(*map(records.c.id.in_, there)))
    if filters.circle:
        wanted.append(among(records.c.id, records_within(connection, filters.circle)))
    if filters.unplaced:
        wanted.append(~exists().where(positions.c.record_id == records.c.id).correlate(records))
    return and_(*wanted)


def page_condition(connection: Connection, filters: Filters) -> ColumnElement[bool]:
    """Return the filters as a condition on `pages` and `urls`.

    All but `site` apply to the page's records.
    """
    wanted: list[ColumnElement[bool]] = [true()]
    if site := site_id(connection, filters):
        wanted.append(urls.c.host_id.in_(select(hosts.c.id).where(hosts.c.site_id == site)))
    if replace(filters, site=None, include_unmatched=False, include_doubtful=False) != Filters():
        wanted.append(shows(record_condition(connection, filters)))
    return and_(*wanted)


def shows(condition: ColumnElement[bool]) -> ColumnElement[bool]:
    """Return a condition on `pages`: that the page has a record that meets `condition`."""
    here = and_(sightings.c.page_id == pages.c.id, ~sightings.c.gone)
    return exists().where(here, records.c.id == sightings.c.record_id, condition)


def place_words(place: str) -> list[str]:
    """Split a place filter into words. Punctuation alone gives an empty word, matching nothing."""
    return split_words(place)[:MAX_WORDS] or [""]


def place_spellings(place: str) -> list[list[str]]:
    """Return the phrases of each way to write a place, such as "St Albans" and "Saint Albans"."""
    words = place_words(place)
    for at, word in enumerate(words[:-1]):
        if other := _OTHER_SPELLING.get(word):
            # As one phrase, or "Saint Paul" would find "Paul St".
            return [words, [*words[:at], f"{other} {words[at + 1]}", *words[at + 2 :]]]
    return [words]


def needs_match(filters: Filters) -> bool:
    return not filters.include_unmatched or bool(filters.concepts) or filters.min_score is not None


def concept_ids(ontology: Ontology, filters: Filters) -> set[str]:
    tops = [find_concept(ontology, name) for name in filters.concepts]
    return {concept.id for top in tops for concept in (top, *ontology.descendants(top.id))}


def site_id(connection: Connection, filters: Filters) -> int | None:
    if not (name := filters.site):
        return None
    known = {row.name: row.id for row in connection.execute(select(sites.c.name, sites.c.id))}
    url = resolve("http://host/", name if "://" in name else f"http://{name}")
    if found := known.get(name) or known.get(url and stored_site(connection, url)):
        return int(found)
    raise unknown_name("site", name, known)


def id_lists(connection: Connection, filters: Filters) -> list[Select[int]]:
    """Return queries for the ids that the shortlist, cluster and qualifying filters allow."""
    lists = [select(records.c.id).where(is_shortlisted)] if filters.shortlisted else []
    lists += qualified_records(connection, filters)
    if (cluster := filters.cluster) is not None:
        is_stored = exists().where(clusters.c.id == cluster)
        if not (0 < cluster < 2**63 and connection.scalar(select(is_stored))):
            raise UsageError(
                "There is no cluster %s. See %s for the ids.", cluster, Command("cluster")
            )
        members = cluster_members.c
        lists.append(select(members.record_id).where(members.cluster_id == cluster))
    return lists
