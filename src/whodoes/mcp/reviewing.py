"""The tools that decide about providers. Each decision is a step in the assistant's name."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field

from whodoes.catalog.providers import Provider
from whodoes.errors import UsageError
from whodoes.mcp.answers import answer
from whodoes.mcp.reading import Answer, in_brief, step_of
from whodoes.mcp.session import Session
from whodoes.pipeline.provider_editor import ProviderEditor
from whodoes.review.corrections import CORRECTABLE
from whodoes.review.history import read_event
from whodoes.web.inputs import MAX_ITEMS, Id, Ids, Name, Text, Texts

Seen = Annotated[
    Annotated[int, Field(ge=0, lt=2**53)] | None,
    Field(description="The latest_step that you read. A newer decision is then not overwritten."),
]


def review_services(
    session: Session,
    id: Id,  # noqa: A002
    action: Annotated[
        Literal["add", "remove", "only", "main"],
        Field(description='"only" with no concepts says that nothing fits. "main" takes one.'),
    ],
    concepts: Annotated[list[Name], Field(max_length=MAX_ITEMS, description="Ids or labels.")],
    seen: Seen = None,
) -> Answer:
    """Add or remove a provider's services, keep only some, or name its main activity."""
    if action == "main":
        if len(concepts) != 1:
            raise UsageError("A provider has one main activity. Give one concept.")
        return _decided(session, lambda editor: editor.set_main(id, concepts[0], seen=seen))
    decide = {
        "add": ProviderEditor.add_services,
        "remove": ProviderEditor.remove_services,
        "only": ProviderEditor.keep_only,
    }[action]
    return _decided(session, lambda editor: decide(editor, id, concepts, seen=seen))


def correct_field(
    session: Session,
    id: Id,  # noqa: A002
    field: Annotated[Name, Field(description=f"One of: {', '.join(CORRECTABLE)}.")],
    values: Annotated[Texts, Field(description="All its values. None at all empties it.")],
    replacing: Annotated[Text | None, Field(description="The one value to replace.")] = None,
    branch: Annotated[Name | None, Field(description="Words of a branch's address.")] = None,
    was: Annotated[
        Texts | None, Field(description="The values that you read. Newer ones are then kept.")
    ] = None,
) -> Answer:
    """Correct a field of a provider. Later crawls do not overwrite it."""
    return _decided(
        session,
        lambda editor: editor.correct(
            id, field, values, branch=branch, replacing=replacing, was=was
        ),
    )


def set_business(session: Session, id: Id, is_business: bool, seen: Seen = None) -> Answer:  # noqa: A002
    """Say whether a provider is a real business. One that is not is left out of searches."""
    return _decided(session, lambda editor: editor.set_business(id, is_business, seen=seen))


def set_note(
    session: Session,
    id: Id,  # noqa: A002
    text: Text,
    was: Annotated[Text, Field(description="The note that it has now, if any.")] = "",
) -> Answer:
    """Replace the note on a provider."""
    return _decided(session, lambda editor: editor.note(id, text, was=was))


def set_shortlisted(session: Session, id: Id, shortlisted: bool) -> Answer:  # noqa: A002
    """Put a provider on the user's shortlist, or take it off."""
    return _decided(session, lambda editor: editor.shortlist(id, shortlisted))


def merge_providers(session: Session, ids: Ids) -> Answer:
    """Say that several providers are one business."""
    return _decided(session, lambda editor: editor.merge(ids))


def split_provider(session: Session, record_ids: Ids) -> Answer:
    """Take records out of their provider, as another business. Return that one."""
    return _decided(session, lambda editor: editor.split(record_ids)[-1])


def undo_step(session: Session, step: Id) -> Answer:
    """Undo one of your own decisions. Later ones stay in force."""
    with session.catalog.reading() as connection:
        if read_event(connection, step).author != session.author:
            raise UsageError(f"Step {step} is someone else's. Ask the user to undo it.")
    editor = ProviderEditor(session.catalog, session.author)
    return answer({"undone": step_of(editor.undo(step))}, steps=editor.steps)


def _decided(session: Session, decide: Callable[[ProviderEditor], Provider]) -> Answer:
    editor = ProviderEditor(session.catalog, session.author, session.ontology())
    provider = decide(editor)
    return answer({"provider": in_brief(provider)}, steps=editor.steps)


TOOLS = (
    *(review_services, correct_field, set_business, set_note, set_shortlisted),
    *(merge_providers, split_provider, undo_step),
)
