"""A job while it runs, and what came of it."""

from contextlib import suppress

from fastapi import Request, Response

from whodoes.errors import NotFoundError
from whodoes.pipeline.workers.job_store import Job, JobState
from whodoes.web.access.guard import needs, page_router
from whodoes.web.crawl_status import watch
from whodoes.web.drafts import read_draft
from whodoes.web.inputs import Id
from whodoes.web.job_service import Jobs, JobService
from whodoes.web.ontology_form import preview
from whodoes.web.rendering import redirect, render

router = page_router()


@router.get("/jobs/{job_id}")
@needs("viewer")
def job_page(request: Request, desk: Jobs, job_id: Id) -> Response:
    job = desk.job(job_id)
    result = desk.board.result(job_id)
    if place := _own_page(desk, job, result):
        return redirect(request, place)
    draft = result and job.kind == "induce" and read_draft(desk.board, result["draft"])
    return render(
        request,
        "job.html",
        job=job,
        live=job.running,
        result=result,
        preview=draft and preview(desk, draft.ontology),
    )


@router.post("/jobs/{job_id}/stop")
@needs("administrator")
def stop(request: Request, desk: Jobs, job_id: Id) -> Response:
    desk.board.ask_to_stop(desk.job(job_id).id)
    return redirect(request, f"/jobs/{job_id}")


def _own_page(desk: JobService, job: Job, result: dict[str, object]) -> str | None:
    """Return the page that shows this job's work, if it has come that far."""
    if job.run_id:
        with suppress(NotFoundError):  # the catalog may have been replaced since
            return f"/crawls/{watch(desk, job.run_id).crawl.id}"
    if job.state != JobState.DONE:
        return None
    if job.kind == "cluster":
        return f"/research/clusters?kind={result['kind']}"
    return f"/research/evaluations/{job.id}" if job.kind in ("evaluate", "harvest") else None
