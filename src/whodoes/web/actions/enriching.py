"""Enriching an uploaded list: starting the job and keeping its result."""

import secrets
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from whodoes.classify import MatcherSettings
from whodoes.crawl.settings import CrawlSettings, Render
from whodoes.errors import NotFoundError
from whodoes.extract.columns import Choices
from whodoes.fetch.settings import FetchSettings
from whodoes.llm.settings import LlmSettings
from whodoes.model import Record
from whodoes.ontology import Ontology
from whodoes.pipeline.visiting import visit_settings
from whodoes.pipeline.workers.background import Reporter
from whodoes.pipeline.workers.job_store import ENRICHED, Job, JobState
from whodoes.web.access.users import User
from whodoes.web.actions.lists import delete_upload, kept_upload
from whodoes.web.actions.requests import MAX_NUMBER, Line, MatchingRequest
from whodoes.web.backend import Backend
from whodoes.web.uploads import Upload

KEPT_RESULTS, KEPT_DAYS = 20, 7

EVERY_ADDRESS = ("0.0.0.0/0", "::/0")


class EnrichOptions(MatchingRequest):
    format: Literal["xlsx", "csv", "jsonl"] = Field("xlsx", title="Format")
    region: Line | None = Field(None, title="Country")
    """The country of phones, where a row or a site names none."""
    delay: float = Field(1, ge=0, le=MAX_NUMBER, title="Pause")
    """The seconds between requests to a host."""
    timeout: float = Field(30, gt=0, le=3600, title="Timeout")
    contact: Line | None = Field(None, title="Your contact")
    render: Render = Field("never", title="Run scripts")


@dataclass(frozen=True)
class EnrichTask:
    db: str
    file: Upload
    choices: Choices
    settings: CrawlSettings
    ontology: Ontology
    matcher: MatcherSettings
    llm: LlmSettings | None
    output: Path

    def __call__(self, reporter: Reporter) -> dict[str, Any]:
        from whodoes.pipeline.enrich.job import enrich_list

        with self.file.as_file() as path:
            result = enrich_list(
                path,
                self.ontology,
                self.db,
                output=self.output,
                fields=[f"{field}={column}" for field, column in self.choices],
                settings=self.settings,
                matcher=self.matcher,
                llm=self.llm,
                # A job with a run is shown as a crawl.
                on_progress=lambda progress: reporter.progress(replace(progress, run_id=None)),
            )
        return {
            "rows": len(result.rows),
            "counts": result.counts,
            "previous": result.previous and result.previous.isoformat(),
            "file": self.output.name,
            "name": f"{path.stem}-enriched{self.output.suffix}",
        }


def listed_businesses(file: Upload, choices: Choices, region: str | None) -> list[Record]:
    from whodoes.pipeline.enrich.lists import read_list

    with file.as_file() as path:
        return [row.business for row in read_list(path, choices, region).rows if row.business]


def start_enriching(
    backend: Backend,
    user: User,
    token: str,
    choices: Choices,
    options: EnrichOptions,
    ontology: Ontology,
) -> Job:
    file, public_only = kept_upload(backend, token), not backend.settings.allow_private
    fetch = FetchSettings(timeout=options.timeout, contact=options.contact, public_only=public_only)
    settings = CrawlSettings(
        delay=options.delay,
        allow=() if public_only else EVERY_ADDRESS,
        region=options.region,
        render=options.render,
        fetch=fetch,
    )
    output = results_folder(backend.settings.state) / f"{secrets.token_hex(16)}.{options.format}"
    task = EnrichTask(
        *(backend.catalog.address, file, choices, visit_settings(settings), ontology),
        *(options.chosen_matcher(backend), backend.settings.llm, output),
    )
    job = backend.jobs.start("enrich", f"Enriching {file.name}", user, task)
    delete_upload(backend, token)
    return job


def enriched_file(backend: Backend, job_id: int) -> tuple[str, Path]:
    """Return the name under which a job's result is downloaded, and where it is kept."""
    job = backend.jobs.get(job_id)
    if job.kind != "enrich" or job.state != JobState.DONE:
        raise NotFoundError(f"Job {job_id} has not enriched a list, or not yet.")
    result = backend.jobs.store.result(job_id)
    if not (path := results_folder(backend.settings.state) / result["file"]).is_file():
        raise NotFoundError("That result is no longer kept. Enrich the list again.")
    return result["name"], path


def results_folder(state: Path) -> Path:
    """Old results are deleted."""
    folder = (state / ENRICHED).absolute()
    folder.mkdir(exist_ok=True)
    done = (path for path in folder.iterdir() if path.suffix != ".part")
    for number, path in enumerate(sorted(done, key=lambda path: -path.stat().st_mtime)):
        if number >= KEPT_RESULTS or path.stat().st_mtime < time.time() - KEPT_DAYS * 86400:
            path.unlink(missing_ok=True)
    return folder
