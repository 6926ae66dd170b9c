"""Importing a list of businesses, after a look at how it is read."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import Form, Query, UploadFile
from pydantic import Field

from whodoes.extract.columns import parse_choices
from whodoes.web.access.guard import CurrentUser, api_router, needs
from whodoes.web.actions import imports as actions
from whodoes.web.actions.lists import checked_choices, keep_upload, kept_upload, preview_list
from whodoes.web.actions.requests import Lines, MatchingRequest
from whodoes.web.api.jobs import JobOut, shown_job
from whodoes.web.api.shapes import Shape
from whodoes.web.backend import Shared
from whodoes.web.inputs import Name
from whodoes.web.uploads import Upload

router = api_router("Imports")

SHOWN_RECORDS = 20
_CHOICE = "FIELD=COLUMN, as phone=Number"


class ColumnOut(Shape):
    heading: str
    field: str
    """`other` if it is kept as it is, and `ignore` if it is left out."""
    basis: str
    """What told the field: `heading`, `values` or `choice`."""
    example: str


class UploadOut(Shape):
    upload: str
    """What to give when importing it."""
    name: str
    was_imported: bool
    """Whether the catalog has an upload of this name."""
    columns: Sequence[ColumnOut]
    records: Sequence[dict[str, Any]]
    """The first 20."""
    warnings: Sequence[str]
    problem: str | None
    """Why it cannot be imported with these fields."""


class ImportRequest(MatchingRequest):
    upload: Name
    fields: Lines = Field([], description=_CHOICE)
    region: Name | None = None
    """The country of phones in rows that name none."""
    replace: bool = True
    """Whether it replaces an earlier upload of its name, or is stored beside that."""


@router.post("/uploads", status_code=201)
@needs("administrator", uploads=True)
def add_upload(
    backend: Shared,
    file: UploadFile,
    field: Annotated[list[str] | None, Form(description=_CHOICE)] = None,
    region: Annotated[str, Form()] = "",
) -> UploadOut:
    """Upload a list and see how it is read. The catalog does not change."""
    token = keep_upload(backend, Upload(file.filename or "", file.file.read()))
    return get_upload(backend, token, field, region)


@router.get("/uploads/{upload}")
@needs("administrator")
def get_upload(
    backend: Shared,
    upload: str,
    field: Annotated[list[str] | None, Query(description=_CHOICE)] = None,
    region: str = "",
) -> UploadOut:
    """How an uploaded list is read with these fields."""
    file = kept_upload(backend, upload)
    listed = preview_list(actions.first_records, file, parse_choices(field or ()), region or None)
    return UploadOut(
        upload=upload,
        name=file.name,
        was_imported=actions.was_imported(backend, file),
        columns=[
            ColumnOut(heading=x.heading, field=x.field, basis=x.basis, example=x.example)
            for x in listed.columns
        ],
        records=[record.to_json() for record in listed.records[:SHOWN_RECORDS]],
        warnings=listed.warnings,
        problem=listed.problem or None,
    )


@router.post("/imports", status_code=202)
@needs("administrator")
def start_import(backend: Shared, user: CurrentUser, body: ImportRequest) -> JobOut:
    """Import an uploaded list. The server then deletes the file."""
    file = kept_upload(backend, body.upload)
    choices = checked_choices(actions.first_records, file, body.fields, body.region)
    ontology = body.chosen_ontology(backend)
    job = actions.start_import(
        backend, user, body.upload, choices, body.region, body, ontology, replace=body.replace
    )
    return shown_job(backend, job)
