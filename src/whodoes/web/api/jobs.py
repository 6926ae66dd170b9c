"""Jobs: whatever takes too long for a request."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from whodoes.background import board
from whodoes.background.tables import JobState
from whodoes.errors import NotFoundError
from whodoes.monitor.crawls import list_crawls
from whodoes.web.access.guard import api_router, needs
from whodoes.web.api.shapes import Listing, Shape
from whodoes.web.inputs import Id
from whodoes.web.jobs.desk import AtDesk, Desk
from whodoes.web.jobs.wording import reworded
from whodoes.web.paging import Window

router = api_router("Jobs")


class Job(Shape):
    id: int
    kind: board.Kind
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


def shown_job(desk: Desk, job: board.Job) -> Job:
    return _shown_jobs(desk, [job])[0]


@router.get("/jobs")
@needs("viewer")
def list_jobs(desk: AtDesk, window: Window) -> Listing[Job]:
    """The jobs that are remembered, the newest first."""
    jobs = desk.board.latest()
    return Listing(total=len(jobs), results=_shown_jobs(desk, [*map(reworded, window.of(jobs))]))


@router.get("/jobs/{job_id}")
@needs("viewer")
def get_job(desk: AtDesk, job_id: Id) -> Job:
    """How a job stands. Ask again until its state is no longer `running`."""
    return shown_job(desk, desk.job(job_id))


@router.get("/jobs/{job_id}/result")
@needs("viewer")
def get_job_result(desk: AtDesk, job_id: Id) -> dict[str, Any]:
    """What a finished job made, such as an evaluation or the `draft` of an induced ontology."""
    if (job := desk.job(job_id)).state != JobState.DONE:
        raise NotFoundError(f"Job {job_id} has no result: its state is {job.state}.")
    return desk.board.result(job_id) or {}


@router.post("/jobs/{job_id}/stop", status_code=202)
@needs("administrator")
def stop_job(desk: AtDesk, job_id: Id) -> Job:
    """Ask a job to stop. What it has stored stays."""
    desk.board.ask_to_stop(job_id)
    return shown_job(desk, desk.job(job_id))


def _shown_jobs(desk: Desk, jobs: Sequence[board.Job]) -> list[Job]:
    with desk.catalog.reading() as connection:
        crawl_ids = {run: crawl.id for crawl in list_crawls(connection) for run in crawl.run_ids}
    shown = []
    for values in map(asdict, jobs):
        crawl_id = crawl_ids.get(values.pop("run_id"))
        shown.append(Job(**values, crawl_id=crawl_id))
    return shown
