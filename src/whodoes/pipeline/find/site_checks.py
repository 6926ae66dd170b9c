"""Whether a place's own site confirms what its data set says that it does."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum

from sqlalchemy import Connection, select, update

from whodoes.catalog import Catalog, Entry
from whodoes.catalog.decisions import OWNER
from whodoes.catalog.field_edits import PERSON
from whodoes.catalog.providers import read_providers
from whodoes.catalog.records import rebuild_records
from whodoes.catalog.schema import pages, records, runs, sightings
from whodoes.catalog.serialization import dump, load_record
from whodoes.catalog.sightings import on_page
from whodoes.catalog.sql import among
from whodoes.classify import Matcher
from whodoes.classify.categories import TopicWords
from whodoes.classify.places import is_topic, topic_words
from whodoes.model import Match, Record
from whodoes.ontology import Ontology
from whodoes.pipeline.namesakes import is_elsewhere, own_sites
from whodoes.pipeline.visit_results import SiteStatus, SiteVisit
from whodoes.providers.traits import SITE_IS_ELSEWHERE

_REDIRECT = "redirect from "


class SiteCheck(StrEnum):
    """The values of a record's `site_check`, from the best down."""

    CONFIRMED = "confirmed"
    SILENT = "not confirmed: its site does not say so"
    ELSEWHERE = SITE_IS_ELSEWHERE
    BLOCKED = "not confirmed: its site cannot be read"
    OTHER_BUSINESS = "not confirmed: its site seems to be another's"
    PARKED = "not confirmed: its site is parked"
    DEAD = "not confirmed: its site is dead"
    NOT_CHECKED = "not checked"
    NO_WEBSITE = "no website"


_BY_STATUS = {
    SiteStatus.BLOCKED: SiteCheck.BLOCKED,
    SiteStatus.OTHER_BUSINESS: SiteCheck.OTHER_BUSINESS,
    SiteStatus.PARKED: SiteCheck.PARKED,
    SiteStatus.DEAD: SiteCheck.DEAD,
    SiteStatus.NO_WEBSITE: SiteCheck.NO_WEBSITE,
}


def with_earlier_checks(connection: Connection, places: Iterable[Record]) -> list[Record]:
    """Give places what earlier searches found at their sites, or else say that none has looked."""
    imports = connection.execute(
        select(*runs.c["id", "settings"]).where(runs.c.command == "import")
    )
    searches = [run.id for run in imports if "find" in run.settings]
    theirs = sightings.c.page_id.in_(select(pages.c.id).where(among(pages.c.run_id, searches)))
    earlier = {}
    for fields in connection.scalars(select(sightings.c.fields).where(theirs, ~sightings.c.gone)):
        if fields.get("website") and fields.get("site_check"):
            record = load_record(fields)
            earlier[_identity(record)] = record

    def checked(place: Record) -> Record:
        if not place.website:
            return replace(place, site_check=SiteCheck.NO_WEBSITE.value)
        if not (old := earlier.get(_identity(place))):
            return replace(place, site_check=SiteCheck.NOT_CHECKED.value)
        return _at_website(replace(place, site_check=old.site_check), old.website)

    return list(map(checked, places))


def _identity(place: Record) -> tuple[object, ...]:
    """Two branches may have one name and one website, and still different results."""
    where = place.address.text if place.address else (place.latitude, place.longitude)
    return place.name, _listed_website(place), where


def store_checks(
    catalog: Catalog,
    ontology: Ontology,
    matcher: Matcher,
    page_id: int,
    visited: Sequence[tuple[Entry, SiteVisit]],
) -> None:
    """Note the results on the places of a page. Branches get their business's best.

    But a place whose site is of another place keeps that result, which parts it from the site's
    record, until the site is read again.
    """
    reached = [pair for pair in visited if pair[1].status != SiteStatus.NOT_REACHED]
    with catalog.reading() as connection:
        elsewhere = dict.fromkeys(_merged_with_far_sites(connection, page_id), True)
    checks: dict[int, SiteCheck] = {}
    for place, visit in reached:
        if own_sites(visit.provider) and not visit.is_profile:
            elsewhere[place.id] = is_elsewhere(visit.provider, place.record, place.position)
        if not elsewhere.get(place.id):
            checks[place.id] = _check(place, visit, ontology, matcher)
    moved = {
        place.id: visit.url
        for place, visit in reached
        if visit.status == SiteStatus.MOVED and visit.provider and not visit.is_profile
    }
    with catalog.writing() as connection:
        _rewrite(connection, _best_by_provider(connection, checks), elsewhere, moved)


def _best_by_provider(
    connection: Connection, checks: Mapping[int, SiteCheck]
) -> dict[int, SiteCheck]:
    """The visit may have merged a place into another provider than the one that it had."""
    best: dict[int, SiteCheck] = {}
    owners = select(records.c.id, OWNER).where(among(records.c.id, checks))
    for key, owner in connection.execute(owners):
        best[owner] = min(checks[key], best.get(owner, checks[key]), key=list(SiteCheck).index)
    return best


def _merged_with_far_sites(connection: Connection, page_id: int) -> Iterator[int]:
    """A site that the catalog already has is merged with a place even if it is not visited."""
    owners = select(OWNER).join_from(sightings, records).correlate(None)
    here = owners.where(sightings.c.page_id == page_id)
    with_sites = owners.where(sightings.c.kind == "company", OWNER.in_(here)).distinct()
    for provider in read_providers(connection, connection.scalars(with_sites).all()):
        places = (x for x in provider.entries if x.record.site_check and x.record.website)
        yield from (x.id for x in places if is_elsewhere(provider, x.record, x.position))


def _rewrite(
    connection: Connection,
    by_provider: Mapping[int, SiteCheck],
    elsewhere: Mapping[int, bool],
    websites: Mapping[int, str | None],
) -> None:
    members = select(sightings, OWNER.label("owner")).join_from(sightings, records)
    checked = among(OWNER, by_provider) | among(records.c.id, elsewhere)
    changed = set()
    for row in connection.execute(members.where(checked)).all():
        if row.gone or not (old := load_record(row.fields)).site_check:
            continue
        is_far = elsewhere.get(row.record_id, old.site_check == SiteCheck.ELSEWHERE)
        check = SiteCheck.ELSEWHERE if is_far else by_provider[row.owner]
        new = replace(old, site_check=check.value)
        if (new := _at_website(new, websites.get(row.record_id))) != old:
            here = on_page(row.page_id, [row.record_id])
            connection.execute(update(sightings).where(here).values(fields=dump(new)))
            changed.add(row.record_id)
    rebuild_records(connection, changed, None)


def _at_website(place: Record, website: str | None) -> Record:
    """Follow a site that has moved, so that the place is merged with what the site says."""
    if not website or website == place.website or not place.website:
        return place
    found_by = {**place.found_by, "website": f"{_REDIRECT}{_listed_website(place)}"}
    return replace(place, website=website, found_by=found_by)


def _listed_website(place: Record) -> str | None:
    how = place.found_by.get("website", "")
    return how.removeprefix(_REDIRECT) if how.startswith(_REDIRECT) else place.website


def _check(place: Entry, visit: SiteVisit, ontology: Ontology, matcher: Matcher) -> SiteCheck:
    if visit.is_profile:
        return SiteCheck.NO_WEBSITE
    if visit.status in _BY_STATUS:
        return _BY_STATUS[visit.status]
    own_words = [_without_name(site, place.record, matcher) for site in own_sites(visit.provider)]
    is_said = any(
        _says(site, place.record, match, ontology) for site in own_words for match in place.matches
    )
    return SiteCheck.CONFIRMED if is_said else SiteCheck.SILENT


def _without_name(site: Entry, place: Record, matcher: Matcher) -> Entry:
    """Return what a site says besides its name, which the data set has given already."""
    record = site.record
    names = sorted({record.name, place.name}, key=len, reverse=True)
    spelled = (r"\W*(?:and\W+)?".join(re.findall(r"\w+", name)) for name in names)
    pattern = re.compile("|".join(rf"\b{name}\b" for name in spelled if name), re.IGNORECASE)

    def rest(texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(filter(None, (pattern.sub("", text).strip() for text in texts)))

    record = replace(
        record,
        name="",
        descriptions=rest(record.descriptions),
        introduction=" ".join(rest([record.introduction or ""])),
        headlines=rest(record.headlines),
        sections=rest(record.sections),
    )
    [answer] = matcher.classify([record], 1)
    decided = [match for match in site.matches if match.matcher == PERSON]
    return replace(site, record=record, matches=(*decided, *answer.matched))


def _says(site: Entry, place: Record, match: Match, ontology: Ontology) -> bool:
    """Whether a site offers a concept or its sibling, or has a topic in a prominent place."""
    concept = ontology[match.concept_id]
    offered = [ontology[each.concept_id] for each in site.matches]
    if any(each == concept or set(each.parents) & set(concept.parents) for each in offered):
        return True
    if not is_topic(concept, ontology):
        return False
    # A site says "hotel", as its category does, where the topic is "places to stay".
    stated = (tag for tag in place.tags if tag == match.evidence.get("phrase"))
    wordings = [topic_words(concept), *map(TopicWords, stated)]
    texts = (*site.record.headlines, *site.record.sections, site.record.introduction or "")
    return any(words.is_in_name(text) for words in wordings for text in texts)
