"""People's decisions: an append-only log that overrides extracted and classified values."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Literal

from sqlalchemy import Connection, insert, select

from whodoes.catalog.schema import decisions
from whodoes.catalog.sql import Now, among_given, listed

Verdict = Literal["accept", "reject", "confirm", "correct", "group", "note", "shortlist"]
"""To confirm a doubtful record is to call it a business. The last three are about its provider."""

_ALL = select(decisions).order_by(decisions.c.id)
_SOME = _ALL.where(among_given(decisions.c.record_id, "ids"))


@dataclass(slots=True)
class RecordDecisions:
    """The net effect of the decisions about one record."""

    concepts: dict[str, bool] = field(default_factory=dict)
    """Whether each concept was accepted."""
    fields: dict[str, Any] = field(default_factory=dict)
    """Corrected values, in their stored form."""
    is_confirmed: bool = False
    """Whether a person has treated it as a business: by any decision but a rejection."""


def add_decision(
    connection: Connection, record_id: int, verdict: Verdict, subject: str, value: Any = None
) -> None:
    connection.execute(
        insert(decisions).values(
            made_at=Now(), record_id=record_id, verdict=verdict, subject=subject, value=value
        )
    )


def read_decisions(
    connection: Connection, record_ids: Collection[int] | None = None
) -> dict[int, RecordDecisions]:
    """Return the net decisions about these records, or about all."""
    decided: dict[int, RecordDecisions] = defaultdict(RecordDecisions)
    query = _ALL if record_ids is None else _SOME
    for row in connection.execute(query, {"ids": listed(record_ids or ())}):
        if row.verdict != "reject" and (row.verdict, row.subject) != ("shortlist", "no"):
            decided[row.record_id].is_confirmed = True
        if row.verdict == "correct":
            decided[row.record_id].fields[row.subject] = row.value
        elif row.verdict in ("accept", "reject"):
            decided[row.record_id].concepts[row.subject] = row.verdict == "accept"
    return dict(decided)
