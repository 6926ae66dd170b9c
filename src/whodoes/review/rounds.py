"""Rounds of learning: which decisions the matcher learns from, and which still wait for it.

A decision only raises a count, because queueing a million records takes many seconds.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from whodoes.catalog.decisions import ON_CONCEPTS
from whodoes.catalog.history import HistoryWriter, steps_where
from whodoes.catalog.properties import get_property, queue_all_for_classifying, set_property
from whodoes.catalog.schema import decisions, history, learned_descriptions

LEARNING = "learning"
"""The kind of a round's step. It covers the steps after `since`, up to `through`."""

PENDING = "lessons"  # its name in format 1
_THROUGH = "learned_through"


@dataclass(frozen=True, slots=True)
class LearnedSteps:
    """The steps of the history that the matcher learns from."""

    through: int = 0
    undone: tuple[tuple[int, int], ...] = ()
    """What each undone round covers."""

    def __contains__(self, step_id: object) -> bool:
        if not isinstance(step_id, int) or step_id > self.through:
            return False
        return not any(a < step_id <= b for a, b in self.undone)


def learned_steps(connection: Connection, *, pending: bool = False) -> LearnedSteps:
    """With `pending`, return them as they will be after the next round."""
    is_undone = (history.c.kind == LEARNING) & history.c.undone_by.is_not(None)
    rounds = (step.detail for step in steps_where(connection, is_undone))
    undone = tuple((each["since"], each["through"]) for each in rounds)
    latest = select(func.max(history.c.id))
    if pending:
        through = connection.scalar(latest)
    elif (through := get_property(connection, _THROUGH)) is None:  # decisions of format 1 count
        through = connection.scalar(latest.where(history.c.author.is_(None)))
    return LearnedSteps(through or 0, undone)


def count_pending(connection: Connection) -> int:
    """Return the number of decisions and undos that have not yet reached the other records."""
    return int(get_property(connection, PENDING) or 0)


def add_pending(connection: Connection) -> None:
    set_property(connection, PENDING, count_pending(connection) + 1)


def start_round(
    log: HistoryWriter, through: int, changes: Sequence[tuple[str, str]] | None = None
) -> int | None:
    """Learn from the decisions up to a step, and queue every record if any was pending.

    `changes` are texts for before and after, or None if they are not known. Return the round's
    step. There is none if it has no new decision, or is known to change nothing.
    """
    connection, step_id = log.connection, None
    if not count_pending(connection):
        return None
    since = learned_steps(connection).through
    new = select(func.count(decisions.c.step_id.distinct())).where(
        decisions.c.verdict.in_(ON_CONCEPTS), ~decisions.c.undone, decisions.c.step_id > since
    )
    later = select(func.count(history.c.id)).where(history.c.id > through)
    set_property(connection, PENDING, connection.scalar(later.where(history.c.kind != LEARNING)))
    count = connection.scalar(new.where(decisions.c.step_id <= through))
    if count and (changes is None or changes):
        before, after = ([change[side] for change in changes or ()] for side in (0, 1))
        step_id = log.step(
            LEARNING,
            str(count),
            before=before,
            after=after,
            since=since,
            through=through,
            last_phrase=connection.scalar(select(func.max(learned_descriptions.c.id))) or 0,
        )
    set_property(connection, _THROUGH, max(since, through))
    queue_all_for_classifying(connection)
    return step_id
