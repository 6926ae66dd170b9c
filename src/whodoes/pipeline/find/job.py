"""The job: choose the places of a trade in a circle, store them, and visit their own sites."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

from sqlalchemy import select

from whodoes.catalog import Catalog, Entry
from whodoes.catalog.entries import entries_where, is_matched
from whodoes.catalog.providers import Provider
from whodoes.catalog.redacting import NO_COPY
from whodoes.catalog.retry import Retry
from whodoes.catalog.runs import Outcome, add_counts, end_run
from whodoes.catalog.schema import records, sightings
from whodoes.catalog.sightings import PageRef, finish_parts
from whodoes.classify import Example, Matcher
from whodoes.classify.categories import TopicWords
from whodoes.crawl.ids import register_host, register_page
from whodoes.crawl.intake import Fetched
from whodoes.crawl.settings import CrawlSettings
from whodoes.errors import FileError, Setting, UsageError
from whodoes.extract.api import as_extraction
from whodoes.extract.columns.choices import parse_choices
from whodoes.extract.reader import RawDocument
from whodoes.fetch.response import Response
from whodoes.geo.circle import Circle, km_between, parse_distance
from whodoes.llm.settings import LlmSettings
from whodoes.model import Record
from whodoes.pipeline.classifier import ReadsCatalog
from whodoes.pipeline.find.site_checks import store_checks, with_earlier_checks
from whodoes.pipeline.find.sources import Area
from whodoes.pipeline.find.topics import Wanted, wanted_in
from whodoes.pipeline.importing import note_import, start_reading
from whodoes.pipeline.matching import MatcherChoice, Matching, OntologyChoice, open_matching
from whodoes.pipeline.progress import OnProgress, ignore
from whodoes.pipeline.stages import run_stages
from whodoes.pipeline.visiting import visit_businesses, visit_settings
from whodoes.search import Filters, search_catalog

log = logging.getLogger(__name__)

MAX_KM, MAX_KM_IN_FILE = 200, 500
MAX_FOUND = 50_000
MAX_SITES = 500
"""By default, only so many of the nearest are visited."""

_REQUESTS = 10


@dataclass(frozen=True, slots=True)
class FoundNearby:
    """What `find_nearby` leaves in the catalog."""

    providers: Sequence[Provider]
    """All that match in the circle, from any source, the nearest first."""
    filters: Filters
    """Those that give the same providers in a search or an export."""
    places: int
    """How many open places the source has in the circle, of any trade."""

    @property
    def checks(self) -> Counter[str]:
        """The number of providers with each `site_check`."""
        return Counter(filter(None, (each.record.site_check for each in self.providers)))

    @property
    def credits(self) -> list[str]:
        """The credits and licences that must go with these results."""
        return sorted({text for each in self.providers for text in each.record.licences})


def find_nearby(
    what: str | None = None,
    *,
    near: Circle | str,
    within: str | None = None,
    ontology: OntologyChoice = None,
    db: str | Path = "whodoes.db",
    source: str | Path | None = None,
    fields: Sequence[str] = (),
    stored_as: Path | None = None,
    visit: bool = True,
    max_sites: int = MAX_SITES,
    settings: CrawlSettings | None = None,
    matcher: MatcherChoice = None,
    examples: Sequence[Example] | None = None,
    llm: LlmSettings | None = None,
    on_progress: OnProgress = ignore,
) -> FoundNearby:
    """Add the businesses of a trade around a place to a catalog. The same call again resumes.

    They come from Overture's places, or from the list in `source`. `what` is a topic, which joins
    the catalog's ontology. Without it, the whole ontology is looked for. `fields` and
    `stored_as` are as in `import_pages`.
    """
    settings, choices = visit_settings(settings or CrawlSettings()), parse_choices(fields)
    if max_sites < 1:
        raise UsageError("%s must be at least 1.", Setting("max_sites"))
    file = Path(source) if isinstance(source, str) else source
    circle = search_circle(near, within, has_source=bool(file))
    wanted = wanted_in(db, what, ontology)
    whole = wanted.ontology
    area = Area(circle, file, stored_as, choices, settings, on_progress)
    with open_matching(db, whole, matcher, examples, create=True, llm=llm) as (catalog, matching):
        chosen = _choose(area, matching, wanted)
        run_id, page_id = _store(catalog, matching, area, wanted, chosen, settings)
        stages = partial(run_stages, catalog, matching, run_id, on_progress)
        # A language model is asked once, when the sites have been read.
        session, matching.llm = matching.llm, None
        Retry()(stages)
        visited = []
        if visit and (places := _to_visit(catalog, page_id, circle, max_sites)):
            businesses = [place.record for place in places]
            visits = visit_businesses(catalog, matching, businesses, settings, on_progress)
            visited = list(zip(places, visits, strict=True))
        store_checks(catalog, whole, _matcher(matching), page_id, visited)
        matching.llm = session
        Retry()(stages)
        with catalog.writing() as connection:
            end_run(connection, run_id, Outcome.FINISHED)
    filters = Filters(concepts=wanted.concepts, near=circle)
    providers = search_catalog("", db, filters=filters, by="provider")
    return FoundNearby(providers, filters, area.counts["inside"])


def search_circle(near: Circle | str, within: str | None, *, has_source: bool) -> Circle:
    """Return the circle around a place, unless it is ambiguous or too wide."""
    km = parse_distance(within)[0] if within else near.km if isinstance(near, Circle) else 0
    if km > (most := MAX_KM_IN_FILE if has_source else MAX_KM):
        raise UsageError(
            "%s is at most %s km here. Search around several towns, one after the other.",
            *(Setting("within"), most),
        )
    if not (circle := Filters(near=near or None, within=within).circle):
        raise UsageError("Say where to look, with %s.", Setting("near"))
    return circle


def _matcher(matching: Matching) -> Matcher:
    """Return the catalog's matcher, unless it can only classify what is stored."""
    return matching.provisional if isinstance(matching.matcher, ReadsCatalog) else matching.matcher


def _choose(area: Area, matching: Matching, wanted: Wanted) -> list[Record]:
    """Return the places that the catalog's own matcher finds wanted, nearest first."""
    ontology, matcher = matching.ontology, _matcher(matching)
    tops = wanted.concepts or [root.id for root in ontology.roots]
    ids, chosen = {*tops, *(each.id for top in tops for each in ontology.descendants(top))}, []
    readings = set()
    for batch in area.batches():
        answers = matcher.classify([record for record, _ in batch], 1) if batch else []
        for place, answer in zip(batch, answers, strict=True):
            if matches := [match for match in answer.matched if match.concept_id in ids]:
                chosen.append(place)
                readings |= {(match.label, match.evidence.get("read_as")) for match in matches}
        if len(chosen) > MAX_FOUND:
            raise UsageError(
                "Over %s places match. Name a narrower trade, or give a smaller %s.",
                *(f"{MAX_FOUND:,}", Setting("within")),
            )
    for label, trade in sorted(pair for pair in readings if pair[1]):
        log.info('Taking "%s" to mean "%s".', label, str(trade).lower())
    _report(area, wanted, len(chosen))
    return [record for record, _ in sorted(chosen, key=lambda place: place[1])]


def _report(area: Area, wanted: Wanted, chosen: int) -> None:
    counts = {name: f"{area.counts[name]:,}" for name in ("read", "inside", "closed", "unplaced")}
    log.info(
        "Places %s: %s. Matching %s: %s.%s",
        *(area.circle, counts["inside"], wanted.label, f"{chosen:,}"),
        f" Left out as closed: {counts['closed']}." * bool(area.counts["closed"]),
    )
    wider = wanted.topic and TopicWords(wanted.label).wider
    if wider and area.counts["inside"] and not chosen:
        log.warning('No place here is filed as "%s". The wider trade is "%s".', wanted.label, wider)
    if area.counts["unplaced"]:
        log.warning("Left out, with no coordinates and no known town: %s.", counts["unplaced"])
    if area.source and not (area.counts["inside"] or area.counts["closed"]):
        log.warning(
            "None of the %s places of %s is in that circle.", counts["read"], area.source.name
        )


def _store(
    catalog: Catalog,
    matching: Matching,
    area: Area,
    wanted: Wanted,
    chosen: Sequence[Record],
    settings: CrawlSettings,
) -> tuple[int, int]:
    """Store the places as one page, and return its run's id and its own.

    Each question has its own page. So asking it again replaces its answer, and no other's.
    """
    circle = area.circle
    question = {
        "what": wanted.label,
        "near": f"{circle.latitude:.5f},{circle.longitude:.5f}",
        "km": f"{circle.km:g}",
    }
    url = f"{area.url}?{urlencode(question)}"
    job = {"find": {"concept": wanted.topic, "title": f"{wanted.label} {circle}"}}
    run_id, intake, _ = start_reading(catalog, "import", settings, matching, job)
    with catalog.writing() as connection:
        site_id, _ = register_host(connection, url)
        places = with_earlier_checks(connection, chosen)
    listing = as_extraction(places, RawDocument(b"", area.url))
    [page] = intake.read_all([Fetched(Response(url, 200, {}, b""), site_id, extraction=listing)])
    if not page:
        raise FileError("The places could not be stored. Please report this.")
    with catalog.writing() as connection:
        place = PageRef(site_id, register_page(connection, url), run_id, is_part=True)
        stored = intake.store(connection, place, replace(page, row={**page.row, **NO_COPY}))
        finish_parts(connection, place)
        add_counts(connection, run_id, stored.counts)
        if area.source:
            note_import(connection, area.source, url)
    return run_id, place.page_id


def _to_visit(catalog: Catalog, page_id: int, circle: Circle, most: int) -> list[Entry]:
    """Return the places of the nearest websites, and say how much work they are."""
    here = select(sightings.c.record_id).where(sightings.c.page_id == page_id, ~sightings.c.gone)
    with catalog.reading() as connection:
        places = entries_where(connection, is_matched & records.c.id.in_(here))
        linked = [place for place in places if place.record.website]
    linked.sort(key=lambda x: km_between(circle, x.position) if x.position else circle.km)
    websites = list(dict.fromkeys(place.record.website for place in linked))
    if nearest := set(websites[:most]):
        requests = f"{_REQUESTS * len(nearest):,}"
        log.info("Websites to visit: %s, with at most %s requests.", f"{len(nearest):,}", requests)
    if len(websites) > most:
        log.warning(
            "Those are the nearest of %s. To visit more, raise %s.",
            *(f"{len(websites):,}", Setting("max_sites")),
        )
    return [place for place in linked if place.record.website in nearest]
