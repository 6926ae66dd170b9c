"""Reading and correcting providers. The id of any record stands for its provider."""

from typing import Annotated, Any

from pydantic import Field

from whodoes.catalog.providers import read_provider
from whodoes.catalog.providers.provenance import Provenance, trace
from whodoes.review.history import last_step
from whodoes.web.access.guard import CurrentUser, api_router, needs
from whodoes.web.actions.review import Seen
from whodoes.web.api.shapes import ProviderOut, Shape
from whodoes.web.backend import Shared
from whodoes.web.inputs import Id, Ids, Name, Strict, Text, Texts

router = api_router("Providers")


class Traced(ProviderOut):
    provenance: Provenance
    """For each field, concept and record: its pages, dates and evidence."""
    last_step: int
    """The catalog's latest step. Give it as `seen` with a decision, to be told of a conflict."""


class Halves(Shape):
    kept: ProviderOut
    taken: ProviderOut


class Values(Strict):
    values: Texts
    replacing: Text | None = None
    """The one value that these replace. Without it, they replace all."""
    branch: Text | None = None
    """For an address or phones, the address of the branch that is meant, or words of that."""
    was: Texts | None = None
    """The values that you saw. If they have changed since, the answer is 409."""


class BranchIn(Strict):
    """What is left out stays as it is."""

    address: Text = ""
    locality: Name = ""
    region: Name = ""
    postcode: Name = ""
    country: Name = ""
    phones: Texts | None = None


class BranchEdit(BranchIn):
    was: BranchIn | None = None
    """What you saw. Its address then names the branch. If it has changed, the answer is 409."""


class OfferIn(Strict):
    concept: Name
    """Its id or label."""
    offered: bool
    seen: Seen = None


class Note(Strict):
    note: Text
    was: Text | None = None
    """The note that you saw, or "". If it has changed since, the answer is 409."""


class Shortlisting(Strict):
    shortlisted: bool


class Merge(Strict):
    provider_ids: Annotated[Ids, Field(min_length=2)]


class Split(Strict):
    record_ids: Annotated[Ids, Field(min_length=1)]


@router.get("/providers/{provider_id}", response_model=Traced)
@needs("viewer")
def get_provider(backend: Shared, provider_id: Id) -> Any:
    """A provider, with the source of all that is known about it."""
    with backend.catalog.reading() as connection:
        provider = read_provider(connection, provider_id)
        about = {"provenance": trace(connection, provider), "last_step": last_step(connection)}
    return provider.to_json() | about


@router.put("/providers/{provider_id}/fields/{field}", response_model=ProviderOut)
@needs("reviewer")
def correct_field(
    backend: Shared, user: CurrentUser, provider_id: Id, field: Name, body: Values
) -> Any:
    """Correct a field, whatever later crawls find. No value empties it."""
    named = {"branch": body.branch, "replacing": body.replacing}
    editor = backend.editor(user)
    return editor.correct(provider_id, field, body.values, **named, was=body.was).to_json()


@router.patch("/providers/{provider_id}/branches/{branch}", response_model=ProviderOut)
@needs("reviewer")
def correct_branch(
    backend: Shared, user: CurrentUser, provider_id: Id, branch: int, body: BranchEdit
) -> Any:
    """Correct the address or the phones of a branch. They count from 0."""
    address = body.model_dump(exclude_unset=True, exclude={"phones", "was"})
    was = body.was.model_dump(exclude_unset=True, exclude={"phones"}) if body.was else None
    was_phones = body.was.phones if body.was else None
    provider = backend.editor(user).correct_branch(
        provider_id, branch, address, body.phones, was=was, was_phones=was_phones
    )
    return provider.to_json()


@router.post("/providers/{provider_id}/concepts", response_model=ProviderOut)
@needs("reviewer")
def decide_provider(backend: Shared, user: CurrentUser, provider_id: Id, body: OfferIn) -> Any:
    """Add, confirm or remove a service. The other decisions are made through any of its records."""
    editor = backend.editor(user)
    decide = editor.add_services if body.offered else editor.remove_services
    return decide(provider_id, [body.concept], seen=body.seen).to_json()


@router.put("/providers/{provider_id}/note", response_model=ProviderOut)
@needs("reviewer")
def set_note(backend: Shared, user: CurrentUser, provider_id: Id, body: Note) -> Any:
    """Replace the note. An empty one removes it."""
    return backend.editor(user).note(provider_id, body.note, was=body.was).to_json()


@router.put("/providers/{provider_id}/shortlist", response_model=ProviderOut)
@needs("reviewer")
def set_shortlisted(backend: Shared, user: CurrentUser, provider_id: Id, body: Shortlisting) -> Any:
    """Put a provider on the shortlist, or take it off."""
    return backend.editor(user).shortlist(provider_id, body.shortlisted).to_json()


@router.post("/providers/merge", response_model=ProviderOut)
@needs("reviewer")
def merge_providers(backend: Shared, user: CurrentUser, body: Merge) -> Any:
    """Make several providers one, permanently."""
    return backend.editor(user).merge(body.provider_ids).to_json()


@router.post("/providers/split", response_model=Halves)
@needs("reviewer")
def split_provider(backend: Shared, user: CurrentUser, body: Split) -> Any:
    """Take records out of their provider, to make another."""
    kept, taken = backend.editor(user).split(body.record_ids)
    return {"kept": kept.to_json(), "taken": taken.to_json()}
