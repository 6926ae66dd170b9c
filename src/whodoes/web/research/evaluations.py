"""Evaluations of matchers and of link strategies: the pages and the API routes."""

from collections.abc import Callable, Sequence
from typing import Annotated

from fastapi import Form, Request, Response, UploadFile
from pydantic import Field, TypeAdapter

from whodoes.errors import NotFoundError, UsageError
from whodoes.pipeline.workers.job_store import Job
from whodoes.research.evaluation import Evaluation, Result, harvest_report, tables
from whodoes.research.evaluation.harvest import HarvestCurve
from whodoes.research.evaluation.results import TITLES, CurvePoint, SweepPoint
from whodoes.web.access.guard import CurrentUser, api_router, needs, page_router
from whodoes.web.access.users import User
from whodoes.web.actions.requests import MATCHERS, MAX_NUMBER, MatcherName
from whodoes.web.api.jobs import JobOut, shown_job
from whodoes.web.backend import Backend, Shared
from whodoes.web.charts import LineChart, bars, line_chart
from whodoes.web.downloads import download, downloading
from whodoes.web.forms import Posted, checked, read_form, text_of, upload_of
from whodoes.web.inputs import Id, Strict
from whodoes.web.paging import PAGE_SIZE
from whodoes.web.rendering import redirect, render
from whodoes.web.research.tasks import EvaluateTask, HarvestTask
from whodoes.web.uploads import Upload

pages, api = page_router(), api_router("Research")

MAX_REPLAY = 5000

_EVALUATION, _CURVES = TypeAdapter(Evaluation), TypeAdapter(list[HarvestCurve])


class EvaluateRequest(Strict):
    matchers: list[MatcherName] = Field([], max_length=len(MATCHERS))
    """By default, the catalog's own."""
    sample: int | None = Field(None, ge=1, le=MAX_NUMBER, title="Sample")
    """Use only this many records."""
    named_only: bool = False
    skip_missing: bool = False


class HarvestRequest(Strict):
    budget: int = Field(200, ge=1, le=MAX_REPLAY, title="Requests")


@pages.get("/research")
@needs("viewer")
def research_page(request: Request, backend: Shared) -> Response:
    jobs = backend.jobs.store.latest("evaluate", "harvest")[:PAGE_SIZE]
    return render(
        request,
        "research/evaluations.html",
        jobs=jobs,
        live=any(job.running for job in jobs),
        is_empty=not backend.ontology(),
        matchers=MATCHERS,
    )


@pages.post("/research/evaluations")
@needs("administrator", uploads=True)
def evaluate(request: Request, backend: Shared, user: CurrentUser, form: Posted) -> Response:
    judge, file = text_of(form, "judge"), upload_of(form.get("file"))
    if judge in ("texts", "truth") and not file:
        raise UsageError("Choose the file to judge by.")
    texts, truth = (file if judge == kind else None for kind in ("texts", "truth"))
    job = _start_evaluating(backend, user, read_form(EvaluateRequest, form), texts, truth)
    return redirect(request, f"/jobs/{job.id}")


@pages.post("/research/evaluations/harvest")
@needs("administrator")
def replay(request: Request, backend: Shared, user: CurrentUser, form: Posted) -> Response:
    job = _start_replaying(backend, user, read_form(HarvestRequest, form))
    return redirect(request, f"/jobs/{job.id}")


@pages.get("/research/evaluations/{job_id}")
@needs("viewer")
def evaluation_page(request: Request, backend: Shared, job_id: Id) -> Response:
    job, evaluation = backend.jobs.get(job_id), _stored_result(backend, job_id)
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


@api.post("/evaluations", status_code=202)
@needs("administrator", uploads=True)
def evaluate_matchers(
    backend: Shared,
    user: CurrentUser,
    matcher: Annotated[list[MatcherName] | None, Form(description="Repeat it for several.")] = None,
    sample: Annotated[int | None, Form(ge=1)] = None,
    texts: UploadFile | None = None,
    truth: UploadFile | None = None,
    named_only: Annotated[bool, Form(description="Judge only the records in `truth`.")] = False,
    skip_missing: Annotated[
        bool, Form(description="Let `truth` name records that the catalog lacks.")
    ] = False,
) -> JobOut:
    """Measure matchers by labelled `texts`, by the catalog's `truth`, or else by its reviews."""
    flags = {"named_only": named_only, "skip_missing": skip_missing}
    options = checked(EvaluateRequest, {"matchers": matcher or [], "sample": sample, **flags})
    return shown_job(
        backend, _start_evaluating(backend, user, options, upload_of(texts), upload_of(truth))
    )


@api.post("/evaluations/harvest", status_code=202)
@needs("administrator")
def evaluate_harvest(backend: Shared, user: CurrentUser, options: HarvestRequest) -> JobOut:
    """Replay each link strategy over the stored pages."""
    return shown_job(backend, _start_replaying(backend, user, options))


@api.get("/evaluations/{job_id}/export", **downloading(["text/csv"]))
@needs("viewer")
def export_evaluation(backend: Shared, job_id: Id) -> Response:
    """Download the figures of either kind of evaluation as CSV. The job's result has the JSON."""
    found = _stored_result(backend, job_id)
    text = harvest_report.to_csv(found) if isinstance(found, list) else tables.to_csv(found)
    return download(f"evaluation-{job_id}.csv", "text/csv", text.encode("utf-8-sig"))


def _start_evaluating(
    backend: Backend,
    user: User,
    options: EvaluateRequest,
    texts: Upload | None = None,
    truth: Upload | None = None,
) -> Job:
    backend.check_not_empty()
    if texts and truth:
        raise UsageError("Give labelled texts or the catalog's true answers, not both.")
    judge = file.name[-60:] if (file := texts or truth) else "the reviews"
    names = ", ".join(dict.fromkeys(options.matchers)) or "the matcher"
    title = f"Evaluation of {names} against {judge}"
    task = EvaluateTask(
        backend.catalog.address,
        options.matchers,
        options.sample,
        texts,
        truth,
        options.named_only,
        options.skip_missing,
    )
    return backend.jobs.start("evaluate", title, user, task)


def _start_replaying(backend: Backend, user: User, options: HarvestRequest) -> Job:
    backend.check_not_empty()
    title = f"Link strategies over {options.budget:,} requests"
    return backend.jobs.start(
        "harvest", title, user, HarvestTask(backend.catalog.address, options.budget)
    )


def _stored_result(backend: Backend, job_id: int) -> Evaluation | list[HarvestCurve]:
    kind, result = backend.jobs.get(job_id).kind, backend.jobs.store.result(job_id)
    if result and kind == "evaluate":
        return _EVALUATION.validate_python(result)
    if result and kind == "harvest":
        return _CURVES.validate_python(result["curves"])
    raise NotFoundError(f"Job {job_id} has made no evaluation.")


def _harvest_charts(curves: Sequence[HarvestCurve]) -> list[LineChart]:
    charts = []
    for name, title in harvest_report.MEASURES.items():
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
