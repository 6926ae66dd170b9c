"""A provider's page: its fields with their sources, and the forms that edit them."""

from collections import defaultdict
from typing import Annotated

from fastapi import Form, Query, Request, Response

from whodoes.catalog.providers import Provider, read_provider
from whodoes.catalog.providers.provenance import MAX_RECORDS, Provenance, trace
from whodoes.errors import UsageError
from whodoes.model import FIELDS, FieldSpec
from whodoes.search import Filters
from whodoes.web.access.guard import needs, page_router
from whodoes.web.backend import Backend, Shared
from whodoes.web.concepts import leaf_choices, lineage
from whodoes.web.formats import counted
from whodoes.web.inputs import MAX_ITEMS, MAX_TEXT, Id, Ids, Name, Text
from whodoes.web.rendering import changed_url, redirect, render

router = page_router()

FormText = Annotated[Text, Form()]
FormLines = Annotated[str, Form()]
"""Several lines, whose length the route checks."""
FormName = Annotated[Name, Form()]
FormFlag = Annotated[bool, Form()]

_CANDIDATES = 10


@router.get("/providers/{provider_id}")
@needs("viewer")
def provider_page(request: Request, backend: Shared, provider_id: Id, edit: Name = "") -> Response:
    provider = _read(backend, provider_id)
    if provider.id != provider_id:  # a record's id, or one that was merged away
        return redirect(request, changed_url(request, f"/providers/{provider.id}"))
    return _show(request, backend, provider, edit)


@router.post("/providers/{provider_id}/fields/{field}")
@needs("reviewer")
def correct_field(
    request: Request, backend: Shared, provider_id: Id, field: Name, value: FormLines = ""
) -> Response:
    try:
        lines = value.splitlines()
        if len(lines) > MAX_ITEMS or any(len(line) > MAX_TEXT for line in lines):
            raise UsageError(f"A field holds at most {MAX_ITEMS} lines of {MAX_TEXT:,} characters.")
        provider = backend.editor.correct(provider_id, field, lines)
    except UsageError as error:
        return _show(request, backend, _read(backend, provider_id), field, value, error)
    return _done(request, provider, "Corrected. Later crawls will not change it.", field)


@router.post("/providers/{provider_id}/branches/{branch}")
@needs("reviewer")
def correct_address(
    request: Request,
    backend: Shared,
    provider_id: Id,
    branch: int,
    address: FormText = "",
    locality: FormName = "",
    region: FormName = "",
    postcode: FormName = "",
    country: FormName = "",
) -> Response:
    parts = {"locality": locality, "region": region, "postcode": postcode, "country": country}
    provider = backend.editor.move(provider_id, branch, {"address": address, **parts})
    return _done(request, provider, "Corrected. Later crawls will not change it.", "branches")


@router.post("/providers/{provider_id}/concepts")
@needs("reviewer")
def judge_concept(
    request: Request,
    backend: Shared,
    provider_id: Id,
    concept: FormName = "",
    offered: FormFlag = True,
) -> Response:
    try:
        provider = backend.editor.judge(provider_id, backend.ontology(), concept, offered=offered)
    except UsageError as error:
        return _show(request, backend, _read(backend, provider_id), "concept", concept, error)
    return _done(request, provider, "Service confirmed." if offered else "Service removed.")


@router.post("/providers/{provider_id}/note")
@needs("reviewer")
def write_note(
    request: Request, backend: Shared, provider_id: Id, note: FormLines = ""
) -> Response:
    note = note.replace("\r\n", "\n")  # a browser counts one character, and sends two
    if len(note) > MAX_TEXT:
        raise UsageError(f"A note holds at most {MAX_TEXT:,} characters. Go back and shorten it.")
    provider = backend.editor.note(provider_id, note)
    return _done(request, provider, "Note saved." if provider.note else "Note removed.")


@router.post("/providers/{provider_id}/shortlist")
@needs("reviewer")
def shortlist(
    request: Request,
    backend: Shared,
    provider_id: Id,
    shortlisted: FormFlag = True,
    back: FormText = "",
) -> Response:
    provider = backend.editor.shortlist(provider_id, shortlisted)
    notice = f"{provider.name} is {'on' if shortlisted else 'off'} the shortlist."
    return redirect(request, back or f"/providers/{provider.id}", notice)


@router.get("/providers/{provider_id}/merge")
@needs("reviewer")
def merge_form(
    request: Request, backend: Shared, provider_id: Id, q: Annotated[Text, Query()] = ""
) -> Response:
    provider = _read(backend, provider_id)
    q = q.strip() or provider.name
    hits = backend.searcher.providers(
        q, Filters(include_unmatched=True), limit=_CANDIDATES + 1
    ).hits
    others = [hit.found for hit in hits if hit.found.id != provider.id][:_CANDIDATES]
    return render(request, "merge.html", provider=provider, q=q, others=others)


@router.post("/providers/{provider_id}/merge")
@needs("reviewer")
def merge(
    request: Request, backend: Shared, provider_id: Id, other: Annotated[Id, Form()]
) -> Response:
    provider = backend.editor.merge([provider_id, other])
    records = counted(len(provider.entries), "record")
    return _done(request, provider, f"Merged. {provider.name} now has {records}.")


@router.post("/providers/{provider_id}/split")
@needs("reviewer")
def split(
    request: Request, backend: Shared, provider_id: Id, record: Annotated[Ids | None, Form()] = None
) -> Response:
    provider = _read(backend, provider_id)
    if not record or not set(record) < {entry.id for entry in provider.entries}:
        error = UsageError("Tick the records of the other business, and leave at least one.")
        return _show(request, backend, provider, error=error)
    _, taken = backend.editor.split(record)
    return _done(request, taken, f"Split. This is what was taken out of {provider.name}.")


def _read(backend: Backend, provider_id: int) -> Provider:
    with backend.catalog.reading() as connection:
        return read_provider(connection, provider_id)


def _show(
    request: Request,
    backend: Backend,
    provider: Provider,
    edit: str = "",
    typed: str | None = None,
    error: UsageError | None = None,
) -> Response:
    """`edit` names the form that is open, and `typed` what it held when it was refused."""
    with backend.catalog.reading() as connection:
        provenance = trace(connection, provider)
    ontology, may_edit = backend.ontology(), request.state.user.may("reviewer")
    return render(
        request,
        "provider.html",
        400 if error else 200,
        provider=provider,
        provenance=provenance,
        sections=_sections(provenance, may_edit),
        most=MAX_RECORDS,
        above={service.id: lineage(ontology, service.id) for service in provenance.concepts},
        choices=leaf_choices(ontology) if may_edit else [],
        may_edit=may_edit,
        edit=edit if may_edit else "",
        typed=typed,
        error=error,
    )


def _sections(provenance: Provenance, may_edit: bool) -> dict[str, list[FieldSpec]]:
    """Return the fields that each section shows: those with a value, or that the user may fill."""
    sections: dict[str, list[FieldSpec]] = defaultdict(list)
    for name, spec in FIELDS.items():
        if not spec.section or spec.kind == "address":  # each branch shows its own
            continue
        if provenance.fields[name] or (may_edit and spec.correctable):
            sections[spec.section].append(spec)
    return sections


def _done(request: Request, provider: Provider, notice: str, part: str = "") -> Response:
    return redirect(request, f"/providers/{provider.id}" + f"#{part}" * bool(part), notice)
