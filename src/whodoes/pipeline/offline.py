"""Jobs that need no network: importing saved pages, and going over a catalog again."""

import time
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from sqlalchemy import Connection, select

from whodoes.catalog import Catalog
from whodoes.catalog.digests import key_of
from whodoes.catalog.forgetting import Forgotten
from whodoes.catalog.pages import read_pages
from whodoes.catalog.properties import queue_all_for_classifying
from whodoes.catalog.runs import Counts, Outcome, add_counts, read_counts, start_run
from whodoes.catalog.schema import pages, runs, urls
from whodoes.catalog.sightings import PageRef
from whodoes.classify import Example
from whodoes.crawl.ids import register_host, register_page, site_name
from whodoes.crawl.intake import Intake
from whodoes.crawl.normalise import url_key
from whodoes.crawl.settings import CrawlSettings, stored_settings
from whodoes.crawl.topic import Topic
from whodoes.errors import FileError, Setting, UsageError
from whodoes.extract import find_reader, is_worth_downloading
from whodoes.fetch.response import Response
from whodoes.fetch.saved import read_saved
from whodoes.pipeline.matching import MatcherChoice, Matching, OntologyChoice, open_matching
from whodoes.pipeline.progress import OnProgress, Progress, ignore
from whodoes.pipeline.summary import Summary, check_extraction_settings, finish

_NOTHING_READ = (
    "None of these files holds a web page or a document that can be read. "
    "Give HTML, MHTML, WARC, WSDL, OpenAPI, RDF or a table of businesses."
)


def import_pages(
    paths: Iterable[str | Path] | str | Path,
    ontology: OntologyChoice = None,
    db: str | Path = "whodoes.db",
    *,
    settings: CrawlSettings | None = None,
    matcher: MatcherChoice = None,
    examples: Sequence[Example] | None = None,
    on_progress: OnProgress = ignore,
) -> Summary:
    """Add pages, archives, documents and folders. Of `settings`, those for reading count."""
    settings = check_extraction_settings(settings or CrawlSettings())
    given = list(map(Path, [paths] if isinstance(paths, str | Path) else paths))
    responses = read_saved(given, find_reader, is_worth_downloading)
    if not (first := next(responses, None)):
        raise FileError(_NOTHING_READ)
    with open_matching(db, ontology, matcher, examples, create=True) as (catalog, matching):
        started = time.monotonic()
        run_id, intake, forgotten = _start(catalog, "import", settings, matching)
        for response in chain([first], responses):
            if not forgotten.has_site(site_name(response.url)):
                on_progress(Progress("reading", _import(catalog, run_id, intake, response)))
        summary = finish(catalog, matching, run_id, Outcome.FINISHED, started, on_progress)
    if summary.counts.failures and not summary.counts.pages:
        raise FileError(_NOTHING_READ)
    return summary


def reclassify(
    db: str | Path = "whodoes.db",
    ontology: OntologyChoice = None,
    *,
    matcher: MatcherChoice = None,
    examples: Sequence[Example] | None = None,
    extract: bool = False,
    region: str | None = None,
    rules: str | Path | None = None,
    on_progress: OnProgress = ignore,
) -> Summary:
    """Classify every record again. With `extract`, `region` or `rules`, read the pages first."""
    settings = _reading_settings(db, region, rules) if extract or region or rules else None
    with open_matching(db, ontology, matcher, examples) as (catalog, matching):
        started = time.monotonic()
        with catalog.writing() as connection:
            queue_all_for_classifying(connection)
            if not settings:
                run_id = start_run(connection, "reclassify", {})
        if settings:
            run_id, intake, _ = _start(catalog, "extract", settings, matching)
            _extract_again(catalog, run_id, intake, on_progress)
        return finish(catalog, matching, run_id, Outcome.FINISHED, started, on_progress)


def _reading_settings(
    db: str | Path, region: str | None, rules: str | Path | None
) -> CrawlSettings:
    """Return the settings by which a catalog's pages were last read, with these changes."""
    readers = select(runs.c.settings).where(runs.c.command != "reclassify")
    with Catalog(db) as catalog, catalog.reading() as connection:
        last = connection.scalar(readers.order_by(runs.c.id.desc()).limit(1)) or {}
    if last.get("rules") and not rules:
        raise UsageError(
            "The pages were read with the rules in %s. Give %s again.",
            last["rules"],
            Setting("rules"),
        )
    settings = CrawlSettings(
        region=region or last.get("region"),
        rules=Path(rules) if rules else None,
        strict_noindex=last.get("strict_noindex", False),
    )
    return check_extraction_settings(settings)


def _start(
    catalog: Catalog, command: str, settings: CrawlSettings, matching: Matching
) -> tuple[int, Intake, Forgotten]:
    provisional = matching.provisional
    with catalog.writing() as connection:
        forgotten = Forgotten(connection)
        run_id = start_run(connection, command, stored_settings(settings))
    intake = Intake(
        settings,
        provisional,
        Topic(matching.ontology),
        forgotten,
        final=provisional is matching.matcher,
    )
    return run_id, intake, forgotten


def _import(catalog: Catalog, run_id: int, intake: Intake, response: Response) -> Counts:
    with catalog.writing() as connection:
        site_id, _ = register_host(connection, response.url)
        known = _digest(connection, response.url) == key_of(response.body)
    reading = None if known else intake.read(response, site_id)
    with catalog.writing() as connection:
        if reading:
            place = PageRef(site_id, register_page(connection, response.url), run_id)
            add_counts(connection, run_id, intake.store(connection, place, reading).counts)
        else:
            add_counts(connection, run_id, Counts(pages=known, failures=not known))
        return read_counts(connection, run_id)


def _digest(connection: Connection, url: str) -> int | None:
    digest: int | None = connection.scalar(
        select(pages.c.digest).join(urls).where(urls.c.key == url_key(url))
    )
    return digest


def _extract_again(catalog: Catalog, run_id: int, intake: Intake, on_progress: OnProgress) -> None:
    after = 0
    while True:
        with catalog.reading() as connection:
            if not (batch := read_pages(connection, after)):
                return
        for page in batch:
            headers = {"content-type": page.content_type} if page.content_type else {}
            if page.noindex:
                headers["x-robots-tag"] = "noindex"
            if reading := intake.read(Response(page.url, 200, headers, page.body), page.site_id):
                with catalog.writing() as connection:
                    place = PageRef(page.site_id, page.id, run_id)
                    add_counts(
                        connection, run_id, intake.store_again(connection, place, reading).counts
                    )
                    counts = read_counts(connection, run_id)
                on_progress(Progress("reading", counts))
        after = batch[-1].id
