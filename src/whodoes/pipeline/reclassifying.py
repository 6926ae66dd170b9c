"""Classifying a catalog's records again, and reading its stored pages again, with no network."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from sqlalchemy import Connection, func, select

from whodoes import __version__
from whodoes.catalog import Catalog
from whodoes.catalog.digests import key_of
from whodoes.catalog.opinions import discard_opinions
from whodoes.catalog.pages import read_pages
from whodoes.catalog.properties import get_property, queue_all_for_classifying, set_property
from whodoes.catalog.runs import Outcome, add_counts, read_counts, site_regions, start_run
from whodoes.catalog.schema import is_start, pages, runs, urls
from whodoes.catalog.sightings import PageRef
from whodoes.classify import Example
from whodoes.crawl.ids import (
    other_seeds,
)
from whodoes.crawl.intake import Intake
from whodoes.crawl.settings import CrawlSettings
from whodoes.errors import Setting, UsageError
from whodoes.fetch.response import Response
from whodoes.llm.settings import LlmSettings
from whodoes.pipeline.importing import start_reading
from whodoes.pipeline.matching import MatcherChoice, Matching, OntologyChoice, open_matching
from whodoes.pipeline.progress import OnProgress, Progress, ignore
from whodoes.pipeline.splitting import split_tenants
from whodoes.pipeline.succession import classify_ahead
from whodoes.pipeline.summary import Summary, check_extraction_settings, finish
from whodoes.pipeline.training import read_training

_EXTRACTED_TO = "extracted_to"
"""The property that holds the id of the last page that was extracted again."""


def reclassify(
    db: str | Path = "whodoes.db",
    ontology: OntologyChoice = None,
    *,
    matcher: MatcherChoice = None,
    examples: Sequence[Example] | None = None,
    llm: LlmSettings | None = None,
    llm_discard: bool = False,
    extract: bool = False,
    region: str | None = None,
    rules: str | Path | None = None,
    on_progress: OnProgress = ignore,
) -> Summary:
    """Classify every record again. With `extract`, `region` or `rules`, read the pages first.

    A language model's earlier answers stand, unless `llm_discard` deletes them. The same call
    again goes on where a stopped one was.
    """
    settings = _reading_settings(db, region, rules) if extract or region or rules else None
    started, is_classified = time.monotonic(), False

    def prepare(catalog: Catalog, matching: Matching) -> Callable[[Connection], None]:
        nonlocal is_classified
        is_classified = True
        choices = _choices(matching)
        return classify_ahead(catalog, matching.classifier(catalog), on_progress, choices)

    opening = open_matching(db, ontology, matcher, examples, prepare=prepare, llm=llm)
    with opening as (catalog, matching):
        job = {"choices": _choices(matching, settings)}
        with catalog.writing() as connection:
            goes_on = _was_stopped(connection, job["choices"])
            if llm_discard:
                discard_opinions(connection)
            if llm_discard or not (is_classified or goes_on):
                queue_all_for_classifying(connection)
            if not settings:
                run_id = start_run(connection, "reclassify", job)
            elif not goes_on:
                set_property(connection, _EXTRACTED_TO, 0)
        if settings:
            run_id, intake, _ = start_reading(catalog, "extract", settings, matching, job)
            split_tenants(catalog, run_id)
            _extract_again(catalog, run_id, intake, on_progress)
        return finish(catalog, matching, run_id, Outcome.FINISHED, started, on_progress)


def _choices(matching: Matching, reading: CrawlSettings | None = None) -> int | None:
    """Return a digest of all that decides a job's answers; none for a matcher of the caller's."""
    if matching.own_matcher:
        return None
    ontology, settings = matching.ontology, matching.settings
    examples = *matching.examples, *matching.decided, *read_training(settings, ontology)
    approved = [phrase for phrase in matching.learned if phrase.state != "learned"]
    pages_by = reading and (reading.region, reading.rules and reading.rules.read_bytes())
    matcher = __version__, matching.matcher.name, settings
    return key_of(repr((ontology.fingerprint, matcher, examples, approved, pages_by)))


def _was_stopped(connection: Connection, choices: int | None) -> bool:
    """Whether the latest run had these choices, and did not end."""
    last = connection.execute(select(runs).order_by(runs.c.id.desc()).limit(1)).first()
    return bool(choices and last and not last.outcome and last.settings.get("choices") == choices)


def _reading_settings(
    db: str | Path, region: str | None, rules: str | Path | None
) -> CrawlSettings:
    """Return the settings for reading the stored pages. With no region, each site keeps its own.

    `strict_noindex` stays off, since it leaves no copy of the pages to which it applies.
    """
    last_reading = select(func.max(runs.c.id)).where(runs.c.command == "extract").correlate(None)
    has_read = runs.c.id.in_(select(pages.c.run_id)) | runs.c.id.in_(last_reading)
    with Catalog(db) as catalog, catalog.reading() as connection:
        readers = connection.scalars(select(runs.c.settings).where(has_read).order_by(runs.c.id))
        used = [settings["rules"] for settings in readers if settings.get("rules")]
    if used and not rules:
        raise UsageError(
            "The pages were read with the rules in %s. Give %s again.", used[-1], Setting("rules")
        )
    settings = CrawlSettings(region=region, rules=Path(rules) if rules else None)
    return check_extraction_settings(settings)


def _extract_again(catalog: Catalog, run_id: int, intake: Intake, on_progress: OnProgress) -> None:
    with catalog.reading() as connection:
        after = get_property(connection, _EXTRACTED_TO)
        intake.regions = site_regions(connection)
    while True:
        with catalog.reading() as connection:
            if not (batch := read_pages(connection, after)):
                return
            given = select(*urls.c["id", "url"]).select_from(pages.join(urls).join(runs))
            given = given.where(is_start | (runs.c.command == "import"))
            rows = connection.execute(given.where(urls.c.id.between(after, batch[-1].id))).all()
            beside = {row.id: other_seeds(connection, row.url) for row in rows}
        for page in batch:
            headers = {"content-type": page.content_type} if page.content_type else {}
            if page.noindex:
                headers["x-robots-tag"] = "noindex"
            response = Response(page.url, 200, headers, page.body)
            if reading := intake.read(response, page.site_id, beside.get(page.id)):
                with catalog.writing() as connection:
                    place = PageRef(page.site_id, page.id, run_id)
                    add_counts(
                        connection, run_id, intake.store_again(connection, place, reading).counts
                    )
                    set_property(connection, _EXTRACTED_TO, page.id)
                    counts = read_counts(connection, run_id)
                on_progress(Progress("reading", counts))
        after = batch[-1].id
