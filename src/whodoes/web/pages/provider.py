"""A provider's page: its fields with their sources, and the forms that edit them."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from fastapi import Form, Query, Request, Response
from starlette.datastructures import FormData

from whodoes.catalog.decisions import read_decisions
from whodoes.catalog.providers import Provider, read_provider
from whodoes.catalog.providers.provenance import MAX_RECORDS, Provenance, trace
from whodoes.errors import ConflictError, UsageError
from whodoes.model import ADDRESS_PARTS, FIELDS, FieldSpec
from whodoes.review.corrections import CORRECTABLE, branch_seen
from whodoes.review.decisions import said_of
from whodoes.review.history import last_step, read_history
from whodoes.search import Filters
from whodoes.web.access.guard import CurrentUser, needs, page_router
from whodoes.web.access.users import User
from whodoes.web.actions.review import Seen
from whodoes.web.backend import Backend, Shared
from whodoes.web.concepts import leaf_choices, lineage
from whodoes.web.failures import status_of
from whodoes.web.formats import counted
from whodoes.web.forms import Posted
from whodoes.web.inputs import MAX_ITEMS, MAX_TEXT, Id, Ids, Name, Text
from whodoes.web.rendering import changed_url, redirect, render
from whodoes.web.wording import explained

router = page_router()

FormText = Annotated[Text, Form()]
FormName = Annotated[Name, Form()]
FormFlag = Annotated[bool, Form()]

_CANDIDATES, _STEPS = 10, 8
_DECIDED = {
    "add": "Service confirmed.",
    "remove": "Service removed.",
    "only": "It has this service and no other.",
    "main": "Main activity set.",
    "none": "Nothing fits. It stays out of the list.",
    "confirm": "It counts as a business.",
    "deny": "It no longer counts as a business.",
}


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
    request: Request, backend: Shared, user: CurrentUser, form: Posted, provider_id: Id, field: Name
) -> Response:
    typed, was = _text(form, "value") or "", _texts(form, "was")
    try:
        provider = backend.editor(user).correct(provider_id, field, _lines(typed), was=was)
    except UsageError as error:
        # After a conflict the form names the newer value, so that saving it again replaces that.
        kept = {} if isinstance(error, ConflictError) or was is None else {"was": was}
        return _refused(request, backend, provider_id, error, field, value=typed, **kept)
    return _done(request, provider, "Corrected. Later crawls will not change it.", field)


@router.post("/providers/{provider_id}/branches/{branch}")
@needs("reviewer")
def correct_branch(
    request: Request, backend: Shared, user: CurrentUser, form: Posted, provider_id: Id, branch: int
) -> Response:
    names = ("address", *ADDRESS_PARTS, "phones")
    typed = {name: text for name in names if (text := _text(form, name)) is not None}
    was = {name: text for name in names if (text := _text(form, f"was_{name}")) is not None}
    try:
        address, seen = (
            {name: " ".join(_lines(text)) for name, text in each.items() if name != "phones"}
            for each in (typed, was)
        )
        phones, was_phones = (_lines(x["phones"]) if "phones" in x else None for x in (typed, was))
        provider = backend.editor(user).correct_branch(
            provider_id, branch, address, phones, was=seen or None, was_phones=was_phones
        )
    except ConflictError as error:
        provider = _read(backend, provider_id)
        with backend.catalog.reading() as connection:
            now = branch_seen(connection, provider, was.get("address", ""))
        changed = {name: text for name, text in typed.items() if text != was.get(name)}
        edit = f"branch-{provider.branches.index(now)}" if now else ""
        return _refused(request, backend, provider_id, error, edit, **changed)
    except UsageError as error:
        kept = typed | {f"was_{name}": text for name, text in was.items()}
        return _refused(request, backend, provider_id, error, f"branch-{branch}", **kept)
    return _done(request, provider, "Corrected. Later crawls will not change it.", "branches")


@router.post("/providers/{provider_id}/concepts")
@needs("reviewer")
def judge_concept(
    request: Request,
    backend: Shared,
    user: CurrentUser,
    provider_id: Id,
    concept: FormName = "",
    offered: FormFlag = True,
    verdict: Annotated[Literal["only", "main", "none", "confirm", "deny"] | None, Form()] = None,
    seen: Annotated[Seen, Form()] = None,
) -> Response:
    editor = backend.editor(user)
    try:
        match verdict:
            case "confirm" | "deny":
                provider = editor.set_business(provider_id, verdict == "confirm", seen=seen)
            case "only" | "none":
                provider = editor.keep_only(provider_id, [concept] * (verdict == "only"), seen=seen)
            case "main":
                provider = editor.set_main(provider_id, concept, seen=seen)
            case None:
                decide = editor.add_services if offered else editor.remove_services
                provider = decide(provider_id, [concept], seen=seen)
    except UsageError as error:
        typed = "" if isinstance(error, ConflictError) else concept
        return _refused(request, backend, provider_id, error, "concept", concept=typed)
    return _done(request, provider, _DECIDED[verdict or ("add" if offered else "remove")])


@router.post("/providers/{provider_id}/note")
@needs("reviewer")
def write_note(
    request: Request, backend: Shared, user: CurrentUser, form: Posted, provider_id: Id
) -> Response:
    if refusal := _save_note(request, backend, user, form, provider_id):
        return refusal
    provider = _read(backend, provider_id)
    return _done(request, provider, "Note saved." if provider.note else "Note removed.")


@router.post("/providers/{provider_id}/shortlist")
@needs("reviewer")
def shortlist(
    request: Request,
    backend: Shared,
    user: CurrentUser,
    form: Posted,
    provider_id: Id,
    shortlisted: FormFlag = True,
    back: FormText = "",
) -> Response:
    """On the provider's page, the button sends the form of the note, and saves that too."""
    provider = backend.editor(user).shortlist(provider_id, shortlisted)
    notice = f"{provider.name} is {'on' if shortlisted else 'off'} the shortlist."
    if (note := _text(form, "note")) is not None and note != _text(form, "was"):
        if refusal := _save_note(request, backend, user, form, provider_id):
            return refusal
        notice += " Note saved."
    return redirect(request, back or f"/providers/{provider.id}", notice)


def _save_note(
    request: Request, backend: Backend, user: User, form: FormData, provider_id: int
) -> Response | None:
    """Return the page that says why, if the note is refused."""
    note, was = _text(form, "note") or "", _text(form, "was")
    try:
        if len(note) > MAX_TEXT:
            raise UsageError(f"A note holds at most {MAX_TEXT:,} characters. Shorten it.")
        if note != was:
            backend.editor(user).note(provider_id, note, was=was)
    except UsageError as error:
        kept = {} if isinstance(error, ConflictError) or was is None else {"was": was}
        return _refused(request, backend, provider_id, error, "note", note=note, **kept)
    return None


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
    request: Request,
    backend: Shared,
    user: CurrentUser,
    provider_id: Id,
    other: Annotated[Id, Form()],
) -> Response:
    provider = backend.editor(user).merge([provider_id, other])
    records = counted(len(provider.entries), "record")
    return _done(request, provider, f"Merged. {provider.name} now has {records}.")


@router.post("/providers/{provider_id}/split")
@needs("reviewer")
def split(
    request: Request,
    backend: Shared,
    user: CurrentUser,
    provider_id: Id,
    record: Annotated[Ids | None, Form()] = None,
) -> Response:
    provider = _read(backend, provider_id)
    if not record or not set(record) < {entry.id for entry in provider.entries}:
        error = UsageError("Tick the records of the other business, and leave at least one.")
        return _show(request, backend, provider, error=error)
    _, taken = backend.editor(user).split(record)
    return _done(request, taken, f"Split. This is what was taken out of {provider.name}.")


def _read(backend: Backend, provider_id: int) -> Provider:
    with backend.catalog.reading() as connection:
        return read_provider(connection, provider_id)


def _texts(form: FormData, name: str) -> list[str] | None:
    """Return None for a field that the form lacks, which is not the same as an empty one."""
    texts = [value for value in form.getlist(name) if isinstance(value, str)]
    # A browser counts a line break as one character, and sends two.
    return [text.replace("\r\n", "\n") for text in texts] or None


def _text(form: FormData, name: str) -> str | None:
    return texts[0] if (texts := _texts(form, name)) else None


def _lines(text: str) -> list[str]:
    lines = text.splitlines()
    if len(lines) > MAX_ITEMS or any(len(line) > MAX_TEXT for line in lines):
        raise UsageError(f"A field holds at most {MAX_ITEMS} lines of {MAX_TEXT:,} characters.")
    return lines


def _refused(
    request: Request, backend: Backend, provider_id: int, error: UsageError, edit: str, **typed: Any
) -> Response:
    return _show(request, backend, _read(backend, provider_id), edit, typed, error)


def _show(
    request: Request,
    backend: Backend,
    provider: Provider,
    edit: str = "",
    typed: Mapping[str, Any] | None = None,
    error: UsageError | None = None,
) -> Response:
    """`edit` names the form that is open, and `typed` what it held when it was refused."""
    with backend.catalog.reading() as connection:
        # Read again with the history, so that `seen` is not newer than what the page shows.
        provider = read_provider(connection, provider.id)
        provenance, seen = trace(connection, provider), last_step(connection)
        events, steps = read_history(connection, provider.id, limit=_STEPS)
        decided = read_decisions(connection, [entry.id for entry in provider.entries]).values()
        said = said_of(connection, provider)
    forms = {"concept", "note", *(f"branch-{n}" for n in range(max(1, len(provider.branches))))}
    is_in_form = edit in forms or edit in (
        s.name for s in CORRECTABLE.values() if s.kind != "address"
    )
    ontology, may_edit = backend.ontology(), request.state.user.may("reviewer")
    return render(
        request,
        "provider.html",
        status_of(error) if error else 200,
        provider=provider,
        provenance=provenance,
        sections=_sections(provenance, may_edit),
        most=MAX_RECORDS,
        above={service.id: lineage(ontology, service.id) for service in provenance.concepts},
        choices=leaf_choices(ontology) if may_edit else [],
        may_edit=may_edit,
        edit=edit if may_edit else "",
        typed=typed or {},
        error=None if is_in_form else error,
        fault=explained(error) if error and is_in_form else "",
        is_conflict=isinstance(error, ConflictError),
        seen=seen,
        said=said,
        is_denied=len(decided) == len(provider.entries)
        and all(each.is_business is False for each in decided),
        events=events,
        steps=steps,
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
