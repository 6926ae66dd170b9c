"""Whether a place's own site confirms what its data set says that it does."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum

from sqlalchemy import Connection, select, update

from whodoes.catalog import Entry
from whodoes.catalog.decisions import OWNER
from whodoes.catalog.records import rebuild_records
from whodoes.catalog.schema import pages, records, runs, sightings
from whodoes.catalog.serialization import dump, load_record
from whodoes.catalog.sightings import on_page
from whodoes.catalog.sql import among
from whodoes.classify.categories import TopicWords
from whodoes.classify.places import is_topic, topic_words
from whodoes.model import Match, Record
from whodoes.ontology import Ontology
from whodoes.pipeline.visit_results import SiteStatus, SiteVisit

_REDIRECT = "redirect from "


class SiteCheck(StrEnum):
    """The values of a record's `site_check`, from the best down."""

    CONFIRMED = "confirmed"
    SILENT = "not confirmed: its site does not say so"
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
            earlier[record.name, _listed_website(record)] = record

    def checked(place: Record) -> Record:
        if not place.website:
            return replace(place, site_check=SiteCheck.NO_WEBSITE.value)
        if not (old := earlier.get((place.name, place.website))):
            return replace(place, site_check=SiteCheck.NOT_CHECKED.value)
        return _at_website(replace(place, site_check=old.site_check), old.website)

    return list(map(checked, places))


def store_checks(
    connection: Connection, ontology: Ontology, visited: Sequence[tuple[Entry, SiteVisit]]
) -> None:
    """Note the results on the places. Branches get their business's best."""
    reached = [pair for pair in visited if pair[1].status != SiteStatus.NOT_REACHED]
    best: dict[int, SiteCheck] = {}
    for place, visit in reached:
        check, owner = _check(place, visit, ontology), place.provider_id or place.id
        best[owner] = min(check, best.get(owner, check), key=list(SiteCheck).index)
    moved = {
        place.id: visit.url
        for place, visit in reached
        if visit.status == SiteStatus.MOVED and visit.provider and not visit.is_profile
    }
    _rewrite(connection, best, moved)


def _rewrite(
    connection: Connection, by_provider: Mapping[int, SiteCheck], websites: Mapping[int, str | None]
) -> None:
    members = select(sightings, OWNER.label("owner")).join_from(sightings, records)
    changed = set()
    for row in connection.execute(members.where(among(OWNER, by_provider))).all():
        if row.gone or not (old := load_record(row.fields)).site_check:
            continue
        new = replace(old, site_check=by_provider[row.owner].value)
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


def _check(place: Entry, visit: SiteVisit, ontology: Ontology) -> SiteCheck:
    if visit.is_profile:
        return SiteCheck.NO_WEBSITE
    if visit.status in _BY_STATUS:
        return _BY_STATUS[visit.status]
    entries = visit.provider.entries if visit.provider else ()
    sites = [entry for entry in entries if entry.record.kind == "company"]
    is_said = any(
        _says(site, place.record, match, ontology) for site in sites for match in place.matches
    )
    return SiteCheck.CONFIRMED if is_said else SiteCheck.SILENT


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
