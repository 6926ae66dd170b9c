"""Crawls and their pages."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from tempfile import TemporaryFile
from typing import Annotated, Any, Literal

from fastapi import Query
from fastapi.responses import StreamingResponse
from starlette.background import BackgroundTask

from whodoes.background.board import Job
from whodoes.catalog.runs import Counts
from whodoes.errors import NotFoundError
from whodoes.monitor.changes import changes_since, write_changes
from whodoes.monitor.curve import Point
from whodoes.monitor.tree import Node, children, read_node, roots, stored_page
from whodoes.web.access.guard import CurrentUser, api_router, needs
from whodoes.web.inputs import Id
from whodoes.web.jobs.crawling import pause_crawl, refresh_crawl, resume_crawl, start_crawl
from whodoes.web.jobs.desk import PAGE_SIZE, AtDesk, PageNumber, page_of
from whodoes.web.jobs.orders import CrawlOrder
from whodoes.web.jobs.watching import State, Watched, curve_of, sites_of, watch, watch_all

router = api_router("Crawls")

_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv"}


@dataclass(frozen=True, slots=True)
class CrawlState:
    id: int
    title: str
    state: State
    error: str | None
    seeds: Sequence[str]
    started_at: float
    ended_at: float | None
    counts: Counts
    settings: Mapping[str, Any]
    runs: Sequence[int]
    job: int | None


@dataclass(frozen=True, slots=True)
class PageCopy:
    page: Node
    text: str | None
    records: Sequence[dict[str, Any]]


@router.get("/crawls")
@needs("viewer")
def list_crawls(desk: AtDesk, page: PageNumber = 1) -> list[CrawlState]:
    """The crawls and imports, 50 to a page, the one that ran last first."""
    return list(map(_state, page_of(watch_all(desk), page)))


@router.post("/crawls", status_code=202)
@needs("administrator")
def start_a_crawl(desk: AtDesk, user: CurrentUser, order: CrawlOrder) -> Job:
    """Start a crawl in its own process. Once the job has a `run_id`, that names the crawl."""
    return start_crawl(desk, user, order, order.chosen_ontology(desk))


@router.get("/crawls/{crawl_id}")
@needs("viewer")
def read_crawl(desk: AtDesk, crawl_id: Id) -> CrawlState:
    """How a crawl stands. Any of its runs names it."""
    return _state(watch(desk, crawl_id))


@router.post("/crawls/{crawl_id}/pause", status_code=202)
@needs("administrator")
def pause_a_crawl(desk: AtDesk, crawl_id: Id) -> CrawlState:
    """Ask a crawl to pause, whoever started it. That takes a second or two."""
    pause_crawl(desk, watch(desk, crawl_id))
    return _state(watch(desk, crawl_id))


@router.post("/crawls/{crawl_id}/resume", status_code=202)
@needs("administrator")
def resume_a_crawl(desk: AtDesk, user: CurrentUser, crawl_id: Id) -> Job:
    """Go on with a crawl that was paused, reached a limit or was cut off."""
    return resume_crawl(desk, user, watch(desk, crawl_id))


@router.post("/crawls/{crawl_id}/refresh", status_code=202)
@needs("administrator")
def refresh_a_crawl(desk: AtDesk, user: CurrentUser, crawl_id: Id) -> Job:
    """Visit a crawl's pages again, as a new crawl."""
    return refresh_crawl(desk, user, watch(desk, crawl_id))


@router.get("/crawls/{crawl_id}/harvest")
@needs("viewer")
def crawl_harvest(desk: AtDesk, crawl_id: Id) -> list[Point]:
    """The harvest curve: running totals at even steps through the stored pages."""
    return curve_of(desk, watch(desk, crawl_id), insist=True).certain


@router.get("/crawls/{crawl_id}/sites")
@needs("viewer")
def crawl_sites(desk: AtDesk, crawl_id: Id, page: PageNumber = 1) -> list[dict[str, Any]]:
    """Each site as `whodoes status --json` gives it, with its `state` and the `reasons`."""
    sites = page_of(sites_of(desk, watch(desk, crawl_id), insist=True).certain, page)
    return [
        site.report.to_json() | {"state": site.state, "reasons": site.reasons} for site in sites
    ]


@router.get("/crawls/{crawl_id}/tree")
@needs("viewer")
def crawl_tree(desk: AtDesk, crawl_id: Id, page: PageNumber = 1) -> list[Node]:
    """The roots of the crawl tree: its seeds."""
    seeds = page_of(watch(desk, crawl_id).crawl.seeds, page)
    with desk.catalog.reading() as connection:
        return roots(connection, seeds)


@router.get(
    "/crawls/{crawl_id}/changes",
    response_class=StreamingResponse,
    responses={200: {"content": {media_type: {} for media_type in _TYPES.values()}}},
)
@needs("viewer")
def crawl_changes(
    desk: AtDesk,
    crawl_id: Id,
    unmatched: Annotated[bool, Query(alias="all")] = False,
    form: Annotated[Literal["jsonl", "csv"], Query(alias="format")] = "jsonl",
) -> StreamingResponse:
    """What is new, changed or gone since the crawl began, as `whodoes changes` lists it."""
    since = watch(desk, crawl_id).crawl.started_at
    with ExitStack() as stack:
        file = stack.enter_context(TemporaryFile())  # so a slow reader holds no transaction open
        with desk.catalog.reading() as connection:
            write_changes(changes_since(connection, since, unmatched=unmatched), form, file)
        file.seek(0)
        closing = BackgroundTask(stack.pop_all().close)
    saved = {"Content-Disposition": f'attachment; filename="changes-{crawl_id}.{form}"'}
    return StreamingResponse(
        iter(partial(file.read, 2**18), b""), 200, saved, _TYPES[form], closing
    )


@router.get("/pages/{page_id}")
@needs("viewer")
def read_page(desk: AtDesk, page_id: Id) -> PageCopy:
    """A stored page's text and records. Its markup is never served."""
    with desk.catalog.reading() as connection:
        if not (stored := stored_page(connection, page_id)):
            raise NotFoundError(f"There is no page {page_id}.")
    return PageCopy(stored.node, stored.text, [entry.to_json() for entry in stored.entries])


@router.get("/pages/{page_id}/children")
@needs("viewer")
def page_children(desk: AtDesk, page_id: Id, page: PageNumber = 1) -> list[Node]:
    """The addresses that were requested because this page led to them."""
    with desk.catalog.reading() as connection:
        if not read_node(connection, page_id):
            raise NotFoundError(f"There is no page {page_id}.")
        return children(connection, page_id, (page - 1) * PAGE_SIZE, PAGE_SIZE)


def _state(watched: Watched) -> CrawlState:
    crawl, job = watched.crawl, watched.job
    return CrawlState(
        id=crawl.id,
        title=crawl.title,
        state=watched.state,
        error=job.error if job else None,
        seeds=crawl.seeds,
        started_at=crawl.started_at,
        ended_at=crawl.ended_at,
        counts=crawl.counts,
        settings={name: value for name, value in crawl.settings.items() if name != "seeds"},
        runs=crawl.run_ids,
        job=job.id if job else None,
    )
