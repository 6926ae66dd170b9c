"""Crawls and their pages."""

from collections.abc import Sequence
from typing import Annotated, Any, BinaryIO, Literal

from fastapi import Query, Response

from whodoes.catalog.runs import Counts
from whodoes.crawl.history.harvest_curve import HarvestPoint
from whodoes.crawl.history.tree import TreeNode, children, read_node, roots, stored_page
from whodoes.export.changes import chosen_changes, write_changes
from whodoes.web.access.guard import CurrentUser, api_router, needs
from whodoes.web.actions import crawls as actions
from whodoes.web.actions.requests import CrawlRequest
from whodoes.web.api.jobs import JobOut, shown_job
from whodoes.web.api.shapes import Counted, Listing, RecordOut, Shape
from whodoes.web.backend import Backend, Shared
from whodoes.web.crawl_status import (
    CrawlState,
    CrawlStatus,
    SiteState,
    curve_of,
    find_status,
    list_statuses,
    shortfall_of,
    sites_of,
    unread_of,
)
from whodoes.web.downloads import download, downloading
from whodoes.web.inputs import Id
from whodoes.web.paging import Window

router = api_router("Crawls")

_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv"}


class UnreadSiteOut(Shape):
    name: str
    state: Literal["not checked", "partly checked"]
    pages: int
    reasons: dict[str, int]
    """The number of unread pages for each reason."""


class CrawlOut(Shape):
    id: int
    title: str
    state: CrawlState
    error: str | None
    started_at: float
    ended_at: float | None
    counts: Counts
    settings: dict[str, Any]
    """The body that would start it again. An import has none."""
    job_id: int | None
    """None if it last ran from the command line."""
    unread_sites: list[UnreadSiteOut]
    """The sites that it could not read in full. A `finished` crawl may have some."""
    warnings: list[str]
    """Its job's warnings, and the way out if it found nothing."""


class SiteOut(Shape):
    """It also has what `whodoes status --json` gives for a site."""

    name: str
    state: SiteState
    reasons: list[str]
    kind: str | None
    """company, directory, both or neither, once its pages have been judged."""
    kind_by_person: bool
    doubtful: int
    """How many of its records are left out, as probably not businesses."""
    more: str | None
    """Why it has more members than were found. `reasons` says how to get them."""
    stated_total: int | None


class StoredPageOut(Shape):
    page: TreeNode
    text: str | None
    records: Sequence[RecordOut]


@router.get("/crawls")
@needs("viewer")
def list_crawls(backend: Shared, window: Window) -> Listing[CrawlOut]:
    """The crawls and imports, the one that ran last first."""
    crawls = list_statuses(backend)
    return Listing(total=len(crawls), results=[_shown(backend, c) for c in window.of(crawls)])


@router.post("/crawls", status_code=202)
@needs("administrator")
def start_crawl(backend: Shared, user: CurrentUser, options: CrawlRequest) -> JobOut:
    """Start a crawl in its own process. The job has a `crawl_id` once that has begun."""
    return shown_job(
        backend, actions.start_crawl(backend, user, options, options.chosen_ontology(backend))
    )


@router.get("/crawls/{crawl_id}")
@needs("viewer")
def get_crawl(backend: Shared, crawl_id: Id) -> CrawlOut:
    """A crawl's status."""
    return _shown(backend, find_status(backend, crawl_id))


@router.post("/crawls/{crawl_id}/pause", status_code=202)
@needs("administrator")
def pause_crawl(backend: Shared, crawl_id: Id) -> CrawlOut:
    """Ask a crawl to pause, whoever started it. That takes a second or two."""
    actions.pause_crawl(backend, find_status(backend, crawl_id))
    return _shown(backend, find_status(backend, crawl_id))


@router.post("/crawls/{crawl_id}/resume", status_code=202)
@needs("administrator")
def resume_crawl(backend: Shared, user: CurrentUser, crawl_id: Id) -> JobOut:
    """Go on with a crawl that was paused, reached a limit or was cut off."""
    return shown_job(backend, actions.resume_crawl(backend, user, find_status(backend, crawl_id)))


@router.post("/crawls/{crawl_id}/refresh", status_code=202)
@needs("administrator")
def refresh_crawl(backend: Shared, user: CurrentUser, crawl_id: Id) -> JobOut:
    """Visit a crawl's pages again, as a new crawl."""
    return shown_job(backend, actions.refresh_crawl(backend, user, find_status(backend, crawl_id)))


@router.get("/crawls/{crawl_id}/harvest")
@needs("viewer")
def get_harvest(backend: Shared, crawl_id: Id) -> Counted[HarvestPoint]:
    """The whole harvest curve: running totals at even steps through the stored pages."""
    curve = curve_of(backend, find_status(backend, crawl_id), blocking=True)
    return Counted(total=len(curve.awaited), results=curve.awaited, current=curve.current)


@router.get("/crawls/{crawl_id}/sites")
@needs("viewer")
def list_sites(backend: Shared, crawl_id: Id, window: Window) -> Counted[SiteOut]:
    """The crawl's sites, the one with the most records first."""
    sites = sites_of(backend, find_status(backend, crawl_id), blocking=True)
    results = [
        SiteOut(**site.report.to_json(), state=site.state, reasons=site.reasons)
        for site in window.of(sites.awaited)
    ]
    return Counted(total=len(sites.awaited), results=results, current=sites.current)


@router.get("/crawls/{crawl_id}/seeds")
@needs("viewer")
def list_seeds(backend: Shared, crawl_id: Id, window: Window) -> Listing[TreeNode]:
    """The roots of the crawl tree: each seed, or the page that it redirects to."""
    seeds = find_status(backend, crawl_id).crawl.seeds
    with backend.catalog.reading() as connection:
        return Listing(total=len(seeds), results=roots(connection, window.of(seeds)))


@router.get("/crawls/{crawl_id}/changes", **downloading(_TYPES.values()))
@needs("viewer")
def export_changes(
    backend: Shared,
    crawl_id: Id,
    unmatched: Annotated[bool, Query(alias="all")] = False,
    form: Annotated[Literal["jsonl", "csv"], Query(alias="format")] = "jsonl",
) -> Response:
    """Download what the crawl found to be new, changed or gone, as `whodoes changes` does.

    The header `Whodoes-Unread-Sites` counts the crawl's `unread_sites`.
    """
    status = find_status(backend, crawl_id)

    def write(file: BinaryIO) -> None:
        with backend.catalog.reading() as connection:
            found = chosen_changes(connection, status.crawl.run_ids, unmatched=unmatched)
            write_changes(found, form, file)

    response = download(f"changes-{crawl_id}.{form}", _TYPES[form], write)
    response.headers["Whodoes-Unread-Sites"] = str(len(unread_of(backend, status)))
    return response


@router.get("/pages/{page_id}")
@needs("viewer")
def get_page(backend: Shared, page_id: Id) -> StoredPageOut:
    """A stored page's text and records. Its markup is never served."""
    with backend.catalog.reading() as connection:
        stored = stored_page(connection, page_id)
    records = [RecordOut(**entry.to_json()) for entry in stored.entries]
    return StoredPageOut(page=stored.node, text=stored.text, records=records)


@router.get("/pages/{page_id}/children")
@needs("viewer")
def list_children(backend: Shared, page_id: Id, window: Window) -> Listing[TreeNode]:
    """The addresses that were requested because this page led to them."""
    with backend.catalog.reading() as connection:
        total = read_node(connection, page_id).children
        below = children(connection, page_id, window.offset, window.limit)
    return Listing(total=total, results=below)


def _shown(backend: Backend, status: CrawlStatus) -> CrawlOut:
    crawl, job, shortfall = status.crawl, status.job, shortfall_of(backend, status)
    return CrawlOut(
        id=crawl.id,
        title=crawl.title,
        state=status.state,
        error=job.error if job else None,
        started_at=crawl.started_at,
        ended_at=crawl.ended_at,
        counts=crawl.counts,
        settings=actions.repeat_values(crawl) if crawl.seeds else {},
        job_id=job.id if job else None,
        unread_sites=[UnreadSiteOut(**site.to_json()) for site in unread_of(backend, status)],
        warnings=[*(job.warnings if job else ()), *([shortfall.advice] if shortfall else ())],
    )
