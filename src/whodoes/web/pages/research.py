"""Evaluations and clusters."""

from collections.abc import Callable, Sequence

from fastapi import Request, Response

from whodoes.errors import UsageError
from whodoes.research.evaluation import Result, tables
from whodoes.research.evaluation.harvest import HarvestCurve
from whodoes.research.evaluation.harvest_report import MEASURES
from whodoes.research.evaluation.results import TITLES, CurvePoint, SweepPoint
from whodoes.search.similar.clusters import ClusterKind
from whodoes.search.similar.stored import count_clusters, stored_clusters
from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.actions.offline import start_clustering, start_evaluating, start_replaying
from whodoes.web.actions.requests import MATCHERS, ClusterRequest, EvaluateRequest, HarvestRequest
from whodoes.web.charts import LineChart, bars, line_chart
from whodoes.web.forms import Posted, read_form, text_of, upload_of
from whodoes.web.inputs import Id
from whodoes.web.job_service import Jobs
from whodoes.web.paging import PAGE_SIZE, PageNumber
from whodoes.web.rendering import redirect, render

router = page_router()


@router.get("/research")
@needs("viewer")
def research_page(request: Request, desk: Jobs) -> Response:
    jobs = desk.board.latest("evaluate", "harvest")[:PAGE_SIZE]
    return render(
        request,
        "research/evaluations.html",
        jobs=jobs,
        live=any(job.running for job in jobs),
        is_empty=not desk.ontology(),
        matchers=MATCHERS,
    )


@router.post("/research/evaluations")
@needs("administrator", uploads=True)
def evaluate(request: Request, desk: Jobs, user: CurrentUser, form: Posted) -> Response:
    judge, file = text_of(form, "judge"), upload_of(form.get("file"))
    if judge in ("texts", "truth") and not file:
        raise UsageError("Choose the file to judge by.")
    texts, truth = (file if judge == kind else None for kind in ("texts", "truth"))
    job = start_evaluating(desk, user, read_form(EvaluateRequest, form), texts, truth)
    return redirect(request, f"/jobs/{job.id}")


@router.post("/research/evaluations/harvest")
@needs("administrator")
def replay(request: Request, desk: Jobs, user: CurrentUser, form: Posted) -> Response:
    job = start_replaying(desk, user, read_form(HarvestRequest, form))
    return redirect(request, f"/jobs/{job.id}")


@router.get("/research/evaluations/{job_id}")
@needs("viewer")
def evaluation_page(request: Request, desk: Jobs, job_id: Id) -> Response:
    job, evaluation = desk.job(job_id), desk.evaluation(job_id)
    if isinstance(evaluation, list):
        return render(request, "research/harvest.html", job=job, charts=_harvest_charts(evaluation))
    results = evaluation.results
    return render(
        request,
        "research/evaluation.html",
        job=job,
        description=tables.description(evaluation),
        table=tables.summary_table(evaluation),
        figures={
            title: bars({r.matcher: (r.figures[name], r.intervals.get(name)) for r in results})
            for name, title in evaluation.titles.items()
            if name != "fallout"  # too near 0 for this scale
        },
        sweeps=_charts(results, "Threshold", lambda r: [(p.threshold, p) for p in r.sweep], 0.5),
        curves=_charts(results, "Pages visited", lambda r: [(p.pages, p) for p in r.curve], 0),
    )


@router.get("/research/clusters")
@needs("viewer")
def clusters_page(
    request: Request, desk: Jobs, kind: ClusterKind = "group", page: PageNumber = 1
) -> Response:
    with desk.catalog.reading() as connection:
        total = count_clusters(connection, kind)
        clusters = stored_clusters(connection, kind, (page - 1) * PAGE_SIZE, PAGE_SIZE)
    jobs = desk.board.latest("cluster")
    return render(
        request,
        "research/clusters.html",
        kind=kind,
        clusters=clusters,
        total=total,
        page=page,
        has_next=total > page * PAGE_SIZE,
        running=[job for job in jobs if job.running],
        tried=any((desk.board.result(job.id) or {}).get("kind") == kind for job in jobs[:5]),
        is_empty=not desk.ontology(),
    )


@router.post("/research/clusters")
@needs("administrator")
def cluster(request: Request, desk: Jobs, user: CurrentUser, form: Posted) -> Response:
    job = start_clustering(desk, user, read_form(ClusterRequest, form))
    return redirect(request, f"/jobs/{job.id}")


def _harvest_charts(curves: Sequence[HarvestCurve]) -> list[LineChart]:
    charts = []
    for name, title in MEASURES.items():
        lines = {curve.strategy: [*enumerate([0, *getattr(curve, name)])] for curve in curves}
        charts.append(line_chart(title, "Requests", lines))
    return charts


def _charts(
    results: Sequence[Result],
    across: str,
    points: Callable[[Result], Sequence[tuple[float, SweepPoint | CurvePoint]]],
    left: float,
) -> list[LineChart]:
    """Draw each indicator, with a line for each matcher."""
    charts = []
    for name, title in TITLES.items():
        lines = {
            r.matcher: [(x, getattr(p.indicators, name)) for x, p in points(r)] for r in results
        }
        charts.append(line_chart(title, across, lines, shares=True, left=left))
    return charts
