"""The ontology, and drafts of its next version."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import Form, Query, Response, UploadFile

from whodoes.errors import NotFoundError
from whodoes.model import Concept
from whodoes.ontology import FORMATS, Ontology, built_in_names, serialize_ontology
from whodoes.web.access.guard import CurrentUser, api_router, needs
from whodoes.web.actions import ontology as actions
from whodoes.web.actions.requests import InduceRequest, MatchingRequest
from whodoes.web.api.jobs import JobOut, shown_job
from whodoes.web.api.shapes import Listing, Shape
from whodoes.web.backend import Backend, Shared
from whodoes.web.downloads import download, downloading
from whodoes.web.drafts import require_draft
from whodoes.web.inputs import Name, Strict
from whodoes.web.uploads import Upload

router = api_router("Ontology")

Format = Annotated[Literal["csv", "outline", "skos", "owl"], Query(alias="format")]
_FILE = "application/octet-stream"


class BuiltIn(Shape):
    name: str


class Concepts(Shape):
    name: str
    concepts: Sequence[Concept]


class DraftOut(Concepts):
    draft: str
    """What to give when crawling or reclassifying with it."""
    warnings: Sequence[str]


class NewConcept(Strict):
    label: Name
    parent: Name | None = None
    """Its id or label."""


@router.get("/ontology")
@needs("viewer")
def get_ontology(backend: Shared) -> Concepts:
    """The catalog's ontology, as `whodoes ontology show --json` prints it."""
    ontology = _chosen(backend, None)
    return Concepts(name=ontology.name, concepts=list(ontology))


@router.get("/ontology/built-in")
@needs("viewer")
def list_built_in() -> Listing[BuiltIn]:
    """All the built-in ontologies."""
    results = [BuiltIn(name=name) for name in built_in_names()]
    return Listing(total=len(results), results=results)


@router.get("/ontology/export", **downloading([_FILE]))
@needs("viewer")
def export_ontology(backend: Shared, form: Format = "csv", draft: str | None = None) -> Response:
    """Download the catalog's ontology, or a draft, to edit and upload again."""
    ontology = _chosen(backend, draft)
    name = "-".join(re.findall(r"[A-Za-z\d]+", ontology.name, re.ASCII))[:60] or "ontology"
    return download(name + FORMATS[form], _FILE, serialize_ontology(ontology, form))


@router.post("/ontology/drafts", status_code=201)
@needs("administrator", uploads=True)
def add_draft(
    backend: Shared,
    file: UploadFile,
    language: Annotated[str, Form()] = "",
    sheet: Annotated[str, Form()] = "",
    column: Annotated[list[str] | None, Form(description="ROLE=NAME, as label=Title")] = None,
) -> DraftOut:
    """Upload an ontology and see how it was read. The catalog does not change."""
    upload = Upload(file.filename or "", file.file.read())
    return get_draft(
        backend, actions.upload_ontology(backend, upload, language, sheet, column or ())
    )


@router.get("/ontology/drafts/{draft}")
@needs("viewer")
def get_draft(backend: Shared, draft: str) -> DraftOut:
    """An ontology that was uploaded or induced."""
    kept = require_draft(backend.jobs.store, draft)
    concepts = list(kept.ontology)
    return DraftOut(name=kept.ontology.name, concepts=concepts, draft=draft, warnings=kept.warnings)


@router.post("/ontology/concepts", status_code=202)
@needs("administrator")
def add_concept(backend: Shared, user: CurrentUser, body: NewConcept) -> JobOut:
    """Add a leaf, such as a proposed one, and classify every record again."""
    return shown_job(backend, actions.add_concept(backend, user, body.label, body.parent))


@router.post("/ontology/reclassify", status_code=202)
@needs("administrator")
def reclassify(backend: Shared, user: CurrentUser, options: MatchingRequest) -> JobOut:
    """Classify every record again, perhaps by another ontology or matcher. Nothing is fetched."""
    return shown_job(backend, actions.start_reclassifying(backend, user, options))


@router.post("/ontology/induce", status_code=202)
@needs("administrator")
def induce_ontology(backend: Shared, user: CurrentUser, options: InduceRequest) -> JobOut:
    """Propose an ontology from the records. The job's result names the `draft`."""
    return shown_job(backend, actions.start_inducing(backend, user, options))


def _chosen(backend: Backend, draft: str | None) -> Ontology:
    if not (
        ontology := require_draft(backend.jobs.store, draft).ontology
        if draft
        else backend.ontology()
    ):
        raise NotFoundError("The catalog has no ontology yet. A crawl gives it one.")
    return ontology
