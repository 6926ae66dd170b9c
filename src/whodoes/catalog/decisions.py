"""Reading the log of people's decisions, which overrule what was extracted and classified.

A step logs its decision against each record that it names, so the decision follows those records
through merges and splits. What was said of concepts, and that something is no business, also holds
for the records that join their provider.
"""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Row, func, select, union

from whodoes.catalog.schema import decisions, records
from whodoes.catalog.sql import among_given, listed

Verdict = Literal[
    "accept",  # it has this concept; the value names the main activity that it was added to
    "reject",  # it does not have this concept
    "only",  # it has no concept but those that are accepted from this step on
    "main",  # this accepted concept is its main activity
    "confirm",  # it is a business
    "deny",  # it is not a business
    "correct",  # the field has this value
    "edit",  # the field's old value is replaced by a new one; see `field_edits`
    "group",  # it is of the provider with this id; the value is its provider until then
    "note",
    "shortlist",
]
ON_CONCEPTS = ("accept", "reject", "only", "main")
ON_FIELDS = ("correct", "edit")

OWNER = func.coalesce(records.c.provider_id, records.c.id)
"""A record's provider. A record that has not been merged yet is its own."""

_asked, _member = records.alias("asked"), records.alias("member")
_IS_ASKED = among_given(_asked.c.id, "ids")
_WITH_SIBLINGS = union(
    select(_asked.c.id).where(_IS_ASKED),
    select(_member.c.id).where(
        _member.c.provider_id.in_(select(_asked.c.provider_id).where(_IS_ASKED))
    ),
)
_ALL = (
    select(decisions, OWNER.label("owner"))
    .join_from(decisions, records, records.c.id == decisions.c.record_id)
    .where(~decisions.c.undone)
    .order_by(decisions.c.id)
)
_SOME = _ALL.where(decisions.c.record_id.in_(_WITH_SIBLINGS))
_OWNERS = select(records.c.id, OWNER).where(among_given(records.c.id, "ids"))
_DECIDED_OWNERS = select(records.c.id, OWNER).where(
    OWNER.in_(select(_ALL.order_by(None).subquery().c.owner))
)

_Rows = Sequence[Row[Any]]


class FieldEdit(NamedTuple):
    verdict: Verdict
    field: str
    value: Any


@dataclass(frozen=True, slots=True)
class ConceptDecisions:
    """The net effect of the decisions about a provider's concepts, by their ids."""

    accepted: tuple[str, ...] = ()
    """In the order in which they were accepted."""
    rejected: tuple[str, ...] = ()
    complete: bool = False
    """Whether it has no others. With none accepted, that means that nothing fits."""
    main: str | None = None
    secondary: frozenset[str] = frozenset()
    """The accepted that were added beside a main activity, and so must not displace it."""

    def __bool__(self) -> bool:
        return bool(self.accepted or self.rejected or self.complete)


@dataclass(slots=True)
class RecordDecisions:
    """The net effect of the decisions that hold for one record."""

    provider_id: int
    concepts: ConceptDecisions
    edits: list[FieldEdit] = field(default_factory=list)
    """The oldest first."""
    is_business: bool | None = None
    """False if a person said that it is none. True if one said that it is, or treated it as one by
    accepting a concept, correcting it, or giving it a note or a place on the shortlist."""


def read_decisions(
    connection: Connection,
    record_ids: Collection[int] | None = None,
    *,
    steps: Container[int] | None = None,
) -> dict[int, RecordDecisions]:
    """Return the decisions that hold for these records, or for all, where there are any.

    With `steps`, those about concepts count only if they were made in these steps.
    """
    chosen = {"ids": listed(record_ids or ())}
    by_owner: dict[int, dict[int, list[Row[Any]]]] = defaultdict(lambda: defaultdict(list))
    for row in connection.execute(_ALL if record_ids is None else _SOME, chosen):
        if steps is None or row.verdict not in ON_CONCEPTS or row.step_id in steps:
            by_owner[row.owner][row.record_id].append(row)
    if not by_owner:
        return {}
    shared = {
        owner: [[row for row in rows if not row.local] for rows in members.values()]
        for owner, members in by_owner.items()
    }
    pooled = {owner: (_concepts(logs), _is_denied(logs)) for owner, logs in shared.items()}
    decided = {}
    for key, owner in connection.execute(
        _DECIDED_OWNERS if record_ids is None else _OWNERS, chosen
    ):
        if owner not in pooled:
            continue
        own, (concepts, is_denied) = by_owner[owner].get(key, ()), pooled[owner]
        if any(row.local for row in own):
            others = (rows for rows in shared[owner] if rows and rows[0].record_id != key)
            concepts = _concepts([own, *others])
        is_business = False if is_denied and not _answers(own) else _is_business(own)
        edits = [FieldEdit(r.verdict, r.subject, r.value) for r in own if r.verdict in ON_FIELDS]
        if concepts or edits or is_business is not None:
            decided[key] = RecordDecisions(owner, concepts, edits, is_business)
    return decided


def source_of(row: Row[Any]) -> int | None:
    """Return the record whose edit a decision is a copy of; see `inheriting`."""
    return row.value.get("source") if row.verdict == "edit" else None


def _answers(rows: _Rows) -> _Rows:
    return [row for row in rows if row.verdict in ("confirm", "deny")]


def _is_business(rows: _Rows) -> bool | None:
    if said := _answers(rows):
        return bool(said[-1].verdict == "confirm")
    treated = ("accept", "note", *ON_FIELDS)
    is_treated = any(
        row.verdict in treated or (row.verdict, row.subject) == ("shortlist", "yes")
        for row in rows
        if not source_of(row)
    )
    return True if is_treated else None


def _is_denied(logs: Sequence[_Rows]) -> bool:
    """Whether a provider is no business, and so the records that have joined it are none.

    It is one if a person merged it with another, or had treated one of those records as a business.
    """
    last = [said[-1] for rows in logs if (said := _answers(rows))]
    if not last or any(row.verdict == "confirm" for row in last):
        return False
    since = max(row.id for row in last)
    return not any(
        _is_business([row for row in rows if row.id < since])
        or any(row.verdict == "group" for row in rows)
        for rows in logs
        if not _answers(rows)
    )


def _concepts(logs: Iterable[_Rows]) -> ConceptDecisions:
    """Combine the logs of a provider's records.

    "Only these" ends the acceptances in its own log, which its author saw. So a provider that is
    merged from two keeps what was accepted for either.
    """
    accepted: dict[str, Row[Any]] = {}
    rejected: dict[str, None] = {}
    main, complete = None, False
    for row in sorted((row for rows in logs for row in _in_force(rows)), key=lambda row: row.id):
        if row.verdict == "accept":
            accepted.setdefault(row.subject, row)
            rejected.pop(row.subject, None)
        elif row.verdict == "reject":
            accepted.pop(row.subject, None)
            rejected[row.subject] = None
            main = None if main == row.subject else main
        elif row.verdict == "main":
            main = row.subject
        else:
            complete = True
    beside = {key: row.value["beside"] for key, row in accepted.items() if row.value}
    return ConceptDecisions(
        tuple(accepted),
        tuple(rejected),
        complete,
        main if main in accepted else None,
        frozenset(key for key, other in beside.items() if other not in rejected),
    )


def _in_force(rows: _Rows) -> Iterator[Row[Any]]:
    """Yield a record's decisions about concepts, less those that its last "only" has ended."""
    last = next((row for row in reversed(rows) if row.verdict == "only"), None)
    kept = {
        row.subject
        for row in rows
        if last and (row.step_id, row.verdict) == (last.step_id, "accept")
    }
    for row in rows:
        is_earlier = last is not None and row.id < last.id
        is_ended = row.verdict == "accept" or (row.verdict == "main" and row.subject not in kept)
        if row.verdict in ON_CONCEPTS and not (is_earlier and is_ended):
            yield row
