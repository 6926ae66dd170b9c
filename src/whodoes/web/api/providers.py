"""Reading and correcting providers. The id of any record stands for its provider."""

from typing import Annotated, Any

from pydantic import Field

from whodoes.catalog.providers import read_provider
from whodoes.catalog.providers.provenance import Provenance, trace
from whodoes.web.access.guard import api_router, needs
from whodoes.web.api.shapes import ProviderOut, Shape
from whodoes.web.backend import Shared
from whodoes.web.inputs import MAX_ITEMS, Id, Ids, Name, Strict, Text

router = api_router("Providers")


class Traced(ProviderOut):
    provenance: Provenance
    """For each field, concept and record: its pages, dates and evidence."""


class Halves(Shape):
    kept: ProviderOut
    taken: ProviderOut


class Values(Strict):
    values: Annotated[list[Text], Field(max_length=MAX_ITEMS)]


class AddressIn(Strict):
    """What is left out stays as it is."""

    address: Text = ""
    locality: Name = ""
    region: Name = ""
    postcode: Name = ""
    country: Name = ""


class OfferIn(Strict):
    concept: Name
    """Its id or label."""
    offered: bool


class Note(Strict):
    note: Text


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
        return provider.to_json() | {"provenance": trace(connection, provider)}


@router.put("/providers/{provider_id}/fields/{field}", response_model=ProviderOut)
@needs("reviewer")
def correct_field(backend: Shared, provider_id: Id, field: Name, body: Values) -> Any:
    """Correct a field, whatever later crawls find. No value empties it."""
    return backend.editor.correct(provider_id, field, body.values).to_json()


@router.patch("/providers/{provider_id}/branches/{branch}", response_model=ProviderOut)
@needs("reviewer")
def correct_branch(backend: Shared, provider_id: Id, branch: int, body: AddressIn) -> Any:
    """Correct the address of a branch. They count from 0."""
    return backend.editor.move(provider_id, branch, body.model_dump(exclude_unset=True)).to_json()


@router.post("/providers/{provider_id}/concepts", response_model=ProviderOut)
@needs("reviewer")
def decide_provider(backend: Shared, provider_id: Id, body: OfferIn) -> Any:
    """Add, confirm or remove a service."""
    ontology = backend.ontology()
    provider = backend.editor.judge(provider_id, ontology, body.concept, offered=body.offered)
    return provider.to_json()


@router.put("/providers/{provider_id}/note", response_model=ProviderOut)
@needs("reviewer")
def set_note(backend: Shared, provider_id: Id, body: Note) -> Any:
    """Replace the note. An empty one removes it."""
    return backend.editor.note(provider_id, body.note).to_json()


@router.put("/providers/{provider_id}/shortlist", response_model=ProviderOut)
@needs("reviewer")
def set_shortlisted(backend: Shared, provider_id: Id, body: Shortlisting) -> Any:
    """Put a provider on the shortlist, or take it off."""
    return backend.editor.shortlist(provider_id, body.shortlisted).to_json()


@router.post("/providers/merge", response_model=ProviderOut)
@needs("reviewer")
def merge_providers(backend: Shared, body: Merge) -> Any:
    """Make several providers one, permanently."""
    return backend.editor.merge(body.provider_ids).to_json()


@router.post("/providers/split", response_model=Halves)
@needs("reviewer")
def split_provider(backend: Shared, body: Split) -> Any:
    """Take records out of their provider, to make another."""
    kept, taken = backend.editor.split(body.record_ids)
    return {"kept": kept.to_json(), "taken": taken.to_json()}
