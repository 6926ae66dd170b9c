"""The steps that crawls and imports share: checking the settings, and ending with a summary."""

import time
from dataclasses import dataclass, replace

from whodoes.catalog import Catalog
from whodoes.catalog.retry import Retry
from whodoes.catalog.runs import Counts, Outcome, end_run, read_counts
from whodoes.crawl.settings import CrawlSettings
from whodoes.crawl.unread import UnreadSite, unread_sites
from whodoes.extract import check_region, load_rules
from whodoes.pipeline.matching import Matching
from whodoes.pipeline.progress import OnProgress
from whodoes.pipeline.stages import ShareOut, run_stages
from whodoes.pipeline.status import Status, read_status


@dataclass(frozen=True, slots=True)
class Summary:
    """What one run did, and what the catalog holds after it."""

    outcome: Outcome
    counts: Counts
    seconds: float
    status: Status
    unread_sites: tuple[UnreadSite, ...] = ()
    """The run's sites that it could not read, or read only in part."""


def check_extraction_settings(settings: CrawlSettings) -> CrawlSettings:
    """Validate the extraction rules and the region, before any file is written."""
    if settings.rules:
        load_rules(settings.rules)
    return replace(settings, region=settings.region and check_region(settings.region))


def finish(
    catalog: Catalog,
    matching: Matching,
    run_id: int,
    outcome: Outcome,
    started: float,
    on_progress: OnProgress,
    share_out: ShareOut = lambda *_: None,
) -> Summary:
    """Run the stages that follow fetching, then end the run."""
    Retry()(lambda: run_stages(catalog, matching, run_id, on_progress, share_out))
    return summarise(catalog, run_id, outcome, started)


def summarise(catalog: Catalog, run_id: int, outcome: Outcome, started: float) -> Summary:
    """Mark the run as ended, and return its summary."""

    def end() -> Summary:
        with catalog.writing() as connection:
            end_run(connection, run_id, outcome)
        with catalog.reading() as connection:
            counts, status = read_counts(connection, run_id), read_status(connection)
            unread = tuple(unread_sites(connection, [run_id]))
        return Summary(outcome, counts, time.monotonic() - started, status, unread)

    return Retry()(end)
