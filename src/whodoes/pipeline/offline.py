"""Jobs that need no network: importing saved pages, and going over a catalog again."""

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from sqlalchemy import Connection, delete, select

from whodoes.catalog import Catalog
from whodoes.catalog.digests import key_of
from whodoes.catalog.forgetting import Forgotten
from whodoes.catalog.opinions import discard_opinions
from whodoes.catalog.pages import read_pages
from whodoes.catalog.properties import queue_all_for_classifying
from whodoes.catalog.runs import Counts, Outcome, add_counts, read_counts, start_run
from whodoes.catalog.schema import pages, runs, urls
from whodoes.catalog.schema.forgetting import imports
from whodoes.catalog.sightings import PageRef
from whodoes.catalog.sql import upsert
from whodoes.classify import Example
from whodoes.crawl.ids import (
    LOCAL_SITE,
    drop_unused_sites,
    is_forgotten,
    register_host,
    register_page,
    register_tenant,
    site_name,
)
from whodoes.crawl.intake import Intake
from whodoes.crawl.normalise import url_key
from whodoes.crawl.settings import CrawlSettings, stored_settings
from whodoes.crawl.topic import Topic
from whodoes.errors import FileError, Setting, UsageError
from whodoes.extract import find_reader, is_worth_downloading
from whodoes.fetch.response import Response
from whodoes.fetch.saved import is_archive, read_saved_by_file
from whodoes.llm.settings import LlmSettings
from whodoes.pipeline.forgetting import file_key
from whodoes.pipeline.matching import MatcherChoice, Matching, OntologyChoice, open_matching
from whodoes.pipeline.progress import OnProgress, Progress, ignore
from whodoes.pipeline.succession import classify_ahead
from whodoes.pipeline.summary import Summary, check_extraction_settings, finish, summarise

log = logging.getLogger(__name__)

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
    llm: LlmSettings | None = None,
    on_progress: OnProgress = ignore,
) -> Summary:
    """Add pages, archives, documents and folders. Of `settings`, those for reading count."""
    settings = check_extraction_settings(settings or CrawlSettings())
    given = list(map(Path, [paths] if isinstance(paths, str | Path) else paths))
    responses = read_saved_by_file(given, find_reader, is_worth_downloading)
    if not (first := next(responses, None)):
        raise FileError(_NOTHING_READ)
    opening = open_matching(db, ontology, matcher, examples, create=True, llm=llm)
    with opening as (catalog, matching):
        started = time.monotonic()
        run_id, intake, forgotten = _start(catalog, "import", settings, matching)
        counts, refused = Counts(), set()
        for file, response in chain([first], responses):
            if (site := site_name(response.url)) != LOCAL_SITE and is_forgotten(
                forgotten, response.url
            ):
                refused.add(site)
                continue
            counts = _import(catalog, run_id, intake, file, response)
            on_progress(Progress("reading", counts))
        with catalog.writing() as connection:
            drop_unused_sites(connection)
        told = f"This catalog was told to forget {', '.join(sorted(refused))}"
        if not counts.pages:
            summarise(catalog, run_id, Outcome.FINISHED, started)
            raise FileError(f"{told}, so nothing was imported." if refused else _NOTHING_READ)
        if refused:
            log.warning("%s, so those pages were left out.", told)
        return finish(catalog, matching, run_id, Outcome.FINISHED, started, on_progress)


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

    A language model's earlier answers stand, unless `llm_discard` deletes them.
    """
    settings = _reading_settings(db, region, rules) if extract or region or rules else None
    started, is_classified = time.monotonic(), False

    def prepare(catalog: Catalog, matching: Matching) -> Callable[[Connection], None]:
        nonlocal is_classified
        is_classified = True
        return classify_ahead(catalog, matching.classifier(catalog), on_progress)

    opening = open_matching(db, ontology, matcher, examples, prepare=prepare, llm=llm)
    with opening as (catalog, matching):
        with catalog.writing() as connection:
            if llm_discard:
                discard_opinions(connection)
            if llm_discard or not is_classified:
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


def _import(
    catalog: Catalog, run_id: int, intake: Intake, file: Path, response: Response
) -> Counts:
    with catalog.writing() as connection:
        if _is_taken(connection, file, response):
            response = replace(response, url=file.resolve().as_uri())
        site_id, _ = register_host(connection, response.url)
        known = _digest(connection, response.url) == key_of(response.body)
    reading = None if known else intake.read(response, site_id)
    with catalog.writing() as connection:
        if reading:
            register_tenant(connection, response.url, reading.extraction)
            site_id, _ = register_host(connection, response.url)
            place = PageRef(site_id, register_page(connection, response.url), run_id)
            add_counts(connection, run_id, intake.store(connection, place, reading).counts)
        else:
            add_counts(connection, run_id, Counts(pages=known, failures=not known))
        if reading or known:
            page_id = connection.scalar(
                select(urls.c.id).where(urls.c.key == url_key(response.url))
            )
            if reading:  # what earlier files said there is replaced
                connection.execute(delete(imports).where(imports.c.page_id == page_id))
            given = upsert(imports).values(file=file_key(file), page_id=page_id)
            connection.execute(given.on_conflict_do_nothing())
        return read_counts(connection, run_id)


def _is_taken(connection: Connection, file: Path, response: Response) -> bool:
    """Whether a saved page must be stored under its file's URL, and not the one that it states.

    The pages of one listing often state the same address, and must not replace each other. An
    archive's addresses are the real ones, so there a later capture does replace an earlier.
    """
    if _digest(connection, file.resolve().as_uri()) is not None:
        return True  # as it was the last time
    if _digest(connection, response.url) in (None, key_of(response.body)):
        return False
    given_by = select(imports.c.file).select_from(imports.join(pages).join(urls))
    files = set(connection.scalars(given_by.where(urls.c.key == url_key(response.url))))
    return files != {file_key(file)} and not is_archive(file)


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
