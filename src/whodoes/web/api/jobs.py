"""Jobs: whatever takes too long for a request."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, Literal

from whodoes.crawl.history.crawls import list_crawls
from whodoes.errors import NotFoundError
from whodoes.pipeline.workers.job_store import Job, JobState
from whodoes.web import research
from whodoes.web.access.guard import api_router, needs
from whodoes.web.api.shapes import Listing, Shape
from whodoes.web.backend import Backend, Shared
from whodoes.web.inputs import Id
from whodoes.web.paging import Window

router = api_router("Jobs")

if TYPE_CHECKING:
    JobKind = str
else:
    JobKind = Literal[
        ("crawl", "find", "import", "enrich", "reclassify", "induce", *research.RESULT_PAGES)
    ]


class JobOut(Shape):
    id: int
    kind: JobKind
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
    """Records while classifying, phrases while embedding, and sites while enriching."""
    crawl_id: int | None
    """Set once a crawl has begun."""
    notes: Sequence[str]
    """What the command line would have shown on standard error."""
    warnings: Sequence[str]
    """Those of the notes that tell of something that went wrong or was left out."""
    error: str | None


def shown_job(backend: Backend, job: Job) -> JobOut:
    return _shown_jobs(backend, [job])[0]


@router.get("/jobs")
@needs("viewer")
def list_jobs(backend: Shared, window: Window) -> Listing[JobOut]:
    """The jobs that are remembered, the newest first."""
    jobs = backend.jobs.store.latest()
    return Listing(total=len(jobs), results=_shown_jobs(backend, window.of(jobs)))


@router.get("/jobs/{job_id}")
@needs("viewer")
def get_job(backend: Shared, job_id: Id) -> JobOut:
    """A job's status. Ask again until its state is no longer `running`."""
    return shown_job(backend, backend.jobs.get(job_id))


@router.get("/jobs/{job_id}/result")
@needs("viewer")
def get_job_result(backend: Shared, job_id: Id) -> dict[str, Any]:
    """What a finished job made, such as an evaluation or the `draft` of an induced ontology."""
    if (job := backend.jobs.get(job_id)).state != JobState.DONE:
        raise NotFoundError(f"Job {job_id} has no result: its state is {job.state}.")
    return backend.jobs.store.result(job_id) or {}


@router.post("/jobs/{job_id}/stop", status_code=202)
@needs("administrator")
def stop_job(backend: Shared, job_id: Id) -> JobOut:
    """Ask a job to stop. What it has stored stays."""
    backend.jobs.store.ask_to_stop(job_id)
    return shown_job(backend, backend.jobs.get(job_id))


def _shown_jobs(backend: Backend, jobs: Sequence[Job]) -> list[JobOut]:
    with backend.catalog.reading() as connection:
        crawl_ids = {run: crawl.id for crawl in list_crawls(connection) for run in crawl.run_ids}
    shown = []
    for job in jobs:
        values = asdict(job)
        crawl_id = crawl_ids.get(values.pop("run_id"))
        shown.append(JobOut(**values, crawl_id=crawl_id, warnings=job.warnings))
    return shown
