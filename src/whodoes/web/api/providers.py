"""Reading and correcting providers. The id of any record stands for its provider."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

from whodoes.providers import read_provider
from whodoes.providers.provenance import Provenance, trace
from whodoes.web.access.guard import api_router, needs
from whodoes.web.api.shapes import Provider
from whodoes.web.backend import Shared
from whodoes.web.inputs import MAX_ITEMS, Id, Ids, Member, Name, Text

router = api_router("Providers")


class Traced(Provider):
    provenance: Provenance
    """For each field, concept and record: its pages, dates and evidence."""


class Address(BaseModel, extra="forbid"):
    """What is left out stays as it is."""

    address: Text = ""
    locality: Name = ""
    region: Name = ""
    postcode: Name = ""
    country: Name = ""


@router.get("/providers/{key}", response_model=Traced)
@needs("viewer")
def get_provider(backend: Shared, key: Id) -> Any:
    """A provider, with the source of all that is known about it."""
    with backend.catalog.reading() as connection:
        provider = read_provider(connection, key)
        return provider.to_json() | {"provenance": trace(connection, provider)}


@router.put("/providers/{key}/fields/{field}", response_model=Provider)
@needs("reviewer")
def put_field(
    backend: Shared,
    key: Id,
    field: Name,
    values: Annotated[list[Text], Field(max_length=MAX_ITEMS), Member],
) -> Any:
    """Correct a field, whatever later crawls find. No value empties it."""
    return backend.curator.correct(key, field, values).to_json()


@router.patch("/providers/{key}/branches/{branch}", response_model=Provider)
@needs("reviewer")
def patch_branch(backend: Shared, key: Id, branch: int, address: Address) -> Any:
    """Correct the address of a branch. They count from 0."""
    return backend.curator.move(key, branch, address.model_dump(exclude_unset=True)).to_json()


@router.post("/providers/{key}/concepts", response_model=Provider)
@needs("reviewer")
def judge_provider(
    backend: Shared, key: Id, concept: Annotated[Name, Member], offered: Annotated[bool, Member]
) -> Any:
    """Add, confirm or remove a service, named by id or label."""
    return backend.curator.judge(key, backend.ontology(), concept, offered=offered).to_json()


@router.put("/providers/{key}/note", response_model=Provider)
@needs("reviewer")
def put_note(backend: Shared, key: Id, note: Annotated[Text, Member]) -> Any:
    """Replace the note. An empty one removes it."""
    return backend.curator.note(key, note).to_json()


@router.put("/providers/{key}/shortlist", response_model=Provider)
@needs("reviewer")
def put_shortlist(backend: Shared, key: Id, shortlisted: Annotated[bool, Member]) -> Any:
    """Put a provider on the shortlist, or take it off."""
    return backend.curator.shortlist(key, shortlisted).to_json()


@router.post("/providers/merge", response_model=Provider)
@needs("reviewer")
def merge_providers(backend: Shared, providers: Annotated[Ids, Field(min_length=2), Member]) -> Any:
    """Make several providers one, for good."""
    return backend.curator.merge(providers).to_json()


@router.post("/providers/split", response_model=list[Provider])
@needs("reviewer")
def split_provider(backend: Shared, records: Annotated[Ids, Field(min_length=1), Member]) -> Any:
    """Take records out of their provider. The answer is what remains, then what was taken."""
    return [provider.to_json() for provider in backend.curator.split(records)]
