"""The ontology, and drafts of its next version."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Form, Query, Response, UploadFile

from whodoes.background.board import Job
from whodoes.background.uploads import Upload
from whodoes.errors import NotFoundError
from whodoes.model import Concept
from whodoes.ontology import FORMATS, Ontology, built_in_names, serialize_ontology
from whodoes.web.access.guard import CurrentUser, api_router, needs
from whodoes.web.jobs.desk import AtDesk, Desk
from whodoes.web.jobs.orders import InduceOrder, MatchingOrder
from whodoes.web.jobs.starting import start_inducing, start_reclassifying, upload_ontology

router = api_router("Ontology")

Format = Annotated[Literal["csv", "outline", "skos", "owl"], Query(alias="format")]
_FILE = "application/octet-stream"


@dataclass(frozen=True, slots=True)
class Concepts:
    name: str
    concepts: Sequence[Concept]


@dataclass(frozen=True, slots=True)
class DraftOntology(Concepts):
    draft: str
    """The token to give when crawling or reclassifying with it."""
    warnings: Sequence[str]


@router.get("/ontology")
@needs("viewer")
def read_ontology(desk: AtDesk) -> Concepts:
    """The catalog's ontology, as `whodoes ontology show --json` prints it."""
    ontology = _chosen(desk, None)
    return Concepts(ontology.name, list(ontology))


@router.get("/ontology/built-in")
@needs("viewer")
def built_in_ontologies() -> list[str]:
    """The names of the built-in ontologies."""
    return built_in_names()


@router.get(
    "/ontology/download", response_class=Response, responses={200: {"content": {_FILE: {}}}}
)
@needs("viewer")
def download_ontology(desk: AtDesk, form: Format = "csv", draft: str | None = None) -> Response:
    """The catalog's ontology, or a draft, as a file to edit and upload again."""
    ontology = _chosen(desk, draft)
    name = "-".join(re.findall(r"[A-Za-z\d]+", ontology.name))[:60] or "ontology"
    saved = {"Content-Disposition": f'attachment; filename="{name}{FORMATS[form]}"'}
    return Response(serialize_ontology(ontology, form), media_type=_FILE, headers=saved)


@router.post("/ontology/drafts", status_code=201)
@needs("administrator", uploads=True)
def upload_draft(
    desk: AtDesk,
    file: UploadFile,
    language: Annotated[str, Form()] = "",
    sheet: Annotated[str, Form()] = "",
    column: Annotated[list[str] | None, Form(description="ROLE=NAME, as label=Title")] = None,
) -> DraftOntology:
    """Upload an ontology and see how it was read. The catalog does not change."""
    upload = Upload(file.filename or "", file.file.read())
    return read_draft(desk, upload_ontology(desk, upload, language, sheet, column or ()))


@router.get("/ontology/drafts/{token}")
@needs("viewer")
def read_draft(desk: AtDesk, token: str) -> DraftOntology:
    """An ontology that was uploaded or induced."""
    draft = desk.draft(token)
    return DraftOntology(draft.ontology.name, list(draft.ontology), token, draft.warnings)


@router.post("/ontology/reclassify", status_code=202)
@needs("administrator")
def reclassify_catalog(desk: AtDesk, user: CurrentUser, order: MatchingOrder) -> Job:
    """Classify every record again, perhaps by another ontology or matcher. Nothing is fetched."""
    return start_reclassifying(desk, user, order)


@router.post("/ontology/induce", status_code=202)
@needs("administrator")
def induce_ontology(desk: AtDesk, user: CurrentUser, order: InduceOrder) -> Job:
    """Propose an ontology from the records. The job's result names the draft."""
    return start_inducing(desk, user, order)


def _chosen(desk: Desk, draft: str | None) -> Ontology:
    if not (ontology := desk.draft(draft).ontology if draft else desk.ontology()):
        raise NotFoundError("The catalog has no ontology yet. A crawl gives it one.")
    return ontology
