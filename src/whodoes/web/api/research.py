"""Evaluations, clusters, and the teams of the latest crawl that had any."""

from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import Form, Query, Response, UploadFile

from whodoes.research.evaluation import harvest_report, tables
from whodoes.research.teams import (
    AgentReport,
    Message,
    count_messages,
    list_messages,
    serialize_lattice,
)
from whodoes.research.teams.settings import TeamSettings
from whodoes.search.similar.clusters import ClusterKind
from whodoes.search.similar.stored import StoredCluster, count_clusters, stored_clusters
from whodoes.web.access.guard import CurrentUser, api_router, needs
from whodoes.web.actions.offline import start_clustering, start_evaluating, start_replaying
from whodoes.web.actions.requests import (
    ClusterRequest,
    EvaluateRequest,
    HarvestRequest,
    MatcherName,
)
from whodoes.web.api.jobs import JobOut, shown_job
from whodoes.web.api.shapes import Listing, Shape
from whodoes.web.downloads import download, downloading
from whodoes.web.forms import checked, upload_of
from whodoes.web.inputs import Id
from whodoes.web.job_service import Jobs
from whodoes.web.paging import Window
from whodoes.web.research.team_queries import lattice_of, teams_of

router = api_router("Research")

_LATTICES = {"json": "application/json", "svg": "image/svg+xml", "cxt": "text/plain"}


class TeamsOut(Shape):
    settings: TeamSettings | None
    """None if no crawl had teams."""
    agents: Sequence[AgentReport]
    understanding: dict[str, dict[str, float]]
    """How well each agent understands each other."""
    current: bool
    """False while a newer count is being made."""


@router.post("/evaluations", status_code=202)
@needs("administrator", uploads=True)
def evaluate_matchers(
    desk: Jobs,
    user: CurrentUser,
    matcher: Annotated[list[MatcherName] | None, Form(description="Repeat it for several.")] = None,
    sample: Annotated[int | None, Form(ge=1)] = None,
    texts: UploadFile | None = None,
    truth: UploadFile | None = None,
) -> JobOut:
    """Measure matchers by labelled `texts`, by the catalog's `truth`, or else by its reviews."""
    order = checked(EvaluateRequest, {"matchers": matcher or [], "sample": sample})
    return shown_job(desk, start_evaluating(desk, user, order, upload_of(texts), upload_of(truth)))


@router.post("/evaluations/harvest", status_code=202)
@needs("administrator")
def evaluate_harvest(desk: Jobs, user: CurrentUser, order: HarvestRequest) -> JobOut:
    """Replay each link strategy over the stored pages."""
    return shown_job(desk, start_replaying(desk, user, order))


@router.get("/evaluations/{job_id}/export", **downloading(["text/csv"]))
@needs("viewer")
def export_evaluation(desk: Jobs, job_id: Id) -> Response:
    """Download the figures of either kind of evaluation as CSV. The job's result has the JSON."""
    found = desk.evaluation(job_id)
    text = harvest_report.to_csv(found) if isinstance(found, list) else tables.to_csv(found)
    return download(f"evaluation-{job_id}.csv", "text/csv", text.encode("utf-8-sig"))


@router.get("/clusters")
@needs("viewer")
def list_clusters(
    desk: Jobs, window: Window, kind: ClusterKind = "group"
) -> Listing[StoredCluster]:
    """The stored clusters, the largest first. Search lists the members of one."""
    with desk.catalog.reading() as connection:
        results = stored_clusters(connection, kind, window.offset, window.limit)
        return Listing(total=count_clusters(connection, kind), results=results)


@router.post("/clusters", status_code=202)
@needs("administrator")
def make_clusters(desk: Jobs, user: CurrentUser, order: ClusterRequest) -> JobOut:
    """Cluster all records, in place of the stored clusters of that kind."""
    return shown_job(desk, start_clustering(desk, user, order))


@router.get("/teams")
@needs("viewer")
def get_teams(desk: Jobs) -> TeamsOut:
    """The agents, and how well they understand each other."""
    teams = teams_of(desk, insist=True)
    return TeamsOut(**vars(teams.certain), current=teams.current)


@router.get("/teams/messages")
@needs("viewer")
def list_team_messages(desk: Jobs, window: Window, agent: str | None = None) -> Listing[Message]:
    """The log of the contract net, the newest first."""
    with desk.catalog.reading() as connection:
        results = list_messages(connection, window.limit, window.offset, agent)
        return Listing(total=count_messages(connection, agent), results=results)


@router.get("/teams/agents/{agent}/lattice", **downloading(_LATTICES.values()))
@needs("viewer")
def export_lattice(
    desk: Jobs,
    agent: str,
    form: Annotated[Literal["json", "svg", "cxt"], Query(alias="format")] = "json",
) -> Response:
    """Download a crawling agent's lattice, as `whodoes lattice` writes it."""
    content = serialize_lattice(lattice_of(desk, agent, insist=True).certain.lattice, form)
    return download(f"lattice-{agent}.{form}", _LATTICES[form], content)
