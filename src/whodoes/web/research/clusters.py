"""Clusters of similar services: the pages and the API routes."""

from fastapi import Request, Response
from pydantic import Field

from whodoes.errors import UsageError
from whodoes.pipeline.workers.job_store import Job
from whodoes.search.similar.clusters import SIMILARITY_FLOOR
from whodoes.search.similar.groups import MAX_GROUPS
from whodoes.search.similar.stored import ClusterKind, cluster_ids, count_ungrouped, read_clusters
from whodoes.web.access.guard import CurrentUser, api_router, needs, page_router
from whodoes.web.access.users import User
from whodoes.web.api.jobs import JobOut, shown_job
from whodoes.web.api.shapes import Listing, Shape
from whodoes.web.backend import Backend, Shared
from whodoes.web.forms import Posted, read_form
from whodoes.web.inputs import Strict
from whodoes.web.paging import PAGE_SIZE, PageNumber, Window, page_of
from whodoes.web.rendering import redirect, render
from whodoes.web.research.tasks import ClusterTask

pages, api = page_router(), api_router("Research")


class ClusterRequest(Strict):
    kind: ClusterKind = "group"
    """Broad groups, or near-duplicates."""
    groups: int | None = Field(None, ge=1, le=MAX_GROUPS, title="Groups")
    min_similarity: float | None = Field(None, gt=SIMILARITY_FLOOR, le=1, title="Least similarity")


class ClusterOut(Shape):
    id: int
    label: str
    size: int
    """Its records, less those that have vanished since."""
    matched: int
    """How many of them match any concept."""
    concept_id: str | None
    """The narrowest concept that more than half of them match, if there is one."""
    concept_label: str | None
    examples: list[str]
    """The names of the most typical ones."""


@pages.get("/research/clusters")
@needs("viewer")
def clusters_page(
    request: Request, backend: Shared, kind: ClusterKind = "group", page: PageNumber = 1
) -> Response:
    with backend.catalog.reading() as connection:
        ids = cluster_ids(connection, kind)
        clusters = read_clusters(connection, page_of(ids, page))
        ungrouped = count_ungrouped(connection) if ids and kind == "group" else 0
    jobs = backend.jobs.store.latest("cluster")
    return render(
        request,
        "research/clusters.html",
        kind=kind,
        clusters=clusters,
        total=len(ids),
        ungrouped=ungrouped,
        page=page,
        has_next=len(ids) > page * PAGE_SIZE,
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
) -> Listing[ClusterOut]:
    """The stored clusters, the largest first. Search lists the members of one."""
    with backend.catalog.reading() as connection:
        ids = cluster_ids(connection, kind)
        found = [cluster.to_json() for cluster in read_clusters(connection, window.of(ids))]
    results = [ClusterOut(**{key: each[key] for key in ClusterOut.model_fields}) for each in found]
    return Listing(total=len(ids), results=results)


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
