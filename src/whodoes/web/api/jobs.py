"""Jobs: whatever takes too long for a request."""

from typing import Any

from whodoes.background.board import Job
from whodoes.background.tables import JobState
from whodoes.errors import NotFoundError
from whodoes.web.access.guard import api_router, needs
from whodoes.web.inputs import Id
from whodoes.web.jobs.desk import AtDesk

router = api_router("Jobs")


@router.get("/jobs")
@needs("viewer")
def list_jobs(desk: AtDesk) -> list[Job]:
    """The jobs that are remembered, the newest first."""
    return desk.board.latest()


@router.get("/jobs/{job_id}")
@needs("viewer")
def read_job(desk: AtDesk, job_id: Id) -> Job:
    """How a job stands. Ask again until its state is no longer `running`."""
    return desk.job(job_id)


@router.get("/jobs/{job_id}/result")
@needs("viewer")
def job_result(desk: AtDesk, job_id: Id) -> Any:
    """What a finished job made, such as an evaluation or the token of an induced ontology."""
    if (job := desk.job(job_id)).state != JobState.DONE:
        raise NotFoundError(f"Job {job_id} has no result: its state is {job.state}.")
    return desk.board.result(job_id)


@router.post("/jobs/{job_id}/stop", status_code=202)
@needs("administrator")
def stop_job(desk: AtDesk, job_id: Id) -> Job:
    """Ask a job to stop. What it has stored stays."""
    desk.board.ask_to_stop(job_id)
    return desk.job(job_id)
