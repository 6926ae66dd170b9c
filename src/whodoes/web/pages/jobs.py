"""The page of a job: its progress, then its result or its error."""

from contextlib import suppress

from fastapi import Request, Response

from whodoes.errors import NotFoundError
from whodoes.pipeline.workers.job_store import Job, JobState
from whodoes.web import research
from whodoes.web.access.guard import needs, page_router
from whodoes.web.backend import Backend, Shared
from whodoes.web.crawl_status import find_status
from whodoes.web.drafts import read_draft
from whodoes.web.inputs import Id
from whodoes.web.ontology_form import preview
from whodoes.web.rendering import redirect, render

router = page_router()


@router.get("/jobs/{job_id}")
@needs("viewer")
def job_page(request: Request, backend: Shared, job_id: Id) -> Response:
    job = backend.jobs.get(job_id)
    result = backend.jobs.store.result(job_id)
    if place := _result_page(backend, job, result):
        return redirect(request, place)
    draft = result and job.kind == "induce" and read_draft(backend.jobs.store, result["draft"])
    return render(
        request,
        "job.html",
        job=job,
        live=job.running,
        result=result,
        preview=draft and preview(backend, draft.ontology),
    )


@router.post("/jobs/{job_id}/stop")
@needs("administrator")
def stop(request: Request, backend: Shared, job_id: Id) -> Response:
    backend.jobs.store.ask_to_stop(backend.jobs.get(job_id).id)
    return redirect(request, f"/jobs/{job_id}")


def _result_page(backend: Backend, job: Job, result: dict[str, object]) -> str | None:
    """Return the page that shows this job's work, if it has come that far."""
    if job.run_id:
        with suppress(NotFoundError):  # the catalog may have been replaced since
            return f"/crawls/{find_status(backend, job.run_id).crawl.id}"
    if job.state == JobState.DONE and (page := research.RESULT_PAGES.get(job.kind)):
        return page.format(job=job, result=result)
    return None
