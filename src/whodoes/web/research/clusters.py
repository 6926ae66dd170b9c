"""Clusters of similar services: the pages and the API routes."""

from fastapi import Request, Response
from pydantic import Field

from whodoes.errors import UsageError
from whodoes.pipeline.workers.job_store import Job
from whodoes.search.similar.clusters import SIMILARITY_FLOOR, ClusterKind
from whodoes.search.similar.groups import MAX_GROUPS
from whodoes.search.similar.stored import StoredCluster, count_clusters, stored_clusters
from whodoes.web.access.guard import CurrentUser, api_router, needs, page_router
from whodoes.web.access.users import User
from whodoes.web.api.jobs import JobOut, shown_job
from whodoes.web.api.shapes import Listing
from whodoes.web.backend import Backend, Shared
from whodoes.web.forms import Posted, read_form
from whodoes.web.inputs import Strict
from whodoes.web.paging import PAGE_SIZE, PageNumber, Window
from whodoes.web.rendering import redirect, render
from whodoes.web.research.tasks import ClusterTask

pages, api = page_router(), api_router("Research")


class ClusterRequest(Strict):
    kind: ClusterKind = "group"
    """Broad groups, or near-duplicates."""
    groups: int | None = Field(None, ge=1, le=MAX_GROUPS, title="Groups")
    min_similarity: float | None = Field(None, gt=SIMILARITY_FLOOR, le=1, title="Least similarity")


@pages.get("/research/clusters")
@needs("viewer")
def clusters_page(
    request: Request, backend: Shared, kind: ClusterKind = "group", page: PageNumber = 1
) -> Response:
    with backend.catalog.reading() as connection:
        total = count_clusters(connection, kind)
        clusters = stored_clusters(connection, kind, (page - 1) * PAGE_SIZE, PAGE_SIZE)
    jobs = backend.jobs.store.latest("cluster")
    return render(
        request,
        "research/clusters.html",
        kind=kind,
        clusters=clusters,
        total=total,
        page=page,
        has_next=total > page * PAGE_SIZE,
        running=[job for job in jobs if job.running],
        tried=any(
            (backend.jobs.store.result(job.id) or {}).get("kind") == kind for job in jobs[:5]
        ),
        is_empty=not backend.ontology(),
    )


@pages.post("/research/clusters")
@needs("administrator")
def cluster(request: Request, backend: Shared, user: CurrentUser, form: Posted) -> Response:
    job = _start_clustering(backend, user, read_form(ClusterRequest, form))
    return redirect(request, f"/jobs/{job.id}")


@api.get("/clusters")
@needs("viewer")
def list_clusters(
    backend: Shared, window: Window, kind: ClusterKind = "group"
) -> Listing[StoredCluster]:
    """The stored clusters, the largest first. Search lists the members of one."""
    with backend.catalog.reading() as connection:
        results = stored_clusters(connection, kind, window.offset, window.limit)
        return Listing(total=count_clusters(connection, kind), results=results)


@api.post("/clusters", status_code=202)
@needs("administrator")
def make_clusters(backend: Shared, user: CurrentUser, options: ClusterRequest) -> JobOut:
    """Cluster all records, in place of the stored clusters of that kind."""
    return shown_job(backend, _start_clustering(backend, user, options))


def _start_clustering(backend: Backend, user: User, options: ClusterRequest) -> Job:
    backend.check_not_empty()
    duplicates = options.kind == "duplicates"
    if (duplicates and options.groups) or (not duplicates and options.min_similarity):
        raise UsageError("Give a number of groups for groups, or a similarity for near-duplicates.")
    task = ClusterTask(
        backend.catalog.address, options.kind, options.min_similarity, options.groups
    )
    title = "Finding near-duplicates" if duplicates else "Grouping similar services"
    return backend.jobs.start("cluster", title, user, task)
