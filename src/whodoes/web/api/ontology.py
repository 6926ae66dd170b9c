"""The ontology, and drafts of its next version."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import Form, Query, Response, UploadFile

from whodoes.background.uploads import Upload
from whodoes.errors import NotFoundError
from whodoes.model import Concept
from whodoes.ontology import FORMATS, Ontology, built_in_names, serialize_ontology
from whodoes.web import teaching
from whodoes.web.access.guard import CurrentUser, api_router, needs
from whodoes.web.api.jobs import Job, shown_job
from whodoes.web.api.shapes import Listing, Shape
from whodoes.web.downloads import download, downloading
from whodoes.web.inputs import Name, Strict
from whodoes.web.jobs.desk import AtDesk, Desk
from whodoes.web.jobs.orders import InduceOrder, MatchingOrder
from whodoes.web.jobs.starting import start_inducing, start_reclassifying, upload_ontology

router = api_router("Ontology")

Format = Annotated[Literal["csv", "outline", "skos", "owl"], Query(alias="format")]
_FILE = "application/octet-stream"


class BuiltIn(Shape):
    name: str


class Concepts(Shape):
    name: str
    concepts: Sequence[Concept]


class Draft(Concepts):
    draft: str
    """What to give when crawling or reclassifying with it."""
    warnings: Sequence[str]


class NewConcept(Strict):
    label: Name
    parent: Name | None = None
    """Its id or label."""


@router.get("/ontology")
@needs("viewer")
def get_ontology(desk: AtDesk) -> Concepts:
    """The catalog's ontology, as `whodoes ontology show --json` prints it."""
    ontology = _chosen(desk, None)
    return Concepts(name=ontology.name, concepts=list(ontology))


@router.get("/ontology/built-in")
@needs("viewer")
def list_built_in() -> Listing[BuiltIn]:
    """All the built-in ontologies."""
    results = [BuiltIn(name=name) for name in built_in_names()]
    return Listing(total=len(results), results=results)


@router.get("/ontology/export", **downloading([_FILE]))
@needs("viewer")
def export_ontology(desk: AtDesk, form: Format = "csv", draft: str | None = None) -> Response:
    """Download the catalog's ontology, or a draft, to edit and upload again."""
    ontology = _chosen(desk, draft)
    name = "-".join(re.findall(r"[A-Za-z\d]+", ontology.name, re.ASCII))[:60] or "ontology"
    return download(name + FORMATS[form], _FILE, serialize_ontology(ontology, form))


@router.post("/ontology/drafts", status_code=201)
@needs("administrator", uploads=True)
def add_draft(
    desk: AtDesk,
    file: UploadFile,
    language: Annotated[str, Form()] = "",
    sheet: Annotated[str, Form()] = "",
    column: Annotated[list[str] | None, Form(description="ROLE=NAME, as label=Title")] = None,
) -> Draft:
    """Upload an ontology and see how it was read. The catalog does not change."""
    upload = Upload(file.filename or "", file.file.read())
    return get_draft(desk, upload_ontology(desk, upload, language, sheet, column or ()))


@router.get("/ontology/drafts/{draft}")
@needs("viewer")
def get_draft(desk: AtDesk, draft: str) -> Draft:
    """An ontology that was uploaded or induced."""
    kept = desk.draft(draft)
    concepts = list(kept.ontology)
    return Draft(name=kept.ontology.name, concepts=concepts, draft=draft, warnings=kept.warnings)


@router.post("/ontology/concepts", status_code=202)
@needs("administrator")
def add_concept(desk: AtDesk, user: CurrentUser, body: NewConcept) -> Job:
    """Add a leaf, such as a proposed one, and classify every record again."""
    return shown_job(desk, teaching.add_concept(desk, user, body.label, body.parent))


@router.post("/ontology/reclassify", status_code=202)
@needs("administrator")
def reclassify(desk: AtDesk, user: CurrentUser, order: MatchingOrder) -> Job:
    """Classify every record again, perhaps by another ontology or matcher. Nothing is fetched."""
    return shown_job(desk, start_reclassifying(desk, user, order))


@router.post("/ontology/induce", status_code=202)
@needs("administrator")
def induce_ontology(desk: AtDesk, user: CurrentUser, order: InduceOrder) -> Job:
    """Propose an ontology from the records. The job's result names the `draft`."""
    return shown_job(desk, start_inducing(desk, user, order))


def _chosen(desk: Desk, draft: str | None) -> Ontology:
    if not (ontology := desk.draft(draft).ontology if draft else desk.ontology()):
        raise NotFoundError("The catalog has no ontology yet. A crawl gives it one.")
    return ontology
