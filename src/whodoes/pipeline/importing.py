"""Importing saved pages, archives and lists."""

import logging
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from sqlalchemy import Connection, delete, select

from whodoes.catalog import Catalog
from whodoes.catalog.digests import key_of
from whodoes.catalog.forgotten import Forgotten
from whodoes.catalog.runs import Counts, Outcome, add_counts, read_counts, start_run
from whodoes.catalog.schema import imports, pages, urls
from whodoes.catalog.sightings import PageRef, finish_parts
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
from whodoes.errors import FileError
from whodoes.extract import find_reader, is_worth_downloading
from whodoes.extract.columns.choices import Choices, choices_in, parse_choices, with_choices
from whodoes.fetch.response import Response
from whodoes.fetch.saved import SavedList, is_archive, read_saved_by_file
from whodoes.llm.settings import LlmSettings
from whodoes.pipeline.forgetting import file_key
from whodoes.pipeline.long_lists import Batch, read_batches
from whodoes.pipeline.matching import MatcherChoice, Matching, OntologyChoice, open_matching
from whodoes.pipeline.progress import OnProgress, Progress, ignore
from whodoes.pipeline.summary import Summary, check_extraction_settings, finish, summarise

log = logging.getLogger(__name__)

_NOTHING_READ = (
    "None of these files holds a web page or a document that can be read. "
    "Give HTML, MHTML, WARC, WSDL, OpenAPI, RDF, or a list of businesses as a table, JSON, a map, "
    "vCards or a PDF."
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
    fields: Sequence[str] = (),
    stored_as: Path | None = None,
    on_progress: OnProgress = ignore,
) -> Summary:
    """Add pages, archives, documents and folders. Of `settings`, those for reading count.

    `fields` says how a list's columns are read, as in `["phone=Number"]`. `stored_as` is the path
    under which the catalog knows the file, if only a temporary copy is given.
    """
    choices = parse_choices(fields)
    settings = check_extraction_settings(settings or CrawlSettings())
    given = list(map(Path, [paths] if isinstance(paths, str | Path) else paths))
    responses = read_saved_by_file(given, find_reader, is_worth_downloading)
    if not (first := next(responses, None)):
        raise FileError(_NOTHING_READ)
    opening = open_matching(db, ontology, matcher, examples, create=True, llm=llm)
    with opening as (catalog, matching):
        started = time.monotonic()
        run_id, intake, forgotten = start_reading(catalog, "import", settings, matching, {})
        counts, refused = Counts(), set()
        for file, response in chain([first], responses):
            if (site := site_name(response.url)) != LOCAL_SITE and is_forgotten(
                forgotten, response.url
            ):
                refused.add(site)
                continue
            if choices:
                content_type = with_choices(response.headers.get("content-type", ""), choices)
                response = replace(
                    response, headers={**response.headers, "content-type": content_type}
                )
            if stored_as and response.url.startswith("file:"):
                response = replace(response, url=stored_as.resolve().as_uri())
            for counts in _import(
                catalog, run_id, intake, stored_as or file, response, settings.region
            ):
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


def start_reading(
    catalog: Catalog,
    command: str,
    settings: CrawlSettings,
    matching: Matching,
    job: Mapping[str, object],
) -> tuple[int, Intake, Forgotten]:
    provisional = matching.provisional
    with catalog.writing() as connection:
        forgotten = Forgotten(connection)
        run_id = start_run(connection, command, {**stored_settings(settings), **job})
    intake = Intake(
        settings,
        provisional,
        Topic(matching.ontology),
        forgotten,
        final=provisional is matching.matcher,
    )
    return run_id, intake, forgotten


def _import(
    catalog: Catalog,
    run_id: int,
    intake: Intake,
    file: Path,
    response: Response,
    region: str | None,
) -> Iterator[Counts]:
    """Store one page or document. Yield the run's counts after each commit."""
    with catalog.writing() as connection:
        if _is_taken(connection, file, response):
            response = replace(response, url=file.resolve().as_uri())
        site_id, _ = register_host(connection, response.url)
        digest = response.digest if isinstance(response, SavedList) else key_of(response.body)
        known = _digest(connection, response.url) == digest
        choices = choices_in(response.headers.get("content-type"))
        known = known and _choices_of(connection, response.url) == choices
    batches: Iterable[Batch] = ()
    if not known and isinstance(response, SavedList):
        batches = read_batches(intake, response, site_id, region)
    elif not known and (reading := intake.read(response, site_id, ())):
        batches = [Batch(reading)]
    is_read = False
    for reading, is_part, is_last in batches:
        with catalog.writing() as connection:
            register_tenant(connection, response.url, reading.extraction)
            site_id, _ = register_host(connection, response.url)
            place = PageRef(site_id, register_page(connection, response.url), run_id, is_part)
            stored = intake.store(connection, place, reading).counts
            if is_part and is_last:
                finish_parts(connection, place)
            add_counts(connection, run_id, replace(stored, pages=stored.pages * is_last))
            # What earlier files said there is replaced.
            connection.execute(delete(imports).where(imports.c.page_id == place.page_id))
            note_import(connection, file, response.url)
            counts, is_read = read_counts(connection, run_id), True
        yield counts
    if not is_read:
        with catalog.writing() as connection:
            add_counts(connection, run_id, Counts(pages=known, failures=not known))
            if known:
                note_import(connection, file, response.url)
            counts = read_counts(connection, run_id)
        yield counts


def note_import(connection: Connection, file: Path, url: str) -> None:
    page_id = connection.scalar(select(urls.c.id).where(urls.c.key == url_key(url)))
    given = upsert(imports).values(file=file_key(file), page_id=page_id)
    connection.execute(given.on_conflict_do_nothing())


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


def _choices_of(connection: Connection, url: str) -> Choices:
    stored = select(pages.c.content_type).join(urls).where(urls.c.key == url_key(url))
    return choices_in(connection.scalar(stored))
