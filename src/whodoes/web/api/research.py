"""Evaluations and clusters."""

from typing import Annotated

from fastapi import Form, Response, UploadFile

from whodoes.background.board import Job
from whodoes.evaluate import harvest_report, tables
from whodoes.similarity.clusters import ClusterKind
from whodoes.similarity.stored import StoredCluster, stored_clusters
from whodoes.web.access.guard import CurrentUser, api_router, needs
from whodoes.web.inputs import Id
from whodoes.web.jobs.desk import PAGE_SIZE, AtDesk, PageNumber
from whodoes.web.jobs.forms import checked, upload_of
from whodoes.web.jobs.orders import ClusterOrder, EvaluateOrder, HarvestOrder, MatcherName
from whodoes.web.jobs.starting import (
    start_clustering,
    start_evaluating,
    start_replaying,
)

router = api_router("Research")


@router.post("/evaluations", status_code=202)
@needs("administrator", uploads=True)
def evaluate_matchers(
    desk: AtDesk,
    user: CurrentUser,
    matchers: Annotated[list[MatcherName] | None, Form()] = None,
    sample: Annotated[int | None, Form(ge=1)] = None,
    texts: UploadFile | None = None,
    truth: UploadFile | None = None,
) -> Job:
    """Measure matchers by labelled `texts`, by the catalog's `truth`, or else by its reviews."""
    order = checked(EvaluateOrder, {"matchers": matchers or [], "sample": sample})
    return start_evaluating(desk, user, order, upload_of(texts), upload_of(truth))


@router.post("/evaluations/harvest", status_code=202)
@needs("administrator")
def compare_strategies(desk: AtDesk, user: CurrentUser, order: HarvestOrder) -> Job:
    """Replay each link strategy over the stored pages."""
    return start_replaying(desk, user, order)


@router.get(
    "/evaluations/{job_id}/table",
    response_class=Response,
    responses={200: {"content": {"text/csv": {}}}},
)
@needs("viewer")
def evaluation_table(desk: AtDesk, job_id: Id) -> Response:
    """All the figures of either kind of evaluation, as CSV. The job's result has them as JSON."""
    found = desk.evaluation(job_id)
    text = harvest_report.to_csv(found) if isinstance(found, list) else tables.to_csv(found)
    saved = {"Content-Disposition": f'attachment; filename="evaluation-{job_id}.csv"'}
    return Response(text.encode("utf-8-sig"), media_type="text/csv", headers=saved)


@router.get("/clusters")
@needs("viewer")
def list_clusters(
    desk: AtDesk, kind: ClusterKind = "group", page: PageNumber = 1
) -> list[StoredCluster]:
    """The stored clusters, 50 to a page, the largest first. Search lists the members of one."""
    with desk.catalog.reading() as connection:
        return stored_clusters(connection, kind, (page - 1) * PAGE_SIZE, PAGE_SIZE)


@router.post("/clusters", status_code=202)
@needs("administrator")
def make_clusters(desk: AtDesk, user: CurrentUser, order: ClusterOrder) -> Job:
    """Cluster all records, in place of the stored clusters of that kind."""
    return start_clustering(desk, user, order)
