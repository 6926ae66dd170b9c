"""The job that enriches a list."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from whodoes.catalog import Catalog
from whodoes.classify import Example
from whodoes.crawl.intake import RANKED
from whodoes.crawl.settings import CrawlSettings
from whodoes.errors import Command, FileError, Setting, UsageError, unknown_name
from whodoes.export.exporter import catalog_mark
from whodoes.export.report_edits import read_report
from whodoes.export.sheet_edits import is_lossy
from whodoes.extract.columns import parse_choices
from whodoes.fetch.response import Cause
from whodoes.files import replacing
from whodoes.geo.geocoding import record_positions
from whodoes.llm.settings import LlmSettings
from whodoes.location import is_url
from whodoes.model import Match, Record
from whodoes.pipeline.enrich.comparing import ListHistory, differences, with_duplicates
from whodoes.pipeline.enrich.headings import report_columns
from whodoes.pipeline.enrich.lists import ListRow, VendorList, read_list
from whodoes.pipeline.enrich.lookup import look_up
from whodoes.pipeline.enrich.results import FORMATS, EnrichedRow, Enrichment
from whodoes.pipeline.enrich.writing import write_list
from whodoes.pipeline.matching import MatcherChoice, Matching, OntologyChoice, open_matching
from whodoes.pipeline.namesakes import SAME_AREA_KM, is_elsewhere
from whodoes.pipeline.progress import OnProgress, Progress, ignore
from whodoes.pipeline.visit_results import SiteStatus, SiteVisit
from whodoes.pipeline.visiting import visit_businesses, visit_settings
from whodoes.providers.contacts import email_key, website_key
from whodoes.tables import parse_sheets

log = logging.getLogger(__name__)

_BATCH = 100


def enrich_list(
    path: str | Path,
    ontology: OntologyChoice = None,
    db: str | Path = "whodoes.db",
    *,
    output: str | Path | BinaryIO | None = None,
    format: str | None = None,  # noqa: A002
    fields: Sequence[str] = (),
    list_sheets: Sequence[str] = (),
    columns: Sequence[str] | str | None = None,
    settings: CrawlSettings | None = None,
    matcher: MatcherChoice = None,
    examples: Sequence[Example] | None = None,
    llm: LlmSettings | None = None,
    on_progress: OnProgress = ignore,
) -> Enrichment:
    """Read the website of each business in a list, and return a result for each row.

    With an `output`, also write the list with columns added, as xlsx, CSV or JSON Lines. The same
    call resumes if it was interrupted, and otherwise reads the sites again and says what changed.
    """
    path = path if isinstance(path, Path) else Path(path)
    output = Path(output) if isinstance(output, str) else output
    form, wanted = output_format(format, output), report_columns(columns)
    if isinstance(output, Path):
        _check_output(output, path, db)
    settings = visit_settings(settings or CrawlSettings())
    vendors = read_list(path, parse_choices(fields), settings.region, list_sheets)
    opening = open_matching(db, ontology, matcher, examples, create=True, llm=llm)
    with opening as (catalog, matching):
        _warn_of_edits(vendors, catalog)
        businesses = [row.business or Record("") for row in vendors.rows]
        visits = visit_businesses(catalog, matching, businesses, settings, on_progress)
        rows = list(map(_as_visited, vendors.rows, _without_namesakes(businesses, visits)))
        rows = _with_own_words(_with_catalog(rows, catalog), matching, llm, on_progress)
        with catalog.reading() as connection:
            history = ListHistory(connection, rows)
            rows = with_duplicates([history.with_changes(_compared(row)) for row in rows])
            result = Enrichment(rows, history.previous)
            if output:
                with _opened(output) as file:
                    write_list(connection, vendors, result, wanted, form, file)
        # Only now, or a run that failed to write would take the changes with it.
        with catalog.writing() as connection:
            history.store(connection, rows)
    _warn(rows, public_only=settings.fetch.public_only)
    return result


def output_format(name: str | None, output: object) -> str:
    """Return the format that is named, or else that of the output's ending."""
    ending = output.suffix[1:].lower() if isinstance(output, Path) else ""
    asked = (name or ending or "jsonl").lower()
    if asked not in FORMATS:
        raise unknown_name("format", asked, FORMATS)
    if ending in FORMATS and ending != asked:
        raise UsageError(f"{output} is no name for a file in {asked}. End it with .{asked}.")
    return asked


def _check_output(output: Path, path: Path, db: str | Path) -> None:
    """Refuse before the work what could only fail after it."""
    for other, what in ((path, "the list"), *[(Path(db), "the catalog")] * (not is_url(db))):
        both_exist = output.exists() and other.exists()
        if output.samefile(other) if both_exist else output.resolve() == other.resolve():
            raise UsageError(f"{output} is {what} itself. Choose another name for the result.")
    if output.is_dir() or not output.parent.is_dir():
        raise UsageError(f"Cannot write {output}. Name a file in a folder that exists.")


@contextmanager
def _opened(output: Path | BinaryIO) -> Iterator[BinaryIO]:
    if isinstance(output, Path):
        with replacing(output) as file:
            yield file
    else:
        yield output


def _warn_of_edits(vendors: VendorList, catalog: Catalog) -> None:
    """The columns of an earlier run are written anew, whatever was typed into them since."""
    if not any(sheet.earlier for sheet in vendors.sheets):
        return
    with catalog.reading() as connection:
        mark = catalog_mark(connection)
    sheets, lossy = parse_sheets(vendors.content, vendors.path), is_lossy(vendors.content)
    with suppress(FileError):  # they are of another catalog
        if not (report := read_report(sheets, mark, lossy)):
            return
        edited = [row.place for row in report.rows if row.cells or row.read_only]
        if edited := [*edited, *report.edited_unstored]:
            log.warning(
                "The added columns have edits (rows: %s, first %s). The result keeps only those "
                "that %s has stored.",
                *(len(edited), edited[0], Command("correct")),
            )


def _without_namesakes(businesses: Sequence[Record], visits: list[SiteVisit]) -> list[SiteVisit]:
    """Withhold a site that has a row's name, but is far from its address.

    A mailbox at the site's domain shows that the list's owner deals with that very business.
    """
    visits = list(visits)
    read = {at: businesses[at] for at, x in enumerate(visits) if x.provider and not x.is_profile}
    for (at, business), position in zip(
        read.items(), record_positions([*read.values()]), strict=True
    ):
        visit, found = visits[at], visits[at].provider
        mail_hosts = {email_key(email).rpartition("@")[2] for email in business.emails}
        hosts = {website_key(url).host for url in (business.website, visit.url) if url}
        if found and hosts.isdisjoint(mail_hosts) and is_elsewhere(found, business, position):
            there = f" ({found.record.address.text})" if found.record.address else ""
            note = f"the site has none of this row's contacts, and is over {SAME_AREA_KM} km away"
            status = SiteStatus.OTHER_BUSINESS
            visits[at] = replace(visit, status=status, provider=None, note=note + there)
    return visits


def _as_visited(row: ListRow, visit: SiteVisit) -> EnrichedRow:
    is_checked = row.business and visit.status != SiteStatus.NOT_REACHED
    return EnrichedRow(
        *(row.sheet, row.number, row.cells, row.business, visit.status, visit.provider),
        matches=visit.provider.matches if visit.provider else (),
        source="site" if visit.provider else None,
        remark=_joined(row.remark, visit.note) if row.business else "this row names no business",
        checked=(visit.checked_at or datetime.now(UTC)).astimezone().date() if is_checked else None,
    )


def _with_catalog(rows: list[EnrichedRow], catalog: Catalog) -> list[EnrichedRow]:
    unknown = {at: row.business for at, row in enumerate(rows) if row.business and not row.provider}
    with catalog.reading() as connection:
        found = look_up(connection, list(unknown.values()))
    for at, (provider, remark) in zip(unknown, found, strict=True):
        rows[at] = replace(rows[at], remark=_joined(rows[at].remark, remark))
        if provider:
            rows[at] = replace(
                rows[at], provider=provider, matches=provider.matches, source="catalog"
            )
    return rows


def _with_own_words(
    rows: list[EnrichedRow], matching: Matching, llm: LlmSettings | None, on_progress: OnProgress
) -> list[EnrichedRow]:
    """Classify by its own cells each row that has no concept yet, and no provider."""
    left = {at: row.business for at, row in enumerate(rows) if row.business and not row.provider}
    found = _classify(list(left.values()), matching, llm, on_progress)
    for at, matches in zip(left, found, strict=True):
        if matches:
            remark = _joined(rows[at].remark, "classified by the row's own words")
            rows[at] = replace(rows[at], matches=matches, source="own words", remark=remark)
    return rows


def _classify(
    businesses: list[Record], matching: Matching, llm: LlmSettings | None, on_progress: OnProgress
) -> list[tuple[Match, ...]]:
    asks = bool(llm and businesses and matching.llm and not matching.llm.has_failed)
    top = RANKED
    if asks:
        from whodoes.llm.opinion_prompts import SHORTLIST

        top = SHORTLIST
    answers = []
    for start in range(0, len(businesses), _BATCH):
        on_progress(Progress("classifying", done=start, total=len(businesses)))
        answers += matching.matcher.classify(businesses[start : start + _BATCH], top)
    if asks and llm and matching.llm:
        from whodoes.llm.texts import reconsider

        def report(done: int, total: int) -> None:
            on_progress(Progress("classifying", done=done, total=total))

        answers = reconsider(
            businesses, answers, matching.ontology, llm, RANKED, report, matching.llm
        )
    return [tuple(answer.matched) for answer in answers]


def _compared(row: EnrichedRow) -> EnrichedRow:
    if not (row.business and row.provider):
        return row
    return replace(row, differences=differences(row.business, row.provider))


def _joined(*remarks: str) -> str:
    return "; ".join(filter(None, remarks))


def _warn(rows: Sequence[EnrichedRow], *, public_only: bool) -> None:
    def having(words: str) -> list[EnrichedRow]:
        return [row for row in rows if row.status == SiteStatus.BLOCKED and words in row.remark]

    if private := having(Cause.PRIVATE_ADDRESS):
        way = Setting("allow_private") if public_only else Setting("allow")
        text = "Websites at private addresses were not read (%s, first in row %s). %s opens them."
        log.warning(text, f"{len(private):,}", private[0].number, way)
    if scripted := having("without a browser"):
        text = "Some websites show nothing without a browser (%s, first in row %s). Try %s."
        log.warning(text, f"{len(scripted):,}", scripted[0].number, Setting("render"))
    sites = [row for row in rows if row.status != SiteStatus.NO_WEBSITE]
    if sites[2:] and all(row.status == SiteStatus.DEAD for row in sites):
        log.warning("No website answered (%s). Check this machine's connection.", sites[0].remark)
