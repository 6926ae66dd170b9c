"""The history: who did what, and when. Each step can be undone, and so can an undo."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, insert, select, update

from whodoes.catalog.decisions import Verdict
from whodoes.catalog.schema import decisions, history
from whodoes.catalog.sql import Now, among
from whodoes.errors import Command, NotFoundError

UNDO = "undo"
"""The kind of a step whose subject is the id of the step that it undid."""


@dataclass(frozen=True, slots=True)
class Step:
    """One thing that a person did."""

    id: int
    made_at: float
    author: str | None
    """Free text. None for what was decided in a format 1 catalog."""
    kind: str
    subject: str
    """What it is about, such as a field's name. It never holds crawled or typed text."""
    record_id: int | None
    """A record of the provider that it is about."""
    before: Sequence[str]
    """The values that it replaced, as texts."""
    after: Sequence[str]
    detail: Mapping[str, Any]
    parent_id: int | None
    """The step that it is a part of, such as an uploaded sheet."""
    undone_by: int | None


@dataclass(slots=True)
class HistoryWriter:
    """Adds one author's steps and their decisions, within a transaction."""

    connection: Connection
    author: str | None
    parent_id: int | None = None
    detail: Mapping[str, Any] = field(default_factory=dict)
    """Added to the detail of each step."""
    added: list[int] = field(default_factory=list)
    """The ids of the steps so far."""

    def step(
        self,
        kind: str,
        subject: str = "",
        *,
        record_id: int | None = None,
        before: Sequence[str] = (),
        after: Sequence[str] = (),
        **detail: Any,
    ) -> int:
        """Add a step, and return its id. `detail` must be ready for JSON."""
        row = insert(history).values(
            made_at=Now(),
            author=self.author,
            kind=kind,
            subject=subject,
            record_id=record_id,
            before=list(before) or None,
            after=list(after) or None,
            detail={**self.detail, **detail} or None,
            parent_id=self.parent_id,
        )
        self.added.append(self.connection.execute(row.returning(history.c.id)).scalar_one())
        return self.added[-1]

    def decide(
        self,
        record_ids: Collection[int],
        verdict: Verdict,
        subject: str = "",
        value: Any = None,
        *,
        local: bool = False,
    ) -> None:
        """Log what the latest step says of these records."""
        said = {"verdict": verdict, "subject": subject, "value": value, "local": local}
        row = insert(decisions).values(made_at=Now(), step_id=self.added[-1], **said)
        self.connection.execute(row, [{"record_id": key} for key in sorted(record_ids)])


def read_step(connection: Connection, step_id: int) -> Step:
    if not 0 < step_id < 2**63 or not (found := steps_where(connection, history.c.id == step_id)):
        raise NotFoundError("There is no step %s. See %s.", step_id, Command("history"))
    return found[0]


def steps_where(
    connection: Connection,
    condition: ColumnElement[bool],
    limit: int | None = None,
    offset: int = 0,
) -> list[Step]:
    """Return steps, the latest first."""
    query = select(history).where(condition).order_by(history.c.id.desc())
    steps = []
    for row in connection.execute(query.limit(limit).offset(offset)):
        values: dict[str, Any] = {
            "before": row.before or (),
            "after": row.after or (),
            "detail": row.detail or {},
        }
        steps.append(Step(**row._asdict() | values))
    return steps


def count_steps(connection: Connection, condition: ColumnElement[bool]) -> int:
    return connection.execute(select(func.count(history.c.id)).where(condition)).scalar_one()


def is_about(connection: Connection, record_ids: Collection[int]) -> ColumnElement[bool]:
    """Return a condition on `history`: it decided about one of these records, or undid that."""
    found = set(
        connection.scalars(
            select(decisions.c.step_id).where(among(decisions.c.record_id, record_ids))
        )
    )
    undos = steps_where(connection, history.c.kind == UNDO) if found else []
    parents = select(history.c.parent_id).where(among(history.c.id, found))
    wholes = set(connection.scalars(parents))
    for step in reversed(undos):
        if int(step.subject) in found or int(step.subject) in wholes:
            found.add(step.id)
    return among(history.c.id, found)


def set_undone(connection: Connection, step_id: int, by: int | None) -> None:
    """Take a step's decisions out of force, or with None put them back."""
    connection.execute(update(history).where(history.c.id == step_id).values(undone_by=by))
    its = decisions.c.step_id == step_id
    connection.execute(update(decisions).where(its).values(undone=by is not None))


def blank_history(connection: Connection, record_ids: Collection[int]) -> None:
    """Remove the values, which may be personal, from the log about records that are deleted."""
    theirs = among(decisions.c.record_id, record_ids)
    connection.execute(update(decisions).where(theirs).values(value=None))
    steps = history.c.id.in_(select(decisions.c.step_id).where(theirs))
    connection.execute(update(history).where(steps).values(before=None, after=None, detail=None))
