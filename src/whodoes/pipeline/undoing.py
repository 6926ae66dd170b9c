"""Undoing a step of the history, with its parts. Later steps stay in force."""

from collections.abc import Callable

from sqlalchemy import Connection, select, update

from whodoes.catalog.decisions import ON_CONCEPTS, ON_FIELDS
from whodoes.catalog.history import UNDO, HistoryWriter, Step, read_step, set_undone, steps_where
from whodoes.catalog.providers.edits import follow_decisions
from whodoes.catalog.providers.stage import regroup
from whodoes.catalog.records import rebuild_records
from whodoes.catalog.schema import (
    decisions,
    history,
    learned_descriptions,
    overruled_records,
    records,
    sites,
)
from whodoes.catalog.sql import among
from whodoes.errors import UsageError
from whodoes.pipeline.judging import store_kind
from whodoes.review.learned import drop_unjudged
from whodoes.review.rounds import LEARNING, add_pending

Effect = Callable[[Connection, Step, bool], None]
"""Brings the catalog in line once a step has been undone (False) or put back in force (True)."""


def undo(log: HistoryWriter, step_id: int) -> int:
    """Return the id of the step that records this. To undo that one puts the first back."""
    step = read_step(log.connection, step_id)
    if step.undone_by:
        raise UsageError(
            f"Step {step.id} has been undone already. To bring it back, undo step {step.undone_by}."
        )
    undoing = log.step(UNDO, str(step.id), record_id=step.record_id)
    _switch(log.connection, step, undoing)
    return undoing


def _switch(connection: Connection, step: Step, by: int | None) -> None:
    """Undo a step, or with None put it back, and with it the parts that share its state."""
    its_parts = (history.c.parent_id == step.id) & (history.c.undone_by == step.undone_by)
    parts = steps_where(connection, its_parts)
    set_undone(connection, step.id, by)
    for part in parts if by else reversed(parts):
        _switch(connection, part, by)
    if step.kind == UNDO:
        target = read_step(connection, int(step.subject))
        if target.undone_by == (step.id if by else None):
            _switch(connection, target, None if by else step.id)
    else:
        EFFECTS.get(step.kind, _reapply)(connection, step, by is None)


def _reapply(connection: Connection, step: Step, _: bool) -> None:
    """The effect of a step that is all in the log of decisions."""
    its = select(*decisions.c["record_id", "verdict"]).where(decisions.c.step_id == step.id)
    if not (rows := connection.execute(its).all()):
        return
    ids, verdicts = {row.record_id for row in rows}, {row.verdict for row in rows}
    stale = select(records.c.id).where(among(records.c.id, ids))
    if verdicts.isdisjoint((*ON_FIELDS, "confirm", "deny")):
        is_overruled = records.c.id.in_(select(overruled_records.c.record_id))
        stale = stale.where(records.c.doubtful | is_overruled)
    rebuild_records(connection, connection.scalars(stale).all(), None)
    follow_decisions(connection, ids)
    if not verdicts.isdisjoint(ON_CONCEPTS):
        add_pending(connection)


def _regroup(connection: Connection, step: Step, is_in_force: bool) -> None:
    rows = connection.execute(select(decisions).where(decisions.c.step_id == step.id)).all()
    ids = [row.record_id for row in rows]
    later = select(decisions.c.step_id).where(
        among(decisions.c.record_id, ids),
        decisions.c.verdict == "group",
        decisions.c.step_id > step.id,
        ~decisions.c.undone,
    )
    if other := connection.scalar(later.order_by(decisions.c.step_id.desc()).limit(1)):
        raise UsageError(
            f"Step {other} has merged or split these records since step {step.id}. Undo it first."
        )
    owners = select(records.c.provider_id).where(among(records.c.id, ids))
    members = connection.scalars(
        select(records.c.id).where(records.c.provider_id.in_(owners))
    ).all()
    # A record that has joined since starts alone, and so does one whose provider is not on record.
    connection.execute(
        update(records).where(among(records.c.id, members)).values(provider_id=records.c.id)
    )
    for row in rows:
        if owner := int(row.subject) if is_in_force else row.value:
            this = records.c.id == row.record_id
            connection.execute(update(records).where(this).values(provider_id=owner))
    regroup(connection, members)


def _restore_kind(connection: Connection, step: Step, _: bool) -> None:
    site_id = int(step.subject)
    if connection.scalar(select(sites.c.id).where(sites.c.id == site_id)):
        its = (history.c.kind == "site") & (history.c.subject == step.subject)
        standing = steps_where(connection, its & history.c.undone_by.is_(None), limit=1)
        store_kind(connection, site_id, standing[0].detail.get("site_kind") if standing else None)
        add_pending(connection)  # its new records wait to be classified


def _restore_learned(connection: Connection, step: Step, is_in_force: bool) -> None:
    learned = learned_descriptions
    for key, earlier in step.detail["states"]:
        old, new = (earlier, step.subject) if is_in_force else (step.subject, earlier)
        untouched = (learned.c.id == key) & (learned.c.state == old)
        connection.execute(update(learned).where(untouched).values(state=new))
    add_pending(connection)


def _relearn(connection: Connection, step: Step, is_in_force: bool) -> None:
    """The matcher skips the decisions of an undone round, so the records only wait for it."""
    if not is_in_force:  # phrases found since may rest on its matches, and would keep them alive
        drop_unjudged(connection, after=step.detail["last_phrase"])
    add_pending(connection)


EFFECTS: dict[str, Effect] = {
    "merge": _regroup,
    "split": _regroup,
    "site": _restore_kind,
    "learned": _restore_learned,
    LEARNING: _relearn,
}
"""By the kind of a step, for those that changed more than the log of decisions."""
