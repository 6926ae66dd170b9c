"""Jobs: whatever takes too long for a request."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Literal

from whodoes.crawl.history.crawls import list_crawls
from whodoes.errors import NotFoundError
from whodoes.pipeline.workers import job_store as board
from whodoes.pipeline.workers.job_store import JobState
from whodoes.web.access.guard import api_router, needs
from whodoes.web.api.shapes import Listing, Shape
from whodoes.web.inputs import Id
from whodoes.web.job_service import Jobs, JobService
from whodoes.web.paging import Window

router = api_router("Jobs")


class JobOut(Shape):
    id: int
    kind: Literal["crawl", "reclassify", "induce", "cluster", "evaluate", "harvest"]
    title: str
    user: str
    state: JobState
    started_at: float
    ended_at: float | None
    stopping: bool
    """Whether someone has asked it to stop."""
    stage: str | None
    done: int
    total: int
    """Records, while classifying."""
    crawl_id: int | None
    """Set once a crawl has begun."""
    notes: Sequence[str]
    """What the command line would have shown on standard error."""
    error: str | None


def shown_job(desk: JobService, job: board.Job) -> JobOut:
    return _shown_jobs(desk, [job])[0]


@router.get("/jobs")
@needs("viewer")
def list_jobs(desk: Jobs, window: Window) -> Listing[JobOut]:
    """The jobs that are remembered, the newest first."""
    jobs = desk.board.latest()
    return Listing(total=len(jobs), results=_shown_jobs(desk, window.of(jobs)))


@router.get("/jobs/{job_id}")
@needs("viewer")
def get_job(desk: Jobs, job_id: Id) -> JobOut:
    """How a job stands. Ask again until its state is no longer `running`."""
    return shown_job(desk, desk.job(job_id))


@router.get("/jobs/{job_id}/result")
@needs("viewer")
def get_job_result(desk: Jobs, job_id: Id) -> dict[str, Any]:
    """What a finished job made, such as an evaluation or the `draft` of an induced ontology."""
    if (job := desk.job(job_id)).state != JobState.DONE:
        raise NotFoundError(f"Job {job_id} has no result: its state is {job.state}.")
    return desk.board.result(job_id) or {}


@router.post("/jobs/{job_id}/stop", status_code=202)
@needs("administrator")
def stop_job(desk: Jobs, job_id: Id) -> JobOut:
    """Ask a job to stop. What it has stored stays."""
    desk.board.ask_to_stop(job_id)
    return shown_job(desk, desk.job(job_id))


def _shown_jobs(desk: JobService, jobs: Sequence[board.Job]) -> list[JobOut]:
    with desk.catalog.reading() as connection:
        crawl_ids = {run: crawl.id for crawl in list_crawls(connection) for run in crawl.run_ids}
    shown = []
    for values in map(asdict, jobs):
        crawl_id = crawl_ids.get(values.pop("run_id"))
        shown.append(JobOut(**values, crawl_id=crawl_id))
    return shown
