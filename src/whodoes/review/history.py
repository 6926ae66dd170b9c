"""The history as people read it: each step in words, with its provider."""

import getpass
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, func, select

from whodoes.catalog.decisions import OWNER
from whodoes.catalog.history import UNDO, Step, count_steps, is_about, read_step, steps_where
from whodoes.catalog.providers.edits import members_of, provider_of
from whodoes.catalog.schema import history, records, sites
from whodoes.catalog.sql import among
from whodoes.errors import UsageError

MAX_AUTHOR = 200

SUMMARIES = {
    "accept": "Added or confirmed a service",
    "reject": "Removed a service",
    "only": "Said that it has only these services",
    "main": "Set the main activity",
    "confirm": "Said that it is a business",
    "deny": "Said that it is not a business",
    "merge": "Merged providers",
    "split": "Split the provider",
    "note": "Changed the note",
    "sheet": "Uploaded a sheet",
}
"""By the kind of a step, where the kind says it all."""


@dataclass(frozen=True, slots=True)
class Event:
    """One step of a catalog's history."""

    id: int
    made_at: float
    author: str | None
    """None for what was decided before the catalog kept a history."""
    kind: str
    summary: str
    before: Sequence[str]
    """The values that it replaced."""
    after: Sequence[str]
    provider_id: int | None
    name: str | None
    """Of the business, as it is now."""
    parent_id: int | None
    """The step that it is a part of, such as an uploaded sheet."""
    parts: int
    """How many steps are a part of it."""
    undone_by: int | None


def author_named(author: str | None) -> str:
    """Return the name to record in the history: by default, that of the system's user."""
    if not (name := " ".join((author or "").split())):
        try:
            return getpass.getuser()
        except (KeyError, OSError):  # a container may run under an id with no name
            return "unknown"
    if len(name) > MAX_AUTHOR or not name.isprintable():
        raise UsageError(f"An author's name is plain text of at most {MAX_AUTHOR} characters.")
    return name


def read_history(
    connection: Connection,
    any_id: int | None = None,
    *,
    parent_id: int | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> tuple[list[Event], int]:
    """Return a provider's steps, a step's parts, or else the whole catalog's, and their number.

    The latest comes first. The whole catalog's history has a sheet as one step.
    """
    chosen: ColumnElement[bool] = history.c.parent_id == parent_id
    if parent_id is not None:
        read_step(connection, parent_id)
    if any_id is not None:
        about = is_about(connection, members_of(connection, provider_of(connection, any_id)))
        chosen = about if parent_id is None else about & chosen
    steps = steps_where(connection, chosen, limit, offset)
    return _events(connection, steps), count_steps(connection, chosen)


def read_event(connection: Connection, step_id: int) -> Event:
    return _events(connection, [read_step(connection, step_id)])[0]


def last_step(connection: Connection) -> int:
    """Return the id of the catalog's latest step, or 0."""
    return connection.scalar(select(func.max(history.c.id))) or 0


def _events(connection: Connection, steps: Sequence[Step]) -> list[Event]:
    parents = select(history.c.parent_id).where(among(history.c.parent_id, [s.id for s in steps]))
    parts = Counter(connection.scalars(parents))
    undone = among(history.c.id, [int(step.subject) for step in steps if step.kind == UNDO])
    targets = {str(step.id): step for step in steps_where(connection, undone)}
    about = {step.record_id or 0 for step in (*steps, *targets.values())}
    named = select(records.c.id, OWNER.label("owner"), records.c.name)
    named = named.where(among(records.c.id, about))
    businesses = {row.id: (row.owner, row.name) for row in connection.execute(named)}
    site_ids = [int(step.subject) for step in (*steps, *targets.values()) if step.kind == "site"]
    its_sites = select(*sites.c["id", "name"]).where(among(sites.c.id, site_ids))
    site_names: dict[int, str] = dict(connection.execute(its_sites).all())
    return [
        Event(
            step.id,
            step.made_at,
            step.author,
            step.kind,
            _summary(step, site_names, targets, businesses),
            step.before,
            step.after,
            *businesses.get(step.record_id or 0, (None, None)),
            step.parent_id,
            parts[step.id],
            step.undone_by,
        )
        for step in steps
    ]


def _summary(
    step: Step,
    site_names: Mapping[int, str],
    targets: Mapping[str, Step],
    record_ids: Container[int],
) -> str:
    if step.kind == UNDO:
        target = targets.get(step.subject)
        what = f" ({_summary(target, site_names, {}, record_ids)})" if target else ""
        return f"Undid step {step.subject}{what}"
    if step.kind == "edit":
        verb = "Confirmed" if step.detail.get("is_same") else "Corrected"
        at = f" at {'; '.join(step.detail['branches'])}" if step.detail.get("branches") else ""
        return f"{verb} the {step.subject.replace('_', ' ')}{at}"
    if step.kind == "only" and not step.after:
        # A forgotten business's steps have lost their values.
        is_known = step.record_id in record_ids
        return "Said that nothing fits" if is_known else "Said which services it has"
    if step.kind == "shortlist":
        return "Put it on the shortlist" if step.subject == "yes" else "Took it off the shortlist"
    if step.kind == "site":
        return f"Said what {site_names.get(int(step.subject), 'a forgotten site')} is"
    if step.kind == "learning":
        return f"Learned from {step.subject} decision{'s' * (step.subject != '1')}"
    if step.kind == "learned":
        return f"{step.subject.capitalize()} learned descriptions"
    return SUMMARIES.get(step.kind, step.kind.capitalize())
