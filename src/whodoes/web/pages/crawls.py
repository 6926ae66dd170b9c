"""The list of crawls, and the views of one crawl."""

from typing import Annotated

from fastapi import Query, Request, Response

from whodoes.crawl.history.harvest_curve import HarvestPoint
from whodoes.crawl.history.tree import children, read_node, roots, stored_page
from whodoes.export.changes import MAX_SHOWN, as_text
from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.actions.crawls import pause_crawl, refresh_crawl, resume_crawl
from whodoes.web.backend import Backend, Shared
from whodoes.web.charts import LineChart, line_chart
from whodoes.web.crawl_status import (
    CrawlStatus,
    changes_of,
    curve_of,
    find_status,
    label_of,
    list_statuses,
    shortfall_of,
    sites_of,
    unread_of,
)
from whodoes.web.inputs import Id
from whodoes.web.paging import PAGE_SIZE, PageNumber, page_of
from whodoes.web.rendering import redirect, render

router = page_router()

MAX_TEXT = 100_000


@router.get("/crawls")
@needs("viewer")
def crawls_page(request: Request, backend: Shared, page: PageNumber = 1) -> Response:
    jobs, crawls = backend.jobs.store.latest("crawl"), list_statuses(backend)
    return render(
        request,
        "crawls/list.html",
        crawls=page_of(crawls, page),
        page=page,
        has_next=len(crawls) > page * PAGE_SIZE,
        starting=next((job for job in jobs[:1] if not job.run_id), None),
        labels={s.crawl.id: label_of(backend, s) for s in page_of(crawls, page)},
        live=any(status.catalog_changing for status in crawls) or any(job.running for job in jobs),
    )


@router.get("/crawls/{crawl_id}")
@needs("viewer")
def crawl_page(request: Request, backend: Shared, crawl_id: Id, page: PageNumber = 1) -> Response:
    status = find_status(backend, crawl_id)
    curve, sites = curve_of(backend, status), sites_of(backend, status)
    statuses = sites.value or []
    return render(
        request,
        "crawls/overview.html",
        **_heading(backend, status),
        live=status.active or not (curve.current and sites.current),
        total=curve.value[-1] if curve.value and not status.active else None,
        charts=curve.value and _harvest_charts(curve.value),
        sites=None if sites.value is None else page_of(statuses, page),
        queued=sum(site.report.queued for site in statuses),
        doubtful=sum(site.report.doubtful for site in statuses),
        empty=[site for site in statuses if site.state == "empty"],
        page=page,
        has_next=len(statuses) > page * PAGE_SIZE,
    )


@router.get("/crawls/{crawl_id}/tree")
@needs("viewer")
def tree_page(request: Request, backend: Shared, crawl_id: Id, page: PageNumber = 1) -> Response:
    status = find_status(backend, crawl_id)
    seeds = status.crawl.seeds
    with backend.catalog.reading() as connection:
        nodes = roots(connection, page_of(seeds, page))
        opened = {node.id: children(connection, node.id, 0, PAGE_SIZE) for node in nodes[:1]}
    return render(
        request,
        "crawls/tree.html",
        **_heading(backend, status),
        live=status.active,
        nodes=nodes,
        opened=opened,
        page=page,
        has_next=len(seeds) > page * PAGE_SIZE,
    )


@router.get("/crawls/{crawl_id}/changes")
@needs("viewer")
def changes_page(
    request: Request,
    backend: Shared,
    crawl_id: Id,
    unmatched: Annotated[bool, Query(alias="all")] = False,
) -> Response:
    status = find_status(backend, crawl_id)
    is_first = all(other.crawl.id >= status.crawl.id for other in list_statuses(backend))
    changes = None if is_first else changes_of(backend, status, unmatched=unmatched)
    return render(
        request,
        "crawls/changes.html",
        **_heading(backend, status),
        live=status.active or bool(changes and not changes.current),
        is_first=is_first,
        digest=changes and changes.value,
        unmatched=unmatched,
        most=MAX_SHOWN,
        as_text=as_text,
    )


@router.post("/crawls/{crawl_id}/pause")
@needs("administrator")
def pause(request: Request, backend: Shared, crawl_id: Id) -> Response:
    if (status := find_status(backend, crawl_id)).active:  # it may have just ended
        pause_crawl(backend, status)
    return redirect(request, f"/crawls/{crawl_id}")


@router.post("/crawls/{crawl_id}/resume")
@needs("administrator")
def resume(request: Request, backend: Shared, user: CurrentUser, crawl_id: Id) -> Response:
    if not (status := find_status(backend, crawl_id)).resumable:  # the page was out of date
        return redirect(request, f"/crawls/{crawl_id}", "This crawl has been resumed already.")
    return redirect(request, f"/jobs/{resume_crawl(backend, user, status).id}")


@router.post("/crawls/{crawl_id}/refresh")
@needs("administrator")
def refresh(request: Request, backend: Shared, user: CurrentUser, crawl_id: Id) -> Response:
    return redirect(
        request, f"/jobs/{refresh_crawl(backend, user, find_status(backend, crawl_id)).id}"
    )


@router.get("/pages/{page_id}")
@needs("viewer")
def stored_page_page(
    request: Request, backend: Shared, page_id: Id, page: PageNumber = 1
) -> Response:
    with backend.catalog.reading() as connection:
        stored = stored_page(connection, page_id)
        below = children(connection, page_id, (page - 1) * PAGE_SIZE, PAGE_SIZE)
    return render(
        request,
        "crawls/page.html",
        stored=stored,
        below=below,
        page=page,
        has_next=stored.node.children > page * PAGE_SIZE,
        max_text=MAX_TEXT,
    )


@router.get("/pages/{page_id}/branch")
@needs("viewer")
def branch_part(request: Request, backend: Shared, page_id: Id) -> Response:
    """The part of the tree that a script fetches when a branch is opened."""
    with backend.catalog.reading() as connection:
        node = read_node(connection, page_id)
        below = children(connection, page_id, 0, PAGE_SIZE)
    return render(request, "crawls/branch.html", node=node, below=below)


def _heading(backend: Backend, status: CrawlStatus) -> dict[str, object]:
    """Return what stands above every view of a crawl."""
    return {
        "status": status,
        "label": label_of(backend, status),
        "shortfall": shortfall_of(backend, status),
        "unread": unread_of(backend, status),
    }


def _harvest_charts(curve: list[HarvestPoint]) -> list[LineChart]:
    if not curve[-1].pages:
        return []
    records = {
        "Matched": [(point.pages, point.matched) for point in curve],
        "All new records": [(point.pages, point.records) for point in curve],
    }
    rate = {"Pages on topic": [(point.pages, point.on_topic / point.pages) for point in curve[1:]]}
    return [
        line_chart("Harvest", "Pages stored", records),
        line_chart("Harvest rate", "Pages stored", rate, shares=True),
    ]
