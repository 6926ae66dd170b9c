"""Jobs that need no network: importing saved pages, and going over a catalog again."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from sqlalchemy import Connection, delete, select

from whodoes import __version__
from whodoes.catalog import Catalog
from whodoes.catalog.digests import key_of
from whodoes.catalog.forgetting import Forgotten
from whodoes.catalog.opinions import discard_opinions
from whodoes.catalog.pages import read_pages
from whodoes.catalog.properties import get_property, queue_all_for_classifying, set_property
from whodoes.catalog.runs import Counts, Outcome, add_counts, read_counts, site_regions, start_run
from whodoes.catalog.schema import is_start, pages, runs, urls
from whodoes.catalog.schema.forgetting import imports
from whodoes.catalog.sightings import PageRef, finish_parts
from whodoes.catalog.sql import upsert
from whodoes.classify import Example
from whodoes.crawl.ids import (
    LOCAL_SITE,
    drop_unused_sites,
    is_forgotten,
    other_seeds,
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
from whodoes.extract.columns.choices import Choices, choices_in, parse_choices, with_choices
from whodoes.fetch.response import Response
from whodoes.fetch.saved import SavedList, is_archive, read_saved_by_file
from whodoes.llm.settings import LlmSettings
from whodoes.pipeline.forgetting import file_key
from whodoes.pipeline.long_lists import Batch, read_batches
from whodoes.pipeline.matching import MatcherChoice, Matching, OntologyChoice, open_matching
from whodoes.pipeline.progress import OnProgress, Progress, ignore
from whodoes.pipeline.splitting import split_tenants
from whodoes.pipeline.succession import classify_ahead
from whodoes.pipeline.summary import Summary, check_extraction_settings, finish, summarise
from whodoes.pipeline.training import read_training

log = logging.getLogger(__name__)

_EXTRACTED_TO = "extracted_to"
"""The property that holds the id of the last page that was extracted again."""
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
    readers = select(runs.c.settings).where(runs.c.command != "reclassify")
    with Catalog(db) as catalog, catalog.reading() as connection:
        last = connection.scalar(readers.order_by(runs.c.id.desc()).limit(1)) or {}
    if last.get("rules") and not rules:
        raise UsageError(
            "The pages were read with the rules in %s. Give %s again.",
            last["rules"],
            Setting("rules"),
        )
    settings = CrawlSettings(region=region, rules=Path(rules) if rules else None)
    return check_extraction_settings(settings)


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
