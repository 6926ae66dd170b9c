"""Enriching an uploaded list, and downloading the result."""

import re

from fastapi import Response
from pydantic import Field

from whodoes.pipeline.enrich.results import FORMATS
from whodoes.web.access.guard import CurrentUser, api_router, needs
from whodoes.web.actions import enriching as actions
from whodoes.web.actions.lists import checked_choices, kept_upload
from whodoes.web.actions.requests import Lines
from whodoes.web.api.jobs import JobOut, shown_job
from whodoes.web.backend import Shared
from whodoes.web.downloads import download, downloading
from whodoes.web.inputs import Id, Name

router = api_router("Enriching")


class EnrichRequest(actions.EnrichOptions):
    upload: Name
    """From `POST /api/uploads`."""
    fields: Lines = Field([], description="FIELD=COLUMN, as website=Homepage")


@router.post("/enrichments", status_code=202)
@needs("administrator")
def start_enriching(backend: Shared, user: CurrentUser, body: EnrichRequest) -> JobOut:
    """Read the website of each business in an uploaded list. The server then deletes the upload."""
    file = kept_upload(backend, body.upload)
    choices = checked_choices(actions.listed_businesses, file, body.fields, body.region)
    ontology = body.chosen_ontology(backend)
    job = actions.start_enriching(backend, user, body.upload, choices, body, ontology)
    return shown_job(backend, job)


@router.get("/enrichments/{job_id}", **downloading(FORMATS.values()))
@needs("administrator")
def download_enriched(backend: Shared, job_id: Id) -> Response:
    """Download the list that a finished job has enriched. It holds all the user's own columns."""
    name, path = actions.enriched_file(backend, job_id)
    plain = re.sub(r"[^\w.-]+", "-", name, flags=re.ASCII).strip("-")
    return download(plain, FORMATS[path.suffix[1:]], path.read_bytes())
