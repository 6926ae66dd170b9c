"""The list of jobs, and the page of one: its progress, then its result or its error."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response

from whodoes.errors import NotFoundError
from whodoes.pipeline.workers.job_store import Job, JobState
from whodoes.web import research
from whodoes.web.access.guard import needs, page_router
from whodoes.web.backend import Backend, Shared
from whodoes.web.crawl_status import find_status, label_of, list_statuses
from whodoes.web.drafts import read_draft
from whodoes.web.inputs import Id
from whodoes.web.ontology_form import preview
from whodoes.web.paging import PAGE_SIZE, PageNumber, page_of
from whodoes.web.rendering import redirect, render

router = page_router()


@router.get("/jobs")
@needs("viewer")
def jobs_page(request: Request, backend: Shared, page: PageNumber = 1) -> Response:
    jobs = backend.jobs.store.latest()
    shown = page_of(jobs, page)
    crawls = [status for status in list_statuses(backend) if status.job in shown]
    return render(
        request,
        "job_list.html",
        jobs=shown,
        labels={status.job.id: label_of(backend, status) for status in crawls if status.job},
        live=any(job.running for job in shown),
        page=page,
        has_next=len(jobs) > page * PAGE_SIZE,
    )


@router.get("/jobs/{job_id}")
@needs("viewer")
def job_page(request: Request, backend: Shared, job_id: Id) -> Response:
    job = backend.jobs.get(job_id)
    result = backend.jobs.store.result(job_id)
    place, shows_notes = _result_page(backend, job, result)
    if place and (shows_notes or not (job.warnings or job.error)):
        return redirect(request, place)
    draft = result and job.kind == "induce" and read_draft(backend.jobs.store, result["draft"])
    return render(
        request,
        "job.html",
        job=job,
        live=job.running,
        result=result,
        result_page=place,
        preview=draft and preview(backend, draft.ontology),
    )


@router.post("/jobs/{job_id}/stop")
@needs("administrator")
def stop(request: Request, backend: Shared, job_id: Id) -> Response:
    backend.jobs.store.ask_to_stop(backend.jobs.get(job_id).id)
    return redirect(request, f"/jobs/{job_id}")


def _result_page(backend: Backend, job: Job, result: dict[str, Any]) -> tuple[str | None, bool]:
    """Return the page that shows a job's work, if any, and whether it shows the job's warnings."""
    if job.run_id:
        with suppress(NotFoundError):  # the catalog may have been replaced since
            status = find_status(backend, job.run_id)
            return f"/crawls/{status.crawl.id}", bool(status.job and status.job.id == job.id)
    if job.kind == "find" and result and result["providers"]:
        return f"/?{urlencode(result['search'], doseq=True)}", False
    if job.state == JobState.DONE and (page := research.RESULT_PAGES.get(job.kind)):
        return page.format(job=job, result=result), "{job.id}" in page
    return None, False
